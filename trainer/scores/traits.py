"""Statistics of two bars of 4/4, by which a classifier can tell one kind of playing from another.

Velocities run from 0 to 127, and offsets are in sixteenths, positive being late.
A statistic with nothing to measure, such as the timing of a drum that is not played, is NaN.
"""

import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats
from livegroove.trainer.scores.windows import fixed_grid

Traits = Iterator[tuple[str, Floats]]  # a name, and a value for each window

VOICES = {
    "kick": [Drum.KICK],
    "snare": [Drum.SNARE],
    "hat and ride": [Drum.CLOSED_HAT, Drum.OPEN_HAT, Drum.RIDE],
    "toms and crash": [Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM, Drum.CRASH],
}
PLACES = ("on the beat", "on the e", "on the and", "on the a")
LAGS_STEPS = (1, 2, 4, 8, 16)


def traits(grooves: Sequence[Groove]) -> dict[str, Floats]:
    grids = [fixed_grid(groove) for groove in grooves]
    velocity = 127 * np.array([grid.velocity for grid in grids])  # (windows, 32 steps, drums)
    offset = np.array([grid.offset_steps for grid in grids])
    hit = (velocity > 0).astype(float)
    velocity, offset = np.where(hit, [velocity, offset], np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # means of nothing
        found = [*_density(hit), *_repetition(hit), *_feel("velocity", velocity)]
        found += [*_feel("offset", offset), *_extremes(velocity, offset)]
    # Rounding error differs between a window cut from a song and one made alone.
    return {name: values.round(6) for name, values in found}


def _density(hit: Floats) -> Traits:
    at_once = hit.sum(axis=2)
    yield "hits", at_once.sum(axis=1)
    yield "drums used", hit.any(axis=1).sum(axis=1)
    yield "drums struck only once", (hit.sum(axis=1) == 1).sum(axis=1)
    yield "silent beats", (at_once.reshape(-1, 8, 4).sum(axis=2) == 0).sum(axis=1)
    yield "hits a beat, s.d.", at_once.reshape(-1, 8, 4).sum(axis=2).std(axis=1)
    for drum in Drum:
        yield f"hits on {drum.name.lower().replace('_', ' ')}", hit[..., drum].sum(axis=1)
    for count in range(5):
        yield f"steps with {count} drums", (at_once == count).sum(axis=1)
    voices = {name: hit[..., drums].max(axis=2) for name, drums in VOICES.items()}
    for name, voice in voices.items():
        for step, place in enumerate(PLACES):
            yield f"hits, {name}, {place}", voice[:, step::4].sum(axis=1)
    for a, b in combinations(voices, 2):
        yield f"hits together, {a} with {b}", (voices[a] * voices[b]).sum(axis=1)
    yield "kick on the downbeats", hit[:, ::16, Drum.KICK].sum(axis=1)
    yield "snare on the backbeats", hit[:, 4::8, Drum.SNARE].sum(axis=1)


def _repetition(hit: Floats) -> Traits:
    yield "hits, difference between the bars", np.abs(_total(hit[:, 16:] - hit[:, :16]))
    for name, drums in {"kit": list(Drum), **VOICES}.items():
        for lag in LAGS_STEPS:
            before, after = hit[:, :-lag, drums], hit[:, lag:, drums]
            alike = 2 * _total(before * after) / _total(before + after)
            yield f"pattern, {name}, F1 with {lag} steps before", alike


def _feel(quality: str, value: Floats) -> Traits:
    """The same questions serve for dynamics and for timing."""
    for name, drums in {"kit": list(Drum), **VOICES}.items():
        yield f"{quality}, {name}, mean", _mean(value[..., drums])
        yield f"{quality}, {name}, s.d.", np.nanstd(value[..., drums], axis=(1, 2))
    yield f"{quality}, lowest", np.nanmin(value, axis=(1, 2))
    yield f"{quality}, highest", np.nanmax(value, axis=(1, 2))
    for step, place in enumerate(PLACES):
        yield f"{quality}, {place}, mean", _mean(value[:, step::4])
        yield f"{quality}, {place}, s.d. on a drum", _mean(np.nanstd(value[:, step::4], axis=1))

    unusual = value - np.nanmean(value, axis=1, keepdims=True)  # for that drum
    yield f"{quality}, drift between the bars", np.abs(_mean(value[:, 16:] - value[:, :16]))
    for lag in LAGS_STEPS:
        change = np.abs(value[:, lag:] - value[:, :-lag])
        yield f"{quality}, change on a drum over {lag} steps", _mean(change)
        for name, line in ("on a drum", unusual), ("of the kit", np.nanmean(unusual, axis=2)):
            alike = _correlation(line[:, lag:], line[:, :-lag])
            yield f"{quality}, correlation {name} over {lag} steps", alike

    together = np.where(np.isfinite(value).sum(axis=2, keepdims=True) > 1, value, np.nan)
    span = np.nanmax(together, axis=2) - np.nanmin(together, axis=2)
    yield f"{quality}, span within a step, mean", _mean(span)
    yield f"{quality}, span within a step, widest", np.nanmax(span, axis=1)
    limbs = {name: np.nanmean(value[..., VOICES[name]], axis=2) for name in list(VOICES)[:3]}
    for a, b in combinations(limbs, 2):
        yield f"{quality}, {a} less {b}, mean", _mean(limbs[a] - limbs[b])
        yield f"{quality}, {a} less {b}, s.d.", np.nanstd(limbs[a] - limbs[b], axis=1)
        yield f"{quality}, correlation of {a} with {b}", _correlation(limbs[a], limbs[b])


def _extremes(velocity: Floats, offset: Floats) -> Traits:
    hits = _total(np.isfinite(velocity))
    yield "velocity, share at 127", _total(velocity > 126.5) / hits
    yield "velocity, share under 30", _total(velocity < 29.5) / hits
    yield "offset, mean size", _mean(np.abs(offset))
    yield "offset, share over a quarter step", _total(np.abs(offset) > 0.251) / hits
    yield "correlation of velocity with offset", _correlation(velocity, offset)
    yield "correlation of velocity with offset's size", _correlation(velocity, np.abs(offset))


def _total(values: np.ndarray) -> Floats:
    return np.asarray(np.nansum(values.reshape(len(values), -1), axis=1))


def _mean(values: Floats) -> Floats:
    return _total(values) / _total(np.isfinite(values))


def _correlation(a: Floats, b: Floats) -> Floats:
    """Pearson's, in each window, over the places where both have a value."""
    pair = np.where(np.isfinite(a + b), [a, b], np.nan).reshape(2, len(a), -1)
    x, y = (pair - np.nanmean(pair, axis=2, keepdims=True)).round(9)
    return _total(x * y) / np.sqrt(_total(x * x) * _total(y * y))
