"""What will be played, a bar ahead: which beats the model owes, and which can no longer change.

A beat is laid out as a repeat of the bar before, and the model's answer replaces that. So a
late model needs no special case: the last bar simply repeats.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from math import inf

from livegroove.controls import DEFAULTS, Values
from livegroove.live import modes
from livegroove.live.asks import Answer
from livegroove.live.chart import EPSILON_BEATS, Chart, Measure, Slot
from livegroove.live.cues import MODELLED_ROLES, Cues, arranged, in_jam_beats
from livegroove.live.job import Job
from livegroove.live.listener import Listener
from livegroove.live.modes import RECENT_BARS, Moment, PlayedBar
from livegroove.live.strokes import (
    HALF_STEP_BEATS,
    Stroke,
    Strokes,
    between,
    not_before,
    shifted,
    step_of,
    to_strokes,
)
from livegroove.live.view import BarLine
from livegroove.rhythm.drums import ALL_DRUMS
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import Meter

AHEAD_BEATS = (3.0, 8.0)  # a bar, within these bounds
THEME_BARS = 4
NEAR_BEATS = 0.375  # leaves the model 50 ms at 300 BPM, even if the beat's first hit is early
GRACE_BEATS = 0.04  # a hit whose time and step are both longer past than this is left out
FIRST_GRACE_BEATS = 0.15  # where playing begins, a late downbeat is better than none

Reader = Callable[[float, float], Iterable[Stroke]]  # the written part between two song beats


class Plan:
    def __init__(self, first: BarLine, seed: int) -> None:
        self.chart = Chart(first)
        self.cues = Cues()
        self.listener = Listener()
        self.controls: Values = DEFAULTS
        self.meter = first.meter  # of the bars not yet laid out
        self.seed = seed
        self.counts_in = True
        self.reader: Reader | None = None
        self.floor_beat = first.start_beat  # where playing last began: nothing sounds before it
        self.present_beat = -inf  # where a hit that is sent now would sound
        self.groove_bar = first.serial  # where the present groove began
        self.hold_bar = first.serial  # the last bar that was played before a hold
        self.loop: tuple[Groove, int] | None = None  # with a bar on which it starts
        self.loop_sets_meter = True
        self.repeated_beats = 0
        self.changes = 0
        self.slots: list[Slot] = []  # those with anything still to do, in order
        self._edition = 0
        self._oldest_bar = first.serial  # that may be repeated
        self._theme: list[Measure] = []
        self.lay_out(first.start_beat)

    @property
    def open_slots(self) -> list[Slot]:
        return [slot for slot in self.slots if not slot.locked]

    @property
    def next_bar(self) -> Measure:
        """The first bar of which nothing has been played."""
        while not (downbeats := [slot for slot in self.open_slots if slot.index == 0]):
            self._add_slot()
        return downbeats[0].measure

    def lay_out(self, from_beat: float) -> None:
        ahead_beats = min(max(self.meter.length_beats, AHEAD_BEATS[0]), AHEAD_BEATS[1])
        while self.chart.end_beat <= from_beat + ahead_beats:
            self._add_slot()

    def take(self, until_beat: float) -> Iterator[Stroke]:
        """Hand over the strokes up to a beat, and lock the beats that have begun."""
        self.lay_out(until_beat)
        for slot in self.slots:
            if slot.start_beat - 1 > until_beat:
                break
            if not slot.near and slot.start_beat - NEAR_BEATS <= until_beat:
                slot.near = True
                self.changes += 1
            while slot.sent < len(slot.strokes) and slot.strokes[slot.sent].beat <= until_beat:
                slot.sent += 1
                yield slot.strokes[slot.sent - 1]
            # A beat with nothing to repeat stays open: a late answer can still play its rest.
            begun = slot.start_beat <= until_beat and (slot.answered or bool(slot.strokes))
            if not slot.locked and (slot.sent or begun or slot.end_beat <= until_beat):
                slot.locked = True
                self.changes += 1
                self.repeated_beats += slot.role in MODELLED_ROLES and not slot.answered
        while self.slots[0].end_beat + 1 <= until_beat:
            del self.slots[0]

    def next_event_beat(self, after_beat: float) -> float:
        """When `take` will next have something to do."""
        unsent = (slot.strokes[slot.sent].beat for slot in self.slots if slot.strokes[slot.sent :])
        marks = (slot.start_beat - (0 if slot.near else NEAR_BEATS) for slot in self.slots)
        return min(after_beat + 1, *unsent, *(beat for beat in marks if beat > after_beat))

    def fall_silent(self) -> None:
        for slot in self.slots:
            slot.strokes = slot.strokes[: slot.sent]
        self.arrange()

    def forget_answers(self) -> None:
        """Until the model answers again there is silence, and no repeat of what was played."""
        self._oldest_bar = self.next_bar.serial
        for slot in self.open_slots:
            slot.answered = False

    def skip_to(self, beat: float) -> None:
        """Pass over everything before a beat, unplayed."""
        self.floor_beat = beat
        self.lay_out(beat)
        for slot in self.slots:
            if slot.end_beat <= beat + EPSILON_BEATS:
                slot.locked, slot.strokes = True, ()
            elif self._is_reading:
                slot.answered = False
        self.slots = self.open_slots

    def change_meter(self, measure: Measure, meter: Meter) -> None:
        self.chart.change_meter(measure, meter)
        kept = self.chart.measures
        self.slots = [s for s in self.slots if s.measure in kept and s in s.measure.slots]
        self.lay_out(max(measure.start_beat, self.floor_beat))

    def play_loop(self, groove: Groove | None, first_bar: int | None) -> None:
        if first_bar is None:
            first_bar = self.loop[1] if self.loop else self.open_slots[0].measure.serial
        self.loop = (groove, first_bar) if groove and groove.bars else None
        self.fit_meter()

    def fit_meter(self) -> None:
        """Bring the bars not yet begun into the metre of the loop, or else of the controls."""
        measure = self.next_bar
        if measure.meter != self._meter_of(measure.serial):
            self.groove_bar = measure.serial
        if self.loop or measure.meter != self.meter:
            self.change_meter(measure, self._meter_of(measure.serial))

    def loop_bar(self, serial: int) -> int | None:
        return (serial - self.loop[1]) % len(self.loop[0].bars) if self.loop else None

    def revise(self) -> None:
        """Something that the model depends on has changed: every open beat is asked again."""
        self._edition += 1
        self.arrange()

    def arrange(self) -> None:
        for slot in self.open_slots:
            self._arrange(slot)

    def next_job(self, bpm: float) -> Job | None:
        """The soonest beat that is out of date. New notes date only a beat that is near."""
        for slot in self.open_slots:
            edition = self._edition, self.listener.changes if slot.near else -1
            stale = slot.asked != edition
            if stale and slot.role in MODELLED_ROLES and (slot.role == "fill" or not self.loop):
                slot.asked = edition
                return self._job(slot, bpm)
        return None

    def accept(self, job: Job, steady: Answer, fill: Answer | None) -> None:
        if job.slot in (slots := self.open_slots):
            job.slot.steady, job.slot.fill, job.slot.answered = steady, fill, True
            for slot in slots[slots.index(job.slot) :]:
                if slot is job.slot or not slot.answered or slot.index == 0:  # repeats, a landing
                    self._arrange(slot)

    def _add_slot(self) -> None:
        slot = self.chart.add_slot(self._meter_of(self.chart.measures[-1].serial + 1))
        self.slots.append(slot)
        self._arrange(slot)

    def _meter_of(self, serial: int) -> Meter:
        bar = self.loop_bar(serial)
        if self.loop and bar is not None and self.loop_sets_meter:
            return self.loop[0].bars[bar].meter
        return self.meter

    def _arrange(self, slot: Slot) -> None:
        measure, held = slot.measure, self._is_held(slot)
        if self.loop:
            slot.steady, slot.answered = self._looped(slot), True
        elif not slot.answered and self._is_reading and slot.start_beat <= self.floor_beat:
            slot.steady = Answer()  # after a seek, the bar before is no guide to what is written
        elif not slot.answered or (held and slot.asked[0] != self._edition):
            slot.steady = self._repeat(slot, 2 if held else 1)
        own_phrases = self.controls["mode"] == "generate" and not (self.loop or held)
        previous = self.chart.before(measure)
        slot.role = self.cues.role(
            slot, previous, self.controls if own_phrases else None, self.counts_in
        )
        strokes = in_jam_beats(arranged(slot, self.controls), measure)
        strokes = not_before(strokes, self.floor_beat, HALF_STEP_BEATS + EPSILON_BEATS)
        is_first = self.counts_in and slot.start_beat <= self.floor_beat
        grace_beats = FIRST_GRACE_BEATS if is_first else GRACE_BEATS
        slot.strokes = not_before(strokes, self.present_beat, grace_beats)
        self.changes += 1

    @property
    def _is_reading(self) -> bool:
        return self.reader is not None and self.controls["mode"] == "humanize"

    def _is_held(self, slot: Slot) -> bool:
        return bool(self.controls["hold"]) and slot.measure.serial > self.hold_bar

    def _repeat(self, slot: Slot, bars: int) -> Answer:
        """The same beat, some bars earlier if the groove is that old, or else one bar earlier."""
        bars = bars if slot.measure.serial - bars >= self.groove_bar else 1
        earlier = self.chart.before(slot.measure, bars) or self.chart.before(slot.measure)
        if earlier is None or not earlier.slots or earlier.serial < self._oldest_bar:
            return Answer()
        if earlier.meter == slot.measure.meter:
            return earlier.slots[slot.index].steady
        source = earlier.slots[slot.index % len(earlier.slots)]
        strokes = shifted(source.steady.plain, slot.index - source.index)
        strokes = between(strokes, 0, slot.measure.meter.length_beats)
        return Answer(strokes, strokes)

    def _looped(self, slot: Slot) -> Answer:
        assert self.loop
        groove, bar = self.loop[0], self.loop_bar(slot.measure.serial) or 0
        hits = groove.excerpt(bar, bar + 1).hits
        strokes = to_strokes(hits.between(slot.index, slot.end_beat - slot.measure.start_beat))
        return Answer(strokes, strokes)

    def _job(self, slot: Slot, bpm: float) -> Job:
        measure = slot.measure
        earlier = [m for m in self.chart.measures if m.serial < measure.serial]
        before, generating = measure.slots[: slot.index], self.controls["mode"] == "generate"
        moment = Moment(
            start_beat=slot.index,
            end_beat=slot.end_beat - measure.start_beat,
            bar=_played(measure, [s.steady for s in before]),
            recent=tuple(_whole(m) for m in earlier[-RECENT_BARS:] if m.serial >= self.groove_bar),
            theme=tuple(map(_whole, self._theme_and_latest(earlier) if generating else ())),
            heard=self.listener.heard(step_of(measure.meter.length_beats)),
            controls=self.controls,
            bpm=round(bpm),  # a followed clock's jitter is no reason to ask again
            near=slot.near,
            started_beat=self.floor_beat,
            seed=self.seed,
            written=self._written(measure) if self._is_reading else None,
        )
        frozen = self._is_held(slot) or measure.serial < self.groove_bar  # the old groove plays out
        settled = self.loop or (frozen and (slot.steady.ask or slot.steady.strokes))
        fill_bar = None
        if slot.role == "fill":
            fill_bar = _played(measure, [(s.role == "fill" and s.fill) or s.steady for s in before])
        return Job(slot, moment, slot.steady, slot.fill, bool(settled), fill_bar)

    def _theme_and_latest(self, earlier: list[Measure]) -> list[Measure]:
        """The groove's first bars, which keep it from wandering, and then its latest."""
        first = self.chart.measures[0].serial
        bars = [m for m in self._theme if m.serial < first] + earlier
        bars = [
            m for m in bars if m.serial >= self.groove_bar and any(s.steady.plain for s in m.slots)
        ]
        # Copies, since the chart empties a bar that it drops.
        self._theme, latest = [*map(copy, bars[:THEME_BARS])], bars[THEME_BARS:]
        if not latest:
            return self._theme
        # Leaving out an even number of bars keeps a two-bar pattern the right way round.
        odd = (latest[-1].serial - self._theme[-1].serial) % 2
        return self._theme + latest[odd - RECENT_BARS :]

    def _written(self, measure: Measure) -> modes.Written:
        assert self.reader
        start_beat = measure.start_beat
        stretches = [
            *self.chart.song_stretches(start_beat - HALF_STEP_BEATS, start_beat),
            *self.chart.song_stretches(start_beat, start_beat + 2 * measure.meter.length_beats),
        ]
        return partial(_read, self.reader, stretches, start_beat)


def _read(reader: Reader, stretches: list[tuple[float, ...]], bar_beat: float) -> Strokes:
    return tuple(
        stroke
        for jam_beat, song_beat, length_beats in stretches
        for stroke in shifted(
            reader(song_beat, song_beat + length_beats), jam_beat - song_beat - bar_beat
        )
    )


def _played(measure: Measure, answers: list[Answer]) -> PlayedBar:
    strokes = sum((answer.plain for answer in answers), ())
    drums = ALL_DRUMS.intersection(*(each.ask.region.drums for each in answers if each.ask))
    return PlayedBar(measure.start_beat, measure.meter, strokes, drums)


def _whole(measure: Measure) -> PlayedBar:
    return _played(measure, [slot.steady for slot in measure.slots])
