"""One player and one drummer: controls, actions, notes in and hits out.

Any thread may call any method. None waits for the model: its work is handed out as a Job, which
runs outside the lock.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import NamedTuple

from livegroove.controls import CONTROLS, DEFAULTS, Value, Values, find_action, find_control
from livegroove.live import recollection
from livegroove.live.asks import Answer
from livegroove.live.conductor import Conductor
from livegroove.live.plan import Job, Plan, Reader
from livegroove.live.strokes import CLICK, NO_DRUM, NO_TAG, Stroke
from livegroove.live.tap import Taps
from livegroove.live.tape import Tape
from livegroove.live.timeline import Timeline, Transport
from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import Bar, Meter

LEAD_S = 0.03  # hits are handed over this long before they are due, and can no longer change
START_S = 0.01  # from play to the first beat
TOO_LATE_S = 0.1  # after a freeze, older hits are dropped and not played in a burst
RIG_ONLY = ("volume", "send_clock", "thru", "input_latency", "output_latency")


class Due(NamedTuple):
    time_s: float  # when it should sound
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
        self._plan = Plan(BarLine(0, 0.0, Meter.parse(str(controls["meter"])), 0, 0.0), seed)
        self._plan.controls = dict(controls)
        self._plan.loop_sets_meter = not hosted
        self._conductor = Conductor(self._plan, float(controls["tempo"]))
        self._tape, self._taps = Tape(), Taps()
        self._due: deque[Due] = deque(maxlen=1024)
        self._preset: Values | None = None  # waiting for the next bar
        self._next_tempo: tuple[float, float] | None = None  # a beat, and the tempo from there
        self._now_s = 0.0
        self._take_clock()

    @property
    def controls(self) -> Values:
        """Replaced whole at each change."""
        return self._plan.controls

    @property
    def revision(self) -> int:
        return self._plan.changes + self._plan.listener.changes

    @property
    def timeline(self) -> Timeline:
        return self._conductor.timeline

    @property
    def playing(self) -> bool:
        return self.timeline.running and not self._plan.cues.sitting_out

    @property
    def leads(self) -> bool:
        """Whether it keeps its own time."""
        return not self._hosted and self.controls["clock"] == "internal"

    @property
    def repeated_beats(self) -> int:
        return self._plan.repeated_beats

    def set(self, name: str, value: object, now_s: float) -> None:
        """Raises LivegrooveError, and changes nothing, if the name or the value is nonsense."""
        parsed = find_control(name).parse(value)
        with self._at(now_s):
            self._set(name, parsed)

    def do(self, action: str, now_s: float) -> None:
        """Any action but keep and the presets, which need files."""
        find_action(action)
        with self._at(now_s):
            self._do(action)

    def recall(self, preset: Values, now_s: float) -> None:
        with self._at(now_s):
            self._preset = preset
            self._advance(now_s)

    def loop(self, groove: Groove | None, first_bar: int | None, now_s: float) -> None:
        with self._at(now_s):
            self._plan.play_loop(groove, first_bar)
            self._revise()

    def read_ahead(self, reader: Reader | None) -> None:
        with self._at(None):
            self._plan.reader = reader
            self._plan.revise()

    def follow(self, transport: Transport, now_s: float) -> None:
        with self._at(now_s):
            if not self.leads:
                self._conductor.follow(transport, now_s)
                self._advance(now_s)

    def hear(self, at_s: float, piece: int | None, velocity: int, tag: int = NO_TAG) -> bool:
        """Take in a note; `piece` is None if it is no drum. False if it was dropped as a flood."""
        with self._at(at_s):
            return self._hear(self.timeline.beat_at(at_s), piece, velocity, tag)

    def hear_at(
        self, song_beat: float, piece: int | None, velocity: int, tag: int = NO_TAG
    ) -> bool:
        with self._at(None):
            return self._hear(self._conductor.jam_beat(song_beat, self._beat), piece, velocity, tag)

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
                if -behind_beats <= stroke.beat - self._beat < ahead_beats and stroke.tag != CLICK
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
            return recollection.view(self._plan, self._tape, self.timeline, self._beat)

    def resume(self, view: JamView, now_s: float) -> None:
        """Carry on from what another engine last showed: its groove, in its place in the bar."""
        with self._at(None):
            self._plan = recollection.plan_from(view)
            self._conductor, self._now_s = Conductor(self._plan, view.timeline.bpm), now_s
            self._plan.counts_in = self.leads
            if view.playing and self.leads:
                self._conductor.timeline = view.timeline
                self._plan.skip_to(max(self._frontier_beat, self._plan.floor_beat))
                self._plan.revise()
            else:
                self._plan.skip_to(max(view.timeline.beat, self._plan.floor_beat))
                self._conductor.rewind(now_s)

    def tape(self) -> Tape:
        with self._lock:
            return self._tape.copy()

    def lately(self, bars: int) -> Groove:
        """The last whole bars that were played."""
        tape = self.tape()
        whole = [bar for bar in tape.bars if bar[0] + bar[1].meter.length_beats <= self._beat]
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
    def _beat(self) -> float:
        return self.timeline.beat_at(self._now_s)

    @property
    def _frontier_beat(self) -> float:
        latency_s = float(self.controls["output_latency"]) / 1000
        return self.timeline.beat_at(self._now_s + self._lead_s + latency_s)

    def _advance(self, now_s: float) -> None:
        self._now_s = max(self._now_s, now_s)
        plan = self._plan
        if self.timeline.running:
            self._send()
            last_bar = plan.cues.last_bar
            measure = plan.chart.measure_at(self._beat - 1)
            if last_bar is not None and measure.serial >= last_bar:
                self._stop()
        if self._preset is not None and (plan.open_slots[0].index == 0 or not self.playing):
            preset, self._preset = dict(self._preset), None
            if self.playing and self.leads and "tempo" in preset:
                self._next_tempo = plan.next_bar.start_beat, float(preset.pop("tempo"))
            plan.play_loop(None, None)
            for name, value in {**preset, "hold": False}.items():
                self._set(name, value)
            self._revise()

    def _send(self) -> None:
        plan = self._plan
        if self._next_tempo and self._frontier_beat >= self._next_tempo[0]:
            (beat, bpm), self._next_tempo = self._next_tempo, None
            self._conductor.timeline = Timeline(bpm, beat, self.timeline.time_at(beat), True)
            plan.controls = {**plan.controls, "tempo": bpm}
        for stroke in plan.take(self._frontier_beat):
            time_s = self.timeline.time_at(stroke.beat)
            if time_s > self._now_s - TOO_LATE_S:
                self._due.append(Due(time_s, stroke.at(plan.chart.song_beat(stroke.beat))))
                if stroke.tag != CLICK:
                    self._tape.played.append(stroke)
        measure = plan.chart.measure_at(max(self._beat, plan.floor_beat))
        if measure.number >= 0:
            self._tape.mark(measure.start_beat, Bar(measure.meter, self.timeline.bpm))

    def _hear(self, beat: float, piece: int | None, velocity: int, tag: int) -> bool:
        if not self.timeline.running:
            return True
        beat -= float(self.controls["input_latency"]) * self.timeline.bpm / 60_000
        if piece is None or self.controls["instrument"] == "keys" or self._mode == "drumify":
            piece = NO_DRUM
        stroke = Stroke(beat, piece, velocity, tag)
        if taken := self._plan.listener.hear(stroke):
            self._tape.heard.append(stroke)
        return taken

    @property
    def _mode(self) -> Value:
        return self.controls["mode"]

    def _set(self, name: str, value: Value) -> None:
        plan, old = self._plan, self.controls[name]
        if value == old:
            return
        plan.controls = {**plan.controls, name: value}
        plan.changes += 1
        present = plan.chart.measure_at(self._beat).serial
        if name == "tempo" and self.leads:
            self._conductor.timeline = self.timeline.with_tempo(float(value), self._now_s)
            self._next_tempo = None
        elif name == "meter" and not self._hosted:
            plan.meter = Meter.parse(str(value))
            plan.fit_meter()
        elif name == "style":
            plan.groove_bar = plan.next_bar.serial
        elif name == "mode":
            # The last bars become the theme, unless they were only half a kit.
            plan.groove_bar = present if old == "accompany" else max(plan.groove_bar, present - 2)
            plan.groove_bar = min(plan.groove_bar, present)
            plan.play_loop(None, None)
        elif name == "hold":
            plan.hold_bar = present
        elif name == "clock":
            self._take_clock()
        if name not in RIG_ONLY:
            self._revise()

    def _revise(self) -> None:
        if self.leads and not self.timeline.running:  # the count-in or the metre may be new
            self._conductor.rewind(self._now_s)
        self._plan.revise()

    def _take_clock(self) -> None:
        """The internal clock carries on from another. Another is waited for."""
        self._plan.counts_in = self.leads
        if self.leads and self.playing:
            bpm = min(max(self.timeline.bpm, CONTROLS["tempo"].low), CONTROLS["tempo"].high)
            self._plan.controls = {**self.controls, "tempo": bpm}
        else:
            self._plan.cues.sitting_out = False
            self._conductor.rewind(self._now_s)
        bpm = float(self.controls["tempo"])
        self._conductor.timeline = self.timeline.with_tempo(bpm, self._now_s)

    def _do(self, action: str) -> None:
        plan, cues = self._plan, self._plan.cues
        if action in ("stop", "panic") or (action == "play_stop" and self.playing):
            self._stop()
        elif action in ("play", "play_stop"):
            cues.sitting_out, cues.last_bar = False, None
            if self.leads:
                if self.timeline.running:
                    self._conductor.rewind(self._now_s)
                latency_s = max(float(self.controls["output_latency"]), 0) / 1000
                self._conductor.start(self._now_s + START_S + latency_s)
        elif action == "hold":
            self._set("hold", not self.controls["hold"])
        elif action == "new":
            self._set("hold", False)
            plan.play_loop(None, None)
            plan.seed, plan.groove_bar = plan.seed + 1, plan.next_bar.serial
            if self._mode == "humanize":
                plan.listener.forget()
        elif action == "tap" and (bpm := self._taps.tap(self._now_s)):
            tempo = CONTROLS["tempo"]
            self._set("tempo", round(min(max(bpm, tempo.low), tempo.high), 1))
        elif action == "break" and self.playing:
            cues.break_bar = plan.next_bar.serial
        elif action in ("fill", "ending") and self.playing:
            soonest = plan.open_slots[0]
            cues.add_fill(soonest)
            if action == "ending":
                cues.last_bar = soonest.measure.serial + 1
        plan.revise()

    def _stop(self) -> None:
        self._next_tempo = None
        if self.leads:
            self._conductor.rewind(self._now_s)
        else:
            self._plan.cues.sitting_out, self._plan.cues.last_bar = True, None
            self._plan.fall_silent()
