"""The square that morphs among four stored grooves."""

from collections.abc import Sequence

from PyQt6.QtCore import QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QRadialGradient
from PyQt6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from livegroove.rhythm.drums import Drum
from livegroove.window import theme
from livegroove.window.edits import corner_weights
from livegroove.window.parts import Button, describe

CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))
INKS = [theme.DRUM_COLOURS[d] for d in (Drum.KICK, Drum.CLOSED_HAT, Drum.MID_TOM, Drum.SNARE)]
INSET_X_PX, INSET_Y_PX = 18, 34  # the puck's range, clear of the corners' buttons
ARROWS = {
    Qt.Key.Key_Left: (-0.1, 0.0),
    Qt.Key.Key_Right: (0.1, 0.0),
    Qt.Key.Key_Up: (0.0, -0.1),
    Qt.Key.Key_Down: (0.0, 0.1),
}


class XYPad(QWidget):
    moved = pyqtSignal(float, float)  # from 0 to 1, rightwards and downwards
    stored = pyqtSignal(int)  # a corner is to take the present groove

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Morph pad", "Drag to morph among the four grooves in the corners.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.point = (0.0, 0.0)
        self.corners = [self._corner(index) for index in range(4)]
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 4, 4, 4)
        flag = Qt.AlignmentFlag
        for button, (x, y) in zip(self.corners, CORNERS, strict=True):
            sides = (flag.AlignLeft, flag.AlignRight)[x] | (flag.AlignTop, flag.AlignBottom)[y]
            grid.addWidget(button, y, x, sides)

    def _corner(self, index: int) -> Button:
        tip = "Store the present groove in this corner."
        button = Button(f"Corner {index + 1}", tip, lambda: self.stored.emit(index), look="quiet")
        button.setFont(theme.font(11))
        button.setStyleSheet(f"QPushButton#quiet {{ color: {INKS[index]}; min-height: 20px; }}")
        return button

    def show_corners(self, names: Sequence[str | None], point: tuple[float, float]) -> None:
        for button, name in zip(self.corners, names, strict=True):
            shown = button.fontMetrics().elidedText(
                name or "+ Store", Qt.TextElideMode.ElideRight, 84
            )
            button.setText(shown.replace("&", "&&"))
        self.point = point
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(230, 140)

    def _range(self) -> QRectF:
        return QRectF(self.rect()).adjusted(INSET_X_PX, INSET_Y_PX, -INSET_X_PX, -INSET_Y_PX)

    def _move_to(self, x: float, y: float) -> None:
        self.point = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
        self.update()
        self.moved.emit(*self.point)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and event.buttons() & Qt.MouseButton.LeftButton:
            area = self._range()
            at = event.position() - area.topLeft()
            self._move_to(at.x() / area.width(), at.y() / area.height())

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in ARROWS:
            right, down = ARROWS[Qt.Key(event.key())]
            self._move_to(self.point[0] + right, self.point[1] + down)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        face, area = QRectF(self.rect()), self._range()
        x, y = self.point
        puck = area.topLeft() + QPointF(x * area.width(), y * area.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(theme.WELL))
            painter.drawRoundedRect(face, 7, 7)
            for (right, down), ink, weight in zip(CORNERS, INKS, corner_weights(x, y), strict=True):
                light = QRadialGradient(right * face.width(), down * face.height(), face.height())
                light.setColorAt(0, theme.colour(ink, 0.12 + 0.33 * weight))
                light.setColorAt(1, theme.colour(ink, 0))
                painter.setBrush(light)
                painter.drawRoundedRect(face, 7, 7)
            painter.setPen(QPen(theme.colour(theme.TEXT, 0.16), 1))
            painter.drawLine(QPointF(puck.x(), 0), QPointF(puck.x(), face.height()))
            painter.drawLine(QPointF(0, puck.y()), QPointF(face.width(), puck.y()))
            painter.setPen(QPen(theme.colour(theme.TEXT, 0.6 if self.hasFocus() else 0.18), 8))
            painter.setBrush(theme.colour(theme.TEXT))
            painter.drawEllipse(puck, 7, 7)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawEllipse(puck, 6, 6)
