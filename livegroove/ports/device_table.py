"""The app's mirror of the device's two tables, which it keeps true over a lossy link."""

from collections.abc import Mapping
from itertools import count

from livegroove.ports.device_protocol import Send, Table

Key = tuple[Table, int]
Entry = tuple[int, ...]

RESEND_S = 0.05
SERIALS = 2**24  # a number may travel as a 32-bit float


class TableMirror:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._serials = count()
        self._entries: dict[Key, Entry] = {}
        self._unconfirmed: dict[Key, tuple[int, float]] = {}  # its serial, and when it was sent

    def update(self, wanted: Mapping[Key, Entry], now_s: float, rush: bool = False) -> None:
        """Sends what differs, and again what went unconfirmed.

        With `rush`, a new hit that Live has only just passed is played as it arrives.
        """
        before, self._entries = self._entries, dict(wanted)
        overdue = {key for key, sent in self._unconfirmed.items() if now_s - sent[1] >= RESEND_S}
        # Removals go first, so that a hit that has moved is never there twice.
        for key in (*(before.keys() | overdue) - wanted.keys(), *wanted):
            if key in overdue or before.get(key) != wanted.get(key):
                table, place = key
                # Only on its first sending: a second might play it twice.
                if rush and table == Table.HITS and key in wanted and key not in before:
                    table = Table.RUSHED_HITS
                serial = next(self._serials) % SERIALS
                self._unconfirmed[key] = serial, now_s
                self._send("put", [serial, table.value, place, *wanted.get(key, ())])

    def confirm(self, serial: int) -> None:
        self._unconfirmed = {k: sent for k, sent in self._unconfirmed.items() if sent[0] != serial}

    def emptied(self) -> None:
        """The device has cleared its tables."""
        self._entries, self._unconfirmed = {}, {}
