"""What a written part means, which humanizing must keep: triplets, swing, rolls and accents."""

from statistics import median

import numpy as np

from livegroove.drummer.cells import DRUMS
from livegroove.rhythm.hits import Flags, Floats, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT

ON_GRID_STEPS = 0.03  # within the rounding of a coarse file's ticks
SWUNG_STEPS = 0.15  # of a player, and usually so at that place in the beat
OFF_GRID_STEPS = 0.28  # of a player, even once: nearer a triplet than anything else
FLAT_VELOCITIES = 6  # a spread no wider than this is no accent
LEAN_STEPS = 0.12  # the most that a note placed on purpose is moved
MOST_RUSH_S = 0.03  # of a whole take; the drummers of the data are often 10 to 20 ms ahead
TOUCH = 10.0  # the most that a written accent's velocity is changed


def offsets_steps(hits: Hits) -> Floats:
    return hits.beat * STEPS_PER_BEAT - hits.step


def is_quantized(hits: Hits) -> bool:
    """Whether a machine placed the notes. Those between the beats may still be swung."""
    on_grid = np.abs(offsets_steps(hits)) < ON_GRID_STEPS / 3
    if (count := int(on_grid.sum())) == len(hits) or count <= len(hits) / 4:
        return count == len(hits)
    on_beat = hits.step % STEPS_PER_BEAT == 0
    return len(set(hits.step[on_beat & on_grid])) >= 0.75 * len(set(hits.step[on_beat]))


def is_flat(hits: Hits) -> bool:
    return not len(hits) or bool(hits.velocity.max() - hits.velocity.min() <= FLAT_VELOCITIES)


def placed_on_purpose(hits: Hits) -> tuple[Flags, Flags]:
    """The hits whose place is part of the music, and those of them that the drummer is told of.

    A written roll's strokes on the sixteenths are not told, so that it has a lean to follow.
    """
    offset = offsets_steps(hits)
    cell = (hits.step - hits.step.min()) * DRUMS + hits.drum
    strokes = np.bincount(cell)
    if is_quantized(hits):
        meant = np.abs(offset) > ON_GRID_STEPS
        off_grid = np.bincount(cell, meant)[cell]
        return off_grid > 0, off_grid == strokes[cell]
    phase = hits.step % STEPS_PER_BEAT
    usual = np.array([median(offset[phase == at].tolist() or [0]) for at in range(4)])
    swung = np.abs(usual - usual[0]) > SWUNG_STEPS
    on_purpose = (strokes[cell] > 1) | swung[phase] | (np.abs(offset) > OFF_GRID_STEPS)
    return on_purpose, on_purpose


def keep_timing(hits: Hits, on_purpose: Flags, told: Flags, offset_steps: Floats) -> Floats:
    """New beats. A note placed on purpose leans as the drummer's notes around it do."""
    free = ~told
    if not free.any():
        return hits.beat
    beat = (hits.step + offset_steps) / STEPS_PER_BEAT
    if on_purpose.any():
        steps, step = np.unique(hits.step[free], return_inverse=True)
        lean = np.bincount(step, offset_steps[free]) / np.bincount(step)
        lean = np.interp(hits.beat * STEPS_PER_BEAT, steps, lean)
        lean = LEAN_STEPS * np.tanh(lean / (2 * LEAN_STEPS))
        # Beside written triplets, a note on the sixteenth must not be heard as one of them.
        straight = hits.step + 2 * LEAN_STEPS * np.tanh(offset_steps / (2.5 * LEAN_STEPS))
        beat = np.where(on_purpose, hits.beat + lean / STEPS_PER_BEAT, straight / STEPS_PER_BEAT)
    return np.asarray(beat)


def in_time(offset_steps: Floats, on_beat: Flags, bpm: float) -> Floats:
    """With a take's rush or drag as a whole held to what sits with the other tracks."""
    most_steps = MOST_RUSH_S * bpm / 60 * STEPS_PER_BEAT
    lean = np.median(offset_steps[on_beat]) if on_beat.any() else 0.0
    return np.asarray(offset_steps - lean + np.clip(lean, -most_steps, most_steps))


def keep_dynamics(hits: Hits, played: Floats, expected: Floats) -> Floats:
    """New velocities, from the drummer's own and their best estimate, which may be NaN.

    A flat part takes the drummer's. A flat drum takes their shape at its written level.
    Written accents stay, and take only the drummer's unevenness.
    """
    if is_flat(hits):
        return played
    velocity = hits.velocity + TOUCH * np.tanh((played - expected) / (2 * TOUCH))
    for drum in set(hits.drum.tolist()):
        own = hits.drum == drum
        usual = expected[own & np.isfinite(expected)]
        if len(usual) and is_flat(hits[own]):
            shaped = hits.velocity[own] * (played[own] / usual.mean()) ** 0.5
            velocity[own] = shaped * min(1, 127 / shaped.max())
    return np.asarray(velocity)


def keep_order(hits: Hits, beat: Floats) -> Floats:
    """The strokes of a drum stay in order, and at least half as far apart as they were written."""
    order = np.lexsort((hits.beat, hits.drum))
    ordered = beat[order]
    least_beats = np.minimum(np.diff(hits.beat[order]) / 2, 0.25 / STEPS_PER_BEAT)
    least_beats[np.diff(hits.drum[order]) != 0] = -np.inf
    for first in np.flatnonzero(np.diff(ordered) < least_beats):
        while first < len(least_beats) and ordered[first + 1] < ordered[first] + least_beats[first]:
            ordered[first + 1] = ordered[first] + least_beats[first]
            first += 1
    return ordered[np.argsort(order)]
