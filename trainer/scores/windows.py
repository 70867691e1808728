"""The excerpts that are scored, and the plainer forms in which they are given and compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from livegroove.rhythm.drums import ARTICULATIONS, Drum, Piece
from livegroove.rhythm.grid import FlexibleGrid, strokes
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT, Meter
from livegroove.trainer.dataset import Performance

TICKS_PER_BEAT = 480  # the dataset's resolution
FLAT_VELOCITY = 100
ONE_SLOT_EACH = (1,) * len(Drum)

T = TypeVar("T")


@dataclass(frozen=True)
class Window:
    file: str
    style: str
    groove: Groove


def cut_windows(performances: Iterable[Performance], bars: int = 2) -> list[Window]:
    """Every stretch of that many bars of 4/4, one bar apart, that has a hit."""
    return [
        Window(performance.name, performance.style, excerpt)
        for performance in performances
        if performance.groove.bars[0].meter == Meter(4, 4)
        for start in range(len(performance.groove.bars) - bars + 1)
        if len((excerpt := performance.groove.excerpt(start, start + bars)).hits)
    ]


def spread(items: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` items, one from each equal stretch, and the same ones every time."""
    if limit is None or limit >= len(items):
        return list(items)
    edges = np.arange(limit + 1) * len(items) // limit
    return [items[i] for i in np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def as_recorded(groove: Groove) -> Groove:
    """Rounded and cut as a window of the dataset is, so that neither gives it away."""
    beat = np.rint(groove.hits.beat * TICKS_PER_BEAT) / TICKS_PER_BEAT
    return groove.with_hits(replace(groove.hits, beat=beat).between(0, groove.length_beats))


def loudest(hits: Hits) -> Hits:
    """The loudest hit of each drum and sixteenth, in an order that says nothing of the timing."""
    kept = hits[strokes(hits, -hits.velocity) == 0]
    return kept[np.lexsort((kept.drum, kept.step))]


def secondary_hits(hits: Hits) -> int:
    """How many hits a fixed grid of sixteenths would lose."""
    return int(np.count_nonzero(strokes(hits, hits.beat)))


def written(hits: Hits) -> Hits:
    """Quantized, at one velocity, with one pitch a drum. Hit i stays hit i."""
    flat = np.full(len(hits), FLAT_VELOCITY)
    return Hits(hits.step / STEPS_PER_BEAT, hits.drum * ARTICULATIONS, flat)


def tapped(hits: Hits) -> Hits:
    """The loudest hit of each sixteenth, all on one pitch."""
    return loudest(replace(hits, piece=np.full(len(hits), Piece.CLOSED_HAT)))


def fixed_grid(groove: Groove) -> FlexibleGrid:
    """Arrays of (steps, drums), with the loudest hit of each."""
    return FlexibleGrid.encode(groove.hits, groove.length_steps, ONE_SLOT_EACH, loudest_first=True)


def pattern(groove: Groove) -> Flags:
    """(steps, drums): where there is a hit."""
    return fixed_grid(groove).velocity > 0
