"""Learn my playing: from a folder, or from takes recorded here, to a model in the engine."""

from collections.abc import Callable
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from PyQt6.QtCore import QUrl, pyqtSignal
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit, QProgressBar, QWidget

from livegroove.errors import how_to_add
from livegroove.files.grooves import write_grooves
from livegroove.files.maps import map_names
from livegroove.files.models import is_name, saved_ns
from livegroove.files.settings import load_settings
from livegroove.stage.keep import new_path
from livegroove.stage.snapshot import Snapshot
from livegroove.window import theme
from livegroove.window.bound import learnable
from livegroove.window.exchange import ask_for_path
from livegroove.window.link import Link
from livegroove.window.parts import (
    STRETCH,
    Button,
    Chooser,
    Item,
    Label,
    caption,
    column,
    describe,
    note,
    panel,
    row,
    title,
)
from livegroove.window.recording import Recording, recordings_folder
from livegroove.window.training import Training
from livegroove.window.worker import Worker

MINUTES = {0.5: "Half a minute", 2.0: "2 minutes", 5.0: "5 minutes", 15.0: "15 minutes"}
INVITATION = (
    "Drop a folder of MIDI takes on the window, or record some to the click. "
    "Twenty minutes of your own beats is plenty."
)
HOLDING_OUT = "One bar in seven is kept from the training, to test the new model on."
BAR_STYLE = f"""
QProgressBar {{ background: {theme.WELL}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {theme.ACCENT}; border-radius: 3px; }}
"""


