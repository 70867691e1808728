"""What a jam looks like from outside.

Beats here are jam beats: a count that only goes forward, through stops, seeks and loop wraps.
Each bar line says where it lies in the song.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from livegroove.controls import DEFAULTS, Values
from livegroove.live.timeline import Timeline
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter


class BarLine(NamedTuple):
    serial: int  # bars since the jam began
    start_beat: float
    meter: Meter
    number: int  # in the song, from 0; a count-in is below 0
    song_beat: float
    loop_bar: int | None = None  # which bar of the handed-over loop plays here

    @property
    def end_beat(self) -> float:
        return self.start_beat + self.meter.length_beats


@dataclass(frozen=True)
class JamView:
    timeline: Timeline = field(default_factory=Timeline)
    playing: bool = False
    controls: Values = field(default_factory=lambda: dict(DEFAULTS))
    bars: tuple[BarLine, ...] = ()  # up to eight past, the present, and the coming one
    heard: Hits = field(default_factory=Hits.of)  # the player's drums
    tapped: Hits = field(default_factory=Hits.of)  # the player's other notes; pieces mean nothing
    played: Hits = field(default_factory=Hits.of)
    coming: Hits = field(default_factory=Hits.of)  # about a bar ahead; may yet change
    # Or count-in, recording, listening, playing, fill, break, ending, holding, looping
    doing: str = "stopped"
    looping: bool = False  # a handed-over loop is on, even if stopped
    seed: int = 0

    def bar_at(self, beat: float) -> BarLine | None:
        return next((bar for bar in self.bars if bar.start_beat <= beat < bar.end_beat), None)

    def groove(self, bars: tuple[BarLine, ...]) -> Groove:
        """What was played, or is coming, in some neighbouring bars, moved to start at beat 0."""
        start_beat = bars[0].start_beat
        hits = Hits.join(self.played, self.coming).between(start_beat, bars[-1].end_beat)
        return Groove(
            hits.shifted(-start_beat), tuple(Bar(bar.meter, self.timeline.bpm) for bar in bars)
        )
