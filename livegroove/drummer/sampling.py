"""From the listener's reading of a window to its cells: a sample, or the best estimate.

All chance is drawn here, so a seed gives the same notes on every runtime.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from livegroove.drummer import chords
from livegroove.drummer.cells import (
    ARTICULATION,
    DRUMS,
    HIT,
    MARK_EDGE,
    MARK_HIT,
    MARK_LOOSE,
    MARK_ROLL,
    MARK_SPECIAL,
    MARK_VELOCITY,
    MARKS,
    OFFSET,
    RHYTHM_ROW,
    STROKES,
    VELOCITY,
    has_loose_rhythm,
)
from livegroove.drummer.hearing import Hearing
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.drummer.places import BAR_AGO
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.hits import Floats, Ints

# Writing a hit that is a little less likely than not matches more real playing than leaving it.
LIKELY_ENOUGH_LOGIT = -0.5
# With no timing to go on it is too sure of its offsets, so they are drawn to the training median.
COLD_TRUST, USUAL_OFFSET = 0.8, -0.133
# Its own groove or a fill takes the network's odds as they are. It is cooler in keeping to a groove
# that it was given, as it is on stage, and cooler still in joining someone else's music.
INVENTING_HEAT, KEEPING_HEAT, JOINING_HEAT = 1.0, 0.8, 0.5
REST_IN_FILL_LOGIT = -2.0  # the data's fills often stop short, where one should drive on
FEEL_HEAT = np.array([0.8, 1.0], dtype=np.float32)  # velocity, offset
ROLLS_LOGIT = 2.5  # at the top of the knob, for a flam or roll against a single stroke
BARRED = 0.4 * chords.RULED_OUT  # never chosen, unless the sheet itself asks for it
PLAYABLE = (BARRED * chords.UNPLAYABLE).astype(np.float32)
FOLLOWING_LOGIT = 4.5  # for a kick on an onset of a loose rhythm
BUSY_SHARES = (0.35, 0.65)  # of steps with an onset, between which that fades to nothing
KICKS, SNARES = chords.CHORDS[:, Drum.KICK], chords.CHORDS[:, Drum.SNARE]
ON_AN_ONSET, BETWEEN_ONSETS = np.maximum(KICKS, SNARES / 2), -KICKS / 2  # a backbeat will do

Played = tuple[Floats, Floats]  # cells, and the chance that each had of a hit


def sample(
    drummer: Drummer, hearings: Sequence[Hearing], manner: Manner, rng: np.random.Generator
) -> Iterable[Played]:
    """Play windows of one length side by side. Arrays here are (steps, lanes, ...)."""
    heat = np.float32(manner.temperature)
    sheet = np.array([heard.given for heard in hearings]).swapaxes(0, 1)
    given = sheet[:, :, :DRUMS]
    chord_noise = chords.chord_bounds(sheet) + PLAYABLE + _towards_rhythm(sheet)
    if not given[..., HIT].all():
        chord_heat = np.array([_chord_heat(heard) for heard in hearings]).T[..., None]
        chord_noise += heat * chord_heat * _gumbel(rng, chord_noise.shape)
        chord_noise[..., 0] += REST_IN_FILL_LOGIT * np.array([heard.fill for heard in hearings]).T
    gesture_noise = _gesture_bounds(given, manner.rolls)
    gesture_noise += heat * _gumbel(rng, gesture_noise.shape)
    shared, *own = heat * FEEL_HEAT * rng.standard_normal((1 + STROKES, *given.shape[:3], 2), "f4")
    by_drum = [
        gesture_noise,
        shared[:, :, :1].repeat(DRUMS, 2),  # by all the limbs
        own[0],
        1 - given[..., VELOCITY:ARTICULATION],
        given[..., MARK_VELOCITY:MARK_EDGE],
    ]
    steps, lanes = sheet.shape[:2]
    memory = np.zeros((lanes, drummer.memory_size), dtype=np.float32)
    *_, hit, how, chance, thought = drummer.run(
        "play",
        memory,
        memory,
        *_looking_back(hearings, steps),
        np.concatenate([heard.features[:steps] for heard in hearings], 1),
        chord_noise,
        *(each.reshape(steps, lanes * DRUMS, -1) for each in by_drum),
    )
    how, thought = (each.reshape(*hit.shape, -1) for each in (how, thought))

    cells = np.zeros((*hit.shape, STROKES, 4), dtype=np.float32)
    cells[..., 0, HIT] = hit
    cells[..., 0, VELOCITY:ARTICULATION] = how[..., MARK_VELOCITY:MARK_EDGE]
    cells[..., ARTICULATION] = _articulation(how)[..., None]
    extras = how[..., MARK_ROLL] * hit * (1 - given[..., HIT])
    for stroke in range(1, int(extras.max()) + 1):
        at = extras >= stroke
        strokes = cells[at]
        earlier = strokes[:, :2, :3].reshape(-1, 6)
        (values,) = drummer.run("ornament", thought[at], earlier, own[stroke][at])
        strokes[:, stroke, HIT] = 1
        strokes[:, stroke, VELOCITY] = np.minimum(values[:, 0], earlier[:, VELOCITY])
        strokes[:, stroke, OFFSET] = values[:, 1]
        cells[at] = strokes
    return zip(cells.swapaxes(0, 1), chance.swapaxes(0, 1), strict=True)


def best_estimate(heard: Hearing) -> Played:
    """The likely hits, with the median velocity and offset of each."""
    estimate, given = heard.estimate[: len(heard.window)], heard.given[:, :DRUMS]
    logit = estimate[..., HIT].clip(-15, 15)
    score = (logit - LIKELY_ENOUGH_LOGIT) @ chords.CHORDS.T + chords.chord_bounds(heard.given)
    score += _towards_rhythm(heard.given)
    cells = np.zeros((*logit.shape, STROKES, 4), dtype=np.float32)
    main, feel = cells[:, :, 0], slice(VELOCITY, ARTICULATION)
    main[..., HIT] = chords.CHORDS[(score + PLAYABLE).argmax(1)]
    main[..., feel] = np.where(
        given[..., feel], given[..., MARK_VELOCITY:MARK_EDGE], estimate[..., feel].clip(-1, 1)
    )
    bounds = _gesture_bounds(given, 0.5)[..., ::STROKES]
    main[..., ARTICULATION] = (estimate[..., ARTICULATION:] + bounds).argmax(-1)
    return cells, 1 / (1 + np.exp(-logit))


def best_feel(
    drummer: Drummer, hearings: Sequence[Hearing], manner: Manner, rng: np.random.Generator
) -> Iterable[Played]:
    """At temperature 0: midway between the listener and the player, which errs less than either."""
    for heard, (players, _) in zip(hearings, sample(drummer, hearings, manner, rng), strict=True):
        cells, chance = best_estimate(heard)
        main, feel = cells[:, :, 0], slice(VELOCITY, ARTICULATION)
        main[..., feel] = (main[..., feel] + players[:, :, 0, feel]) / 2
        if not heard.sheet[..., OFFSET].any():
            main[..., OFFSET] = USUAL_OFFSET + COLD_TRUST * (main[..., OFFSET] - USUAL_OFFSET)
        yield cells, chance


def _towards_rhythm(sheet: Floats) -> Floats:
    """(steps, ..., chords): a loose rhythm draws the kick to it, the less so the busier it is."""
    if not has_loose_rhythm(sheet):
        return np.zeros(1, dtype=np.float32)
    rhythm = sheet[..., RHYTHM_ROW, :]
    loose, onset = rhythm[..., HIT] * rhythm[..., MARK_LOOSE], rhythm[..., MARK_HIT]
    pull = loose * np.interp(onset.mean(0), BUSY_SHARES, (FOLLOWING_LOGIT, 0))
    lean = np.where(onset[..., None], ON_AN_ONSET, BETWEEN_ONSETS)
    return np.asarray(pull[..., None] * lean, dtype=np.float32)


def _looking_back(hearings: Sequence[Hearing], steps: int) -> tuple[Floats, Ints]:
    """The marks before each window, the latest first, and the rows that each step looks at.

    The player pushes each step that it plays onto the front.
    """
    ago = np.array([heard.places.steps_ago[:steps] for heard in hearings]).swapaxes(0, 1)
    played = np.zeros((ago.max(), len(hearings), DRUMS, MARKS), dtype=np.float32)
    for lane, heard in enumerate(hearings):
        before = heard.sheet[: heard.places.steps[0], :DRUMS][::-1][: len(played)]
        played[: len(before), lane] = before
    rows = np.arange(len(hearings) * DRUMS)
    back = (ago.repeat(DRUMS, 1) - 1) * len(rows) + rows[:, None]
    return played.reshape(-1, MARKS), back


def _gumbel(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    noise: Floats = -np.log(1e-20 - np.log(rng.random(shape, dtype=np.float32) + 1e-20))
    return noise


def _chord_heat(heard: Hearing) -> Floats:
    """For each step, by whether the bar before has been played, or will have been by then."""
    bar_ago = heard.places.lags[: len(heard.window), BAR_AGO]
    played = (bar_ago >= heard.places.steps[0]) | heard.sheet[bar_ago, :DRUMS, HIT].all(1)
    opening = INVENTING_HEAT if heard.blank else JOINING_HEAT
    heat = np.where(played & (bar_ago >= 0), KEEPING_HEAT, opening)
    return np.where(heard.invented or heard.fill, INVENTING_HEAT, heat).astype(np.float32)


def _articulation(marks: Floats) -> Floats:
    return marks[..., MARK_EDGE] + 2 * marks[..., MARK_SPECIAL]


def _gesture_bounds(given: Floats, rolls: float) -> Floats:
    """(..., drums, gestures): what the drums and the sheet rule out, and the knob's lean."""
    other_way = _articulation(given)[..., None] != chords.GESTURE_ARTICULATION
    other_count = given[..., MARK_ROLL, None] != chords.GESTURE_EXTRAS
    clashes = other_way * given[..., ARTICULATION, None] + other_count * given[..., OFFSET, None]
    lean = ROLLS_LOGIT * (2 * rolls - 1) if rolls > 0 else BARRED
    always = chords.RULED_OUT * chords.NO_SUCH_GESTURE + lean * (chords.GESTURE_EXTRAS > 0)
    return np.asarray(chords.RULED_OUT * clashes + always, dtype=np.float32)
