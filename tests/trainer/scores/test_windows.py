import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.scores.traits import traits
from livegroove.trainer.scores.windows import (
    as_recorded,
    cut_windows,
    loudest,
    secondary_hits,
    spread,
    tapped,
    written,
)
from tests.support.grooves import read_split

FLAM_AND_KICK = Hits.of(
    [(0.95, Piece.SNARE, 40), (1.01, Piece.SNARE_RIM, 120), (1.05, Piece.KICK, 80)]
)


def test_the_dataset_gives_the_known_windows(groove_dataset):
    splits = [read_split(groove_dataset, split) for split in ("train", "validation", "test")]
    assert [len(cut_windows(split)) for split in splits] == [16_537, 2_055, 2_084]
    assert len(cut_windows(splits[-1], bars=16)) == 1_096


@given(st.integers(1, 500), st.integers(1, 600))
def test_a_limit_takes_distinct_items_evenly_and_always_the_same(size, limit):
    chosen = spread(range(size), limit)
    assert chosen == spread(range(size), limit)
    assert len(set(chosen)) == len(chosen) == min(size, limit)
    stride = size / len(chosen)
    assert all(abs(item - i * stride) <= stride for i, item in enumerate(chosen))


def test_a_written_part_keeps_no_trace_of_the_playing():
    assert list(written(loudest(FLAM_AND_KICK))) == [(1, Piece.KICK, 100), (1, Piece.SNARE, 100)]
    assert secondary_hits(FLAM_AND_KICK) == 1


def test_taps_keep_the_loudest_hits_feel_and_hide_its_drum():
    assert list(tapped(FLAM_AND_KICK)) == [(1.01, Piece.CLOSED_HAT, 120)]


def test_our_hits_are_rounded_and_cut_as_the_datasets_are():
    ours = Groove(Hits.of([(-0.0105, Piece.KICK, 9), (3.8749, Piece.SNARE, 9)]), (Bar(),))
    assert list(as_recorded(ours).hits) == [(-5 / 480, Piece.KICK, 9)]


def test_traits_of_a_beat_that_drags_more_and_more():
    played = [
        (beat * 1.01, piece, 60 + beat) for beat in range(8) for piece in (Piece.KICK, Piece.RIDE)
    ]
    found = {
        name: value for name, [value] in traits([Groove(Hits.of(played), (Bar(),) * 2)]).items()
    }
    expected = {
        "hits": 16,
        "steps with 2 drums": 8,
        "pattern, kit, F1 with 16 steps before": 1,
        "pattern, kit, F1 with 2 steps before": 0,
        "velocity, kick, mean": 63.5,
        "velocity, change on a drum over 4 steps": 1,
        "offset, drift between the bars": 0.16,
        "offset, correlation of kick with hat and ride": 1,
        "offset, snare, mean": float("nan"),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, nan_ok=True)
