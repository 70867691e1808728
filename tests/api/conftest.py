import numpy as np
import pytest

from livegroove.drummer import verbs
from livegroove.drummer.manner import Take
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.hits import Hits


@pytest.fixture
def plain_drummer(monkeypatch):
    """Verbs that always play something, so that a test of files is not one of the model's taste."""

    def taken(groove, *hits):
        groove = groove.with_hits(Hits.join(*hits))
        return Take(groove, groove)

    def beat(start_beat, end_beat):
        pieces = (Piece.KICK, Piece.OPEN_HAT, Piece.SNARE, Piece.RIDE, Piece.LOW_TOM)
        eighths = np.arange(start_beat, end_beat, 0.5)
        return Hits.of((at + 0.02, pieces[i % 5], 77) for i, at in enumerate(eighths))

    def anew(drummer, groove, *_, **__):
        return taken(groove, beat(0, groove.length_beats))

    def humanize(drummer, groove, manner, region, timing, velocity, feel_from):
        hits = groove.hits
        towards_its_step = np.where(hits.beat > hits.step / 4, -0.03, 0.03)
        played = Hits(
            hits.beat + timing * towards_its_step,
            hits.piece,
            np.maximum(hits.velocity - round(9 * velocity), 1),
        )
        return taken(groove, played)

    def inpaint(drummer, groove, region, manner, fill=False):
        new = beat(region.start_beat, region.end_beat)
        return taken(groove, groove.hits, new[region.holds(new)])

    def continue_(drummer, groove, bars, manner):
        longer = type(groove)(groove.hits, groove.bars + bars)
        return taken(longer, groove.hits, beat(groove.length_beats, longer.length_beats))

    stand_ins = {"vary": anew, "drumify": anew, "humanize": humanize}
    for name, verb in (stand_ins | {"inpaint": inpaint, "continue_": continue_}).items():
        monkeypatch.setattr(verbs, name, verb)
