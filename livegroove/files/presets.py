"""Presets, a file for each song, and the set list that puts them in order."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from livegroove.controls import CONTROLS, Value, Values
from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.folders import settings_folder
from livegroove.files.settings import parse_control
from livegroove.files.stored import (
    file_named,
    files_in,
    keep_aside,
    only,
    plain_name,
    read_checked,
    table,
    write_stored,
)


def preset_names() -> list[str]:
    """The set list's presets in its order, then the others by name. A damaged list is left out."""
    try:
        listed = read_set_list()
    except LivegrooveError:
        listed = []
    names = {plain_name(name): name for name in files_in(_folder())}
    ordered = [names[plain_name(name)] for name in listed if plain_name(name) in names]
    return ordered + [name for name in names.values() if name not in ordered]


def load_preset(name: str) -> dict[str, Value]:
    """Every control that belongs to a song. One that the file leaves out has its default."""
    return read_checked(_existing(name), _check_preset)


def save_preset(name: str, controls: Values) -> Path:
    """Save the controls that belong to a song. A new preset joins the end of the set list."""
    path, before = file_named(_folder(), name), preset_names()
    is_new = not path.exists()
    _write(path, {"controls": _check_preset({"controls": dict(controls)})}, _check_preset)
    if is_new:
        save_set_list([*before, name.strip()])
    return path


def delete_preset(name: str) -> None:
    path = _existing(name)
    save_set_list([other for other in preset_names() if plain_name(other) != plain_name(name)])
    try:
        path.unlink()
    except OSError as error:
        raise LivegrooveError(f"Could not delete {path} ({error.strerror}); check it.") from None


def read_set_list() -> list[str]:
    return read_checked(_set_list(), _check_set_list) if _set_list().exists() else []


def save_set_list(names: Sequence[str]) -> None:
    _write(_set_list(), {"presets": list(names)}, _check_set_list)


def preset_problems() -> list[str]:
    """A line for each preset that would not load, and for a set list that cannot be followed."""
    problems = []
    try:
        listed = read_set_list()
    except LivegrooveError as error:
        listed, problems = [], [str(error)]
    for name in files_in(_folder()):
        try:
            load_preset(name)
        except LivegrooveError as error:
            problems.append(str(error))
    present = set(map(plain_name, preset_names()))
    missing = [name for name in listed if plain_name(name) not in present]
    return problems + [f"{_set_list()} names {name!r}, which is no preset." for name in missing]


def _folder() -> Path:
    return settings_folder() / "presets"


def _set_list() -> Path:
    return settings_folder() / "set-list.toml"


def _existing(name: str) -> Path:
    path = file_named(_folder(), name)
    if not path.is_file():
        if not preset_names():
            raise LivegrooveError(f"There is no preset {name!r}; save one from the window.")
        raise unknown_name("preset", name, preset_names())
    return path


def _write(path: Path, entries: dict[str, Any], check: Callable[[dict[str, Any]], object]) -> None:
    if path.exists():
        try:
            read_checked(path, check)
        except LivegrooveError:
            keep_aside(path)
    write_stored(path, entries)


def _check_preset(entries: dict[str, Any]) -> dict[str, Value]:
    only(entries, "controls")
    controls = table(entries.get("controls", {}), "controls")
    given = dict(parse_control(name, entry) for name, entry in controls.items())
    return {name: given.get(name, c.default) for name, c in CONTROLS.items() if c.in_presets}


def _check_set_list(entries: dict[str, Any]) -> list[str]:
    only(entries, "presets")
    names = entries.get("presets", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise LivegrooveError('presets must be a list of names, such as ["Opener", "Ballad"].')
    return names
