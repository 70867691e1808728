"""Networks that name a window's drummer or genre."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from livegroove.trainer.representations.layers import Convolution
from livegroove.trainer.representations.touch import PIECES

VELOCITY_KNOTS = 7
STEPS_PER_BAR = 16


def perceptron(inputs: int, hidden: int, classes: int) -> nn.Module:
    """The paper's classifier."""
    return nn.Sequential(
        nn.Flatten(), nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, classes)
    )


class Pooled(nn.Module):
    """Convolutions over `by_piece`, pooled over the steps: a habit counts wherever it shows."""

    def __init__(self, width: int, classes: int, dilations: Sequence[int] = (1, 2, 4)) -> None:
        super().__init__()
        self.read = nn.Linear(len(PIECES) * (VELOCITY_KNOTS + 3), width)
        self.place = nn.Parameter(torch.zeros(STEPS_PER_BAR, width))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), Convolution(width, width, (-d, 0, d)), nn.ReLU())
            for d in dilations
        )
        self.name = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, classes))

    def forward(self, cells: Tensor) -> Tensor:
        hit, velocity, offset, more = cells.split(1, dim=-1)
        # A ghost note is not half an accent, so each band of velocity has its own weights.
        knots = torch.arange(VELOCITY_KNOTS, device=cells.device)
        bands = hit * (1 - (velocity * (VELOCITY_KNOTS - 1) - knots).abs()).relu()
        seen = torch.cat([bands, 2 * offset, offset.abs(), more.clamp(max=2)], dim=-1)
        state = 4 * self.read(seen.flatten(2)) + self.place.repeat(2, 1)
        for block in self.blocks:
            state = state + block(state)
        logits: Tensor = self.name(torch.cat([state.mean(dim=1), state.amax(dim=1)], dim=-1))
        return logits


def disguised(cells: Tensor) -> Tensor:
    """The same player on another day: some pieces and steps left out, a little louder or later.

    Without this a network learns the few hundred performances by heart.
    """
    windows, steps, pieces, _ = cells.shape

    def noise(*shape: int) -> Tensor:
        return torch.randn(windows, *shape, device=cells.device)

    hit, velocity, offset, more = cells.unbind(-1)
    velocity = torch.where(velocity < 1, velocity * (1 + 0.06 * noise(1, pieces)), 1).clamp(max=1)
    offset = offset * (1 + 0.15 * noise(1, 1)) + 0.08 * noise(1, 1)
    kept = hit * (noise(1, pieces) < 1.1) * (noise(steps, 1) < 1.3)
    return torch.stack([hit, velocity, offset, more], dim=-1) * kept[..., None]
