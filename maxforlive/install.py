"""Puts the device where Live's browser shows it."""

import sys
from pathlib import Path
from xml.etree import ElementTree

from platformdirs import user_data_path, user_documents_path

from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically

DEVICE = Path(__file__).with_name("livegroove.amxd")
MIDI_EFFECTS = Path("Presets", "MIDI Effects", "Max MIDI Effect")


def install_device(folder: Path | None = None) -> Path:
    """Copies the device into a folder, or into Live's User Library, and gives its new path."""
    target = (folder.expanduser() if folder else user_library() / MIDI_EFFECTS) / DEVICE.name
    write_atomically(target, DEVICE.read_bytes())
    return target


def user_library() -> Path:
    """The library that Live's latest preferences name, or else the one in its usual place."""
    if sys.platform == "darwin":
        preferences = (Path.home() / "Library/Preferences/Ableton").glob("Live */Library.cfg")
        usual = Path.home() / "Music"
    else:
        ableton = user_data_path("Ableton", appauthor=False, roaming=True)
        preferences = ableton.glob("Live */Preferences/Library.cfg")
        usual = user_documents_path()
    latest_first = sorted(preferences, key=lambda path: path.stat().st_mtime, reverse=True)
    for library in (*map(_library_named_in, latest_first), usual / "Ableton" / "User Library"):
        if library and library.is_dir():
            return library
    raise LivegrooveError(
        "Live's User Library was not found; choose a folder for the device, "
        "as in `livegroove install-device FOLDER`."
    )


def _library_named_in(preferences: Path) -> Path | None:
    try:
        fields = ElementTree.parse(preferences).iterfind(".//UserLibrary/LibraryProject/*")
    except (OSError, ElementTree.ParseError):
        return None
    values = {field.tag: field.get("Value") for field in fields}
    folder = values.get("ProjectPath")
    return Path(folder, values.get("ProjectName") or "User Library") if folder else None
