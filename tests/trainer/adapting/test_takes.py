"""The import report."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from livegroove.trainer.adapting import screening
from livegroove.trainer.adapting.takes import read_takes
from livegroove.trainer.adapting.verdict import hold_out
from tests.support.midi_files import control, meter, midi, named, note, notes, rock, saved, tempo
from tests.support.takes import played


@pytest.fixture
def take(tmp_path):
    return lambda *tracks, **how: read_takes(saved(tmp_path, midi(*tracks)), **how).files[0]


def test_silence_strays_and_unmapped_notes_are_named(take):
    read = take(played(8) + note(50, 38) + played(4, start=80) + notes([3, 7], 105))
    assert [len(passage.bars) for passage in read.passages] == [8, 4]
    assert read.left_out == {"silent": [*range(9, 13), *range(14, 21)], "stray notes": [13]}
    assert read.unmapped == {105: 2}
    assert "12 bars usable" in str(read)
    assert "stray notes (13)" in str(read)
    assert "105 (2x)" in str(read)


def test_any_channel_and_map_will_do_and_the_pedal_is_read(take):
    assert take(played(4, channel=0)).bars == 4
    read = take(control(0, 4, 120, channel=2) + played(4, pads=(36, 38, 46), channel=2))
    assert Drum.OPEN_HAT not in read.passages[0].hits.drum
    assert "pedal" in str(read)
    hits = take(played(4, pads=(36, 38, 49)), kit_in="addictive-drums").passages[0].hits
    assert set(hits.drum) == {Drum.KICK, Drum.SNARE, Drum.CLOSED_HAT}


@pytest.mark.parametrize("where", ["named track", "own track", "same track"])
def test_a_click_is_left_out(take, where):
    click = notes(range(0, 40, 4), 76, velocity=120) + notes(
        set(range(40)) - {*range(0, 40, 4)}, 37
    )
    drums = played(8, start=8)
    tracks = {"named track": [named("Click") + click], "own track": [click], "same track": []}
    read = take(drums if tracks[where] else drums + click, *tracks[where])
    assert read.bars == 8
    assert Piece.CROSS_STICK not in read.passages[0].hits.piece
    assert not read.unmapped
    assert "click" in str(read).lower()


def test_only_the_players_part_of_a_kept_jam_is_used(take):
    read = take(named("Drummer") + played(8, pads=(43, 48, 51)), named("Player") + played(4))
    assert read.bars == 4
    assert Drum.RIDE not in read.passages[0].hits.drum


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        (played(16, stretch=1.02), screening.ADRIFT),
        (played(16, stretch=120 / 93), screening.ADRIFT),
        (played(16, start=0.2), screening.DISPLACED),
        (rock(16), screening.PROGRAMMED),
        (played(16, pads=(38, 38, 38)), screening.ONE_DRUM),
        (notes(range(64), 37), screening.CLICK),
    ],
)
def test_with_nothing_usable_it_says_why(tmp_path, events, reason):
    saved(tmp_path, midi(events))
    takes = read_takes(tmp_path)
    assert takes.bars == 0
    with pytest.raises(LivegrooveError, match=f"nothing usable.*{reason}"):
        takes.check()


def test_a_habit_is_not_taken_for_a_fault(take):
    assert take(played(16, drag_ms=45)).bars == 16
    assert take(played(16, start=0.06)).bars == 16
    exact = notes(range(0, 64, 2), 36) + notes([half / 2 for half in range(128)], 42)
    assert take(exact + notes([beat + 0.06 for beat in range(1, 64, 2)], 38)).bars == 16


def test_only_the_part_of_a_take_that_drifts_is_lost(take):
    read = take(played(16) + played(15, start=64, stretch=1.05))
    assert read.bars == 16
    assert read.left_out == {screening.ADRIFT: list(range(17, 33))}


def test_a_passage_has_one_metre_and_tempo(take):
    read = take(played(11) + tempo(16, 140) + meter(32, 3, 4))
    assert [set(passage.bars) for passage in read.passages] == [
        {Bar(Meter(), 100)},
        {Bar(Meter(), 140)},
        {Bar(Meter(3, 4), 140)},
    ]


def test_bad_files_and_copies_do_not_stop_the_rest(tmp_path):
    for name, content in [("a.mid", midi(played(4))), ("b.MID", midi(played(4))), ("c.mid", b"?")]:
        saved(tmp_path, content, name)
    takes = read_takes(tmp_path)
    takes.check()
    assert [take.bars for take in takes.files] == [4, 0, 0]
    assert "copy of a.mid" in str(takes)
    assert takes.summary()["files"][2]["error"]


@given(st.integers(0, 2**32))
def test_every_bar_is_either_learnt_or_held_out(seed):
    chance = random.Random(seed)
    lengths = [chance.randint(4, 120) for _ in range(chance.randint(1, 6))]
    numbers = iter(range(1, sum(lengths) + 1))  # in place of velocities, to tell the bars apart
    passages = [
        Groove(Hits.of((4 * bar, 0, next(numbers)) for bar in range(n)), (Bar(),) * n)
        for n in lengths
    ]
    learnt, held = ([v for each in part for v in each.hits.velocity] for part in hold_out(passages))
    assert sorted(learnt + held) == list(range(1, sum(lengths) + 1))
    assert 0 < len(held) <= sum(lengths) / 4


def test_a_real_e_kit_session(midi_corpus):
    takes = read_takes(midi_corpus / "ekit-haskell-midi")
    assert 15 < takes.minutes < 26
    assert len(takes.files[0].left_out["silent"]) > 4000
    assert takes.files[0].unmapped[105] == 179
