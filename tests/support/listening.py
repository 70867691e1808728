"""Folders of samples whose every excerpt can be traced to its file and bar."""

from livegroove.files.grooves import write_grooves
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter


def beat(snare, number=0, bars=2, bpm=200.0, meter="4/4"):
    """The snare's velocity tells the folder, the hat's the file, and the kick's the bar."""
    bar = Bar(Meter.parse(meter), bpm)
    notes = (0.0, Piece.KICK, 0), (1.03, Piece.SNARE, snare), (2.0, Piece.CLOSED_HAT, 50 + number)
    hits = Hits.of(
        (index * bar.meter.length_beats + at, piece, velocity or 60 + index)
        for index in range(bars)
        for at, piece, velocity in notes
    )
    return Groove(hits, (bar,) * bars)


def samples(folder, snare, names=("a", "b", "c"), **how):
    for number, name in enumerate(names):
        write_grooves(folder / f"{name}.mid", beat(snare, number, **how))
    return folder


def velocities(groove, piece):
    hits = groove.hits.in_order()
    return hits.velocity[hits.piece == piece].tolist()
