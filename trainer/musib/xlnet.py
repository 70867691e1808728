"""XLNet's layer, with distance counted in bars. Notes are (contexts, notes, width)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from livegroove.trainer.musib.encoding import BARS


class Layer(nn.Module):
    sinusoids: Tensor  # for each distance from 1 - BARS to BARS - 1

    def __init__(self, width: int, heads: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.head_width = heads, width // heads
        self.query, self.key, self.value, self.distance, self.out = (
            nn.Linear(width, width, bias=False) for _ in range(5)
        )
        self.biases = nn.Parameter(torch.zeros(2, heads, 1, self.head_width))
        angles = torch.arange(1 - BARS, BARS)[:, None] / 1e4 ** (torch.arange(0, width, 2) / width)
        sinusoids = torch.cat([angles.sin(), angles.cos()], 1)
        self.register_buffer("sinusoids", sinusoids, persistent=False)
        self.think = nn.Sequential(nn.Linear(width, inner), nn.GELU(), nn.Linear(inner, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.drop = nn.Dropout(dropout)

    def memory(self, notes: Tensor, bar: Tensor) -> Tensor:
        """Keys and values: (2, contexts, heads, notes, head width + BARS).

        A key ends with its bar, one-hot, and a query with its score for each bar. One fused
        attention then adds the two terms. Values are widened too, since it wants one width.
        """
        both = torch.stack([self._split(self.key(notes)), self._split(self.value(notes))])
        which_bar = functional.one_hot(bar, BARS)[:, None].to(both).expand(*both.shape[:-1], -1)
        return torch.cat([both, which_bar], -1)

    def forward(self, notes: Tensor, bar: Tensor, memory: Tensor, sees: Tensor) -> Tensor:
        """`sees` is (contexts, notes or 1, notes in the memory)."""
        query = self._split(self.query(notes))
        by_distance = (query + self.biases[0]) @ self._split(self.distance(self.sinusoids)).mT
        distance = torch.arange(BARS, device=bar.device) - bar[:, None, :, None] + BARS - 1
        by_bar = by_distance.gather(-1, distance.expand(-1, self.heads, -1, -1))
        key, value = memory
        heard = functional.scaled_dot_product_attention(
            torch.cat([query + self.biases[1], by_bar], -1),
            key,
            value,
            sees[:, None],
            scale=self.head_width**-0.5,
        )
        heard = self.out(heard[..., : self.head_width].transpose(1, 2).flatten(2))
        notes = self.norms[0](notes + self.drop(heard))
        thought: Tensor = self.norms[1](notes + self.drop(self.think(notes)))
        return thought

    def _split(self, rows: Tensor) -> Tensor:
        return rows.view(*rows.shape[:-1], self.heads, -1).transpose(-3, -2)
