"""Presets, in the order of the set."""

from collections.abc import Callable

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QAbstractItemView, QLineEdit, QListWidgetItem, QMessageBox, QWidget

from livegroove.files import presets
from livegroove.files.stored import plain_name
from livegroove.stage.snapshot import Snapshot
from livegroove.window.bound import learn_menu
from livegroove.window.link import Link
from livegroove.window.parts import Button, column, describe, row
from livegroove.window.take_list import HintedList
from livegroove.window.worker import Worker

NAME = Qt.ItemDataRole.UserRole


def preset_name(snapshot: Snapshot) -> str:
    """The preset last recalled, if it is still in the set list."""
    number = snapshot.preset
    return snapshot.presets[number - 1] if number and number <= len(snapshot.presets) else ""


class SetList(QWidget):
    def __init__(self, link: Link, disk: Worker) -> None:
        super().__init__()
        self.link, self.disk = link, disk
        self.songs = HintedList(
            "Set list",
            "Click to recall at the next bar, drag to reorder, right-click for more.",
            "Set the knobs for a song, type its name below and save it.",
        )
        self.songs.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.songs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.name = QLineEdit()
        self.name.setPlaceholderText("Song name")
        self.name.setMaxLength(60)
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus | Qt.FocusPolicy.TabFocus)
        describe(self.name, "Preset name", "The name to save the present controls under.")
        self.save = Button("Save", "Saves the present controls as a preset.", self._save_named)
        self.setLayout(column(self.songs, row(self.name, self.save)))

        self.name.returnPressed.connect(self._save_named)
        for signal in (self.songs.itemClicked, self.songs.itemActivated):
            signal.connect(lambda item: link.remote.do("preset", self.songs.row(item) + 1))
        self.songs.customContextMenuRequested.connect(self._open_menu)
        if model := self.songs.model():
            model.rowsMoved.connect(self._save_order)
        link.updated.connect(self._follow)

    def _follow(self, new: Snapshot, old: Snapshot) -> None:
        if new.presets != old.presets:
            self.songs.clear()
            for number, name in enumerate(new.presets, 1):
                item = QListWidgetItem(f"{number}  {name}")
                item.setData(NAME, name)
                self.songs.addItem(item)
        if (new.presets, new.preset) != (old.presets, old.preset):
            self.songs.setCurrentRow((new.preset or 0) - 1)

    def _save_named(self) -> None:
        name = self.name.text().strip()
        if not name:
            self.link.said.emit("Type a name for the preset.", False)
            self.name.setFocus()
            return
        self.name.clear()
        self.name.clearFocus()
        if plain_name(name) in map(plain_name, self.link.snapshot.presets):
            self._confirm(f"Replace the preset {name}?", lambda: self._store(name))
        else:
            self._store(name)

    def _store(self, name: str) -> None:
        values = dict(self.link.values)
        self._write(lambda: presets.save_preset(name, values), f"Saved the preset {name}.")

    def _save_order(self) -> None:
        items = map(self.songs.item, range(self.songs.count()))
        names = [item.data(NAME) for item in items if item]
        self._write(lambda: presets.save_set_list(names), "Saved the set list.")

    def _open_menu(self, at: QPoint) -> None:
        if item := self.songs.itemAt(at):
            name = item.data(NAME)

            def delete() -> None:
                self._write(lambda: presets.delete_preset(name), f"Deleted the preset {name}.")

            menu = learn_menu(self.link, self, f"do/preset/{self.songs.row(item) + 1}")
            menu.addSeparator()
            menu.addAction("Replace with the present controls", lambda: self._store(name))
            menu.addAction("Delete", lambda: self._confirm(f"Delete the preset {name}?", delete))
            menu.popup(self.songs.mapToGlobal(at))

    def _confirm(self, question: str, act: Callable[[], None]) -> None:
        buttons = QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel
        box = QMessageBox(QMessageBox.Icon.NoIcon, "livegroove", question, buttons, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.accepted.connect(act)
        box.finished.connect(box.deleteLater)
        box.open()

    def _write(self, job: Callable[[], object], news: str) -> None:
        def done(_: object) -> None:
            self.link.remote.reload()
            self.link.said.emit(news, True)

        self.disk.run(job, done)
