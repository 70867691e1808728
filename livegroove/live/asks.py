"""One beat's question to the model, and its answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from livegroove.controls import Values
from livegroove.drummer import verbs as real_verbs
from livegroove.drummer.knobs import with_feel
from livegroove.drummer.manner import Manner, Take
from livegroove.live.strokes import Strokes, shifted, to_strokes
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT

# A beat of a fill is tried until it has this many sixteenths, this hard, on these drums.
FILL_TRIES, FILL_STEPS, FILL_VELOCITY = 6, 3, 45
FILL_DRUMS = (Drum.SNARE, Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM)


class Verbs(NamedTuple):
    """The three verbs that are played live, bound to a drummer."""

    inpaint: Callable[..., Take]
    humanize: Callable[..., Take]
    drumify: Callable[..., Take]

    @classmethod
    def of(cls, drummer: object) -> "Verbs":
        return cls(*(partial(getattr(real_verbs, name), drummer) for name in cls._fields))


def manner_of(controls: Values, seed: int, lift: float = 0.0) -> Manner:
    return Manner(
        style=None if controls["style"] == "auto" else str(controls["style"]),
        density=float(controls["density"]),
        intensity=min(max(float(controls["intensity"]) + lift, 0.0), 1.0),
        swing=float(controls["swing"]),
        shuffle=float(controls["shuffle"]),
        rolls=float(controls["rolls"]),
        temperature=float(controls["temperature"]),
        seed=seed,
    )


class Draft(NamedTuple):
    """What the model played, before intensity and swing, which are put on without it."""

    question: object
    take: Take
    density: float
    hits: Hits  # in the asked groove's beats
    plain: Strokes


class Answer(NamedTuple):
    """One beat of playing, counted from the start of its bar."""

    strokes: Strokes = ()
    plain: Strokes = ()  # before the knobs bent it: what the model is told that it played
    ask: "Ask | None" = None
    listening: bool = False  # silent, because it is waiting for the player
    draft: Draft | None = None


@dataclass(frozen=True)
class Ask:
    """Asked again with other knobs, it gives the same notes, bent differently."""

    verb: Literal["inpaint", "fill", "humanize", "drumify"]
    groove: Groove
    region: Region
    bar_beat: float  # where the region's bar starts in the groove
    seed: int
    lift: float = 0.0  # added to intensity, to follow the player
    rhythm: Hits = field(default_factory=Hits.of)
    written: Strokes = ()  # for humanize: the groove's first hits, which are the region's

    def answer(self, verbs: Verbs, controls: Values, last: Answer | None = None) -> Answer:
        """The model is spared if the `last` answer came from the same question."""
        manner = manner_of(controls, self.seed, self.lift)
        unfelt = replace(manner, intensity=0.5, swing=0.0, shuffle=0.0)
        amount, humanizes = float(controls["humanize"]), self.verb == "humanize"
        asked = replace(unfelt, density=0.5)
        question = verbs, self._fingerprint, asked, amount if humanizes else None
        draft = last.draft if last else None
        if draft is None or draft.question != question:
            draft = self._draft(question, self._play(verbs, unfelt, amount), manner.density)
        elif draft.density != manner.density and draft.take.rebent:
            draft = self._draft(question, draft.take.rebent(unfelt), manner.density)
        # The swing goes on afterwards, so that it is not tightened away.
        hits = draft.hits if humanizes or amount == 1 else _tightened(draft.hits, amount)
        bent = with_feel(hits, self.groove, self.region.end_beat, manner)
        return Answer(self._in_bar(bent), draft.plain, self, draft=draft)

    @cached_property
    def _fingerprint(self) -> object:
        notes = (
            column.tobytes()
            for hits in (self.groove.hits, self.rhythm)
            for column in (hits.beat, hits.piece, hits.velocity)
        )
        return self.verb, self.region, self.groove.bars, *notes

    def _play(self, verbs: Verbs, manner: Manner, amount: float) -> Take:
        if self.verb == "humanize":
            return verbs.humanize(self.groove, manner, self.region, timing=amount, velocity=amount)
        return self._write(verbs, manner)

    def _draft(self, question: object, take: Take, density: float) -> Draft:
        if self.verb == "humanize":
            hits = plain = take.plain.hits[: len(self.written)]
        else:
            hits, plain = (g.hits[self.region.holds(g.hits)] for g in (take.groove, take.plain))
        return Draft(question, take, density, hits, self._in_bar(plain))

    def _in_bar(self, hits: Hits) -> Strokes:
        strokes = shifted(to_strokes(hits), -self.bar_beat)
        if self.verb != "humanize":
            return strokes
        return tuple(s._replace(tag=w.tag) for s, w in zip(strokes, self.written, strict=True))

    def _write(self, verbs: Verbs, manner: Manner) -> Take:
        if self.verb == "drumify":
            return verbs.drumify(self.groove, self.rhythm, manner, self.region)
        if self.verb == "inpaint":
            return verbs.inpaint(self.groove, self.region, manner)
        # Real fills have rests in them, but one that is a beat long cannot afford any.
        tries = []
        for attempt in range(FILL_TRIES):
            again = replace(manner, seed=manner.seed + attempt * 2**32)
            take = verbs.inpaint(self.groove, self.region, again, fill=True)
            hits = take.plain.hits[self.region.holds(take.plain.hits)]
            struck = (hits.velocity >= FILL_VELOCITY) & np.isin(hits.drum, FILL_DRUMS)
            tries.append((len(set(hits.step[struck].tolist())), take))
            if tries[-1][0] >= FILL_STEPS:
                break
        return max(tries, key=itemgetter(0))[1]


def _tightened(hits: Hits, amount: float) -> Hits:
    """Nearer the grid. The strokes of a flam or roll move with its loudest, and so stay apart."""
    cells = list(zip(hits.step.tolist(), hits.drum.tolist(), strict=True))
    off_beats = hits.beat - hits.step / STEPS_PER_BEAT
    main = {cells[index]: off_beats[index] for index in hits.velocity.argsort()}
    return replace(hits, beat=hits.beat - (1 - amount) * np.array([main[cell] for cell in cells]))
