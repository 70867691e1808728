"""What is compared: a model, or a folder of MIDI files."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from livegroove.api.folders import midi_files
from livegroove.errors import LivegrooveError
from livegroove.files.models import find_model, load_model

MOST_SOURCES = 8
BUILT_IN = "Built-in"


class Source(NamedTuple):
    name: str  # in the results
    kind: str  # "model" or "folder"
    place: str  # a folder, or a model's name or file; "" is the shipped model
    mark: str  # changes when its content does


def model_source(model: str) -> Source:
    load_model(model)  # so that a bad file is refused now
    with find_model(model).open("rb") as file:
        mark = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return Source(Path(model).stem or BUILT_IN, "model", model, mark)


def folder_source(folder: Path) -> Source:
    folder = folder.resolve()
    sizes = [(name, path.stat().st_size) for name, path in items_in(folder).items()]
    mark = hashlib.sha256(ascii(sizes).encode()).hexdigest()[:16]
    return Source(folder.name or str(folder), "folder", str(folder), mark)


def sources_at(path: Path) -> list[Source]:
    """A model file or a folder. Subfolders that hold the same items are a source each."""
    if not path.is_dir():
        return [model_source(str(path))]
    inside: dict[str, set[str]] = {}
    for name in midi_files(path):
        inside.setdefault(name.parts[0], set()).add(_item(Path(*name.parts[1:])))
    first, *others = inside.values()
    if others and all("" not in items and alike(first, items) for items in others):
        return [folder_source(path / name) for name in inside]
    return [folder_source(path)]


def items_in(folder: Path) -> dict[str, Path]:
    """A folder's files, by names that are the same on every system."""
    files = {_item(name): folder / name for name in midi_files(folder)}
    return {item: path for item, path in sorted(files.items()) if path.is_file()}


def alike(these: Collection[str], those: Collection[str]) -> bool:
    """Whether two folders hold versions of the same items."""
    return 2 * len({*these} & {*those}) > min(len(these), len(those))


def joined(sources: Iterable[Source], new: Iterable[Source]) -> tuple[Source, ...]:
    """Each source once, under a name of its own."""
    kept = list(sources)
    for source in new:
        if source.place not in (each.place for each in kept):
            names = [source.name, *(f"{source.name} ({n})" for n in range(2, len(kept) + 2))]
            taken = {each.name for each in kept}
            kept.append(source._replace(name=next(name for name in names if name not in taken)))
    if len(kept) > MOST_SOURCES:
        raise LivegrooveError(f"A test takes at most {MOST_SOURCES} sources; remove some.")
    return tuple(kept)


def check_unchanged(source: Source) -> None:
    """Answers about a model that has since been trained again would be mixed with the new."""
    now = (
        model_source(source.place) if source.kind == "model" else folder_source(Path(source.place))
    )
    if now.mark != source.mark:
        raise LivegrooveError(f"{source.name} has changed since this test began; start a new one.")


def _item(name: Path) -> str:
    stem = name.as_posix().removesuffix(name.suffix) if name.parts else ""
    return stem.casefold().encode(errors="replace").decode()
