"""The five modes. Each is only a way of asking the model for the next beat."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import attrgetter
from typing import Literal, NamedTuple

from livegroove.controls import Values
from livegroove.drummer.intent import is_flat
from livegroove.drummer.steadiness import ACCENT_VELOCITY
from livegroove.live.asks import Ask, Verbs, manner_of
from livegroove.live.audition import Trial, audition
from livegroove.live.listener import Heard, drums_of, onsets_of
from livegroove.live.strokes import Stroke, Strokes, between, placed, shifted, step_of, to_hits
from livegroove.rhythm.drums import ALL_DRUMS, DRUM_NAMES, TIME_CYMBALS, Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter

ORDINARY_VELOCITY = 90  # of a player's louder notes
RECENT_BARS = 4
OPENING_BARS = 2  # twice over, so that it is taken for a pattern
LONGEST_PHRASE_BARS = 16
MOST_KICKS_A_BEAT = 1.25  # a busier rhythm leaves the foot to choose


class PlayedBar(NamedTuple):
    start_beat: float
    meter: Meter
    strokes: Strokes  # the drummer's own, plain, counted from the bar's start
    drums: frozenset[Drum] = ALL_DRUMS  # those that the player left to it, all through the bar

    @property
    def steps(self) -> tuple[int, int]:
        return step_of(self.start_beat), step_of(self.start_beat + self.meter.length_beats)


Written = Callable[[], Iterable[Stroke]]  # this bar and the next, counted from this bar's start


@dataclass(frozen=True)
class Moment:
    """All that a mode may know when it plans one beat."""

    start_beat: float  # in the bar
    end_beat: float
    bar: PlayedBar  # its strokes are those before this beat
    recent: tuple[PlayedBar, ...]  # the bars just before it, oldest first
    theme: tuple[PlayedBar, ...]  # the present groove: its first bars, and its latest
    heard: Heard
    controls: Values
    bpm: float
    seed: int
    near: bool  # the playing before this beat has been heard, and is no guess
    started_beat: float  # where playing last began
    written: Written | None = None
    verbs: Verbs | None = None  # given by the model's thread

    @property
    def step(self) -> int:
        return step_of(self.bar.start_beat + self.start_beat)

    @property
    def has_heard_a_bar(self) -> bool:
        """It takes that long to know the player's rhythm, and which drums are theirs."""
        steps = self.step + STEPS_PER_BEAT - self.heard.first_step
        return bool(self.heard.cells) and steps > self.heard.bar_steps

    @property
    def underway(self) -> bool:
        """It has just played a bar through, so to stop and listen would leave a hole."""
        return any(
            bar.start_beat >= self.started_beat and stroke.beat > bar.meter.length_beats / 2
            for bar in self.recent[-1:]
            for stroke in bar.strokes
        )

    def player(self, bar: PlayedBar) -> Strokes:
        """The player's part in a bar, as far as it was heard and then as it is expected."""
        return shifted(self.heard.part(*bar.steps), -bar.start_beat)

    @property
    def previous(self) -> PlayedBar:
        return PlayedBar(self.bar.start_beat - self.bar.meter.length_beats, self.bar.meter, ())

    def opening(self, theirs: Strokes = (), drums: frozenset[Drum] = ALL_DRUMS) -> list[PlayedBar]:
        """A bar to go on from, as if it had just been played."""
        assert self.verbs
        bar = Bar(self.bar.meter, round(self.bpm, -1))
        style = manner_of(self.controls, self.seed).style
        trial = Trial(bar, style, self.seed, theirs, drums)
        return [self.previous._replace(strokes=audition(self.verbs, trial))] * OPENING_BARS

    def ask(
        self,
        verb: Literal["inpaint", "humanize", "drumify"],
        before: Sequence[PlayedBar],
        present: Strokes,
        drums: frozenset[Drum] = ALL_DRUMS,
        first: Strokes = (),
    ) -> Ask:
        """Ask for this beat, after the bars `before`. `first` leads the groove's hits."""
        bars = [*before, self.bar, *[self.bar] * (verb == "humanize")]
        *starts, bar_beat = starts_beats(before)
        earlier = zip((bar.strokes for bar in before), starts, strict=True)
        hits = placed((first, bar_beat), *earlier, (present, bar_beat))
        return Ask(
            verb,
            Groove(hits, tuple(Bar(bar.meter, self.bpm) for bar in bars)),
            Region(bar_beat + self.start_beat, bar_beat + self.end_beat, drums, open_ended=True),
            bar_beat,
            (self.seed * 1_000_003 + self.step) % 2**32,
            self.lift(ORDINARY_VELOCITY),
            written=first,
        )

    def lift(self, usual_velocity: float | None) -> float:
        """How much harder than usual the player is playing, in units of intensity."""
        level = self.heard.level(self.heard.last_step)
        resting = self.step - self.heard.last_step > 3 * self.heard.bar_steps
        if level is None or usual_velocity is None or resting:
            return 0.0
        return 2 * float(self.controls["follow"]) * (level - usual_velocity) / 127


