import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.hits import Hit, Hits, nearest_step
from tests.support.grooves import any_hits, ticks


@pytest.mark.parametrize(
    ("beat", "step"),
    [(0, 0), (0.124, 0), (0.125, 1), (0.375, 2), (-0.125, 0), (-0.126, -1), (3.9, 16), (1 / 3, 1)],
)
def test_a_time_goes_to_its_nearest_sixteenth_and_a_tie_to_the_later(beat, step):
    assert nearest_step(np.array([beat])).tolist() == [step]


@given(any_hits(-1, 8), st.integers(-4000, 4000))
def test_moving_by_whole_steps_keeps_each_hit_on_its_step(hits, steps):
    assert (hits.shifted(steps / 4).step == hits.step + steps).all()


@given(any_hits(0, 8), st.floats(0, 9))
def test_a_cut_anywhere_puts_each_hit_on_one_side(hits, cut_beat):
    assert ticks(Hits.join(hits.between(0, cut_beat), hits.between(cut_beat, 9))) == ticks(hits)


@given(any_hits(0, 8))
def test_ordering_depends_only_on_the_hits(hits):
    assert hits.in_order() == hits[::-1].in_order() == Hits.of(sorted(hits))


def test_an_early_downbeat_belongs_to_its_own_bar():
    hits = Hits.of([(3.8, Piece.SNARE, 80), (3.95, Piece.KICK, 100)])
    assert list(hits.between(4, 8)) == [Hit(3.95, Piece.KICK, 100)]


def test_articulations_share_a_drum():
    hits = Hits.of([(0, Piece.CROSS_STICK, 1), (0, Piece.PEDAL_HAT, 1), (0, Piece.RIDE_BELL, 1)])
    assert hits.drum.tolist() == [Drum.SNARE, Drum.CLOSED_HAT, Drum.RIDE]


def test_silence_is_hits_too():
    silence = Hits.of()
    assert len(silence) == 0
    assert Hits.join(silence, silence).in_order().between(0, 4) == silence
    assert silence != Hits.of([(0, Piece.KICK, 1)])
