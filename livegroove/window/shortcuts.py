"""Every keyboard shortcut but the pads'. Qt reads Ctrl as Command on macOS."""

from collections.abc import Callable

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QWidget

# The engine's actions go by their own names.
KEYS = {
    "play_stop": "Space",
    "fill": "F",
    "hold": "H",
    "new": "N",
    "break": "B",
    "ending": "End",
    "panic": "P",
    "tap": "T",
    "keep": "K",
    "next_preset": "]",
    "previous_preset": "[",
    "loop": "L",
    "rewrite": "R",
    "vary": "V",
    "compare": "O",
    "delete": "Del",
    "select_all": "Ctrl+A",
    "undo": "Ctrl+Z",
    "redo": "Ctrl+Shift+Z",
    "open": "Ctrl+O",
    "export_midi": "Ctrl+E",
    "export_wav": "Ctrl+Shift+E",
    "save_preset": "Ctrl+S",
    "train": "Ctrl+T",
    "listen": "Ctrl+B",
    "setup": "Ctrl+,",
    "stage": "Ctrl+Return",
    "back": "Esc",
    "quit": "Ctrl+Q",
}
ALSO = {"delete": "Backspace", "redo": "Ctrl+Y"}


def bind(window: QWidget, name: str, act: Callable[[], object], label: str = "") -> QAction:
    """Make a shortcut, by its name in KEYS or by its keys, work throughout a window."""
    action = QAction(label, window)
    keys = [KEYS.get(name, name), *([ALSO[name]] if name in ALSO else [])]
    action.setShortcuts([QKeySequence(each) for each in keys])
    action.setAutoRepeat(name in ("undo", "redo"))
    action.triggered.connect(lambda: act())
    window.addAction(action)
    return action
