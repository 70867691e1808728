"""The verbs on files. Where the shipped model plays, nothing depends on its taste."""

import numpy as np
import pytest

import livegroove
from livegroove import LivegrooveError
from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner, Take
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Region
from livegroove.rhythm.hits import Hits
from tests.support.midi_files import (
    all_but_notes,
    bass_line,
    control,
    events_of,
    loaded,
    message,
    meta,
    meter,
    midi,
    named,
    note,
    notes,
    notes_of,
    overlaps,
    rock,
    saved,
    tempo,
)

EXTRAS = control(0, 7, 90) + message(1, "sysex", data=[1, 2]) + meta(9, "lyrics", text="la")
SONG = midi(
    tempo(0, 100), named("Bass") + bass_line(4), EXTRAS + rock(4) + note(9, 56), end_beat=16
)
BEST = {"temperature": 0, "seed": 1}


@pytest.fixture
def file(tmp_path):
    return lambda content: saved(tmp_path, content)


@pytest.fixture
def writes(monkeypatch):
    """Make the drummer write these (beat from the gap's start, piece) and nothing else."""

    def script(*played):
        def inpaint(drummer, groove, region, manner, fill=False):
            new = Hits.of((region.start_beat + beat, piece, 99) for beat, piece in played)
            groove = groove.with_hits(Hits.join(groove.hits, new))
            return Take(groove, groove)

        monkeypatch.setattr(verbs, "inpaint", inpaint)

    return script


def outside(found, first_step, end_step):
    return [n for n in found if not first_step <= n.step() < end_step]


def assert_same_hits(clip, take):
    """To the tick, but for an early first downbeat and strokes too close to be two notes."""
    expected = take.groove.hits
    got = clip.groove.hits
    strokes = set(zip(np.rint(expected.beat.clip(0) * 16), expected.drum, strict=True))
    assert 0 < 0.9 * len(strokes) <= len(got) <= len(expected)
    assert set(zip(got.step, got.drum, strict=True)) == set(
        zip(expected.step, expected.drum, strict=True)
    )
    for beat, piece, velocity in got:
        same = expected[(expected.drum == piece.drum) & (expected.velocity == velocity)]
        assert np.abs(same.beat.clip(0) - beat).min() <= 1.01 / 480


def test_humanize_changes_the_drums_feel_and_nothing_else(file, plain_drummer):
    after = livegroove.humanize(file(SONG), seed=1)
    assert all_but_notes(after) == all_but_notes(SONG)
    for pitch in (36, 38, 42, 56):
        old, new = notes_of(SONG, 9, pitch), notes_of(after, 9, pitch)
        assert [n.step() for n in new] == [n.step() for n in old] and new != old


def test_the_file_side_does_not_blur_what_the_verbs_return(file, drummer):
    path, manner = file(midi(rock(4), end_beat=16)), Manner(**BEST)
    groove = livegroove.read(path).groove
    assert_same_hits(livegroove.humanize(path, **BEST), verbs.humanize(drummer, groove, manner))
    assert_same_hits(
        livegroove.vary(path, amount=0, **BEST), verbs.vary(drummer, groove, 0, manner)
    )
    assert_same_hits(
        livegroove.inpaint(path, bars=3, style="rock", **BEST),
        verbs.inpaint(drummer, groove, Region(8, 12), Manner(style="rock", **BEST)),
    )
    assert_same_hits(
        livegroove.continue_(path, length=2, **BEST),
        verbs.continue_(drummer, groove, groove.bars[:2], manner),
    )
    assert_same_hits(livegroove.generate(**BEST), verbs.generate(drummer, groove.bars, manner))


def test_amount_0_changes_nothing_even_on_coarse_ticks(file):
    coarse = midi(EXTRAS + rock(2), ppq=24)
    assert livegroove.humanize(file(coarse), amount=0).file.to_bytes() == coarse
    assert loaded(livegroove.humanize(file(coarse))).ticks_per_beat == 480


def test_timing_and_velocity_have_their_own_amounts(file, plain_drummer):
    def columns(source):
        found = sorted(notes_of(source, 9), key=lambda n: (n.pitch, n.tick))
        return [n.tick for n in found], [n.velocity for n in found]

    ticks, velocities = columns(SONG)
    new_ticks, new_velocities = columns(livegroove.humanize(file(SONG), seed=1))
    assert columns(livegroove.humanize(file(SONG), timing=0, seed=1)) == (ticks, new_velocities)
    assert columns(livegroove.humanize(file(SONG), velocity=0, seed=1)) == (new_ticks, velocities)


