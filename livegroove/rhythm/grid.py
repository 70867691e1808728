"""Flexible Grids (Gillick, Yang, Cella and Bamman, 2021): hits in a fixed size, none lost."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from livegroove.rhythm.drums import ARTICULATIONS, Drum
from livegroove.rhythm.hits import Floats, Hits, Ints
from livegroove.rhythm.meter import STEPS_PER_BEAT

# What fit_capacities gives on the whole Groove MIDI Dataset, in the order of Drum.
DATASET_CAPACITIES = (3, 7, 5, 4, 3, 3, 4, 2, 2)


def strokes(hits: Hits, order: Floats | Ints) -> Ints:
    """Each hit's rank, by `order`, among the hits of its drum and step."""
    cell = hits.step * len(Drum) + hits.drum
    by_cell = np.lexsort((order, cell))
    sorted_cell = cell[by_cell]
    rank = np.empty(len(hits), dtype=np.int64)
    rank[by_cell] = np.arange(len(hits)) - sorted_cell.searchsorted(sorted_cell)
    return rank


def fit_capacities(performances: Iterable[Hits]) -> tuple[int, ...]:
    """The most hits that each drum ever has on one step."""
    capacities = np.ones(len(Drum), dtype=np.int64)
    for hits in performances:
        np.maximum.at(capacities, hits.drum, strokes(hits, hits.beat) + 1)
    return tuple(capacities.tolist())


@cache
def slot_drums(capacities: tuple[int, ...]) -> Ints:
    """Each slot's drum: the nine primary slots, then every drum's secondary slots."""
    drums = np.arange(len(Drum))
    return np.concatenate([drums, np.repeat(drums, np.subtract(capacities, 1))])


@dataclass(frozen=True, eq=False)
class FlexibleGrid:
    """The arrays are (steps, slots). A drum's slots fill in order, and an empty one is all 0."""

    velocity: Floats  # 0..1
    offset_steps: Floats  # -0.5..0.5, positive is late
    articulation: Ints
    capacities: tuple[int, ...]
    overflow: Hits  # beyond a drum's capacity, or outside the steps

    @classmethod
    def encode(
        cls,
        hits: Hits,
        steps: int,
        capacities: tuple[int, ...] = DATASET_CAPACITIES,
        loudest_first: bool = False,
    ) -> "FlexibleGrid":
        """Slots fill in time order, as in the paper, or with the main stroke of a flam first."""
        step, drum = hits.step, hits.drum
        stroke = strokes(hits, -hits.velocity if loudest_first else hits.beat)
        secondaries = np.subtract(capacities, 1)
        first_secondary = len(Drum) + secondaries.cumsum() - secondaries
        slot = np.where(stroke == 0, drum, first_secondary[drum] + stroke - 1)
        fits = (stroke <= secondaries[drum]) & (step >= 0) & (step < steps)

        shape = (steps, sum(capacities))
        velocity, offset_steps = np.zeros(shape), np.zeros(shape)
        articulation = np.zeros(shape, dtype=np.int64)
        at = step[fits], slot[fits]
        velocity[at] = hits.velocity[fits] / 127
        offset_steps[at] = hits.beat[fits] * STEPS_PER_BEAT - step[fits]
        articulation[at] = hits.piece[fits] % ARTICULATIONS
        return cls(velocity, offset_steps, articulation, capacities, hits[~fits])

    def decode(self) -> Hits:
        at = step, slot = np.nonzero(self.velocity)
        hits = Hits(
            (step + self.offset_steps[at]) / STEPS_PER_BEAT,
            slot_drums(self.capacities)[slot] * ARTICULATIONS + self.articulation[at],
            np.rint(self.velocity[at] * 127).astype(np.int64),
        )
        return Hits.join(hits, self.overflow).in_order()
