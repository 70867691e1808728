"""The line at the foot of the window."""

from html import escape

from PyQt6.QtCore import QPointF, QSize, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from livegroove.stage.snapshot import Snapshot
from livegroove.window import health, theme
from livegroove.window.health import Reading
from livegroove.window.link import Link
from livegroove.window.parts import Chooser, describe, row

INKS = {"good": theme.GOOD, "idle": theme.FAINT, "warning": theme.ACCENT, "bad": theme.BAD}
NEWS_S = 6.0
BLINK_S = 0.12
TEXT_LEFT_PX = 16


class Lamp(QWidget):
    """A coloured dot and a few words."""

    def __init__(self, name: str, tip: str, size_px: int = 11) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setFont(theme.font(size_px))
        self.reading = Reading("", "idle")

    def show_reading(self, reading: Reading) -> None:
        old, self.reading = self.reading, reading
        if reading != old:
            self.setAccessibleDescription(reading.text)
            self.update()
        if len(reading.text) != len(old.text):
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width_px = metrics.horizontalAdvance(self.reading.text) + TEXT_LEFT_PX + 8
        return QSize(min(width_px, 320), metrics.height() + 6)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        text, level = self.reading
        words = self.rect().adjusted(TEXT_LEFT_PX, 0, 0, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour(theme.MUTED if level in ("good", "idle") else INKS[level]))
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, words.width())
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(INKS[level]))
            painter.drawEllipse(QPointF(7, self.height() / 2), 3, 3)


class StatusBar(QWidget):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.message = Lamp("Status", "What is happening, or why it is silent.", 12)
        self.input = Lamp("Input", "Blinks when a note arrives by MIDI or OSC.")
        self.clock = Lamp("Clock source", "Where tempo and position come from.")
        self.connection = Lamp("Connection", "The engine, and any Live devices.")
        self.timing = Lamp("Timing", "99 of 100 hits are sent no later than this.")
        self.instance = Chooser("Shown", "Which Live device the window shows and controls.")
        self.instance.setSizeAdjustPolicy(Chooser.SizeAdjustPolicy.AdjustToContents)
        self.instance.setStyleSheet("QComboBox { min-height: 20px; }")
        self.instance.hide()
        self.instance.chosen.connect(link.remote.show)
        lamps = (self.input, self.clock, self.connection, self.timing)
        layout = row(4, self.message, self.instance, *lamps, spacing=8)
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)
        self.setFixedHeight(22)
        self._news, self._news_until_s = Reading("", "idle"), 0.0
        link.said.connect(self.say)
        link.updated.connect(self._follow)

    def say(self, text: str, good: bool) -> None:
        self._news = Reading(text, "good" if good else "bad")
        self._news_until_s = self.link.clock() + NEWS_S

    def frame(self) -> None:
        snapshot, values, now_s = self.link.snapshot, self.link.values, self.link.clock()
        message = health.trouble(snapshot, values) or health.activity(snapshot, values)
        if now_s < self._news_until_s:
            message = self._news
        if snapshot.learning:
            message = Reading(
                "Move a knob or press a switch on your controller. Esc cancels.", "warning"
            )
        if message != self.message.reading:
            self.message.show_reading(message)
            self.message.setToolTip(f"<p>{escape(message.text)}</p>")  # whole, if it is cut short
        heard = snapshot.last_note is not None and now_s - snapshot.last_note.at_s < BLINK_S
        self.input.show_reading(Reading("Input", "good" if heard else "idle"))
        self.clock.show_reading(health.clock(snapshot, values))
        self.connection.show_reading(health.connection(snapshot))
        self.timing.show_reading(health.timing(snapshot))

    def _follow(self, new: Snapshot, old: Snapshot) -> None:
        if old.connected and new.connected:
            for status in new.status:
                if status.ok and status not in old.status:
                    self.say(status.text, True)
            if old.learning and not new.learning and old.learning in new.bindings:
                self.say(f"This is worked by {new.bindings[old.learning]}.", True)
        if (new.devices, new.shown) != (old.devices, old.shown):
            self.instance.offer([(None, "Standalone"), *new.devices.items()])
            self.instance.show_value(new.shown)
            self.instance.setVisible(bool(new.devices))
