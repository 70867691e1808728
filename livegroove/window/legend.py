"""The key to the groove view's marks."""

from PyQt6.QtCore import QPointF, QSize
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from livegroove.rhythm.drums import Drum
from livegroove.window import drawing, theme
from livegroove.window.page import Look
from livegroove.window.parts import describe

ENTRIES = ((Look.PLAYED, "Played"), (Look.COMING, "Coming"), (Look.HEARD, "You"))
ENTRY_PX = 70


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        tip = "Taller is louder. A diamond is a cross-stick, a pedal hi-hat or a ride bell."
        describe(self, "Key to the marks", tip)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(ENTRY_PX * len(ENTRIES) - 20, 20)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(11))
            painter.setPen(theme.colour(theme.MUTED))
            painter.translate(6, self.height() / 2)
            for look, words in ENTRIES:
                path, brush = drawing.picture(Drum.CLOSED_HAT, False, look, 6.0, 4.0)[-1]
                painter.fillPath(path, brush)
                painter.drawText(QPointF(10, 4), words)
                painter.translate(ENTRY_PX, 0)