def test_legato_thirty_seconds_keep_their_number_and_never_overlap(file):
    after = notes_of(livegroove.humanize(file(midi(notes(np.arange(64) / 8, 38), ppq=96)), seed=1))
    assert len({n.tick for n in after}) == 64 and overlaps(after) == 0


def test_triplets_ghost_notes_and_accents_stay_what_they_are(file):
    triplets = np.arange(24) / 3
    snares = notes([1, 3, 5, 7], 38, velocity=120) + notes([5 / 3, 17 / 3], 38, velocity=30)
    after = livegroove.humanize(file(midi(notes(triplets, 42) + snares + note(2, 56))), seed=1)
    assert len(notes_of(after, pitch=56)) == 1
    # Straightened, the gaps would be a quarter and a half of a beat.
    gaps_beats = np.diff([n.tick / 480 for n in notes_of(after, pitch=42)])
    assert np.abs(gaps_beats - 1 / 3).mean() < 1 / 18
    snare = np.array([n.velocity for n in notes_of(after, pitch=38)])
    assert snare[[1, 4]].max() < snare[[0, 2, 3, 5]].min()


def test_a_feel_is_taken_from_a_reference(file, tmp_path):
    reference = livegroove.generate(tmp_path / "feel.mid", style="jazz", seed=1)
    plain = livegroove.humanize(file(SONG), **BEST)
    assert notes_of(livegroove.humanize(file(SONG), feel_from=reference, **BEST)) != notes_of(plain)
    with pytest.raises(LivegrooveError, match="is an input"):
        livegroove.humanize(file(SONG), tmp_path / "feel.mid", feel_from=tmp_path / "feel.mid")


@pytest.mark.parametrize("verb", [livegroove.humanize, livegroove.inpaint])
def test_bars_outside_the_range_come_out_as_they_went_in(file, verb, plain_drummer):
    after = verb(file(SONG), bars="2-3", seed=1)
    assert all_but_notes(after) == all_but_notes(SONG)
    assert outside(notes_of(after), 16, 48) == outside(notes_of(SONG), 16, 48)
    assert notes_of(after) != notes_of(SONG) and len(notes_of(after, pitch=56)) == 1


def test_inpainting_some_drums_leaves_the_others(file, plain_drummer):
    after = livegroove.inpaint(file(SONG), drums="hat, Ride", seed=1)
    kept = [n for n in notes_of(after, 9) if n.pitch not in (42, 44, 46, 51, 53, 59)]
    assert kept == [n for n in notes_of(SONG, 9) if n.pitch != 42]


def test_inpainting_every_bar_leaves_a_long_silence_silent(file, writes):
    writes((0, Piece.RIDE))
    after = livegroove.inpaint(file(midi(rock(1, start=80) + rock(1, start=400))), drums="ride")
    assert [n.tick / 480 for n in notes_of(after, pitch=51)] == [80, 400]


def test_beats_are_counted_in_the_metre_and_a_pickup_is_bar_1(file, writes):
    writes((0, Piece.SNARE))
    content = midi(meter(0, 1, 8) + meter(0.5, 6, 8) + notes(np.arange(13) / 2, 42) + note(1, 38))
    after = livegroove.inpaint(file(content), bars="1,3", beats="5-6")
    assert [n.tick / 480 for n in notes_of(after, pitch=38)] == [0, 1, 5.5]
    assert [n.tick / 240 for n in notes_of(after, pitch=42)] == list(range(1, 11))


def test_inpainting_uses_the_files_own_pieces_on_their_own_tracks(file, writes):
    writes((0, Piece.KICK), (1, Piece.SNARE), (2, Piece.RIDE), (3, Piece.CRASH))
    path = file(midi(notes([0, 4], 35), notes([1, 5], 40), notes([2, 6], 22), end_beat=8))

    def bar_2(**options):
        return [
            (n.pitch, n.track) for n in notes_of(livegroove.inpaint(path, bars=2, **options))[3:]
        ]

    assert bar_2() == [(35, 0), (40, 1), (22, 2), (22, 2)]
    assert bar_2(fill=True) == [(35, 0), (40, 1), (51, 0), (49, 0)]


