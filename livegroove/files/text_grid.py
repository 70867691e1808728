"""A groove as drum tablature, for the terminal."""

from collections.abc import Iterator

import numpy as np

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.grid import strokes
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import STEPS_PER_BEAT

# From the top of a drum stave to the bottom.
ROWS = (
    Drum.CRASH,
    Drum.RIDE,
    Drum.OPEN_HAT,
    Drum.CLOSED_HAT,
    Drum.HIGH_TOM,
    Drum.MID_TOM,
    Drum.LOW_TOM,
    Drum.SNARE,
    Drum.KICK,
)
LEGEND = "X loud   x medium   o soft   = flam or roll"
_LABEL_WIDTH = 11


def drum_label(drum: Drum) -> str:
    return drum.name.lower().replace("_", " ")


def text_grid(groove: Groove, width: int = 100, first_bar: int = 1) -> str:
    """One character a sixteenth, in lines of whole bars. It is ASCII, to suit any terminal."""
    hits = groove.hits.between(0, groove.length_beats)
    lines = groove.bar_lines_steps.tolist()
    cells = np.full((len(Drum), groove.length_steps), " ")
    for start, end, bar in zip(lines, lines[1:], groove.bars, strict=False):
        cells[:, start : end : 6 if bar.meter.compound else STEPS_PER_BEAT] = "."
    cells[hits.drum, hits.step] = np.array(list("oxX"))[np.digitize(hits.velocity, (50, 100))]
    sticks = hits[hits.piece != Piece.PEDAL_HAT]  # a stick and the foot together are no flam
    rolled = sticks[strokes(sticks, sticks.beat) > 0]
    cells[rolled.drum, rolled.step] = "="

    played = set(hits.drum.tolist()) or {Drum.KICK}
    blocks = []
    for system in _systems(lines, width - _LABEL_WIDTH - 1):
        spans = [(lines[bar], lines[bar + 1]) for bar in system]
        numbers = (f"{first_bar + bar}".ljust(lines[bar + 1] - lines[bar] + 1) for bar in system)
        block = [" " * (_LABEL_WIDTH + 1) + "".join(numbers).rstrip()]
        for drum in filter(played.__contains__, ROWS):
            bars = "|".join("".join(cells[drum, start:end]) for start, end in spans)
            block.append(f"{drum_label(drum):<{_LABEL_WIDTH}}|{bars}|")
        blocks.append("\n".join(block))
    return "\n\n".join(blocks)


def _systems(lines: list[int], columns: int) -> Iterator[range]:
    """The bars of each line: as many as fit, in fours where more than four do."""
    start = 0
    while start < len(lines) - 1:
        count = 1
        while start + count + 1 < len(lines) and (
            lines[start + count + 1] - lines[start] + count + 1 <= columns
        ):
            count += 1
        if count > 4 and start + count + 1 < len(lines):
            count -= count % 4
        yield range(start, start + count)
        start += count
