"""What each control and action does to the plan and to the clock."""

from livegroove.controls import CONTROLS, Value, Values
from livegroove.live.conductor import Conductor
from livegroove.live.plan import Plan
from livegroove.live.tap import Taps
from livegroove.live.timeline import Timeline
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import Meter

START_S = 0.01  # from play to the first beat
NOT_MUSICAL = ("volume", "send_clock", "thru", "input_latency", "output_latency")


class Desk:
    """`now_s` is kept up to date by its owner."""

    def __init__(self, plan: Plan, hosted: bool, now_s: float = 0.0) -> None:
        self.plan, self.now_s = plan, now_s
        self.conductor = Conductor(plan, float(plan.controls["tempo"]))
        self.preset: Values | None = None  # waiting for the next bar
        self._hosted, self._taps = hosted, Taps()
        self._next_tempo: tuple[float, float] | None = None  # a beat, and the tempo from there
        plan.loop_sets_meter, plan.counts_in = not hosted, self.leads

    @property
    def leads(self) -> bool:
        """Whether the jam keeps its own time."""
        return not self._hosted and self.plan.controls["clock"] == "internal"

    @property
    def playing(self) -> bool:
        return self.conductor.timeline.running and not self.plan.cues.sitting_out

    @property
    def beat(self) -> float:
        return self.conductor.timeline.beat_at(self.now_s)

    def set(self, name: str, value: Value) -> None:
        plan, old = self.plan, self.plan.controls[name]
        if value == old:
            return
        plan.controls = {**plan.controls, name: value}
        plan.changes += 1
        present = plan.chart.measure_at(self.beat).serial
        if name == "tempo" and self.leads:
            self._change_tempo(float(value))
        elif name == "meter" and not self._hosted:
            plan.meter = Meter.parse(str(value))
            plan.fit_meter()
        elif name == "style":
            plan.groove_bar = plan.next_bar.serial
        elif name == "mode":
            # The last two bars become the theme, unless they were only half a kit.
            first = present if old == "accompany" else max(plan.groove_bar, present - 2)
            plan.groove_bar = min(first, present)
            plan.play_loop(None, None)
            if not self.conductor.timeline.running:
                plan.forget_answers()
        elif name == "hold":
            plan.hold_bar = present
        elif name == "clock":
            self._change_clock()
        if name not in NOT_MUSICAL:
            self.revise()

    def do(self, action: str) -> None:
        plan, cues = self.plan, self.plan.cues
        if action in ("stop", "panic") or (action == "play_stop" and self.playing):
            self._stop()
        elif action in ("play", "play_stop"):
            self._play()
        elif action == "hold":
            self.set("hold", not plan.controls["hold"])
        elif action == "new":
            self.set("hold", False)
            self.loop(None, None)
            plan.seed, plan.groove_bar = plan.seed + 1, plan.next_bar.serial
            if plan.controls["mode"] == "humanize":
                plan.listener.forget()
        elif action == "tap" and (bpm := self._taps.tap(self.now_s)):
            self.set("tempo", round(_within_range(bpm), 1))
        elif action == "break" and self.playing:
            cues.break_bar = plan.next_bar.serial
        elif action in ("fill", "ending") and self.playing:
            soonest = plan.open_slots[0]
            cues.add_fill(soonest)
            if action == "ending":
                cues.last_bar = soonest.measure.serial + 1
        plan.revise()

    def loop(self, groove: Groove | None, first_bar: int | None) -> None:
        self.plan.play_loop(groove, first_bar)
        self.revise()

    def revise(self) -> None:
        if self.leads and not self.playing:  # the count-in or the metre may be new
            self.conductor.rewind(self.now_s)
        self.plan.revise()

    def keep_tempo_date(self, frontier_beat: float) -> None:
        """A preset's tempo starts exactly on its bar line."""
        if self._next_tempo and frontier_beat >= self._next_tempo[0]:
            (beat, bpm), self._next_tempo = self._next_tempo, None
            at_s = self.conductor.timeline.time_at(beat)
            self.conductor.timeline = Timeline(bpm, beat, at_s, running=True)
            self.plan.controls = {**self.plan.controls, "tempo": bpm}

    def keep_bar_dates(self) -> None:
        """Stop after an ending's last hit, and bring in a preset once only new bars are open."""
        plan, last_bar = self.plan, self.plan.cues.last_bar
        if last_bar is not None and plan.chart.measure_at(self.beat - 1).serial >= last_bar:
            self._stop()
        if self.preset is not None and (plan.open_slots[0].index == 0 or not self.playing):
            preset, self.preset = {**self.preset, "hold": False}, None
            if self.playing and self.leads and "tempo" in preset:
                self._next_tempo = plan.next_bar.start_beat, float(preset.pop("tempo"))
            for name, value in preset.items():
                self.set(name, value)
            self.loop(None, None)

    def _play(self) -> None:
        self.plan.cues.sitting_out, self.plan.cues.last_bar = False, None
        if self.leads:
            if self.playing:
                self._stop()
            latency_s = max(float(self.plan.controls["output_latency"]), 0) / 1000
            self.conductor.start(self.now_s + START_S + latency_s)

    def _stop(self) -> None:
        if self.leads:
            self.conductor.rewind(self.now_s)
            if self._next_tempo:
                self.set("tempo", self._next_tempo[1])
        else:
            self.plan.cues.sitting_out, self.plan.cues.last_bar = True, None
            self.plan.fall_silent()

    def _change_tempo(self, bpm: float) -> None:
        self.conductor.timeline = self.conductor.timeline.with_tempo(bpm, self.now_s)
        self._next_tempo = None

    def _change_clock(self) -> None:
        """The internal clock carries on from another. Another is waited for."""
        plan = self.plan
        plan.counts_in = self.leads
        if self.leads and self.playing:
            plan.controls = {**plan.controls, "tempo": _within_range(self.conductor.timeline.bpm)}
        elif not self._hosted:
            plan.cues.sitting_out = False
            self.conductor.rewind(self.now_s)
        if not self._hosted:
            self._change_tempo(float(plan.controls["tempo"]))


def _within_range(bpm: float) -> float:
    return float(min(max(bpm, CONTROLS["tempo"].low), CONTROLS["tempo"].high))
