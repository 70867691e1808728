"""Sending each hit at its own deadline."""

import heapq
from collections import deque
from collections.abc import Callable
from itertools import count
from math import inf
from threading import Lock

MOST_WAITING = 4096

Send = Callable[[], object]


class Scheduler:
    """Any thread adds; one thread sends, and it touches nothing but this queue and the ports."""

    def __init__(self, clock: Callable[[], float], wake: Callable[[], None] = lambda: None) -> None:
        self.lateness_s: deque[float] = deque(maxlen=1000)  # of the latest hits
        self._clock, self._wake = clock, wake
        self._waiting: list[tuple[float, int, bool, Send]] = []
        self._order = count()
        self._lock = Lock()

    def add(self, time_s: float, send: Send, timed: bool = False) -> None:
        """Only what is `timed`, and added before it is due, counts towards lateness."""
        entry = time_s, next(self._order), timed and time_s > self._clock(), send
        with self._lock:
            if len(self._waiting) < MOST_WAITING:
                heapq.heappush(self._waiting, entry)
            is_first = self._waiting[0] is entry
        if is_first:
            self._wake()

    def next_hit_s(self) -> float:
        with self._lock:
            return min((time_s for time_s, _, timed, _ in self._waiting if timed), default=inf)

    def clear(self) -> None:
        with self._lock:
            self._waiting.clear()

    def send_due(self) -> float:
        """Send all that is due. Returns the next deadline."""
        while True:
            with self._lock:
                if not self._waiting:
                    return inf
                if self._waiting[0][0] > self._clock():
                    return self._waiting[0][0]
                time_s, _, timed, send = heapq.heappop(self._waiting)
            send()
            if timed:
                self.lateness_s.append(self._clock() - time_s)
