"""The one mixer, for the sound card and for files. Its sound does not depend on the block size."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from livegroove.kit.built_in import built_in_kit
from livegroove.kit.sounds import RATE, Kit, Wave
from livegroove.rhythm.drums import ARTICULATIONS, Drum

MAX_BLOCK = 16_384  # frames
VOICES_A_DRUM = 8
FADE_FRAMES = RATE * 15 // 1000
KNEE = 0.75  # the limiter leaves everything under this level untouched
CEILING = 0.98
UNITY_VOLUME = 0.8

_FADE = np.cos(np.linspace(0, np.pi / 2, FADE_FRAMES, dtype=np.float32))[:, None] ** 2
_RELEASE = np.exp(-np.arange(1, MAX_BLOCK + 1) / (0.08 * RATE))


@dataclass(slots=True)
class _Voice:
    layers: Wave
    gains: Wave
    drum: int
    start: int  # frames, as is end
    end: int
    damped: bool = False

    def damp(self, frame: int) -> None:
        if frame + FADE_FRAMES < self.end:
            self.end, self.damped = frame + FADE_FRAMES, True


class Mixer:
    """For one thread. Strike in order of time, each hit before its frame is mixed."""

    def __init__(self, kit: Kit = built_in_kit) -> None:
        self.kit = kit
        self.volume = UNITY_VOLUME
        self.frame = 0  # the next to be mixed
        self._voices: list[_Voice] = []
        self._turns: Counter[int] = Counter()
        self._level = 0.0
        self._gain: float | None = None

    @property
    def quiet_from(self) -> int:
        """The frame at which the last sound will have died."""
        return max((voice.end for voice in self._voices), default=self.frame)

    def strike(self, piece: int, velocity: int, frame: int) -> None:
        """A hit that is already late sounds at once, whole."""
        frame, drum = max(frame, self.frame), piece // ARTICULATIONS
        ringing = [voice for voice in self._voices if not voice.damped and voice.end > frame]
        same_drum = [voice for voice in ringing if voice.drum == drum]
        for voice in same_drum[: 1 - VOICES_A_DRUM]:
            voice.damp(frame)
        if drum == Drum.CLOSED_HAT:
            for voice in ringing:
                if voice.drum == Drum.OPEN_HAT and voice.start < frame:
                    voice.damp(frame)
        layers, gains = self.kit(piece, velocity, self._turns[piece])
        self._turns[piece] += 1
        self._voices.append(_Voice(layers, gains, drum, frame, frame + len(layers)))

    def silence(self) -> None:
        self._voices = [voice for voice in self._voices if voice.start < self.frame]
        for voice in self._voices:
            voice.damp(self.frame)

    def mix(self, frames: int) -> Wave:
        """The next frames, as (frames, 2), never past CEILING."""
        if frames > MAX_BLOCK:
            return np.concatenate([self.mix(MAX_BLOCK), self.mix(frames - MAX_BLOCK)])
        block = np.zeros((frames, 2), np.float32)
        start, end = self.frame, self.frame + frames
        for voice in self._voices:
            first, last = max(start, voice.start), min(end, voice.end)
            if first < last:
                part = voice.layers[first - voice.start : last - voice.start].dot(voice.gains)
                fade_start = voice.end - FADE_FRAMES
                if voice.damped and last > fade_start:
                    fading = max(first, fade_start)
                    part[fading - first :] *= _FADE[fading - fade_start : last - fade_start]
                block[first - start : last - start] += part
        self._voices = [voice for voice in self._voices if voice.end > end]
        self.frame = end
        if frames:
            self._turn_to_volume(block)
            self._limit(block)
        return block

    def _turn_to_volume(self, block: Wave) -> None:
        gain = (self.volume / UNITY_VOLUME) ** 2  # nearer to how a fader feels
        if self._gain in (None, gain):
            block *= gain
        else:
            block *= np.linspace(self._gain or 0.0, gain, len(block), dtype=np.float32)[:, None]
        self._gain = gain

    def _limit(self, block: Wave) -> None:
        """Turn down at once and come back slowly, along a curve that never flattens a peak."""
        size = np.abs(block)
        if self._level <= KNEE and size.max() <= KNEE:
            return
        release = _RELEASE[: len(block)]
        peaks = np.maximum(size[:, 0], size[:, 1]) / release
        level = np.maximum(np.maximum.accumulate(peaks), self._level) * release
        self._level = float(level[-1])
        over, room = np.maximum(level - KNEE, 0), CEILING - KNEE
        block *= ((KNEE + room * over / (room + over)) / (KNEE + over))[:, None]
