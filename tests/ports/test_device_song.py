"""Where in the song a clip's notes will fall."""

import pytest

from livegroove.live.timeline import SongBar
from livegroove.ports.device_song import read_song
from livegroove.rhythm.meter import Meter

CLIP = {
    **dict.fromkeys(("id", "looping"), 1),
    **dict.fromkeys(("muted", "has_groove", "is_recording", "launch_quantization"), 0),
    **{"start_marker": 0, "loop_start": 0, "loop_end": 3, "start_time": 0, "end_time": 100},
}


class OneNoteClips:
    """A script whose every clip has one note, on its beat 0."""

    def __init__(self, **song):
        self.song = {
            **dict.fromkeys(("loop", "back_to_arranger", "current_song_time"), 0),
            **dict.fromkeys(("playing_slot_index", "fired_slot_index"), -1),
            "clip_trigger_quantization": 4,
            "arranged": [],
            **song,
        }

    def ask(self, request, spans=(), ahead=0):
        notes = [[[36, 0, 1, 100]] * (start <= 0 < start + length) for _, start, length in spans]
        return self.song if request == "song" else notes


def beats(meter="4/4", **song):
    notes = read_song(OneNoteClips(**song), True, True, SongBar(0, 0, Meter.parse(meter))).notes
    return notes and [note.beat for note in notes]


def test_at_a_wrap_a_session_clip_plays_on_and_an_arrangement_clip_goes_back():
    song = {"current_song_time": 6.5, "loop": 1, "loop_start": 0, "loop_length": 8}
    assert beats(**song, playing={**CLIP, "playing_position": 0.52}) == [1, 4]
    assert beats(**song, arranged=[CLIP]) == [0, 3, 6]


@pytest.mark.parametrize(
    ("meter", "own", "start"),
    [
        ("4/4", 0, 8),
        ("7/8", 0, 7),
        ("4/4", 1, 4.3),
        ("4/4", 3, 16),
        ("4/4", 6, 6),
        ("4/4", 12, 4.5),
    ],
)
def test_a_fired_clip_starts_by_its_launch_quantization(meter, own, start):
    fired = {**CLIP, "launch_quantization": own, "looping": 0}
    assert beats(meter, current_song_time=4.3, fired=fired) == [start]


@pytest.mark.parametrize(
    "song",
    [
        {"arranged": [{**CLIP, "muted": 1}]},
        {"arranged": [{**CLIP, "has_groove": 1}]},
        {"arranged": [CLIP], "back_to_arranger": 1, "playing_slot_index": -2},
        {"arranged": [CLIP], "playing": {**CLIP, "playing_position": 0.125}},
    ],
    ids=["muted", "Groove Pool", "stopped from the Session", "launched off the grid"],
)
def test_a_clip_whose_timing_is_in_doubt_is_left_to_live(song):
    assert beats(**song) is None
