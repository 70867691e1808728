import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livegroove.errors import LivegrooveError
from livegroove.files.part import Part
from livegroove.files.smf import MAX_BYTES, MidiFile, Track
from livegroove.rhythm.maps import GENERAL_MIDI
from tests.support.midi_files import events_of, meter, midi, raw_midi, rock, saved, tempo

END = b"\0\xff\x2f\0"
KICK = b"\0\x99\x24\x64\x60\x89\x24\x40"
KICK_EVENTS = [(0, b"\x99\x24\x64"), (96, b"\x89\x24\x40")]
SONG = midi(tempo(0, 100) + meter(0, 3, 4), rock(2))

data = st.integers(0, 127)
any_message = st.one_of(
    st.tuples(st.sampled_from([*range(0x80, 0xC0), *range(0xE0, 0xF0)]), data, data).map(bytes),
    st.tuples(st.integers(0xC0, 0xDF), data).map(bytes),
    st.tuples(
        st.sampled_from([b"\xf0", b"\xf7", b"\xff\x05", b"\xff\x59", b"\xff\x7f"]),
        st.binary(max_size=200),
    ).map(b"".join),
)
any_track = st.lists(st.tuples(st.integers(0, 2**27), any_message)).map(
    lambda events: Track(sorted(events, key=lambda event: event[0]), 2**27)
)


@given(st.lists(any_track, min_size=1, max_size=3), st.integers(1, 0x7FFF), st.booleans())
def test_any_events_come_back(tracks, ppq, riff):
    file = MidiFile(tuple(tracks), ppq)
    assert MidiFile.parse(file.to_bytes(riff)) == file


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(SONG) - 1), st.integers(0, 255)), max_size=4))
def test_any_corruption_is_read_or_refused_in_a_line(damage):
    content = bytearray(SONG)
    for at, byte in damage:
        content[at] = byte
    try:
        part = Part.find(MidiFile.parse(bytes(content)), GENERAL_MIDI)
    except LivegrooveError as error:
        assert "\n" not in str(error)
    else:
        assert len(part.groove.hits.between(0, part.groove.length_beats)) == len(part.groove.hits)
        assert MidiFile.parse(part.file.to_bytes()) == part.file


def test_a_file_cut_short_anywhere_is_refused():
    for length in range(len(SONG) - 1):  # the last byte says nothing
        with pytest.raises(LivegrooveError, match=r"damaged|Not a MIDI file"):
            MidiFile.parse(SONG[:length])


def test_an_unknown_chunk_is_kept_where_strict_readers_do_not_meet_it():
    plain, junk = raw_midi(KICK + END), b"Junk\0\0\0\3abc"
    written = MidiFile.parse(plain[:14] + junk + plain[14:]).to_bytes()
    assert written == plain + junk
    assert len(events_of(written)[0]) == 3


def test_a_riff_wrapper_is_opened_and_can_be_put_back():
    music, info = raw_midi(KICK + b"\0\xff\x01\x01a" + END), b"LIST\4\0\0\0INFO"
    assert len(music) % 2  # so that RIFF pads it
    body = b"RMIDdata" + len(music).to_bytes(4, "little") + music + b"\0" + info
    wrapped = b"RIFF" + len(body).to_bytes(4, "little") + body
    file = MidiFile.parse(wrapped)
    assert (file.to_bytes(), file.to_bytes(riff=True)) == (music, wrapped)


@pytest.mark.parametrize(
    ("body", "events"),
    [
        (b"\0\xff\x59\x02\x63\x07" + END, [(0, b"\xff\x59\x63\x07")]),  # a key of 99 sharps
        (
            b"\0\x99\x24\x64\0\xf0\x02\x7e\xf7\x60\x24\x00" + END,  # running status across SysEx
            [(0, b"\x99\x24\x64"), (0, b"\xf0\x7e\xf7"), (96, b"\x99\x24\x00")],
        ),
        (KICK, KICK_EVENTS),  # no end-of-track mark
        (KICK + END + b"\0\0\0", KICK_EVENTS),  # padding after it
        (b"\0\xf8\0\xf2\x01\x02" + KICK + END, [(0, b"\xf8"), (0, b"\xf2\1\2"), *KICK_EVENTS]),
        (b"\0\x99\x24\xc8" + END, [(0, b"\x99\x24\x7f")]),  # velocity 200
    ],
)
def test_odd_bytes_are_read_as_players_read_them(body, events):
    file = MidiFile.parse(raw_midi(body))
    assert file.tracks[0].events == events
    assert MidiFile.parse(file.to_bytes()) == file


def test_a_file_past_a_limit_is_refused(tmp_path):
    with pytest.raises(LivegrooveError, match="limit of 2,000 tracks"):
        MidiFile.parse(raw_midi(*[END] * 2001))
    with pytest.raises(LivegrooveError, match="limit of 16 MB"):
        MidiFile.read(saved(tmp_path, SONG + bytes(MAX_BYTES)))


@pytest.mark.parametrize(("ppq", "fine"), [(4, 480), (48, 480), (50, 500), (89, 89), (96, 96)])
def test_only_coarse_ticks_are_made_finer(ppq, fine):
    file = MidiFile.parse(raw_midi(KICK + END, division=ppq)).fine_enough()
    assert file.ticks_per_unit == fine
    assert file.tracks[0].events[1][0] == file.tracks[0].end_tick == 96 * fine // ppq


def test_every_real_file_that_mido_reads_comes_back_event_for_event(midi_corpus):
    paths = sorted(midi_corpus.rglob("*.mid"))
    assert paths
    for path in paths:
        written = events_of(MidiFile.read(path))
        if path.name == "example_is_drum.mid":  # it gains the end-of-track marks that it lacks
            assert [track[:-1] for track in written] == events_of(path)
        elif path.name not in ("test-non-midi-track.mid", "test-running-status-sysex.mid"):
            assert written == events_of(path), path
