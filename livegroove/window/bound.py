"""Widgets made from the table of controls, kept in step with the engine, with MIDI-learn."""

from PyQt6.QtCore import QPoint, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent
from PyQt6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QFrame, QMenu, QWidget

from livegroove.controls import ACTIONS, CONTROLS, Control
from livegroove.window.knob import Knob
from livegroove.window.link import Link
from livegroove.window.parts import Button, Chooser, describe
from livegroove.window.shortcuts import KEYS

SPELLINGS = {
    "afrocuban": "Afro-Cuban",
    "hiphop": "Hip-hop",
    "middleeastern": "Middle Eastern",
    "neworleans": "New Orleans",
    "midi": "MIDI",
}
DRAG_PX = 3  # for each unit of a number box


def choice_label(choice: str) -> str:
    return SPELLINGS.get(choice, choice.capitalize())


def amount_label(control: Control, amount: float) -> str:
    if not control.unit:
        return f"{amount:.0%}"
    whole = round(amount)
    return f"{whole} {control.unit.removesuffix('s') if whole == 1 else control.unit}"


class NumberBox(QDoubleSpinBox):
    """Drag it up or down, scroll it, or click it and type."""

    chosen = pyqtSignal(float)

    def __init__(self, control: Control) -> None:
        super().__init__()
        self._per_unit = 1 if control.unit else 100
        self.setRange(control.low * self._per_unit, control.high * self._per_unit)
        self.setDecimals(1 if control.unit else 0)
        self.setSuffix(f" {control.unit}" if control.unit else "%")
        self.setKeyboardTracking(False)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        if line := self.lineEdit():
            line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._held_y = self._held_value = 0.0
        self.valueChanged.connect(lambda shown: self.chosen.emit(shown / self._per_unit))

    def show_value(self, value: float) -> None:
        self.blockSignals(True)
        self.setValue(value * self._per_unit)
        self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._held_y, self._held_value = event.position().y(), self.value()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and event.buttons() & Qt.MouseButton.LeftButton:
            units = int((self._held_y - event.position().y()) / DRAG_PX)
            self.setValue(round(self._held_value) + units if units else self._held_value)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            if self.value() == self._held_value:
                self.setFocus()
                self.selectAll()
            else:
                self.clearFocus()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        super().keyPressEvent(event)
        if event and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()  # so that Space and the pads' keys play again


def knob(link: Link, name: str) -> Knob:
    control = CONTROLS[name]
    made = Knob(control, lambda amount: amount_label(control, amount))
    made.chosen.connect(lambda amount: link.set(name, amount))
    link.watch(name, made.show_value)
    adopt(link, made, name)
    return made


def number_box(link: Link, name: str) -> NumberBox:
    made = NumberBox(CONTROLS[name])
    made.chosen.connect(lambda amount: link.set(name, amount))
    link.watch(name, made.show_value)
    adopt(link, made, name)
    return made


def chooser(link: Link, name: str) -> Chooser:
    made = Chooser("", "", [(choice, choice_label(choice)) for choice in CONTROLS[name].choices])
    made.chosen.connect(lambda choice: link.set(name, choice))
    link.watch(name, made.show_value)
    adopt(link, made, name)
    return made


def switch(link: Link, name: str, text: str = "") -> Button:
    """With no text, it reads On or Off."""
    made = Button(text, "", lambda: link.set(name, not link.values[name]))
    link.watch(name, made.light)
    if not text:
        link.watch(name, lambda on: made.setText("On" if on else "Off"))
    adopt(link, made, name)
    return made


def field(link: Link, name: str) -> QWidget:
    """Any control, one line high."""
    kind = CONTROLS[name].kind
    if kind == "choice":
        return chooser(link, name)
    made = switch(link, name) if kind == "switch" else number_box(link, name)
    made.setFixedSize(96, 30)
    return made


def action_button(link: Link, name: str, text: str = "", icon: str = "", look: str = "") -> Button:
    action = ACTIONS[name]
    made = Button(text or action.label, action.help, lambda: link.remote.do(name), icon, look)
    describe(made, action.label, action.help, KEYS.get(name, ""))
    learnable(link, made, f"do/{name}")
    return made


def adopt(link: Link, widget: QWidget, name: str) -> None:
    """Give a widget a control's name, help and MIDI-learn."""
    control = CONTROLS[name]
    describe(widget, control.label, control.help, KEYS.get(name, ""))
    learnable(link, widget, f"set/{name}")


def learn_menu(link: Link, parent: QWidget, target: str) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if link.snapshot.learning == target:
        menu.addAction("Cancel MIDI learn", lambda: link.remote.learn(None))
    else:
        menu.addAction("MIDI learn", lambda: link.remote.learn(target))
    if source := link.snapshot.bindings.get(target):
        menu.addAction(f"Forget {source}", lambda: link.remote.forget(target))
    return menu


def learnable(link: Link, widget: QWidget, target: str) -> None:
    """Offer MIDI-learn on a right click, and outline the widget while it waits."""
    outline = QFrame(widget)
    outline.setObjectName("learning")
    outline.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    outline.hide()

    def open_menu(at: QPoint) -> None:
        learn_menu(link, widget, target).popup(widget.mapToGlobal(at))

    def follow(learning: str | None) -> None:
        outline.setGeometry(widget.rect())
        outline.setVisible(learning == target)

    widget.setToolTip(f"{widget.toolTip()}\nRight-click for MIDI learn.")
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    widget.customContextMenuRequested.connect(open_menu)
    link.learning_changed.connect(follow)
