"""Drum maps by name, and users' own as files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.folders import settings_folder
from livegroove.files.stored import (
    file_named,
    files_in,
    only,
    plain_name,
    read_checked,
    table,
    unquoted,
    write_stored,
)
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import GENERAL_MIDI, MAPS, PIECE_NAMES, DrumMap, piece_name

_OTHER_NAMES = {"": "gm", "default": "gm", "general-midi": "gm"}


def map_names() -> list[str]:
    """The built-in maps, then the user's."""
    return [*MAPS, *(name for name in files_in(_folder()) if _built_in(name) is None)]


def named_map(name: str) -> DrumMap:
    """A built-in or saved map. Never a path, so it is safe for a name from the network."""
    if built_in := _built_in(name):
        return built_in
    path = file_named(_folder(), name)
    if not path.is_file():
        raise unknown_name("drum map", name, map_names())
    return replace(read_map(path), name=name.strip())


def load_map(which: DrumMap | str | Path | None = None) -> DrumMap:
    """The map for --kit-in or --kit-out: a name, a file, or None for the default."""
    if which is None or isinstance(which, DrumMap):
        return which or GENERAL_MIDI
    if isinstance(which, str) and (built_in := _built_in(which)):
        return built_in
    path = Path(os.path.expanduser(which))  # noqa: PTH111  (Path's own raises on ~nobody)
    if isinstance(which, Path) or path.suffix.lower() == ".toml" or len(path.parts) > 1:
        return read_map(path)
    return named_map(which)


def read_map(path: Path) -> DrumMap:
    def check(entries: dict[str, Any]) -> DrumMap:
        only(entries, "pads", "writes", "chokes")
        pads = _notes_by_piece(entries.get("pads", {}), "pads")
        _check_each_note_is_one_piece(pads)
        writes = _notes_by_piece(entries.get("writes", {}), "writes")
        chokes = frozenset(_notes(entries.get("chokes", []), "chokes"))
        return DrumMap(path.stem, pads, {p: notes[0] for p, notes in writes.items()}, chokes)

    return read_checked(path, check)


def save_map(kit: DrumMap, path: Path | None = None) -> Path:
    """Write a map, by default among the user's own, where its name will find it."""
    if path is None and _built_in(kit.name):
        raise LivegrooveError(f"{kit.name!r} is a built-in drum map; choose another name.")
    path = path or file_named(_folder(), kit.name)
    entries = {
        "chokes": sorted(kit.chokes),
        "pads": {piece_name(p): n[0] if len(n) == 1 else n for p, n in sorted(kit.pads.items())},
        "writes": {piece_name(piece): note for piece, note in sorted(kit.writes.items())},
    }
    write_stored(path, {key: entry for key, entry in entries.items() if entry})
    return path


def _folder() -> Path:
    return settings_folder() / "maps"


def _built_in(name: str) -> DrumMap | None:
    return MAPS.get(_OTHER_NAMES.get(plain_name(name), plain_name(name)))


def _notes_by_piece(section: object, what: str) -> dict[Piece, tuple[int, ...]]:
    pads = {}
    for name, entry in table(section, what).items():
        if name not in PIECE_NAMES:
            raise unknown_name("piece", name, PIECE_NAMES)
        if notes := _notes(entry, name):
            pads[PIECE_NAMES[name]] = notes
    return pads


def _notes(entry: object, what: str) -> tuple[int, ...]:
    notes = [unquoted(note) for note in (entry if isinstance(entry, list) else [entry])]
    for note in notes:
        # Note names are refused because makers disagree: 36 is C1 to Ableton and C2 to Roland.
        if type(note) is not int or not 0 <= note <= 127:
            raise LivegrooveError(f"{what} has {note!r}; write note numbers from 0 to 127.")
    return tuple(notes)


def _check_each_note_is_one_piece(pads: dict[Piece, tuple[int, ...]]) -> None:
    if not pads:
        raise LivegrooveError("It has no pads; add [pads] and lines such as: kick = 36")
    seen: dict[int, Piece] = {}
    for piece, notes in pads.items():
        for note in notes:
            if seen.setdefault(note, piece) != piece:
                both = f"{piece_name(seen[note])} and {piece_name(piece)}"
                raise LivegrooveError(f"Note {note} is both {both}; move one to [writes].")
