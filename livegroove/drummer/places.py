"""Where each step lies in its bar, and how any two steps are related, in any metre."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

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
LAGS = 8
BAR_AGO, TWO_PULSES_AGO, PULSE_AGO = range(3)  # the first three of them


@dataclass(frozen=True, eq=False)
class Places:
    """A window of steps, which the network plays, within a longer sheet, which it listens to."""

    steps: Ints  # (window,): the window's steps in the sheet
    in_bar: Ints  # (window, 3): steps since the bar line, steps until the next, place in the pulse
    relations: Ints  # (window, sheet)
    bar: Ints  # (sheet,): each step's bar
    bar_steps: Ints  # (bars, LONGEST_BAR_STEPS): each bar's steps, then the sheet's length
    steps_ago: Ints  # (window, LAGS): how far each looks back

    @cached_property
    def lags(self) -> Ints:
        """The earlier steps that each looks at; -1 is before the sheet."""
        return np.asarray(np.maximum(self.steps[:, None] - self.steps_ago, -1))

    @property
    def for_listener(self) -> tuple[Ints, ...]:
        return self.steps, self.in_bar, self.relations, self.bar, self.bar_steps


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
    back = np.stack(
        [length, 2 * pulse, pulse, 2 * length, 2 * one, one, length + 1, 2 * pulse + 1], 1
    )
    bar_steps = lines[:-1, None] + np.arange(LONGEST_BAR_STEPS)
    bar_steps[bar_steps >= lines[1:, None]] = lines[-1]
    in_bar = np.minimum(in_bar, LONGEST_BAR_STEPS - 1)
    return Places(steps, in_bar, relations, bar, bar_steps, back)
