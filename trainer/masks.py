"""What is done to an example: how it is bent, and what of it is rubbed out."""

import numpy as np

from livegroove.drummer.cells import (
    ARTICULATION,
    DRUMS,
    HARDEST,
    HIT,
    OFFSET,
    VELOCITY,
    rhythm_marks,
)
from livegroove.rhythm.drums import DRUM_NAMES, Drum
from livegroove.rhythm.hits import Flags, Floats

GROUPS = [sorted(DRUM_NAMES[name]) for name in ("kick", "snare", "hat", "toms", "crash", "ride")]


def _louder(velocity: Floats, gain: Floats) -> Floats:
    return np.where(velocity > HARDEST, velocity, np.minimum((velocity + 1) * gain - 1, 0.97))


def bend(rng: np.random.Generator, cells: Floats, machine: bool, thin: bool) -> None:
    """Play it a little louder or softer, or with drums left out, or as a drum machine would."""
    hit = cells[..., HIT]
    gain = np.exp(rng.normal(0, 0.06) + rng.normal(0, 0.05, (DRUMS, 1))) ** rng.integers(2)
    velocity = _louder(cells[..., VELOCITY], np.asarray(gain))
    if machine:
        cells[..., OFFSET] *= rng.choice([0, 0.3])
        velocity += rng.choice([0, 0.7, 1]) * (rng.uniform(0.2, 0.9) - velocity)
        cells[:, :, 1:] = 0
    cells[..., VELOCITY] = hit * velocity.clip(-0.97, 0.985)
    if thin and rng.random() < 0.12:
        for group in GROUPS:
            cells[:, group] *= rng.random() < 0.65


def what_is_known(
    rng: np.random.Generator, cells: Floats, region: slice, scene: str, task: str
) -> Flags:
    steps = len(cells)
    known = np.ones((steps, DRUMS, 4), dtype=bool)
    known[..., ARTICULATION] = rng.random() < 0.75
    if scene == "gap" and rng.random() < 0.25:  # a gap near either end of a song
        known[: rng.integers(region.start + 1)] = False
        known[rng.integers(region.stop, steps + 1) :] = False
    onward = slice(region.start, None) if scene == "onward" else region
    if task == "humanize":
        given = rng.random(3) < (0.05, 0, 0.25)
        known[onward, :, VELOCITY:] = given
        if rng.random() < 0.06:  # triplets and rolls, written where they belong
            known[..., OFFSET] |= np.abs(cells[:, :, 0, OFFSET]) > 0.5
        if rng.random() < 0.5:
            known[region.stop :] &= scene == "gap"
        if rng.random() < 0.08:  # the bars before are only written, too
            known[..., VELOCITY:] &= given
    elif task == "drums":
        chosen = rng.random(len(GROUPS)) < 0.5
        chosen[rng.integers(len(GROUPS))] = True
        missing = onward if rng.random() < 0.65 else slice(None)
        for group in np.flatnonzero(chosen):
            known[missing, GROUPS[group]] = False
        if rng.random() < 0.3:
            known[onward, :, VELOCITY:] = False
    else:
        known[onward] = False
    return known


def rhythm(rng: np.random.Generator, cells: Floats, task: str) -> Floats:
    """Taps of the whole part, or the few onsets that a bass or keyboard would share with it."""
    if task == "tap":
        return rhythm_marks(cells, True, *(rng.random(2) < 0.9).tolist())
    shared = np.zeros(DRUMS)
    shared[[Drum.KICK, Drum.SNARE]] = rng.uniform(0.7, 1), rng.choice([0, 0.5, 0.9])
    kept = rng.random(cells.shape[:2]) < shared * (cells[:, :, 0, VELOCITY] > -0.5)
    kept |= rng.random(cells.shape[:2]) < rng.choice([0, 0.05, 0.3])
    return rhythm_marks(cells * kept[..., None, None], False, *(rng.random(2) < 0.6).tolist())
