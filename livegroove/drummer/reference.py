"""Taking the feel of another performance."""

import numpy as np

from livegroove.drummer.cells import DRUMS
from livegroove.drummer.hearing import THEME_BARS
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT


def passage(reference: Groove) -> Groove:
    """A few bars for the drummer to hear, from the middle, where a player has settled in."""
    middle_step = np.median(reference.hits.step) if len(reference.hits) else 0
    middle = int(reference.bar_lines_steps.searchsorted(middle_step))
    end = min(len(reference.bars), max(THEME_BARS, middle + THEME_BARS // 2))
    return reference.excerpt(max(0, end - THEME_BARS), end)


def habit_gap(hits: Hits, values: Floats, reference: Hits, their_values: Floats) -> Floats:
    """What to add to each hit's value for its drum and place in the beat to average as theirs.

    The drummer takes a heard habit only half seriously, as real players drift. One that was asked
    for should be taken whole, as far as the reference has the hits to show it.
    """

    def averages(hits: Hits, values: Floats) -> tuple[Floats, Floats]:
        counts = np.bincount(places(hits), minlength=DRUMS * STEPS_PER_BEAT).astype(float)
        return np.bincount(places(hits), values, len(counts)) / np.maximum(counts, 1), counts

    def places(hits: Hits) -> np.ndarray:
        return np.asarray(hits.drum * STEPS_PER_BEAT + hits.step % STEPS_PER_BEAT)

    (ours, _), (theirs, shown) = averages(hits, values), averages(reference, their_values)
    gap: Floats = ((theirs - ours) * shown / (shown + 1))[places(hits)]
    return gap
