"""Time, controls and actions, on the internal clock."""

import gc
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.controls import ACTIONS, CONTROLS, DEFAULTS, METERS
from livegroove.errors import LivegrooveError
from livegroove.live.chart import KEPT_BARS, Slot
from livegroove.live.jam import Jam
from livegroove.live.plan import THEME_BARS
from livegroove.live.tape import TAPE_BARS
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from tests.support.rehearsal import HAT, KICK, ROCK, SNARE, Rehearsal, velocity_at

TOM, CRASH, STICK = Piece.LOW_TOM, Piece.CRASH, Piece.CROSS_STICK


def playing(**controls):
    return Rehearsal(**controls).do("play")


def beats_of(rehearsal, piece):
    return [hit.step / 4 for hit in rehearsal.hits if hit.piece == piece]


def test_nothing_sounds_until_play_and_then_it_starts_at_beat_0():
    rehearsal = Rehearsal()
    rehearsal.wait(5)
    assert rehearsal.sent == []
    pressed_s = rehearsal.now_s
    rehearsal.do("play").until(3.8)
    assert beats_of(rehearsal, HAT) == [eighth / 2 for eighth in range(8)]
    assert min(hit.beat for hit in rehearsal.hits) >= 0
    assert all(
        due.time_s - pressed_s == pytest.approx(0.01 + due.stroke.beat / 2)
        for due in rehearsal.sent
    )


@pytest.mark.parametrize("bpm", [40, 133.3, 300])
def test_no_beat_is_missed_and_nothing_drifts(bpm):
    rehearsal = playing(tempo=bpm)
    start_s = rehearsal.jam.timeline.at_s
    rehearsal.until(199.7)
    assert beats_of(rehearsal, HAT) == [eighth / 2 for eighth in range(400)]
    last = rehearsal.sent[-1]
    assert last.time_s == pytest.approx(start_s + last.stroke.beat * 60 / bpm, abs=1e-9)
    assert rehearsal.jam.repeated_beats == 0


def test_a_knob_bends_the_same_groove_from_the_next_beat():
    untouched, touched = playing().until(11.7), playing().until(5.6)
    touched.set("density", 1)
    touched.set("intensity", 0.9)
    touched.until(11.7)
    assert touched.between(0, 6) == untouched.between(0, 6)
    assert {hit.velocity for hit in touched.between(6, 12)} == {velocity_at(0.9)} != {50}
    assert beats_of(touched, Piece.RIDE) == [6, 7, 8, 9, 10, 11]
    assert [n for n in touched.notes(0, 12) if n[1] != Piece.RIDE] == untouched.notes(0, 12)


@given(st.lists(st.tuples(st.floats(0, 0.6), st.floats(0, 1), st.floats(60, 300)), max_size=12))
def test_no_hit_is_doubled_or_lost_whenever_a_knob_or_the_tempo_moves(moves):
    rehearsal = playing()
    for wait_s, intensity, bpm in moves:
        rehearsal.wait(wait_s)
        rehearsal.set("intensity", intensity)
        rehearsal.set("tempo", bpm)
    end = int(rehearsal.jam.song_timeline(rehearsal.now_s).beat) + 2
    assert rehearsal.until(end).notes(0, end) == playing().until(end).notes(0, end)


def test_the_last_bar_repeats_while_the_model_stalls_and_it_takes_over_again():
    rehearsal = playing().until(4.2)
    rehearsal.stalled = True
    rehearsal.until(24)
    assert len(rehearsal.notes(12, 16)) == 16
    assert rehearsal.notes(12, 16) == rehearsal.notes(16, 20) == rehearsal.notes(20, 24)
    assert rehearsal.jam.repeated_beats >= 15
    rehearsal.stalled = False
    rehearsal.until(40)
    assert rehearsal.notes(28, 40) == playing().until(40).notes(28, 40)


