import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.maps import GENERAL_MIDI, MAPS, DrumMap, convert_note, map_from_pad_names

ROLAND = MAPS["roland"]


def test_the_default_reads_rolands_notes_but_for_the_vibraslap():
    differing = [p for p in Piece if GENERAL_MIDI.piece(ROLAND.note(p)) != p]
    assert differing == [Piece.LOW_TOM_RIM]
    assert GENERAL_MIDI.piece(58) is GENERAL_MIDI.piece(56) is None


def test_the_default_writes_general_midi_drums_with_toms_in_order():
    notes = {piece: GENERAL_MIDI.note(piece) for piece in Piece}
    assert set(notes.values()) <= {*range(36, 52), 53, 57, 59} - {39}
    low, mid, high = (
        [note for piece, note in notes.items() if piece.drum == drum]
        for drum in (Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM)
    )
    assert max(low) < min(mid) <= max(mid) < min(high)
    assert all(GENERAL_MIDI.piece(note).drum == piece.drum for piece, note in notes.items())


@pytest.mark.parametrize("kit", MAPS.values(), ids=MAPS)
def test_every_kit_plays_every_piece_on_a_pad_that_it_has(kit):
    notes = [note for notes in kit.pads.values() for note in notes]
    assert len(notes) == len(set(notes)) and not kit.chokes & set(notes)
    for piece in Piece:
        heard = kit.piece(kit.note(piece), kit.pedal(piece))
        assert heard.drum == piece.drum or not any(p.drum == piece.drum for p in kit.pads)


@given(st.dictionaries(st.integers(0, 127), st.sampled_from(Piece)))
def test_a_learnt_map_plays_only_its_own_pads(taught):
    kit = DrumMap("mine", {})
    for note, piece in taught.items():
        kit = kit.with_pad(note, Piece.RIDE).with_pad(note, piece)
    assert {note: kit.piece(note) for note in taught} == taught
    assert {kit.note(piece) for piece in Piece} <= {*taught, None}


def test_the_pedal_closes_an_open_hat():
    assert [ROLAND.piece(26, pedal) for pedal in (None, 20, 100)] == [
        Piece.OPEN_HAT_EDGE,
        Piece.OPEN_HAT_EDGE,
        Piece.CLOSED_HAT_EDGE,
    ]
    assert ROLAND.piece(38, 127) == Piece.SNARE
    assert {GENERAL_MIDI.pedal(piece) for piece in Piece} == {None}


@pytest.mark.parametrize(
    ("note", "source", "target", "becomes"),
    [
        (42, "gm", "addictive-drums", 49),
        (42, "addictive-drums", "gm", 37),
        (58, "roland", "gm", 43),
        (50, "gm", "ezdrummer", 48),  # a choke there
        (51, "gm", "live-808", 42),  # a cowbell there, and no ride
        (33, "yamaha-dtxplorer", "gm", 36),
        (56, "gm", "roland", 56),
        (56, "gm", "addictive-drums", None),
        (56, "ezdrummer", "gm", None),
        (35, "gm", "gm", 35),
    ],
)
def test_conversion(note, source, target, becomes):
    assert convert_note(note, MAPS[source], MAPS[target]) == becomes


@pytest.mark.parametrize(
    ("name", "piece"),
    [
        ("Kick 909", Piece.KICK),
        ("BD_01", Piece.KICK),
        ("Bass Drum", Piece.KICK),
        ("SNARE2", Piece.SNARE),
        ("Snare Rim", Piece.SNARE_RIM),
        ("Rim 808", Piece.CROSS_STICK),
        ("Snare Sidestick", Piece.CROSS_STICK),
        ("Hihat Closed", Piece.CLOSED_HAT),
        ("Hi-Hat Open", Piece.OPEN_HAT),
        ("OpenHH", Piece.OPEN_HAT),
        ("HiHat Pedal", Piece.PEDAL_HAT),
        ("Tom Hi", Piece.HIGH_TOM),
        ("Floor Tom", Piece.LOW_TOM),
        ("Ride Cymbal", Piece.RIDE),
        ("Ride Bell", Piece.RIDE_BELL),
        ("Cymbal 808", Piece.CRASH),
        ("Clap", Piece.SNARE),
        ("Cowbell", None),
        ("Conga Hi", None),
        ("Atomic Chatter Bride", None),
    ],
)
def test_a_pads_name_says_what_it_is(name, piece):
    assert map_from_pad_names({60: name}).piece(60) == piece


def test_a_rack_prefers_a_snare_to_a_clap_and_spreads_numbered_toms():
    kit = map_from_pad_names({37: "Clap", 40: "Snare", 41: "Tom 1", 43: "Tom 2", 45: "Tom 3"})
    pieces = (Piece.SNARE, Piece.LOW_TOM, Piece.MID_TOM, Piece.HIGH_TOM, Piece.RIDE)
    assert [kit.note(piece) for piece in pieces] == [40, 41, 43, 45, None]
