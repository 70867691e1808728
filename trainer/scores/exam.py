"""One model facing one split of the dataset."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.errors import LivegrooveError
from livegroove.rhythm.groove import Groove
from livegroove.trainer.dataset import Performance
from livegroove.trainer.scores.metrics import Estimate, Share, pooled
from livegroove.trainer.scores.windows import Window, as_recorded, cut_windows, spread

BEST_ESTIMATE = Manner(temperature=0)


def over(windows: Sequence[Window], shares: Iterable[Share]) -> Estimate:
    """The pooled figure, given each window's share."""
    return pooled([window.file for window in windows], list(shares))


@dataclass(frozen=True)
class Exam:
    """What several measures share is worked out once, and only if one of them asks."""

    drummer: Drummer
    read_split: Callable[[str], list[Performance]]
    split: str = "test"
    limit: int | None = None  # of windows for each measure
    tells: int = 0  # how many of the statistics that give the model away to list

    @cached_property
    def performances(self) -> list[Performance]:
        return self.read_split(self.split)

    @cached_property
    def training(self) -> list[Window]:
        return cut_windows(self.read_split("train"))

    @cached_property
    def windows(self) -> list[Window]:
        return self.cut(bars=2)

    @cached_property
    def generated(self) -> list[Groove]:
        """Two new bars for each window, in its style and tempo, with the default settings."""
        return self.generate(self.windows)

    def cut(self, bars: int) -> list[Window]:
        windows = cut_windows(self.performances, bars)
        if not windows:
            raise LivegrooveError(
                f"The {self.split} split has no {bars} bars of 4/4; give the whole dataset."
            )
        return spread(windows, self.limit)

    def generate(self, like: Sequence[Window], **settings: float | None) -> list[Groove]:
        """`settings` are fields of Manner."""
        grooves = []
        for seed, window in enumerate(like):
            manner = replace(Manner(window.style, seed=seed), **settings)  # type: ignore[arg-type]
            take = verbs.generate(self.drummer, window.groove.bars, manner)
            grooves.append(as_recorded(take.groove))
        return grooves
