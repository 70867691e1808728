"""The one operation: fill in what is unknown of a grid, given the rest. Every verb is a mask."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from livegroove.drummer.cells import (
    ARTICULATION,
    DRUMS,
    HIT,
    MARKS,
    OFFSET,
    RHYTHM_ROW,
    to_cells,
    to_sheet,
)
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import NO_STYLE, SKETCH, Drummer, cues
from livegroove.drummer.places import Places, places
from livegroove.drummer.sampling import best_estimate, sample
from livegroove.errors import unknown_name
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Floats, Ints
from livegroove.rhythm.styles import STYLES

# The network was trained on windows of these lengths, with this many bars around them.
SHORTEST_STEPS, USUAL_STEPS, LONGEST_STEPS = 16, 32, 64
THEME_BARS, RECENT_BARS, COMING_BARS = 4, 4, 6


@dataclass
class Task:
    """A grid, and what is known of it. Each array has a row for every step of the groove."""

    groove: Groove
    cells: Floats
    known: Flags
    rhythm: Floats  # marks
    fill: Floats  # 1 in a fill
    sketch: Floats | None = None  # from a latent
    blur: float = 1.0  # how much of that latent was noise
    own_bars: int = RECENT_BARS  # how many of its latest bars it hears; with fewer, the theme rules

    @classmethod
    def of(cls, groove: Groove) -> "Task":
        """With everything known."""
        steps = groove.length_steps
        known = np.ones((steps, DRUMS, 4), dtype=bool)
        rhythm = np.zeros((steps, MARKS), dtype=np.float32)
        return cls(groove, to_cells(groove.hits, steps), known, rhythm, np.zeros(steps))


@dataclass(frozen=True)
class Answer:
    cells: Floats  # a silent cell has the velocity and offset that a hit there would have had
    chance: Floats  # (steps, drums): how likely a hit was
    expected: Floats  # (steps, drums, 2): the best estimate of velocity and offset, or NaN


@dataclass(frozen=True)
class Hearing:
    """The listener's reading of one window."""

    sheet: Floats
    places: Places
    features: Floats
    estimate: Floats
    style_logits: Floats


def operate(drummer: Drummer, task: Task, steps: range, manner: Manner) -> Answer:
    """Play `steps`, a window at a time. Each window becomes known to the next, in `task` itself."""
    rng = np.random.default_rng(manner.seed % 2**64)
    answer = Answer(
        task.cells,
        np.zeros(task.known.shape[:2], dtype=np.float32),
        np.full((*task.known.shape[:2], 2), np.nan, dtype=np.float32),
    )
    theme_bar = max(0, bar_at(task.groove, steps.start) - THEME_BARS)
    for window in windows(task.groove.bar_lines_steps, steps):
        at = slice(window.start, window.stop)
        known = task.known[at]
        if known.all():
            continue
        heard = listen(drummer, task, window, manner.style, theme_bar)
        sheet = heard.sheet[heard.places.steps[: len(window)]]
        if manner.temperature == 0 and (task.sketch is not None or heard.sheet.any()):
            cells, chance = best_estimate(heard.estimate[: len(window)], sheet)
        else:  # with nothing to go on, the best estimate of each cell alone is silence
            cells, chance = sample(
                drummer, heard.features[: len(window)], heard.sheet, heard.places, manner, rng
            )
        settled = known[..., HIT] & known[..., OFFSET]
        settled &= known[..., 1] & (task.cells[at, :, 0, HIT] > 0)
        task.cells[at] = np.where(settled[..., None, None], task.cells[at], cells)
        known[..., :ARTICULATION] = True
        known[..., ARTICULATION] |= ~sheet[:, :DRUMS, HIT].astype(bool)
        answer.chance[at] = chance
        expected = answer.expected[window.start : window.start + len(heard.estimate)]
        expected[:] = heard.estimate[: len(expected), :, 1:3]
    return answer


def bar_at(groove: Groove, step: int) -> int:
    return int(groove.bar_lines_steps.searchsorted(step, "right")) - 1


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


def listen(
    drummer: Drummer, task: Task, window: range, style: str | None, theme_bar: int = 0
) -> Hearing:
    """Read the window among its neighbours, and after the theme, so that it never wanders far."""
    if style is not None and style not in STYLES:
        raise unknown_name("style", style, STYLES)
    groove, lines = task.groove, task.groove.bar_lines_steps
    length = max(len(window), SHORTEST_STEPS)
    first, last = bar_at(groove, window.start), bar_at(groove, window.start + length - 1)
    recent = max(0, first - (task.own_bars if first > theme_bar + THEME_BARS else RECENT_BARS))
    theme = min(theme_bar, max(0, recent - THEME_BARS))
    theme_end = min(theme + THEME_BARS, recent)
    end = min(last + 1 + COMING_BARS, len(groove.bars))
    while end > last + 2 and not task.known[lines[end - 1] : lines[end], :, :OFFSET].all():
        end -= 1

    steps = np.r_[lines[theme] : lines[theme_end], lines[recent] : lines[end]]
    start = window.start - int(lines[end]) + len(steps)
    meters = [bar.meter for bar in groove.bars[theme:theme_end] + groove.bars[recent:end]]
    sheet = to_sheet(task.cells[steps], task.known[steps])
    sheet[:, RHYTHM_ROW] = task.rhythm[steps]
    if (missing := start + length - len(steps)) > 0:  # unknown bars after the end
        bar_steps = max(1, int(lines[end] - lines[end - 1]))
        meters += meters[-1:] * (missing // bar_steps + 2)
    where = places(tuple(meters), start, start + length)
    sheet = np.concatenate(
        [sheet, np.zeros((where.relations.shape[1] - len(sheet), *sheet.shape[1:]), "f4")]
    )

    inside = np.minimum(np.arange(window.start, window.start + length), lines[-1] - 1)
    bpm = np.array([bar.bpm for bar in groove.bars[first : last + 1]])
    bpm = bpm[lines.searchsorted(inside, "right") - 1 - first]
    sketch = np.zeros((length, DRUMS, SKETCH), "f4") if task.sketch is None else task.sketch[inside]
    outputs = drummer.run(
        "listen",
        sheet[None],
        sketch[None],
        cues(bpm, task.fill[inside], np.full(length, task.blur))[None],
        np.array([NO_STYLE if style is None else STYLES.index(style)]),
        *where.for_listener,
    )
    return Hearing(sheet, where, *outputs)
