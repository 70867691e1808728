"""A drum part of whole bars, and a region of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livegroove.rhythm.drums import ALL_DRUMS, Drum
from livegroove.rhythm.hits import Flags, Floats, Hits, Ints, nearest_step
from livegroove.rhythm.meter import Bar


@dataclass(frozen=True)
class Groove:
    """Hits over bars. Beat 0 is the start of the first bar."""

    hits: Hits
    bars: tuple[Bar, ...]

    @cached_property
    def bar_lines_beats(self) -> Floats:
        """Where each bar starts, and then where the last one ends."""
        return np.array([0.0, *(bar.meter.length_beats for bar in self.bars)]).cumsum()

    @cached_property
    def bar_lines_steps(self) -> Ints:
        return nearest_step(self.bar_lines_beats)

    @property
    def length_beats(self) -> float:
        return float(self.bar_lines_beats[-1])

    @property
    def length_steps(self) -> int:
        return int(self.bar_lines_steps[-1])

    def with_hits(self, hits: Hits) -> "Groove":
        return Groove(hits, self.bars)

    def excerpt(self, start_bar: int, end_bar: int) -> "Groove":
        """The bars that a slice would take, counted from 0, moved to start at beat 0."""
        start_beat, end_beat = self.bar_lines_beats[[start_bar, end_bar]].tolist()
        hits = self.hits.between(start_beat, end_beat).shifted(-start_beat)
        return Groove(hits, self.bars[start_bar:end_bar])

    def then(self, other: "Groove") -> "Groove":
        hits = Hits.join(self.hits, other.hits.shifted(self.length_beats))
        return Groove(hits, self.bars + other.bars)


@dataclass(frozen=True)
class Region:
    """Some drums over a stretch of time. A hit is where its nearest sixteenth is."""

    start_beat: float
    end_beat: float
    drums: frozenset[Drum] = ALL_DRUMS
    # Live, these drums' future has not been played: no hits after the end is not silence there,
    # and hits after the end are only written, so they say nothing of the feel.
    open_ended: bool = False

    @cached_property
    def has_drum(self) -> Flags:
        return np.array([drum in self.drums for drum in range(len(Drum))])

    def holds(self, hits: Hits) -> Flags:
        return hits.within(self.start_beat, self.end_beat) & self.has_drum[hits.drum]
