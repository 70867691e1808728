"""Only what two hands and two feet can reach."""

from dataclasses import replace

import numpy as np

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits

AT_ONCE_S = 0.03  # no hand strikes twice within this
SAME_STROKE_S = 0.008  # two hits on one drum this close are heard as one
BY_HAND = ~np.isin(np.arange(max(Piece) + 1), [Piece.KICK, Piece.PEDAL_HAT])


def within_reach(hits: Hits, groove: Groove) -> Hits:
    """Where three sticks would land at once, the foot takes the hi-hat or the softest goes."""
    hits = hits.in_order()
    beats_a_s = max(bar.bpm for bar in groove.bars) / 60
    piece, kept = hits.piece.copy(), np.ones(len(hits), dtype=bool)

    by_drum = hits.drum.argsort(kind="stable")
    beat, drum = hits.beat[by_drum], hits.drum[by_drum]
    pairs = (beat[1:] - beat[:-1] < SAME_STROKE_S * beats_a_s) & (drum[1:] == drum[:-1])
    for first in pairs.nonzero()[0]:
        pair = by_drum[first : first + 2]
        kept[pair[hits.velocity[pair].argmin()]] = False

    while True:
        sticks = (kept & BY_HAND[piece]).nonzero()[0]
        crowded = hits.beat[sticks[2:]] - hits.beat[sticks[:-2]] < AT_ONCE_S * beats_a_s
        if not crowded.any():
            return replace(hits, piece=piece)[kept]
        crowded[1:] &= ~crowded[:-1]  # one of each run now, and the rest if they still need it
        for first in np.flatnonzero(crowded):
            three = sticks[first : first + 3]
            hats = three[hits.drum[three] == Drum.CLOSED_HAT]
            if len(hats) == 1:
                piece[hats] = Piece.PEDAL_HAT
            else:
                kept[three[hits.velocity[three].argmin()]] = False
