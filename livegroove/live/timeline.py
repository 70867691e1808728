"""Beats and seconds. Every `_s` here is a reading of time.perf_counter, which processes share."""

from typing import NamedTuple

from livegroove.rhythm.meter import Meter


class Timeline(NamedTuple):
    """A tempo and one beat pinned to one instant, so that position is never summed up."""

    bpm: float = 120.0
    beat: float = 0.0
    at_s: float = 0.0
    running: bool = False

    def beat_at(self, time_s: float) -> float:
        return self.beat + (time_s - self.at_s) * self.bpm / 60 if self.running else self.beat

    def time_at(self, beat: float) -> float:
        return self.at_s + (beat - self.beat) * 60 / self.bpm

    def with_tempo(self, bpm: float, now_s: float) -> "Timeline":
        return Timeline(bpm, self.beat_at(now_s), now_s, self.running)


class SongBar(NamedTuple):
    number: int  # from 0; a count-in is below 0
    start_beat: float  # in song beats
    meter: Meter


class Transport(NamedTuple):
    """What an outside clock says: Live's transport, MIDI clock or Link."""

    timeline: Timeline  # in song beats
    bar: SongBar | None = None  # the bar it is in; None counts bars by the meter control
    loop_beats: tuple[float, float] | None = None  # where the song will wrap: start, end
