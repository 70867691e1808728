"""From a jam to the view of it that the window shows, and back again after a restart."""

from itertools import takewhile

from livegroove.live.asks import Answer
from livegroove.live.plan import Plan
from livegroove.live.strokes import CLICK, NO_DRUM, between, shifted, to_hits, to_strokes
from livegroove.live.tape import Tape, since
from livegroove.live.timeline import SongBar, Timeline
from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.groove import Groove

RESUMED_BARS = 4


def view(plan: Plan, tape: Tape, timeline: Timeline, beat: float) -> JamView:
    bars = tuple(
        BarLine(m.serial, m.start_beat, m.meter, m.number, m.song_beat, plan.loop_bar(m.serial))
        for m in plan.chart.measures
    )
    heard = since(tape.heard, bars[0].start_beat)
    coming = [s for slot in plan.slots for s in slot.strokes[slot.sent :] if s.tag != CLICK]
    playing = timeline.running and not plan.cues.sitting_out
    return JamView(
        timeline,
        playing,
        plan.controls,
        bars,
        heard=to_hits(stroke for stroke in heard if stroke.piece != NO_DRUM),
        tapped=to_hits(stroke for stroke in heard if stroke.piece == NO_DRUM),
        played=to_hits(since(tape.played, bars[0].start_beat)),
        coming=to_hits(coming),
        doing=_doing(plan, beat) if playing else "stopped",
        looping=plan.loop is not None,
        seed=plan.seed,
    )


def _doing(plan: Plan, beat: float) -> str:
    """A cue is named from when it is asked for, so that its button can light up."""
    slot = next((slot for slot in plan.slots if beat < slot.end_beat), plan.slots[-1])
    cues, serial = plan.cues, slot.measure.serial
    states = {
        "count-in": slot.measure.number < 0,
        "recording": plan.controls["metronome"],
        "ending": cues.last_bar is not None,
        "break": cues.break_bar is not None and cues.break_bar >= serial,
        "fill": slot.role == "fill" or max(cues.fills, default=-1) >= serial,
        "looping": plan.loop is not None,
        "holding": plan.controls["hold"],
        "listening": slot.steady.listening,
    }
    return next((name for name, holds in states.items() if holds), "playing")


def plan_from(view: JamView, loop: Groove | None) -> Plan:
    """A plan that has just played the view's last bars, and heard what it heard."""
    last = view.bars[-1]
    *_, first = takewhile(lambda bar: bar.meter == last.meter, view.bars[::-1][:RESUMED_BARS])
    plan = Plan(first, view.seed)
    if loop and last.loop_bar is not None:
        plan.play_loop(loop, last.serial - last.loop_bar)
    plan.controls, plan.hold_bar = view.controls, last.serial - 1
    plan.lay_out(last.start_beat - 1)
    for measure, bar in zip(plan.chart.measures, view.bars[view.bars.index(first) :], strict=False):
        plan.chart.place(measure, SongBar(bar.number, bar.song_beat, bar.meter))
    strokes = to_strokes(view.played) + to_strokes(view.coming)
    for slot in plan.slots:
        if own := between(strokes, slot.start_beat, slot.end_beat):
            own = shifted(own, -slot.measure.start_beat)
            slot.steady, slot.answered = Answer(own, own), True
    plan.arrange()
    taps = (stroke._replace(piece=NO_DRUM) for stroke in to_strokes(view.tapped))
    for stroke in sorted((*to_strokes(view.heard), *taps)):
        plan.listener.hear(stroke)
    return plan
