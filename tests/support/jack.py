"""A private JACK server on the dummy driver: real MIDI ports with no hardware.

PYTEST_DONT_REWRITE, since tests import this before pytest loads it as a plugin.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

# Run in a process of its own, because a client outlives neither its server nor a change of server.
_PEER = """
import os, sys, time, rtmidi
def heard(event, _):
    os.write(1, f"{time.perf_counter()} {bytes(event[0]).hex()}\\n".encode())
ear = rtmidi.MidiIn(rtmidi.API_UNIX_JACK, sys.argv[1] + "-in")
ear.ignore_types(timing=False)
ear.set_callback(heard)
ear.open_virtual_port("in")
hand = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, sys.argv[1] + "-out")
hand.open_virtual_port("out")
open(sys.argv[2], "w").close()
for line in sys.stdin:
    hand.send_message(bytes.fromhex(line))
ear.cancel_callback()
time.sleep(0.05)
ear.delete(), hand.delete()
os._exit(0)
"""


def wait_for(condition, what="the condition", timeout_s=30):
    """The condition's first true value."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"timed out waiting for {what}"
        time.sleep(0.02)
    return value


class Peer:
    """Another program's ports: `NAME-out:out` plays to livegroove, and `NAME-in:in` listens."""

    def __init__(self, server, name):
        self.source, self.sink = f"{name}-out:out", f"{name}-in:in"
        self._log = server.folder / f"{name}.log"
        ready = server.folder / f"{name}.ready"
        ready.unlink(missing_ok=True)
        with self._log.open("wb") as log:
            command = [sys.executable, "-c", _PEER, name, ready]
            self.process = server.run(command, stdin=subprocess.PIPE, stdout=log, bufsize=0)
        # Not by jack_lsp: if it left between the peer's two clients, the second could hang.
        wait_for(ready.exists, f"{name}'s ports")

    def send(self, *message):
        self.process.stdin.write(bytes(message).hex().encode() + b"\n")

    def heard(self):
        """Every (time.perf_counter() on arrival, bytes) so far."""
        lines = self._log.read_text().split("\n")[:-1]
        return [(float(line.split()[0]), bytes.fromhex(line.split()[1])) for line in lines]

    def held(self):
        """The (channel, note) pairs that were struck and not released."""
        down = {}
        for _, message in self.heard():
            if message[0] & 0xE0 == 0x80:
                down[message[0] & 15, message[1]] = message[0] >= 0x90 and message[2] > 0
        return {key for key, is_down in down.items() if is_down}

    def close(self):
        self.process.stdin.close()
        self.process.wait(30)


def _claim_a_name():
    """JACK has eight slots a machine, and a crashed server's is freed only by reusing its name."""
    import fcntl

    for name in (f"livegroove-test-{number}" for number in range(4)):
        claim = Path(tempfile.gettempdir(), f"{name}-{os.getuid()}.lock").open("w")  # noqa: SIM115
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            claim.close()
            continue
        return name, claim
    return None


class JackServer:
    def __init__(self, folder, period=512):
        self.folder, self.period = Path(folder), period
        self.name, self._claim = wait_for(_claim_a_name, "a free server name", timeout_s=300)
        self.variables = {
            "JACK_DEFAULT_SERVER": self.name,
            "JACK_NO_AUDIO_RESERVATION": "1",
            "JACK_NO_START_SERVER": "1",
        }
        self._server = None
        self._clients, self._peers = [], []

    @property
    def env(self):
        return os.environ | self.variables

    def start(self):
        command = f"jackd -n {self.name} -d dummy -r 48000 -p {self.period}"
        with (self.folder / "jackd.log").open("ab") as log:
            self._server = subprocess.Popen(
                command.split(),
                env=self.env,
                stdout=log,
                stderr=log,
                pass_fds=[self._claim.fileno()],  # the name is taken for as long as it lives
            )
        wait_for(lambda: self._server.poll() is not None or self.ports(), "the JACK server")
        assert self._server.poll() is None, (self.folder / "jackd.log").read_text()

    def kill(self):
        """As a crash would. `start` brings it back under the same name, without its peers."""
        # A peer that lived on would take the wake-ups of a new one of its name.
        for process in (self._server, *(peer.process for peer in self._peers)):
            process.kill()
            process.wait()

    @contextmanager
    def frozen(self):
        self._server.send_signal(signal.SIGSTOP)
        os.waitpid(self._server.pid, os.WUNTRACED)  # it plays on until every thread has stopped
        try:
            yield
        finally:
            self._server.send_signal(signal.SIGCONT)

    def stop(self):
        if self._server is not None:
            self._end_server()  # first, since it waits long for a client that was killed
            for client in self._clients:
                client.kill()
                client.wait()
            if self._server.returncode:  # only a clean exit frees its shared memory
                self.start()
                self._end_server()
        for left_by_a_killed_client in Path("/dev/shm").glob(f"jack_sem.*_{self.name}_*"):
            left_by_a_killed_client.unlink(missing_ok=True)
        self._claim.close()

    def _end_server(self):
        self._server.terminate()
        try:
            self._server.wait(20)
        except subprocess.TimeoutExpired:
            self.kill()

    def run(self, command, **options):
        """Start a program on this server. It is ended with the server."""
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        self._clients.append(subprocess.Popen(command, env=self.env, **options))
        return self._clients[-1]

    def peer(self, name):
        self._peers.append(Peer(self, name))
        return self._peers[-1]

    def ports(self):
        return self._ask("jack_lsp").splitlines()

    def connect(self, source, sink):
        self._ask("jack_connect", source, sink)

    def _ask(self, *command):
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=30)
        return done.stdout


@pytest.fixture
def jack(tmp_path, monkeypatch):
    """A running server, which is also the default for every process that the test starts."""
    if not shutil.which("jackd") or sys.platform == "win32":
        pytest.skip("JACK is not installed (Debian: jackd2)")
    server = JackServer(tmp_path)
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    server.start()
    yield server
    server.stop()
