"""MIDI ports that come back by themselves. Nothing here blocks or raises because of a driver."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from livegroove.ports.children import start_child

RESTART_S = 0.25
DRIVER_DOWN = "The MIDI system stopped answering (did JACK quit?); reconnecting."
NO_DRIVER = "MIDI would not start; run `livegroove doctor` to see why."


@dataclass(frozen=True)
class MidiStatus:
    systems: tuple[str, ...] = ()  # ALSA, JACK, CoreMIDI...
    inputs: tuple[str, ...] = ()  # every port present
    outputs: tuple[str, ...] = ()
    hearing: tuple[str, ...] = ()  # those that are connected
    playing: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


class MidiPorts:
    """Any inputs and one output, each by its name, a part of it, or "virtual".

    `on_message(message, time_s)` is called on a thread of this object's, with the
    time.perf_counter() at which the message arrived. SysEx and active sensing are left out.
    """

    def __init__(
        self,
        on_message: Callable[[bytes, float], None] = lambda message, time_s: None,
        inputs: Sequence[str] = (),
        output: str = "",
    ) -> None:
        self.status = MidiStatus()  # replaced whole, so any thread may read it
        self._on_message = on_message
        self._wishes = {"inputs": list(inputs), "output": output}
        self._serial = 0
        self._sounded: set[tuple[int, int]] = set()
        self._pipe: int | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._answered = False
        self._lock = threading.Lock()
        self._settled = threading.Event()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_driver, name="midi", daemon=True)
        self._thread.start()

    def connect(self, inputs: Sequence[str], output: str) -> None:
        """Change ports; "" is none. A port that is wanted before and after stays open."""
        with self._lock:
            self._wishes = {"inputs": list(inputs), "output": output}
            self._serial += 1
            self._settled.clear()
            self._write(self._wish_line())

    def wait(self, timeout_s: float = 10.0) -> MidiStatus:
        """The status, once the wanted ports have been tried. What is sent sooner may be lost."""
        self._settled.wait(timeout_s)
        return self.status

    def send(self, message: bytes | Sequence[int]) -> None:
        with self._lock:
            if self._answered:
                self._write(bytes(message).hex())
                if message[0] & 0xF0 == 0x90:
                    self._sounded.add((message[0] & 0x0F, message[1]))

    def close(self) -> None:
        """Release every held note, and close the ports."""
        self._closed.set()
        process = self._hang_up()
        self._thread.join(3)
        if process is not None and process.poll() is None:
            process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wish_line(self, **more: object) -> str:
        return json.dumps({**self._wishes, "serial": self._serial, **more})

    def _write(self, line: str) -> None:
        if self._pipe is not None:
            with suppress(OSError):  # full or broken: the driver is about to be replaced
                os.write(self._pipe, line.encode() + b"\n")

    def _hang_up(self) -> subprocess.Popen[bytes] | None:
        with self._lock:
            self._pipe, self._answered = None, False
            if self._process is not None and self._process.stdin is not None:
                self._process.stdin.close()
            return self._process

    def _keep_driver(self) -> None:
        pause_s = RESTART_S
        while not self._closed.is_set():
            with suppress(OSError), _start_driver() as process:
                try:
                    self._listen(process)
                    pause_s = RESTART_S if self._answered else min(2 * pause_s, 8.0)
                finally:
                    self._hang_up()
            if not self._closed.is_set():
                problem = DRIVER_DOWN if self.status.systems else NO_DRIVER
                self.status = replace(self.status, hearing=(), playing=(), problems=(problem,))
            self._settled.set()
            self._closed.wait(pause_s)

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin is not None and process.stdout is not None
        with self._lock:
            self._process, self._pipe = process, process.stdin.fileno()
            if self._closed.is_set():
                return
            # A driver that crashed took with it the knowledge of which notes were held.
            self._write(self._wish_line(held=sorted(self._sounded)))
            if hasattr(os, "set_blocking"):  # not on Windows before Python 3.12
                os.set_blocking(self._pipe, False)
        for line in process.stdout:
            if line.startswith(b"{") and line.endswith(b"\n"):
                fields = json.loads(line)
                with self._lock:
                    serial, self._answered = fields.pop("serial"), True
                    self.status = MidiStatus(**{key: tuple(said) for key, said in fields.items()})
                    if serial == self._serial:
                        self._settled.set()
            elif line[:1].isdigit() and line.endswith(b"\n"):  # C libraries print here too
                time_s, message = line.split()
                self._on_message(bytes.fromhex(message.decode()), float(time_s))


def _start_driver() -> subprocess.Popen[bytes]:
    return start_child("livegroove.ports.midi_driver", subprocess.PIPE, JACK_NO_START_SERVER="1")


def list_ports() -> MidiStatus:
    with MidiPorts() as ports:
        return ports.wait()
