import pytest

from livegroove.errors import LivegrooveError
from livegroove.files.lanes import drum_lanes, find_lanes
from livegroove.files.smf import MidiFile
from livegroove.rhythm.maps import GENERAL_MIDI
from tests.support.midi_files import bass_line, control, message, midi, named, notes, rock

MELODY = notes([0, 1], 64, channel=2) + notes([2, 3], 72, channel=2)
BELLS = notes([0, 1], 80, channel=4)
XG_ON = message(0, "sysex", data=[0x43, 0x10, 0x4C, 0, 0, 0x7E, 0])


def gs_rhythm_part(part, on):
    return message(0, "sysex", data=[0x41, 0x10, 0x42, 0x12, 0x40, 0x10 + part, 0x15, on, 0])


def drums(*tracks, track=None, **how):
    """Each as (track, channel), counted from 1."""
    file = MidiFile.parse(midi(*tracks, **how))
    found = drum_lanes(file, find_lanes(file), GENERAL_MIDI, track)
    return [(lane.track + 1, lane.channel + 1) for lane in found]


@pytest.mark.parametrize(
    ("tracks", "expected"),
    [
        ([bass_line(1), rock(1)], [(2, 10)]),
        ([bass_line(1) + rock(1)], [(1, 10)]),
        ([notes([0], 36), bass_line(1), notes([1], 38)], [(1, 10), (3, 10)]),
        ([rock(1, channel=0)], [(1, 1)]),  # as Live exports a clip
        ([notes([0, 1], 42, channel=0)], [(1, 1)]),
        ([message(0, "program_change", program=5) + rock(1, channel=0)], [(1, 1)]),
        ([bass_line(1), MELODY, rock(1, channel=5)], [(3, 6)]),
        ([MELODY, named("Percussion") + BELLS], [(2, 5)]),
        (
            [
                named("Kick") + notes([0], 36, channel=0),
                named("Hi-Hat") + notes([0], 42, channel=1),
            ],
            [(1, 1), (2, 2)],
        ),
        ([gs_rhythm_part(5, 1) + gs_rhythm_part(0, 0), BELLS, notes([0], 60)], [(2, 5)]),
        ([control(0, 0, 120, channel=4) + BELLS, MELODY], [(1, 5)]),
        ([XG_ON + control(0, 0, 127, channel=4) + BELLS, MELODY], [(1, 5)]),
    ],
)
def test_the_drums_are_found(tracks, expected):
    assert drums(*tracks) == expected


@pytest.mark.parametrize(
    "tracks",
    [
        [[]],
        [MELODY],
        [named("Bass") + bass_line(2)],
        [message(0, "program_change", program=33) + bass_line(2), MELODY],
        [named("Steel Drums") + MELODY],
        [control(0, 0, 127, channel=4) + BELLS],  # without XG, that bank is melodic
    ],
)
def test_other_instruments_are_not_taken_for_drums(tracks):
    with pytest.raises(LivegrooveError, match="No drums"):
        drums(*tracks)


def test_several_candidates_are_listed():
    tracks = named("Verse") + rock(1, channel=0), MELODY, rock(1, channel=1)
    with pytest.raises(
        LivegrooveError, match=r"--track: 1 \('Verse', channel 1\), 3 \(channel 2\)"
    ):
        drums(*tracks)


def test_an_unnamed_bass_among_other_parts_is_not_rewritten_on_a_guess():
    with pytest.raises(LivegrooveError, match=r"--track: 1 \(channel 1\)"):
        drums(bass_line(2), MELODY)


def test_the_sequences_of_a_type_2_file_are_not_mixed():
    with pytest.raises(LivegrooveError, match="separate sequences"):
        drums(rock(1), rock(1), type=2)


@pytest.mark.parametrize(
    ("track", "expected"),
    [(1, [(1, 3)]), (" tune ", [(1, 3)]), ("2", [(2, 10)]), ("2:5, 1", [(1, 3), (2, 5)])],
)
def test_a_track_is_chosen_by_number_name_or_channel(track, expected):
    assert drums(named("Tune") + MELODY, BELLS + rock(1), track=track) == expected


@pytest.mark.parametrize(
    ("track", "remedy"),
    [(0, "those that do: 1"), ("tuen", "did you mean 'tune'"), (2, "choose from 2:3 .*, 2:5")],
)
def test_a_wrong_choice_of_track_names_the_right_ones(track, remedy):
    with pytest.raises(LivegrooveError, match=remedy):
        drums(named("Tune") + MELODY, BELLS + MELODY, track=track)
