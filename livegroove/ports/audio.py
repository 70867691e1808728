"""The kit on a sound card. No card is a status, and one that comes back is used again."""

import sys
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from livegroove.errors import LivegrooveError
from livegroove.kit.built_in import CLICK, warm_up
from livegroove.kit.mixer import UNITY_VOLUME, Mixer
from livegroove.kit.samples import load_kit, sample_folder
from livegroove.kit.sounds import RATE
from livegroove.ports.midi_names import find_port
from livegroove.ports.priority import ask_for_real_time
from livegroove.rhythm.drums import Piece

OFF = "off"  # in place of a device's name
PERIOD_MS = 6
PERIODS = 3
CHECK_S = 0.5
STALLED_S = 2.5
STALE_S = 0.25  # a hit that the card has missed by this much is left out

FIRST_PIECES = (CLICK, Piece.KICK, Piece.SNARE, Piece.CLOSED_HAT, Piece.CLOSED_HAT_EDGE)

NO_AUDIO = "There is no audio device, so the built-in kit is silent; plug one in or use MIDI out."


def _backends() -> list[Any]:
    """Not JACK, whose death would take the engine along, and not ALSA with no card to print of."""
    from miniaudio import Backend

    if sys.platform == "win32":
        return [Backend.WASAPI, Backend.DSOUND]
    if sys.platform == "darwin":
        return [Backend.COREAUDIO]
    return [Backend.PULSEAUDIO, *([Backend.ALSA] if any(Path("/dev/snd").glob("pcm*p")) else [])]


def _outputs() -> dict[str, Any]:
    import miniaudio

    with suppress(miniaudio.MiniaudioError):
        devices = miniaudio.Devices(_backends())
        return {output["name"]: output["id"] for output in devices.get_playbacks()}
    return {}


def output_names() -> list[str]:
    return list(_outputs())


def open_card(device: str, period_ms: int, stream: Generator[bytes, int, None]) -> Any:
    """A started card, or None if it will not open. "" is the system's own.

    `stream` is run to its first yield here. It is then sent counts of frames, on the card's thread.
    """
    import miniaudio

    outputs = _outputs() if device else {}
    name = find_port(device, outputs)
    if device and name is None:
        return None
    with suppress(miniaudio.MiniaudioError):
        card = miniaudio.PlaybackDevice(
            miniaudio.SampleFormat.FLOAT32,
            nchannels=2,
            sample_rate=RATE,
            buffersize_msec=period_ms,
            callback_periods=PERIODS,
            device_id=outputs.get(name or ""),
            backends=_backends(),
            app_name="livegroove",
        )
        next(stream)
        card.start(stream)
        return card
    return None


class CardClock:
    """Which frame a card will be sounding at a given time, from when it asks for more.

    It may ask late, but never before it has room, so its earliest requests tell the truth. The
    answer moves only when it is a millisecond out, which keeps hits a whole number of frames apart.
    """

    def __init__(self) -> None:
        self._start_s = self._earliest_s = float("inf")  # when frame 0 was asked for
        self._review_s = 0.0

    def asked_for(self, frame: int, now_s: float) -> None:
        start_s = now_s - frame / RATE
        self._earliest_s = min(self._earliest_s, start_s)
        if start_s < self._start_s - 0.001:
            self._start_s = start_s
        if now_s >= self._review_s:
            if self._earliest_s > self._start_s + 0.001:  # it runs slow, or it ran dry
                self._start_s = self._earliest_s
            self._earliest_s, self._review_s = start_s, now_s + 0.5

    def frame_at(self, time_s: float) -> int:
        return round((time_s - self._start_s - PERIODS * PERIOD_MS / 1000) * RATE)


class AudioOut:
    """Any thread may call it, and no call waits. Times are time.perf_counter().

    A hit that is given 30 ms ahead lands on its own frame; a later one sounds at once.
    """

    def __init__(self, device: str = "", samples: str = "") -> None:
        self.volume = UNITY_VOLUME
        self.device: str | None = None  # the one that is sounding
        self._wanted = (device, samples)
        self._mixer = Mixer()
        self._hits: deque[tuple[float, int, int] | None] = deque(maxlen=256)
        self._asked_s = 0.0
        self._card_problem = self._kit_problem = ""
        self._closing = False
        self._changed, self._settled = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_card, name="audio", daemon=True)
        self._thread.start()

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(filter(None, (self._card_problem, self._kit_problem)))

    def play(self, piece: int, velocity: int, at_s: float) -> None:
        self._hits.append((at_s, piece, velocity))

    def click(self, accent: bool, at_s: float) -> None:
        self.play(CLICK, 127 if accent else 84, at_s)

    def silence(self) -> None:
        """Fade out what rings, and forget what was still to come."""
        self._hits.append(None)

    def configure(self, device: str, samples: str) -> None:
        self._wanted = (device, samples)
        self._settled.clear()
        self._changed.set()

    def wait(self, timeout_s: float = 10.0) -> bool:
        """Wait until the device has been tried, and say whether it sounds."""
        self._settled.wait(timeout_s)
        return self.device is not None

    def close(self) -> None:
        self._closing = True
        self._changed.set()
        self._thread.join(2)

    def _keep_card(self) -> None:
        card, opened_as, loaded = None, None, ("", sample_folder(""))
        while not self._closing:
            changed = self._changed.is_set()
            self._changed.clear()
            device, samples = wanted = self._wanted
            # A folder that is not there may be on a drive that is yet to be plugged in.
            folder = samples, sample_folder(samples)
            if folder[0] != loaded[0] or (self._kit_problem and (changed or folder != loaded)):
                self._load(samples)
            loaded = folder
            stalled = time.perf_counter() > self._asked_s + STALLED_S
            if card and (device != opened_as or stalled or not card.running):
                self.device, self._card_problem = None, NO_AUDIO if device == opened_as else ""
                card.close()
                card = None
            if device.strip().lower() == OFF:
                self._card_problem = ""
            elif card is None:
                card, opened_as = self._open(device), device
            if wanted == self._wanted:
                self._settled.set()
            if card:
                warm_up()
            self._changed.wait(CHECK_S if card else 2 * CHECK_S)
        if card:
            self.silence()
            time.sleep(0.05)
            card.close()

    def _load(self, samples: str) -> None:
        try:
            self._mixer.kit, self._kit_problem = load_kit(samples), ""
        except LivegrooveError as error:
            self._mixer.kit, self._kit_problem = load_kit(), f"{error} The built-in kit plays."

    def _open(self, device: str) -> Any:
        name = find_port(device, output_names()) if device else None
        if device and name is None:
            self._card_problem = (
                f"Audio device {device!r} is not there; it is used when it appears."
            )
            return None
        card = open_card(name or "", PERIOD_MS, self._stream())
        self._card_problem = "" if card else NO_AUDIO
        if card:
            self.device = name or f"the default of {card.backend}"
        return card

    def _stream(self) -> Generator[bytes, int, None]:
        mixer, clock = self._mixer, CardClock()
        mixer.silence()
        warm_up(FIRST_PIECES)
        self._asked_s = time.perf_counter()
        frames = yield b""
        ask_for_real_time()  # from here on, this runs on the card's thread
        while True:
            self._asked_s = now_s = time.perf_counter()
            clock.asked_for(mixer.frame + frames, now_s)
            for _ in range(len(self._hits)):
                if (hit := self._hits.popleft()) is None:
                    mixer.silence()
                elif hit[0] > now_s - STALE_S:
                    mixer.strike(hit[1], hit[2], clock.frame_at(hit[0]))
            mixer.volume = self.volume
            frames = yield mixer.mix(frames).tobytes()
