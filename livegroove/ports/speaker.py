"""Plays a finished sound. Its buffer is long, so a busy window cannot disturb the timing."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.kit.sounds import RATE, Wave
from livegroove.ports.audio import OFF, open_card

PERIOD_MS = 40


@dataclass
class Playing:
    wave: Wave  # (frames, 2)
    frame: int = 0  # how many the card has taken

    @property
    def played_s(self) -> float:
        return self.frame / RATE

    @property
    def progress(self) -> float:
        return self.frame / len(self.wave)

    def take(self, frames: int) -> Wave:
        part = self.wave[self.frame : self.frame + frames]
        self.frame += len(part)
        return np.pad(part, ((0, frames - len(part)), (0, 0)))


class Speaker:
    def __init__(self) -> None:
        self._card: Any = None
        self._playing: Playing | None = None

    def play(self, wave: Wave, device: str = "") -> Playing:
        """In place of any other sound. If the kit is off, the system's own device is used."""
        if not (self._card and self._card.running):
            self.close()
            wanted = "" if device.strip().lower() == OFF else device
            self._card = open_card(wanted, PERIOD_MS, self._stream())
        if self._card is None:
            raise LivegrooveError("There is no audio device; plug one in, or choose one in Set-up.")
        self._playing = Playing(wave)
        return self._playing

    def stop(self) -> None:
        self._playing = None

    def close(self) -> None:
        if self._card:
            self._card.close()
        self._card = self._playing = None

    def _stream(self) -> Generator[bytes, int, None]:
        sounding = None
        frames = yield b""
        while True:
            block = sounding.take(frames) if sounding else np.zeros((frames, 2), np.float32)
            if (wanted := self._playing) is not sounding:
                block *= np.linspace(1, 0, frames, dtype=np.float32)[:, None]  # or it would click
                sounding = wanted
            frames = yield block.tobytes()
