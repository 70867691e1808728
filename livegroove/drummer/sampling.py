"""From the listener's reading of a window to its cells: a sample, or the best estimate.

All chance is drawn here, so a seed gives the same notes on every runtime.
"""

import numpy as np

from livegroove.drummer import chords
from livegroove.drummer.cells import (
    ARTICULATION,
    DRUMS,
    HIT,
    MARK_EDGE,
    MARK_ROLL,
    MARK_SPECIAL,
    MARK_VELOCITY,
    MARKS,
    OFFSET,
    STROKES,
    VELOCITY,
)
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.drummer.places import Places
from livegroove.rhythm.hits import Floats

# Writing a hit that is a little less likely than not matches more real playing than leaving it.
LIKELY_ENOUGH_LOGIT = -0.4
ROLLS_LOGIT = 2.5  # at the top of the knob, for a flam or roll against a single stroke


def gumbel(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return -np.log(1e-20 - np.log(rng.random(shape, dtype=np.float32) + 1e-20))


def playable_bounds(sheet: Floats) -> Floats:
    bounds = chords.chord_bounds(sheet)
    bounds[:, chords.UNPLAYABLE] += 0.4 * chords.RULED_OUT  # unless the sheet itself asks for it
    return bounds


def gesture_bounds(given: Floats, rolls: float) -> Floats:
    """(steps, drums, gestures): what the drums and the sheet rule out, and the knob's lean."""
    articulation = given[..., MARK_EDGE] + 2 * given[..., MARK_SPECIAL]
    other = chords.GESTURE_ARTICULATION != articulation[..., None]
    clashes = other * given[..., ARTICULATION, None] + chords.NO_SUCH_GESTURE
    clashes += (chords.GESTURE_EXTRAS != given[..., MARK_ROLL, None]) * given[..., OFFSET, None]
    lean = ROLLS_LOGIT * (2 * rolls - 1) if rolls > 0 else 0.4 * chords.RULED_OUT
    bounds = chords.RULED_OUT * clashes + lean * (chords.GESTURE_EXTRAS > 0)
    return np.asarray(bounds, dtype=np.float32)


def sample(
    drummer: Drummer,
    features: Floats,
    sheet: Floats,
    where: Places,
    manner: Manner,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Cells for as many steps as there are features, and the chance that each had of a hit."""
    steps, heat = len(features), np.float32(manner.temperature)
    window = sheet[where.steps[:steps]]
    given = np.ascontiguousarray(window[:, :DRUMS])
    chord_noise = playable_bounds(window) + heat * gumbel(rng, (steps, len(chords.CHORDS)))
    gesture_noise = gesture_bounds(given, manner.rolls)
    gesture_noise += heat * gumbel(rng, gesture_noise.shape)
    feel_noise = heat * rng.standard_normal((STROKES, steps, DRUMS + 1, 2), dtype=np.float32)

    played = np.zeros((DRUMS, len(sheet) + 1, MARKS), dtype=np.float32)  # the last stays unknown
    played[:, :-1] = sheet[:, :DRUMS].swapaxes(0, 1)
    state = store = np.zeros((1, 1, drummer.memory_size), dtype=np.float32)
    rows = []
    for step, lags, heard, *inputs in zip(
        where.steps,
        where.lags,
        features,
        given,
        chord_noise,
        gesture_noise,
        feel_noise[0],
        strict=False,
    ):
        earlier = played.take(lags, 1).reshape(DRUMS, -1)
        played[:, step], row, state, store = drummer.run(
            "step", heard, earlier, *inputs, state, store
        )
        rows.append(row)

    out = np.array(rows)
    articulation, extras = np.divmod(out[..., 3], STROKES)
    cells = np.zeros((steps, DRUMS, STROKES, 4), dtype=np.float32)
    cells[:, :, 0, :ARTICULATION] = out[..., :3]
    cells[..., ARTICULATION] = articulation[..., None]
    for stroke in range(1, STROKES):
        at = np.nonzero(out[..., HIT] * (extras >= stroke) * (1 - given[..., OFFSET]))
        if len(at[0]):
            earlier = cells[at][:, :2, :3].reshape(-1, 6)
            (values,) = drummer.run(
                "ornament", out[at][:, 5:].copy(), earlier, feel_noise[stroke][at]
            )
            values[:, 0] = np.minimum(values[:, 0], earlier[:, VELOCITY])  # the loudest is first
            cells[(*at, stroke, slice(ARTICULATION))] = np.insert(values, 0, 1, axis=1)
    return cells, out[..., 4]


def best_estimate(estimate: Floats, window: Floats) -> tuple[Floats, Floats]:
    """The likely hits, with the median velocity and offset of each."""
    given, logit = window[:, :DRUMS], estimate[..., HIT].clip(-15, 15)
    score = (logit - LIKELY_ENOUGH_LOGIT) @ chords.CHORDS.T + playable_bounds(window)
    cells = np.zeros((len(window), DRUMS, STROKES, 4), dtype=np.float32)
    main = cells[:, :, 0]
    main[..., HIT] = chords.CHORDS[score.argmax(1)]
    feel = slice(VELOCITY, ARTICULATION)
    main[..., feel] = np.where(
        given[..., feel], given[..., MARK_VELOCITY:MARK_EDGE], estimate[..., feel].clip(-1, 1)
    )
    bounds = gesture_bounds(given, 0.5)[..., ::STROKES]
    main[..., ARTICULATION] = (estimate[..., ARTICULATION:] + bounds).argmax(-1)
    return cells, 1 / (1 + np.exp(-logit))
