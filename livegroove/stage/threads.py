"""The engine's threads: each does some work, and sleeps until a deadline or until it is woken."""

import gc
import sys
import time
import traceback
from collections.abc import Callable
from threading import Event, Thread, current_thread

from livegroove.ports.priority import ask_for_real_time, stay_alert

# Waiting on an Event is only as fine as Windows's 16 ms tick, but time.sleep is finer.
COARSE_S = 0.02 if sys.platform == "win32" else 0.0
LONGEST_WAIT_S = 1.0


class Worker:
    """Calls `work`, which returns when to call it next. It outlives any error in the work."""

    def __init__(
        self,
        name: str,
        work: Callable[[], float],
        on_error: Callable[[Exception], None],
        real_time: bool = False,
    ) -> None:
        self._work, self._on_error, self._real_time = work, on_error, real_time
        self._woken = Event()
        self._closed = False
        self._thread = Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Have the work done again. A worker's own doings need no second look."""
        if current_thread() is not self._thread:
            self._woken.set()

    def close(self) -> None:
        self._closed = True
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(1)

    def _run(self) -> None:
        if self._real_time:
            ask_for_real_time()
        while not self._closed:
            self._woken.clear()
            try:
                next_s = self._work()
            except Exception as error:
                traceback.print_exc()
                self._on_error(error)
                next_s = time.perf_counter() + 0.1
            self._wait(min(next_s - time.perf_counter(), LONGEST_WAIT_S))

    def _wait(self, wait_s: float) -> None:
        if wait_s > COARSE_S:
            self._woken.wait(wait_s - COARSE_S)
        elif wait_s > 0:
            time.sleep(min(wait_s, 0.001))


def tune_interpreter() -> None:
    """For a process that is all engine: hand the GIL over quickly, and keep collections short."""
    sys.setswitchinterval(0.0001)
    gc.freeze()
    stay_alert()
