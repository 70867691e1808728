"""The bottom of the window: knobs and buttons, the morph pad, and the drum pads."""

from PyQt6.QtWidgets import QBoxLayout, QGridLayout, QWidget

from livegroove.controls import CONTROLS, mute_name
from livegroove.rhythm.drums import Drum, Piece
from livegroove.stage.snapshot import Snapshot
from livegroove.window import bound
from livegroove.window.edits import plain_piece
from livegroove.window.link import Link
from livegroove.window.pads import Pads
from livegroove.window.parts import STRETCH, Button, Tabs, caption, column, panel, row
from livegroove.window.studio import Studio
from livegroove.window.xy_pad import XYPad

FRONT_KNOBS = ("density", "intensity", "swing", "humanize")
ELSEWHERE = ("mode", "style", "tempo", "meter", *map(mute_name, Drum))
# Any other control of a song is one click away, so one added to the table shows by itself.
MORE_KNOBS = tuple(
    name
    for name, control in CONTROLS.items()
    if control.in_presets and name not in (*FRONT_KNOBS, *ELSEWHERE)
)


class Moves(QWidget):
    """Fill, hold and the other things asked of the drummer in mid-song. The one in hand is lit."""

    def __init__(self, link: Link, names: tuple[str, ...], columns: int) -> None:
        super().__init__()
        self.buttons: dict[str, Button] = {name: bound.action_button(link, name) for name in names}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for index, button in enumerate(self.buttons.values()):
            grid.addWidget(button, *divmod(index, columns))
            grid.setColumnStretch(index % columns, 1)
        link.watch("hold", self.buttons["hold"].light)
        link.updated.connect(self._follow)

    def _follow(self, new: Snapshot, old: Snapshot) -> None:
        if new.jam.doing != old.jam.doing:
            for name in ("fill", "break", "ending"):
                self.buttons[name].light(new.jam.doing == name)


class Deck(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self.link = studio, studio.link
        link = self.link
        self.knobs = {name: bound.knob(link, name) for name in (*FRONT_KNOBS, *MORE_KNOBS)}
        self.genre = bound.chooser(link, "style")
        self.genre.setMinimumWidth(150)
        self.moves = Moves(link, ("fill", "hold", "break", "ending", "new", "keep"), 2)
        for button in self.moves.buttons.values():
            button.setFixedSize(104, 38)
        front = self._knob_row(FRONT_KNOBS)
        front.addSpacing(14)
        front.addWidget(self.moves)
        self.tabs = Tabs(
            {"Groove": front, "More": self._knob_row(MORE_KNOBS)},
            STRETCH,
            caption("Style"),
            2,
            self.genre,
        )

        self.xy_pad = XYPad()
        self.xy_pad.moved.connect(studio.morph)
        self.xy_pad.stored.connect(studio.store)
        studio.changed.connect(self._show_corners)
        self._show_corners()
        self.pads = Pads()
        self.pads.struck.connect(self._strike)
        link.updated.connect(self._flash_heard)

        layout = row(spacing=8)
        layout.addWidget(self.tabs, 13)
        layout.addWidget(panel(column(caption("Morph"), self.xy_pad, spacing=8, margin=12)), 5)
        layout.addWidget(panel(column(caption("Pads"), self.pads, spacing=8, margin=12)), 6)
        self.setLayout(layout)

    def _knob_row(self, names: tuple[str, ...]) -> QBoxLayout:
        return row(*(self.knobs[name] for name in names), spacing=0)

    def _show_corners(self) -> None:
        memory = self.studio.memory
        names = [bound.choice_label(corner[0]) if corner else None for corner in memory.corners]
        self.xy_pad.show_corners(names, memory.point)

    def _strike(self, drum: Drum, velocity: int) -> None:
        self.link.remote.pad(Piece(plain_piece(drum)), velocity)
        self.pads.pads[drum].flash(velocity)

    def _flash_heard(self, new: Snapshot, old: Snapshot) -> None:
        heard, before = new.jam.heard, old.jam.heard
        if len(heard) and old.connected:
            for hit in heard[heard.beat > before.beat.max(initial=self.link.beat - 1)]:
                self.pads.pads[hit.piece.drum].flash(hit.velocity)
