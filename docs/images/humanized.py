"""Draws humanized.png: a programmed beat, and what the shipped model makes of it.

python docs/images/humanized.py
"""

from pathlib import Path

import livegroove
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar

STEPS = {
    Piece.CLOSED_HAT: "x.x.x.x.x.x.x.x. x.x.x.x.x.x.x...",
    Piece.OPEN_HAT: "................ ..............x.",
    Piece.SNARE: "....x..x.x..x... ....x..x.x..x..x",
    Piece.KICK: "x.x.......x..... x.x.......xx....",
}

hits = Hits.of(
    (step / 4, piece, 100)
    for piece, steps in STEPS.items()
    for step, mark in enumerate(steps.replace(" ", ""))
    if mark == "x"
)
beat = Groove(hits.in_order(), (Bar(bpm=96),) * 2)
played = livegroove.humanize(beat, seed=1)
livegroove.render(played, Path(__file__).with_name("humanized.png"), before=beat)
