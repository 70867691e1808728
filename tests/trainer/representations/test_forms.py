from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.representations.forms import END, EVENTS, FIXED, FLEXIBLE, FORMS
from livegroove.trainer.representations.tables import grid_tables
from livegroove.trainer.representations.touch import PIECES, by_piece
from livegroove.trainer.scores.metrics import onset_f1
from tests.support.grooves import any_hits, read_all, read_split


def two_bars(hits):
    return Groove(hits.between(0, 8), (Bar(bpm=120),) * 2)


def snares(beats):
    return two_bars(Hits.of((beat, Piece.SNARE, 80) for beat in beats))


@given(any_hits(-0.125, 8))
def test_every_hit_that_a_form_does_not_skip_comes_back(hits):
    groove = two_bars(hits)
    for form in FORMS:
        back = form.decode(form.encode(groove))
        assert len(back) == len(groove.hits) - form.skipped(groove)
        assert onset_f1(groove, back).part == 2 * len(back)


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_an_early_downbeat_and_a_long_rest_keep_their_time_and_velocity(form):
    hits = Hits.of([(-0.11, Piece.KICK, 127), (7.3, Piece.RIDE, 1)])
    back = form.decode(form.encode(two_bars(hits)))
    is_events = form is EVENTS
    assert back.piece.tolist() == hits.piece.tolist()
    assert back.beat == pytest.approx(hits.beat, abs=1 / 128 if is_events else 1e-6)
    assert back.velocity == pytest.approx(hits.velocity, abs=2 * is_events)


def test_a_fixed_grid_keeps_a_flams_main_stroke_and_a_flexible_one_starts_with_its_first():
    flam = two_bars(Hits.of([(0.95, Piece.SNARE, 30), (1, Piece.SNARE, 127)]))
    assert FIXED[0].encode(flam)[4, 1].tolist() == [1, 1, 0]
    assert FLEXIBLE.encode(flam)[4, 1] == pytest.approx([1, 30 / 127, -0.4])
    assert FLEXIBLE.encode(flam).shape == (32, 30, 3)


@given(st.lists(st.integers(0, END), max_size=300))
def test_any_tokens_are_hits_within_two_bars(tokens):
    hits = EVENTS.decode(np.array(tokens, dtype=int))
    assert all(-0.125 <= hit.beat <= 7.875 and 1 <= hit.velocity <= 127 for hit in hits)


def test_an_event_list_ends_at_300_tokens():
    assert END == 168
    assert EVENTS.skipped(snares(i / 16 for i in range(120))) == 20


def test_our_classifiers_see_articulation_and_rolls_but_no_tempo():
    roll = [(0.95, Piece.SNARE, 30), (1, Piece.SNARE, 127), (1.05, Piece.SNARE_RIM, 127)]
    groove = two_bars(Hits.of(roll))
    cells = dict(zip(PIECES, by_piece(groove)[4], strict=True))
    assert cells[Piece.SNARE].tolist() == [1, 1, 0, 1]
    assert cells[Piece.SNARE_RIM] == pytest.approx([1, 1, 0.4, 0])
    assert np.array_equal(by_piece(groove), by_piece(replace(groove, bars=(Bar(bpm=60),) * 2)))


def test_finer_grids_lose_less_of_a_roll():
    roll = snares([0.9, 0.95, 1, 1.001, 1.1])
    tables = grid_tables([roll], [roll])
    assert tables.capacities == (1, 5, 1, 1, 1, 1, 1, 1, 1)
    assert [loss.skipped for loss in tables.losses] == [4, 2, 1, 1, 0, 0]
    assert "| Fixed 32 | 64 x 9 x 3 | 2 | 40.00% |" in tables.markdown()


def test_the_losses_are_within_a_tenth_of_a_point_of_the_papers(groove_dataset):
    everything = [each.groove for each in read_all(groove_dataset)]
    training = [each.groove for each in read_split(groove_dataset, "train")]
    losses = grid_tables(everything, training).losses
    percent = [100 * loss.share for loss in losses]
    assert percent == pytest.approx([6.94, 2.85, 0.92, 0.10, 0, 0], abs=0.1)
    assert losses[-1].skipped == 0
