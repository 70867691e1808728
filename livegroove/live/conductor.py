"""Starting, stopping and keeping the plan in step with a clock."""

from math import isfinite

from livegroove.live.chart import Measure
from livegroove.live.cues import Cues
from livegroove.live.plan import Plan
from livegroove.live.strokes import step_of
from livegroove.live.timeline import SongBar, Timeline, Transport

IN_STEP_BEATS = 0.3  # a clock that differs by more has jumped
SAME_PLACE_BEATS = 0.01


class Conductor:
    def __init__(self, plan: Plan, bpm: float) -> None:
        self.plan = plan
        self.timeline = Timeline(bpm, plan.floor_beat)  # in jam beats

    def start(self, at_s: float) -> None:
        self._begin()
        self.timeline = self.timeline._replace(at_s=at_s, running=True)

    def rewind(self, now_s: float) -> None:
        """Stop, and make ready to start from the count-in or from beat 0."""
        plan, bars = self.plan, int(self.plan.controls["count_in"])
        if plan.loop:
            plan.play_loop(plan.loop[0], plan.next_bar.serial + bars)
        meter = plan.next_bar.meter
        start = self._skip(SongBar(-bars, -bars * meter.length_beats, meter), 0.0, now_s)
        self.timeline = Timeline(self.timeline.bpm, start.start_beat, now_s)

    def follow(self, transport: Transport, now_s: float) -> None:
        song, plan = transport.timeline, self.plan
        if not (all(map(isfinite, song)) and song.bpm > 0):
            return
        if transport.bar is None:
            song = song.with_tempo(song.bpm, now_s)
        bar = transport.bar or self._counted_bar(song)
        into_beats = song.beat - bar.start_beat
        if not -IN_STEP_BEATS < into_beats < bar.meter.length_beats + IN_STEP_BEATS:
            return
        loop_beats = transport.loop_beats
        if loop_beats and not loop_beats[1] - loop_beats[0] >= 0.25:
            loop_beats = None
        if song.running and not self.timeline.running:
            self._begin()
        looped, plan.chart.loop_beats = loop_beats != plan.chart.loop_beats, loop_beats

        measure = self._measure_in_step(song, bar) or self._skip(bar, into_beats, song.at_s)
        if transport.bar and bar.meter != measure.meter:
            plan.meter, plan.groove_bar = bar.meter, measure.serial
            plan.change_meter(measure, bar.meter)
        if looped or measure.number != bar.number or not _is_at(measure, bar):
            plan.chart.place(measure, bar)
            plan.revise()
        self.timeline = song._replace(beat=measure.start_beat + into_beats)

    def jam_beat(self, song_beat: float, near_beat: float) -> float:
        """Where a song position falls, taking the pass of the loop that is nearest."""
        chart = self.plan.chart
        apart_beats = song_beat - chart.song_beat(near_beat)
        if chart.loop_beats and abs(apart_beats) > IN_STEP_BEATS:
            length_beats = chart.loop_beats[1] - chart.loop_beats[0]
            apart_beats -= round(apart_beats / length_beats) * length_beats
        return near_beat + apart_beats if abs(apart_beats) < 2 else near_beat

    def _begin(self) -> None:
        """What was played before a stop is a pattern to go on with, but no call to answer."""
        plan = self.plan
        plan.cues.sitting_out = False
        if plan.controls["mode"] == "trade" and plan.listener.has_heard:
            plan.listener.forget()
            plan.forget_answers()
            plan.revise()
        plan.arrange()

    def _counted_bar(self, song: Timeline) -> SongBar:
        """For a clock that knows no bars: the chart's own, or after a jump bars of one length."""
        chart, beat = self.plan.chart, self.timeline.beat_at(song.at_s)
        slip_beats = song.beat - chart.song_beat(beat)
        if abs(slip_beats) <= IN_STEP_BEATS:
            measure = chart.measure_at(beat + slip_beats)
            return SongBar(measure.number, measure.song_beat, measure.meter)
        meter = self.plan.next_bar.meter
        number = int(song.beat // meter.length_beats)
        return SongBar(number, number * meter.length_beats, meter)

    def _measure_in_step(self, song: Timeline, bar: SongBar) -> Measure | None:
        """The measure that is the song's bar, if the playing can go on into it unbroken."""
        start_beat = self.timeline.beat_at(song.at_s) - (song.beat - bar.start_beat)
        measure = self.plan.chart.measure_at(start_beat + IN_STEP_BEATS)
        slip_beats = abs(measure.start_beat - start_beat)
        if not song.running:
            fits = not self.timeline.running and slip_beats < SAME_PLACE_BEATS
        else:
            fits = slip_beats <= IN_STEP_BEATS
        # A jump of whole bars leaves the groove as it was, but not a part that is being read.
        return measure if fits and (_is_at(measure, bar) or not self.plan.reader) else None

    def _skip(self, bar: SongBar, into_beats: float, now_s: float) -> Measure:
        """Go to a place in the first bar that has not been played, and make it the song's bar."""
        plan, measure = self.plan, self.plan.next_bar
        if measure.meter != bar.meter:
            plan.meter, plan.groove_bar = bar.meter, measure.serial
            plan.change_meter(measure, bar.meter)
        beat = measure.start_beat + max(into_beats, 0.0)
        steps = (self.timeline.beat_at(now_s), beat, bar.meter.length_beats)
        plan.listener.bridge(*map(step_of, steps))
        plan.cues = Cues(sitting_out=plan.cues.sitting_out)
        plan.chart.place(measure, bar)
        plan.skip_to(beat)
        plan.revise()
        return measure


def _is_at(measure: Measure, bar: SongBar) -> bool:
    return abs(measure.song_beat - bar.start_beat) < SAME_PLACE_BEATS