class TrainPage(QWidget):
    chosen = pyqtSignal(str)  # a new model to play with
    compared = pyqtSignal(str)  # one to listen to beside the shipped model

    def __init__(self, link: Link, disk: Worker, go_back: Callable[[], None]) -> None:
        super().__init__()
        self.link, self.disk = link, disk
        self.folder: Path | None = None
        self.recording: Recording | None = None
        self.reading, self.training = Training(), Training()
        self._usable, self._model = False, ""
        self._lay_out(go_back)
        for job in (self.reading, self.training):
            job.reported.connect(self.report.setPlainText)
        self.reading.done.connect(lambda: self._read("", usable=True))
        self.reading.failed.connect(lambda why: self._read(why, usable=False))
        self.training.advanced.connect(self._advance)
        self.training.done.connect(self._finish)
        self.training.failed.connect(self._fail)
        link.updated.connect(self._follow)
        link.watch("metronome", self._record_if)
        if not find_spec("torch"):
            self.state.setText(f"Training needs torch; {how_to_add('train')}.")

    def _lay_out(self, go_back: Callable[[], None]) -> None:
        self.browse = Button(
            "Choose a folder…",
            "MIDI files that you played to a click.",
            lambda: ask_for_path(self, "Choose a folder of takes", self.open),
        )
        tip = "Plays only a click, on the built-in kit, and saves what you play."
        self.record = Button("Record a take", tip, self.toggle_recording)
        learnable(self.link, self.record, "set/metronome")
        tip = "Uses the takes that were recorded here."
        self.recorded = Button("My recordings", tip, lambda: self.open(recordings_folder()))
        self.source, self.unusable = note(INVITATION), Label(look="fault")
        self.unusable.setWordWrap(True)
        self.kit = Chooser("Drum map", "Which note is which drum in the folder's files.")
        self.kit.setFixedWidth(180)
        self.kit.offer([("gm", "General MIDI")])
        self.kit.chosen.connect(self._report)
        self.reveal = Button("Show the folder", "To remove a bad take.", self._reveal, look="quiet")

        self.name = QLineEdit()
        describe(self.name, "Name", "What the new model is called.")
        self.name.setMaxLength(60)
        self.minutes = Chooser("Time", "The most that the training takes.", MINUTES.items())
        self.minutes.show_value(5.0)
        self.start = Button("Train", "The music plays on meanwhile.", self.toggle_training)
        self.progress = QProgressBar()
        self.progress.setTextVisible(False)
        self.progress.setStyleSheet(BAR_STYLE)
        self.state, self.verdict = note(), Label(HOLDING_OUT)
        self.verdict.setWordWrap(True)
        self.use = Button("Play with it", "Loads the new model.", self._use, look="primary")
        tip = "A blind test against the built-in model."
        self.listen = Button("Compare by ear", tip, lambda: self.compared.emit(self._model))

        self.report = QPlainTextEdit()
        self.report.setReadOnly(True)
        self.report.setFrameShape(QFrame.Shape.NoFrame)
        self.report.setStyleSheet("QPlainTextEdit { background: transparent; }")
        self.report.setPlaceholderText("What can be used of each file, and what is left out.")
        self.report.setAccessibleName("Import report")
        back = Button("Back", "The training carries on.", go_back)

        steps = column(
            _section(
                caption("1  Your playing"),
                row(self.browse, self.record, self.recorded, STRETCH),
                self.source,
                self.unusable,
                row(Label("Drum map"), self.kit, self.reveal, STRETCH),
            ),
            _section(
                caption("2  Train"),
                row(Label("Name"), self.name, self.minutes, self.start),
                self.progress,
                self.state,
            ),
            _section(
                caption("3  Is it closer?"),
                self.verdict,
                row(self.use, self.listen, STRETCH),
                STRETCH,
            ),
            spacing=8,
        )
        steps.setStretch(2, 1)
        layout = row(spacing=8)
        layout.addLayout(steps, 1)
        layout.addWidget(_section(caption("Import report"), self.report), 1)
        self.setLayout(column(row(6, title("Learn my playing"), STRETCH, back), layout, spacing=8))
        self.name.setText(_fresh_name())

    def open(self, folder: Path) -> None:
        if self.training.process:
            self.link.said.emit("It is training; cancel that to use other takes.", False)
            return
        self.folder, own = folder, folder == recordings_folder()
        kit = "gm" if own else load_settings().kit_in
        names = ["gm"] if own else dict.fromkeys([*map_names(), kit])
        self.kit.offer((name, "General MIDI" if name == "gm" else name) for name in names)
        self.kit.show_value(kit)
        self._report()

    def toggle_recording(self) -> None:
        starting = self.recording is None
        self.link.set("metronome", starting)
        if starting != self.link.snapshot.jam.playing:
            self.link.remote.do("play" if starting else "stop")

    def toggle_training(self) -> None:
        name = self.name.text().strip()
        if self.training.process:
            self.training.cancel()
            self._stopped("Cancelled. Nothing was changed.")
        elif not is_name(name):
            self.state.setText("Give the model a name, with no dot, colon or slash.")
        elif saved_ns(name):
            self.state.setText(f"There is a model called {name} already; choose another name.")
        else:
            self._model = ""
            self.training.start(**self._takes(), output=name, minutes=_value(self.minutes))
            self.verdict.setText(HOLDING_OUT)
            self.state.setText("Getting ready…")
            self._refresh()

    def close_down(self) -> None:
        """A take in progress is saved."""
        self.link.set("metronome", False)
        self.reading.cancel()
        self.training.cancel()

    def _takes(self) -> dict[str, object]:
        return {"folder": str(self.folder), "kit_in": _value(self.kit)}

    def _report(self) -> None:
        self._usable = False
        self.report.clear()
        self.unusable.clear()
        self.source.setText(f"Reading {self.folder}…")
        self.reading.start(**self._takes())
        self._refresh()

    def _read(self, why_not: str, usable: bool) -> None:
        self._usable = usable
        self.source.setText(str(self.folder))
        self.unusable.setText(why_not)
        self._refresh()

    def _reveal(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self.folder)))

    def _record_if(self, clicking: bool) -> None:
        """The metronome control decides, so that a footswitch can record too."""
        ended, self.recording = self.recording, Recording(self.link.beat) if clicking else None
        if clicking:
            self.source.setText("Play to the click.")
        elif ended and ended.bars_played:
            groove, folder = ended.groove(), recordings_folder()
            self.disk.run(
                lambda: write_grooves(new_path(folder), groove), lambda _: self.open(folder)
            )
        elif ended:
            self.source.setText("Nothing was heard; choose your kit as the input in Set-up.")
        self._refresh()

    def _follow(self, new: Snapshot, old: Snapshot) -> None:
        if self.recording is None or not new.connected:
            return
        if new.shown == old.shown:
            self.recording.follow(new.jam, self.link.beat)
            self.source.setText(f"Play to the click. Bars so far: {self.recording.bars_played}.")
        if old.connected and (new.shown != old.shown or old.jam.playing > new.jam.playing):
            self.link.set("metronome", False)

    def _advance(self, share: float, left: str) -> None:
        self.progress.setValue(round(100 * share))
        self.state.setText(f"Learning: {left}. You can go back and play.")

    def _finish(self, verdict: str) -> None:
        self._model = self.name.text().strip()
        self.verdict.setText(verdict)
        self.name.setText(_fresh_name())
        self._stopped(f"Saved as {self._model}, which Set-up and every command now offer.")
        self.link.said.emit(f"{self._model} is trained. {verdict.splitlines()[-1]}", True)

    def _fail(self, why: str) -> None:
        self._stopped(why)
        self.link.said.emit(why, False)

    def _stopped(self, words: str) -> None:
        self.state.setText(words)
        self.progress.reset()
        self._refresh()

    def _use(self) -> None:
        self.chosen.emit(self._model)
        self.link.said.emit(f"The drummer is now {self._model}.", True)

    def _refresh(self) -> None:
        busy, recording = self.training.process is not None, self.recording is not None
        self.record.setText("Stop and save" if recording else "Record a take")
        self.record.light(recording)
        self.start.setText("Cancel" if busy else "Train")
        self.start.setEnabled(busy or self._usable)
        for widget in (self.browse, self.recorded, self.name, self.minutes):
            widget.setEnabled(not busy)
        for widget in (self.kit, self.reveal):
            widget.setEnabled(not busy and self.folder is not None)
        self.unusable.setVisible(bool(self.unusable.text()))
        self.recorded.setVisible(recordings_folder().is_dir())
        for button in (self.use, self.listen):
            button.setVisible(bool(self._model))


def _section(*items: Item) -> QFrame:
    return panel(column(*items, spacing=10, margin=16))


def _value(chooser: Chooser) -> object:
    return chooser.choices[chooser.currentIndex()][0]


def _fresh_name() -> str:
    names = (f"me{f'-{number}' * (number > 1)}" for number in count(1))
    return next(name for name in names if not saved_ns(name))
