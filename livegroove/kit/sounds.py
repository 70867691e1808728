"""What a kit is to the mixer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RATE = 48_000  # frames a second

Wave = NDArray[np.float32]


class Sound(NamedTuple):
    """One stroke. Its stereo signal is `layers @ gains`."""

    layers: Wave  # (frames, layers); shared, so never changed
    gains: Wave  # (layers, 2)


# From a piece, a velocity, and how many strokes of that piece came before.
Kit = Callable[[int, int, int], Sound]


def loudness(velocity: int) -> float:
    """The gain for a velocity: a ghost note at 30 is 17 dB under an accent."""
    return float((velocity / 127) ** 1.35)
