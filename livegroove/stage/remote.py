"""The window's end of the engine: it starts the process, watches it, and restarts it."""

import json
import os
import signal
import subprocess
from collections import deque
from contextlib import suppress
from dataclasses import replace
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from threading import Event, Thread
from typing import Any

from livegroove.errors import LivegrooveError
from livegroove.files.folders import settings_folder
from livegroove.live.view import JamView
from livegroove.ports.children import start_child
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.stage.snapshot import Snapshot, Status

HUNG_S = 8.0  # it reports five times a second
STARTING = Status("engine", "Starting the engine.")
RESTARTING = Status("engine", "The engine stopped; restarting it.", ok=False)


def address_file() -> Path:
    return settings_folder() / "engine.json"


class Remote:
    """No method but `close` waits. What is asked while the engine is down is done on its return."""

    def __init__(self) -> None:
        self.snapshot = Snapshot(status=(STARTING,))  # replaced whole
        self._commands: deque[tuple[Any, ...]] = deque(maxlen=512)
        self._asked, self._closing = Event(), Event()
        self._own_jam: JamView | None = None  # these two are what a new engine resumes
        self._own_loop: Groove | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._watcher = Thread(target=self._watch, name="engine", daemon=True)
        self._watcher.start()

    def set(self, name: str, value: object) -> None:
        self._ask("set", name, value)

    def do(self, action: str, number: int | None = None) -> None:
        self._ask("do", action, number)

    def pad(self, piece: Piece, velocity: int) -> None:
        """Sound a drum, and hear it as the player's."""
        if self.snapshot.connected:
            self._ask("pad", piece, velocity)

    def loop(self, groove: Groove | None, first_bar: int | None = None) -> None:
        """Play a groove round and round as it is, from the next beat; None goes back to the mode.

        `first_bar` is the serial of a bar on which it starts. Without one it keeps its place.
        """
        if self.snapshot.shown is None:
            self._own_loop = groove
        self._ask("loop", groove, first_bar)

    def learn(self, target: str | None) -> None:
        """Bind the next knob or switch to a target such as "set/density" or "do/fill"."""
        self._ask("learn", target)

    def forget(self, target: str) -> None:
        self._ask("forget", target)

    def reload(self) -> None:
        """Have the engine read the saved settings, maps and presets again."""
        self._ask("reload")

    def show(self, device: int | None) -> None:
        self._ask("show", device)

    def close(self) -> None:
        """End the engine, unless another window has it too."""
        self._closing.set()
        self._ask("quit")
        self._watcher.join(HUNG_S)

    def _ask(self, *command: Any) -> None:
        self._commands.append(command)
        self._asked.set()

    def _watch(self) -> None:
        pause_s = 0.0
        while not self._closing.wait(pause_s):
            status, pause_s = RESTARTING, min(2 * pause_s + 0.1, 4.0)
            try:
                with self._attach() or self._launch() as engine:
                    self._converse(engine)
            except LivegrooveError as error:
                status = Status("engine", f"The engine cannot start: {error}", ok=False)
            except (OSError, EOFError, AuthenticationError):
                pause_s = 0.0 if self.snapshot.connected else pause_s
            self.snapshot = replace(self.snapshot, connected=False, status=(status,))
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1.0)

    def _attach(self) -> Connection | None:
        """An engine that outlived its window."""
        with suppress(OSError, EOFError, AuthenticationError, ValueError, KeyError, TypeError):
            return _connect(json.loads(address_file().read_bytes()))
        return None

    def _launch(self) -> Connection:
        if self._process:  # it is dead or hung, and must let go of its ports
            self._process.kill()
            self._process.wait()
        module = "livegroove.stage.process"
        self._process = start_child(module, subprocess.DEVNULL, OPENBLAS_NUM_THREADS="1")
        assert self._process.stdout
        with self._process.stdout as lines:
            said = json.loads(next((line for line in lines if line.startswith(b"{")), b"{}"))
        if "address" not in said:
            raise LivegrooveError(said.get("error", "run `livegroove serve` to see why."))
        engine = _connect(said)
        if self._own_jam:
            engine.send(("resume", self._own_jam, self._own_loop))
        return engine

    def _converse(self, engine: Connection) -> None:
        ended = Event()
        sender = Thread(target=self._send, args=(engine, ended), name="commands", daemon=True)
        sender.start()
        try:
            while engine.poll(HUNG_S):
                self.snapshot = engine.recv()
                if self.snapshot.shown is None:
                    self._own_jam = self.snapshot.jam
            if self.snapshot.connected and self.snapshot.engine_pid:
                os.kill(self.snapshot.engine_pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        finally:
            ended.set()
            self._asked.set()
            sender.join(1)

    def _send(self, engine: Connection, ended: Event) -> None:
        with suppress(OSError):
            while not ended.is_set():
                self._asked.clear()
                while self._commands:
                    engine.send(self._commands.popleft())
                self._asked.wait(0.5)


def _connect(said: dict[str, str]) -> Connection:
    return Client(said["address"], authkey=bytes.fromhex(said["key"]))
