"""The file side of humanizing, with a drummer who does just as the test says."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livegroove.files import edits
from livegroove.files.part import Part
from livegroove.files.smf import MidiFile
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import GENERAL_MIDI
from tests.support.midi_files import (
    all_but_notes,
    control,
    events_of,
    message,
    meter,
    midi,
    note,
    notes,
    notes_of,
    overlaps,
    rock,
)


def humanized(content, shift_beats, region=None, loudness=1.0, heard=None):
    """`shift_beats` is a number, or a function of the hits."""

    def play(groove, _):
        hits = groove.hits
        if heard is not None:
            heard.append(groove)
        shift = shift_beats(hits) if callable(shift_beats) else shift_beats
        return groove.with_hits(Hits(hits.beat + shift, hits.piece, hits.velocity * loudness))

    part = Part.find(MidiFile.parse(content), GENERAL_MIDI)
    return edits.humanized(part, play, [region or Region(0, part.groove.length_beats)])


def ticks(file, pitch=None):
    return [n.tick for n in notes_of(file, pitch=pitch)]


def test_what_the_drummer_plays_is_written_to_the_tick():
    after = notes_of(
        humanized(midi(notes([1, 2], 38), end_beat=4), np.array([0.05, -0.1]), None, 0.5)
    )
    assert [(n.tick, n.velocity, n.length) for n in after] == [(504, 50, 60), (912, 50, 60)]


@pytest.mark.parametrize("marks", [[], meter(0, 1, 4) + meter(1, 4, 4)])
def test_an_early_downbeat_stays_in_the_clip(marks):
    assert ticks(humanized(midi(marks + notes([0, 4], 36)), -0.05)) == [0, 1896]


def test_a_late_last_note_stays_in_its_bar_and_does_not_lengthen_the_clip():
    after = humanized(midi(note(3.75, 42, length=0.25)), 0.2)
    assert [(n.tick, n.length) for n in notes_of(after)] == [(1859, 61)]
    assert events_of(after)[0][-1][0] == 1920


def test_notes_of_no_length_or_with_no_end_stay_so():
    content = midi(note(1, 36, length=0) + note(2, 38, length=None) + note(3, 38), end_beat=4)
    after = [(tick, m.type) for tick, m in events_of(humanized(content, 0.025))[0]]
    ons, offs = ([t for t, kind in after if kind == which] for which in ("note_on", "note_off"))
    assert (ons, offs) == ([492, 972, 1452], [492, 1512])


def test_layers_and_other_percussion_move_with_their_neighbours():
    stack = note(1, 38) + note(1, 39, 60) + note(1, 42) + note(1, 54, 80)  # a clap, a tambourine
    after = humanized(midi(stack, end_beat=4), lambda hits: hits.drum * 0.025, loudness=0.5)
    assert [(n.pitch, n.tick, n.velocity) for n in notes_of(after)] == [
        (38, 492, 50),
        (39, 492, 30),
        (42, 504, 50),
        (54, 504, 40),
    ]


def test_percussion_on_its_own_is_played_too_unless_drums_are_chosen():
    content = midi(note(1, 56) + note(2, 70), end_beat=4)
    assert ticks(humanized(content, 0.025)) == [492, 972]
    assert ticks(humanized(content, 0.025, Region(0, 4, frozenset({Drum.RIDE})))) == [480, 960]


def test_a_note_takes_its_own_controllers_along_and_no_others():
    hat = control(1, 4, 90) + control(1, 88, 7) + control(1, 7, 100) + note(1, 42)
    content = midi(control(0.5, 4, 30) + hat + control(2, 4, 10) + note(2, 38), end_beat=4)
    after = events_of(humanized(content, -0.05))[0]
    assert [(tick, getattr(m, "control", m.type)) for tick, m in after if m.type != "note_off"] == [
        (240, 4),
        (456, 4),
        (456, 88),
        (456, "note_on"),
        (480, 7),
        (936, "note_on"),
        (960, 4),
        (1920, "end_of_track"),
    ]


@pytest.mark.parametrize("shift_beats", [-0.1, 0.1])
def test_a_hi_hat_does_not_cross_a_move_of_the_pedal_that_decides_its_sound(shift_beats):
    content = midi(control(0.95, 4, 127) + note(1, 46) + control(1.05, 4, 0), end_beat=4)
    after = humanized(content, shift_beats)
    assert ticks(after) != [480]
    assert Part.find(after, GENERAL_MIDI).groove.hits.drum.tolist() == [Drum.CLOSED_HAT]


def test_no_note_comes_before_the_program_change_that_chooses_its_kit():
    content = midi(message(4, "program_change", channel=9, program=25), notes([4, 5], 36))
    assert ticks(humanized(content, -0.05)) == [1920, 2376]


def test_the_drummer_is_spared_long_silences():
    heard = []
    content = midi(rock(1, start=4000) + rock(1, start=4012) + rock(1, start=8000), end_beat=9000)
    after = humanized(content, 0.025, Region(4012, 9000), heard=heard)
    assert [len(groove.bars) for groove in heard] == [5]
    assert ticks(after, 36) == [
        b * 480 + 12 * (b > 4010) for b in (4000, 4002, 4012, 4014, 8000, 8002)
    ]


# Each pitch's notes in turn, as (gap before, length) in 96ths of a beat. Legato is common.
runs = st.lists(st.tuples(st.sampled_from([0, 0, 1, 5, 40]), st.integers(1, 40)), max_size=14)


@settings(max_examples=150)
@given(
    st.dictionaries(st.sampled_from([35, 36, 38, 42, 54]), runs),
    st.integers(0, 2),
    st.integers(0, 99),
)
def test_the_wildest_drummer_loses_reorders_and_overlaps_nothing(pads, bar, seed):
    events = note(0, 49)
    for pitch, run in pads.items():
        tick = 0
        for index, (gap, length) in enumerate(run):
            events += note((tick + gap) / 96, pitch, 1 + index, length / 96)
            tick += gap + length
    content = midi(meter(0, 2, 4) + control(1, 7, 99) + events, ppq=96, end_beat=16)
    region = Region(2 * bar, 2 * bar + 4)
    random = np.random.default_rng(seed)
    after = humanized(content, lambda hits: random.uniform(-0.3, 0.3, len(hits)), region)

    assert all_but_notes(after) == all_but_notes(content)
    assert overlaps(notes_of(after)) == 0
    for pitch in pads:
        old, new = notes_of(content, pitch=pitch), notes_of(after, pitch=pitch)
        assert [n.velocity for n in new] == [n.velocity for n in old]  # which number them
        assert len({n.tick for n in new}) == len(new) and all(n.length > 0 for n in new)
        for was, now in zip(old, new, strict=True):
            assert now.step(96) // 8 == was.step(96) // 8
            assert now == was or bar <= was.step(96) // 8 < bar + 2
