"""With nothing to go on, the drummer tries a few bars in silence and starts from the steadiest.

The model has learnt solos and rudiments as well as beats, and goes on as it began.
"""

from functools import lru_cache
from typing import NamedTuple

from livegroove.drummer.manner import Manner
from livegroove.live.asks import Verbs
from livegroove.live.strokes import Strokes, to_hits, to_strokes
from livegroove.rhythm.drums import ALL_DRUMS, TIME_CYMBALS, Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter

MOST_TRIES = 12
TEMPERATURE = 0.7
KICK_VELOCITY, SNARE_VELOCITY = 45, 70  # softer ones are ghost notes
COLOURS = (Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM, Drum.CRASH)
NO_BACKBEAT = ("afrobeat", "afrocuban", "highlife", "jazz", "latin", "middleeastern", "reggae")


class Trial(NamedTuple):
    """A bar to be written. Strokes count from its start."""

    bar: Bar
    style: str | None
    seed: int
    theirs: Strokes = ()  # drums that are already there, and stay
    drums: frozenset[Drum] = ALL_DRUMS


@lru_cache(maxsize=64)
def audition(verbs: Verbs, trial: Trial) -> Strokes:
    groove = Groove(to_hits(trial.theirs), (trial.bar,))
    region = Region(0, groove.length_beats, trial.drums, open_ended=True)
    tries = []
    for attempt in range(MOST_TRIES):
        seed = (trial.seed * MOST_TRIES + attempt) % 2**32
        manner = Manner(trial.style, temperature=TEMPERATURE, seed=seed)
        strokes = to_strokes(verbs.inpaint(groove, region, manner).plain.hits)
        tries.append((unsteadiness(strokes, trial), attempt, strokes))
        if not tries[-1][0]:
            break
    return min(tries)[-1]


def unsteadiness(strokes: Strokes, trial: Trial) -> int:
    """How many things would stop a band from playing along. Others' drums are not judged."""

    def steps(*drums: Drum, velocity: int = 0) -> set[int]:
        return {s.step for s in strokes if s.drum in drums and s.velocity >= velocity}

    meter = trial.bar.meter
    beats = int(meter.length_beats)
    kicks = steps(Drum.KICK, velocity=KICK_VELOCITY)
    snares = steps(Drum.SNARE, velocity=SNARE_VELOCITY)
    faults = beats - len(
        {step // STEPS_PER_BEAT for step in steps(*TIME_CYMBALS)} & {*range(beats)}
    )
    faults += len(steps(*trial.drums.intersection(COLOURS)))
    has_backbeat = trial.style not in NO_BACKBEAT
    if Drum.KICK in trial.drums and has_backbeat:
        faults += 2 * (0 not in kicks) + (len(kicks) < beats // 2)
    if Drum.SNARE in trial.drums:
        faults += max(len(steps(Drum.SNARE)) - 2 * beats, 0)  # a rudiment
        if has_backbeat and meter == Meter(4, 4):
            faults += 2 * len({4, 12} - snares) + len(snares & {0, 8})
        else:
            faults += not (snares or steps(Drum.KICK))
    return faults
