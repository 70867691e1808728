"""The listening test's first page: what to compare, and the tests that are saved."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QListWidgetItem, QMenu, QWidget

from livegroove.errors import LivegrooveError
from livegroove.files.models import SUFFIX, model_names
from livegroove.listening.sources import BUILT_IN, Source, joined, model_source, sources_at
from livegroove.listening.survey import Survey, load_survey, saved_surveys
from livegroove.window import theme
from livegroove.window.exchange import ask_for_path
from livegroove.window.parts import (
    STRETCH,
    Button,
    Label,
    Segments,
    caption,
    column,
    note,
    panel,
    row,
)
from livegroove.window.take_list import HintedList
from livegroove.window.worker import Worker

TASKS = {
    "grooves": "Each model writes a groove of its own, in the same style and tempo.",
    "feel": "Each model plays the same notes, so only timing and dynamics differ.",
}
LENGTHS = (15, 30, 60)
MOST_LISTED = 50
PATH = Qt.ItemDataRole.UserRole


class SourcesPage(QWidget):
    started = pyqtSignal(object)  # a new Survey
    opened = pyqtSignal(object)  # the Path of a saved one
    changed = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.worker = worker
        self.chosen: tuple[Source, ...] = ()
        self.task, self.length = "grooves", LENGTHS[0]
        self.rows = column(spacing=4)
        self.add_model = Button("Add a model", "The built-in drummer, or yours.", lambda: None)
        self.models = QMenu(self)
        self.models.aboutToShow.connect(self._list_models)
        self.add_model.setMenu(self.models)
        ask_for_folder = partial(ask_for_path, self, "A folder of MIDI files", self.add_path)
        add_folder = Button("Add a folder…", "Real playing, or samples, as MIDI.", ask_for_folder)
        self.tasks = Segments((task, task.capitalize(), tip) for task, tip in TASKS.items())
        self.tasks.chosen.connect(partial(self._set, "task"))
        self.task_help = Label("", "hint", elide=True)
        self.lengths = Segments((n, str(n), f"Hear {n} pairs.") for n in LENGTHS)
        self.lengths.chosen.connect(partial(self._set, "length"))
        self.start = Button("Start", "Plays the first pair.", self._start)
        self.start.setFixedSize(120, 34)
        self.earlier = HintedList(
            "Saved tests",
            "Click a test to carry on, or to see its results.",
            "Every answer is saved here, so you can stop and carry on later.",
        )
        self.earlier.setFont(theme.font(12))
        for signal in (self.earlier.itemClicked, self.earlier.itemActivated):
            signal.connect(lambda item: self.opened.emit(item.data(PATH)))

        about = note(
            "You hear two at a time, without their names, and choose the one that you like better. "
            "Add two or more models or folders of MIDI files, or drop them here."
        )
        settings = row(
            column(caption("Compare"), self.tasks),
            column(caption("Pairs"), self.lengths),
            STRETCH,
            spacing=20,
        )
        settings.addWidget(self.start, alignment=Qt.AlignmentFlag.AlignBottom)
        adding = row(self.add_model, add_folder, STRETCH)
        new = column(caption("Sources"), about, self.rows, adding, STRETCH, spacing=10, margin=16)
        new.addLayout(column(settings, self.task_help, spacing=8))
        saved = panel(column(caption("Saved tests"), self.earlier, spacing=10, margin=16))
        saved.setFixedWidth(280)
        self.setLayout(row(panel(new), saved, spacing=8))
        self._set("chosen", ())
        self.offer([""])

    def offer(self, models: Sequence[str]) -> None:
        self.worker.run(lambda: joined((), map(model_source, models)), partial(self._set, "chosen"))

    def add_path(self, path: Path) -> None:
        self._add(partial(sources_at, path))

    def list_earlier(self) -> None:
        def show(found: list[tuple[Path, str]]) -> None:
            self.earlier.clear()
            for path, text in found:
                item = QListWidgetItem(text)
                item.setData(PATH, path)
                self.earlier.addItem(item)

        self.worker.run(lambda: [(p, _summary(p)) for p in saved_surveys()[:MOST_LISTED]], show)

    def _add(self, find: Callable[[], list[Source]]) -> None:
        self.worker.run(find, lambda new: self._set("chosen", joined(self.chosen, new)))

    def _add_model(self, name: str) -> None:
        self._add(lambda: [model_source(name)])

    def _list_models(self) -> None:
        self.models.clear()
        for name in ("", *model_names()):
            add = partial(self._add_model, name)
            self.models.addAction(name.replace("&", "&&") or BUILT_IN, add)
        browse = partial(ask_for_path, self, "A model", self.add_path, f"Models (*{SUFFIX})")
        self.models.addAction("Choose a file…", browse)

    def _start(self) -> None:
        if len(self.chosen) < 2:
            self.failed.emit("Add at least two sources to compare.")
        else:
            self.started.emit(Survey(self.chosen, self.task, self.length))

    def _set(self, name: str, value: object) -> None:
        setattr(self, name, value)
        while (old := self.rows.takeAt(0)) and (widget := old.widget()):
            widget.hide()
            widget.deleteLater()
        for source in self.chosen:
            self.rows.addWidget(self._row(source))
        has_model = any(source.kind == "model" for source in self.chosen)
        self.tasks.show_value(self.task if has_model else None)
        self.tasks.setEnabled(has_model)
        self.task_help.setText(TASKS[self.task] if has_model else "Files are played as they are.")
        self.lengths.show_value(self.length)
        self.start.light(len(self.chosen) > 1)
        self.changed.emit()

    def _row(self, source: Source) -> QWidget:
        def remove() -> None:
            self._set("chosen", tuple(each for each in self.chosen if each != source))

        kind, name = caption(source.kind), Label(source.name, elide=True)
        kind.setFixedWidth(56)
        place = Label("" if source.place == source.name else source.place, "hint", elide=True)
        cross = Button(f"Remove {source.name}", "Takes it out.", remove, "close", "quiet")
        layout = row(10, kind, name, place, cross, margin=2)
        layout.setStretchFactor(name, 2)
        layout.setStretchFactor(place, 3)
        return panel(layout, "segments")


def _summary(path: Path) -> str:
    try:
        survey = load_survey(path)
    except LivegrooveError:
        return f"Cannot be read\n{path.stem}"
    state = "finished" if survey.finished else f"{len(survey.answers)} of {survey.planned}"
    return f"{', '.join(source.name for source in survey.sources)}\n{path.stem[:16]}  ·  {state}"
