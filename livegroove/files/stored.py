"""The versioned TOML files that hold maps, presets and settings, and that users may edit."""

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.atomic import write_atomically

VERSION = 1
MAX_BYTES = 1_000_000

T = TypeVar("T")


def plain_name(text: str) -> str:
    """A name as it is compared, whatever its case and separators: "Closed Hat" is closed-hat."""
    return re.sub(r"[\s_-]+", "-", text.strip().casefold())


def unquoted(entry: object) -> Any:
    """A number that was typed in quotes, as the number. Anything else, as it is."""
    if isinstance(entry, str) and re.fullmatch(r"\s*-?[0-9]{1,9}(\.[0-9]+)?\s*", entry):
        return float(entry) if "." in entry else int(entry)
    return entry


def table(value: object, what: str) -> dict[str, Any]:
    """A TOML table under its keys' plain names."""
    if not isinstance(value, dict):
        raise LivegrooveError(f"{what} must be a table; start it with a line such as [{what}].")
    entries: dict[str, Any] = {}
    for key, entry in value.items():
        if plain_name(key) in entries:
            raise LivegrooveError(f"{key!r} is there twice; keep one.")
        entries[plain_name(key)] = entry
    return entries


def read_stored(path: Path) -> dict[str, Any]:
    """A file's top table, less its version. OSError passes; errors do not name the file."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LivegrooveError("It is over 1 MB; choose another file.")
    try:
        entries = table(tomllib.loads(content.decode("utf-8-sig")), "the file")
    except UnicodeDecodeError:
        raise LivegrooveError("It is not UTF-8 text; save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise LivegrooveError(f"{error}; mend the TOML there.") from None
    version = unquoted(entries.pop("version", None))
    if version is None:
        raise LivegrooveError(f"It has no version; start it with the line: version = {VERSION}")
    if version != VERSION:
        raise LivegrooveError(f"It is version {version!r}, not {VERSION}; update livegroove.")
    return entries


def write_stored(path: Path, entries: Mapping[str, Any]) -> None:
    import tomli_w

    write_atomically(path, tomli_w.dumps({"version": VERSION, **entries}))


def file_named(folder: Path, name: str) -> Path:
    """The file for a name that a user chose. No name leads out of the folder."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*%]|^\.', lambda c: f"%{ord(c[0]):02X}", name.strip())
    if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", safe, re.IGNORECASE):  # on Windows
        safe = f"%{ord(safe[0]):02X}{safe[1:]}"
    if not 0 < len(safe.encode(errors="replace")) <= 200:
        raise LivegrooveError(f"{name[:40]!r} cannot be a name; use from 1 to 60 letters.")
    same = (p for n, p in files_in(folder).items() if plain_name(n) == plain_name(name))
    return next(same, folder / f"{safe}.toml")


def files_in(folder: Path) -> dict[str, Path]:
    """A folder's stored files by the names that users gave them, in order."""
    from urllib.parse import unquote

    paths = sorted(folder.glob("[!.]*.toml"), key=lambda path: path.name.casefold())
    return {unquote(path.stem): path for path in paths}


def keep_aside(path: Path) -> Path:
    """Copy a damaged file to where no save will replace it. The same damage is kept once."""
    import hashlib

    try:
        with path.open("rb") as file:
            mark = hashlib.file_digest(file, "sha256").hexdigest()[:8]
        aside = path.with_name(f"{path.name}.damaged-{mark}")
        if not aside.exists():
            write_atomically(aside, path.read_bytes())
    except OSError as error:
        raise LivegrooveError(f"Could not read {path} ({error.strerror}); check it.") from None
    return aside


def read_checked(path: Path, check: Callable[[dict[str, Any]], T]) -> T:
    """What `check` makes of a file's entries, or an error that names the file."""
    try:
        return check(read_stored(path))
    except OSError as error:
        raise LivegrooveError(f"Could not read {path} ({error.strerror}); check it.") from None
    except LivegrooveError as error:
        raise LivegrooveError(f"{path}: {error}") from None


def only(entries: Mapping[str, object], *known: str) -> None:
    for key in entries:
        if key not in known:
            raise unknown_name("entry", key, known)
