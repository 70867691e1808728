"""Teaching livegroove which pad is which drum."""

from dataclasses import replace
from itertools import count

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QHideEvent
from PyQt6.QtWidgets import QGridLayout, QWidget

from livegroove.errors import LivegrooveError
from livegroove.files.maps import load_map, map_names, save_map
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import GENERAL_MIDI, MAPS
from livegroove.stage.snapshot import Snapshot
from livegroove.window.link import Link
from livegroove.window.parts import Button

PIECES = (
    *(Piece.KICK, Piece.SNARE, Piece.CROSS_STICK),
    *(Piece.CLOSED_HAT, Piece.OPEN_HAT, Piece.PEDAL_HAT),
    *(Piece.HIGH_TOM, Piece.MID_TOM, Piece.LOW_TOM),
    *(Piece.CRASH, Piece.RIDE, Piece.RIDE_BELL),
)


def piece_label(piece: Piece) -> str:
    return piece.name.replace("_", " ").capitalize()


class PadLearn(QWidget):
    """Click a drum, then hit its pad. Of a built-in map or a loose file, a copy is changed."""

    learnt = pyqtSignal(str)  # the name of the map that was saved

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link, self.kit, self._chosen = link, GENERAL_MIDI, ""
        self.waiting: Piece | None = None
        self.buttons = {piece: self._button(piece) for piece in PIECES}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for index, button in enumerate(self.buttons.values()):
            grid.addWidget(button, *divmod(index, 3))
            grid.setColumnStretch(index % 3, 1)
        link.updated.connect(self._hear)

    def _button(self, piece: Piece) -> Button:
        tip = "Click, then hit the pad or key that should be this drum."
        name = f"Learn {piece_label(piece)}"
        return Button(name, tip, lambda: self.wait_for(None if self.waiting == piece else piece))

    def show_map(self, name: str) -> None:
        self._chosen = name
        try:
            self.kit = load_map(name)
        except LivegrooveError:  # the engine says so, and falls back in the same way
            self.kit = GENERAL_MIDI
        self.wait_for(None)

    def wait_for(self, waiting: Piece | None) -> None:
        self.waiting = waiting
        for piece, button in self.buttons.items():
            note = self.kit.pads.get(piece, ("none",))[0]
            button.setText("Hit it now" if piece == waiting else f"{piece_label(piece)}  {note}")
            button.light(piece == waiting)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.wait_for(None)

    def _hear(self, new: Snapshot, old: Snapshot) -> None:
        if self.waiting is None or new.last_note is None or new.last_note == old.last_note:
            return
        name = self.kit.name
        if name in MAPS or name != self._chosen:
            names = (f"my-{name}{f'-{n}' if n > 1 else ''}" for n in count(1))
            name = next(free for free in names if free not in map_names())
        kit = replace(self.kit.with_pad(new.last_note.pitch, self.waiting), name=name)
        self.wait_for(None)
        try:
            save_map(kit)
        except LivegrooveError as error:
            self.link.said.emit(str(error), False)
        else:
            self.learnt.emit(name)
