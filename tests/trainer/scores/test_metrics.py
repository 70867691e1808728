from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.scores.metrics import (
    Share,
    auc,
    onset_f1,
    pattern_f1,
    pooled,
    third_hands,
    timing_error_ms,
    velocity_error,
)


def at_ms(*hits):
    """At 60 BPM a beat is a second."""
    return Groove(Hits.of((ms / 1000, piece, 100) for ms, piece in hits), (Bar(bpm=60),))


def snares(*times_ms):
    return at_ms(*((ms, Piece.SNARE) for ms in times_ms))


def test_errors_are_means_over_hits_at_the_files_own_tempo():
    real = Groove(Hits.of([(0.02, Piece.KICK, 90), (0.96, Piece.SNARE, 120)]), (Bar(bpm=100),))
    played = Hits.of([(0, Piece.KICK, 100), (1, Piece.SNARE, 100)])
    assert timing_error_ms(real, played).value == pytest.approx((12 + 24) / 2)
    assert velocity_error(real, played).value == 15


def test_pattern_f1_balances_misses_and_extras():
    real, played = np.array([[1, 1, 1, 0, 0], [1, 0, 0, 1, 0]], dtype=bool)
    precision, recall = 1 / 2, 1 / 3
    assert pattern_f1(real, played).value == pytest.approx(2 / (1 / precision + 1 / recall))


@pytest.mark.parametrize(
    ("real", "played", "f1"),
    [
        (snares(500), snares(520), 1),
        (snares(500), snares(521), 0),
        (snares(490, 510), snares(500), 2 / 3),  # one stroke cannot stand for a flam
        (snares(500, 525), snares(515, 540), 1),  # pairing the nearest first would find one match
        (snares(500), at_ms((500, Piece.SNARE_RIM)), 1),
        (snares(500), at_ms((500, Piece.KICK)), 0),
        (snares(500), snares(), 0),
    ],
)
def test_onsets_match_one_to_one_on_a_drum_within_20_ms(real, played, f1):
    assert onset_f1(real, played.hits).value == pytest.approx(f1)


@pytest.mark.parametrize(
    ("groove", "count"),
    [
        (at_ms((0, Piece.SNARE), (5, Piece.RIDE), (5, Piece.KICK), (9, Piece.PEDAL_HAT)), 0),
        (at_ms((0, Piece.SNARE), (5, Piece.RIDE), (20, Piece.SNARE)), 0),
        (at_ms((0, Piece.SNARE), (5, Piece.RIDE), (20, Piece.CRASH)), 1),
        (at_ms((0, Piece.SNARE), (5, Piece.RIDE), (60, Piece.CRASH)), 0),
    ],
)
def test_a_third_hand_is_a_third_drum_at_once(groove, count):
    assert third_hands(groove) == count


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 3)), min_size=1))
def test_auc_is_the_share_of_pairs_in_the_right_order(items):
    real, ours, weight = np.transpose(items)
    pairs = np.repeat(ours, weight)[:, None] - np.repeat(real, weight)
    assert auc(np.array([real, ours]), weight) == pytest.approx((np.sign(pairs).mean() + 1) / 2)


def test_a_pooled_figure_weighs_items_by_their_size():
    assert astuple(pooled(["a", "b"], [Share(1, 1), Share(0, 3)])) == (0.25, 0, 1)


def test_the_interval_narrows_with_more_files_and_not_with_more_windows():
    files, shares = list(map(str, range(100))), [Share(i % 2) for i in range(100)]
    estimate = pooled(files, shares)
    assert astuple(estimate) == pytest.approx((0.5, 0.4, 0.6), abs=0.015)  # 1.96 x 0.5 / √100
    assert pooled(files * 8, shares * 8) == estimate
