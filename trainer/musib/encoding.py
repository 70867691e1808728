"""Music as one token for each step of each bar. Swapping this turns a melody model into a drummer.

A context is (16 bars, steps): six bars, the four of the gap, and six more.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from livegroove.drummer.chords import CHORDS
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Floats, Ints
from livegroove.trainer.scores.windows import pattern

BARS, SIDE_BARS, GAP_BARS = 16, 6, 4
BEATS_PER_BAR = 4
GAP = slice(SIDE_BARS, SIDE_BARS + GAP_BARS)
AROUND = [*range(GAP.start), *range(GAP.stop, BARS)]
PITCHES, HOLD, REST = 128, 128, 129
MOST_SEMITONES = 6


@dataclass(frozen=True, eq=False)
class Encoding:
    steps: int  # in a bar
    hold: int  # the token that lets a note go on
    rest: int
    classes: Flags  # (tokens, classes): the pitch class or the drums that a token strikes
    parts: Floats  # (tokens, parts): a network learns one vector for each part
    pitched: bool

    @property
    def tokens(self) -> int:
        return len(self.classes)

    @cached_property
    def is_onset(self) -> Flags:
        return np.asarray(self.classes.any(axis=1))

    def lengths(self, tokens: Ints) -> Ints:
        """The steps from each token to the next that is not a hold, or to the last axis's end."""
        step = np.arange(tokens.shape[-1])
        stops = np.where(tokens == self.hold, len(step), step)
        stops[..., 0] = len(step)
        later = np.roll(stops, -1, axis=-1)[..., ::-1]
        return np.asarray(np.minimum.accumulate(later, axis=-1)[..., ::-1] - step)

    def transposed(self, contexts: Ints, rng: np.random.Generator) -> Ints:
        """Each context in a key of its own. Drums stay as they are."""
        if not self.pitched:
            return contexts
        semitones = rng.integers(-MOST_SEMITONES, MOST_SEMITONES + 1, (len(contexts), 1, 1))
        return np.where(contexts < PITCHES, (contexts + semitones).clip(0, PITCHES - 1), contexts)


# 0 to 127 start a pitch.
MELODY = Encoding(
    steps=24,
    hold=HOLD,
    rest=REST,
    classes=np.vstack([np.arange(PITCHES)[:, None] % 12 == np.arange(12), np.zeros((2, 12), bool)]),
    parts=np.eye(PITCHES + 2),
    pitched=True,
)

# A token is the set of drums struck, so a sample keeps the limbs together. A stroke lasts until
# the next. Sets share their drums and pairs of drums, so that a rare set is not learned alone.
DRUMS = Encoding(
    steps=16,
    hold=0,
    rest=0,
    classes=CHORDS > 0,
    parts=np.column_stack(
        [
            CHORDS,
            ~CHORDS.any(axis=1),
            *(CHORDS[:, a] * CHORDS[:, b] / 2 for a, b in combinations(Drum, 2)),
        ]
    ),
    pitched=False,
)


def melody_tokens(onset_beats: Floats, end_beats: Floats, pitch: Ints, bars: int) -> Ints:
    """(bars, steps). Times snap to the nearest step, and of two notes there the later is kept."""
    tokens = np.full(bars * MELODY.steps, REST)
    exact = np.array([onset_beats, end_beats]) * MELODY.steps / BEATS_PER_BAR
    onset, end = np.floor(exact + 0.5 + 1e-6)  # half-way, as every other sixteenth is, goes later
    for note in np.argsort(onset_beats, kind="stable"):
        start = int(onset[note])
        tokens[start : int(end[note])] = HOLD
        tokens[start : start + 1] = pitch[note]
    return tokens.reshape(bars, MELODY.steps)


def drum_tokens(groove: Groove) -> Ints:
    """(bars, steps), for a groove in 4/4."""
    return np.asarray(pattern(groove) @ (1 << np.arange(len(Drum)))).reshape(-1, DRUMS.steps)
