"""The engine on real sockets: in this process, or as `livegroove serve`."""

import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient

from livegroove.stage.engine import Engine
from tests.support.jack import wait_for

# Once its input is closed, this tells the engine of one settings folder to quit.
SWEEPER = """
import contextlib, json, multiprocessing.connection as links, pathlib, sys
sys.stdin.read()
with contextlib.suppress(OSError, EOFError):
    said = json.loads(pathlib.Path(sys.argv[1], "engine.json").read_text())
    with links.Client(said["address"], authkey=bytes.fromhex(said["key"])) as engine:
        engine.send(("quit",))
        while engine.poll(10):
            engine.recv_bytes()
"""


@contextmanager
def no_engine_left(home):
    """An engine outlives its window on purpose. This ends it, even if pytest is killed."""
    command = [sys.executable, "-S", "-c", SWEEPER, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield


class Arrival(NamedTuple):
    pitch: int
    velocity: int
    beat: float
    time_s: float


class Client:
    """An OSC program: it sends to the engine, and collects the hits that come back."""

    def __init__(self):
        self.hits, self.port, self.echoes = [], None, False
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(0.1)
        self.target = f"127.0.0.1:{self.socket.getsockname()[1]}"
        self._closed = False
        self._thread = threading.Thread(target=self._collect, daemon=True)
        self._thread.start()

    def send(self, tail, *arguments):
        with SimpleUDPClient("127.0.0.1", self.port) as client:
            client.send_message(f"/livegroove/{tail}", list(arguments))

    def send_bytes(self, packet):
        self.socket.sendto(packet, ("127.0.0.1", self.port))

    def wait_for_hits(self, count=8):
        """The next hits to arrive."""
        before = len(self.hits)
        wait_for(lambda: len(self.hits) >= before + count, "hits")
        return self.hits[before:]

    def close(self):
        self._closed = True
        self._thread.join()
        self.socket.close()

    def _collect(self):
        while not self._closed:
            try:
                message = OscMessage(self.socket.recv(1000))
            except TimeoutError:
                continue
            if message.address == "/livegroove/hit":
                self.hits.append(Arrival(*message.params, time.perf_counter()))
                if self.echoes:
                    self.send("note", *message.params[:2])


class Rig:
    def __init__(self, folder, cleanup):
        self.folder, self._cleanup = folder, cleanup
        self.client = Client()
        cleanup.callback(self.client.close)

    def engine(self, controls=None, **settings):
        """A started engine with no MIDI or audio but what is asked for."""
        quiet = {"midi_in": "", "midi_out": "", "audio": "off", "osc_port": 0}
        chosen = quiet | {"osc_out": self.client.target} | settings
        engine = Engine(chosen, {"tempo": 300.0} | (controls or {}), seed=1, hosts_devices=False)
        self._cleanup.enter_context(engine).wait_for_ports()
        engine.start()
        self._engine = engine
        self.client.port = engine.osc_address and engine.osc_address[1]
        return engine

    def serve(self, *options):
        command = [sys.executable, "-m", "livegroove", "serve", "--audio", "off", "--seed", "1"]
        command += ["--osc-port", "0", "--osc-out", self.client.target, *map(str, options)]
        with (self.folder / "serve.log").open("wb") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log)
        self._cleanup.callback(process.wait, 30)
        self._cleanup.callback(process.terminate)
        listening = wait_for(lambda: re.search(r"OSC on 127.0.0.1:(\d+)", self.said()), "serve")
        self.client.port = int(listening[1])
        return process

    def said(self):
        return (self.folder / "serve.log").read_text()

    def problem(self, words):
        """Wait for a fault in the engine's status."""
        status = self._engine.status
        return wait_for(lambda: [s for s in status() if words in s.text and not s.ok], words)[0]


@pytest.fixture
def rig(tmp_path, monkeypatch):
    """Ask for it after `jack`, so that the engine ends before the server."""
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LIVEGROOVE_DEVICE_PORT", "0")
    with ExitStack() as cleanup:
        yield Rig(tmp_path, cleanup)
