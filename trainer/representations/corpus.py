"""The dataset's two-bar windows and their labels, each split read once and only when needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livegroove.errors import LivegrooveError
from livegroove.trainer.dataset import Performance
from livegroove.trainer.representations.forms import Form
from livegroove.trainer.scores.windows import Window, cut_windows


@dataclass(frozen=True, eq=False)
class Split:
    name: str
    read: Callable[[str], list[Performance]]
    _encoded: dict[Form, NDArray[Any]] = field(default_factory=dict)

    @cached_property
    def performances(self) -> list[Performance]:
        return self.read(self.name)

    @cached_property
    def windows(self) -> list[Window]:
        windows = cut_windows(self.performances)
        if not windows:
            raise LivegrooveError(
                f"The {self.name} split has no two bars of 4/4; give the whole dataset."
            )
        return windows

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """Each window's drummer and genre."""
        drummers = {each.name: each.drummer for each in self.performances}
        return {
            "drummer": [drummers[window.file] for window in self.windows],
            "genre": [window.style for window in self.windows],
        }

    def encoded(self, form: Form) -> NDArray[Any]:
        if form not in self._encoded:
            self._encoded[form] = np.stack([form.encode(each.groove) for each in self.windows])
        return self._encoded[form]


class Corpus:
    def __init__(self, read: Callable[[str], list[Performance]]) -> None:
        self.train = Split("train", read)
        self.validation = Split("validation", read)
        self.test = Split("test", read)
