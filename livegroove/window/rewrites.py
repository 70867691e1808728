"""What the window asks of the drummer. These run on the worker's thread. No Qt."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from livegroove.controls import Values
from livegroove.drummer import verbs
from livegroove.drummer.knobs import with_feel
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.files.models import load_model
from livegroove.files.settings import load_settings
from livegroove.live.asks import manner_of
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits, Ints
from livegroove.rhythm.styles import STYLES
from livegroove.window.memory import Corner

BENDING_KNOBS = ("density", "intensity", "swing", "shuffle")
WRITING_KNOBS = ("style", "humanize", "rolls", "temperature")
VARIATION = 0.4
TRIES = 4  # for a rewrite that differs from what was there


def drummer() -> Drummer:
    """The model that is set up, on the CPU: a GPU is left to the engine."""
    return load_model(load_settings().model)


def manner(values: Values) -> Manner:
    return manner_of(values, seed=random.getrandbits(31))


def _amid(how: Manner, around: Hits) -> Manner:
    """The drummer follows the hits around, which the knobs have bent already. Twice is too much."""
    if not len(around):
        return how
    return replace(how, **{name: getattr(Manner(), name) for name in BENDING_KNOBS})


def rewritten(groove: Groove, region: Region, how: Manner, fill: bool = False) -> Groove:
    """Other notes in the region. The likeliest are often those there now, so it asks again."""
    old, how = set(_cells(groove.hits)), _amid(how, groove.hits[~region.holds(groove.hits)])
    for attempt in range(TRIES):
        new = verbs.inpaint(drummer(), groove, region, replace(how, seed=how.seed + attempt), fill)
        if set(_cells(new.groove.hits)) != old:
            break
    return new.groove


def completed(groove: Groove, gaps: Sequence[tuple[float, float]], how: Manner) -> Groove:
    """The groove played on through stretches that it had not reached."""
    if not len(groove.hits):
        return verbs.generate(drummer(), groove.bars, how).groove
    for start_beat, end_beat in gaps:
        region, how = Region(start_beat, end_beat, open_ended=True), _amid(how, groove.hits)
        groove = verbs.inpaint(drummer(), groove, region, how).groove
    return groove


def humanized(groove: Groove, region: Region, how: Manner, timing: float) -> Groove:
    return verbs.humanize(drummer(), groove, _amid(how, groove.hits), region, timing).groove


def varied(groove: Groove, how: Manner) -> Groove:
    return verbs.vary(drummer(), groove, VARIATION, _amid(how, groove.hits)).groove


def bent(groove: Groove, before: Values, now: Values) -> Groove:
    """The groove, changed by as much as the knobs have turned."""
    density, intensity, swing, shuffle = (float(now[n]) - float(before[n]) for n in BENDING_KNOBS)
    hits = groove.hits
    if density:
        # The latent's own copy shows which notes would come or go. The rest stay to the tick.
        take = verbs.vary(drummer(), groove, 0, Manner(density=_knob(density), temperature=0))
        new, plain = take.groove.hits, _cells(take.plain.hits)
        gone = np.isin(_cells(hits), np.setdiff1d(plain, _cells(new)))
        hits = Hits.join(hits[~gone], new[~np.isin(_cells(new), [*plain, *_cells(hits)])])
    how = Manner(intensity=_knob(intensity), swing=swing, shuffle=shuffle)
    return groove.with_hits(with_feel(hits, groove, groove.length_beats, how))


def stocked(corners: Sequence[Corner | None], like: Groove, how: Manner) -> list[Corner]:
    """The corners, with a new groove, each of another style, in the empty ones."""
    styles = random.Random(how.seed).sample(STYLES, len(corners))
    return [
        corner or (style, verbs.generate(drummer(), like.bars, replace(how, style=style)).groove)
        for corner, style in zip(corners, styles, strict=True)
    ]


def morphed(corners: Sequence[Corner], weights: Sequence[float]) -> Groove:
    """The same point always gives the same groove, and a corner gives its own."""
    grooves = [groove for _, groove in corners]
    if max(weights) == 1:
        return grooves[weights.index(1)]
    return verbs.blend(drummer(), grooves, weights, Manner()).groove


def _knob(turn: float) -> float:
    return min(max(0.5 + turn, 0.0), 1.0)


def _cells(hits: Hits) -> Ints:
    """A number for each hit's sixteenth and drum."""
    return hits.step * len(Drum) + hits.drum
