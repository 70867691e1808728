"""Whether a bar is a beat that a band could play along to."""

from livegroove.rhythm.drums import ALL_DRUMS, TIME_CYMBALS, Drum, Piece
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT, Meter

MOST_TRIES = 12  # at a steady start
GHOST_VELOCITY, ACCENT_VELOCITY = 45, 70  # the most of a ghost note, the least of a backbeat
COLOURS = (Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM, Drum.CRASH)
NO_BACKBEAT = ("afrobeat", "afrocuban", "highlife", "jazz", "latin", "middleeastern", "reggae")


def unsteadiness(
    hits: Hits, meter: Meter, style: str | None, judged: frozenset[Drum] = ALL_DRUMS
) -> int:
    """How many things are wrong with it. Any cymbal keeps time, even if it is not `judged`."""
    hits = hits[hits.piece != Piece.PEDAL_HAT]
    notes = list(zip(hits.step.tolist(), hits.drum.tolist(), hits.velocity.tolist(), strict=True))

    def steps(*drums: Drum, velocity: int = 0) -> set[int]:
        return {step for step, drum, hard in notes if drum in drums and hard >= velocity}

    beats = int(meter.length_beats)
    kicks = steps(Drum.KICK, velocity=GHOST_VELOCITY)
    snares = steps(Drum.SNARE, velocity=ACCENT_VELOCITY)
    faults = len({*range(beats)} - {step // STEPS_PER_BEAT for step in steps(*TIME_CYMBALS)})
    faults += len(steps(*judged.intersection(COLOURS)))
    has_backbeat = style not in NO_BACKBEAT
    if Drum.KICK in judged and has_backbeat:
        faults += 2 * (0 not in kicks) + (len(kicks) < beats // 2)
    if Drum.SNARE in judged:
        faults += max(len(steps(Drum.SNARE)) - 2 * beats, 0)  # a rudiment
        if has_backbeat and meter == Meter(4, 4):
            faults += 2 * len({4, 12} - snares) + len(snares & {0, 8})
            faults += max(len(steps(Drum.SNARE, velocity=GHOST_VELOCITY)) - beats, 0)
        else:
            faults += not (snares or steps(Drum.KICK))
    return faults
