"""What RtMidi does not tell of JACK: a server that died or froze, and a cut connection."""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_int, c_void_p

import rtmidi

from livegroove.ports.midi_names import is_own

_NAME, _NO_START_SERVER = b"livegroove-watch", 1


@ctypes.CFUNCTYPE(None, c_void_p)  # type: ignore[untyped-decorator]
def _leave(_: object) -> None:
    # With the server gone, sending hangs and closing crashes. The engine starts a new process.
    os._exit(1)


class JackWatch:
    """A JACK client with no ports, which ends this process when the server goes."""

    def __init__(self) -> None:
        self._client: int | None = None
        self._frame: int | None = None
        self._possible = (
            sys.platform == "linux" and rtmidi.API_UNIX_JACK in rtmidi.get_compiled_api()
        )
        if self._possible:
            self._jack = ctypes.CDLL(rtmidi._rtmidi.__file__)  # and so the libjack that it uses
            self._jack.jack_client_open.argtypes = [c_char_p, c_int, c_void_p]
            self._jack.jack_client_open.restype = c_void_p
            self._jack.jack_get_uuid_for_client_name.restype = c_void_p
            self._jack.jack_port_by_name.restype = c_void_p
            self._jack.jack_port_get_all_connections.restype = POINTER(c_char_p)

    def running(self) -> bool:
        if self._possible and self._client is None:
            self._client = self._jack.jack_client_open(_NAME, _NO_START_SERVER, None)
            if self._client is not None:
                self._jack.jack_on_shutdown(c_void_p(self._client), _leave, None)
        return self._client is not None

    def wait_while_frozen(self) -> None:
        """Block if the server has stopped. An idle one answers, and a busy one plays on."""
        if self._client is not None:
            client = c_void_p(self._client)
            was, self._frame = self._frame, self._jack.jack_last_frame_time(client)
            if self._frame == was:
                answer = self._jack.jack_get_uuid_for_client_name(client, _NAME)
                self._jack.jack_free(c_void_p(answer))

    def connected(self, port: str) -> bool:
        """False too when the port's program came back, under the same name, between two looks."""
        client = c_void_p(self._client)
        found = self._jack.jack_port_by_name(client, port.encode())
        names = found and self._jack.jack_port_get_all_connections(client, c_void_p(found))
        if not names:
            return False
        index = 0
        while names[index] is not None and not is_own(names[index].decode(errors="replace")):
            index += 1
        ours = names[index] is not None
        self._jack.jack_free(names)
        return ours

    def close(self) -> None:
        if self._client is not None:
            self._jack.jack_client_close(c_void_p(self._client))
