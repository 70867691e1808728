"""A pair on the built-in kit, with both sides equally long and equally loud."""

from collections.abc import Sequence

import numpy as np

from livegroove.kit.mixer import CEILING, Mixer
from livegroove.kit.sounds import RATE, Wave
from livegroove.rhythm.groove import Groove

LEAD_S = 0.3  # room for a downbeat that comes early
TAIL_S = 0.6  # over which the cymbals are faded
TARGET_LUFS = -23.0

# The K-weighting of ITU-R BS.1770 at 48 kHz: a shelf, then a high-pass. Each is (b, a).
_K_FILTERS = (
    ((1.53512486, -2.69169619, 1.19839281), (1.0, -1.69065929, 0.73248077)),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745, 0.99007225)),
)


def matched_sound(grooves: Sequence[Groove]) -> list[Wave]:
    """The volume is turned, and no velocity. If one would clip, both are turned down."""
    waves = [_mixed(groove) for groove in grooves]
    waves = [wave * 10 ** ((TARGET_LUFS - loudness_lufs(wave)) / 20) for wave in waves]
    peak = max(float(np.abs(wave).max()) for wave in waves)
    return [wave * min(1.0, CEILING / peak) for wave in waves]


def loudness_lufs(wave: Wave) -> float:
    """Of (frames, 2), with no gate."""
    size = 1 << len(wave).bit_length()
    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(size))
    power = np.square(np.abs(np.fft.rfft(wave, size, axis=0))).sum(1)
    for b, a in _K_FILTERS:
        power = power * np.abs(np.polyval(b[::-1], delay) / np.polyval(a[::-1], delay)) ** 2
    return float(10 * np.log10(2 * power.sum() / size / len(wave))) - 0.691


def _mixed(groove: Groove) -> Wave:
    beat_s, mixer = 60 / groove.bars[0].bpm, Mixer()
    for beat, piece, velocity in groove.hits.in_order():
        mixer.strike(piece, velocity, round((LEAD_S + beat * beat_s) * RATE))
    wave = mixer.mix(round((LEAD_S + groove.length_beats * beat_s + TAIL_S) * RATE))
    fade = np.linspace(1, 0, round(TAIL_S * RATE), dtype=np.float32) ** 2
    wave[-len(fade) :] *= fade[:, None]
    return wave