def hears_keys(controls: Values) -> bool:
    """Whether the player's notes are only a rhythm, whatever their pitches."""
    drumifying = controls["mode"] == "drumify" and not controls["metronome"]
    return controls["instrument"] == "keys" or drumifying


def starts_beats(bars: Sequence[PlayedBar]) -> list[float]:
    """Where each bar starts when they are put end to end, and then where the next one does."""
    return list(accumulate((bar.meter.length_beats for bar in bars), initial=0.0))


def sounding(bars: Iterable[PlayedBar]) -> list[PlayedBar]:
    """Without the silent bars, which the model would take as a wish for more silence."""
    return [bar for bar in bars if bar.strokes]


def generate(now: Moment) -> Ask | None:
    return now.ask("inpaint", now.theme or now.opening(), now.bar.strokes)


def humanize(now: Moment) -> Ask | None:
    heard, before, usual_velocity = now.heard, now.recent, None
    if now.written:
        part = tuple(now.written())
    elif not drums_of(heard.lately):
        return None
    else:
        start_step, end_step = now.bar.steps
        part = drums_of(
            shifted(heard.part(now.step, 2 * end_step - start_step), -now.bar.start_beat)
        )
        # Written accents bring their own level a pattern later, so only the change is followed.
        usual_velocity = heard.level(heard.last_step - heard.period_steps)
        if is_flat(to_hits(part)):
            usual_velocity = ORDINARY_VELOCITY
        if heard.has_feel:  # a sequencer's would teach it to play like one
            before = tuple(bar._replace(strokes=drums_of(now.player(bar))) for bar in before)
    beat = between(part, now.start_beat, now.end_beat)
    later = between(part, now.end_beat, 2 * now.bar.meter.length_beats)
    earlier = between(now.bar.strokes, 0, now.start_beat)
    ask = now.ask("humanize", sounding(before), earlier + later, first=beat)
    return replace(ask, lift=now.lift(usual_velocity))


def accompany(now: Moment) -> Ask | None:
    taken = {Drum(stroke.drum) for stroke in drums_of(now.heard.lately)}
    if taken & DRUM_NAMES["hat"]:
        taken |= DRUM_NAMES["hat"]
    if not (now.underway or (taken and now.has_heard_a_bar)):
        return None

    def together(bar: PlayedBar) -> PlayedBar:
        own = (stroke for stroke in bar.strokes if stroke.drum not in taken)
        theirs = (stroke for stroke in now.player(bar) if stroke.drum in taken)
        return bar._replace(strokes=(*own, *theirs))

    # A bar in which it was not free to play a drum would show that drum as resting.
    free = ALL_DRUMS - taken
    before = sounding(bar for bar in now.recent if bar.drums >= free)
    before = before or now.opening(together(now.previous).strokes, free)
    return now.ask("inpaint", [*map(together, before)], together(now.bar).strokes, free)


def drumify(now: Moment) -> Ask | None:
    if not now.has_heard_a_bar:
        return now.ask("inpaint", sounding(now.recent), now.bar.strokes) if now.underway else None
    # The hands keep time, and the foot takes the rhythm. Left to follow it, they lose the backbeat.
    beat = now.opening()[0].strokes
    accents = tuple(s for s in beat if s.drum == Drum.SNARE and s.velocity >= ACCENT_VELOCITY)

    def rhythm(bar: PlayedBar) -> Strokes:
        theirs = now.player(bar)
        steps = {stroke.step for stroke in theirs}
        return (*theirs, *(accent for accent in accents if accent.step not in steps))

    steps = {stroke.step for stroke in now.player(now.previous)} - {s.step for s in accents}
    if len(steps) <= MOST_KICKS_A_BEAT * now.bar.meter.length_beats:
        beat = _with_kicks(beat, steps)
    # Going on from its own bars alone, it would drift into fills, or stay off the cymbals.
    in_time = [bar for bar in now.recent if any(s.drum in TIME_CYMBALS for s in bar.strokes)]
    example = [now.previous._replace(strokes=beat)] * OPENING_BARS
    return _to_rhythm(now, [*example, *in_time[-OPENING_BARS:]], rhythm)


