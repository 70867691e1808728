"""The prior over grooves: a learned character for each performance that the model trained on.

With nothing to go on, a player that chose step by step would blur every drummer into one. So it
is first given a character, drawn by style and tempo, and improvises in that.
"""

import torch
from torch import Tensor, nn

PACE = 10  # a character is in few batches, so it must learn from each of them quickly


class Prior(nn.Module):
    about: Tensor

    def __init__(self, characters: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(characters, width))
        self.register_buffer("about", torch.zeros(characters, 5))  # see drummer/prior.py

    def forward(self, index: Tensor) -> Tensor:
        """Characters (batch, width). Index -1 is none, which is all 0."""
        return PACE * self.table[index] * (index >= 0)[:, None]
