"""The app's end of the link to every Max for Live device: one socket and one thread."""

import os
import select
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter

from livegroove.errors import LivegrooveError
from livegroove.ports.device_protocol import APP_PORT, BEAT_TICKS, HOST, VERSION, Packet
from livegroove.ports.osc import udp_socket
from livegroove.stage.band import Band
from livegroove.stage.device_instance import Instance
from livegroove.stage.snapshot import Status
from livegroove.stage.threads import Worker

MOST_DEVICES = 32
PACKETS_AT_ONCE = 1000  # so that a flood cannot keep the devices from being served
GONE_S = 3.0  # a device says hello four times a second
IDLE_S = 0.1


class DeviceHost:
    """Serves the devices in the background until it is closed."""

    def __init__(self, band: Band) -> None:
        self._devices = Devices(band, int(os.environ.get("LIVEGROOVE_DEVICE_PORT", APP_PORT)))
        self._worker = Worker("devices", self._serve, band.report_error)
        self._worker.start()

    def close(self) -> None:
        self._worker.close()
        self._devices.close()

    def _serve(self) -> float:
        self._devices.serve(wait_s=IDLE_S)
        return 0.0


class Devices:
    def __init__(self, band: Band, port: int, clock: Callable[[], float] = perf_counter) -> None:
        self.instances: dict[int, Instance] = {}
        self._band, self._clock = band, clock
        self._greeted_s: dict[int, float] = {}
        self._ports: dict[int, int] = {}
        self._socket = udp_socket()
        try:
            self._socket.bind((HOST, port))
        except OSError as error:
            self._socket.close()
            raise LivegrooveError(
                f"Live's device cannot reach this app, because UDP port {port} is taken; "
                "close any other livegroove."
            ) from error
        self._socket.setblocking(False)

    @property
    def port(self) -> int:
        return int(self._socket.getsockname()[1])

    def serve(self, wait_s: float = 0.0) -> None:
        select.select([self._socket], [], [], wait_s)
        packets, now_s = list(self._receive()), self._clock()
        # Of the clock reports that have queued up, only the last is the time now.
        clocks = {packet.token: packet for packet in packets if packet.word == "clock"}
        for packet in (*clocks.values(), *(each for each in packets if each.word != "clock")):
            with suppress(LivegrooveError, IndexError, ValueError):  # nonsense changes nothing
                self._hear(packet, now_s)
        for token, instance in list(self.instances.items()):
            if now_s - self._greeted_s[token] > GONE_S:
                self._drop(token)
            else:
                instance.update(now_s)

    def close(self) -> None:
        for token in list(self.instances):
            self._drop(token)
        self._socket.close()

    def _receive(self) -> Iterator[Packet]:
        with suppress(BlockingIOError):
            for _ in range(PACKETS_AT_ONCE):
                # Windows reports here that an earlier packet found nobody listening.
                with suppress(ConnectionResetError):
                    if packet := Packet.decode(self._socket.recv(65536)):
                        yield packet

    def _hear(self, packet: Packet, now_s: float) -> None:
        token, word, numbers = packet
        if word == "hello":
            self._greet(token, numbers, now_s)
        instance = self.instances.get(token)
        if instance is None or not instance.linked:
            return
        match word, numbers:
            case "clock", _:
                instance.hear_clock(numbers, now_s)
            case "panel", _:
                instance.hear_panel(numbers, now_s)
            case "part", _:
                instance.script.hear(numbers)
            case "got", [serial]:
                instance.table.confirm(int(serial))
            case "press", [place] if place >= 0:
                instance.press(int(place), now_s)
            case "pedal", [position] if instance.playback:
                instance.playback.pedal = int(position)
            case "note", [pitch, velocity, ticks] if 0 <= pitch < 128 and 1 <= velocity < 128:
                for listener in self.instances.values() if instance.is_ear else [instance]:
                    playback = listener.playback
                    if playback and (listener is instance or playback.drumifying):
                        playback.hear(int(pitch), int(velocity), ticks / BEAT_TICKS)

    def _greet(self, token: int, numbers: Sequence[float], now_s: float) -> None:
        port, version, session = map(int, numbers)
        if not (1024 <= port < 65536 and 0 < token < 2**31):
            return
        if version != VERSION:
            self._send(port, Packet(token, "differs", []))
            text = "The device in Live is of another version; install it again, and reload it."
            self._band.notice(Status("device", text, ok=False))
        elif token not in self.instances and len(self.instances) >= MOST_DEVICES:
            text = f"Only {MOST_DEVICES} devices can connect; remove some from the Set."
            self._band.notice(Status("device", text, ok=False))
        else:
            self._greeted_s[token], self._ports[token] = now_s, port
            if token not in self.instances:
                self.instances[token] = Instance(self._band, token, partial(self._tell, token))
                self._count()
            self.instances[token].greet(session)

    def _tell(self, token: int, word: str, numbers: Sequence[float]) -> None:
        if port := self._ports.get(token):
            self._send(port, Packet(token, word, numbers))

    def _send(self, port: int, packet: Packet) -> None:
        with suppress(OSError):  # like any lost packet, it is sent again if it matters
            self._socket.sendto(packet.encode(), (HOST, port))

    def _drop(self, token: int) -> None:
        self.instances.pop(token).close()
        del self._greeted_s[token], self._ports[token]
        self._count()

    def _count(self) -> None:
        self._band.report(Status("device", f"Devices connected in Live: {len(self.instances)}."))
