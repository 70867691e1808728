import os
from dataclasses import replace

import pytest

from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.files.maps import load_map, map_names, named_map, save_map
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import GENERAL_MIDI, MAPS


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize("kit", MAPS.values(), ids=MAPS)
def test_a_saved_map_comes_back_by_name_and_by_file(kit):
    mine = replace(kit, name="My kit")
    path = save_map(mine)
    assert load_map("My kit") == load_map(path) == load_map(str(path)) == mine
    assert map_names() == [*MAPS, "My kit"]


def test_names(tmp_path):
    assert load_map() is load_map("General MIDI") is GENERAL_MIDI
    assert load_map(" Alesis_Nitro") is MAPS["alesis-nitro"]
    with pytest.raises(LivegrooveError, match="did you mean 'roland'"):
        load_map("rolland")
    with pytest.raises(LivegrooveError, match="built-in"):
        save_map(GENERAL_MIDI)
    outside = save_map(GENERAL_MIDI, tmp_path / "outside.toml")
    with pytest.raises(LivegrooveError, match="no drum map"):
        named_map(str(outside))


def test_a_map_as_someone_types_it(tmp_path):
    path = tmp_path / "kit.TOML"
    path.write_bytes(
        b'\xef\xbb\xbfversion=1\r\n[Pads]\r\nKick = [0, 35] # two\r\n"Open Hat"="9"\r\n'
    )
    assert load_map(path).pads == {Piece.KICK: (0, 35), Piece.OPEN_HAT: (9,)}


@pytest.mark.parametrize(
    ("pads", "cause"),
    [
        ("", "no pads"),
        ("kik = 36", "did you mean 'kick'"),
        ("kick = 'C1'", "note numbers"),
        ("kick = 128", "0 to 127"),
        ("kick = 36\nsnare = 36", "both kick and snare"),
        ("kick = 36\nKick = 35", "twice"),
        ("kick = 36, 35", "line 3"),
    ],
)
def test_a_bad_map_names_its_fault(tmp_path, pads, cause):
    (tmp_path / "kit.toml").write_text(f"version = 1\n[pads]\n{pads}\n")
    with pytest.raises(LivegrooveError, match=f"kit.toml.*{cause}"):
        load_map(tmp_path / "kit.toml")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path = tmp_path / "new" / "song.mid"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, b"new")
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, b"old")]


def test_an_impossible_write_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "inside"):
        with pytest.raises(LivegrooveError, match="choose another"):
            write_atomically(path, "text")
