"""The small process that owns the MIDI ports, so that a driver's hang or crash spares the engine.

It reads lines: a message in hex, or the wanted ports in JSON. It writes lines: a time and a message
in hex, or its status in JSON. When its input closes, it releases every held note and leaves.
"""

import faulthandler
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

import mido
import rtmidi

from livegroove.ports import midi_names as names
from livegroove.ports.midi_jack import JackWatch
from livegroove.ports.priority import ask_for_real_time, stay_alert

SCAN_S = 0.25
HUNG_AFTER_S = 6.0
SPINNING_US = 200_000
DRAIN_S = 0.05  # longer than a JACK period

_SYSTEMS = {
    rtmidi.API_LINUX_ALSA: "ALSA",
    rtmidi.API_MACOSX_CORE: "CoreMIDI",
    rtmidi.API_WINDOWS_MM: "Windows MIDI",
    rtmidi.API_UNIX_JACK: "JACK",
}

Wish = tuple[bool, str]  # whether it is an input, and the name asked for
Place = tuple[bool, int, str]  # whether it is an input, its MIDI system, and its full name


class Driver:
    def __init__(self, first: dict[str, Any]) -> None:
        self._wishes = first
        self._held: set[tuple[int, int]] = {(channel, note) for channel, note in first["held"]}
        self._jack = JackWatch()
        self._listers: dict[int, dict[bool, Any]] = {}
        self._open: dict[Place, Any] = {}
        self._outputs: list[Any] = []
        self._sending = threading.Lock()
        self._look_now = threading.Event()
        self._leaving = False
        self._lines: queue.Queue[str] = queue.Queue(4096)

    def run(self) -> None:
        for job in (self._report, self._obey):
            threading.Thread(target=job, daemon=True).start()
        told = None
        while not self._leaving:
            # This timer needs no GIL, which a hung driver holds.
            faulthandler.dump_traceback_later(HUNG_AFTER_S, exit=True)
            self._jack.wait_while_frozen()
            if (status := self._connect()) != told:
                self._lines.put(json.dumps(told := status))
            self._look_now.wait(SCAN_S)
            self._look_now.clear()
        self._close(set(self._open))
        for listers in self._listers.values():
            for lister in listers.values():
                lister.delete()
        self._jack.close()

    def leave(self, *_: object) -> None:
        self._leaving = True

    def _obey(self) -> None:
        ask_for_real_time()
        try:
            for line in sys.stdin.buffer:
                if line.startswith(b"{"):
                    self._wishes = json.loads(line)
                    self._look_now.set()
                    continue
                with suppress(ValueError):
                    self._send(mido.Message.from_bytes(bytes.fromhex(line.decode())))
        finally:
            self.leave()
            self._look_now.set()

    def _send(self, message: Any) -> None:
        with self._sending:
            if not self._outputs:
                return
            for output in self._outputs:
                with suppress(rtmidi.RtMidiError):  # unplugged since the last look
                    output.send_message(message.bytes())
            if message.type == "note_on" and message.velocity:
                self._held.add((message.channel, message.note))
            elif message.type in ("note_on", "note_off"):
                self._held.discard((message.channel, message.note))

    def _release(self, outputs: list[Any]) -> None:
        for output in outputs:
            for channel, note in self._held:
                with suppress(rtmidi.RtMidiError):
                    output.send_message([0x80 | channel, note, 0])

    def _hear(self, event: tuple[list[int], float], _: object) -> None:
        time_s = time.perf_counter()  # one clock for every process of a machine
        with suppress(ValueError, queue.Full):
            self._lines.put_nowait(f"{time_s!r} {mido.Message.from_bytes(event[0]).hex('')}")

    def _report(self) -> None:
        with suppress(OSError):
            while True:
                sys.stdout.buffer.write(self._lines.get().encode() + b"\n")
                sys.stdout.buffer.flush()

    def _find_systems(self) -> None:
        for system in _SYSTEMS:
            if system in self._listers or system not in rtmidi.get_compiled_api():
                continue
            if system == rtmidi.API_UNIX_JACK and not self._jack.running():
                continue
            if system == rtmidi.API_LINUX_ALSA and not os.access("/dev/snd/seq", os.R_OK):
                continue
            with suppress(rtmidi.RtMidiError):
                self._listers[system] = {
                    True: rtmidi.MidiIn(system, "livegroove-list"),
                    False: rtmidi.MidiOut(system, "livegroove-list"),
                }

    def _connect(self) -> dict[str, Any]:
        """Make the open ports those that are wanted and present, and say how things stand."""
        self._find_systems()
        present: dict[bool, dict[str, int]] = {True: {}, False: {}}
        for system, listers in self._listers.items():
            for is_input, lister in listers.items():
                present[is_input] |= dict.fromkeys(_ports(lister), system)
        asked = self._wishes
        wishes = [(True, name) for name in asked["inputs"]] + [(False, asked["output"])]
        places = {wish: self._places(wish, present[wish[0]]) for wish in wishes if wish[1]}
        wanted = {place for found in places.values() for place in found}
        self._close({place for place in self._open if place not in wanted or self._cut(place)})
        for place in wanted - self._open.keys():
            with suppress(rtmidi.RtMidiError, ValueError):  # in use, or gone again
                self._open_port(place)
        problems = (self._problem(wish, found) for wish, found in places.items())
        return {
            "serial": asked["serial"],
            "systems": [_SYSTEMS[system] for system in self._listers],
            "inputs": [port for port in present[True] if not names.is_own(port)],
            "outputs": [port for port in present[False] if not names.is_own(port)],
            "hearing": sorted({name for is_input, _, name in self._open if is_input}),
            "playing": sorted({name for is_input, _, name in self._open if not is_input}),
            "problems": list(dict.fromkeys(filter(None, problems))),
        }

    def _places(self, wish: Wish, present: dict[str, int]) -> list[Place]:
        is_input, name = wish
        if name.strip().casefold() == names.VIRTUAL:
            systems = self._listers if names.HAS_VIRTUAL_PORTS else ()
            return [(is_input, system, names.VIRTUAL) for system in systems]
        port = names.find_port(name, present)
        return [] if port is None else [(is_input, present[port], port)]

    def _cut(self, place: Place) -> bool:
        _, system, port = place
        if system != rtmidi.API_UNIX_JACK or port == names.VIRTUAL:
            return False
        return not self._jack.connected(port)

    def _problem(self, wish: Wish, found: list[Place]) -> str | None:
        what = f"MIDI {'input' if wish[0] else 'output'} {wish[1]!r}"
        if wish[1].strip().casefold() == names.VIRTUAL:
            # The default, so a machine with no MIDI at all is not nagged.
            return None if names.HAS_VIRTUAL_PORTS else names.NO_VIRTUAL_PORTS
        if not self._listers:
            return f"{what} is out of reach. {names.NO_SYSTEM}"
        if not found:
            return f"{what} is not there; it will be connected when it appears."
        if found[0] not in self._open:
            return f"{what} will not open; close any other program that is using it."
        return None

    def _open_port(self, place: Place) -> None:
        is_input, system, name = place
        if is_input:
            port = rtmidi.MidiIn(system, names.OWN_CLIENTS[0])
            port.ignore_types(sysex=True, timing=False, active_sense=True)
            port.set_callback(self._hear)
        else:
            port = rtmidi.MidiOut(system, names.OWN_CLIENTS[1])
        try:
            if name == names.VIRTUAL:
                port.open_virtual_port("livegroove")
            else:
                port.open_port(_ports(port).index(name), "livegroove")
        except (rtmidi.RtMidiError, ValueError):
            port.delete()
            raise
        self._open[place] = port
        if not is_input:
            with self._sending:
                self._release([port])  # what was held when the cable came out
                self._outputs.append(port)

    def _close(self, places: set[Place]) -> None:
        ports = [self._open.pop(place) for place in places]
        with self._sending:
            self._release([port for port in ports if port in self._outputs])
            self._outputs = [port for port in self._outputs if port not in ports]
        for port in ports:
            if isinstance(port, rtmidi.MidiIn):
                port.cancel_callback()
        if ports:
            # Closing holds the GIL while it waits for the callback, which may be waiting for it.
            time.sleep(DRAIN_S)
        for port in ports:
            port.close_port()
            port.delete()
        if ports:
            # JACK gives the next client this one's number, and a late notice of its leaving
            # would then cut off the newcomer.
            time.sleep(DRAIN_S)


def _ports(client: Any) -> list[str]:
    # RtMidi gives UTF-8 everywhere, which python-rtmidi would read as Mac Roman or Latin-1.
    found: list[str] = client.get_ports("utf-8")
    return names.without_places(found) if sys.platform == "win32" else found


def main() -> None:
    sys.setswitchinterval(0.0002)
    stay_alert()
    if sys.platform == "linux":
        import resource

        # A hung send spins at real-time priority, so the kernel is asked to end it soon.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_RTTIME, (SPINNING_US, SPINNING_US))
    try:
        driver = Driver(json.loads(sys.stdin.buffer.readline()))
        signal.signal(signal.SIGTERM, driver.leave)
        driver.run()
    except Exception:
        traceback.print_exc()
    os._exit(0)  # the interpreter's own shutdown would wait on the drivers' threads


if __name__ == "__main__":
    main()
