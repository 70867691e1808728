import pytest

from livegroove.live.asks import Verbs
from livegroove.live.listener import MOST_ON_A_STEP
from livegroove.live.strokes import CLICK
from livegroove.rhythm.drums import Piece
from tests.support.rehearsal import HAT, KICK, ROCK, SNARE, Rehearsal

DISCO = sorted([(beat, KICK) for beat in range(4)] + [(1.75, SNARE)])
BASS = [(0, KICK), (1.5, KICK), (2.75, KICK)]


def playing(mode, **controls):
    return Rehearsal(mode=mode, **controls).do("play")


def pieces(rehearsal, start_beat, end_beat):
    return {hit.piece for hit in rehearsal.between(start_beat, end_beat)}


def bars_played(rehearsal, bars):
    rehearsal.until(4 * bars)
    return [bar for bar in range(bars) if rehearsal.between(4 * bar, 4 * bar + 4)]


def test_humanize_plays_a_bar_back_at_once_never_twice_the_same_and_keeps_it():
    rehearsal = playing("humanize")
    rehearsal.play(ROCK, range(2))
    rehearsal.until(80)
    assert rehearsal.notes(0, 4) == []
    assert all(rehearsal.notes(beat, beat + 4) == ROCK for beat in range(4, 80, 4))
    assert len({round(hit.beat % 4, 6) for hit in rehearsal.hits}) == len(rehearsal.hits)


def test_it_clicks_only_while_it_waits_for_the_player():
    rehearsal = playing("humanize").until(3.9)
    rehearsal.play(ROCK, range(1, 3))
    assert [due.stroke.beat for due in rehearsal.sent if due.stroke.tag == CLICK] == [0, 1, 2, 3, 4]


def test_humanize_follows_a_changed_pattern_a_bar_later():
    rehearsal = playing("humanize")
    rehearsal.play(ROCK, range(4))
    rehearsal.play(DISCO, range(4, 7))
    assert rehearsal.notes(16, 20) == ROCK
    assert rehearsal.until(28).notes(20, 24) == rehearsal.notes(24, 28) == DISCO


def test_humanize_learns_a_two_bar_pattern():
    rehearsal = playing("humanize")
    for bar in range(0, 6, 2):
        rehearsal.play(ROCK, [bar])
        rehearsal.play(DISCO, [bar + 1])
    rehearsal.until(40)
    assert [rehearsal.notes(beat, beat + 4) for beat in range(16, 40, 4)] == [ROCK, DISCO] * 3


def test_humanize_keeps_the_pattern_whole_across_a_stop():
    rehearsal = playing("humanize")
    rehearsal.play(ROCK, range(2))
    rehearsal.play(ROCK[:5], [2])
    rehearsal.do("stop").sent = []
    rehearsal.do("play").play(ROCK, range(2))
    assert rehearsal.until(8).notes(0, 4) == rehearsal.notes(4, 8) == ROCK


def test_humanize_takes_its_feel_from_a_person_but_not_from_a_sequencer():
    def context_beats(pattern):
        rehearsal = playing("humanize")
        rehearsal.play(pattern, range(3))
        return set((rehearsal.drummer.calls[-1][1].hits.between(0, 4).beat.round(4)).tolist())

    loose = sorted((beat + 0.02 * (n % 4), piece) for n, (beat, piece) in enumerate(ROCK))
    assert context_beats(loose) == {round(beat, 4) for beat, _ in loose}
    assert not context_beats(ROCK) & {beat for beat, _ in ROCK}


def test_input_latency_moves_late_notes_back():
    rehearsal = playing("humanize", input_latency=100.0)
    rehearsal.play([(beat + 0.2, piece) for beat, piece in ROCK], range(2))
    assert rehearsal.until(12).notes(8, 12) == ROCK


def test_accompany_plays_only_the_drums_that_the_player_leaves():
    rehearsal = playing("accompany")
    rehearsal.play([(0, KICK), (3, SNARE)], range(3))
    rehearsal.until(13.2).do("fill").until(20)
    assert pieces(rehearsal, 0, 4) == set()
    assert pieces(rehearsal, 4, 12) == {HAT}
    assert pieces(rehearsal, 12, 20) == {HAT, Piece.LOW_TOM, Piece.CRASH}


def test_accompany_gives_a_drum_up_from_the_next_beat_and_takes_it_back():
    rehearsal = playing("accompany")
    rehearsal.play([(0, KICK)], range(2))
    rehearsal.play([(0, KICK), (1.5, Piece.OPEN_HAT)], [2])
    rehearsal.play([(0, KICK)], range(3, 7))
    assert pieces(rehearsal, 9, 10) == {HAT, SNARE}
    assert pieces(rehearsal, 10, 20) == {SNARE}
    assert pieces(rehearsal, 21, 24) == {HAT, SNARE}


