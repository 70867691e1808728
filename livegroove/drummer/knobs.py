"""The knobs bend what the model played, so that a groove keeps its identity as they turn."""

from dataclasses import replace

import numpy as np

from livegroove.drummer.cells import DRUMS, HIT, VELOCITY
from livegroove.drummer.manner import Manner
from livegroove.drummer.places import pulse_steps
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Floats, Hits, Ints
from livegroove.rhythm.meter import STEPS_PER_BEAT

MOST_ADDED_A_BEAT = 3
ADDS_FIRST = np.array([0.2, 0.7, 0.45, 0.95])  # the order in which a bar's beats gain a hit
BACKBONE = np.isin(np.arange(DRUMS), [Drum.KICK, Drum.SNARE])


def _in_bar(groove: Groove, steps: Ints) -> tuple[Ints, Ints]:
    """Each step's distance from its bar line, and its bar's pulse, both in steps."""
    bar = (groove.bar_lines_steps.searchsorted(steps, "right") - 1).clip(0, len(groove.bars) - 1)
    pulse = np.array([pulse_steps(each.meter) for each in groove.bars])
    return steps - groove.bar_lines_steps[bar], pulse[bar]


def with_density(
    cells: Floats, chance: Floats, free: Flags, groove: Groove, steps: range, density: float
) -> Floats:
    """Turning up only adds hits, the model's likeliest first. Down only takes the weakest away."""
    cells = cells.copy()
    main = cells[:, :, 0]
    since, pulse = _in_bar(groove, np.arange(steps.start, steps.stop))
    turn = 2 * density - 1
    if turn < 0:
        stress = 0.5 * (since % pulse == 0) + 0.5 * (since % 2 == 0)
        strength = 0.2 * (main[..., VELOCITY] + 1) + 0.4 * stress[:, None] + 0.2 * BACKBONE
        cells[strength < -0.72 * turn] = 0
        return cells
    step, drum = np.nonzero(free & (main[..., HIT] == 0))
    beat = np.cumsum(since % STEPS_PER_BEAT == 0)[step]
    order = np.lexsort((-chance[step, drum], beat))
    rank = np.arange(len(order)) - np.searchsorted(beat[order], beat[order])
    step, drum = step[order], drum[order]
    added = rank + ADDS_FIRST[since[step] // STEPS_PER_BEAT % 4] < MOST_ADDED_A_BEAT * turn
    main[step[added], drum[added], HIT] = 1
    return cells


def with_feel(hits: Hits, groove: Groove, end_beat: float, manner: Manner) -> Hits:
    """Intensity, swing and shuffle. The hits keep their order and stay before `end_beat`'s step."""
    if manner.intensity != 0.5:
        level, turn = hits.velocity / 127, 2 * manner.intensity - 1
        level = level ** (1 - 0.6 * turn) if turn > 0 else level * (1 + 0.6 * turn)
        hits = replace(hits, velocity=np.rint(127 * level).clip(1, 127).astype(np.int64))
    if manner.swing or manner.shuffle:
        since, pulse = _in_bar(groove, hits.step)
        line_beat = (hits.step - since) / STEPS_PER_BEAT
        beat = _swung(hits.beat - line_beat, 0.5, manner.swing)
        beat = np.where(pulse == 4, _swung(beat, 1.0, manner.shuffle), beat) + line_beat
        last_beat = np.maximum(hits.beat, end_beat - 0.51 / STEPS_PER_BEAT)
        hits = replace(hits, beat=np.minimum(beat, last_beat))
    return hits


def _swung(beat: Floats, pair_beats: float, amount: float) -> Floats:
    """Time warped so that the middle of each pair falls later, at 1 on the last triplet."""
    pairs, phase = np.divmod(beat, pair_beats)
    bent = np.interp(phase / pair_beats, [0, 0.5, 1], [0, 0.5 + amount / 6, 1])
    return np.asarray((pairs + bent) * pair_beats)
