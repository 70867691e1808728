"""MIDI ports' names, and what to tell a user whose port is not there."""

import re
import sys
from collections.abc import Iterable

VIRTUAL = "virtual"  # in place of a port's name: one of our own, for other programs to connect to
HAS_VIRTUAL_PORTS = sys.platform != "win32"
OWN_CLIENTS = ("livegroove-in", "livegroove-out")

NO_SYSTEM = "There is no MIDI system; start JACK, or load ALSA's (sudo modprobe snd-seq)."
NO_VIRTUAL_PORTS = (
    "Windows has no virtual MIDI ports; make one with loopMIDI, and choose it by its name."
)


def is_own(port: str) -> bool:
    return re.match(rf"({'|'.join(OWN_CLIENTS)})(-\d+)?:", port) is not None


def lasting_name(port: str) -> str:
    """A name less the numbers that ALSA gives anew each time a cable is plugged in."""
    return re.sub(r" \d+:\d+$", "", port)


def without_places(ports: Iterable[str]) -> list[str]:
    """Windows's ports as a DAW names them. RtMidi ends each with its place in the list.

    With that on, "loopMIDI Port" in place 1 cannot be told from the port "loopMIDI Port 1".
    """
    plain = [port.removesuffix(f" {place}") for place, port in enumerate(ports)]
    twins = (plain[:place].count(name) for place, name in enumerate(plain))
    return [f"{name} #{n + 1}" if n else name for name, n in zip(plain, twins, strict=True)]


def find_port(wanted: str, ports: Iterable[str]) -> str | None:
    """The port of that name, or else the first whose name contains it, in any case."""
    others = [port for port in ports if not is_own(port)]
    whole, lasting = wanted.strip().casefold(), lasting_name(wanted.strip()).casefold()
    matches = (
        [port for port in others if whole in (port.casefold(), lasting_name(port).casefold())]
        or [port for port in others if whole in port.casefold()]
        or [port for port in others if lasting == lasting_name(port).casefold()]
    )
    return matches[0] if matches else None
