"""Following an outside clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.live.strokes import Stroke
from livegroove.live.timeline import SongBar, Timeline, Transport
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.meter import Meter
from tests.support.rehearsal import HAT, KICK, ROCK, SNARE, Rehearsal

REPORT_S = 0.05


class Song:
    """A host's transport, which reports twenty times a second."""

    def __init__(self, hosted=True, **controls):
        self.rehearsal = Rehearsal(hosted=hosted, clock="midi", **controls)
        self.jam, self.hosted = self.rehearsal.jam, hosted
        self.beat, self.bpm, self.running, self.loop = 0.0, 120.0, False, None
        self.meters = [SongBar(0, 0.0, Meter())]
        self.report()

    def report(self):
        number, start, meter = next(m for m in self.meters[::-1] if m.start_beat <= self.beat)
        bars = int((self.beat - start) // meter.length_beats)
        bar = SongBar(number + bars, start + bars * meter.length_beats, meter)
        timeline = Timeline(self.bpm, self.beat, self.rehearsal.now_s, self.running)
        transport = Transport(timeline, bar, self.loop) if self.hosted else Transport(timeline)
        self.jam.follow(transport, self.rehearsal.now_s)
        self.rehearsal.think()

    def run(self, beats, ramp_bpm=0.0):
        self.running = True
        self.report()
        while beats > 1e-9:
            on = min(beats, REPORT_S * self.bpm / 60)
            self.rehearsal.wait(on * 60 / self.bpm)
            before, self.beat, beats = self.beat, self.beat + on, beats - on
            if self.loop and before < self.loop[1] <= self.beat:
                self.beat -= self.loop[1] - self.loop[0]
            self.bpm += ramp_bpm
            self.report()
        return self

    def seek(self, beat):
        self.beat, self.rehearsal.sent = beat, []
        self.report()
        return self

    def stop(self):
        self.running = False
        self.report()
        self.rehearsal.wait(1)
        return self

    def beats_of(self, piece):
        return [hit.step / 4 for hit in self.rehearsal.hits if hit.piece == piece]


def eighths(start, end):
    return [eighth / 2 for eighth in range(int(2 * start), int(2 * end))]


def rock(start_beat, end_beat):
    bars = range(int(start_beat // 4), int(end_beat // 4) + 1)
    notes = ((4 * bar + beat, piece) for bar in bars for beat, piece in ROCK)
    return [Stroke(b, piece, 100, 40 + piece) for b, piece in notes if start_beat <= b < end_beat]


both = pytest.mark.parametrize("hosted", [True, False])


@both
def test_a_tempo_ramp_loses_nothing(hosted):
    assert Song(hosted).run(31.7, ramp_bpm=0.6).beats_of(HAT) == eighths(0, 32)


@both
@pytest.mark.parametrize("target", [0, 21, 42.5, 2])
def test_a_seek_keeps_fills_at_the_ends_of_the_songs_phrases(hosted, target):
    song = Song(hosted, fills=1).run(6.2).seek(target).run(47.9 - target)
    toms = [beat for beat in (15.25, 31.25, 47.25) if beat > target]
    assert song.beats_of(Piece.LOW_TOM) == toms
    hats = song.beats_of(HAT)
    assert len(hats) == len(set(hats))
    assert min(hats) <= target + 0.5


@both
def test_stop_and_continue_carry_on_from_the_same_place(hosted):
    song = Song(hosted).run(5.25).stop()
    assert song.beats_of(HAT) == eighths(0, 5.5)
    assert song.run(2.5).beats_of(HAT) == eighths(0, 8)


@both
def test_stopping_just_after_a_bar_line_does_not_lose_the_next_first_downbeat(hosted):
    assert Song(hosted).run(4.1).stop().seek(0).run(1.7).beats_of(HAT) == eighths(0, 2)


@pytest.mark.parametrize("loop", [(0.0, 4.0), (4.0, 12.0)])
def test_a_known_loop_wraps_with_no_hit_lost_or_doubled(loop):
    song = Song()
    song.loop = loop
    song.run(loop[1] + 2 * (loop[1] - loop[0]) - 0.3)
    passes = eighths(0, loop[1]) + 2 * eighths(*loop)
    assert [beat if beat < loop[1] else loop[0] for beat in song.beats_of(HAT)] == passes


def test_a_wrap_of_midi_clock_on_a_bar_line_does_not_double_the_downbeat():
    song = Song(hosted=False).run(8)
    song.beat = 0.0
    hats = song.run(3.7).beats_of(HAT)
    assert [beat % 8 for beat in hats] == eighths(0, 8) + eighths(0, 4)


def test_a_change_of_metre_in_the_song_moves_the_bar_lines():
    song = Song(fills=1, phrase=1)
    song.meters += [SongBar(2, 8.0, Meter(7, 8)), SongBar(4, 15.0, Meter(5, 4))]
    assert song.run(25.5).beats_of(Piece.CRASH) == [4, 8, 11.5, 15, 20, 25]


def test_a_written_part_is_humanized_on_its_first_pass_and_keeps_its_pitches():
    song = Song(mode="humanize")
    song.jam.read_ahead(rock)
    song.rehearsal.think()
    assert [hit.step for hit in song.jam.coming(song.rehearsal.now_s, 0.25, 0.3)] == [0, 0]
    song.run(7.7)
    assert song.rehearsal.notes(0, 4) == song.rehearsal.notes(4, 8) == ROCK
    assert all(hit.tag == 40 + hit.piece for hit in song.rehearsal.hits)


def test_a_written_part_is_read_from_where_a_seek_or_a_wrap_lands():
    song = Song(mode="humanize")
    song.jam.read_ahead(
        lambda a, b: [s for s in [Stroke(16, KICK, 9), Stroke(21, SNARE, 9)] if a <= s.beat < b]
    )
    song.loop = (16.0, 22.0)
    song.run(4).seek(16).run(11.5)
    assert [hit.piece for hit in song.rehearsal.hits if hit.piece == SNARE] == [SNARE] * 2
    assert song.beats_of(KICK)[0] == 16


def test_a_note_stamped_just_before_a_wrap_is_heard_in_its_own_pass():
    song = Song(mode="humanize")
    song.loop = (0.0, 4.0)
    song.run(4.1).jam.hear_at(3.75, SNARE, 90)
    assert song.run(3.8).beats_of(SNARE) == [3.75]


def test_stop_sits_out_while_the_clock_runs_and_play_comes_back_in_time():
    song = Song().run(2.2)
    song.rehearsal.do("stop")
    song.run(4.2).rehearsal.do("play")
    assert song.run(1.3).beats_of(HAT) == eighths(0, 2.5) + eighths(7, 8)


def test_the_internal_clock_carries_on_from_an_outside_one():
    song = Song(hosted=False)
    song.bpm = 90.0
    song.run(3).rehearsal.set("clock", "internal")
    song.rehearsal.until(7.7)
    assert song.beats_of(HAT) == eighths(0, 8)
    assert song.jam.controls["tempo"] == 90


@pytest.mark.parametrize(
    "timeline", [Timeline(0, 1, 0, True), Timeline(120, float("nan"), 0, True)]
)
def test_a_nonsensical_report_is_ignored(timeline):
    song = Song().run(1)
    before = song.jam.timeline
    song.jam.follow(Transport(timeline), song.rehearsal.now_s)
    assert song.jam.timeline == before


@given(
    st.booleans(),
    st.sampled_from([None, (0.0, 3.0), (2.5, 9.0), (8.0, 8.5)]),
    st.lists(st.tuples(st.floats(0, 30), st.floats(0, 3), st.booleans()), max_size=4),
)
def test_after_any_seeks_and_stops_it_is_in_the_songs_place(hosted, loop, moves):
    song = Song(hosted)
    song.loop = loop
    song.meters += [SongBar(3, 12.0, Meter(5, 8))]
    for beat, beats, stops in moves:
        song.seek(beat).run(beats)
        if stops:
            song.stop()
    song.loop = None
    song.seek(42).run(1.8).rehearsal.sent = []
    assert song.run(3.9).beats_of(HAT) == eighths(44, 48)
