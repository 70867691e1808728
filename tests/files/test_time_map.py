import numpy as np
import pytest

from livegroove.errors import LivegrooveError
from livegroove.files.part import Part
from livegroove.files.smf import MidiFile
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.rhythm.meter import Bar, Meter
from tests.support.midi_files import meter, midi, note, notes, raw_midi, rock, tempo


def part_of(content, track=None):
    return Part.find(MidiFile.parse(content), GENERAL_MIDI, track)


def meters(content):
    return [str(bar.meter) for bar in part_of(content).time.bars]


def test_no_tempo_or_metre_is_four_four_at_120():
    assert part_of(midi(rock(3))).time.bars == (Bar(Meter(4, 4), 120),) * 3


def test_each_bar_has_its_own_metre_and_its_mean_tempo():
    marks = meter(0, 7, 8) + meter(7, 3, 4) + tempo(0, 90) + tempo(7, 60) + tempo(8.5, 120)
    time = part_of(midi(marks, note(0, 36), end_beat=13)).time
    assert [(str(m), bpm) for m, bpm in time.bars] == [
        ("7/8", 90),
        ("7/8", 90),
        ("3/4", 80),
        ("3/4", 120),
    ]


@pytest.mark.parametrize(
    ("events", "end_beat", "bars"),
    [
        (note(0, 36), 16, 4),  # silent bars up to the end-of-track mark count
        (note(0, 36), 13, 4),
        (note(3.75, 42, length=0.5), 0, 1),  # a last note that rings over the bar line
        (note(3.95, 49, length=0.01), 0, 2),  # an early downbeat
        (note(4, 49, length=0), 0, 2),
    ],
)
def test_a_file_lasts_to_its_end_of_track_mark(events, end_beat, bars):
    assert len(meters(midi(events, end_beat=end_beat))) == bars


def test_a_change_of_metre_in_mid_bar_cuts_the_bar_short():
    assert meters(midi(meter(6.5, 3, 4) + note(0, 36), end_beat=9.5)) == ["4/4", "5/8", "3/4"]


def test_a_metre_written_a_tick_late_starts_no_bar_of_its_own():
    assert meters(midi(meter(1 / 480, 3, 4) + note(0, 36), end_beat=6)) == ["3/4", "3/4"]


def test_a_pickup_is_the_end_of_a_whole_bar():
    part = part_of(midi(meter(0, 1, 4) + meter(1, 4, 4) + notes([0, 1], 38), end_beat=9))
    assert [str(bar.meter) for bar in part.time.bars] == ["4/4"] * 3
    assert (part.time.pickup_beats, part.notes.beat.tolist()) == (1, [3, 4])
    assert part.time.ticks(part.notes.beat).tolist() == [0, 480]


def test_a_short_metre_that_comes_again_is_no_pickup():
    marks = meter(0, 3, 4) + meter(3, 4, 4) + meter(7, 3, 4) + meter(10, 4, 4)
    assert meters(midi(marks + note(0, 36), end_beat=14)) == ["3/4", "4/4"] * 2


def test_bars_after_one_in_thirty_seconds_still_start_on_a_sixteenth():
    marks = meter(4, 7, 32) + meter(4.875, 4, 4)
    part = part_of(midi(marks + notes([4.875, 5.875], 38)))
    assert part.notes.beat.tolist() == [5, 6]
    assert part.time.ticks(part.notes.beat).tolist() == [2340, 2820]


def test_smpte_time_takes_its_beats_from_the_tempo():
    second_ticks, sixty_bpm = b"\x87\x68", b"\xff\x51\x03\x0f\x42\x40"  # at 25 frames of 40 ticks
    body = second_ticks + b"\x99\x24\x64\0" + sixty_bpm + second_ticks + b"\x99\x26\x64"
    part = part_of(raw_midi(body, division=0xE728))
    assert part.notes.beat == pytest.approx([2, 3])
    assert part.time.ticks(np.array([1, 2.5])).tolist() == [500, 1500]


def test_each_sequence_of_a_type_2_file_has_its_own_bars():
    content = midi(meter(0, 3, 4) + tempo(0, 80) + note(0, 36), rock(2), type=2)
    assert part_of(content, track=1).time.bars == (Bar(Meter(3, 4), 80),)
    assert part_of(content, track=2).time.bars == (Bar(),) * 2


def test_a_tempo_or_a_metre_of_nothing_is_passed_over():
    body = b"\0\xff\x51\3\0\0\0\0\xff\x58\4\0\2\x18\x08\0\xff\x58\4\4\xff\x18\x08\0\x99\x24\x64"
    assert part_of(raw_midi(body)).time.bars == (Bar(),)


@pytest.mark.parametrize("metre", [b"", b"\0\xff\x58\4\xff\0\x18\x08"])
def test_a_few_bytes_that_claim_millions_of_bars_are_refused(metre):
    with pytest.raises(LivegrooveError, match="limit of 50,000 bars"):
        part_of(raw_midi(metre + b"\xff\xff\xff\x7f\x99\x24\x64", division=1))


def test_a_bar_too_long_to_play_is_refused():
    with pytest.raises(LivegrooveError, match="255/1 is over the limit of 128 beats"):
        part_of(midi(meter(0, 255, 1) + note(0, 36)))


def test_rounding_to_ticks_leaves_each_note_on_its_sixteenth():
    time = part_of(midi(rock(1), ppq=96)).time
    assert time.onset_ticks(np.array([0.124, 0.125, 0.874, 1.01])).tolist() == [11, 12, 83, 97]
