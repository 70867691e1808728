"""The bars behind and ahead, beat by beat, and where they lie in the song.

The chart counts jam beats, which only go forward. A stop or a seek skips ahead to a place with
the same position in its bar, so the music so far stays in order, and a loop wrap is no break.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil

from livegroove.live.asks import Answer
from livegroove.live.strokes import Strokes
from livegroove.live.timeline import SongBar
from livegroove.live.view import BarLine
from livegroove.rhythm.meter import Meter

KEPT_BARS = 11
EPSILON_BEATS = 1e-6


@dataclass(eq=False)
class Slot:
    """One beat of a bar, or what is left of one: the unit that is planned, and then locked."""

    measure: "Measure"
    index: int
    steady: Answer = field(default_factory=Answer)  # the groove, whatever is played over it
    fill: Answer | None = None
    answered: bool = False  # until then, `steady` repeats an earlier bar
    asked: tuple[int, int] = (-1, -1)  # the plan's edition and the listener's, when last asked
    near: bool = False  # so soon that what the player is doing now decides it
    role: str = "groove"
    strokes: Strokes = ()  # what will sound, in order, in jam beats
    sent: int = 0
    locked: bool = False

    @property
    def start_beat(self) -> float:
        return self.measure.start_beat + self.index

    @property
    def end_beat(self) -> float:
        return min(self.start_beat + 1, self.measure.end_beat)


@dataclass(eq=False)
class Measure:
    serial: int
    start_beat: float
    meter: Meter
    number: int
    song_beat: float
    slots: list[Slot] = field(default_factory=list)

    @property
    def end_beat(self) -> float:
        return self.start_beat + self.meter.length_beats

    @property
    def is_whole(self) -> bool:
        return len(self.slots) == ceil(self.meter.length_beats)


class Chart:
    def __init__(self, first: BarLine) -> None:
        self.measures = [Measure(*first[:5])]
        self.loop_beats: tuple[float, float] | None = None  # in song beats

    def measure_at(self, beat: float) -> Measure:
        """The measure that a beat falls in, or the nearest one in the chart."""
        return next((m for m in self.measures[::-1] if m.start_beat <= beat), self.measures[0])

    def before(self, measure: Measure, bars: int = 1) -> Measure | None:
        index = measure.serial - bars - self.measures[0].serial
        return self.measures[index] if index >= 0 else None

    def add_slot(self, next_meter: Meter) -> Slot:
        """Lay out one more beat, in a new bar of `next_meter` if the last is whole."""
        last = self.measures[-1]
        if last.is_whole:
            last = Measure(last.serial + 1, last.end_beat, next_meter, *self._after(last))
            self.measures.append(last)
            self._drop(slice(-KEPT_BARS))
        last.slots.append(Slot(last, len(last.slots)))
        return last.slots[-1]

    @property
    def end_beat(self) -> float:
        last = self.measures[-1]
        return last.slots[-1].end_beat if last.slots else last.start_beat

    def change_meter(self, measure: Measure, meter: Meter) -> None:
        """Drop what follows a measure, and its beats that have not begun or no longer fit."""
        self._drop(slice(self.measures.index(measure) + 1, None))
        measure.meter = meter
        measure.slots = [s for s in measure.slots if s.locked and s.start_beat < measure.end_beat]

    def place(self, measure: Measure, bar: SongBar) -> None:
        """Say where a measure lies in the song, and so where its neighbours do."""
        measure.number, measure.song_beat = bar.number, bar.start_beat
        if previous := self.before(measure):  # for the measure's early hits
            previous.song_beat = bar.start_beat - previous.meter.length_beats
        for later in self.measures[self.measures.index(measure) + 1 :]:
            later.number, later.song_beat = self._after(measure)
            measure = later

    def song_beat(self, beat: float) -> float:
        measure = self.measure_at(beat)
        return self._wrapped(measure.song_beat, beat - measure.start_beat)

    def song_stretches(self, start_beat: float, end_beat: float) -> Iterator[tuple[float, ...]]:
        """A stretch of the jam cut at the loop's end: (jam start, song start, length) of each."""
        song_beat = self.song_beat(start_beat)
        while start_beat < end_beat - EPSILON_BEATS:
            length_beats = end_beat - start_beat
            if self.loop_beats and song_beat < self.loop_beats[1] - EPSILON_BEATS:
                length_beats = min(length_beats, self.loop_beats[1] - song_beat)
            yield start_beat, song_beat, length_beats
            start_beat += length_beats
            song_beat = self._wrapped(song_beat, length_beats)

    def _drop(self, some: slice) -> None:
        for measure in self.measures[some]:
            measure.slots = []  # they refer back to it, and a cycle is not freed for many minutes
        del self.measures[some]

    def _after(self, measure: Measure) -> tuple[int, float]:
        """The number and song beat of the bar that comes next."""
        length_beats = measure.meter.length_beats
        song_beat = self._wrapped(measure.song_beat, length_beats)
        return measure.number + round((song_beat - measure.song_beat) / length_beats), song_beat

    def _wrapped(self, song_beat: float, on_beats: float) -> float:
        """Where the song is, some beats on. It wraps only if it runs into the loop's end."""
        if self.loop_beats:
            start, end = self.loop_beats
            if song_beat < end - EPSILON_BEATS <= song_beat + on_beats:
                return start + max(song_beat + on_beats - end, 0.0) % (end - start)
        return song_beat + on_beats
