import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hit, Hits
from livegroove.rhythm.meter import Bar
from livegroove.window import edits
from livegroove.window.memory import Memory, memory_path, packed, recall
from livegroove.window.takes import MOST_TAKES, MOST_UNDOS, Takes
from tests.support.grooves import any_groove


def kick(velocity):
    return Groove(Hits.of([(0.0, Piece.KICK, velocity)]), (Bar(),))


def rows(takes):
    return [(take.number, take.name) for take in takes.listed]


def test_undo_and_redo_walk_the_takes_and_a_new_one_loses_none():
    takes = Takes()
    takes.start("Captured", kick(1))
    takes.derive("Rewrite", kick(2))
    takes.undo()
    takes.undo()
    assert takes.sounding == kick(1)
    takes.redo()
    assert takes.sounding == kick(2)
    takes.undo()
    takes.derive("Fill", kick(3))
    takes.redo()
    assert takes.sounding == kick(3)
    assert rows(takes) == [(1, "Captured"), (2, "Rewrite"), (3, "Fill")]


def test_edits_by_hand_share_a_row_and_are_undone_one_by_one():
    takes = Takes()
    takes.start("Captured", kick(1))
    for velocity in (2, 3):
        takes.derive("Edit", kick(velocity), fold=True)
    takes.undo()
    assert rows(takes) == [(1, "Captured"), (2, "Edit")]
    assert takes.listed[-1].groove == takes.sounding == kick(2)


def test_a_take_is_compared_with_its_own_original():
    takes = Takes()
    takes.start("first", kick(1))
    takes.derive("Rewrite", kick(2))
    takes.start("second", kick(3))
    takes.choose(takes.listed[1])
    takes.comparing = True
    assert takes.sounding == kick(1)


def test_the_history_is_bounded_and_an_old_take_comes_back_by_undo():
    takes = Takes()
    for number in range(MOST_UNDOS + 50):
        takes.derive("Rewrite", kick(number % 127 + 1))
    for _ in range(MOST_TAKES + 5):
        takes.undo()
    assert len(takes.listed) == MOST_TAKES
    assert takes.current in takes.listed
    assert len(takes.trail) + len(takes.undone) == MOST_UNDOS + 1


@given(st.floats(-100, 100), st.integers(-500, 500))
def test_a_moved_hit_stays_in_the_groove_and_audible(beat, velocity):
    groove = kick(90)
    moved = edits.with_hit_replaced(
        groove, next(iter(groove.hits)), Hit(beat, Piece.SNARE, velocity)
    )
    assert Region(0, 4).holds(moved.hits).tolist() == [True]
    assert 1 <= moved.hits.velocity[0] <= 127


def test_an_added_hit_is_on_a_sixteenth_and_as_hard_as_its_drum():
    assert list(edits.with_hit_added(kick(70), 3.99, Drum.KICK).hits)[-1] == (3.75, Piece.KICK, 70)


@settings(max_examples=15)
@given(any_groove(), any_groove())
def test_everything_is_remembered(tmp_path_factory, one, other):
    memory = Memory(looping=True, point=(0.25, 1.0), locks=frozenset({Drum.KICK}), bars_shown=8)
    memory.takes.start("<b>é</b>", one)
    memory.takes.derive("Rewrite", other)
    memory.takes.undo()
    memory.corners[2] = "funk", other
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIVEGROOVE_HOME", str(tmp_path_factory.mktemp("home")))
        memory_path().write_bytes(packed(memory))
        back = recall()
    assert rows(back.takes) == rows(memory.takes)
    assert back.takes.sounding == one
    back.takes.redo()
    assert (back.takes.sounding, back.takes.current.original) == (other, one)
    back.takes = memory.takes
    assert back == memory


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-40], lambda b: b"no zip at all"])
def test_a_damaged_memory_is_kept_aside(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path))
    content = damage(packed(Memory()))
    memory_path().write_bytes(content)
    with pytest.raises(LivegrooveError, match="kept as"):
        recall()
    assert content in [path.read_bytes() for path in tmp_path.iterdir() if path != memory_path()]
