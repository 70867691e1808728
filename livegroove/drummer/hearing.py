"""A task for the model, and the listener's reading of one window of it."""

from dataclasses import dataclass

import numpy as np

from livegroove.drummer.cells import (
    DRUMS,
    MARKS,
    OFFSET,
    RHYTHM_ROW,
    ROWS,
    has_loose_rhythm,
    to_cells,
    to_marks,
)
from livegroove.drummer.model import NO_STYLE, SKETCH, Drummer, cues
from livegroove.drummer.places import Places, places
from livegroove.errors import unknown_name
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Floats
from livegroove.rhythm.styles import STYLES

# The network was trained on windows with up to this many bars around them.
THEME_BARS, RECENT_BARS, COMING_BARS = 4, 4, 6
SHORTEST_STEPS = 4  # the shortest window that it was trained on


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
    # The theme is the bars from here on that every later window hears, so that it never wanders.
    theme_bar: int = 0
    # All the hits are given, so a window needs the theme more than it needs the window before.
    feel_only: bool = False
    invented: bool = False  # nothing at all was given, so the groove is the drummer's own

    @classmethod
    def of(cls, groove: Groove) -> "Task":
        """With everything known."""
        steps = groove.length_steps
        known = np.ones((steps, DRUMS, 4), dtype=bool)
        rhythm = np.zeros((steps, MARKS), dtype=np.float32)
        return cls(groove, to_cells(groove.hits, steps), known, rhythm, np.zeros(steps))

    def bar_at(self, step: int) -> int:
        return int(self.groove.bar_lines_steps.searchsorted(step, "right")) - 1

    def steps_in_bar(self, step: int) -> int:
        lines, bar = self.groove.bar_lines_steps, self.bar_at(step)
        return int(lines[bar + 1] - lines[bar])


@dataclass(frozen=True)
class Hearing:
    window: range  # in the task's steps
    sheet: Floats
    places: Places  # these and the rest may run on past a short window
    features: Floats
    estimate: Floats
    style_logits: Floats
    fill: Floats  # (window,)
    blank: bool  # there was nothing to go on
    invented: bool  # as in the task

    @property
    def given(self) -> Floats:
        """The sheet over the window."""
        start = int(self.places.steps[0])
        return self.sheet[start : start + len(self.window)]


def hear(
    drummer: Drummer,
    task: Task,
    window: range,
    style: str | None = None,
    rng: np.random.Generator | None = None,
) -> Hearing:
    """With nothing at all to go on, it plays in a character: `rng`'s draw, or the likeliest."""
    if style is not None and style not in STYLES:
        raise unknown_name("style", style, STYLES)
    style_number = None if style is None else STYLES.index(style)
    length = max(len(window), SHORTEST_STEPS)
    sheet, where = _sheet(task, range(window.start, window.start + length))

    bars, lines = task.groove.bars, task.groove.bar_lines_steps
    steps = np.minimum(np.arange(window.start, window.start + length), lines[-1] - 1)
    bar = lines.searchsorted(steps, "right") - 1
    bpm = np.array([each.bpm for each in bars[bar[0] : bar[-1] + 1]])[bar - bar[0]]
    sketch = np.zeros((length, DRUMS, SKETCH), "f4") if task.sketch is None else task.sketch[steps]
    # A loose rhythm says too little: with no character, the network would take it for a fill's.
    telling = sheet[:, :DRUMS] if has_loose_rhythm(sheet) else sheet
    blank = task.sketch is None and not (task.fill[window.start] or telling.any())
    prior = drummer.prior
    character = prior.draw(style_number, bars[bar[0]], rng) if blank else prior.nobody
    features, estimate, style_logits = drummer.run(
        "listen",
        sheet[None],
        sketch[None],
        cues(bpm, task.fill[steps], np.full(length, task.blur))[None],
        np.array([NO_STYLE if style_number is None else style_number]),
        character[None],
        *where.for_listener,
    )
    fill = task.fill[window.start : window.stop]
    return Hearing(
        window, sheet, where, features, estimate, style_logits, fill, blank, task.invented
    )


def _sheet(task: Task, window: range) -> tuple[Floats, Places]:
    """The theme, the bars just before the window, its own, and those after it that are known."""
    bars, lines = task.groove.bars, task.groove.bar_lines_steps
    first, last = task.bar_at(window.start), task.bar_at(window.stop - 1)
    past_theme = task.feel_only and first > task.theme_bar + THEME_BARS
    recent = max(0, first - (1 if past_theme else RECENT_BARS))
    theme = min(task.theme_bar, max(0, recent - THEME_BARS))
    theme_end = min(theme + THEME_BARS, recent)
    end = min(last + 1 + COMING_BARS, len(bars))
    while end > last + 2 and not task.known[lines[end - 1] : lines[end], :, :OFFSET].all():
        end -= 1

    steps = np.concatenate(
        [np.arange(lines[a], lines[b]) for a, b in [(theme, theme_end), (recent, end)]]
    )
    meters = [bar.meter for bar in bars[theme:theme_end] + bars[recent:end]]
    if (missing := window.stop - int(lines[end])) > 0:  # unknown bars after the last
        meters += meters[-1:] * (int(missing / meters[-1].length_beats / 4) + 2)
    start = window.start - int(lines[end]) + len(steps)
    where = places(tuple(meters), start, start + len(window))
    sheet = np.zeros((max(len(where.bar), len(steps)), ROWS, MARKS), dtype=np.float32)
    sheet[: len(steps), :DRUMS] = to_marks(task.cells[steps], task.known[steps])
    sheet[: len(steps), RHYTHM_ROW] = task.rhythm[steps]
    return sheet[: len(where.bar)], where
