from math import log

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from livegroove.trainer.musib import metrics
from livegroove.trainer.musib.design import nats
from livegroove.trainer.musib.drums import vote
from livegroove.trainer.musib.encoding import DRUMS, HOLD, MELODY, REST
from livegroove.trainer.musib.metrics import binned, divergence

C, D, E, G = 60, 62, 64, 67
KICK, SNARE, HAT = 1, 2, 4


def bars(*notes, count=4):
    """One context's bars, from (step, length, pitch)."""
    tokens = np.full(24 * count, REST)
    for step, length, pitch in notes:
        tokens[step : step + length] = [pitch] + [HOLD] * (length - 1)
    return tokens.reshape(1, count, 24)


def accuracies(real, played, encoding=MELODY):
    return [float(each[0]) for each in metrics.accuracies(encoding, real, played).values()]


def test_nll_is_in_nats():
    chances = torch.tensor([[[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]])
    [found] = nats(chances.log(), torch.tensor([[1, 2]])).tolist()
    assert found == pytest.approx([log(4), -log(0.8)])


def test_two_of_three_onsets_with_the_right_pitches_and_one_right_length():
    real = bars((0, 6, C), (6, 6, D), (12, 12, E))
    played = bars((0, 6, C), (6, 12, D), (18, 6, E))
    assert accuracies(real, played) == pytest.approx([2 / 3, 1, 0.5])


def test_pitch_and_rhythm_are_judged_on_matched_onsets_alone():
    real = bars((0, 6, C), (24, 6, D), (48, 6, E), (90, 6, G))
    played = bars((0, 6, C + 12), (90, 6, G))
    assert accuracies(real, played) == pytest.approx([2 / 3, 0.5, 1])


@pytest.mark.parametrize("played", [bars(), bars((1, 6, C)), np.full((1, 4, 24), HOLD)])
def test_nothing_matched_scores_nothing(played):
    assert accuracies(bars((0, 6, C)), played) == [0, 0, 0]


def test_a_note_lasts_over_a_bar_line_until_an_onset_a_rest_or_the_end():
    tokens = bars((0, 3, C), (20, 10, D), (30, 2, E), (90, 6, G)).ravel()
    assert MELODY.lengths(tokens)[[0, 20, 30, 90]].tolist() == [3, 10, 2, 6]


def test_the_three_features_of_a_worked_context():
    # Two bars around have onsets: C and its octave (entropy 0), and four classes (log 4).
    four = [(24 + 6 * i, 6, pitch) for i, pitch in enumerate((C, D, E, G))]
    around = bars((0, 12, C), (12, 12, C + 12), *four, count=12)
    gap = bars((0, 6, C), (6, 6, D))  # one bar with onsets: two classes (log 2)
    found = {name: each[0] for name, each in metrics.features(MELODY, around, gap).items()}
    assert found == pytest.approx({"Silence": 84 / 96, "Entropy": log(2), "Groove": 22 / 24})


def test_a_silent_gap_has_no_pairs():
    found = metrics.features(MELODY, bars((0, 6, C), count=12), bars())
    assert [each[0] for each in found.values()] == [1, 0, 0]


def test_divergences_of_worked_histograms():
    low, high, mixed = (binned(np.array(each)) for each in ([0, 0.009], [0.29, 0.29], [0, 0.29]))
    assert high.tolist() == [29, 29]
    assert divergence(low, high) == pytest.approx(log(2))
    assert divergence(low, mixed) == pytest.approx((log(4 / 3) + log(2 / 3) / 2 + log(2) / 2) / 2)
    assert divergence(low, mixed, weight=np.array([2.0, 0.0])) == 0


def test_as_published_a_silent_model_loses_only_half():
    sounding, silent = binned(np.zeros(5)), binned(np.ones(5))
    assert divergence(sounding, silent) == pytest.approx(log(2))
    assert divergence(sounding, silent, as_published=True) == pytest.approx(log(2) / 2)


@given(st.lists(st.tuples(st.floats(0, 2.5), st.floats(0, 2.5)), min_size=1))
def test_a_divergence_is_symmetric_and_bounded(pairs):
    a, b = binned(np.array(pairs).T)
    assert divergence(a, a) == 0
    assert divergence(a, b) == pytest.approx(divergence(b, a))
    assert -1e-12 <= divergence(a, b) <= log(2) + 1e-12


def test_the_metrics_on_drums():
    real = np.tile([KICK | HAT, 0, HAT, 0, SNARE | HAT, 0, HAT, 0], (1, 4, 2))
    played = np.tile([KICK | HAT, 0, 0, 0, SNARE, 0, HAT, 0], (1, 4, 2))
    assert metrics.hit_f1(real, played) == pytest.approx([2 * 4 / (6 + 4)])
    assert accuracies(real, played, DRUMS) == pytest.approx([6 / 7, 2 / 3, 2 / 3])
    found = metrics.features(DRUMS, np.tile(real, (1, 3, 1)), played)
    real_entropy, played_entropy = log(6) / 3 + 2 * log(1.5) / 3, 1.5 * log(2)
    expected = [5 / 8, played_entropy - real_entropy, 7 / 8]
    assert [each[0] for each in found.values()] == pytest.approx(expected)


def test_the_vote_keeps_a_hit_that_five_bars_have():
    around = np.zeros((1, 12, 16), dtype=int)
    around[0, :5, 0], around[0, :4, 0] = KICK, KICK | SNARE
    assert vote(around).tolist() == [[[KICK] + [0] * 15] * 4]


def test_an_interval_redraws_whole_songs():
    values = np.repeat([0.0, 1.0], 50)
    two_songs = metrics.mean(["a"] * 50 + ["b"] * 50, values)
    many_songs = metrics.mean(list(map(str, range(100))), values)
    assert (two_songs.low, two_songs.value, two_songs.high) == (0, 0.5, 1)
    assert 0.35 < many_songs.low < 0.5 < many_songs.high < 0.65
