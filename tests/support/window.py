"""A settings folder of a test's own, and an OSC client of the engine that uses it."""

import socket
from contextlib import closing, contextmanager

import pytest

from livegroove.files.settings import update_settings
from livegroove.stage.remote import Remote
from tests.support.serving import Client, no_engine_left


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def private_room(home):
    """Inside, an engine touches no MIDI port, no sound card and no usual UDP port."""
    with no_engine_left(home), closing(Client()) as room, pytest.MonkeyPatch.context() as patch:
        room.port, room.device_port = free_port(), free_port()
        patch.setenv("LIVEGROOVE_HOME", str(home))
        patch.setenv("LIVEGROOVE_DEVICE_PORT", str(room.device_port))
        update_settings(
            midi_in="", midi_out="", audio="off", osc_port=room.port, osc_out=room.target
        )
        yield room


@contextmanager
def running_engine(home):
    with private_room(home) as room, closing(Remote()) as remote:
        yield remote, room
