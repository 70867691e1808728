"""A take of the player's drums, gathered from the engine's views of the last few bars. No Qt."""

from dataclasses import dataclass, field
from pathlib import Path

from livegroove.files.folders import settings_folder
from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar

IN_VIEW_BARS = 8


def recordings_folder() -> Path:
    return settings_folder() / "takes"


@dataclass
class Recording:
    start_beat: float  # of the jam; the take begins at the first bar line from here on
    _lines: list[tuple[BarLine, Bar]] = field(default_factory=list)
    _hits: dict[int, Hits] = field(default_factory=dict)  # by bar, counted from its start

    def follow(self, jam: JamView, beat: float) -> None:
        newest = self._lines[-1][0].serial if self._lines else -1
        for line in jam.bars if jam.playing else ():
            begun = self.start_beat - 1e-6 <= line.start_beat <= beat
            if begun and line.number >= 0 and line.serial > newest:
                self._lines.append((line, Bar(line.meter, jam.timeline.bpm)))
        for line, _ in self._lines[-IN_VIEW_BARS:]:
            hits = jam.heard.between(line.start_beat, line.end_beat)
            if len(hits) > len(self._hits.get(line.serial, ())):  # an old bar leaves the view
                self._hits[line.serial] = hits.shifted(-line.start_beat)

    @property
    def bars_played(self) -> int:
        return len(self._hits)

    def groove(self) -> Groove:
        blank = Groove(Hits.of(), tuple(bar for _, bar in self._lines))
        hits = (
            self._hits[line.serial].shifted(start_beat)
            for (line, _), start_beat in zip(self._lines, blank.bar_lines_beats, strict=False)
            if line.serial in self._hits
        )
        return blank.with_hits(Hits.join(blank.hits, *hits))
