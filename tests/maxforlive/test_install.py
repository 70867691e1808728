import os
from pathlib import Path

import pytest

from livegroove.cli import main
from livegroove.maxforlive import install
from livegroove.maxforlive.install import DEVICE, MIDI_EFFECTS, install_device

PREFERENCES = """<?xml version="1.0" encoding="UTF-8"?>
<Ableton><ContentLibrary><UserLibrary><LibraryProject Id="0">
<ProjectName Value="User Library" /><ProjectPath Value="{}" />
</LibraryProject></UserLibrary></ContentLibrary></Ableton>"""
SYSTEMS = {
    "darwin": ("Music/Ableton/User Library", "Library/Preferences/Ableton/{}/Library.cfg"),
    "win32": ("Documents/Ableton/User Library", "Roaming/Ableton/{}/Preferences/Library.cfg"),
}


@pytest.fixture(params=SYSTEMS)
def system(request, tmp_path, monkeypatch):
    """The usual library and the preferences' path, in a home folder laid out like that system's."""
    monkeypatch.setattr(install, "sys", type("sys", (), {"platform": request.param}))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(install, "user_documents_path", lambda: tmp_path / "Documents")
    monkeypatch.setattr(install, "user_data_path", lambda name, **_: tmp_path / "Roaming" / name)
    library, preferences = SYSTEMS[request.param]
    return tmp_path / library, str(tmp_path / preferences)


def test_it_goes_into_the_usual_library(system):
    library, _ = system
    library.mkdir(parents=True)
    assert install_device() == library / "Presets/MIDI Effects/Max MIDI Effect/livegroove.amxd"
    assert install_device().read_bytes() == DEVICE.read_bytes()


def test_a_library_that_was_moved_is_found_by_the_latest_preferences(system, tmp_path):
    usual, preferences = system
    usual.mkdir(parents=True)
    for age, version in enumerate(("Live 11.3.4", "Live 12.1", "Live 9.7"), start=1):
        (tmp_path / f"Ré {version}" / "User Library").mkdir(parents=True)
        path = Path(preferences.format(version))
        path.parent.mkdir(parents=True)
        text = PREFERENCES.format(tmp_path / f"Ré {version}") if age > 1 else "<damaged"
        path.write_text(text, encoding="utf-8")
        os.utime(path, (1000 - age, 1000 - age))
    assert install_device().parent == tmp_path / "Ré Live 12.1" / "User Library" / MIDI_EFFECTS


def run(*arguments):
    try:
        return main(list(arguments)) or 0
    except SystemExit as end:
        return end.code or 0


def test_with_no_library_it_asks_for_a_folder(system, tmp_path, capsys):
    assert run("install-device") == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "install-device FOLDER" in line and not list(tmp_path.iterdir())


def test_the_command_copies_it_into_a_given_folder(tmp_path, capsys):
    assert run("install-device", str(tmp_path / "my devices")) == 0
    assert (tmp_path / "my devices" / "livegroove.amxd").read_bytes() == DEVICE.read_bytes()
    assert "my devices" in capsys.readouterr().out
