import os
import signal

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDial,
    QMessageBox,
)

from livegroove.controls import CONTROLS
from livegroove.files.presets import preset_names
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.hits import Hits
from livegroove.window.page import Look


def test_space_plays_and_the_view_shows_the_hits_that_were_sent(player):
    assert player.view.invitation == "Press Space to play"
    player.play()
    player.until(lambda: player.link.present.number >= 2 and player.room.hits)
    assert 0 <= player.view.playhead_beat <= 16
    player.press("Space")
    player.until(lambda: not player.jam.playing and player.view.playhead_beat is None)
    bar = player.link.present.number - 1
    sent = Hits.of((hit.beat - 4 * bar, 0, hit.velocity) for hit in player.room.hits).between(0, 4)
    shown = (
        Hits.of(mark.hit for mark in player.view.page.marks).shifted(-4 * (bar % 4)).between(0, 4)
    )
    assert len(sent)
    assert sorted(shown.velocity) == sorted(sent.velocity)
    assert sorted(shown.beat) == pytest.approx(sorted(sent.beat), abs=1e-3)


def test_the_coming_bar_is_shown_ahead_of_the_playhead(player):
    player.play()
    view = player.view
    player.until(lambda: any(m.look_at(view.playhead_beat) is Look.COMING for m in view.page.marks))


def test_a_frame_repaints_all_that_changed(player):
    """What is on the screen, after many frames that each paint a strip, is a whole painting."""
    player.play()
    player.until(lambda: player.link.present.number >= 1 and player.link.beat % 4 > 2)
    player.window.frames.stop()
    QApplication.processEvents()
    view = player.view
    corner = view.mapTo(player.window, QPoint())
    screen = player.window.screen().grabWindow(
        player.window.winId(), corner.x(), corner.y(), view.width(), view.height()
    )
    whole = view.grab().toImage()
    player.window.frames.start()
    assert screen.toImage().convertToFormat(whole.format()) == whole


def test_pads_by_key_and_mouse_are_heard_and_drawn(player):
    player.press("2")
    player.link.set("tempo", 60.0)
    player.play()
    player.press("Z")
    player.click(player.window.deck.pads.pads[Drum.SNARE], QPoint(10, 1))
    player.press("Shift+C")
    player.until(lambda: len(player.jam.heard) >= 3)
    kick, snare, hat = list(player.jam.heard)[-3:]
    assert (kick.piece, snare.piece, hat.piece) == (Piece.KICK, Piece.SNARE, Piece.CLOSED_HAT)
    assert snare.velocity > kick.velocity > hat.velocity
    player.until(lambda: sum(mark.look is Look.HEARD for mark in player.view.page.marks) == 3)
    assert player.jam.controls["mode"] == "humanize"


def test_controls_reach_the_engine_and_follow_it(player):
    top, deck = player.window.top_bar, player.window.deck
    player.drag(deck.knobs["density"], QPoint(40, 60), QPoint(40, 15))
    player.click(top.modes.buttons["trade"])
    player.choose(deck.genre, "Hip-hop")
    player.choose(top.meter, "7/8")
    player.click(top.tempo)
    QTest.keyClicks(top.tempo, "93.5\r")
    player.press("H")
    wanted = {"density": 0.75, "mode": "trade", "style": "hiphop", "meter": "7/8", "tempo": 93.5}
    player.until(lambda: (wanted | {"hold": True}).items() <= player.jam.controls.items())
    assert deck.moves.buttons["hold"].isChecked()
    player.until(lambda: player.view.page.groove.length_beats == 14)

    player.room.send("set/swing", 0.25)
    player.until(lambda: deck.knobs["swing"].amount == 0.25)
    QTest.mouseDClick(deck.knobs["density"], Qt.MouseButton.LeftButton)
    player.until(lambda: player.jam.controls["density"] == 0.5)


