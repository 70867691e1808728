"""The one operation: fill in what is unknown of a grid, given the rest. Every verb is a mask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from livegroove.drummer.cells import ARTICULATION, DRUMS, HIT, OFFSET, VELOCITY
from livegroove.drummer.hearing import THEME_BARS, Hearing, Task, hear
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.drummer.sampling import Played, best_estimate, best_feel, sample
from livegroove.drummer.theme import first_groove
from livegroove.rhythm.hits import Floats, Ints

USUAL_STEPS, LONGEST_STEPS = 32, 64  # the windows that the network was trained on
MOST_LANES = 12
SHORTEST_LANE = 4  # windows


@dataclass(frozen=True)
class Answer:
    cells: Floats  # a silent cell has the velocity and offset that a hit there would have had
    chance: Floats  # (steps, drums): how likely a hit was
    expected: Floats  # (steps, drums, 2): the best estimate of velocity and offset, or NaN


def operate(drummer: Drummer, task: Task, steps: range, manner: Manner) -> Answer:
    """Play `steps`, a window at a time. Each window becomes known to the next, in `task` itself."""
    rng = np.random.default_rng(manner.seed % 2**64)
    shape = task.known.shape[:2]
    answer = Answer(task.cells, np.zeros(shape, "f4"), np.full((*shape, 2), np.nan, "f4"))
    task.theme_bar = max(0, task.bar_at(steps.start) - THEME_BARS)
    chance = rng if manner.temperature else None
    for together in _rounds(task, steps):
        hearings = [hear(drummer, task, window, manner.style, chance) for window in together]
        if chance and hearings[0].blank and len(steps) > 2 * task.steps_in_bar(steps.start):
            hearings[0], theme = first_groove(drummer, task, hearings[0], manner, rng)
            played: Iterable[Played] = [theme]
        # With nothing to go on, the best estimate of each cell alone would be silence.
        elif manner.temperature or hearings[0].blank:
            played = sample(drummer, hearings, manner, rng)
        elif task.feel_only:
            played = best_feel(drummer, hearings, manner, rng)
        else:
            played = map(best_estimate, hearings)
        for heard, (cells, chances) in zip(hearings, played, strict=True):
            _settle(task, answer, heard, cells, chances)
    return answer


def windows(lines: Ints, steps: range) -> Iterator[range]:
    """A short stretch whole, and a long one about two bars at a time."""
    start = steps.start
    while start < steps.stop:
        stop = steps.stop
        if len(steps) > LONGEST_STEPS:
            line = int(lines[lines.searchsorted(start + USUAL_STEPS + 8, "right") - 1])
            stop = min(stop, line if line > start else start + USUAL_STEPS)
        yield range(start, stop)
        start = stop


def _rounds(task: Task, steps: range) -> Iterator[list[range]]:
    """Windows of one length, which are played side by side.

    A step of twelve windows costs about four times a step of one. So once the theme is played, a
    long job that only wants a feel is cut into lanes that all follow it.
    """
    asked = [
        window
        for window in windows(task.groove.bar_lines_steps, steps)
        if not task.known[window.start : window.stop].all()
    ]
    alone = THEME_BARS if task.feel_only else len(asked)
    yield from ([window] for window in asked[:alone])
    rest = asked[alone:]
    lane_length = max(SHORTEST_LANE, -(-len(rest) // MOST_LANES))
    for along in range(min(lane_length, len(rest))):
        for _, alike in groupby(sorted(rest[along::lane_length], key=len), len):
            yield list(alike)


def _settle(task: Task, answer: Answer, heard: Hearing, cells: Floats, chance: Floats) -> None:
    at = slice(heard.window.start, heard.window.stop)
    known, given = task.known[at], heard.given[:, :DRUMS]
    asked = given[..., VELOCITY] * given[..., OFFSET] == 0
    task.cells[at][asked] = cells[asked]
    known[..., ARTICULATION] |= ~known[..., HIT]
    known[..., :ARTICULATION] = True
    answer.chance[at] = chance
    expected = answer.expected[at.start : at.start + len(heard.estimate)]
    expected[:] = heard.estimate[: len(expected), :, VELOCITY:ARTICULATION]
