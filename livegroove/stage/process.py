"""The engine as the window's process. It plays on if the window dies, and a new one finds it.

The link is a private local socket or named pipe, opened with a key that only this user can read.
"""

import json
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from threading import Event, Thread
from time import perf_counter
from typing import Any

from livegroove.errors import LivegrooveError
from livegroove.live.view import JamView
from livegroove.rhythm.groove import Groove
from livegroove.stage.engine import Engine
from livegroove.stage.remote import address_file
from livegroove.stage.snapshot import Status
from livegroove.stage.threads import tune_interpreter

FRAME_S = 1 / 30
HEARTBEAT_S = 0.2
FORSAKEN_S = 600.0  # with no window and nothing playing for this long, it ends
UNCLAIMED_S = 20.0  # the same, if no window has ever come


class Host:
    def __init__(self, engine: Engine) -> None:
        self.ended = Event()
        self._engine = engine
        self._windows: set[Connection] = set()
        self._patience_s = UNCLAIMED_S

    def accept(self, listener: Listener) -> None:
        while not self.ended.is_set():
            with suppress(OSError, EOFError, AuthenticationError):
                window = listener.accept()
                self._windows.add(window)
                self._patience_s = FORSAKEN_S
                Thread(target=self._listen, args=(window,), name="window", daemon=True).start()

    def wait(self) -> None:
        wanted_s = perf_counter()
        while not self.ended.wait(1.0) and perf_counter() - wanted_s < self._patience_s:
            band = self._engine.band
            if self._windows or band.own.playing or band.names:
                wanted_s = perf_counter()

    def _listen(self, window: Connection) -> None:
        """Commands in, snapshots out. A window that stops reading holds up only this thread."""
        shown, shown_s = None, 0.0
        with suppress(OSError, EOFError), window:
            while not self.ended.is_set():
                while window.poll(max(0.0, min(FRAME_S, shown_s + HEARTBEAT_S - perf_counter()))):
                    command = window.recv()
                    if command == ("quit",):
                        if self._windows != {window}:  # another may be on its way out too
                            self.ended.wait(0.5)
                        if self._windows == {window}:
                            self.ended.set()
                        raise EOFError
                    self._obey(*command)
                    if perf_counter() - shown_s > FRAME_S:
                        break
                jam, inputs = self._engine.band.shown, self._engine.inputs
                state = jam, jam.revision, inputs.last_note, inputs.learner.learning
                if state != shown or perf_counter() - shown_s >= HEARTBEAT_S:
                    self._engine.outputs.make_way()
                    window.send(replace(self._engine.snapshot(), engine_pid=os.getpid()))
                    shown, shown_s = state, perf_counter()
        self._windows.discard(window)

    def _obey(self, command: str, *arguments: Any) -> None:
        engine, now_s = self._engine, perf_counter()
        band, inputs = engine.band, engine.inputs
        commands: dict[str, Any] = {
            "set": inputs.set,
            "do": inputs.do,
            "pad": inputs.pad,
            "loop": lambda groove, first_bar: band.shown.loop(groove, first_bar, now_s),
            "resume": self._resume,
            "learn": inputs.learner.learn,
            "forget": inputs.learner.forget,
            "reload": engine.reload,
            "show": band.show,
        }
        try:
            commands[command](*arguments)
        except LivegrooveError as error:
            band.notice(Status("window", str(error), ok=False))
        except Exception as error:
            band.report_error(error)

    def _resume(self, view: JamView, loop: Groove | None) -> None:
        self._engine.band.own.resume(view, perf_counter(), loop)
        self._engine.band.notice(Status("engine", "The engine stopped, and has been restarted."))


def main() -> None:
    """Prints one line: where to connect, or why it cannot start."""
    try:
        engine = Engine(remembers=True)
    except LivegrooveError as error:
        print(json.dumps({"error": str(error)}), flush=True)
        sys.exit(1)
    key, host = os.urandom(32), Host(engine)
    signal.signal(signal.SIGTERM, lambda *_: host.ended.set())
    with engine, Listener(authkey=key) as listener:
        engine.start()
        tune_interpreter()
        Thread(target=host.accept, args=(listener,), name="accept", daemon=True).start()
        line, path = json.dumps({"address": listener.address, "key": key.hex()}), address_file()
        with suppress(OSError):  # without it, a later window starts an engine of its own
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.touch(0o600)
            path.write_text(line)
        with suppress(OSError):
            print(line, flush=True)
        host.wait()
        with suppress(OSError):
            if path.read_text() == line:
                path.unlink()


if __name__ == "__main__":
    main()
