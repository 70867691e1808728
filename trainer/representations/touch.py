"""All that our own classifiers read: a window's Flexible Grid, with its articulations."""

import warnings
from collections.abc import Sequence

import numpy as np

from livegroove.rhythm.drums import ARTICULATIONS, Drum, Piece
from livegroove.rhythm.grid import FlexibleGrid, slot_drums
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats
from livegroove.trainer.scores.traits import traits

PIECES = np.array(list(Piece))
PLANES = 4


def by_piece(groove: Groove) -> Floats:
    """(steps, pieces, PLANES): each piece's loudest hit, its velocity and offset, and how many more
    strokes there are. Offsets run from -1 to 1."""
    grid = FlexibleGrid.encode(groove.hits, groove.length_steps, loudest_first=True)
    # Backwards, so that of two hits on a piece the louder is written last
    step, slot = (index[::-1] for index in np.nonzero(grid.velocity))
    piece = slot_drums(grid.capacities)[slot] * ARTICULATIONS + grid.articulation[step, slot]
    at = step, PIECES.searchsorted(piece)
    hit, velocity, offset, strokes = np.zeros((PLANES, len(grid.velocity), len(PIECES)))
    hit[at], velocity[at], offset[at] = 1, grid.velocity[step, slot], grid.offset_steps[step, slot]
    np.add.at(strokes, at, 1)
    return np.stack([hit, velocity, 2 * offset, strokes - hit], axis=-1, dtype=np.float32)


def statistics(grooves: Sequence[Groove], cells: Floats) -> Floats:
    """(windows, statistics): the traits that judge realism, and how each piece is struck.

    `cells` is `by_piece` of each groove. What cannot be measured lies below all that can.
    """
    hit, velocity, offset, more = np.moveaxis(cells, -1, 0)
    velocity, offset = np.where(hit, velocity, np.nan), np.where(hit, offset, np.nan)
    count = hit.sum(axis=1)
    same_drum = PIECES[:, None] // ARTICULATIONS == PIECES // ARTICULATIONS
    pedal = hit[..., PIECES.searchsorted(Piece.PEDAL_HAT)]
    is_snare = PIECES // ARTICULATIONS == Drum.SNARE
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # means of nothing
        columns = [
            *traits(grooves).values(),
            count,
            count / (count @ same_drum),
            more.sum(axis=1) / count,
            *(measure(velocity, axis=1) for measure in (np.nanmean, np.nanmin, np.nanmax)),
            np.nanmean(offset, axis=1),
            pedal.reshape(len(hit), -1, 8).sum(axis=1),
            np.nanmean(np.where(velocity < 0.4, velocity, np.nan)[..., is_snare], axis=(1, 2)),
        ]
    return np.nan_to_num(np.column_stack(columns), nan=-1000)