def _with_kicks(bar: Strokes, steps: set[int]) -> Strokes:
    """The bar with its kick on these steps instead, played as its hardest one was."""
    kicks = (stroke for stroke in bar if stroke.drum == Drum.KICK)
    kick = max(kicks, key=attrgetter("velocity"), default=Stroke(0, Piece.KICK, ORDINARY_VELOCITY))
    moved = (kick.at(kick.beat + (step - kick.step) / STEPS_PER_BEAT) for step in sorted(steps))
    return (*(stroke for stroke in bar if stroke.drum != Drum.KICK), *moved)


def trade(now: Moment) -> Ask | None:
    call = _call(now)
    if not call:
        return None
    length_beats = now.bar.meter.length_beats
    answered = [bar for bar in now.recent if bar.start_beat > call[-1].start_beat]
    if hears_keys(now.controls):  # there are no drums to answer, so it plays the call's rhythm back
        first_step = call[0].steps[0]
        breath_bars = _breath_steps(now, first_step, len(call)) // now.heard.bar_steps
        turn_beats = (len(call) + breath_bars) * length_beats
        return _to_rhythm(
            now,
            sounding(answered),
            lambda bar: now.player(bar._replace(start_beat=bar.start_beat - turn_beats)),
        )
    theirs = [bar._replace(strokes=drums_of(now.player(bar))) for bar in call[-RECENT_BARS:]]
    return now.ask("inpaint", sounding((*theirs, *answered)), now.bar.strokes)


def _to_rhythm(
    now: Moment, before: Sequence[PlayedBar], notes: Callable[[PlayedBar], Strokes]
) -> Ask:
    onsets = (onsets_of(notes(bar)) for bar in (*before, now.bar))
    rhythm = placed(*zip(onsets, starts_beats(before), strict=True))
    return replace(now.ask("drumify", before, now.bar.strokes), rhythm=rhythm)


def _call(now: Moment) -> list[PlayedBar]:
    """The bars of the player's phrase, if this bar is part of the answer to it."""
    steps, bar_step = now.heard.bar_steps, now.bar.steps[0]

    def is_played(back: int) -> bool:
        """Notes on the last beat alone are a pickup; one downbeat after a phrase is its end."""
        start = bar_step - back * steps
        if any(step in now.heard.cells for step in range(start + 1, start + max(steps - 4, 2))):
            return True
        return start in now.heard.cells and not any(
            step in now.heard.cells for step in range(start - steps + 1, start - 4)
        )

    backs = range(2 * LONGEST_PHRASE_BARS + 2)
    last = next(filter(is_played, backs), 0)
    first = next((back for back in backs[last:] if not is_played(back)), backs[-1]) - 1
    bars = min(first - last + 1, LONGEST_PHRASE_BARS)
    breath_steps = _breath_steps(now, bar_step - (last + bars - 1) * steps, bars)
    if not 0 < last - breath_steps // steps <= bars:
        return []
    if last == 1 and breath_steps and not (now.near and now.step - bar_step >= breath_steps):
        return []
    meter = now.bar.meter
    starts = (now.bar.start_beat - back * meter.length_beats for back in range(last, last + bars))
    return [PlayedBar(start_beat, meter, ()) for start_beat in sorted(starts)]


def _breath_steps(now: Moment, first_step: int, call_bars: int) -> int:
    """How much silence shows that a call is over. One of the expected length needs none.

    If each of its bars had gone on from the downbeat within a beat or two, that much will do, and
    the answer keeps the form. Otherwise it takes a bar.
    """
    steps, cells = now.heard.bar_steps, now.heard.cells
    if call_bars % int(now.controls["phrase"]) == 0:
        return 0
    lines = range(first_step, first_step + call_bars * steps, steps)
    for silence in range(STEPS_PER_BEAT, steps // 2 + 1, STEPS_PER_BEAT):
        # The last sixteenth is still to come when the next beat is settled.
        if call_bars > 1 and all(
            any(at + n in cells for n in range(1, silence - 1)) for at in lines
        ):
            return silence
    return steps


_MODES = {mode.__name__: mode for mode in (generate, humanize, accompany, drumify, trade)}


def choose(now: Moment) -> Ask | None:
    """The question for this beat, or None while the drummer waits for the player."""
    mode = str(now.controls["mode"])
    if hears_keys(now.controls) and mode in ("humanize", "accompany") and not now.written:
        return drumify(now)
    return _MODES[mode](now)


def fill(now: Moment, steady: Ask | None) -> Ask:
    """The question for this beat of a fill, on the drums that the mode is playing."""
    if steady is None or steady.region.drums == ALL_DRUMS:
        steady = now.ask("inpaint", sounding(now.recent), now.bar.strokes)
    return replace(steady, verb="fill")
