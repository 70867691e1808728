"""What the VAEs and the classifiers are built from."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livegroove.trainer.fit import Schedule


class Convolution(nn.Linear):
    """Over the steps of (batch, steps, channels). Its weights are a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, taps: tuple[int, ...], stride: int = 1) -> None:
        super().__init__(inputs * len(taps), outputs)
        self.taps, self.stride = taps, stride

    def forward(self, input: Tensor) -> Tensor:
        steps, before = input.shape[1], -min(self.taps)
        padded = F.pad(input, (0, 0, before, max(self.taps)))
        seen = [padded[:, before + tap : before + tap + steps : self.stride] for tap in self.taps]
        return super().forward(torch.cat(seen, dim=-1))


class Doubling(nn.Linear):
    """The transposed convolution of width 4 and stride 2: two steps from each two neighbours."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(2 * inputs, 2 * outputs)

    def forward(self, input: Tensor) -> Tensor:
        padded = F.pad(input, (0, 0, 1, 1))
        pairs = super().forward(torch.cat([padded[:, :-1], padded[:, 1:]], dim=-1))
        return torch.unflatten(pairs, 2, (2, -1)).flatten(1, 2)[:, 1:-1]


def count_weights(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def stretched(schedule: Schedule, longer: float, seed: int) -> Schedule:
    return schedule._replace(updates=math.ceil(schedule.updates * longer), seed=seed)
