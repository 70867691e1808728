"""OSC over UDP: the public addresses in, and hits out."""

import re
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from livegroove.controls import Value, find_action, find_control
from livegroove.errors import LivegrooveError

LOOPBACK = "127.0.0.1"
BUNDLE = b"#bundle\0"
BUNDLE_HEAD = 16  # the name and a time tag, which is ignored: everything happens on arrival
_HEAD = re.compile(rb"/[^\0]*\0{1,4}(?:,([ifdhsTF]*)\0|\Z)")  # the address and the types
_NOT_A_NUMBER = b"\xff" * 8


class Note(NamedTuple):
    pitch: int
    velocity: int


class Set(NamedTuple):
    name: str
    value: Value


class Do(NamedTuple):
    name: str
    number: int | None = None


def read_packet(packet: bytes) -> Iterator[Note | Set | Do | LivegrooveError]:
    """What each message of a packet asks for, or what is wrong with it."""
    waiting = [packet]
    while waiting:
        part = waiting.pop()
        try:
            if part.startswith(BUNDLE):
                waiting += reversed(list(_elements(part)))
            elif request := _request(*parse_message(part)):
                yield request
        except LivegrooveError as error:
            yield error


def _elements(bundle: bytes) -> Iterator[bytes]:
    # python-osc's own bundle reader never returns if a size is negative.
    at = BUNDLE_HEAD
    while at < len(bundle):
        end = at + 4 + int.from_bytes(bundle[at : at + 4])
        if end > len(bundle):
            raise LivegrooveError("An OSC bundle was cut short.")
        yield bundle[at + 4 : end]
        at = end


def parse_message(message: bytes) -> tuple[str, list[object]]:
    # python-osc skips types that it does not know, and reads a float that is missing as 0.
    if len(message) % 4 == 0 and (head := _HEAD.match(message)):
        with suppress(Exception):  # which error depends on where the bytes go wrong
            parsed = OscMessage(message + _NOT_A_NUMBER * bool(head[1]))
            return parsed.address, parsed.params
    raise LivegrooveError("A packet arrived that is not an OSC message of numbers and words.")


def _request(address: str, arguments: list[object]) -> Note | Set | Do | None:
    match address.split("/")[1:], arguments:
        case ["livegroove", "note"], [pitch, velocity, *_]:
            note = Note(_number(pitch, "A pitch", 127), _number(velocity, "A velocity", 127))
            return note if note.velocity else None
        case ["livegroove", "set", name], [value]:
            control = find_control(name)
            is_word, is_truth = isinstance(value, str), isinstance(value, bool)
            if (control.choices and not is_word) or (is_truth and control.kind != "switch"):
                raise LivegrooveError(f"{name} cannot be {value!r}; it takes {control.takes}.")
            return Set(name, control.parse(value))
        case ["livegroove", "do", "preset"], [number]:
            return Do("preset", _number(number, "A preset's number", 9999))
        case ["livegroove", "do", name], [] | [_]:
            action = Do(find_action(name).name)
            # A button on a control surface sends 1 when pressed and 0 when let go.
            pressed = not arguments or arguments[0] is True or arguments[0] == "bang"
            if pressed or (arguments[0] is not False and _number(arguments[0], "A button", 127)):
                return action
            return None
    raise LivegrooveError(
        f"{address[:60]!r} with {len(arguments)} argument(s) means nothing; send /livegroove/note "
        "PITCH VELOCITY, /livegroove/set/NAME VALUE or /livegroove/do/NAME."
    )


def _number(given: object, what: str, top: int) -> int:
    if isinstance(given, int | float) and not isinstance(given, bool) and 0 <= given <= top:
        return round(given)
    raise LivegrooveError(f"{what} cannot be {given!r:.40}; it takes 0 to {top}.")


def udp_socket() -> socket.socket:
    """One that keeps its port to itself. Windows would let a second program bind over it."""
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    if sys.platform == "win32":
        made.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    return made


class OscIn:
    """Holds a port from the moment it is made. What arrives before `start` waits in the socket."""

    def __init__(self, port: int, host: str = LOOPBACK) -> None:
        self._socket = udp_socket()
        try:
            self._socket.bind((host, port))
        except OSError as error:
            self._socket.close()
            raise LivegrooveError(
                f"Cannot listen for OSC on {host}:{port} ({error.strerror}); close the program "
                "that has the port, or choose another."
            ) from None
        self._socket.settimeout(0.2)
        self.address: tuple[str, int] = self._socket.getsockname()
        self._closed = False

    def start(self, on_packet: Callable[[bytes, float], None]) -> None:
        Thread(target=self._listen, args=(on_packet,), name="osc", daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._socket.close()

    def _listen(self, on_packet: Callable[[bytes, float], None]) -> None:
        while not self._closed:
            try:
                packet = self._socket.recv(65536)
            except OSError:  # the time-out, or the socket has just been closed
                continue
            on_packet(packet, time.perf_counter())


class OscOut:
    def __init__(self, target: str) -> None:
        """`target` is HOST:PORT, or a port on this machine."""
        host, _, port = target.strip().rpartition(":")
        if not (port.isascii() and port.isdigit() and 0 < int(port[:6]) < 65536):
            raise LivegrooveError(f"{target!r} is not an OSC target; write one as 127.0.0.1:9001.")
        try:
            found = socket.getaddrinfo(host.strip("[]") or LOOPBACK, port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError):
            raise LivegrooveError(f"There is no host {host!r}; check the OSC target.") from None
        # Most music software listens on IPv4 alone, though localhost may resolve to IPv6 first.
        best = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._socket, self._address = socket.socket(best[0], socket.SOCK_DGRAM), best[4]
        self._socket.setblocking(False)

    def send(self, packet: bytes) -> None:
        with suppress(OSError):  # nobody is listening yet, or the network is down
            self._socket.sendto(packet, self._address)

    def close(self) -> None:
        self._socket.close()


def hit_packet(pitch: int, velocity: int, beat: float) -> bytes:
    builder = OscMessageBuilder("/livegroove/hit")
    for argument in (int(pitch), int(velocity), float(beat)):
        builder.add_arg(argument)
    return builder.build().dgram
