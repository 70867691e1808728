"""One beat's question to the model, and its answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from livegroove.controls import Values
from livegroove.drummer import verbs as real_verbs
from livegroove.drummer.knobs import with_feel
from livegroove.drummer.manner import Manner, Take
from livegroove.live.strokes import Strokes, shifted, to_strokes
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT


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


class Answer(NamedTuple):
    """One beat of playing, counted from the start of its bar."""

    strokes: Strokes = ()
    plain: Strokes = ()  # before the knobs bent it: what the model is told that it played
    ask: "Ask | None" = None
    listening: bool = False  # silent, because it is waiting for the player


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

    def answer(self, verbs: Verbs, controls: Values) -> Answer:
        manner = manner_of(controls, self.seed, self.lift)
        amount = float(controls["humanize"])
        if self.verb == "humanize":
            take = verbs.humanize(self.groove, manner, self.region, timing=amount, velocity=amount)
            strokes, plain = self._tagged(take.groove), self._tagged(take.plain)
        else:
            take = self._write(
                verbs, manner if amount == 1 else replace(manner, swing=0, shuffle=0)
            )
            bent, unbent = (g.hits[self.region.holds(g.hits)] for g in (take.groove, take.plain))
            if amount < 1:  # the swing goes on afterwards, so that it is not tightened away
                swing = Manner(swing=manner.swing, shuffle=manner.shuffle)
                bent = with_feel(_tightened(bent, amount), self.groove, self.region.end_beat, swing)
            strokes, plain = to_strokes(bent), to_strokes(unbent)
        return Answer(shifted(strokes, -self.bar_beat), shifted(plain, -self.bar_beat), self)

    def _tagged(self, played: Groove) -> Strokes:
        strokes = to_strokes(played.hits[: len(self.written)])
        return tuple(s._replace(tag=w.tag) for s, w in zip(strokes, self.written, strict=True))

    def _write(self, verbs: Verbs, manner: Manner) -> Take:
        if self.verb == "drumify":
            return verbs.drumify(self.groove, self.rhythm, manner, self.region)
        return verbs.inpaint(self.groove, self.region, manner, fill=self.verb == "fill")


def _tightened(hits: Hits, amount: float) -> Hits:
    """Nearer the grid. The strokes of a flam or roll move with its loudest, and so stay apart."""
    cells = list(zip(hits.step.tolist(), hits.drum.tolist(), strict=True))
    off_beats = hits.beat - hits.step / STEPS_PER_BEAT
    main = {cells[index]: off_beats[index] for index in hits.velocity.argsort()}
    return replace(hits, beat=hits.beat - (1 - amount) * np.array([main[cell] for cell in cells]))
