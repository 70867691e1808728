"""Performances as cells, ready to cut examples from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from livegroove.drummer.cells import (
    HIT,
    to_cells,
)
from livegroove.drummer.model import NO_STYLE
from livegroove.drummer.places import pulse_steps
from livegroove.rhythm.drums import DRUM_NAMES, TIME_CYMBALS, Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats
from livegroove.rhythm.meter import Bar, Meter
from livegroove.rhythm.styles import STYLES
from livegroove.trainer.dataset import Performance


@dataclass(frozen=True)
class Source:
    cells: Floats  # (bars, steps a bar, drums, strokes, 4)
    bar: Bar
    style: int
    drummer: str
    is_fill: bool
    character: int  # -1 for a fill

    @property
    def weight(self) -> float:
        """Long takes repeat themselves, so they count for less than their length."""
        return float(len(self.cells) ** 0.8 * (0.5 if self.is_fill else 1))

    @property
    def plainness(self) -> float:
        """The share of bars with a kick on one, a snare on a later pulse, cymbals and no toms."""
        hit, pulse = self.cells[:, :, :, 0, HIT] > 0, pulse_steps(self.bar.meter)
        cymbals = hit[:, :, TIME_CYMBALS].any(2)
        snare = hit[:, :, Drum.SNARE]
        plain = hit[:, 0, Drum.KICK] & snare[:, pulse::pulse].any(1) & (snare.mean(1) < 0.4)
        plain &= (cymbals.mean(1) >= 0.25) & ~hit[:, :, sorted(DRUM_NAMES["toms"])].any((1, 2))
        return float(plain.mean())


def in_triplets(groove: Groove) -> bool:
    """Whether the hits between the beats fall on thirds more than on quarters."""
    phase = groove.hits.beat % 1
    thirds = np.sum(np.abs(phase[:, None] - [1 / 3, 2 / 3]).min(1) < 0.05)
    quarters = np.sum(np.abs(phase[:, None] - [1 / 4, 1 / 2, 3 / 4]).min(1) < 0.05)
    return bool(thirds > 1.3 * quarters)


def sources(performances: Sequence[Performance]) -> list[Source]:
    """Each performance, and those in triplets again in a compound metre, which the data lacks."""
    found: list[Source] = []
    characters = count()
    for played in performances:
        grooves = [played.groove]
        meter, bpm = played.groove.bars[0]
        if meter.denominator == 4 and in_triplets(played.groove):
            hits = replace(played.groove.hits, beat=played.groove.hits.beat * 1.5)
            bar = Bar(Meter(3 * meter.numerator, 8), bpm * 1.5)
            grooves.append(Groove(hits, (bar,) * len(played.groove.bars)))
        style = STYLES.index(played.style) if played.style in STYLES else NO_STYLE
        for groove in grooves:
            cells = to_cells(groove.hits, groove.length_steps)
            cells = cells.reshape(len(groove.bars), -1, *cells.shape[1:])
            character = -1 if played.is_fill else next(characters)
            found.append(
                Source(cells, groove.bars[0], style, played.drummer, played.is_fill, character)
            )
    return found
