"""The nine drums, and the ways each can be struck."""

from enum import IntEnum

from livegroove.errors import unknown_name


class Drum(IntEnum):
    KICK = 0
    SNARE = 1
    CLOSED_HAT = 2
    OPEN_HAT = 3
    LOW_TOM = 4
    MID_TOM = 5
    HIGH_TOM = 6
    CRASH = 7
    RIDE = 8


ARTICULATIONS = 4  # the most that any drum has


class Piece(IntEnum):
    """A drum struck one way. The value is drum * ARTICULATIONS + articulation."""

    KICK = 0
    SNARE = 4
    SNARE_RIM = 5
    CROSS_STICK = 6
    CLOSED_HAT = 8
    CLOSED_HAT_EDGE = 9
    PEDAL_HAT = 10
    OPEN_HAT = 12
    OPEN_HAT_EDGE = 13
    LOW_TOM = 16
    LOW_TOM_RIM = 17
    MID_TOM = 20
    MID_TOM_RIM = 21
    HIGH_TOM = 24
    HIGH_TOM_RIM = 25
    CRASH = 28
    CRASH_EDGE = 29
    CRASH_2 = 30
    CRASH_2_EDGE = 31
    RIDE = 32
    RIDE_EDGE = 33
    RIDE_BELL = 34

    @property
    def drum(self) -> Drum:
        return Drum(self // ARTICULATIONS)


ALL_DRUMS = frozenset(Drum)
TIME_CYMBALS = (Drum.CLOSED_HAT, Drum.OPEN_HAT, Drum.RIDE)

DRUM_NAMES: dict[str, frozenset[Drum]] = {
    **{drum.name.lower().replace("_", "-"): frozenset({drum}) for drum in Drum},
    "hat": frozenset({Drum.CLOSED_HAT, Drum.OPEN_HAT}),
    "toms": frozenset({Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM}),
    "cymbals": frozenset({Drum.CRASH, Drum.RIDE}),
}


def parse_drums(names: str) -> frozenset[Drum]:
    """The drums in a list such as "hat,ride"."""
    drums: set[Drum] = set()
    for name in names.lower().replace("_", "-").replace(",", " ").split():
        if name not in DRUM_NAMES:
            raise unknown_name("drum", name, DRUM_NAMES)
        drums |= DRUM_NAMES[name]
    return frozenset(drums)
