"""One player and one drummer: controls, actions, notes in and hits out.

Any thread may call any method. None waits for the model: its work is handed out as a Job, which
runs outside the lock.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import NamedTuple

from livegroove.controls import DEFAULTS, Values, find_action, find_control
from livegroove.live import recollection
from livegroove.live.asks import Answer
from livegroove.live.desk import Desk
from livegroove.live.job import Job
from livegroove.live.modes import hears_keys
from livegroove.live.plan import Plan, Reader
from livegroove.live.strokes import CLICK, NO_DRUM, NO_TAG, Stroke
from livegroove.live.tape import Tape
from livegroove.live.timeline import Timeline, Transport
from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import Bar, Meter

LEAD_S = 0.03  # hits are handed over this long before they are due, and can no longer change
TOO_LATE_S = 0.1  # after a freeze, older hits are dropped and not played in a burst


class Due(NamedTuple):
    time_s: float  # when to send it
    stroke: Stroke  # in song beats


class Jam:
    def __init__(
        self,
        controls: Values = DEFAULTS,
        seed: int = 0,
        lead_s: float = LEAD_S,
        hosted: bool = False,
        wake: Callable[[], None] = lambda: None,
    ) -> None:
        """A hosted jam takes its clock and its bars from `follow`, whatever the controls say."""
        self.on_change: Callable[[], None] = lambda: None
        self._lock = RLock()
        self._lead_s, self._hosted, self._wake = lead_s, hosted, wake
        plan = Plan(BarLine(0, 0.0, Meter.parse(str(controls["meter"])), 0, 0.0), seed)
        plan.controls = dict(controls)
        self._desk = Desk(plan, hosted)
        self._desk.revise()
        self._tape = Tape()
        self._due: deque[Due] = deque(maxlen=1024)

    @property
    def controls(self) -> Values:
        """Replaced whole at each change."""
        return self._plan.controls

    @property
    def revision(self) -> int:
        return self._plan.changes + self._plan.listener.changes

    @property
    def timeline(self) -> Timeline:
        return self._desk.conductor.timeline

    @property
    def playing(self) -> bool:
        return self._desk.playing

    @property
    def repeated_beats(self) -> int:
        return self._plan.repeated_beats

    def set(self, name: str, value: object, now_s: float) -> None:
        """Raises LivegrooveError, and changes nothing, if the name or the value is nonsense."""
        parsed = find_control(name).parse(value)
        with self._at(now_s):
            self._desk.set(name, parsed)

    def do(self, action: str, now_s: float) -> None:
        """Any action but keep and the presets, which need files."""
        find_action(action)
        with self._at(now_s):
            self._desk.do(action)

    def recall(self, preset: Values, now_s: float) -> None:
        with self._at(now_s):
            self._desk.preset = preset
            self._advance(now_s)

    def loop(self, groove: Groove | None, first_bar: int | None, now_s: float) -> None:
        with self._at(now_s):
            self._desk.loop(groove, first_bar)

    def read_ahead(self, reader: Reader | None) -> None:
        with self._at(None):
            self._plan.reader = reader
            self._plan.revise()

    def follow(self, transport: Transport, now_s: float) -> None:
        with self._at(now_s):
            if not self._desk.leads:
                self._desk.conductor.follow(transport, now_s)
                self._advance(now_s)

    def hear(self, at_s: float, piece: int | None, velocity: int, tag: int = NO_TAG) -> bool:
        """Take in a note; `piece` is None if it is no drum. False if it was dropped as a flood."""
        with self._at(at_s):
            return self._hear(self.timeline.beat_at(at_s), piece, velocity, tag)

    def hear_at(
        self, song_beat: float, piece: int | None, velocity: int, tag: int = NO_TAG
    ) -> bool:
        with self._at(None):
            return self._hear(
                self._desk.conductor.jam_beat(song_beat, self._desk.beat), piece, velocity, tag
            )

    def take(self, now_s: float) -> tuple[list[Due], float]:
        """The hits that have come within the lead, each once, and the time to call again."""
        with self._at(now_s):
            due = list(self._due)
            self._due.clear()
            if not self.timeline.running:
                return due, float("inf")
            next_beat = self._plan.next_event_beat(self._frontier_beat)
            return due, now_s + (next_beat - self._frontier_beat) * 60 / self.timeline.bpm + 1e-6

    def coming(self, now_s: float, behind_beats: float, ahead_beats: float) -> list[Stroke]:
        """The hits around the present, in song beats, for a host that plays them itself."""
        with self._at(now_s):
            return [
                stroke.at(self._plan.chart.song_beat(stroke.beat))
                for slot in self._plan.slots
                for stroke in slot.strokes
                if -behind_beats <= stroke.beat - self._desk.beat < ahead_beats
                and stroke.tag != CLICK
            ]

    def song_timeline(self, now_s: float) -> Timeline:
        with self._at(now_s):
            timeline = self.timeline.with_tempo(self.timeline.bpm, now_s)
            return timeline._replace(beat=self._plan.chart.song_beat(timeline.beat))

    def next_job(self, now_s: float) -> Job | None:
        with self._at(now_s):
            return self._plan.next_job(self.timeline.bpm)

    def accept(self, job: Job, answers: tuple[Answer, Answer | None], now_s: float) -> None:
        with self._at(now_s):
            self._plan.accept(job, *answers)

    def view(self, now_s: float) -> JamView:
        with self._at(now_s):
            return recollection.view(self._plan, self._tape, self.timeline, self._desk.beat)

    def resume(self, view: JamView, now_s: float, loop: Groove | None = None) -> None:
        """Carry on from what another engine last showed: its groove, in its place in the bar."""
        with self._at(None):
            plan = recollection.plan_from(view, loop)
            self._desk = desk = Desk(plan, self._hosted, now_s)
            if view.playing and desk.leads:
                desk.conductor.timeline = view.timeline
                plan.skip_to(max(self._frontier_beat, plan.floor_beat))
            else:
                plan.skip_to(max(view.timeline.beat, plan.floor_beat))
                desk.conductor.rewind(now_s)
            plan.revise()

    def tape(self) -> Tape:
        with self._lock:
            return self._tape.copy()

    def lately(self, bars: int) -> Groove:
        """The last whole bars that were played."""
        tape = self.tape()
        whole = [bar for bar in tape.bars if bar[0] + bar[1].meter.length_beats <= self._desk.beat]
        return tape.groove(tape.played, whole[-bars:])

    @contextmanager
    def _at(self, now_s: float | None) -> Iterator[None]:
        with self._lock:
            revision = self.revision
            if now_s is not None:
                self._advance(now_s)
            yield
            changed = self.revision != revision
        if changed:
            self._wake()
            self.on_change()

    @property
    def _plan(self) -> Plan:
        return self._desk.plan

    @property
    def _latency_s(self) -> float:
        return float(self.controls["output_latency"]) / 1000

    @property
    def _frontier_beat(self) -> float:
        return self.timeline.beat_at(self._desk.now_s + self._lead_s + self._latency_s)

    def _advance(self, now_s: float) -> None:
        self._desk.now_s = max(self._desk.now_s, now_s)
        if self.timeline.running:
            self._desk.keep_tempo_date(self._frontier_beat)
            self._send()
        self._desk.keep_bar_dates()

    def _send(self) -> None:
        plan = self._plan
        plan.present_beat = self.timeline.beat_at(self._desk.now_s + self._latency_s)
        for stroke in plan.take(self._frontier_beat):
            time_s = self.timeline.time_at(stroke.beat)
            if time_s - self._latency_s > self._desk.now_s - TOO_LATE_S:
                self._due.append(
                    Due(time_s - self._latency_s, stroke.at(plan.chart.song_beat(stroke.beat)))
                )
                if stroke.tag != CLICK:
                    self._tape.played.append(stroke)
        measure = plan.chart.measure_at(max(self._desk.beat, plan.floor_beat))
        if measure.number >= 0:
            self._tape.mark(measure.start_beat, Bar(measure.meter, self.timeline.bpm))

    def _hear(self, beat: float, piece: int | None, velocity: int, tag: int) -> bool:
        if not self.timeline.running:
            return True
        beat -= float(self.controls["input_latency"]) * self.timeline.bpm / 60_000
        if piece is None or hears_keys(self.controls):
            piece = NO_DRUM
        stroke = Stroke(beat, piece, velocity, tag)
        if taken := self._plan.listener.hear(stroke):
            self._tape.heard.append(stroke)
        return taken
