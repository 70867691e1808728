"""With nothing to go on, the drummer tries a few bars in silence and starts from the steadiest.

The model has learnt solos and rudiments as well as beats, soft takes as well as loud ones, and
goes on as it began.
"""

from functools import lru_cache
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

from livegroove.drummer.manner import Manner
from livegroove.drummer.steadiness import MOST_TRIES, unsteadiness
from livegroove.live.asks import Verbs
from livegroove.live.strokes import Strokes, to_hits, to_strokes
from livegroove.rhythm.drums import ALL_DRUMS, Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.meter import Bar

TEMPERATURE = 0.7
MEAN_VELOCITY = 80  # of every new groove, so that one is as loud as another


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
        hits = verbs.inpaint(groove, region, manner).plain.hits
        tries.append((unsteadiness(hits, trial.bar.meter, trial.style, trial.drums), hits))
        if not tries[-1][0]:
            break
    return _levelled(to_strokes(min(tries, key=itemgetter(0))[1]), trial.drums)


def _levelled(strokes: Strokes, drums: frozenset[Drum]) -> Strokes:
    gain = MEAN_VELOCITY / fmean([s.velocity for s in strokes if s.drum in drums] or [1])
    return tuple(
        s._replace(velocity=min(max(round(gain * s.velocity), 1), 127)) if s.drum in drums else s
        for s in strokes
    )
