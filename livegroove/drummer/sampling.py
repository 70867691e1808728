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


def articulation_of(marks: Floats) -> Floats:
    return marks[..., MARK_EDGE] + 2 * marks[..., MARK_SPECIAL]


def gesture_bounds(given: Floats, rolls: float) -> Floats:
    """(steps, drums, gestures): what the drums and the sheet rule out, and the knob's lean."""
    other = articulation_of(given)[..., None] != chords.GESTURE_ARTICULATION
    clashes = other * given[..., ARTICULATION, None] + chords.NO_SUCH_GESTURE
    clashes += (given[..., MARK_ROLL, None] != chords.GESTURE_EXTRAS) * given[..., OFFSET, None]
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
    window = sheet[where.steps[0] : where.steps[0] + steps]
    given = window[:, :DRUMS]
    chord_noise = playable_bounds(window)
    if not given[..., HIT].all():
        chord_noise += heat * gumbel(rng, chord_noise.shape)
    feel_noise = heat * rng.standard_normal((STROKES, steps, DRUMS + 1, 2), dtype=np.float32)
    settled = np.concatenate(
        [
            gesture_bounds(given, manner.rolls)
            + heat * gumbel(rng, (steps, DRUMS, chords.GESTURES)),
            feel_noise[0, :, DRUMS:].repeat(DRUMS, 1),  # shared by the limbs
            feel_noise[0, :, :DRUMS],
            1 - given[..., VELOCITY:ARTICULATION],
            given[..., MARK_VELOCITY:MARK_EDGE],
        ],
        -1,
    )

    played = np.zeros((DRUMS, len(sheet) + 1, MARKS), dtype=np.float32)  # the last stays unknown
    played[:, :-1] = sheet[:, :DRUMS].swapaxes(0, 1)
    state = store = np.zeros((1, drummer.memory_size), dtype=np.float32)
    rows = []
    for i, step in enumerate(where.steps[:steps].tolist()):
        lags = played.take(where.lags[i], 1).reshape(DRUMS, -1)
        played[:, step], row, state, store = drummer.run(
            "step", features[i], lags, chord_noise[i], settled[i], state, store
        )
        rows.append(row)

    # A drum's outcome is its hit, velocity and offset; its chance; its gesture's marks; features.
    outcome = np.array(rows)
    chance, how, thought = outcome[..., 3], outcome[..., 4 : 4 + MARKS], outcome[..., 4 + MARKS :]
    cells = np.zeros((steps, DRUMS, STROKES, 4), dtype=np.float32)
    cells[:, :, 0, :ARTICULATION] = outcome[..., :3]
    cells[..., ARTICULATION] = articulation_of(how)[..., None]
    extras = how[..., MARK_ROLL] * outcome[..., HIT] * (1 - given[..., HIT])
    for stroke in range(1, int(extras.max()) + 1):
        at = np.nonzero(extras >= stroke)
        earlier = cells[at][:, :2, :3].reshape(-1, 6)
        (values,) = drummer.run("ornament", thought[at], earlier, feel_noise[stroke][at])
        cells[(*at, stroke, HIT)] = 1
        cells[(*at, stroke, VELOCITY)] = np.minimum(values[:, 0], earlier[:, VELOCITY])
        cells[(*at, stroke, OFFSET)] = values[:, 1]
    return cells, chance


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
