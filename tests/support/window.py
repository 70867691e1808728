"""A settings folder of a test's own, and an ear on the OSC output of the engine that uses it."""

import socket
from contextlib import contextmanager, suppress

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient

from livegroove.files.settings import update_settings


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Room:
    def __init__(self):
        self._ear = socket.socket(type=socket.SOCK_DGRAM)
        self._ear.bind(("127.0.0.1", 0))
        self._ear.setblocking(False)
        self.osc_port, self.device_port = free_port(), free_port()
        self.osc_out = f"127.0.0.1:{self._ear.getsockname()[1]}"
        self._hits = []

    def hits(self):
        """Every (pitch, velocity, beat) that the engine has sent since `forget`."""
        with suppress(BlockingIOError):
            while True:
                self._hits.append(tuple(OscMessage(self._ear.recv(2048)).params))
        return self._hits

    def forget(self):
        self.hits().clear()

    def send(self, address, *values):
        with SimpleUDPClient("127.0.0.1", self.osc_port) as client:
            client.send_message(f"/livegroove/{address}", values)

    def close(self):
        self._ear.close()


@contextmanager
def private_room(home):
    """Inside, an engine touches no MIDI port, no sound card and no usual UDP port."""
    room = Room()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIVEGROOVE_HOME", str(home))
        patch.setenv("LIVEGROOVE_DEVICE_PORT", str(room.device_port))
        update_settings(
            midi_in="", midi_out="", audio="off", osc_port=room.osc_port, osc_out=room.osc_out
        )
        yield room
    room.close()