def test_tap_fill_and_ending(player):
    player.link.set("tempo", 30.0)
    for _ in range(4):
        player.press("T")
        QTest.qWait(250)
    player.until(lambda: player.window.top_bar.tempo.value() > 30)
    player.link.set("tempo", 300.0)
    player.link.set("fills", 0)
    player.play()
    player.until(lambda: player.window.deck.moves.buttons["fill"].isChecked() or player.press("F"))
    player.click(player.window.deck.moves.buttons["ending"])
    player.until(lambda: not player.jam.playing)
    player.until(lambda: 49 in [hit.pitch for hit in player.room.hits[-4:]])


def test_solo_mutes_the_rest_and_gives_the_mutes_back(player):
    lanes = player.window.groove.lanes

    def muted():
        return {d for d in Drum if player.jam.controls[f"mute_{d.name.lower()}"]}

    player.click(lanes.mutes[Drum.RIDE])
    player.click(lanes.solos[Drum.KICK])
    player.until(lambda: muted() == set(Drum) - {Drum.KICK})
    assert [d for d in Drum if lanes.mutes[d].isChecked()] == [Drum.RIDE]
    player.click(lanes.solos[Drum.KICK])
    player.until(lambda: muted() == {Drum.RIDE})


def test_every_control_has_a_widget_and_every_widget_a_name_and_a_tip(player):
    kinds = (QAbstractButton, QComboBox, QDial, QAbstractSpinBox)
    widgets = [*player.window.findChildren(kinds), player.window.top_bar.modes]
    assert all(widget.accessibleName() and widget.toolTip() for widget in widgets)
    menu = Qt.ContextMenuPolicy.CustomContextMenu
    learnable = {w.accessibleName() for w in widgets if w.contextMenuPolicy() == menu}
    assert {control.label for control in CONTROLS.values()} <= learnable


def test_presets_are_saved_ordered_recalled_and_shown_on_stage(player):
    window, songs = player.window, player.window.set_list.songs
    for name, tempo in (("<b>Opener", 200.0), ("Ballad", 70.0)):
        player.link.set("tempo", tempo)
        player.press("Ctrl+S")
        QTest.keyClicks(window.set_list.name, f"{name}\r")
    player.until(lambda: songs.count() == 2)
    songs.model().moveRow(songs.rootIndex(), 1, songs.rootIndex(), 0)
    player.until(lambda: player.link.snapshot.presets == ("Ballad", "<b>Opener"))
    player.click(songs.viewport(), songs.visualItemRect(songs.item(1)).center())
    player.until(lambda: window.top_bar.tempo.value() == 200)

    player.press("Ctrl+Return")
    player.press("[")
    board = window.stage.board
    player.until(lambda: board.cue[:3] == ("Ballad", "Next: <b>Opener", "70"))
    player.play()
    player.until(lambda: board.cue.pulse == 1)

    player.press("Ctrl+S")
    QTest.keyClicks(window.set_list.name, " ballad\r")
    window.findChild(QMessageBox).button(QMessageBox.StandardButton.Yes).click()
    player.until(lambda: "Saved the preset ballad" in player.message)
    assert preset_names() == ["Ballad", "<b>Opener"]


def test_a_killed_engine_comes_back_with_the_loop(player):
    player.studio.add_hit(1, Drum.RIDE)
    player.play()
    player.until(lambda: player.link.present.loop_bar == 1)

    def loop_start():
        return (player.link.present.serial - player.link.present.loop_bar) % 4

    killed, start = player.link.snapshot.engine_pid, loop_start()
    os.kill(killed, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
    player.until(lambda: player.link.snapshot.engine_pid not in (killed, None))
    player.until(lambda: player.jam.looping and player.jam.playing)
    assert loop_start() == start
    player.room.hits.clear()
    player.until(lambda: player.room.hits)
    assert (player.room.hits[0].pitch, player.room.hits[0].beat % 4) == (51, 1)
