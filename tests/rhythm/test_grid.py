from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.grid import (
    DATASET_CAPACITIES,
    FlexibleGrid,
    fit_capacities,
    slot_drums,
    strokes,
)
from livegroove.rhythm.hits import Hits
from tests.support.grooves import any_groove, any_hits, read_all, ticks

any_capacities = st.tuples(*[st.integers(1, 5)] * len(Drum))
TWO_EACH = (2,) * len(Drum)
FLAM = Hits.of([(1.0, Piece.SNARE_RIM, 127), (0.95, Piece.SNARE, 40)])


def test_every_note_of_the_dataset_comes_back_to_the_tick(groove_dataset):
    grooves = [performance.groove for performance in read_all(groove_dataset)]
    assert sum(len(groove.hits) for groove in grooves) == 446_312
    assert fit_capacities(groove.hits for groove in grooves) == DATASET_CAPACITIES
    for groove in grooves:
        grid = FlexibleGrid.encode(groove.hits, groove.length_steps)
        assert len(grid.overflow) == 0
        assert ticks(grid.decode()) == ticks(groove.hits)


@given(any_hits(-2, 10), st.integers(0, 40), any_capacities, st.booleans())
def test_no_hit_is_lost_whatever_the_size(hits, steps, capacities, loudest_first):
    grid = FlexibleGrid.encode(hits, steps, capacities, loudest_first)
    assert grid.velocity.shape == (steps, sum(capacities))
    assert ticks(grid.decode()) == ticks(hits)


@given(any_hits(-2, 10), st.integers(0, 40), any_capacities)
def test_only_hits_with_no_slot_overflow(hits, steps, capacities):
    cells = Counter(zip(hits.step.tolist(), hits.drum.tolist(), strict=True))
    room = sum(min(n, capacities[drum]) for (step, drum), n in cells.items() if 0 <= step < steps)
    assert len(FlexibleGrid.encode(hits, steps, capacities).overflow) == len(hits) - room


@given(any_groove())
def test_fitted_capacities_hold_a_groove_in_any_metres(groove):
    grid = FlexibleGrid.encode(groove.hits, groove.length_steps, fit_capacities([groove.hits]))
    assert len(grid.overflow) == 0
    assert ticks(grid.decode()) == ticks(groove.hits)


@given(any_hits(0, 4), any_capacities, st.booleans())
def test_slots_fill_in_order_and_stay_in_range(hits, capacities, loudest_first):
    grid = FlexibleGrid.encode(hits, 16, capacities, loudest_first)
    empty = grid.velocity == 0
    assert not grid.offset_steps[empty].any() and not grid.articulation[empty].any()
    assert grid.velocity.max() <= 1 and np.abs(grid.offset_steps).max() <= 0.5 + 1e-6
    rank = np.where(empty, 2, -grid.velocity if loudest_first else grid.offset_steps)
    for drum in Drum:
        assert (np.diff(rank[:, slot_drums(capacities) == drum]) >= 0).all()


@pytest.mark.parametrize(("loudest_first", "grace", "main"), [(False, 1, 10), (True, 10, 1)])
def test_a_flam_takes_the_primary_and_a_secondary_slot(loudest_first, grace, main):
    grid = FlexibleGrid.encode(FLAM, 16, TWO_EACH, loudest_first)
    assert np.argwhere(grid.velocity).tolist() == [[4, 1], [4, 10]]
    assert grid.velocity[4, [grace, main]] == pytest.approx([40 / 127, 1])
    assert grid.offset_steps[4, [grace, main]] == pytest.approx([-0.2, 0])
    assert grid.articulation[4, [grace, main]].tolist() == [0, 1]


def test_the_primary_slots_come_first():
    assert slot_drums((2, 3, 1, 1, 1, 1, 1, 1, 2)).tolist() == [*range(9), 0, 1, 1, 8]


def test_strokes_are_counted_within_a_drum_and_step():
    hits = Hits.join(FLAM, Hits.of([(1.01, Piece.KICK, 90), (1.25, Piece.SNARE, 90)]))
    assert strokes(hits, hits.beat).tolist() == [1, 0, 0, 0]
    assert fit_capacities([hits]) == (1, 2, 1, 1, 1, 1, 1, 1, 1)
