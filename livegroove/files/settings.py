"""The settings, which outlast a restart.

They are two files, so that the window and the engine never save over each other: settings.toml
holds the rig, and controls.toml the controls and what has been learnt for them.
"""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from livegroove.controls import DEFAULTS, Value, Values, find_control
from livegroove.drummer.model import DEVICES
from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.bindings import Binding, Target
from livegroove.files.folders import settings_folder
from livegroove.files.stored import keep_aside, read_stored, table, unquoted, write_stored

_OWN_PORT = "" if sys.platform == "win32" else "virtual"


@dataclass(frozen=True)
class Settings:
    midi_in: str = _OWN_PORT  # a port's name, a part of it, "virtual", or "" for none
    control_in: str = ""  # a second input, for a footswitch or a clock
    midi_out: str = _OWN_PORT
    midi_channel: int = 10
    kit_in: str = "gm"  # a drum map's name or file
    kit_out: str = "gm"
    audio: str = ""  # a device's name or a part of it, "" for the system's own, or "off"
    samples: str = ""  # a folder, or "" for the built-in kit
    model: str = ""  # a name or a file, or "" for the shipped model
    device: str = "cpu"
    osc_port: int = 9360
    osc_out: str = ""  # HOST:PORT
    controls: Values = field(default_factory=lambda: dict(DEFAULTS))
    bindings: Mapping[str, Binding] = field(default_factory=dict)  # by target, such as do/fill
    problems: tuple[str, ...] = ()  # what was wrong with the files; never saved


_PLAYING = ("controls", "bindings")
_RIG = tuple(name for name in Settings.__annotations__ if name not in (*_PLAYING, "problems"))
_FILES = {"settings.toml": _RIG, "controls.toml": _PLAYING}
_RANGES = {"midi_channel": (1, 16), "osc_port": (0, 65535)}


def load_settings() -> Settings:
    """Never fails. What is damaged takes its default, is kept aside, and is named in `problems`."""
    settings = Settings()
    for file, names in _FILES.items():
        path = settings_folder() / file
        entries, faults = _read(path, names)
        settings = replace(settings, **entries)
        if faults:
            try:
                kept = f"The file is kept as {keep_aside(path)}."
            except LivegrooveError:
                kept = f"See {path}."
            more = f" ({len(faults) - 1} more.)" if faults[1:] else ""
            problem = f"{file} is damaged; defaults fill the gaps. {faults[0]}{more} {kept}"
            settings = replace(settings, problems=(*settings.problems, problem))
    return settings


def update_settings(**changes: Any) -> Settings:
    """Save some fields of Settings, and leave the others as the files have them now."""
    for name in changes.keys() - {*_RIG, *_PLAYING}:
        raise unknown_name("setting", name, (*_RIG, *_PLAYING))
    checked, faults = _check({name: _as_stored(name, new) for name, new in changes.items()})
    if faults:
        raise LivegrooveError(faults[0])
    for file, names in _FILES.items():
        if changes.keys() & names:
            path = settings_folder() / file
            entries, faults = _read(path, names)
            if faults:
                keep_aside(path)
            settings = replace(Settings(), **entries | checked)
            write_stored(path, {name: _as_stored(name, getattr(settings, name)) for name in names})
    return load_settings()


def parse_control(name: str, given: object) -> tuple[str, Value]:
    control = find_control(name.replace("-", "_"))
    return control.name, control.parse(given if control.choices else unquoted(given))


def _as_stored(name: str, value: Any) -> Any:
    if name == "bindings":
        return {target: str(binding) for target, binding in value.items()}
    return dict(value) if name == "controls" else str(value) if isinstance(value, Path) else value


def _read(path: Path, names: tuple[str, ...]) -> tuple[dict[str, Any], list[str]]:
    try:
        entries = {key.replace("-", "_"): entry for key, entry in read_stored(path).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}, []
    except OSError as error:
        return {}, [f"{error.strerror}."]
    except LivegrooveError as error:
        return {}, [str(error)]
    checked, faults = _check({name: entry for name, entry in entries.items() if name in names})
    strays = [str(unknown_name("setting", name, names)) for name in entries if name not in names]
    return checked, faults + strays


def _check(entries: Mapping[str, object]) -> tuple[dict[str, Any], list[str]]:
    """The entries that make sense, and a line for each that does not."""
    faults: list[str] = []

    def each(
        given: Mapping[str, Any], parse: Callable[[str, Any], tuple[str, Any]]
    ) -> dict[str, Any]:
        good = []
        for name, entry in given.items():
            try:
                good.append(parse(name, entry))
            except LivegrooveError as error:
                faults.append(str(error))
        return dict(good)

    def setting(name: str, entry: object) -> tuple[str, object]:
        if name == "controls":
            return name, dict(DEFAULTS) | each(table(entry, name), parse_control)
        if name == "bindings":
            return name, each(table(entry, name), _parse_binding)
        return name, _parse_rig(name, entry)

    return each(entries, setting), faults


def _parse_binding(target: str, entry: object) -> tuple[str, Binding]:
    return str(Target.parse(target.replace("-", "_"))), Binding.parse(entry)


def _parse_rig(name: str, entry: object) -> object:
    if name in _RANGES:
        (low, high), entry = _RANGES[name], unquoted(entry)
        if type(entry) is not int or not low <= entry <= high:
            raise LivegrooveError(f"{name} cannot be {entry!r:.40}; it takes {low} to {high}.")
        return entry
    if not isinstance(entry, str) or "\0" in entry:
        raise LivegrooveError(f"{name} cannot be {entry!r:.40}; it takes text in quotes.")
    if name == "device" and entry.strip().lower() not in DEVICES:
        raise unknown_name("device", entry[:40], DEVICES)
    return entry.strip().lower() if name == "device" else entry.strip()
