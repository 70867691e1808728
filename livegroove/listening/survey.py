"""One listening test and its answers so far, as it is saved."""

import secrets
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from livegroove.errors import LivegrooveError
from livegroove.files.folders import settings_folder
from livegroove.files.stored import files_in, read_checked, write_stored
from livegroove.listening.sources import MOST_SOURCES, Source

TASKS = ("grooves", "feel")  # models write their own notes, or all play the same ones
CHOICES = ("a", "b", "neither")
MOST_PAIRS = 2000


class Answer(NamedTuple):
    a: str  # the name of the source that was heard first
    b: str
    item: str  # the file that the pair was made from, if any
    choice: str


@dataclass(frozen=True)
class Survey:
    sources: tuple[Source, ...]
    task: str = TASKS[0]
    planned: int = 15  # pairs
    seed: int = field(default_factory=lambda: secrets.randbelow(10**9))
    answers: tuple[Answer, ...] = ()

    @property
    def finished(self) -> bool:
        return len(self.answers) >= self.planned

    def answered(self, answer: Answer) -> "Survey":
        return replace(self, answers=(*self.answers, answer))

    def undone(self) -> "Survey":
        return replace(self, answers=self.answers[:-1])

    def with_more(self, pairs: int) -> "Survey":
        """With that many pairs left to hear. With none, it is finished."""
        if len(self.answers) + pairs > MOST_PAIRS:
            raise LivegrooveError(f"A test holds at most {MOST_PAIRS} pairs; start a new one.")
        return replace(self, planned=len(self.answers) + pairs)


def surveys_folder() -> Path:
    return settings_folder() / "listening"


def saved_surveys() -> list[Path]:
    """The newest first."""
    return sorted(files_in(surveys_folder()).values(), key=lambda path: path.stem, reverse=True)


def new_path() -> Path:
    name = f"{datetime.now():%Y-%m-%d %H.%M.%S}"
    paths = (surveys_folder() / f"{name}{f' ({n})' * (n > 1)}.toml" for n in count(1))
    return next(path for path in paths if not path.exists())


def save_survey(path: Path, survey: Survey) -> None:
    entries = {
        "task": survey.task,
        "planned": survey.planned,
        "seed": survey.seed,
        "sources": [source._asdict() for source in survey.sources],
        "answers": [answer._asdict() for answer in survey.answers],
    }
    write_stored(path, entries)


def load_survey(path: Path) -> Survey:
    return read_checked(path, _survey)


def _survey(entries: dict[str, Any]) -> Survey:
    damaged = LivegrooveError("It is damaged or is not a listening test; choose another.")
    try:
        sources = tuple(Source(**source) for source in entries["sources"])
        answers = tuple(Answer(**answer) for answer in entries["answers"])
        survey = Survey(sources, entries["task"], entries["planned"], entries["seed"], answers)
    except (KeyError, TypeError):
        raise damaged from None
    if not all(isinstance(word, str) for row in (*sources, *answers) for word in row):
        raise damaged
    names = {source.name for source in sources}
    if not (
        survey.task in TASKS
        and type(survey.seed) is type(survey.planned) is int
        and survey.planned <= MOST_PAIRS
        and 2 <= len(names) == len(sources) <= MOST_SOURCES
        and all(source.kind in ("model", "folder") for source in sources)
        and all(a != b and {a, b} <= names and choice in CHOICES for a, b, _, choice in answers)
    ):
        raise damaged
    return survey
