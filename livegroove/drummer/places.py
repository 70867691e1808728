"""Where each step lies in its bar, and how any two steps are related, in any metre."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from livegroove.rhythm.hits import Ints, nearest_step
from livegroove.rhythm.meter import Meter

LONGEST_BAR_STEPS = 32  # later steps of a longer bar share the last place
PULSE_PLACES = 4 + 6  # a step of a quarter note, or of a dotted quarter
FARTHEST_BARS = 9

# Two steps are related by how many bars apart they are, and by the first of these that fits.
ITSELF, NEXT_DOOR, SAME_IN_BAR, SAME_IN_HALF_BAR, SAME_IN_PULSE, SAME_IN_EIGHTH, OTHER = range(7)
KINSHIPS = 7
RELATIONS = (2 * FARTHEST_BARS + 1) * KINSHIPS
LAGS = 6


@dataclass(frozen=True, eq=False)
class Places:
    """A window of steps, which the network plays, within a longer sheet, which it listens to."""

    steps: Ints  # (window,): the window's steps in the sheet
    in_bar: Ints  # (window, 3): steps since the bar line, steps until the next, place in the pulse
    relations: Ints  # (window, sheet)
    lags: Ints  # (window, LAGS): the earlier steps that each looks back at; -1 is before the sheet


def pulse_steps(meter: Meter) -> int:
    return 6 if meter.compound else 4


@lru_cache(maxsize=128)
def places(meters: tuple[Meter, ...], start_step: int, end_step: int) -> Places:
    lines = nearest_step(np.cumsum([0.0, *(meter.length_beats for meter in meters)]))
    bar = np.repeat(np.arange(len(meters)), np.diff(lines))
    since = np.arange(lines[-1]) - lines[bar]
    steps = np.arange(start_step, end_step)
    length = np.diff(lines)[bar[steps]]
    pulse = np.array([pulse_steps(meter) for meter in meters])[bar[steps]]

    in_bar = np.stack(
        [since[steps], length - 1 - since[steps], since[steps] % pulse + pulse - 4], 1
    )
    in_bar[pulse == 6, 2] += 2

    apart = np.abs(np.arange(lines[-1]) - steps[:, None])
    turn = since - since[steps, None]
    kinds = [apart == 0, apart == 1, turn == 0]
    kinds += [turn % period == 0 for period in (2 * pulse[:, None], pulse[:, None], np.int64(2))]
    bars_apart = np.clip(bar - bar[steps, None], -FARTHEST_BARS, FARTHEST_BARS) + FARTHEST_BARS
    relations = bars_apart * KINSHIPS + np.select(kinds, range(OTHER), OTHER)

    one = np.ones_like(steps)
    back = np.stack([one, 2 * one, pulse, 2 * pulse, length, 2 * length], 1)
    lags = np.maximum(steps[:, None] - back, -1)
    return Places(steps, np.minimum(in_bar, LONGEST_BAR_STEPS - 1), relations, lags)
