"""Tap tempo."""

from collections import deque

LONGEST_GAP_S = 2.1  # a beat at the slowest tempo


class Taps:
    def __init__(self) -> None:
        self._times_s: deque[float] = deque(maxlen=8)

    def tap(self, now_s: float) -> float | None:
        """The tempo in BPM, once there are three evenly spaced taps."""
        times_s = self._times_s
        if times_s and not 0 < now_s - times_s[-1] < LONGEST_GAP_S:
            times_s.clear()
        if len(times_s) > 1 and not 0.7 < (now_s - times_s[-1]) / self._beat_s() < 1.4:
            self._times_s = times_s = deque([times_s[-1]], times_s.maxlen)
        times_s.append(now_s)
        return 60 / self._beat_s() if len(times_s) > 2 else None

    def _beat_s(self) -> float:
        return (self._times_s[-1] - self._times_s[0]) / (len(self._times_s) - 1)
