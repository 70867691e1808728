"""The drummer chooses among the model's takes where a weak one would spoil the music."""

import pytest

from livegroove.drummer.manner import Take
from livegroove.drummer.steadiness import MOST_TRIES, unsteadiness
from livegroove.live.asks import Verbs
from livegroove.live.audition import MEAN_VELOCITY, Trial, audition
from livegroove.live.strokes import Stroke, to_hits
from livegroove.rhythm.drums import ALL_DRUMS, Drum, Piece
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from tests.support.rehearsal import KICK, ROCK, SNARE, FakeDrummer, Rehearsal

TOM = Piece.LOW_TOM
SOLO = [(step / 4, TOM) for step in range(16)]
RUDIMENT = ROCK + [(step / 4, SNARE) for step in range(1, 16, 2)]
NO_TIME = [note for note in ROCK if note[1] in (KICK, SNARE)]
PEDAL_ONLY = NO_TIME + [(beat, Piece.PEDAL_HAT) for beat in range(4)]
TRIAL = Trial(Bar(), None, 0)


def strokes(pattern, velocity=90):
    return tuple(sorted(Stroke(beat, piece, velocity) for beat, piece in pattern))


def taking_turns(*patterns):
    """Verbs that play each pattern in turn, and the list of what they have played."""
    played = []

    def inpaint(groove, region, manner):
        played.append(patterns[len(played) % len(patterns)])
        take = groove.with_hits(Hits.of(stroke[:3] for stroke in strokes(played[-1])))
        return Take(take, take)

    return Verbs(inpaint, None, None), played


def faults(pattern, velocity=90, style=None):
    return unsteadiness(to_hits(strokes(pattern, velocity)), Meter(), style)


@pytest.mark.parametrize("pattern", [SOLO, RUDIMENT, NO_TIME, PEDAL_ONLY, []])
def test_a_plain_beat_is_steadier_than_a_solo_a_rudiment_or_a_whisper(pattern):
    assert min(faults(pattern), faults(ROCK, velocity=20)) > faults(ROCK) == 0


def test_jazz_needs_no_backbeat():
    swing = [*((beat, Piece.RIDE) for beat in range(4)), (1.75, SNARE)]
    assert faults(swing) > faults(swing, style="jazz") == 0


def test_its_own_drums_are_brought_to_one_level_and_the_players_are_not():
    hands = TRIAL._replace(drums=ALL_DRUMS - {Drum.KICK})
    levels = {(s.piece == KICK, s.velocity) for s in audition(taking_turns(ROCK)[0], hands)}
    assert levels == {(True, 90), (False, MEAN_VELOCITY)}


def test_it_stops_at_the_first_steady_bar_and_remembers_it():
    verbs, played = taking_turns(SOLO, NO_TIME, ROCK)
    assert audition(verbs, TRIAL) == audition(verbs, TRIAL) == strokes(ROCK, MEAN_VELOCITY)
    assert len(played) == 3


def test_with_no_steady_bar_it_takes_the_best():
    verbs, played = taking_turns(SOLO, NO_TIME, [])
    assert audition(verbs, TRIAL) == strokes(NO_TIME, MEAN_VELOCITY)
    assert len(played) == MOST_TRIES


@pytest.mark.parametrize("mode", ["generate", "accompany", "drumify"])
def test_a_first_beat_has_a_bar_of_the_drummers_own_to_go_on_from(mode):
    rehearsal = Rehearsal(mode=mode).do("play")
    rehearsal.play([(0, KICK), (2.5, KICK)], [0])
    beats = [call for call in rehearsal.drummer.calls if call[2].end_beat - call[2].start_beat == 1]
    assert beats
    assert all(SNARE in call[1].hits.between(0, 4).piece for call in beats)


def test_a_thin_fill_is_tried_again():
    class Hesitant(FakeDrummer):
        tries = 0

        def inpaint(self, groove, region, manner, fill=False):
            self.tries += fill
            if fill and self.tries % 3 == 0:
                return self._written(groove, region, manner, SOLO[:4])
            return super().inpaint(groove, region, manner, fill)

    rehearsal = Rehearsal(Hesitant().verbs, fills=1, phrase=2).do("play").until(9)
    assert rehearsal.notes(7, 8) == SOLO[:4]


def test_drumify_is_told_the_backbeat_along_with_a_rhythm_that_lacks_it():
    drummer = FakeDrummer()
    verbs = drummer.verbs._replace(inpaint=taking_turns(ROCK)[0].inpaint)
    rehearsal = Rehearsal(verbs, mode="drumify").do("play")
    rehearsal.play([(0, KICK), (1.5, KICK), (3, KICK)], range(4))
    assert sorted(drummer.calls[-1][4].between(0, 4).beat) == pytest.approx([0, 1, 1.5, 3])
