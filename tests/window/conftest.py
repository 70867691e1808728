"""The real window on the real engine. The tests of a file share one engine process."""

import os

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtTest import QTest

from livegroove.controls import DEFAULTS
from livegroove.window import theme
from livegroove.window.main_window import MainWindow
from livegroove.window.memory import memory_path
from tests.support.window import running_engine

os.environ["QT_QPA_PLATFORM"] = "offscreen"

FAST_BPM = 300.0


class Player:
    """Works a window as a person would, by its keys and the mouse."""

    def __init__(self, qtbot, remote, room):
        self.qtbot, self.remote, self.room = qtbot, remote, room
        self.open()

    def open(self):
        self.window = MainWindow(self.remote)
        self.link, self.studio = self.window.link, self.window.studio
        self.view = self.window.groove.view
        self.window.resize(1280, 720)
        with self.qtbot.waitActive(self.window):
            self.window.show()
        self.until(lambda: self.link.snapshot.connected)

    def close(self):
        self.window.close()
        self.window.deleteLater()

    @property
    def jam(self):
        return self.link.snapshot.jam

    @property
    def message(self):
        return self.window.status.message.reading.text

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        self.until(lambda: not (self.studio.worker.jobs or self.window.disk.jobs))
        self.window.frame()

    def press(self, keys):
        QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(keys))

    def click(self, widget, at=None):
        assert widget.isVisible()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())

    def drag(self, widget, start, end, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, modifier, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, modifier, end)

    def choose(self, chooser, label):
        chooser.showPopup()
        view = chooser.view()
        view.setCurrentIndex(view.model().index(chooser.findText(label), 0))
        assert view.currentIndex().isValid()
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def at(self, beat, drum):
        scale = self.view.scale
        return QPoint(round(scale.x(beat)), round(scale.y(drum)))

    def play(self):
        self.room.hits.clear()
        self.press("Space")
        self.until(lambda: self.jam.playing)


@pytest.fixture(scope="session")
def dressed(qapp):
    theme.dress(qapp)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with running_engine(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def player(qtbot, dressed, engine):
    """A new window on a stopped engine whose controls are the defaults, but for a fast tempo."""
    remote, room = engine
    memory_path().unlink(missing_ok=True)
    controls = {**DEFAULTS, "tempo": FAST_BPM}
    qtbot.waitUntil(lambda: remote.snapshot.connected, timeout=60_000)
    remote.do("stop")
    remote.loop(None)
    for name, value in controls.items():
        remote.set(name, value)

    def reset():
        jam = remote.snapshot.jam
        return jam.controls == controls and not (jam.playing or jam.looping)

    qtbot.waitUntil(reset, timeout=30_000)
    player = Player(qtbot, remote, room)
    yield player
    player.close()
