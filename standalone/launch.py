"""Where the standalone app starts: as the window, as a command, or as one of its own children."""

import io
import multiprocessing
import os
import runpy
import sys
import traceback
from contextlib import redirect_stderr

from livegroove import cli

NO_CONSOLE = "This program has no console. For commands, use livegroove-cli.exe, beside it."


def run_child(module: str, arguments: list[str]) -> None:
    """As `python -m` would. On Windows, an error left to PyInstaller would wait in a dialog."""
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except Exception:
        traceback.print_exc()
        sys.exit(1)


def open_by_double_click() -> None:
    """Nobody is reading stderr, so the reason for a failure goes in a dialog."""
    try:
        with redirect_stderr(io.StringIO()) as said:
            cli.main()
    except SystemExit as ending:
        if ending.code and said.getvalue():
            alert(said.getvalue().splitlines()[-1].removeprefix("livegroove: "))
        raise


def alert(text: str) -> None:
    from PyQt6.QtCore import Qt
    from PyQt6.QtWidgets import QApplication, QMessageBox

    _app = QApplication.instance() or QApplication(["livegroove"])
    box = QMessageBox(QMessageBox.Icon.Warning, "livegroove", text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def main() -> None:
    has_console = sys.stdout is not None
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    multiprocessing.freeze_support()
    from_finder = sys.platform == "darwin" and os.getppid() == 1
    match sys.argv[1:]:
        case ["-P", "-m", module, *arguments] if module.startswith("livegroove."):
            run_child(module, arguments)
        case [] if from_finder or not has_console:
            open_by_double_click()
        case _ if not has_console:
            alert(NO_CONSOLE)
        case _:
            cli.main()


if __name__ == "__main__":
    main()
