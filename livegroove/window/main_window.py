"""The window: its pages, its menu and keys, and the timer that paints it."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QByteArray, QSize, Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QMoveEvent, QResizeEvent
from PyQt6.QtWidgets import QMenu, QStackedLayout, QStackedWidget, QWidget

from livegroove.controls import ACTIONS
from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.stage.remote import Remote
from livegroove.window.deck import Deck
from livegroove.window.exchange import MIDI_FILES, Exchange, ask_for_path
from livegroove.window.groove_panel import GroovePanel
from livegroove.window.link import Link
from livegroove.window.memory import Memory, memory_path, packed, recall
from livegroove.window.parts import Button, Tabs, column, describe, panel, row
from livegroove.window.set_list import SetList
from livegroove.window.setup_page import SetupPage
from livegroove.window.shortcuts import KEYS, bind
from livegroove.window.stage_view import StageView
from livegroove.window.status_bar import StatusBar
from livegroove.window.studio import Studio
from livegroove.window.take_list import TakeList
from livegroove.window.top_bar import TopBar
from livegroove.window.train_page import TrainPage
from livegroove.window.worker import Worker

FIRST_SIZE = QSize(1280, 720)
FRAME_MS = 16
SAVE_AFTER_MS = 400
DESK_PAGES = ("play", "setup", "train")


class MainWindow(QWidget):
    def __init__(self, remote: Remote) -> None:
        super().__init__()
        self.setWindowTitle("livegroove")
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.link = link = Link(remote)
        self.status = StatusBar(link)
        try:
            self.memory = recall()
        except LivegrooveError as error:
            self.memory = Memory()
            link.said.emit(str(error), False)
        self.disk = Worker()
        self.disk.failed.connect(lambda text: link.said.emit(text, False))
        self.studio = Studio(link, self.memory)
        self.exchange = Exchange(self.studio, self.disk)
        self._saving = QTimer(self)
        self._saving.setSingleShot(True)
        self._saving.timeout.connect(self.save)
        self._lay_out()
        self._bind_keys()
        self._restore_layout()
        for signal in (self.studio.changed, self.side.turned, self.deck.tabs.turned):
            signal.connect(self._save_soon)
        self.frames = QTimer(self)
        self.frames.setTimerType(Qt.TimerType.PreciseTimer)
        self.frames.timeout.connect(self.frame)
        self.frames.start(FRAME_MS)
        self.frame()
        self.setFocus()

    def _lay_out(self) -> None:
        link = self.link
        self.groove = GroovePanel(self.studio)
        self.deck = Deck(self.studio)
        self.take_list, self.set_list = TakeList(self.exchange), SetList(link, self.disk)
        self.side = Tabs({"Takes": self.take_list, "Set list": self.set_list})
        self.side.setFixedWidth(212)
        self.setup = SetupPage(link, self.disk, partial(self.turn_to, "train"))
        self.train = TrainPage(link, self.disk, self.go_back)
        self.train.chosen.connect(partial(self.setup.change, "model"))
        self.train.compared.connect(partial(self.listen, ""))
        self.stage = StageView(link, self.go_back)

        self.stage_button = Button("Stage", "", self.toggle_stage, look="quiet")
        describe(self.stage_button, "Stage", "Large type, for the gig.", KEYS["stage"])
        self.setup_button = Button("Set-up", "", self.toggle_setup, look="quiet")
        describe(self.setup_button, "Set-up", "Ports, sounds, drum maps and Live.", KEYS["setup"])
        self.menu_button = Button("Menu", "Open and export.", lambda: None, "menu", "quiet")
        self.menu_button.setMenu(self._menu())
        self.top_bar = TopBar(link, self.stage_button, self.setup_button, self.menu_button)

        playing = column(row(self.groove, self.side, spacing=8), self.deck, spacing=8)
        playing.setStretch(0, 1)
        self.deck.setFixedHeight(196)
        self.middle = QStackedWidget()
        self.middle.addWidget(panel(playing, ""))
        self.middle.addWidget(self.setup)
        self.middle.addWidget(self.train)
        desk = column(self.top_bar, 4, self.middle, self.status)
        desk.setContentsMargins(10, 10, 10, 4)
        self.pages = QStackedLayout(self)
        self.pages.addWidget(panel(desk, ""))
        self.pages.addWidget(self.stage)

    def _menu(self) -> QMenu:
        exchange = self.exchange

        def open_file() -> None:
            ask_for_path(self, "Open a MIDI file", exchange.open, MIDI_FILES)

        def export_midi() -> None:
            name = exchange.file_name(".mid")
            ask_for_path(self, "Export MIDI", exchange.export_midi, MIDI_FILES, name)

        def export_wav() -> None:
            name = exchange.file_name(".wav")
            ask_for_path(self, "Export WAV", exchange.export_wav, "WAV files (*.wav)", name)

        menu = QMenu(self)
        for name, act, label in (
            ("open", open_file, "Open a MIDI file…"),
            ("export_midi", export_midi, "Export MIDI…"),
            ("export_wav", export_wav, "Export WAV…"),
            ("save_preset", self._name_preset, "Save a preset…"),
            ("train", partial(self.turn_to, "train"), "Learn my playing…"),
            ("listen", self.listen, "Listening test…"),
            ("panic", partial(self.link.remote.do, "panic"), "Panic"),
            ("quit", self.close, "Quit"),
        ):
            menu.addAction(bind(self, name, act, label))
        return menu

    def _bind_keys(self) -> None:
        for name in KEYS.keys() & ACTIONS.keys() - {"panic"}:  # which is in the menu
            bind(self, name, partial(self.link.remote.do, name))
        for number, button in enumerate(self.top_bar.modes.buttons.values(), 1):
            bind(self, str(number), button.click)
        self.deck.pads.bind_keys(self)
        bind(self, "setup", self.toggle_setup)
        bind(self, "stage", self.toggle_stage)
        bind(self, "back", self.go_back)

    @property
    def page(self) -> str:
        return "stage" if self.pages.currentIndex() else DESK_PAGES[self.middle.currentIndex()]

    def turn_to(self, page: str) -> None:
        self.pages.setCurrentIndex(int(page == "stage"))
        self.middle.setCurrentIndex(DESK_PAGES.index(page) if page in DESK_PAGES else 0)
        self.setup_button.light(page == "setup")
        self.setFocus()
        self._save_soon()

    def toggle_setup(self) -> None:
        self.turn_to("play" if self.page == "setup" else "setup")

    def toggle_stage(self) -> None:
        self.turn_to("play" if self.page == "stage" else "stage")

    def go_back(self) -> None:
        if self.link.snapshot.learning:
            self.link.remote.learn(None)
        else:
            self.groove.view.select(None)
            self.turn_to("play")

    def listen(self, *models: str) -> None:
        from livegroove.window.listening import open_listening_test

        open_listening_test(self, models)

    def _name_preset(self) -> None:
        self.turn_to("play")
        self.side.turn_to("Set list")
        self.set_list.name.setFocus()

    def frame(self) -> None:
        self.link.poll()
        if self.page == "stage":
            self.stage.frame()
        else:
            self.groove.frame()
            self.status.frame()

    def save(self) -> None:
        self._saving.stop()
        self.memory.layout = {
            "geometry": self.saveGeometry().toBase64().data().decode(),
            "page": self.page,
            "side": self.side.page,
            "knobs": self.deck.tabs.page,
        }
        self.disk.run(partial(write_atomically, memory_path(), packed(self.memory)), lambda _: None)

    def _save_soon(self) -> None:
        if not self._saving.isActive():
            self._saving.start(SAVE_AFTER_MS)

    def _restore_layout(self) -> None:
        layout = self.memory.layout
        if not self.restoreGeometry(QByteArray.fromBase64(layout.get("geometry", "").encode())):
            screen = self.screen()
            self.resize(FIRST_SIZE.boundedTo(screen.availableSize()) if screen else FIRST_SIZE)
        self.side.turn_to(layout.get("side", ""))
        self.deck.tabs.turn_to(layout.get("knobs", ""))
        self.turn_to(layout.get("page", "play"))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._save_soon()

    def moveEvent(self, event: QMoveEvent | None) -> None:
        self._save_soon()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and event.source() is None and _files(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event:
            for path in _files(event):
                self.turn_to("train" if path.is_dir() else "play")
                (self.train if path.is_dir() else self.exchange).open(path)
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def closeEvent(self, event: QCloseEvent | None) -> None:
        """The engine is left to whoever made the Remote."""
        if self.frames.isActive():
            self.frames.stop()
            self.train.close_down()
            self.save()
            self.studio.worker.close()
            self.disk.close()
            self.exchange.close()


def _files(event: QDropEvent) -> list[Path]:
    carried = event.mimeData()
    urls = carried.urls() if carried else []
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
