"""Uses a built app as a musician would, with nothing on the PATH: python check.py APP

It needs livegroove installed, so build.py runs it in the build's environment. The app gets a
settings folder of its own and sends only to this script. On Linux, it needs Xvfb and jackd.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Client
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mido
from pythonosc.osc_message_builder import build_msg

LOOPBACK = "127.0.0.1"
PATIENCE_S = 120
KEPT = ("SYSTEMROOT", "USERPROFILE", "TEMP", "TMP", "TMPDIR", "LANG")  # of the environment
FROM_THE_PACKAGE = {"darwin": "Contents/Resources"}.get(sys.platform, "_internal")

# Listens in a process of its own, since a JACK client is told its server by the environment.
EAR = """
import os, sys, rtmidi
ear = rtmidi.MidiIn(rtmidi.API_UNIX_JACK if sys.platform == "linux" else 0, "check")
ear.set_callback(lambda event, _: event[0][0] == 0x99 and os.write(1, b"x"))
ear.open_virtual_port("check-ear")
sys.stdin.read()
os._exit(0)
"""


def until(condition: Callable[[], Any], what: str) -> Any:
    deadline_s = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"timed out waiting for {what}"
        time.sleep(0.05)
    return value


def notes(path: Path) -> list[int]:
    return sorted(m.note for m in mido.MidiFile(path) if m.type == "note_on" and m.velocity)


@contextmanager
def running(*command: Any, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Room:
    """A copy of the app in an awkward folder, a home for it, and a socket for what it plays."""

    def __init__(self, app: Path, cleanup: ExitStack) -> None:
        scratch = TemporaryDirectory(prefix="drum café ", ignore_cleanup_errors=True)
        self.folder = Path(cleanup.enter_context(scratch))
        self.app = Path(shutil.copytree(app, self.folder / app.name, symlinks=True))
        self.window, self.command = {
            "darwin": [self.app / "Contents/MacOS/livegroove"] * 2,
            "win32": [self.app / "livegroove.exe", self.app / "livegroove-cli.exe"],
        }.get(sys.platform, [self.app / "livegroove"] * 2)
        self.home = self.folder / "home"
        self.home.mkdir()
        self.env = {name: os.environ[name] for name in KEPT if name in os.environ}
        self.env |= dict.fromkeys(("PATH", "HOME", "LIVEGROOVE_HOME"), str(self.home))
        self.env["LIVEGROOVE_DEVICE_PORT"] = "0"
        self.socket = cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.socket.bind((LOOPBACK, 0))
        self.socket.settimeout(PATIENCE_S)
        target = f"{LOOPBACK}:{self.socket.getsockname()[1]}"
        settings = f'audio = "off"\nosc_port = 0\nosc_out = "{target}"\nmidi_out = "check-ear"'
        (self.home / "settings.toml").write_text(f'version = 1\nmidi_in = ""\n{settings}\n')
        if sys.platform == "linux":
            self._start_servers(cleanup)
        self.heard = self.folder / "heard"
        if sys.platform != "win32":  # which has no virtual ports
            log = cleanup.enter_context(self.heard.open("wb"))
            ear = running(
                sys.executable, "-c", EAR, stdin=subprocess.PIPE, stdout=log, env=self.env
            )
            cleanup.enter_context(ear)
            until(lambda: "check-ear" in self.run("ports"), "the app to list our MIDI port")

    def _start_servers(self, cleanup: ExitStack) -> None:
        xvfb, jackd, jack_wait = map(shutil.which, ("Xvfb", "jackd", "jack_wait"))
        if not (xvfb and jackd and jack_wait):
            sys.exit("The check needs Xvfb and JACK; on Debian, install xvfb and jackd2.")
        screen = "-displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24".split()  # noqa: SIM905
        output = cleanup.enter_context(running(xvfb, *screen, stdout=subprocess.PIPE)).stdout
        self.env["DISPLAY"] = f":{int(output.readline() if output else 0)}"
        self.env |= {"JACK_DEFAULT_SERVER": "livegroove-check", "JACK_NO_AUDIO_RESERVATION": "1"}
        quiet: Any = {"env": self.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        cleanup.enter_context(running(jackd, "-d", "dummy", "-p", "512", **quiet))
        subprocess.run([jack_wait, "--wait", "--timeout", "60"], check=True, **quiet)

    def run(self, *words: object, fails: bool = False) -> str:
        command = [str(word) for word in (self.command, *words)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, timeout=PATIENCE_S
        )
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert bool(done.returncode) == fails and "Traceback" not in said, said
        return said

    def play(self, status: Callable[[], str]) -> None:
        """Start an engine by OSC, and hear it by OSC and by MIDI."""
        port = int(until(lambda: re.search(r"OSC on [\d.]+:(\d+)", status()), "the engine")[1])
        until(lambda: "check-ear" in status(), "the MIDI process's word on our port")
        before = self.heard.stat().st_size if self.heard.exists() else None
        self.socket.sendto(build_msg("/livegroove/do/play", []).dgram, (LOOPBACK, port))
        hits = 0
        while hits < 8:
            hits += self.socket.recv(1000).startswith(b"/livegroove/hit")
        if before is not None:
            until(lambda: self.heard.stat().st_size >= before + 8, "notes by MIDI")

    def forget_hits(self) -> None:
        self.socket.setblocking(False)
        with suppress(BlockingIOError):
            while self.socket.recv(1000):
                pass
        self.socket.settimeout(PATIENCE_S)


def demo(room: Room) -> None:
    room.run("demo", "-o", "demo.mid", "--bpm", 240)
    assert len(notes(room.folder / "demo.mid")) > 40


def file_verbs(room: Room) -> None:
    room.run("generate", "-o", "beat.mid", "--style", "funk", "--seed", 1)
    room.run("humanize", "beat.mid", "-o", "played.mid")
    assert notes(room.folder / "played.mid") == notes(room.folder / "beat.mid") != []
    for verb, *options in (
        ("inpaint", "--bars", "2"),
        ("continue", "--length", "2"),
        ("drumify",),
        ("vary",),
        ("morph", "played.mid", "--steps", "2"),
    ):
        room.run(verb, "beat.mid", *options, "-o", f"{verb}.mid")
        assert notes(room.folder / f"{verb}.mid")
    for name, magic in (("beat.wav", b"RIFF"), ("beat.png", b"\x89PNG")):
        room.run("render", "beat.mid", "-o", name)
        assert (room.folder / name).read_bytes().startswith(magic)


def a_folder_in_worker_processes(room: Room) -> None:
    """Workers are started by the size of the files, so these are padded with text."""
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) < 2:
        print("    With one core, the next check starts no workers.")
    song = mido.MidiFile(room.folder / "beat.mid")
    song.tracks[0].insert(0, mido.MetaMessage("text", text="x" * 100_000))
    (room.folder / "songs").mkdir()
    for name in "abc":
        song.save(room.folder / "songs" / f"{name}.mid")
    assert json.loads(room.run("humanize", "songs", "-o", "out", "--json"))["done"] == 3
    assert notes(room.folder / "out" / "c.mid") == notes(room.folder / "beat.mid")


def install_device(room: Room) -> None:
    room.run("install-device", "Live")
    assert (room.folder / "Live" / "livegroove.amxd").read_bytes().startswith(b"ampf")


def doctor(room: Room) -> None:
    lacks_our_port = sys.platform == "win32"
    found = json.loads(room.run("doctor", "--json", fails=lacks_our_port))
    working = {each["topic"] for each in found if each["verdict"] == "ok"}
    assert working >= {"Model", "MIDI", "Window", "Link"}, found
    assert room.run("--version").startswith("livegroove ")


def no_torch(room: Room) -> None:
    assert not [*room.app.rglob("torch")]
    (wheel,) = (room.app / FROM_THE_PACKAGE).glob("livegroove-*.whl")
    for command in (
        ("train", "songs", "-o", "mine"),
        ("generate", "-o", "x.mid", "--device", "cuda"),
    ):
        assert f'{wheel.name}[train]"' in room.run(*command, fails=True)


def serve(room: Room) -> None:
    log = room.folder / "serve.log"
    with (
        log.open("wb") as out,
        running(room.command, "serve", env=room.env, stdout=out, stderr=out),
    ):
        room.play(lambda: log.read_text(errors="replace"))


def window(room: Room) -> None:
    """The engine's status is read as a second window would read it."""
    address = room.home / "engine.json"

    def status() -> str:
        with suppress(OSError, ValueError):
            said = json.loads(address.read_bytes())
            with Client(said["address"], authkey=bytes.fromhex(said["key"])) as engine:
                return "\n".join(line.text for line in engine.recv().status)
        return ""

    room.forget_hits()
    with running(room.window, env=room.env) as process:
        try:
            until((room.home / "window.npz").exists, "the window to save its layout")
            room.play(status)
        finally:
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/pid", str(process.pid)], capture_output=True)
            else:
                process.terminate()
            assert process.wait(PATIENCE_S) == 0
    until(lambda: not address.exists(), "the engine to end with its window")


CHECKS = (
    demo,
    file_verbs,
    a_folder_in_worker_processes,
    install_device,
    doctor,
    no_torch,
    serve,
    window,
)

if __name__ == "__main__":
    with ExitStack() as cleanup:
        room = Room(Path(sys.argv[1]).resolve(), cleanup)
        for check in CHECKS:
            check(room)
            print(f"ok  {check.__name__.replace('_', ' ')}", flush=True)
