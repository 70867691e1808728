"""Single hits, as the live engine passes them about. A beat holds too few to pay for arrays."""

from collections.abc import Iterable
from math import floor
from typing import NamedTuple

import numpy as np

from livegroove.rhythm.drums import ARTICULATIONS
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT

NO_DRUM = -1  # the piece of a keyboard's note, or of percussion outside the kit
NO_TAG = -1
CLICK = -2  # the tag of a metronome tick, which only the built-in kit plays
HALF_STEP_BEATS = 0.5 / STEPS_PER_BEAT


class Stroke(NamedTuple):
    beat: float
    piece: int
    velocity: int
    tag: int = NO_TAG  # the MIDI pitch that it was heard or written as

    @property
    def drum(self) -> int:
        return self.piece // ARTICULATIONS

    @property
    def step(self) -> int:
        return step_of(self.beat)

    def at(self, beat: float) -> "Stroke":
        return Stroke(beat, self.piece, self.velocity, self.tag)


Strokes = tuple[Stroke, ...]


def step_of(beat: float) -> int:
    """rhythm.hits.nearest_step, for one time."""
    return floor(beat * STEPS_PER_BEAT + 0.5 + 1e-9)


def shifted(strokes: Iterable[Stroke], by_beats: float) -> Strokes:
    return tuple(
        [Stroke(beat + by_beats, piece, velocity, tag) for beat, piece, velocity, tag in strokes]
    )


def between(strokes: Iterable[Stroke], start_beat: float, end_beat: float) -> Strokes:
    steps = range(step_of(start_beat), step_of(end_beat))
    return tuple(stroke for stroke in strokes if stroke.step in steps)


def not_before(strokes: Strokes, beat: float, grace_beats: float) -> Strokes:
    """Of sorted strokes, an early one waits for the beat, and a missed one is left out.

    Strokes of a flam that have fallen together, here or by swing, become one.
    """
    timely = (s for s in strokes if max(s.beat, s.step / STEPS_PER_BEAT) > beat - grace_beats)
    waiting = (s.at(max(s.beat, beat)) for s in timely)
    return tuple({(s.beat, s.piece): s for s in waiting}.values())


def to_hits(strokes: Iterable[Stroke]) -> Hits:
    return placed((strokes, 0.0))


def placed(*parts: tuple[Iterable[Stroke], float]) -> Hits:
    """Strokes as hits, each part moved on by its own number of beats.

    A note that is no drum becomes a kick, for uses where only its time and force count.
    """
    numbers: list[float] = []
    for strokes, by_beats in parts:
        for beat, piece, velocity, _ in strokes:
            numbers += beat + by_beats, piece, velocity
    beats, pieces, velocities = np.array(numbers, dtype=np.float64).reshape(-1, 3).T
    return Hits(beats, np.maximum(pieces, 0).astype(np.int64), velocities.astype(np.int64))


def to_strokes(hits: Hits) -> Strokes:
    return tuple(map(Stroke, hits.beat.tolist(), hits.piece.tolist(), hits.velocity.tolist()))
