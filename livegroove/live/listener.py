"""What the player has played, and so what they will probably play next."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

from livegroove.live.strokes import NO_DRUM, Stroke, Strokes, shifted
from livegroove.rhythm.meter import STEPS_PER_BEAT

MOST_ON_A_STEP = 12  # ten fingers and two feet; more is a flood
REMEMBERED_STEPS = 600  # two turns of the longest phrase
CHORD_BEATS = 0.07  # notes this close are one onset; a 32nd-note triplet is not
PATTERN_BARS = (2, 4)  # the lengths tried beyond one bar
SAME_PATTERN = 0.9
LEVEL_STEPS = 8
MACHINE_STEPS = 0.04  # timing steadier than this comes from a sequencer


@dataclass(frozen=True)
class Heard:
    """The player's notes by sixteenth. Past the last of them, their pattern is taken to repeat."""

    cells: Mapping[int, Strokes]
    bar_steps: int
    first_step: int = 0
    last_step: int = 0

    def part(self, start_step: int, end_step: int) -> Strokes:
        """What was played on these steps, or else what is expected there."""
        strokes: list[Stroke] = []
        for step in range(start_step, end_step):
            if step <= self.last_step:
                strokes += self.cells.get(step, ())
                continue
            back_steps = -((self.last_step - step) // self.period_steps) * self.period_steps
            if cell := self.cells.get(step - back_steps):
                strokes += shifted(cell, back_steps / STEPS_PER_BEAT)
        return tuple(strokes)

    @cached_property
    def period_steps(self) -> int:
        """One bar, unless the playing has just repeated better at a longer length."""
        period = self.bar_steps
        for longer in (bars * self.bar_steps for bars in PATTERN_BARS):
            likeness = self._likeness(longer, longer)
            if likeness >= SAME_PATTERN and likeness > self._likeness(longer, period):
                period = longer
        return period

    @cached_property
    def lately(self) -> Strokes:
        """The last two bars that were played, or the whole pattern if it is longer."""
        steps = max(2 * self.bar_steps, self.period_steps)
        return self.part(self.last_step + 1 - steps, self.last_step + 1)

    @property
    def has_feel(self) -> bool:
        offsets = [stroke.beat * STEPS_PER_BEAT - stroke.step for stroke in self.lately]
        middle = median(offsets or [0.0])
        return median([abs(offset - middle) for offset in offsets] or [0.0]) > MACHINE_STEPS

    def level(self, last_step: int) -> float | None:
        """The mean velocity of the louder onsets in the two beats up to a step."""
        cells = (self.cells.get(last_step - back) for back in range(LEVEL_STEPS))
        onsets = sorted(max(stroke.velocity for stroke in cell) for cell in cells if cell)
        return fmean(onsets[len(onsets) // 2 :]) if onsets else None

    def _likeness(self, steps: int, back_steps: int) -> float:
        """F1 between the latest steps and those some way before them."""
        now, before = (
            {
                (back, stroke.drum)
                for back in range(steps)
                for stroke in self.cells.get(last - back, ())
            }
            for last in (self.last_step, self.last_step - back_steps)
        )
        return 2 * len(now & before) / max(len(now) + len(before), 1)


class Listener:
    def __init__(self) -> None:
        self.changes = 0
        self._cells: dict[int, Strokes] = {}
        self._first_step = self._last_step = 0
        self._heard = Heard({}, 0)

    @property
    def has_heard(self) -> bool:
        return bool(self._cells)

    def hear(self, stroke: Stroke) -> bool:
        """Take in a note, unless its step is full."""
        step = stroke.step
        cell = self._cells.get(step, ())
        if len(cell) >= MOST_ON_A_STEP:
            return False
        if not self._cells:
            self._first_step = self._last_step = step
        self._last_step = max(self._last_step, step)
        self._cells[step] = (*cell, stroke)
        if len(self._cells) > 2 * REMEMBERED_STEPS:
            self._cells = {s: self._cells[s] for s in sorted(self._cells)[-REMEMBERED_STEPS:]}
        self._changed()
        return True

    def bridge(self, start_step: int, end_step: int, bar_steps: int) -> None:
        """Carry the pattern over steps that a stop or a seek skipped, so that it has no hole."""
        if self._cells and start_step - self._last_step < bar_steps:
            for stroke in self.heard(bar_steps).part(self._last_step + 1, end_step):
                self.hear(stroke)

    def forget(self) -> None:
        self._cells = {}
        self._changed()

    def heard(self, bar_steps: int) -> Heard:
        if self._heard.bar_steps != bar_steps:
            self._heard = Heard(dict(self._cells), bar_steps, self._first_step, self._last_step)
        return self._heard

    def _changed(self) -> None:
        self.changes += 1
        self._heard = Heard({}, 0)


def drums_of(strokes: Strokes) -> Strokes:
    return tuple(stroke for stroke in strokes if stroke.piece != NO_DRUM)


def onsets_of(strokes: Strokes) -> Strokes:
    """The rhythm alone: a chord becomes one onset, as early and as loud as any of its notes."""
    onsets: list[Stroke] = []
    for stroke in sorted(strokes):
        if onsets and stroke.beat - onsets[-1].beat < CHORD_BEATS:
            onsets[-1] = onsets[-1]._replace(velocity=max(onsets[-1].velocity, stroke.velocity))
        else:
            onsets.append(Stroke(stroke.beat, NO_DRUM, stroke.velocity))
    return tuple(onsets)