def test_new_notes_make_room_for_the_notes_that_stay(file, writes):
    writes((-0.05, Piece.CLOSED_HAT), (3.85, Piece.CLOSED_HAT))
    legato = midi(notes(np.arange(24) / 2, 42, length=0.5))
    after = notes_of(livegroove.inpaint(file(legato), bars=2))
    assert outside(after, 16, 32) == outside(notes_of(legato), 16, 32)
    assert [(n.tick, n.length) for n in after[8:10]] == [(1920, 96), (3768, 72)]


def test_new_hi_hats_work_the_pedal_on_a_kit_that_needs_it(file, writes):
    writes((0, Piece.CLOSED_HAT), (3, Piece.OPEN_HAT))
    after = livegroove.inpaint(file(midi(control(0, 4, 127) + notes([0, 4, 8], 46))), bars=2)
    assert {n.pitch for n in notes_of(after)} == {46}
    assert (after.groove.hits.drum == Drum.OPEN_HAT).tolist() == [False, False, True, False]


def test_continue_keeps_the_file_and_adds_bars_in_its_last_metre(file, plain_drummer):
    content = midi(meter(8, 7, 8), bass_line(2), rock(2) + notes([8, 9, 10], 36), end_beat=11.5)
    after = livegroove.continue_(file(content), length=3, seed=1)
    assert [str(bar.meter) for bar in after.groove.bars] == ["4/4"] * 2 + ["7/8"] * 4
    assert outside(notes_of(after), 46, 88) == notes_of(content) != notes_of(after)
    assert events_of(after)[2][-1][0] == 22 * 480


def test_vary_leaves_other_parts_other_percussion_and_long_silences(file, plain_drummer):
    content = midi(bass_line(2), rock(2) + note(1, 56) + rock(2, start=400), end_beat=800)
    after = livegroove.vary(file(content), amount=0.5, seed=1)
    assert all_but_notes(after) == all_but_notes(content)
    assert notes_of(after, pitch=56) == notes_of(content, pitch=56)
    assert {n.step() // 32 for n in notes_of(after, 9)} == {0, 50}


def played_taps(beats, pitch=38, channel=9):
    return [
        e
        for i, b in enumerate(beats)
        for e in note(b + 0.01, pitch, 60 + 7 * (i % 8), channel=channel)
    ]


EIGHTHS = np.arange(16) / 2


@pytest.mark.parametrize(
    ("events", "exact"),
    [
        (played_taps(EIGHTHS), True),
        (played_taps(EIGHTHS, 60, channel=0), True),
        (played_taps(range(8)), False),  # sparse
        (notes(EIGHTHS, 38), False),  # a machine's
        (named("Bass") + played_taps(EIGHTHS, 40, channel=0), False),
        (bass_line(2), False),
    ],
)
def test_drumify_is_exact_only_for_a_drum_part_tapped_out(file, events, exact, plain_drummer):
    path = file(midi(events, end_beat=8))
    chosen, *forced = (livegroove.drumify(path, exact=e, **BEST) for e in (None, exact, not exact))
    assert ("note for note" in chosen.remarks[0]) == exact
    assert chosen.file == forced[0].file and forced[1].remarks != chosen.remarks


@pytest.mark.parametrize("channel", [0, 9])
def test_taps_give_way_to_drums_on_their_steps(file, drummer, channel):
    path = file(midi(played_taps(EIGHTHS, channel=channel), end_beat=8))
    after, taps = livegroove.drumify(path, **BEST), livegroove.read(path).groove
    assert {(n.channel, n.step() % 2) for n in notes_of(after)} == {(9, 0)}
    silent = taps.with_hits(Hits.of())
    assert_same_hits(after, verbs.drumify(drummer, silent, taps.hits, Manner(**BEST), exact=True))


def test_drumify_follows_the_bass_and_adds_a_track(file, plain_drummer):
    keys = message(0, "program_change", program=4, channel=1) + notes([0, 3], 72, channel=1)
    content = midi(message(0, "program_change", program=33) + bass_line(2) + keys, type=0)
    after = livegroove.drumify(file(content), seed=1)
    assert after.remarks == ("Followed track 1:1 (channel 1), while keeping time.",)
    assert events_of(after)[:-1] == events_of(content)
    assert {n.track for n in notes_of(after, 9)} == {1} and loaded(after).type == 1


def test_drumify_says_when_it_replaces_a_songs_drums(file, plain_drummer):
    after = livegroove.drumify(file(SONG), seed=1)
    assert after.remarks[1] == "Replaced the 48 drum notes that it had."
    assert all_but_notes(after) == all_but_notes(SONG)


def test_generate_has_the_length_metre_tempo_and_kit_asked_for():
    clip = livegroove.generate(
        length=5, meter="7/8", bpm=93, kit_out="live-808", mute="kick", seed=1
    )
    assert [(str(meter), bpm) for meter, bpm in clip.groove.bars] == [("7/8", 93)] * 5
    assert set() < {n.pitch for n in notes_of(clip)} <= {37, 38, 41, 42, 43, 45, 46, 49}


def test_a_fresh_seed_is_reported_and_repeats_the_notes():
    first, second, third = livegroove.generate(count=3, style="Hip-Hop")
    assert len({first.seed, second.seed, third.seed}) == 3 and first.file != second.file
    assert livegroove.generate(style="hiphop", seed=second.seed).file == second.file


def test_a_morph_runs_from_one_reconstruction_to_the_other(file, tmp_path):
    a, b = file(midi(rock(2))), livegroove.generate(length=2, seed=1)
    steps = livegroove.morph(a, b, tmp_path / "steps", steps=3, **BEST)
    assert sorted(p.name for p in (tmp_path / "steps").iterdir()) == [
        f"morph-0{n}.mid" for n in "123"
    ]
    for step, end in [(steps[0], a), (steps[2], b)]:
        alone = livegroove.vary(end, amount=0, **BEST).groove.hits
        assert set(step.groove.hits.step) == set(alone.step)
    livegroove.morph(a, b, tmp_path / "all.mid", steps=3, **BEST)
    assert len(livegroove.read(tmp_path / "all.mid").groove.bars) == 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bars": "3-9"}, "no bar 9; choose bars from 1 to 4"),
        ({"bars": "0-2"}, "count from 1"),
        ({"bars": "3-2"}, "not a range of bars"),
        ({"bars": 1, "beats": 5}, "no beat 5"),
        ({"drums": "hihat"}, "did you mean 'hat'"),
        ({"bars": 1, "style": "fnuk"}, "did you mean 'funk'"),
        ({"bars": 1, "densty": 1}, "did you mean 'density'"),
        ({"bars": 1, "density": float("nan")}, "from 0 to 1"),
        ({"bars": 1, "kit_out": "rolnd"}, "did you mean 'roland'"),
        ({}, "Say what to rewrite"),
    ],
)
def test_a_wrong_option_names_the_remedy(file, options, words):
    with pytest.raises(LivegrooveError, match=words):
        livegroove.inpaint(file(SONG), **options)


