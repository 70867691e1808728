"""The history of takes. Click one to hear it, or drag it out as a MIDI file."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QDrag, QIcon, QPainter, QPaintEvent
from PyQt6.QtWidgets import QListWidget, QListWidgetItem

from livegroove.errors import LivegrooveError
from livegroove.window import drawing, theme
from livegroove.window.exchange import Exchange
from livegroove.window.parts import describe
from livegroove.window.takes import KeptTake

THUMBNAIL = QSize(80, 36)


class HintedList(QListWidget):
    """A list that says what it is for while it is empty."""

    def __init__(self, name: str, tip: str, hint: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.hint = hint
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setFont(theme.font(12))
                painter.setPen(theme.colour(theme.MUTED))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(14, 0, -14, 0), flags, self.hint)


class TakeList(HintedList):
    def __init__(self, exchange: Exchange) -> None:
        super().__init__(
            "Takes",
            "Click a take to hear it, or drag it to your DAW or the desktop.",
            "Each rewrite is kept here, to hear again or drag to your DAW.\n\n"
            "Drop a MIDI file on the window to work on it.",
        )
        self.exchange, self.studio = exchange, exchange.studio
        self.rows: list[KeptTake] = []  # newest first
        self._icons: dict[KeptTake, QIcon] = {}
        self.setIconSize(THUMBNAIL)
        self.setDragEnabled(True)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: self.studio.choose(self.rows[self.row(item)]))
        self.studio.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        takes = self.studio.takes
        if self.rows != takes.listed[::-1]:
            self.rows = takes.listed[::-1]
            self._icons = {take: self._icons.get(take) or self._icon(take) for take in self.rows}
            self.clear()
            for take, icon in self._icons.items():
                self.addItem(QListWidgetItem(icon, f" {take.number}  {take.name}"))
        self.setCurrentRow(self.rows.index(takes.trail[-1]) if self.studio.loop else -1)

    def _icon(self, take: KeptTake) -> QIcon:
        size, ratio = THUMBNAIL, self.devicePixelRatioF()
        image = drawing.thumbnail(take.groove, size.width(), size.height(), ratio)
        icon = QIcon(image)
        icon.addPixmap(image, QIcon.Mode.Selected)
        return icon

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        take, drag = self.rows[self.currentRow()], QDrag(self)
        try:
            drag.setMimeData(self.exchange.dragged(take))
        except LivegrooveError as error:
            self.studio.link.said.emit(str(error), False)
            return
        drag.setPixmap(self._icons[take].pixmap(THUMBNAIL))
        drag.exec(Qt.DropAction.CopyAction)
        self._fill()
