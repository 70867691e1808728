"""Nine pads, played by mouse or by the nine keys at the left of the keyboard."""

from functools import partial

from PyQt6.QtCore import QRectF, QSize, Qt, QVariantAnimation, pyqtSignal
from PyQt6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from livegroove.rhythm.drums import Drum
from livegroove.window import theme
from livegroove.window.edits import USUAL_VELOCITY
from livegroove.window.parts import describe
from livegroove.window.shortcuts import bind

LAYOUT = (
    (("Q", Drum.CRASH), ("W", Drum.RIDE), ("E", Drum.OPEN_HAT)),
    (("A", Drum.HIGH_TOM), ("S", Drum.MID_TOM), ("D", Drum.LOW_TOM)),
    (("Z", Drum.KICK), ("X", Drum.SNARE), ("C", Drum.CLOSED_HAT)),
)
SOFT_VELOCITY = 40
FADE_MS = 220


class Pad(QAbstractButton):
    struck = pyqtSignal(object, int)  # drum, velocity

    def __init__(self, drum: Drum, key: str) -> None:
        super().__init__()
        self.drum, self.key = drum, key
        name = theme.drum_name(drum)
        describe(self, f"{name} pad", "Click higher to hit harder; Shift and the key is soft.", key)
        self.setText(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.clicked.connect(lambda: self.struck.emit(drum, USUAL_VELOCITY))  # a screen reader
        self.glow = QVariantAnimation(self)
        self.glow.setDuration(FADE_MS)
        self.glow.setStartValue(0.0)
        self.glow.setEndValue(0.0)
        self.glow.valueChanged.connect(lambda: self.update())

    def flash(self, velocity: int) -> None:
        self.glow.stop()
        self.glow.setStartValue(0.15 + 0.55 * velocity / 127)
        self.glow.start()

    def sizeHint(self) -> QSize:
        return QSize(82, 44)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            depth = min(max(event.position().y() / self.height(), 0), 1)
            self.struck.emit(self.drum, round(127 - depth * (127 - SOFT_VELOCITY)))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        ink, glow = theme.DRUM_COLOURS[self.drum], float(self.glow.currentValue())
        face = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour(ink, 0.2 + glow), 1))
            painter.setBrush(theme.colour(ink, 0.07 + 0.8 * glow))
            painter.drawRoundedRect(face, 7, 7)
            words = face.adjusted(8, 5, -8, -6)
            painter.setFont(theme.font(12))
            painter.setPen(theme.colour(theme.TEXT))
            painter.drawText(words, Qt.AlignmentFlag.AlignBottom, self.text())
            painter.setFont(theme.font(10, bold=True))
            painter.setPen(theme.colour(ink))
            painter.drawText(words, Qt.AlignmentFlag.AlignRight, self.key)


class Pads(QWidget):
    struck = pyqtSignal(object, int)

    def __init__(self) -> None:
        super().__init__()
        self.pads: dict[Drum, Pad] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for y, line in enumerate(LAYOUT):
            for x, (key, drum) in enumerate(line):
                pad = self.pads[drum] = Pad(drum, key)
                pad.struck.connect(self.struck)
                grid.addWidget(pad, y, x)

    def bind_keys(self, window: QWidget) -> None:
        for drum, pad in self.pads.items():
            bind(window, pad.key, partial(self.struck.emit, drum, USUAL_VELOCITY))
            bind(window, f"Shift+{pad.key}", partial(self.struck.emit, drum, SOFT_VELOCITY))
