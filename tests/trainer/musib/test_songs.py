import json

import numpy as np
import pytest

from livegroove.errors import LivegrooveError
from livegroove.trainer.musib import protocol
from livegroove.trainer.musib.encoding import GAP, HOLD, MELODY, REST, melody_tokens
from livegroove.trainer.musib.metrics import accuracies
from livegroove.trainer.musib.songs import read_melodies
from livegroove.trainer.musib.training import random_excerpts
from tests.conftest import data_folder
from tests.support.midi_files import meter, midi, rock
from tests.support.musib import tune, write_tunes


def all_songs(book):
    return {song.name: song for songs in book.splits.values() for song in songs}


def test_notes_snap_to_24_steps_a_bar():
    onset, end = np.array([[0, 1.02, 1.25, 3.5], [0.5, 1.25, 2, 9]])
    [bar] = melody_tokens(onset, end, np.array([60, 62, 64, 65]), bars=1).tolist()
    assert bar[:12] == [60, HOLD, HOLD, REST, REST, REST, 62, HOLD, 64, HOLD, HOLD, HOLD]
    assert bar[12:] == [REST] * 9 + [65, HOLD, HOLD]


def test_a_folder_is_filtered_and_split_by_song(tmp_path):
    write_tunes(tmp_path, 20)
    others = {
        "waltz.mid": midi(meter(0, 3, 4) + tune(20)),
        "short.mid": midi(tune(21, bars=16)),
        "chords.mid": midi(tune(22) + tune(22, up=30)),
        "drums.mid": midi(rock(20)),
        "z-higher.mid": midi(tune(0, up=5), ppq=96),
        "broken.mid": b"MThd",
        "._0.mid": b"",
        "notes.txt": b"",
    }
    for name, content in others.items():
        (tmp_path / name).write_bytes(content)
    [book] = read_melodies(tmp_path)
    assert [len(songs) for songs in book.splits.values()] == [16, 2, 2]
    assert set(all_songs(book)) == {f"{number}.mid" for number in range(20)}
    assert book.left_out == {
        "not in 4/4": 1,
        "under 17 bars": 1,
        "with no monophonic part": 2,
        "the same as another": 1,
        "unreadable": 1,
    }
    assert "waltz.mid" in all_songs(read_melodies(tmp_path, any_meter=True)[0])


def test_every_line_of_a_band_is_a_voice_even_if_played_legato(tmp_path):
    write_tunes(tmp_path, 10)
    (tmp_path / "Sub folder").mkdir()
    band = midi(tune(30, bars=19), rock(19), tune(31, bars=19, length=2.05, channel=1))
    (tmp_path / "Sub folder" / "Band.MID").write_bytes(band)
    song = all_songs(read_melodies(tmp_path)[0])["Sub folder/Band.MID"]
    assert song.voices.shape == (2, 19, 24)
    assert (song.voices < HOLD).sum(axis=2).tolist() == [[2] * 19] * 2
    assert len(protocol.every_context([song]).songs) == 2 * (19 - 16)


def test_training_draws_from_training_songs_alone_and_transposes_up_to_a_tritone(tmp_path):
    write_tunes(tmp_path, 10)
    [book], rng = read_melodies(tmp_path), np.random.default_rng(0)
    drawn = random_excerpts(book, 300, 16, rng)
    windows = [song.voices[0, i : i + 16] for song in book.splits["train"] for i in range(3)]
    assert {each.tobytes() for each in drawn} == {each.tobytes() for each in windows}
    shift = MELODY.transposed(drawn, rng) - drawn
    assert set(shift[:, 0, 0]) == set(range(-6, 7))
    assert np.array_equal(shift, shift[:, :1, :1] * (drawn < HOLD))


def test_too_few_songs_are_refused_with_the_reasons(tmp_path):
    with pytest.raises(LivegrooveError, match="no MIDI files"):
        read_melodies(tmp_path)
    with pytest.raises(LivegrooveError, match="not a folder"):
        read_melodies(tmp_path / "absent")
    (tmp_path / "short.mid").write_bytes(midi(tune(0, bars=4)))
    with pytest.raises(LivegrooveError, match="1 under 17 bars"):
        read_melodies(tmp_path)


@pytest.mark.parametrize(
    "fault",
    [{"voices": []}, {"voices": [[[0, 6, 128]]]}, {"bars": 10**9}, {"bars": "x"}, {"split": "dev"}],
)
def test_a_bad_line_of_a_set_is_named(tmp_path, fault):
    song = {"id": "a", "split": "train", "bars": 17, "voices": [[[0, 6, 60]]]}
    lines = "\r\n".join([json.dumps(song), "", json.dumps(song | fault)])
    (tmp_path / "set.jsonl").write_text(lines, encoding="utf-8-sig")
    with pytest.raises(LivegrooveError, match="Line 3 of"):
        read_melodies(tmp_path)


def test_the_chorales_give_musibs_counts_and_an_independent_scorers_figures():
    [book] = read_melodies(data_folder("musib") / "jsb_chorales.jsonl")
    counts = [len(protocol.every_context(songs).songs) for songs in book.splits.values()]
    assert counts == [1960, 164, 236]
    first = protocol.first_contexts(book.splits["test"], seed=0)
    found = [
        each.mean()
        for bars in protocol.COPIES.values()
        for each in accuracies(MELODY, first.tokens[:, GAP], first.around[:, bars]).values()
    ]
    assert found == pytest.approx([0.824, 0.303, 0.747, 0.819, 0.158, 0.679], abs=0.0005)