def test_an_answer_that_comes_after_its_beat_has_begun_is_dropped():
    rehearsal = playing().until(4.5)
    rehearsal.stalled = True
    rehearsal.set("intensity", 1)
    job = rehearsal.jam.next_job(rehearsal.now_s)
    rehearsal.until(5.3)
    rehearsal.jam.accept(job, job.run(rehearsal.verbs), rehearsal.now_s)
    assert rehearsal.until(6).between(5, 6) == playing().until(6).between(5, 6)


def test_after_a_freeze_it_goes_on_in_time_without_a_burst():
    rehearsal = playing().until(2)
    rehearsal.sent, rehearsal.now_s = [], rehearsal.now_s + 60
    rehearsal.until(127.7)
    assert beats_of(rehearsal, HAT) == [122 + eighth / 2 for eighth in range(12)]


def test_play_after_stop_starts_at_beat_0_with_the_groove_in_mind():
    rehearsal = playing().until(9.3).do("stop")
    rehearsal.sent = []
    rehearsal.wait(3)
    assert rehearsal.sent == []
    assert len(rehearsal.drummer.calls[-1][1].bars) > 3
    rehearsal.do("play").until(3.7)
    assert beats_of(rehearsal, HAT) == [eighth / 2 for eighth in range(8)]


@pytest.mark.parametrize(("meter", "clicks"), [("4/4", [-4, -3, -2, -1]), ("6/8", [-3, -1.5])])
def test_a_count_in_comes_before_beat_0(meter, clicks):
    rehearsal = Rehearsal(meter=meter)
    rehearsal.set("count_in", 1)
    rehearsal.do("play").until(2)
    assert beats_of(rehearsal, STICK) == clicks
    assert min(hit.step for hit in rehearsal.hits if hit.piece != STICK) == 0


@pytest.mark.parametrize(
    ("pressed", "toms"), [(4.2, [6.25, 7.25]), (6.5, [7.25]), (7.5, [10.25, 11.25])]
)
def test_a_fill_leads_to_the_bar_line_and_lands_on_a_crash(pressed, toms):
    rehearsal = playing().until(pressed).do("fill").until(20)
    assert beats_of(rehearsal, TOM) == toms
    assert beats_of(rehearsal, CRASH) == [toms[-1] + 0.75]
    assert beats_of(rehearsal, KICK).count(toms[-1] + 0.75) == 1


def test_generate_ends_each_phrase_with_a_fill_that_the_groove_does_not_learn():
    rehearsal = playing(fills=1, phrase=2).until(24.5)
    assert beats_of(rehearsal, TOM) == [7.25, 15.25, 23.25]
    assert beats_of(rehearsal, CRASH) == [8, 16, 24]
    assert TOM not in rehearsal.drummer.calls[-1][1].hits.piece


def test_a_break_is_one_accent_and_a_bar_of_rest_even_with_no_model():
    rehearsal = playing().until(5.5)
    rehearsal.stalled = True
    rehearsal.do("break").until(16)
    assert rehearsal.notes(8, 12) == [(0, KICK), (0, CRASH)]
    assert (0, CRASH) in rehearsal.notes(12, 16)
    assert len(rehearsal.notes(12, 16)) > 12


def test_an_ending_fills_hits_the_downbeat_and_stops():
    rehearsal = playing().until(4.5).do("ending")
    rehearsal.wait(10)
    assert beats_of(rehearsal, TOM) == [6.25, 7.25]
    assert rehearsal.notes(8, 99) == [(0, KICK), (0, CRASH)]
    assert not rehearsal.jam.playing
    rehearsal.sent = []
    assert len(rehearsal.do("play").until(12).notes(0, 12)) == 48


def test_hold_repeats_two_bars_which_the_knobs_still_bend():
    rehearsal = playing().until(13.5).do("hold").until(27.5)
    rehearsal.set("intensity", 0.2)
    rehearsal.until(39.5).do("hold").until(56)
    assert rehearsal.notes(8, 16) == rehearsal.notes(16, 24) == rehearsal.notes(32, 40)
    assert rehearsal.notes(8, 12) != rehearsal.notes(12, 16)
    assert {hit.velocity for hit in rehearsal.between(28, 40)} == {velocity_at(0.2)}
    assert rehearsal.notes(40, 56) == playing().until(56).notes(40, 56)


