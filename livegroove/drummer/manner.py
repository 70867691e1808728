"""How the drummer is asked to play, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove


@dataclass(frozen=True)
class Manner:
    """Every knob runs from 0 to 1, and its default leaves the playing as the model has it."""

    style: str | None = None  # None follows the music around
    density: float = 0.5
    intensity: float = 0.5
    swing: float = 0.0  # of sixteenths; 1 is a triplet feel
    shuffle: float = 0.0  # of eighths; 1 is a triplet feel
    rolls: float = 0.5
    mutes: frozenset[Drum] = frozenset()
    temperature: float = 1.0  # 0..2; 0 is the best estimate
    seed: int = 0


@dataclass(frozen=True)
class Take:
    """A verb's result: the whole groove it was given, with the region played."""

    groove: Groove
    # Before any knob but rolls bent it. Give this back as what came
    # before, so that a knob does not pile up bar after bar and turning it back undoes it.
    plain: Groove
    # For written notes: the same playing under other knobs, which does not need the model.
    rebent: Callable[[Manner], "Take"] | None = field(default=None, compare=False, repr=False)
