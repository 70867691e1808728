"""Opening the window."""

import gc
import os
import signal
import sys
import traceback
from contextlib import suppress
from types import TracebackType

from PyQt6.QtCore import QLockFile, QtMsgType, qInstallMessageHandler

from livegroove.errors import LivegrooveError
from livegroove.files.folders import settings_folder
from livegroove.stage.remote import Remote

SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
NO_SCREEN = "There is no screen to open the window on; try `livegroove demo` or `livegroove serve`."
NO_QT = (
    "Qt cannot reach the screen or lacks a library; check DISPLAY, and on Debian or Ubuntu install "
    "libegl1, libxcb-cursor0, libxcb-icccm4, libxcb-keysyms1, libxcb-shape0 and libxkbcommon-x11-0."
)


def run() -> int:
    """Show the window until it is closed, which also ends the engine. Returns the exit status."""
    if sys.platform == "linux" and not any(map(os.environ.get, SCREEN_VARIABLES)):
        raise LivegrooveError(NO_SCREEN)
    lock = _only_window()
    remote = Remote()  # before the widgets, so that the engine starts while they load
    try:
        return _show(remote)
    finally:
        remote.close()
        lock.unlock()


def _only_window() -> QLockFile:
    """Two windows would save over each other's takes."""
    with suppress(OSError):
        settings_folder().mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(settings_folder() / "window.lock"))
    lock.setStaleLockTime(0)  # it goes stale only when its process is gone
    if not lock.tryLock() and lock.error() == QLockFile.LockError.LockFailedError:
        raise LivegrooveError("It is open already; switch to its window.")
    return lock


def _show(remote: Remote) -> int:
    try:
        from PyQt6.QtWidgets import QApplication
    except ImportError as error:
        raise LivegrooveError(f"{NO_QT} ({error})") from None
    from livegroove.window import theme
    from livegroove.window.main_window import MainWindow

    def explain(kind: QtMsgType, *_: object) -> None:
        """Qt aborts when it cannot start, so no exception can carry this out."""
        if kind == QtMsgType.QtFatalMsg:
            print(f"livegroove: {NO_QT}", file=sys.stderr, flush=True)
            remote.close()
            os._exit(1)

    qInstallMessageHandler(explain)
    app = QApplication(["livegroove"])
    qInstallMessageHandler(None)
    theme.dress(app)
    window = MainWindow(remote)
    seen: set[str] = set()

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """PyQt would abort on an error in a slot. On stage, carrying on is better."""
        if (text := f"{kind.__name__}: {error}") not in seen:
            seen.add(text)
            traceback.print_exception(kind, error, trace)
        window.link.said.emit(f"Something failed in the window ({text}); the drums go on.", False)

    sys.excepthook = report
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: window.close())
    window.show()
    gc.freeze()  # so that a full collection does not cost a frame
    return app.exec()
