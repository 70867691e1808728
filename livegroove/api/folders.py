"""One verb on every MIDI file in a folder."""

import inspect
import os
import secrets
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from livegroove.api.clip import PathLike, path_of, read
from livegroove.errors import LivegrooveError
from livegroove.files.grooves import FileError
from livegroove.files.smf import SUFFIXES

T = TypeVar("T")
Pair = tuple[Path, Path | None]  # a file to read, and where its result goes

# Starting another process, with its own copy of the model, pays from about this much music.
_BYTES_A_JOB = 100_000
_FILE_OVERHEAD_BYTES = 1_000
_MOST_JOBS = 8


class Result(Protocol):
    def summary(self) -> dict[str, object]: ...


@dataclass(frozen=True)
class Outcome:
    """How one file went."""

    source: Path
    output: Path | None
    summary: Mapping[str, Any]  # empty after an error
    error: str | None = None


def batch(
    verb: Callable[..., Result],
    folder: PathLike,
    output: PathLike | None = None,
    *,
    suffix: str | None = None,
    jobs: int | None = 1,
    **options: Any,
) -> list[Outcome]:
    """Call `verb` on each MIDI file in and under `folder`, writing the same names under `output`.

    A bad file is reported in its outcome, and does not stop the rest. `suffix` replaces each
    name's own. `jobs` is how many processes to use, or None for as many as pay; more than one
    needs the calling script's `if __name__ == "__main__":`.
    """
    folder = path_of(folder)
    target = None if output is None else path_of(output)
    pairs = _pairs(folder, target, suffix)
    plays = inspect.getfullargspec(verb).varkw is not None  # only those take the shared options
    if plays and options.get("seed") is None:  # one for the folder, so one number repeats the run
        options["seed"] = secrets.randbelow(10**6)
    if options.get("feel_from") is not None:
        options["feel_from"] = read(options["feel_from"], kit_in=options.get("kit_in"))
    if jobs is None:
        jobs = _jobs_that_pay(pairs) if options.get("device", "cpu") == "cpu" else 1
    work = partial(_outcome, verb, options)
    if jobs > 1:
        return _in_processes(work, pairs, jobs)
    return list(with_progress(map(work, pairs), len(pairs)))


def with_progress(items: Iterable[T], count: int) -> Iterable[T]:
    """With a bar on a terminal, once it has taken a moment."""
    if not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, total=count, unit="file", delay=0.3, leave=False)


def check_folder(folder: Path) -> None:
    """Refuse an output folder that is not one or cannot be made, before any work."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise LivegrooveError(f"{nearest} is a file, and the output is a folder; choose another.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise LivegrooveError(f"Could not write in {nearest}; choose another place.")


def midi_files(folder: Path) -> list[Path]:
    """The names of those in and under a folder, of which there must be one."""
    if not folder.is_dir():
        raise LivegrooveError(f"{folder} is not a folder; check the name.")
    found = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if not path.is_dir())
    # Hidden files include the ._ twins that macOS leaves on a memory stick.
    names = [
        name
        for name in found
        if name.suffix.lower() in SUFFIXES and not any(part[0] == "." for part in name.parts)
    ]
    return _at_least_one(names, folder)


def _at_least_one(names: list[Path], folder: Path) -> list[Path]:
    if not names:
        raise LivegrooveError(f"{folder} holds no MIDI files ({' '.join(SUFFIXES)}); check it.")
    return names


def _pairs(folder: Path, target: Path | None, suffix: str | None) -> list[Pair]:
    names = midi_files(folder)
    if target is not None:
        check_folder(target)
        if target.exists() and target.samefile(folder):
            raise LivegrooveError(
                f"{target} is the input, and is never overwritten; choose another."
            )
        inside, outside = folder.resolve(), target.resolve()
        if outside.is_relative_to(inside):  # what an earlier run wrote there is not input
            others = [name for name in names if not (inside / name).is_relative_to(outside)]
            names = _at_least_one(others, folder)
    if target is None:
        return [(folder / name, None) for name in names]

    outputs = [target / (name.with_suffix(suffix) if suffix else name) for name in names]
    taken = {(folder / name).resolve() for name in names}
    for path in outputs:
        if (real := path.resolve()) in taken:
            raise LivegrooveError(
                f"{path} is an input or would be written twice; move or rename it."
            )
        taken.add(real)
    return [(folder / name, path) for name, path in zip(names, outputs, strict=True)]


def _outcome(verb: Callable[..., Result], options: Mapping[str, Any], pair: Pair) -> Outcome:
    source, output = pair
    try:
        return Outcome(source, output, verb(*filter(None, pair), **options).summary())
    except FileError as error:
        if error.path not in pair:
            raise
        return Outcome(source, None, {}, str(error))


def _jobs_that_pay(pairs: list[Pair]) -> int:
    sizes = (source.stat().st_size + _FILE_OVERHEAD_BYTES for source, _ in pairs if source.exists())
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    return min(sum(sizes) // _BYTES_A_JOB, len(pairs), cores, _MOST_JOBS)


def _in_processes(work: Callable[[Pair], Outcome], pairs: list[Pair], jobs: int) -> list[Outcome]:
    from livegroove.api.workers import spread

    with closing(spread(work, pairs, jobs)) as results:
        done = dict(with_progress(results, len(pairs)))
    lost = "The process working on it was stopped, perhaps for lack of memory; try it alone."
    return [done[pair] or Outcome(pair[0], None, {}, f"{pair[0]}: {lost}") for pair in pairs]
