"""Ableton Link. It multicasts on the local network, so it exists only while it is the clock."""

import asyncio
import time
from typing import Any

from livegroove.errors import LivegrooveError, how_to_add
from livegroove.live.timeline import Timeline


class Link:
    """Shares tempo, the place in the bar, and start and stop. No call waits."""

    def __init__(self, bpm: float = 120.0) -> None:
        try:
            import aalink
        except ImportError:
            raise LivegrooveError(f"Ableton Link is not installed; {how_to_add('link')}") from None

        async def join() -> Any:  # aalink wants a running loop, though nothing is awaited
            return aalink.Link(bpm)

        self._loop = asyncio.new_event_loop()
        self._link = self._loop.run_until_complete(join())
        self._link.start_stop_sync_enabled = True
        self._link.enabled = True
        self._running = False

    @property
    def peers(self) -> int:
        return int(self._link.num_peers)

    def timeline(self, bar_beats: float = 4.0) -> Timeline:
        """Where the session is. After a start, beat 0 is the session's next bar line."""
        link = self._link
        if link.quantum != bar_beats:
            link.quantum = bar_beats
        running = bool(link.playing)
        if running and not self._running:
            link.request_beat_at_start_playing_time(0)
        self._running = running
        # The beat is read between two readings of our clock, and the quickest of three counts.
        before_s, beat, after_s = min(
            ((time.perf_counter(), link.beat, time.perf_counter()) for _ in range(3)),
            key=lambda reading: reading[2] - reading[0],
        )
        return Timeline(link.tempo, beat if running else 0.0, (before_s + after_s) / 2, running)

    def set_tempo(self, bpm: float) -> None:
        self._link.tempo = bpm

    def play(self, bar_beats: float = 4.0) -> None:
        self._link.quantum = bar_beats
        self._link.playing = True

    def stop(self) -> None:
        self._link.playing = False

    def close(self) -> None:
        self._link.enabled = False
        self._loop.close()
