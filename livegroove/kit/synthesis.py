"""Skins, sticks and cymbals out of sine waves and noise. Each decay is the time to fall 60 dB."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from livegroove.kit.sounds import RATE, Wave

Random = np.random.Generator

# An ideal drumhead's first modes, as ratios to the lowest.
HEAD_MODES = (1.59, 2.14, 2.30, 2.65, 2.92, 3.16, 3.50, 3.65, 4.06)


def _times_s(length_s: float) -> Wave:
    return np.asarray(np.arange(round(length_s * RATE), dtype=np.float32) / RATE, np.float32)


def _envelope(decay_s: float, attack_s: float) -> Wave:
    time_s = _times_s(decay_s)
    rise = -np.expm1(-np.minimum(time_s / attack_s, 20))
    return np.asarray(rise * (np.exp(-6.9 / decay_s * time_s) - 0.001), np.float32)


def add(*waves: Wave) -> Wave:
    total = np.zeros(max(map(len, waves)), np.float32)
    for wave in waves:
        total[: len(wave)] += wave
    return total


def tone(
    hz: float, decay_s: float, level: float = 1, bend: float = 0, bend_s: float = 0.03
) -> Wave:
    """One mode. A struck head is tighter at first, so it starts sharp by `bend` times its pitch."""
    time_s = _times_s(decay_s)
    cycles = hz * (time_s - bend * bend_s * np.expm1(-np.minimum(time_s / bend_s, 20)))
    return np.asarray(level * np.sin(2 * np.pi * cycles) * _envelope(decay_s, 0.0002), np.float32)


def overtones(hz: float, decay_s: float, level: float, bend: float, random: Random) -> Wave:
    """A head's upper modes, whose balance depends on where the stick lands."""
    levels = (
        level * random.uniform(0.6, 1, len(HEAD_MODES)) * random.choice([-1, 1], len(HEAD_MODES))
    )
    modes = zip(HEAD_MODES, levels.tolist(), strict=True)
    return add(*(tone(hz * ratio, decay_s / ratio**0.6, a / ratio, bend) for ratio, a in modes))


class Band(NamedTuple):
    hz: float  # its centre
    level: float  # RMS before the envelope
    decay_s: float
    attack_s: float = 0.0002
    octaves: float = 1.0  # its width


@cache
def _octaves(frames: int) -> Wave:
    return np.log2(np.fft.rfftfreq(frames, 1 / RATE) + 1e-3).astype(np.float32)


@cache
def _plate(frames: int, plate: int, ring: float) -> Wave:
    """A cymbal's spectrum: the same inharmonic modes on every stroke, over a bed of noise."""
    random = np.random.default_rng(plate)
    modes_hz = np.cumsum(random.uniform(12, 95, 380))
    strengths = random.exponential(1, len(modes_hz)) ** 1.5
    power = np.full(frames // 2 + 1, 1 - ring)
    bins = np.minimum(np.round(modes_hz * frames / RATE).astype(int), frames // 2)
    np.add.at(power, bins, ring * strengths * len(power) / strengths.sum())
    return np.asarray(np.sqrt(power), np.float32)


def noise(bands: Sequence[Band], random: Random, plate: int = 0, ring: float = 0) -> Wave:
    """Bands that each swell and die at their own rate. `ring` is the share that is a plate's."""
    frames = min(1 << 16, 1 << int(max(band.decay_s for band in bands) * RATE).bit_length())
    phases = random.random(frames // 2 + 1, np.float32) * np.float32(2 * np.pi)
    spectrum = (np.cos(phases) + 1j * np.sin(phases)) * _plate(frames, plate, ring)
    waves = []
    for band in bands:
        distance = (_octaves(frames) - np.float32(np.log2(band.hz))) / band.octaves
        wave = np.fft.irfft(spectrum * np.exp(-np.minimum(2.5 * distance**2, 30)))
        envelope = _envelope(band.decay_s, band.attack_s)
        waves.append(np.resize(wave * (band.level / wave.std()), len(envelope)) * envelope)
    return add(*waves)


@cache
def _room(corner: int) -> Wave:
    # No lows, which would swell or cancel a drum's pitch by chance.
    bands = [Band(1500, 1, 0.34, 0.008, 1.8), Band(6000, 0.9, 0.22, 0.006, 1.8)]
    echoes = noise(bands, np.random.default_rng(corner))
    return np.asarray(np.pad(echoes, (RATE // 200, 0)) / np.sqrt(np.sum(echoes**2)), np.float32)


def in_a_room(wave: Wave, wet: float, corner: int) -> Wave:
    """A dry drum sounds like a machine's, so each is given a small room."""
    frames = len(wave) + len(_room(corner))
    size = 1 << frames.bit_length()
    echoes = np.fft.irfft(np.fft.rfft(wave, size) * np.fft.rfft(_room(corner), size))
    return add(wave, wet * echoes[:frames].astype(np.float32))
