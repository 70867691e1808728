"""Requests to the device's script, which arrive whole or not at all.

A request and its answer are JSON, cut into parts. The app sends part i of the request, or just
the number i once the request is all there; the script always replies with part i of its answer,
if it has one yet. So the app alone keeps time, and mends any loss by asking again.
"""

import json
import random
import threading
import time
from collections.abc import Sequence
from typing import Any

from livegroove.errors import LivegrooveError
from livegroove.ports.device_protocol import Send

PART_CHARACTERS = 720  # three to a number, which keeps a message under Max's 256 atoms
PARTS_IN_FLIGHT = 8  # too few to overflow a socket or Max's queue
RETRY_S, PATIENCE_S = 0.2, 10.0
CALLS = 2**24  # a number may travel as a 32-bit float


class Script:
    """One thread asks, and another hears."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._replied = threading.Condition()
        self._call = random.randrange(CALLS)  # unlike the last call of an app that has gone
        self._arrived: set[int] = set()
        self._answer: dict[int, str] = {}
        self._answer_count = 0
        self._closed = False

    def ask(self, request: str, **fields: Any) -> Any:
        text = json.dumps({"ask": request, **fields}, separators=(",", ":"))
        parts = [text[at : at + PART_CHARACTERS] for at in range(0, len(text), PART_CHARACTERS)]
        with self._replied:
            self._call = (self._call + 1) % CALLS
            self._arrived, self._answer, self._answer_count = set(), {}, 0
            give_up_s = time.monotonic() + PATIENCE_S
            while not self._answer_count or len(self._answer) < self._answer_count:
                if self._closed or time.monotonic() > give_up_s:
                    raise LivegrooveError("Live did not answer. Look in Max's console for why.")
                if self._exchange(parts):
                    give_up_s = time.monotonic() + PATIENCE_S
            reply = json.loads("".join(self._answer[i] for i in range(self._answer_count)))
        if "error" in reply:
            raise LivegrooveError(reply["error"])
        return reply.get("result")

    def hear(self, numbers: Sequence[float]) -> None:
        call, index, count, *text = map(int, numbers)
        with self._replied:
            if call == self._call:
                self._arrived.add(index)
                self._answer_count = count or self._answer_count
                if 0 <= index < count:
                    self._answer[index] = _to_text(text)
                self._replied.notify()

    def close(self) -> None:
        with self._replied:
            self._closed = True
            self._replied.notify()

    def _exchange(self, parts: list[str]) -> bool:
        """Sends or fetches the next few parts, and says whether any got through."""
        sending = not self._answer_count
        done = self._arrived if sending else self._answer.keys()
        count, before = len(parts) if sending else self._answer_count, len(done)
        flight = [index for index in range(count) if index not in done][:PARTS_IN_FLIGHT]
        for index in flight:
            text = _to_numbers(parts[index]) if sending else []
            self._send("part", [self._call, index, len(parts), *text])
        # Only silence means a loss. Asking again while replies still come would flood a busy Live.
        while self._replied.wait(RETRY_S) and not all(index in done for index in flight):
            pass
        return len(done) > before


def _to_numbers(text: str) -> list[int]:
    codes = iter((text + " " * (-len(text) % 3)).encode("ascii"))
    return [a << 14 | b << 7 | c for a, b, c in zip(codes, codes, codes, strict=True)]


def _to_text(numbers: list[int]) -> str:
    return "".join(chr(number >> shift & 127) for number in numbers for shift in (14, 7, 0))
