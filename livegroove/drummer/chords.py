"""The network's choices at a step: which drums sound together, and how each is struck."""

import numpy as np

from livegroove.drummer.cells import DRUMS, HIT, MARK_HIT, MARK_LOOSE, RHYTHM_ROW, STROKES
from livegroove.rhythm.drums import ARTICULATIONS, Drum, Piece
from livegroove.rhythm.hits import Floats

# Every set of drums, (512, drums). Choosing among them samples all the limbs jointly.
CHORDS = (np.arange(2**DRUMS)[:, None] >> np.arange(DRUMS) & 1).astype(np.float32)
HANDS = [drum for drum in Drum if drum not in (Drum.KICK, Drum.CLOSED_HAT)]  # a foot can close it
UNPLAYABLE = CHORDS[:, HANDS].sum(1) > 2

# A gesture is articulation * STROKES + the strokes after the first.
GESTURES = ARTICULATIONS * STROKES
GESTURE_ARTICULATION, GESTURE_EXTRAS = np.divmod(np.arange(GESTURES), STROKES)
NO_SUCH_GESTURE = ~np.isin(
    np.arange(DRUMS)[:, None] * ARTICULATIONS + GESTURE_ARTICULATION, list(Piece)
)

RULED_OUT = -100.0  # added to a logit


def chord_bounds(sheet: Floats) -> Floats:
    """(..., steps, chords): 0 for a chord that agrees with the sheet, and far below if not."""
    drums, rhythm = sheet[..., :DRUMS, :], sheet[..., RHYTHM_ROW, :]
    hits, rests = drums[..., MARK_HIT], drums[..., HIT] - drums[..., MARK_HIT]
    exact = rhythm[..., HIT] * (1 - rhythm[..., MARK_LOOSE])
    rests = rests + (exact * (1 - rhythm[..., MARK_HIT]))[..., None] * (1 - drums[..., HIT])
    clashes = (rests - hits) @ CHORDS.T + hits.sum(-1, keepdims=True)
    clashes[..., 0] += 0.5 * exact * rhythm[..., MARK_HIT]  # silence, where the rhythm has an onset
    return np.asarray(RULED_OUT * clashes)
