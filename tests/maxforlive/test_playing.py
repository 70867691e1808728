"""What the built patch plays is what the engine played, on the same ticks."""

import random
from collections import Counter

import pytest

from livegroove.drummer.manner import Take
from livegroove.files.notes import CLOSEST_BEATS
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.rhythm.meter import Bar
from tests.support.live_rig import HAT, KICK, RACK, SNARE


class Score:
    """What the engine itself handed over as played, which the device's tables never see."""

    def __init__(self, rig, jam):
        self.due, self.rig = [], rig
        rig.watch = lambda: self.due.extend(jam.take(rig.now_s)[0])

    def assert_played_by(self, device, from_ms=0, within_ticks=1.0):
        """Each hit sounded once, on its tick, and nothing else did."""
        start_s, end_s = 1000 + from_ms / 1000, self.rig.now_s - 0.02
        loop = self.rig.live.loop_ticks
        left = list(device.notes)
        hits = {(GENERAL_MIDI.note(s.piece), s.beat, at_s): s for at_s, s in self.due}
        inside = [key for key in hits if start_s <= key[2] < end_s]
        assert len(inside) > 10
        for (pitch, beat, at_s), stroke in hits.items():
            ticks = [beat * 480, *([beat * 480 - (loop[1] - loop[0])] if loop else [])]
            found = [
                note
                for note in left
                if note.pitch == pitch
                and min(abs(note.tick - tick) for tick in ticks) <= within_ticks + 1e-6
                and abs(1000 + note.at_ms / 1000 - at_s) < 0.3
            ]
            # Two hits on one pad and one sixteenth may be played as one.
            joined = [
                other
                for (pad, _, time_s), other in hits.items()
                if pad == pitch
                and abs(time_s - at_s) < 0.3
                and abs(other.beat - beat)
                < (CLOSEST_BEATS if other.piece == stroke.piece else 0.25)
            ]
            excused = len(joined) > 1 or (pitch, beat, at_s) not in inside
            assert found or excused, f"{pitch} at beat {beat} was lost"
            if found:
                left.remove(found[0])
        assert [
            note for note in left if from_ms + 50 < note.at_ms < self.rig.live.now_ms - 100
        ] == []


@pytest.fixture
def device(rig):
    return rig.add_device(Style=17, Density=70)


@pytest.fixture
def score(rig, device):
    return Score(rig, rig.jams[0])


def hanging(device):
    held = Counter()
    for status, pitch, velocity in device.midi:
        held[pitch] = (held[pitch] + 1 if velocity else 0) if status == 0x90 else held[pitch]
    return +held


def test_it_plays_from_the_first_downbeat_and_stops_with_live(rig, device, score):
    first = [stroke for stroke in rig.jams[0].coming(rig.now_s, 0, 1) if stroke.step == 0]
    rig.live.play()
    rig.run_beats(12.02)
    score.assert_played_by(device)
    assert len([note for note in device.notes if note.tick < 60]) == len(first) > 0
    assert len({note.tick % 120 for note in device.notes}) > 5  # off the grid

    rig.run_until(lambda: hanging(device))
    rig.live.running = False
    played = len(device.notes)
    rig.run(30)
    assert not hanging(device)
    rig.run(1000)
    assert len(device.notes) == played
    assert len(device.box("coll").entries) < 30  # played hits are pruned


@pytest.mark.parametrize("loop", [(4, 12), (0, 4)])
def test_loops_wrap_with_no_hit_lost_or_doubled(rig, device, score, loop):
    rig.live.loop(*loop)
    rig.run(500)
    rig.live.play(0)
    rig.run_beats(loop[1] + 1.5 * (loop[1] - loop[0]))
    score.assert_played_by(device, within_ticks=2)


def test_a_loop_that_breaks_a_bar_starts_each_pass_on_its_downbeat(rig, device):
    kick = Groove(Hits.of([(beat + 0.01, Piece.KICK, 100 + beat) for beat in range(4)]), (Bar(),))
    rig.jams[0].loop(kick, None, rig.now_s)
    rig.live.loop(0, 3)
    rig.run(500)
    rig.live.play()
    rig.run_beats(8.9)
    assert [note.velocity for note in device.notes] == [100, 101, 102] * 3
    assert all(note.tick % 480 < 15 for note in device.notes)


