"""One beat's question to the model, and its answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from livegroove.controls import Values
from livegroove.drummer.manner import Manner, Take
from livegroove.live.strokes import Strokes, shifted, to_strokes
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits


class Verbs(NamedTuple):
    """The three verbs that are played live, bound to a drummer."""

    inpaint: Callable[..., Take]
    humanize: Callable[..., Take]
    drumify: Callable[..., Take]

    @classmethod
    def of(cls, drummer: object) -> "Verbs":
        from livegroove.drummer import verbs

        return cls(*(partial(getattr(verbs, name), drummer) for name in cls._fields))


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
        if self.verb == "humanize":
            amount = controls["humanize"]
            take = verbs.humanize(self.groove, manner, self.region, timing=amount, velocity=amount)
            strokes, plain = self._tagged(take.groove), self._tagged(take.plain)
        else:
            if self.verb == "drumify":
                take = verbs.drumify(self.groove, self.rhythm, manner, self.region)
            else:
                take = verbs.inpaint(self.groove, self.region, manner, fill=self.verb == "fill")
            strokes, plain = self._added(take.groove), self._added(take.plain)
        return Answer(shifted(strokes, -self.bar_beat), shifted(plain, -self.bar_beat), self)

    def _tagged(self, played: Groove) -> Strokes:
        strokes = to_strokes(played.hits[: len(self.written)])
        return tuple(s._replace(tag=w.tag) for s, w in zip(strokes, self.written, strict=True))

    def _added(self, played: Groove) -> Strokes:
        """The hits that were not given. Swing can push one out of the region, so it cannot tell."""
        hits, start_beat = played.hits, self.region.start_beat - 1
        given = set(to_strokes(self.groove.hits[self.groove.hits.beat >= start_beat]))
        near = to_strokes(hits[hits.beat >= start_beat])
        return tuple(stroke for stroke in near if stroke not in given)
