"""What the groove view shows: a few bars of the jam or of the loop, as marks. No Qt.

The jam is shown on a ring of bars that the playhead sweeps, so that the music holds still under
the mouse, and what is on show can become the loop with no hit moving.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from math import inf
from typing import NamedTuple

from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hit, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter


class Look(IntEnum):
    PLAYED = auto()
    COMING = auto()
    EARLIER = auto()  # left from the playhead's last sweep
    HEARD = auto()  # the player's drums
    TAPPED = auto()  # the player's other notes


YOURS = (Look.HEARD, Look.TAPPED)


class Mark(NamedTuple):
    hit: Hit
    look: Look
    present: bool = False  # in the playhead's bar, where it is coming until it is passed

    def look_at(self, playhead_beat: float | None) -> Look:
        ahead = self.present and playhead_beat is not None and self.hit.beat > playhead_beat
        return Look.COMING if ahead else self.look


@dataclass(frozen=True)
class Page:
    groove: Groove  # the whole loop, or the ring; marks are in its beats
    first_bar: int
    numbers: tuple[int, ...]  # of the bars on show, from 1
    marks: tuple[Mark, ...] = ()  # in time order
    looped: bool = False
    unplayed: tuple[tuple[float, float], ...] = ()  # stretches of the ring that are yet to come

    @property
    def end_bar(self) -> int:
        return self.first_bar + len(self.numbers)

    @property
    def start_beat(self) -> float:
        return float(self.groove.bar_lines_beats[self.first_bar])

    @property
    def end_beat(self) -> float:
        return float(self.groove.bar_lines_beats[self.end_bar])

    @property
    def ruling(self) -> tuple[object, ...]:
        """All that the empty grid depends on."""
        shown = self.groove.bars[self.first_bar : self.end_bar]
        return self.start_beat, tuple(bar.meter for bar in shown)


BLANK_PAGE = Page(Groove(Hits.of(), (Bar(),)), 0, (1,))


def gist(jam: JamView) -> tuple[object, ...]:
    """All that a page takes from the jam. It stays the same while planned hits are played."""
    hits = Hits.join(jam.played, jam.coming, jam.heard, jam.tapped)
    notes = (column.tobytes() for column in (hits.beat, hits.piece, hits.velocity))
    return jam.bars, jam.playing, jam.doing, jam.controls, *notes


def present_bar(jam: JamView, beat: float) -> BarLine | None:
    """The bar that holds a jam beat, or the nearest."""
    begun = (bar for bar in reversed(jam.bars) if bar.start_beat <= beat)
    return next(begun, jam.bars[0] if jam.bars else None)


def live_page(jam: JamView, present: BarLine | None, size: int) -> Page:
    """The jam on a ring of `size` bars. A bar's place on the ring is its number in the song."""
    here = present.number % size if present else 0
    places: list[list[BarLine]] = [[] for _ in range(size)]  # each place's bars, latest first
    for bar in reversed(jam.bars):
        if present and (bar.serial <= present.serial or bar.number % size != here):
            places[bar.number % size].append(bar)
    meter = present.meter if present else Meter.parse(str(jam.controls["meter"]))
    bars = tuple(Bar(place[0].meter if place else meter, jam.timeline.bpm) for place in places)
    lines = Groove(Hits.of(), bars).bar_lines_beats.tolist()
    first_number = max(present.number - here, 0) + 1 if present else 1
    numbers = tuple(p[0].number + 1 if p else first_number + i for i, p in enumerate(places))

    drums = Hits.join(jam.played, jam.coming)
    planned_beat = (int(drums.step.max()) + 1) / STEPS_PER_BEAT if len(drums) else -inf
    marks: list[Mark] = []
    unplayed = []
    for index, place in enumerate(places):
        filled_beats = 0.0
        for bar in place[:2]:  # where the latest is not planned to its end, the one before shows
            assert present is not None
            past = bar.serial < present.serial
            end_beat = bar.end_beat if past else min(bar.end_beat, planned_beat)
            if bar.meter != place[0].meter or end_beat <= bar.start_beat + filled_beats:
                continue
            look = Look.COMING if jam.playing and bar.serial > present.serial else Look.PLAYED
            if past and jam.playing and (index > here or bar is not place[0]):
                look = Look.EARLIER
            hits = drums.between(bar.start_beat + filled_beats, end_beat)
            moved = hits.shifted(lines[index] - bar.start_beat)
            marks += [Mark(hit, look, bar == present) for hit in moved]
            filled_beats = end_beat - bar.start_beat
        if place:
            marks += _player_marks(jam, place[0], lines[index])
        if lines[index] + filled_beats < lines[index + 1]:
            unplayed.append((lines[index] + filled_beats, lines[index + 1]))
    shown = Hits.of(m.hit for m in marks if m.look not in YOURS)
    return Page(Groove(shown, bars), 0, numbers, _in_order(marks), unplayed=tuple(unplayed))


def loop_page(jam: JamView, loop: Groove, first_bar: int, size: int) -> Page:
    """Up to `size` bars of the loop, with what the player last played over them."""
    end_bar = min(first_bar + size, len(loop.bars))
    lines = loop.bar_lines_beats
    marks = [Mark(hit, Look.PLAYED) for hit in loop.hits.between(lines[first_bar], lines[end_bar])]
    latest = {bar.loop_bar: bar for bar in jam.bars}
    for index in range(first_bar, end_bar):
        if index in latest:
            marks += _player_marks(jam, latest[index], float(lines[index]))
    return Page(loop, first_bar, tuple(range(first_bar + 1, end_bar + 1)), _in_order(marks), True)


def playhead_beat(page: Page, present: BarLine | None, beat: float) -> float | None:
    """Where a jam beat falls on a page, if it does."""
    if present is None:
        return None
    index = present.number % len(page.numbers)
    if page.looped and present.loop_bar is not None:
        index = present.loop_bar
    if not page.first_bar <= index < page.end_bar:
        return None
    into_bar_beats = min(max(beat, present.start_beat), present.end_beat) - present.start_beat
    return float(page.groove.bar_lines_beats[index]) + into_bar_beats


def _player_marks(jam: JamView, bar: BarLine, at_beat: float) -> Iterator[Mark]:
    for hits, look in ((jam.heard, Look.HEARD), (jam.tapped, Look.TAPPED)):
        if len(hits):
            for hit in hits.between(bar.start_beat, bar.end_beat).shifted(at_beat - bar.start_beat):
                yield Mark(hit, look)


def _in_order(marks: list[Mark]) -> tuple[Mark, ...]:
    return tuple(sorted(marks, key=lambda mark: mark.hit))
