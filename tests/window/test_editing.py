import wave

import pytest
from PyQt6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PyQt6.QtGui import QDragEnterEvent, QDropEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QFileDialog

from livegroove.files.grooves import read_groove, write_grooves
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.rhythm.meter import Bar
from tests.support.grooves import ticks

LEFT = Qt.MouseButton.LeftButton
HANDS = frozenset({Drum.HIGH_TOM, Drum.MID_TOM, Drum.LOW_TOM, Drum.SNARE})


def rock(bars=2):
    drums = [(beat, Piece.SNARE if beat % 2 else Piece.KICK, 100) for beat in range(4 * bars)]
    hats = [(eighth / 2, Piece.CLOSED_HAT, 70) for eighth in range(8 * bars)]
    return Groove(Hits.of(drums + hats), (Bar(bpm=250.0),) * bars)


def drop(player, path):
    carried = QMimeData()
    carried.setUrls([QUrl.fromLocalFile(str(path))])
    how = (Qt.DropAction.CopyAction, carried, LEFT, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(player.window, QDragEnterEvent(QPoint(400, 200), *how))
    QApplication.sendEvent(player.window, QDropEvent(QPointF(400, 200), *how))
    player.settle()


@pytest.fixture
def dropped(player, tmp_path):
    write_grooves(tmp_path / "rock.mid", rock())
    drop(player, tmp_path / "rock.mid")
    player.until(lambda: player.jam.looping)
    return tmp_path / "rock.mid"


def assert_sounding(player, groove):
    """A whole pass of the loop, begun after now, comes out of the engine as this groove."""
    length = groove.length_beats
    start = (max([0, *(hit.beat for hit in player.room.hits)]) + 4) // length * length + length
    player.until(lambda: any(hit.beat >= start + length for hit in player.room.hits))
    sent = Hits.of((b - start, GENERAL_MIDI.piece(p), v) for p, v, b, _ in player.room.hits)
    sent, wanted = sent.between(0, length).in_order(), groove.hits.in_order()
    assert sent.beat == pytest.approx(wanted.beat, abs=1e-3)
    assert sorted(zip(sent.drum, sent.velocity, strict=True)) == sorted(
        zip(wanted.drum, wanted.velocity, strict=True)
    )


def outside(groove, region):
    return ticks(groove.hits[~region.holds(groove.hits)])


def test_dragging_over_the_jam_loops_it_and_rewrites_only_there(player, monkeypatch):
    player.click(player.window.groove.sizes.buttons[2])
    player.play()
    player.until(lambda: player.link.present.number >= 2)
    with monkeypatch.context() as still:  # so that what was on show is known
        still.setattr(player.link, "poll", lambda: None)
        now_s = player.link.clock()
        still.setattr(player.link, "clock", lambda: now_s)
        player.window.frame()
        region, shown = Region(4, 8, HANDS), player.view.page.groove
        player.drag(player.view, player.at(4.3, Drum.HIGH_TOM), player.at(7.3, Drum.SNARE))
    assert player.view.selection == region
    assert ticks(player.studio.loop.hits) == ticks(shown.hits)
    player.settle()
    captured = player.studio.loop

    player.click(player.window.groove.tools["rewrite"])
    player.settle()
    assert player.studio.loop is not captured
    assert outside(player.studio.loop, region) == outside(captured, region)
    assert_sounding(player, player.studio.loop)

    player.press("N")
    player.until(lambda: player.studio.loop is None and player.view.selection is None)
    assert player.window.take_list.count() == 2


def test_a_drag_before_the_first_beat_gives_a_groove_and_not_silence(player):
    player.drag(player.view, player.at(0, Drum.RIDE), player.at(3, Drum.KICK))
    player.settle()
    assert len(player.studio.loop.hits)
    assert player.studio.takes.current.original is player.studio.loop


def test_alternatives_undo_redo_history_and_ab(player, dropped):
    studio, takes = player.studio, player.window.take_list
    assert player.window.top_bar.tempo.value() == 250
    player.press("Ctrl+A")
    tried = []
    for _ in range(2):
        player.press("R")
        player.settle()
        tried.append(studio.loop)
    assert len({str(ticks(groove.hits)) for groove in (rock(), *tried)}) == 3
    player.press("Ctrl+Z")
    assert studio.loop is tried[0]
    player.press("Ctrl+Shift+Z")
    assert studio.loop is tried[1]
    player.click(takes.viewport(), takes.visualItemRect(takes.item(1)).center())
    assert studio.loop is tried[0]
    player.press("O")
    player.play()
    assert_sounding(player, rock())
    player.press("O")
    assert studio.loop is tried[0]


def test_a_result_that_comes_after_an_undo_is_dropped(player, dropped):
    player.studio.add_hit(1, Drum.RIDE)
    player.studio.vary()
    player.studio.undo()
    player.settle()
    assert ticks(player.studio.loop.hits) == ticks(rock().hits)


def test_a_locked_drum_survives_everything(player, dropped):
    player.click(player.window.groove.lanes.locks[Drum.KICK])
    others = Region(0, 8, frozenset(Drum) - {Drum.KICK})
    QTest.mouseDClick(player.view, LEFT, pos=player.at(2, Drum.KICK))
    player.until(lambda: "locked" in player.message)
    player.press("Ctrl+A")
    pad = player.window.deck.xy_pad
    for act in (
        *(lambda k=k: player.press(k) for k in ("R", "V", "Del")),
        lambda: player.click(pad),
    ):
        before = player.studio.loop
        act()
        player.settle()
        assert player.studio.loop is not before
        assert outside(player.studio.loop, others) == outside(rock(), others)


def test_hits_are_added_moved_and_deleted_by_hand(player, dropped):
    def changes():
        player.window.frame()
        now, was = set(player.studio.loop.hits), set(rock().hits)
        return sorted(now - was), sorted(was - now)

    QTest.mouseDClick(player.view, LEFT, pos=player.at(2.27, Drum.RIDE))
    assert changes() == ([(2.25, Piece.RIDE, 96)], [])
    player.drag(player.view, player.at(2.25, Drum.RIDE), player.at(3.48, Drum.LOW_TOM))
    assert changes() == ([(3.5, Piece.LOW_TOM, 96)], [])
    player.press("Up")
    player.press("Shift+Right")
    assert changes() == ([(3.53125, Piece.LOW_TOM, 102)], [])
    player.press("Del")
    assert changes() == ([], [])
    QTest.mouseDClick(player.view, LEFT, pos=player.at(1, Drum.SNARE))
    assert changes() == ([], [(1, Piece.SNARE, 100)])
    assert player.window.take_list.count() == 2


def test_a_region_is_chosen_by_keyboard(player, dropped):
    player.view.setFocus()
    for keys in ("Right", "Right", "Shift+Right", "Shift+Up"):
        player.press(keys)
    assert player.view.selection == Region(1, 3, frozenset(Drum) - {Drum.KICK})


def test_knobs_bend_a_loop_as_one_take_and_turn_back(player, dropped):
    def turn(name, value):
        player.link.set(name, value)
        player.settle()
        return player.studio.loop.hits

    assert max(turn("intensity", 0.1).velocity) < 70
    assert ticks(turn("intensity", 0.5)) == ticks(rock().hits)
    assert set(turn("density", 1.0)) > set(rock().hits)
    turn("density", 0.5)
    assert sorted(turn("shuffle", 1.0).beat)[2] == pytest.approx(2 / 3)
    assert [take.name for take in player.studio.takes.listed] == ["rock", "Knobs"]


def test_the_xy_pad_morphs_among_its_corners(player, dropped):
    pad, studio = player.window.deck.xy_pad, player.studio
    player.click(pad.corners[3])
    player.drag(pad, QPoint(100, 70), pad.rect().center())
    player.settle()
    middle = ticks(studio.loop.hits)
    assert all(studio.memory.corners)
    assert middle != ticks(rock().hits)
    player.drag(pad, pad.rect().center(), QPoint(900, 900))
    player.settle()
    assert ticks(studio.loop.hits) == ticks(rock().hits)
    player.click(pad)
    player.settle()
    assert ticks(studio.loop.hits) == middle
    assert [take.name for take in studio.takes.listed] == ["rock", "Morph"]


def test_a_long_file_turns_its_own_pages(player, tmp_path):
    write_grooves(tmp_path / "song.mid", rock(7))
    drop(player, tmp_path / "song.mid")
    player.click(player.window.groove.sizes.buttons[2])
    player.click(player.window.groove.tools["later"])
    player.until(lambda: player.view.page.numbers == (3, 4))
    player.play()
    player.until(lambda: player.view.page.numbers == (1, 2))
    assert player.link.present.loop_bar == player.link.present.number % 7
    player.until(lambda: player.view.page.numbers == (3, 4) and player.view.playhead_beat)


def export(player, keys, path):
    player.press(keys)
    dialog = player.window.findChildren(QFileDialog)[-1]
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    player.window.activateWindow()
    player.until(player.window.isActiveWindow)
    player.settle()


def test_a_take_leaves_as_midi_or_wav_but_never_over_its_source(player, dropped, tmp_path):
    source = dropped.read_bytes()
    player.studio.add_hit(1, Drum.RIDE)
    take = player.studio.takes.current
    export(player, "Ctrl+E", tmp_path / "out")
    export(player, "Ctrl+Shift+E", tmp_path / "out.wav")
    export(player, "Ctrl+E", dropped)
    assert "you opened" in player.message
    assert dropped.read_bytes() == source
    (url,) = player.window.exchange.dragged(take).urls()
    for path in (tmp_path / "out.mid", type(tmp_path)(url.toLocalFile())):
        assert ticks(read_groove(path).hits) == ticks(take.groove.hits)
    with wave.open(str(tmp_path / "out.wav")) as sound:
        assert sound.getnframes() / sound.getframerate() >= 8 * 60 / 250
        assert any(sound.readframes(2000))


def test_a_file_that_is_not_midi_is_named_and_changes_nothing(player, dropped, tmp_path):
    (tmp_path / "words.mid").write_text("not music")
    drop(player, tmp_path / "words.mid")
    assert "words.mid" in player.message
    assert ticks(player.studio.loop.hits) == ticks(rock().hits)


def test_all_is_as_it_was_after_a_restart(player, dropped):
    player.studio.add_hit(1, Drum.RIDE)
    player.click(player.window.groove.lanes.locks[Drum.SNARE])
    player.click(player.window.groove.lanes.solos[Drum.KICK])
    player.click(player.window.deck.xy_pad.corners[1])
    player.click(player.window.side.segments.buttons["Set list"])
    player.until(lambda: player.jam.controls["mute_snare"])
    edited = player.studio.loop
    player.close()
    player.open()
    lanes = player.window.groove.lanes
    assert player.studio.loop == edited
    assert lanes.locks[Drum.SNARE].isChecked()
    assert lanes.solos[Drum.KICK].isChecked()
    assert player.window.deck.xy_pad.corners[1].text() == "Take 2"
    assert player.window.side.page == "Set list"
    player.press("Ctrl+Z")
    assert ticks(player.studio.loop.hits) == ticks(rock().hits)
