"""A Flexible Grid as the network sees it: one cell for each step and drum.

A cell holds up to three strokes, loudest first. A sheet is cells with the unknown rubbed out.
"""

import numpy as np

from livegroove.rhythm.drums import Drum
from livegroove.rhythm.grid import FlexibleGrid
from livegroove.rhythm.hits import Flags, Floats, Hits

DRUMS = len(Drum)
STROKES = 3  # enough for all but 0.14% of the dataset's hits
CAPACITIES = (STROKES,) * DRUMS
SLOTS = np.array([[drum, DRUMS + 2 * drum, DRUMS + 2 * drum + 1] for drum in range(DRUMS)])
STROKE_OF_SLOT = SLOTS.argsort(None)

# Cells are (steps, drums, strokes, 4). Velocity and offset run from -1 to 1.
# The same four name the last axis of a mask of what is known, (steps, drums, 4).
HIT, VELOCITY, OFFSET, ARTICULATION = range(4)
HARDEST = 0.98  # only velocity 127 is above this: a pad sends it for any stroke past its range

# A sheet is (steps, rows, marks): the drums, and then a row for a rhythm to follow.
# Its first four marks say what is known, and the rest are 0 wherever they are not.
ROWS, RHYTHM_ROW = DRUMS + 1, DRUMS
MARKS = 10
MARK_HIT, MARK_VELOCITY, MARK_OFFSET, MARK_EDGE, MARK_SPECIAL, MARK_ROLL = range(4, MARKS)
MARK_LOOSE = MARK_EDGE  # in the rhythm's row: drums may also fall between its onsets
KNOWN_WITH = [HIT, VELOCITY, OFFSET, ARTICULATION, ARTICULATION, OFFSET]  # for marks 4 and up

# Short of half-way, so that rounding to a file's ticks cannot move a hit to another step.
EARLIEST_STEPS, LATEST_STEPS = -0.499, 0.49


def to_cells(hits: Hits, steps: int) -> Floats:
    cells = np.zeros((steps, DRUMS, STROKES, 4), dtype=np.float32)
    if not len(hits):
        return cells
    grid = FlexibleGrid.encode(hits, steps, CAPACITIES, loudest_first=True)
    at = step, slot = (grid.velocity > 0).nonzero()
    velocity, offset = grid.velocity[at] * 127 / 64 - 1, grid.offset_steps[at] * 2
    strokes = np.array([np.ones(len(step)), velocity, offset, grid.articulation[at]]).T
    cells.reshape(steps, DRUMS * STROKES, 4)[step, STROKE_OF_SLOT[slot]] = strokes
    return cells


def to_velocity(value: Floats) -> Floats:
    return ((value + 1) * 64).clip(1, 127)


def to_hits(cells: Floats) -> Hits:
    slots = np.empty((len(cells), DRUMS * STROKES, 4))
    slots[:, SLOTS] = cells
    velocity = to_velocity(slots[..., VELOCITY]) / 127 * slots[..., HIT]
    offset_steps = (slots[..., OFFSET] / 2).clip(EARLIEST_STEPS, LATEST_STEPS)
    articulation = slots[..., ARTICULATION].astype(np.int64)
    return FlexibleGrid(velocity, offset_steps, articulation, CAPACITIES, Hits.of()).decode()


def to_marks(cells: Floats, known: Flags) -> Floats:
    """(..., drums, marks), from cells and the mask of what is known of them."""
    main = cells[..., 0, :]
    marks = np.empty((*known.shape[:-1], MARKS), dtype=np.float32)
    marks[..., :4] = known & known[..., HIT, None]
    marks[..., 1:4] *= main[..., HIT, None]
    marks[..., MARK_HIT:MARK_EDGE] = main[..., :ARTICULATION]
    marks[..., MARK_EDGE] = main[..., ARTICULATION] % 2
    marks[..., MARK_SPECIAL] = main[..., ARTICULATION] >= 2  # cross-stick, pedal, bell
    marks[..., MARK_ROLL] = cells[..., 1, HIT] + cells[..., 2, HIT]
    marks[..., 4:] *= marks[..., KNOWN_WITH]
    return marks


def to_sheet(cells: Floats, known: Flags) -> Floats:
    sheet = np.zeros((*known.shape[:-2], ROWS, MARKS), dtype=np.float32)
    sheet[..., :DRUMS, :] = to_marks(cells, known)
    return sheet


def has_loose_rhythm(sheet: Floats) -> bool:
    return bool(sheet[..., RHYTHM_ROW, MARK_LOOSE].any())


def rhythm_marks(cells: Floats, exact: bool, velocity: bool = True, offset: bool = True) -> Floats:
    """(steps, marks): each step's loudest hit, with nothing to say which drum it was on."""
    main = cells[:, :, 0]
    loudest = (main[..., HIT] * (main[..., VELOCITY] + 2)).argmax(1)
    onsets = np.zeros((len(cells), STROKES, 4), dtype=np.float32)
    onsets[:, 0] = main[np.arange(len(cells)), loudest]
    marks = to_marks(onsets, np.tile([True, velocity, offset, False], (len(cells), 1)))
    marks[:, MARK_LOOSE] = not exact
    return marks
