"""The last minutes of a jam, always recorded."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from livegroove.live.strokes import Stroke, Strokes, between, shifted, step_of, to_hits
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import Bar

TAPE_BARS = 300  # ten minutes at 120 BPM
TAPE_STROKES = 48 * TAPE_BARS

TapedBar = tuple[float, Bar]  # with the jam beat that it starts on


@dataclass(frozen=True)
class Tape:
    bars: deque[TapedBar] = field(default_factory=lambda: deque(maxlen=TAPE_BARS))
    heard: deque[Stroke] = field(default_factory=lambda: deque(maxlen=TAPE_STROKES))
    played: deque[Stroke] = field(default_factory=lambda: deque(maxlen=TAPE_STROKES))

    def mark(self, start_beat: float, bar: Bar) -> None:
        """Note the bar that is being played. Its latest tempo and metre stand."""
        if self.bars and self.bars[-1][0] >= start_beat:
            self.bars.pop()
        self.bars.append((start_beat, bar))
        if len(self.bars) == TAPE_BARS:
            for strokes in (self.heard, self.played):
                while strokes and strokes[0].beat < self.bars[0][0] - 1:
                    strokes.popleft()

    def copy(self) -> "Tape":
        return Tape(self.bars.copy(), self.heard.copy(), self.played.copy())

    def groove(self, strokes: Iterable[Stroke], bars: Sequence[TapedBar]) -> Groove:
        return Groove(to_hits(spliced(strokes, bars)), tuple(bar for _, bar in bars))


def since(strokes: deque[Stroke], beat: float) -> Strokes:
    return tuple(takewhile(lambda stroke: stroke.beat >= beat - 1, reversed(strokes)))[::-1]


def spliced(strokes: Iterable[Stroke], bars: Iterable[TapedBar]) -> Strokes:
    """The strokes of some bars, with the bars put end to end from beat 0."""
    waiting = deque(sorted(strokes))
    result: list[Stroke] = []
    at_beat = 0.0
    for start_beat, bar in bars:
        end_beat, reached = start_beat + bar.meter.length_beats, []
        while waiting and waiting[0].step < step_of(end_beat):
            reached.append(waiting.popleft())
        result += shifted(between(reached, start_beat, end_beat), at_beat - start_beat)
        at_beat += bar.meter.length_beats
    return tuple(result)
