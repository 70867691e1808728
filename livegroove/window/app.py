"""Opening the window."""

import gc
import signal
import sys
import traceback
from types import TracebackType

from livegroove.stage.remote import Remote


def run() -> int:
    """Show the window until it is closed, which also ends the engine. Returns the exit status."""
    remote = Remote()  # first, so that the engine starts while Qt loads
    try:
        return _show(remote)
    finally:
        remote.close()


def _show(remote: Remote) -> int:
    from PyQt6.QtWidgets import QApplication

    from livegroove.window import theme
    from livegroove.window.main_window import MainWindow

    app = QApplication(["livegroove"])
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
        window.link.said.emit(f"That went wrong in the window ({text}); the drums go on.", False)

    sys.excepthook = report
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: window.close())
    window.show()
    gc.freeze()  # so that a full collection does not cost a frame
    return app.exec()
