"""What is played over the groove: count-ins, fills, breaks and endings.

Only a fill needs the model, so the rest still work while it is stalled.
"""

from dataclasses import dataclass, field
from math import ceil

from livegroove.controls import Values, mute_name
from livegroove.live.chart import Measure, Slot
from livegroove.live.strokes import CLICK, NO_TAG, Stroke, Strokes, between, shifted
from livegroove.rhythm.drums import ALL_DRUMS, Drum, Piece

FILL_BEATS = 2  # of a fill that is asked for early enough
TIMEKEEPERS = (Drum.CLOSED_HAT, Drum.OPEN_HAT, Drum.RIDE, Drum.CRASH, Drum.KICK)
ACCENT_VELOCITY = 105
MUTES = {drum: mute_name(drum) for drum in Drum}
MODELLED_ROLES = ("groove", "fill", "landing")


@dataclass
class Cues:
    """Bars are named by their serial, which outlasts a change of metre."""

    fills: dict[int, int] = field(default_factory=dict)  # bar: the beat that its fill starts on
    break_bar: int | None = None
    last_bar: int | None = None
    sitting_out: bool = False  # an outside clock runs on, but the drummer was told to stop

    def add_fill(self, soonest: Slot) -> None:
        measure = soonest.measure
        latest = {bar: beat for bar, beat in self.fills.items() if bar >= measure.serial - 1}
        index = max(soonest.index, int(measure.meter.length_beats) - FILL_BEATS)
        self.fills = {measure.serial: index, **latest}

    def role(
        self, slot: Slot, previous: Measure | None, phrase_fills: Values | None, counts_in: bool
    ) -> str:
        """`phrase_fills` is the controls, where phrases end in a fill."""
        measure = slot.measure
        if self.sitting_out or (self.last_bar is not None and measure.serial > self.last_bar):
            return "rest"
        if measure.number < 0:
            return "count-in" if counts_in else "rest"
        if measure.serial in (self.break_bar, self.last_bar):
            return "rest" if slot.index else "accent"
        fill_index = self.fills.get(measure.serial, ceil(measure.meter.length_beats))
        beats = int(phrase_fills["fills"]) if phrase_fills else 0
        if phrase_fills and beats and (measure.number + 1) % int(phrase_fills["phrase"]) == 0:
            fill_index = min(fill_index, int(measure.meter.length_beats) - beats)
        if slot.index >= fill_index:
            return "fill"
        if slot.index == 0 and previous and previous.slots:
            led_in = previous.slots[-1].role == "fill" and previous.slots[-1].strokes
            if led_in or previous.serial == self.break_bar:
                return "landing"
        return "groove"


def arranged(slot: Slot, controls: Values) -> Strokes:
    """What a beat plays in its role, counted from the start of its bar."""
    if slot.role == "count-in":
        return _pulses(slot, NO_TAG)
    if controls["metronome"]:
        return _pulses(slot, CLICK)
    steady = slot.steady
    if slot.role == "groove" and steady.listening:
        return _pulses(slot, CLICK) if controls["click"] else ()
    strokes = (slot.fill if slot.role == "fill" and slot.fill else steady).strokes
    if slot.role in ("landing", "accent"):
        strokes = _crashed(strokes)
    if slot.role == "accent":
        strokes = strokes[:2]
    drums = steady.ask.region.drums if steady.ask else ALL_DRUMS
    heard = {drum for drum in drums if not controls[MUTES[drum]]}
    return () if slot.role == "rest" else tuple(s for s in strokes if s.drum in heard)


def _crashed(strokes: Strokes) -> Strokes:
    """A kick and a crash first, with the timing and force that the model gave the downbeat."""
    replaced = [stroke for stroke in strokes if stroke.step == 0 and stroke.drum in TIMEKEEPERS]
    beat = replaced[0].beat if replaced else 0.0
    loudest = max((stroke.velocity for stroke in strokes), default=ACCENT_VELOCITY)
    velocity = (loudest + ACCENT_VELOCITY) // 2
    accent = Stroke(beat, Piece.KICK, velocity), Stroke(beat, Piece.CRASH, velocity)
    return (*accent, *(stroke for stroke in strokes if stroke not in replaced))


def _pulses(slot: Slot, tag: int) -> Strokes:
    meter = slot.measure.meter
    pulse_beats = 1.5 if meter.compound else 4 / meter.denominator
    bar = [
        Stroke(pulse * pulse_beats, Piece.CROSS_STICK, 80 if pulse else 110, tag)
        for pulse in range(round(meter.length_beats / pulse_beats))
    ]
    return between(bar, slot.index, slot.index + 1)


def in_jam_beats(strokes: Strokes, measure: Measure) -> Strokes:
    return tuple(sorted(shifted(strokes, measure.start_beat)))
