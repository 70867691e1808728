"""Telling our own notes, sent back by a synth's thru or a loopback port, from the player's."""

import threading
from collections import deque

WINDOW_S = 0.08  # the longest way round
SURE_AFTER = 4  # returns among the latest notes sent, before the status says so


class Echo:
    """An echo has our pitch and our very velocity, soon after us, on any channel.

    A player who strikes the same drum with us has the same velocity too about once in fifty, and
    must still be heard. So a match counts only while most of what was sent has come back, or
    before enough has been sent to know.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, int, int]] = deque(maxlen=256)
        self._came_back: deque[bool] = deque(maxlen=8)
        self._lock = threading.Lock()

    @property
    def looping(self) -> bool:
        """Whether the output is being fed to the input."""
        return sum(self._came_back.copy()) >= SURE_AFTER

    def sent(self, pitch: int, velocity: int, time_s: float) -> None:
        """Call it just before the note leaves, since an echo can be quick."""
        with self._lock:
            self._expire(time_s - 1.0)  # notes that were stamped in time may be handled late
            self._waiting.append((time_s, pitch, velocity))

    def is_echo(self, pitch: int, velocity: int, time_s: float) -> bool:
        with self._lock:
            self._expire(time_s - WINDOW_S)
            for note in self._waiting:
                if note[1:] == (pitch, velocity) and note[0] <= time_s:
                    self._waiting.remove(note)
                    self._came_back.append(True)
                    return 2 * sum(self._came_back) >= len(self._came_back) or self._run_of(2)
            return False

    def _run_of(self, count: int) -> bool:
        return all(list(self._came_back)[-count:])

    def _expire(self, before_s: float) -> None:
        while self._waiting and self._waiting[0][0] < before_s:
            self._waiting.popleft()
            self._came_back.append(False)
