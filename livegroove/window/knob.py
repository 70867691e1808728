"""A rotary knob."""

from collections.abc import Callable

from PyQt6.QtCore import QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QDial

from livegroove.controls import Control
from livegroove.window import theme

NOTCHES = 1000
SWEEP_DEGREES = 270
FULL_DRAG_PX = 180
TEXT_PX = 38


class Knob(QDial):
    """Drag up or down (finely with Shift), scroll, or use the arrows. A double click resets it."""

    chosen = pyqtSignal(object)

    def __init__(self, control: Control, words: Callable[[float], str]) -> None:
        super().__init__()
        self.control, self.words = control, words
        notches = round(control.high - control.low) if control.kind == "whole" else NOTCHES
        self.setRange(0, notches)
        self.setSingleStep(max(notches // 100, 1))
        self.setPageStep(max(notches // 10, 1))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        self.setMinimumSize(72, 84)
        self.rest = self._notch(float(control.default))
        self.setValue(self.rest)
        self._held_y = self._held_notch = 0.0
        self.actionTriggered.connect(lambda: self.chosen.emit(self.amount))

    @property
    def amount(self) -> float:
        return float(self.control.from_fraction(self.sliderPosition() / self.maximum()))

    def show_value(self, amount: float) -> None:
        if not self.isSliderDown():
            self.setValue(self._notch(amount))

    def _notch(self, amount: float) -> int:
        return round(self.maximum() * self.control.to_fraction(amount))

    def sizeHint(self) -> QSize:
        return QSize(104, 120)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            self._held_y, self._held_notch = event.position().y(), self.value()
            self.setSliderDown(True)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self.isSliderDown():
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            rise_px, self._held_y = self._held_y - event.position().y(), event.position().y()
            notch = self._held_notch + rise_px * self.maximum() / FULL_DRAG_PX / (5 if fine else 1)
            self._held_notch = min(max(notch, 0), self.maximum())
            self.setSliderPosition(round(self._held_notch))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self.setSliderDown(False)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.setSliderPosition(self.rest)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        radius = min(0.37 * self.width(), (self.height() - TEXT_PX) / 2 - 6)
        top = (self.height() - TEXT_PX) / 2 - radius + 2
        ring = QRectF(-radius, -radius, 2 * radius, 2 * radius)
        turn = self.value() / self.maximum()
        ink = theme.colour(theme.ACCENT if self.isEnabled() else theme.FAINT)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, top + radius)
            for colour, start, end in (
                (theme.colour(theme.HOVER), 0.0, 1.0),
                (ink, 0.0, turn),
            ):
                painter.setPen(QPen(colour, 4, cap=Qt.PenCapStyle.RoundCap))
                span = _degrees(start) - _degrees(end)
                painter.drawArc(ring, round(16 * (90 - _degrees(start))), round(16 * span))

            words = QRectF(-self.width() / 2, radius + 3, self.width(), TEXT_PX / 2 - 2)
            painter.setFont(theme.font(13))
            painter.setPen(theme.colour(theme.TEXT if self.isEnabled() else theme.FAINT))
            painter.drawText(words, Qt.AlignmentFlag.AlignCenter, self.control.label)
            painter.setFont(theme.font(11))
            painter.setPen(theme.colour(theme.ACCENT if self.isSliderDown() else theme.MUTED))
            words.translate(0, words.height())
            painter.drawText(words, Qt.AlignmentFlag.AlignCenter, self.words(self.amount))

            cap = radius - 8
            shade = QLinearGradient(0, -cap, 0, cap)
            shade.setColorAt(0, theme.colour(theme.HOVER).lighter(120))
            shade.setColorAt(1, theme.colour(theme.RAISED).darker(110))
            painter.setPen(QPen(theme.colour(theme.MUTED if self.hasFocus() else theme.NIGHT), 1))
            painter.setBrush(shade)
            painter.drawEllipse(QPointF(), cap, cap)
            painter.rotate(_degrees(turn))
            painter.setPen(QPen(theme.colour(theme.TEXT), 2.5, cap=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(0, -0.4 * cap), QPointF(0, -0.8 * cap))


def _degrees(turn: float) -> float:
    """Clockwise from straight up."""
    return SWEEP_DEGREES * (turn - 0.5)
