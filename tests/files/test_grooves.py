import csv

import numpy as np
import pytest
from hypothesis import assume, given

from livegroove.errors import LivegrooveError
from livegroove.files.grooves import midi_file, read_groove, write_grooves
from livegroove.files.part import Part
from livegroove.files.text_grid import text_grid
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import MAPS
from livegroove.rhythm.meter import Bar, Meter
from tests.support.grooves import any_groove, read_split
from tests.support.midi_files import (
    control,
    events_of,
    loaded,
    midi,
    note,
    notes_of,
    overlaps,
    saved,
)

BEAT = Groove(
    Hits.of([(0, Piece.KICK, 110), (1.0125, Piece.SNARE, 30), (4.5, Piece.RIDE_BELL, 80)]),
    (Bar(Meter(4, 4), 96), Bar(Meter(7, 8), 140), Bar(Meter(7, 8), 140)),
)


def test_a_groove_comes_back_with_its_bars(tmp_path):
    write_grooves(tmp_path / "beat.mid", BEAT)
    assert read_groove(tmp_path / "beat.mid") == BEAT


def test_several_grooves_are_named_tracks(tmp_path):
    write_grooves(tmp_path / "jam.mid", {"Heard": BEAT.excerpt(0, 1), "Played": BEAT})
    assert [track.name for track in loaded(tmp_path / "jam.mid").tracks] == ["Heard", "Played"]
    assert [n.track for n in notes_of(tmp_path / "jam.mid")] == [0, 1, 0, 1, 1]


@given(any_groove())
def test_any_groove_is_written_inside_its_clip_on_its_steps_with_no_overlap(groove):
    assume(len(groove.hits))
    file = midi_file(groove, "roland")
    written = notes_of(file)
    assert overlaps(written) == 0 and all(n.length > 0 for n in written)
    assert events_of(file)[0][-1][0] == groove.length_beats * 960
    pitches = [MAPS["roland"].note(piece) for piece in groove.hits.piece]
    cells = {(n.step(960), n.pitch) for n in written}
    assert cells <= set(zip(groove.hits.step.tolist(), pitches, strict=True))
    for beat, pitch in zip(groove.hits.beat.clip(0), pitches, strict=True):
        assert any(n.pitch == pitch and abs(n.tick / 960 - beat) < 0.125 for n in written)


def test_two_pieces_on_one_pad_are_one_note_but_a_flam_is_two():
    hats = [(0, Piece.CLOSED_HAT, 90), (0.04, Piece.PEDAL_HAT, 50)]
    flam = [(1, Piece.SNARE, 40), (1.05, Piece.SNARE_RIM, 120)]
    written = notes_of(midi_file(Groove(Hits.of(hats + flam), (Bar(),)), "live-808"))
    assert [(n.pitch, n.velocity) for n in written] == [(42, 90), (38, 40), (38, 120)]


def test_a_kit_with_one_hi_hat_note_is_written_with_its_pedal():
    hats = Groove(Hits.of([(0, Piece.CLOSED_HAT, 90), (1, Piece.OPEN_HAT, 90)]), (Bar(),))
    assert Part.find(midi_file(hats, "alesis-crimson"), MAPS["alesis-crimson"]).groove == hats


@pytest.mark.parametrize(
    ("played", "closed"),
    [
        ([(46, 127), (46, 0), (26, 127)], [True, False, True]),
        ([(46, 100), (46, 20)], [True, False]),
        ([(46, 90), (26, 64), (46, 63)], [True, True, False]),
        ([(46, 90)] * 11 + [(42, 90)], [True] * 12),
        ([(46, 127), (46, 127), (42, 127)], [False, False, True]),
        ([(46, 127), (46, 70)], [True, True]),
        # This kit chooses the number itself, so its open notes are open, or half open.
        ([(42, 90), (46, 80), (42, 90)], [True, False, True]),
    ],
)
def test_an_open_note_with_the_pedal_down_is_closed_on_a_kit_that_needs_it(
    tmp_path, played, closed
):
    events = [e for b, (n, at) in enumerate(played) for e in control(b, 4, at) + note(b, n)]
    hits = read_groove(saved(tmp_path, midi(events))).hits
    assert (hits.drum == Piece.CLOSED_HAT.drum).tolist() == closed


def test_note_58_is_a_vibraslap_unless_an_e_kit_sent_it(tmp_path):
    assert len(read_groove(saved(tmp_path, midi(note(0, 36) + note(1, 58)))).hits) == 1
    hits = read_groove(saved(tmp_path, midi(note(0, 22) + note(1, 58)))).hits
    assert hits.piece.tolist() == [Piece.CLOSED_HAT_EDGE, Piece.LOW_TOM_RIM]


def test_an_error_names_the_file(tmp_path):
    with pytest.raises(LivegrooveError, match=r"in\.mid: Not a MIDI file"):
        read_groove(saved(tmp_path, b"kick, snare, kick, snare"))


def test_the_dataset_is_read_as_the_trainer_reads_it(groove_dataset):
    rows = csv.DictReader((groove_dataset / "info.csv").read_text().splitlines())
    paths = {row["id"]: groove_dataset / row["midi_filename"] for row in rows}
    compared = heard_closed = 0
    for performance in read_split(groove_dataset, "validation"):
        hits, expected = read_groove(paths[performance.name]).hits, performance.groove.hits
        if len(hits) < len(expected):  # nothing in the file says that 58 is no vibraslap
            expected = expected[expected.piece != Piece.LOW_TOM_RIM]
        differs = hits.piece != expected.piece  # only open notes played with the pedal down may
        assert (expected.drum[differs] == Drum.OPEN_HAT).all(), performance.name
        assert (hits.drum[differs] == Drum.CLOSED_HAT).all(), performance.name
        heard_closed += differs.sum()
        assert np.allclose(hits.beat, expected.beat, rtol=0, atol=1e-9), performance.name
        compared += len(hits)
    assert compared > 30_000 and heard_closed < compared / 100


def test_the_text_grid_shows_loudness_flams_and_bar_numbers():
    flam = Hits.of([(2, Piece.SNARE, 40), (2.05, Piece.SNARE, 120)])
    assert text_grid(BEAT.with_hits(Hits.join(BEAT.hits, flam)), 50, 9).splitlines() == [
        "            9                10",
        "ride       |.   .   .   .   |. x .   .   . |",
        "snare      |.   o   =   .   |.   .   .   . |",
        "kick       |X   .   .   .   |.   .   .   . |",
        "",
        "            11",
        "ride       |.   .   .   . |",
        "snare      |.   .   .   . |",
        "kick       |.   .   .   . |",
    ]
