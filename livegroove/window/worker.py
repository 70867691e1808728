"""Slow work, such as the model's or the disk's, kept off the thread that paints."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from PyQt6.QtCore import QObject, Qt, pyqtSignal

from livegroove.errors import LivegrooveError

Result = TypeVar("Result")


class Worker(QObject):
    """Does jobs in turn on one thread, and answers on the window's."""

    failed = pyqtSignal(str)
    idle = pyqtSignal()
    _finished = pyqtSignal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        """No answer comes once the parent is deleted."""
        super().__init__(parent)
        self.jobs = 0
        self._closed = False
        self._thread = ThreadPoolExecutor(1, "window-worker")
        self._finished.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    def run(self, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        if self._closed:
            return
        self.jobs += 1

        def finish(done: Future[Result]) -> None:
            with suppress(RuntimeError):  # deleted meanwhile
                self._finished.emit(done, then)

        self._thread.submit(job).add_done_callback(finish)

    def close(self) -> None:
        """Wait for what was asked, since it may be a file being written."""
        self._closed = True
        self._thread.shutdown()

    def _answer(self, done: Future[Any], then: Callable[[Any], object]) -> None:
        self.jobs -= 1
        try:
            if not self._closed:
                then(done.result())
        except LivegrooveError as error:
            self.failed.emit(str(error))
        finally:
            if not self.jobs:
                self.idle.emit()