@pytest.mark.parametrize("mode", ["accompany", "drumify"])
def test_a_change_of_mode_in_mid_song_leaves_no_hole_but_a_fresh_start_waits(mode):
    rehearsal = playing("generate").until(9.3)
    rehearsal.set("mode", mode)
    rehearsal.play(BASS, range(4, 7))
    assert {hit.step // 4 for hit in rehearsal.hits if hit.piece == HAT} >= {*range(26)}
    assert (KICK in pieces(rehearsal, 17, 26)) == (mode == "drumify")

    rehearsal = playing("generate").until(9.3).do("stop")
    rehearsal.set("mode", mode)
    rehearsal.sent = []
    assert rehearsal.do("play").until(12).hits == []


def test_drumify_hears_a_chord_as_one_onset_and_follows_the_rhythm():
    rehearsal = playing("drumify")
    chords = [
        (beat + spread, piece) for beat, _ in BASS for spread, piece in [(0, KICK), (0.03, None)]
    ]
    rehearsal.play(chords, range(3))
    rehearsal.until(12)
    onsets = sorted([*BASS, (0.25, KICK)])  # with the snare of the fake drummer's opening bar
    assert [note for note in rehearsal.notes(8, 12) if note[1] == KICK] == onsets
    assert len(rehearsal.drummer.calls[-1][4].between(0, 4)) == len(onsets)
    assert pieces(rehearsal, 0, 4) == set()


@pytest.mark.parametrize("mode", ["humanize", "accompany"])
def test_a_keyboards_low_c_is_not_a_kick(mode):
    rehearsal = playing(mode, instrument="keys")
    rehearsal.play(BASS, range(2))
    view = rehearsal.jam.view(rehearsal.now_s)
    assert (len(view.heard), len(view.tapped)) == (0, 6)
    assert {call[0] for call in rehearsal.drummer.calls[-4:]} == {"drumify"}


@pytest.mark.parametrize("mode", ["generate", "accompany", "drumify"])
@pytest.mark.parametrize(("follow", "softer"), [(0.5, True), (0.0, False)])
def test_it_follows_the_players_intensity_within_two_beats(mode, follow, softer):
    rehearsal = playing(mode, follow=follow)
    quarters = [(beat, KICK) for beat in range(4)]
    rehearsal.play(quarters, range(2), velocity=90)
    rehearsal.play(quarters, [2], velocity=40)
    assert {hit.velocity for hit in rehearsal.between(6, 8)} == {50}
    assert (max(hit.velocity for hit in rehearsal.between(10, 11)) < 30) == softer


def test_humanize_stays_soft_for_as_long_as_a_flat_pattern_does():
    rehearsal = playing("humanize")
    rehearsal.play(ROCK, range(2), velocity=90)
    assert {hit.velocity for hit in rehearsal.between(4, 8)} == {90}
    for bar in range(2, 6):
        rehearsal.play(ROCK, [bar], velocity=40)
        assert max(hit.velocity for hit in rehearsal.between(4 * bar + 3, 4 * bar + 4)) < (
            60 if bar == 2 else 30
        )


@pytest.mark.parametrize("instrument", ["drums", "keys"])
def test_trade_answers_a_full_phrase_at_once_turn_after_turn(instrument):
    rehearsal = playing("trade", phrase=2, instrument=instrument)
    rehearsal.play(ROCK, [0, 1])
    rehearsal.play([(0, Piece.CRASH)], [2])  # the end of the call
    rehearsal.play([(3.5, SNARE)], [3])  # a pickup to the next
    rehearsal.play(ROCK, [4, 5])
    assert bars_played(rehearsal, 12) == [2, 3, 6, 7]
    assert [beat for beat, piece in rehearsal.notes(8, 16) if piece == HAT and beat % 1 == 0] == [
        *range(8)
    ]


@pytest.mark.parametrize("instrument", ["drums", "keys"])
@pytest.mark.parametrize(("call", "silent_beats"), [(ROCK, 1), (DISCO, 2)])
@pytest.mark.parametrize("bars", [2, 3])
def test_trade_keeps_the_form_of_a_shorter_phrase(bars, call, silent_beats, instrument):
    rehearsal = playing("trade", instrument=instrument)
    for turn in (0, 2 * bars):
        rehearsal.play(call, range(turn, turn + bars))
    assert bars_played(rehearsal, 6 * bars) == [*range(bars, 2 * bars), *range(3 * bars, 4 * bars)]
    assert rehearsal.hits[0].step == 16 * bars + 4 * silent_beats


@pytest.mark.parametrize(("call", "bars"), [(ROCK, 1), ([(0, KICK), (2.5, SNARE)], 2)])
def test_trade_answers_one_bar_or_a_sparse_phrase_at_its_length_after_a_breath(call, bars):
    rehearsal = playing("trade")
    rehearsal.play(call, range(bars))
    assert bars_played(rehearsal, 10) == [*range(bars + 1, 2 * bars + 1)]


def test_trade_gives_way_to_a_player_who_goes_on():
    rehearsal = playing("trade", phrase=2)
    rehearsal.play(ROCK, range(4))
    assert bars_played(rehearsal, 12) == [2, 4, 5, 6, 7]
    assert rehearsal.notes(9, 16) == []


def test_however_many_notes_are_played_a_beat_is_asked_for_twice():
    rehearsal = playing("humanize")
    busy = [
        (step / 4 + 0.001 * n, piece) for step in range(3) for n, piece in enumerate((KICK, HAT))
    ]
    rehearsal.play(busy, range(8), bar_beats=1)
    rehearsal.drummer.calls.clear()
    rehearsal.play(busy, range(8, 16), bar_beats=1)
    assert len(rehearsal.drummer.calls) <= 2 * 8


def test_a_flood_of_notes_is_bounded():
    rehearsal = playing("humanize").until(1)
    taken = sum(rehearsal.jam.hear(rehearsal.now_s, SNARE, 90) for _ in range(5000))
    assert taken == MOST_ON_A_STEP
    assert len(rehearsal.until(8).hits) <= MOST_ON_A_STEP


@pytest.mark.parametrize("meter", ["4/4", "7/8"])
@pytest.mark.parametrize("mode", ["generate", "humanize", "accompany", "drumify", "trade"])
def test_each_mode_plays_with_the_real_model_bent_by_every_knob(drummer, mode, meter):
    knobs = {"swing": 1.0, "shuffle": 0.5, "density": 0.8, "fills": 1, "phrase": 2}
    rehearsal = Rehearsal(Verbs.of(drummer), mode=mode, meter=meter, **knobs).do("play")
    bar_beats = 4 if meter == "4/4" else 3.5
    rehearsal.play([(0, KICK), (1, SNARE), (1.5, KICK), (3, SNARE)], [0, 1], bar_beats=bar_beats)
    rehearsal.do("fill").until(4 * bar_beats)
    hits = rehearsal.between(2 * bar_beats, 4 * bar_beats)
    assert len(hits) >= 3
    assert len({hit[:2] for hit in rehearsal.hits}) == len(rehearsal.hits)
    assert any(abs(hit.beat * 4 - hit.step) > 0.01 for hit in hits)


def test_a_drum_that_is_taken_back_is_not_shown_to_the_model_as_resting():
    rehearsal = playing("accompany")
    rehearsal.play([(0, KICK), (1, SNARE)], range(2))
    rehearsal.play([(0, KICK)], range(2, 5))
    rehearsal.drummer.calls.clear()
    rehearsal.play([(0, KICK)], range(5, 9))
    beats = [call[1] for call in rehearsal.drummer.calls if len(call[1].bars) > 1]
    assert beats
    for groove in beats:
        assert all(
            SNARE in groove.excerpt(n, n + 1).hits.piece for n in range(len(groove.bars) - 1)
        )


@pytest.mark.parametrize(("rhythm", "followed"), [(BASS, True), (ROCK, False)])
def test_drumify_always_has_a_steady_example_with_a_sparse_rhythm_on_its_kick(rhythm, followed):
    rehearsal = playing("drumify")
    rehearsal.play(rhythm, range(12))
    example = rehearsal.drummer.calls[-1][1].hits.between(0, 4)
    kicks = set(example.step[example.piece == KICK].tolist())
    assert (kicks == {4 * beat for beat, _ in rhythm}) == followed
    assert SNARE in example.piece


def test_trade_does_not_answer_what_was_played_before_a_stop():
    rehearsal = playing("trade", phrase=2)
    rehearsal.play(ROCK, range(2))
    rehearsal.until(9).do("stop").sent = []
    assert rehearsal.do("play").until(24).hits == []


@pytest.mark.parametrize(("old", "new"), [("humanize", "generate"), ("generate", "trade")])
def test_play_at_once_after_a_change_of_mode_starts_in_the_new_mode(old, new):
    rehearsal = playing(old).until(6).do("stop")
    rehearsal.sent, rehearsal.stalled = [], True
    rehearsal.set("mode", new)
    rehearsal.do("play").wait(0.06)
    rehearsal.stalled = False
    downbeat = {hit.piece for hit in rehearsal.until(4).hits if hit.step == 0}
    assert (HAT in downbeat) == bool(rehearsal.hits) == (new == "generate")
