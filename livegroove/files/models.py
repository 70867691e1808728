"""The user's models: finding one by name or path, and where a new one may be written."""

import os
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from livegroove.drummer.model import SHIPPED, Drummer, ModelFile, load_drummer
from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.folders import settings_folder

SUFFIX = ".groove"
Model = str | os.PathLike[str] | None  # a name or a path; None or "" is the shipped model


def models_folder() -> Path:
    return settings_folder() / "models"


def model_names() -> list[str]:
    names = (path.stem for path in models_folder().glob(f"*{SUFFIX}"))
    return sorted((name for name in names if is_name(name)), key=str.lower)


def is_name(text: str) -> bool:
    """A name has no folder and no dot. Anything else is a path."""
    return bool(text.strip()) and not set(text) & set("./\\:~\0")


def find_model(model: Model) -> Path:
    """One of the user's models by its name, in any case, or else a file by its path."""
    if not model:
        return SHIPPED
    text = os.fspath(model)
    if is_name(text):
        if name := _saved_as(text):
            return models_folder() / f"{name}{SUFFIX}"
        if not Path(text).is_file():
            if names := model_names():
                raise unknown_name("model", text, names)
            raise LivegrooveError(f"There is no model {text!r}; train one, or give a file's path.")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's own raises on ~mine.groove)


def load_model(model: Model = None, device: str = "cpu") -> Drummer:
    """Loaded once for a whole folder, notebook or evening, and again if the file is replaced."""
    path = find_model(model).absolute()
    return _loaded(path, device, saved_ns(path))


def saved_ns(model: Model) -> int:
    """When the model was last written, or 0 if there is none."""
    try:
        return find_model(model).stat().st_mtime_ns
    except (OSError, LivegrooveError):
        return 0


def destination(output: str | os.PathLike[str], base: Path = SHIPPED) -> Path:
    """Where a model made from `base` goes. It replaces nothing but another model of the user's."""
    text = os.fspath(output)
    if not text.strip():
        raise LivegrooveError("The new model has no name; give it one, or a file's path.")
    if is_name(text):
        if set(text) & set('?*<>|"') or PureWindowsPath(text).is_reserved():  # models get swapped
            raise LivegrooveError(f"Windows could not keep a model called {text!r}; name another.")
        path = models_folder() / f"{_saved_as(text) or text}{SUFFIX}"
    else:
        path = Path(os.path.expanduser(text))  # noqa: PTH111
    real = Path(os.path.realpath(path))  # which is what would be written
    if os.path.isdir(real) or text.endswith(("/", os.sep)):  # noqa: PTH112  (never raises)
        raise LivegrooveError(f"{text} is a folder; give the new model a name, or a file's path.")
    if real.exists():
        for kept, what in ((SHIPPED, "the shipped model"), (base, "the model to start from")):
            if kept.exists() and real.samefile(kept):
                raise LivegrooveError(f"{path} is {what}, and is never overwritten; name another.")
        if not (real.is_file() and (real.suffix == SUFFIX or _is_model(real))):
            raise LivegrooveError(f"{path} is not a model, so it is not replaced; name another.")
    nearest = next(place for place in (real, *real.parents) if place.exists())
    if not os.access(nearest, os.W_OK) or not (nearest is real or nearest.is_dir()):
        raise LivegrooveError(f"Could not write {path}; choose another place.")
    return path


def _saved_as(name: str) -> str | None:
    names = model_names()
    return name if name in names else next((n for n in names if n.lower() == name.lower()), None)


def _is_model(path: Path) -> bool:
    try:
        return bool(ModelFile(path).sizes())
    except LivegrooveError:
        return False


@lru_cache(maxsize=2)
def _loaded(path: Path, device: str, _saved_ns: int) -> Drummer:
    return load_drummer(path, device)
