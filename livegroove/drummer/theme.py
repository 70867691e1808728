"""Choosing the first bars of a new groove, which all the rest follow.

The model has learnt whole performances, and goes on as it began. So a start that happens to be a
fill or a break would leave it with no beat to keep.
"""

from operator import itemgetter

import numpy as np

from livegroove.drummer import steadiness
from livegroove.drummer.cells import HIT, has_loose_rhythm, to_hits
from livegroove.drummer.hearing import Hearing, Task, hear
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.drummer.sampling import Played, sample
from livegroove.rhythm.drums import ALL_DRUMS, TIME_CYMBALS, Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats
from livegroove.rhythm.meter import STEPS_PER_BEAT

MOST_TRIES = 4
# These are lax, since any stricter and the grooves are plainer than real ones.
LEAST_LIKENESS = 0.35  # F1 of each bar with the next
LEAST_TIME = 0.3  # the share of beats with a cymbal


def first_groove(
    drummer: Drummer, task: Task, heard: Hearing, manner: Manner, rng: np.random.Generator
) -> tuple[Hearing, Played]:
    """The first try that is a groove, or else the nearest to one. Each draws a new character."""
    bar_steps = task.steps_in_bar(heard.window.start)
    backing = has_loose_rhythm(heard.sheet)  # of another instrument
    tries: list[tuple[float, Hearing, Played]] = []
    for _ in range(steadiness.MOST_TRIES if backing else MOST_TRIES):
        if tries:
            heard = hear(drummer, task, heard.window, manner.style, rng)
        [(cells, chance)] = sample(drummer, [heard], manner, rng)
        faults = _faults(task, heard, cells, manner) if backing else shortfall(cells, bar_steps)
        tries.append((faults, heard, (cells, chance)))
        if not faults:
            break
    return min(tries, key=itemgetter(0))[1:]


def _faults(task: Task, heard: Hearing, cells: Floats, manner: Manner) -> int:
    """As a beat to play along to. The kick is not judged, since it follows the rhythm."""
    bars = task.groove.bars[task.bar_at(heard.window.start) : task.bar_at(heard.window[-1]) + 1]
    played, hands = Groove(to_hits(cells), bars), ALL_DRUMS - {Drum.KICK}
    return sum(
        steadiness.unsteadiness(played.excerpt(n, n + 1).hits, bar.meter, manner.style, hands)
        for n, bar in enumerate(bars)
    )


def shortfall(cells: Floats, bar_steps: int) -> float:
    """0 for bars that are alike and keep time, and up to 2 for those that do neither."""
    hit = cells[:, :, 0, HIT] > 0
    earlier, later = hit[:-bar_steps], hit[bar_steps:]
    likeness = (2 * (earlier & later).sum() + 1e-9) / (earlier.sum() + later.sum() + 1e-9)
    beats = np.arange(0, len(hit), STEPS_PER_BEAT)
    time = np.logical_or.reduceat(hit[:, TIME_CYMBALS].any(1), beats).mean()
    return float(max(1 - likeness / LEAST_LIKENESS, 0) + max(1 - time / LEAST_TIME, 0))
