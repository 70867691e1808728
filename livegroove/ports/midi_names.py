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
    """A name less the numbers that ALSA and Windows give anew each time a cable is plugged in."""
    return re.sub(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$", "", port)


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
