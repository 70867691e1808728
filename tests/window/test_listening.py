"""The listening test's window, by its keys, on a speaker whose sound is taken by hand."""

import pytest
from PyQt6.QtGui import QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QLabel

from livegroove.kit.sounds import RATE
from livegroove.listening.survey import load_survey, saved_surveys, surveys_folder
from livegroove.ports import speaker
from livegroove.window.listening import ListeningTest, open_listening_test
from tests.support.listening import samples


class Card:
    running = True

    def __init__(self, stream):
        self.stream = stream
        next(stream)

    def close(self):
        self.running = False


class Listener:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder, self.card = qtbot, folder, None

    def open_card(self, device, period_ms, stream):
        self.card = Card(stream)
        return self.card

    def open(self, test=None):
        self.test = test or ListeningTest()
        with self.qtbot.waitActive(self.test):
            self.test.show()
        self.settle()

    def start(self, pairs=15):
        page = self.test.sources
        page.offer([])
        for name, snare in (("soft", 40), ("loud", 120)):
            samples(self.folder / "samples" / name, snare, bpm=400)
        page.add_path(self.folder / "samples")
        self.settle()
        page.lengths.chosen.emit(pairs)
        self.click(page.start)

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.test.worker.jobs, timeout=30_000)

    def click(self, button):
        button.click()
        self.settle()

    def press(self, keys):
        QTest.keySequence(self.test, QKeySequence(keys))
        self.settle()

    def hear(self, seconds):
        for frames in (1, round(seconds * RATE)):
            self.card.stream.send(frames)
        self.test.hearing.frame()

    def prefer(self, name):
        self.hear(9)
        self.hear(2)
        self.press("Left" if self.test.pair.names[0] == name else "Right")

    @property
    def words(self):
        return " ".join(each.text() for each in self.test.findChildren(QLabel) if each.isVisible())

    @property
    def saved(self):
        return [answer.choice for path in saved_surveys() for answer in load_survey(path).answers]


@pytest.fixture
def listener(qtbot, dressed, tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path / "home"))
    listener = Listener(qtbot, tmp_path)
    monkeypatch.setattr(speaker, "open_card", listener.open_card)
    listener.open()
    yield listener
    listener.test.close()
    listener.settle()
    listener.test.deleteLater()


def test_a_whole_test_with_a_break_in_the_middle(listener):
    listener.start(pairs=6)
    for _ in range(2):
        listener.prefer("loud")
    listener.press("Ctrl+Z")
    assert len(listener.saved) == 1 and "Pair 2 of 6" in listener.words
    waiting = listener.test.pair
    listener.test.close()
    assert not listener.card.running

    listener.open()
    earlier = listener.test.sources.earlier
    earlier.itemClicked.emit(earlier.item(0))
    listener.settle()
    assert listener.test.pair == waiting
    for _ in range(5):
        listener.prefer("loud")
    assert "loud was preferred to soft." in listener.words
    assert "6-0-0 100% 54 to 100% 0.031" in listener.words
    listener.click(listener.test.results.more)
    assert "Pair 7 of 21" in listener.words and not listener.test.hearing.undo.isEnabled()


def test_nothing_on_screen_depends_on_the_pair_and_both_must_be_heard(listener):
    listener.start()
    page = listener.test.hearing
    assert "loud" not in listener.words and "soft" not in listener.words
    listener.hear(2)
    listener.press("B")
    listener.hear(1)
    listener.press("Left")
    assert listener.saved == []
    listener.hear(1)
    listener.press("Down")
    assert listener.saved == ["neither"]

    sights = {}
    while len(sights) < 2:
        sights[listener.test.pair.names] = [disc.grab().toImage() for disc in page.discs]
        listener.prefer("loud")
    one, other = sights.values()
    assert one == other
    listener.click(page.finish)
    assert "heard blind" in listener.words


def test_faults_are_named_and_nothing_is_lost(listener, monkeypatch):
    listener.click(listener.test.sources.start)
    assert "at least two sources" in listener.words
    with monkeypatch.context() as patch:
        patch.setattr(speaker, "open_card", lambda *_: None)
        listener.start()
        assert "no audio device" in listener.words
    listener.press("Space")
    surveys_folder().parent.mkdir()
    surveys_folder().write_text("a file where the folder should be")
    listener.prefer("loud")
    assert "Could not write" in listener.words and "Pair 1 of" in listener.words
    surveys_folder().unlink()
    listener.press("Right")
    assert listener.saved == ["b"]


def test_it_stops_the_drummer_and_keeps_its_keys_from_the_main_window(listener, player):
    player.play()
    listener.test.close()
    listener.open(open_listening_test(player.window))
    listener.start()
    player.until(lambda: not player.jam.playing)
    listener.press("B")  # in the main window, a break
    assert [disc.progress for disc in listener.test.hearing.discs] == [None, 0]
    assert open_listening_test(player.window) is listener.test
    listener.test.close()
    listener.settle()
    listener.test = ListeningTest()
