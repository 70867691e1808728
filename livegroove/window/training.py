"""The window's end of a training process. The window never loads torch, and never waits on it."""

import json
import subprocess
from contextlib import suppress
from threading import Thread
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from livegroove.ports.children import start_child

DIED = "The training stopped, perhaps for lack of memory; `livegroove train` will say more."


class Training(QObject):
    """One job at a time: see trainer/adapting/child.py."""

    reported = pyqtSignal(str)
    advanced = pyqtSignal(float, str)  # the share done, and the time left in words
    done = pyqtSignal(str)  # the verdict
    failed = pyqtSignal(str)
    _heard = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.process: subprocess.Popen[bytes] | None = None
        self._heard.connect(self._pass_on)

    def start(self, **request: object) -> None:
        # One thread, so that the other cores are left to the music.
        self.process = start_child(
            "livegroove.trainer.adapting.child", subprocess.PIPE, OMP_NUM_THREADS="1"
        )
        Thread(target=self._talk, args=(self.process, request), daemon=True).start()

    def cancel(self) -> None:
        self.process = None

    def _talk(self, process: subprocess.Popen[bytes], request: object) -> None:
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError), process:  # leaving closes its pipes, and waits for it
            process.stdin.write(json.dumps(request).encode())
            process.stdin.close()
            for line in process.stdout:
                if process is not self.process:
                    break
                if line.startswith(b"{"):  # a library may print too
                    self._heard.emit(process, json.loads(line))
        if process is self.process:
            self._heard.emit(process, {"error": DIED})

    def _pass_on(self, process: object, news: dict[str, Any]) -> None:
        if process is not self.process:
            return
        if "report" in news:
            self.reported.emit(news["report"])
        elif "share" in news:
            self.advanced.emit(news["share"], news["left"])
        else:
            self.process = None
            if "done" in news:
                self.done.emit(news["done"])
            else:
                self.failed.emit(news["error"])