def test_tempo_changes_and_ramps_move_no_hit(rig, device, score):
    rig.live.play()
    for bpm in (120, 300, 70, *range(70, 200, 10)):
        rig.live.bpm = bpm
        rig.run(300)
    score.assert_played_by(device)


def test_slots_that_max_skips_are_caught_up(rig, device, score):
    chance = random.Random(1)
    device.misses_grid = lambda: chance.random() < 0.5
    rig.live.play()
    rig.run_beats(8)
    score.assert_played_by(device, within_ticks=30)


def test_three_packets_in_ten_may_be_lost(rig, device, score):
    chance = random.Random(1)
    # The script's parts are lost in test_clips.py: their real thread would make this unrepeatable.
    device.loses = lambda message, _: message[2] not in ("probe", "part") and chance.random() < 0.3
    rig.live.play()
    rig.run_beats(16)
    score.assert_played_by(device)


def test_a_moved_knob_doubles_and_loses_nothing(rig, device, score):
    rig.live.play()
    for step in range(20):
        device.turn("Density", 30 + 17 * step % 70)
        device.turn("Swing", 29 * step % 100)
        rig.run(185)
    score.assert_played_by(device)


@pytest.mark.parametrize("to_beat", [64, 0, 33.5])
def test_it_follows_a_seek(rig, device, score, to_beat):
    rig.live.play()
    rig.run_beats(9.3)
    rig.live.seek(to_beat)
    sought_ms = rig.live.now_ms
    rig.run_beats(6)
    score.assert_played_by(device, from_ms=sought_ms + 80)
    assert rig.jams[0].view(rig.now_s).bars[-1].number >= (to_beat + 6) // 4


def test_a_start_away_from_the_cursor_keeps_its_downbeat(rig, device):
    early_kick = Groove(Hits.of([(-0.02, Piece.KICK, 100)]), (Bar(),))
    rig.jams[0].loop(early_kick, None, rig.now_s)
    rig.live.seek(6.6)
    rig.run(200)
    rig.live.play(32)
    rig.run_beats(2)
    [note] = device.notes
    assert 0 <= note.tick - 32 * 480 <= 12


def test_a_jump_on_a_bar_line_does_not_repeat_an_early_downbeat(rig, device):
    rig.jams[0].loop(Groove(Hits.of([(-0.05, Piece.KICK, 100)]), (Bar(),)), None, rig.now_s)
    rig.run(50)
    rig.live.play()
    rig.run_until(lambda: rig.live.ticks >= 1916)
    rig.live.seek(32)
    rig.run_beats(5)
    assert [note.tick for note in device.notes] == [0, 1920 - 24, 36 * 480 - 24]


def test_it_rests_through_a_count_in(rig, device, score):
    rig.live.play(-4)
    rig.run_beats(12)
    assert min(note.tick for note in device.notes) > -60
    score.assert_played_by(device, within_ticks=3)  # Max rounds a negative position up


def test_a_change_of_metre_moves_the_bar_lines(rig, device, score):
    rig.live.play()
    rig.run_beats(3.9)
    rig.run_until(lambda: rig.live.ticks >= 1920)
    rig.live.meter, rig.live.meter_from = (7, 8), (2, 1920)
    rig.run_beats(8)
    bars = rig.jams[0].view(rig.now_s).bars
    assert [(bar.number, bar.song_beat) for bar in bars if 1 <= bar.number <= 3] == [
        (1, 4),
        (2, 7.5),
        (3, 11),
    ]
    score.assert_played_by(device)


def test_the_track_passes_while_the_app_is_gone_and_the_drummer_returns_with_it(rig, device):
    device.turn("Mode", 3)
    rig.live.loop(0, 4)
    rig.live.play()
    rig.run_beats(2)
    device.midi_in(0x90, 60, 90)
    assert 60 not in [note.pitch for note in device.notes]

    rig.stop_app()
    rig.run(2000)
    assert "not running" in device.status
    device.notes.clear()
    device.midi_in(0x90, 60, 90)
    rig.run_beats(5)
    assert [note.pitch for note in device.notes] == [60]

    device.turn("Mode", 0)
    rig.start_app()
    rig.run_until(lambda: rig.jams)
    assert rig.jams[0].controls["density"] == 0.7
    score, back_ms = Score(rig, rig.jams[0]), rig.live.now_ms
    rig.run_beats(8)
    assert device.status == "Connected"
    score.assert_played_by(device, from_ms=back_ms + 600, within_ticks=2)