@pytest.mark.parametrize(
    ("drums", "pitches"),
    [
        ("hat", [42, 42, 42]),
        ("hat,ride", [42, 42, 42, 51]),
        ("open-hat", [46]),
        (["toms"], [41]),
        ("cymbals", [49]),
    ],
)
def test_named_drums_keep_to_the_files_pieces_unless_it_has_none(file, writes, drums, pitches):
    pieces = (Piece.CLOSED_HAT, Piece.PEDAL_HAT, Piece.OPEN_HAT, Piece.RIDE, Piece.CRASH)
    writes(*((i / 2, piece) for i, piece in enumerate((*pieces, Piece.HIGH_TOM))))
    content = midi(note(0, 36) + note(1, 42) + note(2, 41) + note(3, 49), end_beat=8)
    after = livegroove.inpaint(file(content), bars=2, drums=drums)
    assert [n.pitch for n in notes_of(after)[4:]] == pitches


def test_a_verb_that_did_nothing_says_so(file, writes):
    writes()
    assert "left that empty" in livegroove.inpaint(file(SONG), drums="ride").remarks[0]
    assert "No note changed" in livegroove.humanize(file(SONG), drums="ride").remarks[0]
    writes((0, Piece.RIDE))
    assert livegroove.inpaint(file(SONG), drums="ride").remarks == ()


@pytest.mark.parametrize("bars", [[1, 3], range(1, 4, 2), "1,3"])
def test_bars_may_be_a_list_or_a_range(file, writes, bars):
    writes((0, Piece.RIDE))
    after = livegroove.inpaint(file(SONG), bars=bars, drums="ride")
    assert [n.step() for n in notes_of(after, pitch=51)] == [0, 32]


def test_a_folders_files_share_one_fresh_seed(tmp_path, plain_drummer):
    for name in ("a.mid", "b.mid", "c.mid"):
        saved(tmp_path / "in", SONG, name)
    outcomes = livegroove.batch(livegroove.vary, tmp_path / "in", tmp_path / "out")
    assert len({outcome.summary["seed"] for outcome in outcomes}) == 1