def test_a_new_groove_starts_at_the_next_bar_knowing_nothing_of_the_old():
    old, new = playing().until(24), playing().until(9.5)
    new.drummer.calls.clear()
    new.do("new").until(24)
    assert new.between(0, 12) == old.between(0, 12)
    assert new.notes(12, 24) != old.notes(12, 24)
    assert any(len(call[1].hits) == 0 for call in new.drummer.calls)


def test_long_generation_is_shown_its_first_bars_and_its_latest():
    rehearsal = playing().until(200)
    groove = rehearsal.drummer.calls[-1][1]
    assert len(groove.bars) <= 9
    theme = groove.hits.between(0, 16)
    assert sorted(zip(theme.step / 4, theme.piece, strict=True)) == rehearsal.notes(0, 16)


def test_old_bars_are_freed_at_once_and_the_tape_keeps_only_its_own():
    def beats_alive():
        return sum(type(each) is Slot for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        others = beats_alive()
        rehearsal = playing().until(4 * (TAPE_BARS + 20))
        assert beats_alive() - others <= 4 * (KEPT_BARS + THEME_BARS)
    finally:
        gc.enable()
    tape = rehearsal.jam.tape()
    assert tape.played[0].beat == pytest.approx(tape.bars[0][0] - 1, abs=0.6)


def test_a_new_metre_starts_at_the_next_bar_line():
    rehearsal = playing(fills=1, phrase=1).until(5.5)
    rehearsal.set("meter", "7/8")
    rehearsal.until(19)
    assert beats_of(rehearsal, CRASH) == [4, 8, 11.5, 15, 18.5]


@pytest.mark.parametrize(("amount", "most_beats"), [(0, 1e-9), (0.25, 0.025)])
def test_less_humanize_tightens_a_generated_groove_and_keeps_its_swing(amount, most_beats):
    hits = playing(humanize=float(amount), swing=1.0).until(15.9).hits
    assert [hit.piece for hit in hits].count(SNARE) == 16
    for hit in hits:
        swung_beat = hit.beat // 1 + 1 / 3 if hit.piece == SNARE else round(hit.beat * 2) / 2
        assert hit.piece == KICK or abs(hit.beat - swung_beat) < most_beats * 4 / 3


def test_a_mute_is_heard_from_the_next_beat():
    rehearsal = playing().until(1.4)
    rehearsal.set("mute_closed_hat", "on")
    assert beats_of(rehearsal.until(8), HAT) == [0, 0.5, 1, 1.5]


def test_three_taps_set_the_tempo_and_a_stray_one_does_not():
    rehearsal = Rehearsal()
    for gap_s, bpm in [(0, 120), (0.6, 120), (0.6, 100), (0.6, 100), (0.2, 100), (5, 100)]:
        rehearsal.wait(gap_s)
        assert rehearsal.do("tap").jam.controls["tempo"] == bpm


def test_a_preset_waits_for_the_bar_line():
    rehearsal = playing().until(5.2)
    bar_line_s = rehearsal.jam.timeline.time_at(8)
    rehearsal.jam.recall({"intensity": 1.0, "tempo": 60.0}, rehearsal.now_s)
    rehearsal.wait(6)
    assert {hit.velocity for hit in rehearsal.between(0, 8)} == {50}
    assert {hit.velocity for hit in rehearsal.between(8, 12)} == {velocity_at(1)}
    assert rehearsal.jam.timeline.time_at(10) == pytest.approx(bar_line_s + 2)
    assert rehearsal.jam.controls["tempo"] == 60


@pytest.mark.parametrize("latency_ms", [-100.0, 150.0])
def test_output_latency_moves_every_hit_and_loses_none(latency_ms):
    rehearsal = playing(output_latency=latency_ms).until(9)
    assert rehearsal.between(0, 8) == playing().until(9).between(0, 8)
    for time_s, hit in rehearsal.sent:
        assert rehearsal.jam.timeline.time_at(hit.beat) - time_s == pytest.approx(latency_ms / 1000)


LOOP = Groove(
    Hits.of([(-0.02, KICK, 99), (1.03, SNARE, 31), (4.5, TOM, 77)]), (Bar(Meter(3, 4)),) * 2
)


def test_a_loop_plays_exactly_as_given_in_its_own_metre_from_its_start():
    rehearsal = Rehearsal()
    rehearsal.jam.loop(LOOP, None, rehearsal.now_s)
    rehearsal.do("play").until(4).do("stop")
    rehearsal.sent = []
    rehearsal.do("play").until(11.5)
    assert [hit.beat for hit in rehearsal.hits] == pytest.approx([0, 1.03, 4.5, 5.98, 7.03, 10.5])
    assert [hit.velocity for hit in rehearsal.hits] == [99, 31, 77] * 2


def test_an_edited_loop_keeps_its_place_and_none_goes_back_to_the_mode():
    rehearsal = playing(meter="3/4").until(3.5)
    rehearsal.jam.loop(LOOP, 0, rehearsal.now_s)
    rehearsal.until(9.5)
    rehearsal.jam.loop(LOOP.with_hits(Hits.of([(5, CRASH, 90)])), None, rehearsal.now_s)
    assert rehearsal.jam.view(rehearsal.now_s).bar_at(9.5).loop_bar == 1
    rehearsal.until(11.5)
    rehearsal.jam.loop(None, None, rehearsal.now_s)
    rehearsal.until(15)
    assert rehearsal.notes(4, 12) == [(0.5, TOM), (2, KICK), (3, SNARE), (7, CRASH)]
    assert len(rehearsal.notes(12, 15)) == 12


@pytest.mark.parametrize("swapped", [3.86, 3.9, 3.93])
def test_a_hit_that_a_change_has_made_overdue_is_given_a_time_that_can_be_met(swapped):
    rehearsal = playing()
    rehearsal.jam.loop(Groove(Hits.of([(2, KICK, 90)]), (Bar(),) * 2), 0, rehearsal.now_s)
    swapped_s = rehearsal.until(swapped).now_s
    flam = Hits.of([(3.88, SNARE, 40), (3.885, SNARE, 90)])
    rehearsal.jam.loop(Groove(flam, (Bar(),) * 2), None, swapped_s)
    snares = [
        due for due in rehearsal.until(5).sent if due.stroke.piece == SNARE and due.stroke.beat > 3
    ]
    assert min(due.time_s for due in snares) >= swapped_s - 1e-9
    assert [due.stroke.beat for due in snares] == pytest.approx(
        [3.88, 3.885] if swapped < 3.88 else [swapped]
    )


def test_a_late_first_answer_plays_the_rest_of_its_beat_and_nothing_that_is_past():
    rehearsal = playing(mode="humanize", humanize=0.0, click=False).until(0.5)
    rehearsal.stalled = True
    rehearsal.set("mode", "generate")
    rehearsal.until(8.15).stalled = False
    assert beats_of(rehearsal.until(9.7), HAT) == [8.5, 9, 9.5]


@pytest.mark.parametrize(
    "knob", ["density", "intensity", "swing", "shuffle", "humanize", "mute_kick"]
)
def test_a_knob_that_only_bends_does_not_trouble_the_model(knob):
    rehearsal = playing().until(5.3)
    before = rehearsal.jam.coming(rehearsal.now_s, 0, 4)
    rehearsal.drummer.calls.clear()
    rehearsal.set(knob, 1 if knob == "mute_kick" else 0.8)
    assert rehearsal.jam.coming(rehearsal.now_s, 0, 4) != before
    assert rehearsal.drummer.calls == []


def test_the_view_shows_what_was_heard_played_and_is_coming():
    rehearsal = playing(mode="humanize")
    rehearsal.play(ROCK, range(2))
    view = rehearsal.until(9.3).jam.view(rehearsal.now_s)
    assert (len(view.heard), view.doing) == (24, "playing")
    assert view.timeline.beat_at(rehearsal.now_s) == pytest.approx(9.3)
    bar = view.groove((view.bar_at(9.3),)).hits
    assert sorted(zip(bar.step / 4, bar.piece, strict=True)) == ROCK
    assert view.coming.beat.max() > 13


def test_another_jam_resumes_the_pattern_in_the_same_place():
    first = playing(mode="humanize", tempo=100.0)
    first.play(ROCK, range(3))
    second = Rehearsal()
    view = first.until(14).jam.view(first.now_s)
    second.now_s = first.now_s + 3
    second.jam.resume(view, second.now_s)
    assert second.until(28).notes(20, 24) == second.notes(24, 28) == ROCK
    assert second.jam.timeline == first.jam.timeline


def test_a_jam_that_is_resumed_just_after_a_fresh_start_counts_from_that_start():
    first, second = playing().until(21).do("stop").do("play").until(1), Rehearsal()
    second.jam.resume(first.jam.view(first.now_s), first.now_s)
    assert second.jam.song_timeline(first.now_s).beat == pytest.approx(1)


def test_another_jam_resumes_a_loop_in_its_place_with_nothing_between():
    first, second = playing(meter="3/4").until(3.5), Rehearsal()
    first.jam.loop(LOOP, 0, first.now_s)
    view = first.until(7.5).jam.view(first.now_s)
    second.now_s = first.now_s + 1
    second.jam.resume(view, second.now_s, LOOP)
    assert second.until(20).hits == first.until(20).between(10, 21)


@pytest.mark.parametrize(
    ("name", "value"),
    [("tempo", float("nan")), ("tempo", 0), ("density", "loud"), ("mode", "polka"), ("tmepo", 90)],
)
def test_nonsense_changes_no_control(name, value):
    jam = Jam()
    with pytest.raises(LivegrooveError):
        jam.set(name, value, 0.0)
    assert jam.controls == DEFAULTS


moves = st.one_of(
    st.tuples(st.just("do"), st.sampled_from(list(ACTIONS))),
    st.tuples(st.just("set"), st.sampled_from(list(CONTROLS)), st.floats(0, 1)),
    st.tuples(st.just("set"), st.sampled_from(["mode", "meter", "count_in"]), st.floats(0, 1)),
    st.tuples(st.just("hear"), st.sampled_from([KICK, SNARE, HAT, None])),
    st.tuples(st.just("loop"), st.sampled_from([LOOP, None])),
    st.tuples(st.just("resume")),
)


@given(st.sampled_from(METERS), st.lists(st.tuples(st.floats(0, 1.5), moves), max_size=60))
def test_whatever_is_done_to_it_it_never_doubles_a_hit_and_plays_again(meter, steps):
    rehearsal = playing(meter=meter)
    jam = rehearsal.jam
    for wait_s, move in steps:
        rehearsal.wait(wait_s)
        match move:
            case "do", action:
                rehearsal.do(action)
            case "set", name, fraction if name != "output_latency":
                rehearsal.set(name, CONTROLS[name].from_fraction(fraction))
            case "hear", piece:
                jam.hear(rehearsal.now_s, piece, 90)
            case "loop", groove:
                jam.loop(groove, None, rehearsal.now_s)
            case ("resume",):
                Jam().resume(jam.view(rehearsal.now_s), rehearsal.now_s + wait_s, LOOP)
    assert max(Counter(s[:3] for s in jam.tape().played if s.beat % 0.25).values(), default=1) == 1
    for name, value in {**DEFAULTS, "meter": meter, "fills": 0}.items():
        rehearsal.set(name, value)
    rehearsal.do("stop").do("new").wait(1)
    rehearsal.sent = []
    assert beats_of(rehearsal.do("play").until(7.7), HAT) == [n / 2 for n in range(16)]