def test_a_quick_restart_of_the_app_leaves_no_old_hits_behind(rig, device):
    rig.live.loop(0, 4)
    rig.live.play()
    rig.run_beats(3)
    rig.stop_app()
    rig.start_app()
    rig.run_until(lambda: rig.jams)
    score, back_ms = Score(rig, rig.jams[0]), rig.live.now_ms
    rig.run_beats(9)
    score.assert_played_by(device, from_ms=back_ms + 600, within_ticks=2)


@pytest.mark.parametrize(
    ("names", "pads"),
    [
        ({60: "BD Fat", 61: "Snare 1", 62: "Hihat Closed", 63: "Cowbell"}, {60, 61, 62}),
        ({KICK: "Sample 1", SNARE: "Sample 2", HAT: "Sample 3"}, {KICK, SNARE, HAT}),
    ],
)
def test_inside_racks_it_plays_only_the_pads_that_exist(rig, names, pads):
    rig.stop_app()
    device = rig.add_device(Style=17, Density=70)
    code = """addDrumRack(addChain(track), {99: "Kick"});
        const chain = addChain(track);
        device = addDevice(addChain(chain));
        addDrumRack(addChain(chain), given);"""
    device.set.do(code, names)
    rig.start_app()
    rig.run(1000)
    rig.live.play()
    rig.run_beats(16)
    assert len(pads) - 1 <= len({note.pitch for note in device.notes})
    assert {note.pitch for note in device.notes} <= pads
    assert list(rig.band.names.values()) == ["Drums"]


def test_two_drums_that_share_a_pad_make_no_flam(rig):
    device = rig.add_device(RACK)
    hits = Hits.of([(1.0, Piece.CLOSED_HAT, 60), (1.05, Piece.RIDE, 90)])
    rig.jams[0].loop(Groove(hits, (Bar(),)), None, rig.now_s)
    rig.run(50)
    rig.live.play()
    rig.run_beats(2)
    assert [note[:3] for note in device.notes] == [(504, HAT, 90)]


def test_two_devices_keep_their_own_state(rig, device, score):
    other = rig.add_device(RACK, Mode=1)
    rig.live.play()
    rig.run_beats(8)
    assert [jam.controls["mode"] for jam in rig.jams] == ["generate", "humanize"]
    assert other.notes == []
    score.assert_played_by(device)
    other.close()
    rig.waits_for_scripts = False
    rig.run(3500)
    assert len(rig.jams) == len(rig.band.names) == 1


def test_drumify_listens_through_an_ear_on_another_track(rig):
    drums, ear = rig.add_device(Mode=3), rig.add_device(Ear=1)
    rig.live.play()
    rig.run_beats(4)
    assert drums.notes == []
    ear.track_notes = {tick: [(KICK, 100), (43, 90)] for tick in range(2400, 8000, 240)}
    rig.run_beats(12)
    assert len(drums.notes) > 8
    assert [note.pitch for note in ear.notes[:4]] == [KICK, 43, KICK, 43]
    assert {note.velocity for note in ear.notes} == {100, 90}
    assert len(rig.jams) == 1
    ear.click("Clip Generate")
    rig.run(10)
    assert "Switch Ear off" in ear.report
    ear.turn("Ear", 0)
    rig.run_until(lambda: len(rig.jams) == 2)


def test_accompany_lets_the_players_drums_through_and_never_doubles_them(rig):
    device = rig.add_device(RACK, Mode=2, Style=17)
    device.track_notes = {tick: [(HAT, 77)] for tick in range(0, 7680, 240)}
    device.midi_in(0xB0, 7, 100)

    def rides(groove, region, *_, **__):
        """The rack has no ride, whose nearest pad is the player's hi-hat."""
        beat = Hits.of((region.start_beat + 0.25, piece, 90) for piece in (Piece.RIDE, Piece.KICK))
        return Take(*[groove.with_hits(Hits.join(groove.hits, beat))] * 2)

    rig.band.verbs = rig.band.verbs._replace(inpaint=rides)
    rig.live.play()
    rig.run_beats(15.9)
    assert device.midi[0] == (0xB0, 7, 100)
    assert [note.tick for note in device.notes if note.pitch == HAT] == list(device.track_notes)
    assert {note.pitch for note in device.notes} > {HAT}
    heard = rig.jams[0].tape().heard
    assert [stroke.beat % 0.5 for stroke in heard] == pytest.approx([0] * len(heard), abs=0.005)
