"""Small widgets, and short ways to lay them out."""

from collections.abc import Callable, Iterable, Mapping

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from livegroove.window import theme

STRETCH = None  # in a row or column: whatever room is left
Item = QWidget | QLayout | int | None  # an int is a gap in pixels


def key_name(keys: str) -> str:
    """As this system writes it: on macOS, Ctrl+Z is pressed with Command."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def describe(widget: QWidget, name: str, tip: str, keys: str = "") -> None:
    """Name a widget for screen readers and explain it in a tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(f"{tip} ({key_name(keys)})" if keys else tip)


def fill(box: QBoxLayout, items: Iterable[Item], spacing: int, margin: int) -> QBoxLayout:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if isinstance(item, QWidget):
            box.addWidget(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        elif item is STRETCH:
            box.addStretch()
        else:
            box.addSpacing(item)
    return box


def row(*items: Item, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return fill(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return fill(QVBoxLayout(), items, spacing, margin)


def panel(layout: QLayout, look: str = "panel") -> QFrame:
    frame = QFrame()
    frame.setObjectName(look)
    frame.setLayout(layout)
    return frame


class Label(QLabel):
    """Plain text, whatever a port or preset is called, that is cut short rather than push."""

    def __init__(self, text: str = "", look: str = "", elide: bool = False) -> None:
        super().__init__(text)
        self.setObjectName(look)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.elide = elide
        if elide:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if not self.elide:
            super().paintEvent(event)
            return
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def note(text: str = "") -> Label:
    label = Label(text, "hint")
    label.setWordWrap(True)
    return label


def title(text: str) -> Label:
    label = Label(text)
    label.setFont(theme.font(17, bold=True, spacing_px=-0.3))
    return label


def caption(text: str) -> Label:
    label = Label(text.upper(), "caption")
    label.setFont(theme.font(10, bold=True, spacing_px=1.0))
    return label


class Button(QPushButton):
    """Space always starts and stops the music, so Return presses the button that has the focus."""

    def __init__(
        self, name: str, tip: str, act: Callable[[], object], icon: str = "", look: str = ""
    ) -> None:
        super().__init__("" if icon else name)
        self.setObjectName(look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        describe(self, name, tip)
        if icon:
            self.setIcon(theme.icon(icon))
            self.setIconSize(QSize(18, 18))
        self.clicked.connect(lambda: act())

    def light(self, on: bool) -> None:
        self.setCheckable(True)
        self.setChecked(on)

    def nextCheckState(self) -> None:
        """A click only asks. The button is lit by what then happens."""

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class Segments(QFrame):
    """A few choices side by side."""

    chosen = pyqtSignal(object)

    def __init__(self, choices: Iterable[tuple[object, str, str]]) -> None:
        """Each choice is its value, its label and its tooltip."""
        super().__init__()
        self.setObjectName("segments")
        self.buttons = {value: self._button(value, name, tip) for value, name, tip in choices}
        self.setLayout(row(*self.buttons.values(), spacing=0, margin=2))

    def _button(self, value: object, name: str, tip: str) -> Button:
        return Button(name, tip, lambda: self.chosen.emit(value), look="segment")

    def show_value(self, value: object) -> None:
        for each, button in self.buttons.items():
            button.light(each == value)


class Chooser(QComboBox):
    """A drop-down list that reports only what the user chooses."""

    chosen = pyqtSignal(object)

    def __init__(self, name: str, tip: str, choices: Iterable[tuple[object, str]] = ()) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setView(QListView())  # the default view ignores the style sheet
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # else it would take the pads' keys
        self.choices: list[tuple[object, str]] = []
        self.offer(choices)
        self.activated.connect(lambda index: self.chosen.emit(self.choices[index][0]))

    def offer(self, choices: Iterable[tuple[object, str]]) -> None:
        choices = list(choices)
        if choices != self.choices:
            self.choices = choices
            self.clear()
            self.addItems([label for _, label in choices])

    def show_value(self, value: object) -> None:
        values = [each for each, _ in self.choices]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Scrolling a page must not change a port that passes under the pointer."""
        if event:
            event.ignore()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            left, top = self.width() - 24, self.height() // 2 - 9
            theme.icon("down", theme.MUTED).paint(painter, left, top, 18, 18)


class Tabs(QFrame):
    """A panel that shows one of a few pages."""

    turned = pyqtSignal()

    def __init__(self, pages: Mapping[str, QWidget | QLayout], *beside: Item) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.names = list(pages)
        self.segments = Segments((name, name, f"Shows {name.lower()}.") for name in pages)
        self.stack = QStackedWidget()
        for page in pages.values():
            self.stack.addWidget(panel(page, "") if isinstance(page, QLayout) else page)
        self.setLayout(column(row(self.segments, *beside), self.stack, spacing=8, margin=10))
        self.segments.chosen.connect(self.turn_to)
        self.turn_to(self.names[0])

    @property
    def page(self) -> str:
        return self.names[self.stack.currentIndex()]

    def turn_to(self, name: str) -> None:
        if name in self.names:
            self.stack.setCurrentIndex(self.names.index(name))
            self.segments.show_value(name)
            self.turned.emit()
