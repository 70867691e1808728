"""A jam on a clock that is moved by hand, with a drummer whose playing can be foretold."""

import random
from dataclasses import replace
from functools import partial

from livegroove.controls import DEFAULTS
from livegroove.drummer.knobs import with_feel
from livegroove.drummer.manner import Manner, Take
from livegroove.live.asks import Verbs
from livegroove.live.jam import Jam
from livegroove.live.strokes import CLICK, step_of
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar

KICK, SNARE, HAT = Piece.KICK, Piece.SNARE, Piece.CLOSED_HAT
ROCK = sorted([(0, KICK), (2.5, KICK), (1, SNARE), (3, SNARE), *((n / 2, HAT) for n in range(8))])


def velocity_at(intensity):
    """What the knob makes of the fake drummer's hits."""
    hits = Hits.of([(0, KICK, 50)])
    return with_feel(hits, Groove(hits, (Bar(),)), 1, Manner(intensity=intensity)).velocity[0]


class FakeDrummer:
    """Hats on eighths, a kick on a sixteenth that the seed picks, and toms in a fill.

    Velocity is 50; density over a half adds a ride; every hit is off the grid.
    """

    def __init__(self):
        self.calls = []

    @property
    def verbs(self):
        return Verbs(self.inpaint, self.humanize, self.drumify)

    def inpaint(self, groove, region, manner, fill=False):
        self.calls.append(("inpaint", groove, region, manner))
        kick = random.Random(manner.seed).randrange(4) / 4
        notes = [(0, HAT), (0.5, HAT), (kick, KICK), (0.25, SNARE)]
        return self._written(groove, region, manner, [(0.25, Piece.LOW_TOM)] if fill else notes)

    def drumify(self, groove, rhythm, manner, region):
        self.calls.append(("drumify", groove, region, manner, rhythm))
        onsets = rhythm.between(region.start_beat, region.end_beat)
        notes = [(step / 4 - region.start_beat, KICK) for step in onsets.step.tolist()]
        return self._written(groove, region, manner, [(0, HAT), *notes])

    def humanize(self, groove, manner, region, timing=1.0, velocity=1.0):
        self.calls.append(("humanize", groove, region, manner))
        hits, chance = groove.hits, random.Random(manner.seed)
        beats = hits.beat.copy()
        for index in region.holds(hits).nonzero()[0]:
            beats[index] = hits.step[index] / 4 + timing * chance.uniform(-0.1, 0.1)
        played = groove.with_hits(replace(hits, beat=beats))
        return Take(played, played)

    def _written(self, groove, region, manner, notes):
        def played(notes):
            chance = random.Random(manner.seed)
            new = Hits.of(
                (region.start_beat + beat + chance.uniform(-0.1, 0.1), piece, 50)
                for beat, piece in notes
            )
            return groove.with_hits(Hits.join(groove.hits, new[region.holds(new)]).in_order())

        added = [(0, Piece.RIDE)] * (manner.density > 0.5)
        rebent = partial(self._written, groove, region, notes=notes)
        return Take(played(notes + added), played(notes), rebent)


class Rehearsal:
    def __init__(self, verbs=None, hosted=False, seed=7, **controls):
        self.drummer = FakeDrummer()
        self.verbs = verbs or self.drummer.verbs
        self.jam = Jam({**DEFAULTS, "fills": 0, **controls}, seed, hosted=hosted)
        self.now_s = 1000.0
        self.stalled = False
        self.sent = []  # Due, clicks too
        self.think()

    def think(self):
        while not self.stalled and (job := self.jam.next_job(self.now_s)):
            self.jam.accept(job, job.run(self.verbs), self.now_s)

    def set(self, name, value):
        self.jam.set(name, value, self.now_s)
        self.think()

    def do(self, action):
        self.jam.do(action, self.now_s)
        self.think()
        return self

    def wait(self, seconds):
        """As the engine's threads would: waking only when the jam asks."""
        end_s = self.now_s + seconds
        while True:
            due, next_s = self.jam.take(self.now_s)
            self.sent += due
            self.think()
            if self.now_s >= end_s:
                return
            due, next_s = self.jam.take(self.now_s)
            self.sent += due
            self.now_s = min(next_s, end_s)

    def until(self, song_beat):
        song = self.jam.song_timeline(self.now_s)
        self.wait(max(song.time_at(song_beat) - self.now_s, 0))
        return self

    def play(self, pattern, bars, velocity=90, bar_beats=4):
        """The player's (beat, piece) pattern, over these bars of the song."""
        for bar in bars:
            for beat, piece in pattern:
                self.until(bar * bar_beats + beat)
                self.jam.hear(self.now_s, piece, velocity)

    @property
    def hits(self):
        return [due.stroke for due in self.sent if due.stroke.tag != CLICK]

    def between(self, start_beat, end_beat):
        return [hit for hit in self.hits if step_of(start_beat) <= hit.step < step_of(end_beat)]

    def notes(self, start_beat, end_beat):
        """Sorted (written beat from the start, piece)."""
        hits = self.between(start_beat, end_beat)
        return sorted((hit.step / 4 - start_beat, hit.piece) for hit in hits)
