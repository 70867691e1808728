"""The paper's two VAEs: GrooVAE's recurrent one, and a convolutional one after DCGAN."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livegroove.trainer.representations.forms import END, MOST_TOKENS, Form, Grid
from livegroove.trainer.representations.layers import Convolution, Doubling

BETA = 0.002
FREE_NATS = 48 * float(np.log(2))
RARE_LOGIT = -3.0  # most slots are empty, and a short run should not have to learn that
COARSEST_STEPS = 4


class Sizes(NamedTuple):
    encoder: int  # of the LSTM, each way
    latent: int
    decoder: int  # of each of the two LSTM layers
    channels: int  # of the widest convolution


class Choice(NamedTuple):
    """How a decoder's chances become notes."""

    threshold: float = 0.5  # the chance above which a slot has a hit
    generator: torch.Generator | None = None  # with one, hits and tokens are drawn by chance

    def uniform(self, like: Tensor) -> Tensor:
        return torch.rand(like.shape, generator=self.generator).to(like.device)


class Cells(nn.Module):
    """A grid's step as a network reads it, and as it writes it."""

    def __init__(self, grid: Grid, read_width: int, write_width: int) -> None:
        super().__init__()
        self.steps, slots, _ = grid.shape
        self.reader = nn.Linear(3 * slots, read_width)
        self.writer = nn.Linear(write_width, 3 * slots)
        self.blank: Tensor
        self.register_buffer("blank", torch.zeros(slots, 3))

    def lengths(self, cells: Tensor) -> Tensor:
        return torch.full((len(cells),), self.steps, device=cells.device)

    def read(self, cells: Tensor) -> Tensor:
        seen: Tensor = self.reader(cells.flatten(2))
        return seen

    def error(self, state: Tensor, cells: Tensor) -> Tensor:
        logit, velocity, offset = self._expected(state)
        hit, real_velocity, real_offset = cells.unbind(-1)
        feel = (velocity - real_velocity) ** 2 + (offset - real_offset) ** 2
        return F.binary_cross_entropy_with_logits(logit, hit, reduction="sum") + (hit * feel).sum()

    def write(self, state: Tensor, choice: Choice) -> Tensor:
        logit, velocity, offset = self._expected(state)
        hit = logit.sigmoid() > (choice.uniform(logit) if choice.generator else choice.threshold)
        return torch.stack([hit, hit * velocity, hit * offset], dim=-1)

    def _expected(self, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logit, velocity, offset = self.writer(state).float().chunk(3, dim=-1)
        return logit + RARE_LOGIT, velocity.sigmoid(), offset.tanh()


class Tokens(nn.Module):
    """The same for an event."""

    steps = MOST_TOKENS

    def __init__(self, read_width: int, write_width: int) -> None:
        super().__init__()
        self.reader = nn.Embedding(END + 1, read_width)
        self.writer = nn.Linear(write_width, END + 1)
        self.blank: Tensor
        self.register_buffer("blank", torch.tensor(END))

    def lengths(self, tokens: Tensor) -> Tensor:
        """The first END counts."""
        return ((tokens != END).sum(dim=1) + 1).clamp(max=MOST_TOKENS)

    def read(self, tokens: Tensor) -> Tensor:
        seen: Tensor = self.reader(tokens)
        return seen

    def error(self, state: Tensor, tokens: Tensor) -> Tensor:
        counted = (
            torch.arange(tokens.shape[1], device=tokens.device) < self.lengths(tokens)[:, None]
        )
        return F.cross_entropy(self.writer(state[counted]), tokens[counted], reduction="sum")

    def write(self, state: Tensor, choice: Choice) -> Tensor:
        logit: Tensor = self.writer(state)
        if choice.generator:
            logit = logit - (-choice.uniform(logit).log()).log()  # the Gumbel-max draw
        return logit.argmax(dim=-1)


class Vae(nn.Module):
    def encode(self, windows: Tensor) -> Tensor:
        """(batch, 2 * latent): the latent's mean, then its log variance."""
        raise NotImplementedError

    def error(self, latent: Tensor, windows: Tensor) -> Tensor:
        """Summed over the batch."""
        raise NotImplementedError

    def decode(self, latent: Tensor, choice: Choice) -> Tensor:
        raise NotImplementedError

    def mean(self, windows: Tensor) -> Tensor:
        return self.encode(windows).chunk(2, dim=-1)[0]

    def loss(self, windows: Tensor) -> Tensor:
        mean, log_variance = self.encode(windows).float().chunk(2, dim=-1)
        log_variance = log_variance - 4  # early noise would drown what little the mean says
        latent = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        nats = (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=1) / 2
        return self.error(latent, windows) / len(windows) + BETA * (nats - FREE_NATS).relu().mean()


class Recurrent(Vae):
    """A BiLSTM's last states give the latent. Two LSTM layers start from it and always see it."""

    def __init__(self, form: Form, sizes: Sizes) -> None:
        super().__init__()
        widths = sizes.latent, sizes.decoder
        self.notes = Cells(form, *widths) if isinstance(form, Grid) else Tokens(*widths)
        self.onwards = nn.LSTM(sizes.latent, sizes.encoder, batch_first=True)
        self.backwards = nn.LSTM(sizes.latent, sizes.encoder, batch_first=True)
        self.to_latent = nn.Linear(2 * sizes.encoder, 2 * sizes.latent)
        self.to_state = nn.Linear(sizes.latent, 4 * sizes.decoder)
        self.decoder = nn.LSTM(2 * sizes.latent, sizes.decoder, num_layers=2, batch_first=True)
        with torch.no_grad():  # forget gates start open, as in TensorFlow
            for name, bias in self.named_parameters():
                if "bias_hh" in name:
                    bias.chunk(4)[1].add_(1)

    def encode(self, windows: Tensor) -> Tensor:
        # Two one-way passes, since packing a bidirectional one would leave the fused CPU kernel
        last = self.notes.lengths(windows) - 1
        seen = self.notes.read(windows[:, : int(last.max()) + 1])
        rows = torch.arange(len(seen), device=seen.device)
        countdown = last[:, None] - torch.arange(seen.shape[1], device=seen.device)
        passes = self.onwards(seen), self.backwards(seen[rows[:, None], countdown])
        code: Tensor = self.to_latent(torch.cat([states[rows, last] for states, _ in passes], -1))
        return code

    def error(self, latent: Tensor, windows: Tensor) -> Tensor:
        windows = windows[:, : int(self.notes.lengths(windows).max())]
        before = torch.cat([self._nothing_yet(latent), windows[:, :-1]], dim=1)
        states, _ = self.decoder(self._cue(before, latent), self._first_state(latent))
        return self.notes.error(states, windows)

    def decode(self, latent: Tensor, choice: Choice) -> Tensor:
        memory = self._first_state(latent)
        written = [self._nothing_yet(latent)]
        for _ in range(self.notes.steps):
            state, memory = self.decoder(self._cue(written[-1], latent), memory)
            written.append(self.notes.write(state, choice))
        return torch.cat(written[1:], dim=1)

    def _nothing_yet(self, latent: Tensor) -> Tensor:
        return self.notes.blank.expand(len(latent), 1, *self.notes.blank.shape)

    def _cue(self, before: Tensor, latent: Tensor) -> Tensor:
        seen = self.notes.read(before)
        return torch.cat([seen, latent[:, None].expand_as(seen).to(seen.dtype)], dim=-1)

    def _first_state(self, latent: Tensor) -> tuple[Tensor, Tensor]:
        states = self.to_state(latent).tanh().unflatten(1, (4, -1)).transpose(0, 1).contiguous()
        return states[:2], states[2:]


class Convolutional(Vae):
    """Each layer halves the steps, down to four, and the decoder doubles them back."""

    def __init__(self, grid: Grid, sizes: Sizes) -> None:
        super().__init__()
        halvings = (grid.shape[0] // COARSEST_STEPS).bit_length() - 1
        widths = [sizes.channels // 2] * halvings + [sizes.channels]
        flat = COARSEST_STEPS * sizes.channels
        self.notes = Cells(grid, widths[0], widths[0])

        def halving(inputs: int, outputs: int) -> nn.Module:
            return Convolution(inputs, outputs, taps=(-1, 0, 1, 2), stride=2)

        def stack(layer: Callable[[int, int], nn.Module], widths: list[int]) -> list[nn.Module]:
            return [
                nn.Sequential(layer(inputs, outputs), nn.LayerNorm(outputs), nn.LeakyReLU(0.2))
                for inputs, outputs in pairwise(widths)
            ]

        self.encoder = nn.Sequential(
            *stack(halving, widths), nn.Flatten(), nn.Linear(flat, 2 * sizes.latent)
        )
        self.decoder = nn.Sequential(
            nn.Linear(sizes.latent, flat),
            nn.Unflatten(1, (COARSEST_STEPS, -1)),
            *stack(Doubling, widths[::-1]),
        )

    def encode(self, windows: Tensor) -> Tensor:
        code: Tensor = self.encoder(self.notes.read(windows))
        return code

    def error(self, latent: Tensor, windows: Tensor) -> Tensor:
        return self.notes.error(self.decoder(latent), windows)

    def decode(self, latent: Tensor, choice: Choice) -> Tensor:
        return self.notes.write(self.decoder(latent), choice)
