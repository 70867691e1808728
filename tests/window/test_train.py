"""Learn my playing, with the real engine and the real training process."""

import os
import sys

import pytest
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent

from livegroove.files.grooves import read_groove
from livegroove.files.models import model_names
from livegroove.files.settings import load_settings
from livegroove.ports.priority import NICENESS
from livegroove.rhythm.drums import Piece
from livegroove.window.listening import ListeningTest
from livegroove.window.recording import recordings_folder
from tests.support.midi_files import midi, rock, saved
from tests.support.takes import played


def drop(player, folder):
    carried = QMimeData()
    carried.setUrls([QUrl.fromLocalFile(str(folder))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    player.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, carried, *keys))
    page = player.window.train
    player.until(lambda: not page.reading.process)
    return page


@pytest.fixture
def page(player, tmp_path):
    saved(tmp_path, midi(played(8)))
    return drop(player, tmp_path)


def test_a_dropped_folder_becomes_the_drummer_while_the_music_plays(player, page, qtbot):
    assert "8 bars usable" in page.report.toPlainText()
    page.minutes.offer([(0.01, "At once")])
    player.play()
    player.click(page.start)
    qtbot.waitUntil(lambda: not page.training.process, timeout=600_000)
    assert "Timing error" in page.verdict.text()
    player.click(page.use)
    assert load_settings().model == "me"
    assert player.window.setup.choosers["model"].currentText() == "me"
    assert player.jam.playing
    assert all(status.ok for status in player.link.snapshot.status if status.topic == "model")

    player.click(page.listen)
    assert player.window.findChild(ListeningTest).close()

    page.name.setText("ME")
    player.click(page.start)
    assert "already" in page.state.text()
    player.window.setup.change("model", "")


def test_training_gives_way_and_can_be_cancelled(player, page):
    page.name.setText("never")
    with player.qtbot.waitSignal(page.training.reported, timeout=120_000):
        player.click(page.start)
    process = page.training.process
    if sys.platform != "win32":
        assert os.getpriority(os.PRIO_PROCESS, process.pid) >= NICENESS
    player.click(page.start)
    assert "Cancelled" in page.state.text()
    player.qtbot.waitUntil(lambda: process.returncode is not None, timeout=300_000)
    assert "never" not in model_names()


def test_a_training_process_that_dies_is_reported(player, page):
    player.click(page.start)
    page.training.process.kill()
    player.until(lambda: "stopped" in page.state.text())
    assert page.start.text() == "Train"


def test_a_folder_with_nothing_usable_says_why(player, tmp_path):
    saved(tmp_path, midi(rock(8)))
    page = drop(player, tmp_path)
    assert "programmed" in page.unusable.text()
    assert not page.start.isEnabled()


def test_a_take_is_recorded_to_the_click_alone(player):
    player.press("Ctrl+T")
    page = player.window.train
    player.click(page.record)
    player.until(lambda: player.jam.doing == "recording")
    for count, piece in enumerate((Piece.KICK, Piece.SNARE), 1):
        player.remote.pad(piece, 99)
        player.until(lambda count=count: len(page.recording.groove().hits) == count)
    assert not len(player.jam.coming)
    player.press("Space")
    player.until(lambda: "usable" in page.report.toPlainText())
    (path,) = recordings_folder().iterdir()
    assert [hit[1:] for hit in read_groove(path).hits] == [(Piece.KICK, 99), (Piece.SNARE, 99)]
    assert not player.link.values["metronome"]
