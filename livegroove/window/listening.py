"""The listening test's window: choose the sources, hear the pairs, read the results."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PyQt6.QtWidgets import QApplication, QStackedWidget, QWidget

from livegroove.errors import LivegrooveError
from livegroove.files.settings import load_settings
from livegroove.kit.sounds import Wave
from livegroove.listening.pairs import Dealer, Pair
from livegroove.listening.sound import matched_sound
from livegroove.listening.survey import Survey, load_survey, new_path, save_survey
from livegroove.ports.speaker import Speaker
from livegroove.window import theme
from livegroove.window.link import Link
from livegroove.window.listening_pair import PairPage
from livegroove.window.listening_results import ResultsPage
from livegroove.window.listening_sources import SourcesPage
from livegroove.window.parts import STRETCH, Label, column, row, title
from livegroove.window.shortcuts import bind
from livegroove.window.worker import Worker

MORE_PAIRS = 15


def open_listening_test(window: QWidget, models: Sequence[str] = ()) -> "ListeningTest":
    """Show the main window's one test. `models` are to be compared; "" is the shipped one."""
    test = window.findChild(ListeningTest) or ListeningTest(window, getattr(window, "link", None))
    if models:
        test.back()
        test.sources.offer(models)
    test.show()
    test.raise_()
    test.activateWindow()
    return test


class ListeningTest(QWidget):
    def __init__(self, parent: QWidget | None = None, link: Link | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Listening test")
        self.setAcceptDrops(True)
        self.link, self.speaker, self.worker = link, Speaker(), Worker(self)
        self.survey, self.path = Survey(()), Path()
        self.pair: Pair | None = None
        self._dealer = cache(Dealer)
        self._undo_floor = 0  # results that have been seen would give earlier pairs away

        self.sources = SourcesPage(self.worker)
        self.sources.started.connect(lambda survey: self._begin(new_path(), survey))
        self.sources.opened.connect(self.open)
        self.hearing = PairPage(self.speaker)
        self.hearing.chosen.connect(self._answer)
        self.hearing.undo.clicked.connect(self._undo)
        self.hearing.finish.clicked.connect(lambda: self._add_pairs(0))
        self.results = ResultsPage(MORE_PAIRS, lambda: self._add_pairs(MORE_PAIRS), self.back)
        self.pages = QStackedWidget()
        for page in (self.sources, self.hearing, self.results):
            self.pages.addWidget(page)

        self.message = Label()
        self.message.setWordWrap(True)
        self.message.setStyleSheet(f"color: {theme.BAD};")
        head = row(6, title("Listening test"), 18, self.message, STRETCH, margin=4)
        head.setStretchFactor(self.message, 100)
        self.setLayout(column(head, self.pages, spacing=8, margin=10))
        self.resize(880, 540)
        self.worker.failed.connect(self._fail)
        for failed in (self.sources.failed, self.hearing.failed):
            failed.connect(self.message.setText)
        self.sources.changed.connect(self.message.clear)
        bind(self, "back", self.back)
        bind(self, "Ctrl+W", self.close)
        if app := QApplication.instance():
            app.aboutToQuit.connect(self.close)
        self.back()

    def open(self, path: Path) -> None:
        """Carry on with a saved test, or show its results."""
        self.worker.run(partial(load_survey, path), partial(self._begin, path))

    def back(self) -> None:
        """To the sources. Every answer has been saved."""
        self.hearing.clear()
        self.message.clear()
        self.sources.list_earlier()
        self._turn_to(self.sources)

    def _begin(self, path: Path, survey: Survey) -> None:
        self.path, self._undo_floor = path, len(survey.answers)
        self._dealer.cache_clear()
        self._show(survey)

    def _answer(self, choice: str) -> None:
        if self.pair:
            self._save(self.survey.answered(self.pair.answer(choice)))

    def _undo(self) -> None:
        self._save(self.survey.undone())

    def _add_pairs(self, pairs: int) -> None:
        self._undo_floor = len(self.survey.answers)
        try:
            self._save(self.survey.with_more(pairs))
        except LivegrooveError as error:
            self.message.setText(str(error))

    def _save(self, survey: Survey) -> None:
        """Nothing moves on until it is on the disk."""
        page = self.pages.currentWidget()

        def saved(_: None) -> None:
            if self.pages.currentWidget() is page:
                self._show(survey)

        if not self.worker.jobs:
            self.hearing.stop()
            self.worker.run(partial(save_survey, self.path, survey), saved)

    def _show(self, survey: Survey) -> None:
        def deal() -> tuple[Pair, list[Wave], str]:
            pair = self._dealer(survey.sources).deal(survey)
            return pair, matched_sound(pair.grooves), load_settings().audio

        def dealt(made: tuple[Pair, list[Wave], str]) -> None:
            if self.survey is survey and self.hearing.isVisible():
                self.pair = made[0]
                self._stop_the_drummer()
                self.hearing.present(*made[1:])

        self.survey, self.pair = survey, None
        self.hearing.clear()
        self.message.clear()
        if survey.finished:
            self.results.present(survey, self.path)
            self._turn_to(self.results)
        else:
            done = len(survey.answers)
            self.hearing.count(done, survey.planned, can_undo=done > self._undo_floor)
            self._turn_to(self.hearing)
            self.worker.run(deal, dealt)

    def _fail(self, text: str) -> None:
        if self.hearing.isVisible() and not (self.pair or self.survey.answers):
            self.back()
        self.message.setText(text)

    def _stop_the_drummer(self) -> None:
        if self.link and self.link.snapshot.shown is None and self.link.snapshot.jam.playing:
            self.link.remote.do("stop")

    def _turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        page.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and self.sources.isVisible() and (carried := event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.setAccepted(carried.hasUrls())

    def dropEvent(self, event: QDropEvent | None) -> None:
        carried = event.mimeData() if event else None
        for url in carried.urls() if carried else []:
            if url.isLocalFile():
                path = Path(url.toLocalFile())
                (self.open if path.suffix == ".toml" else self.sources.add_path)(path)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.back()
        self.speaker.close()
