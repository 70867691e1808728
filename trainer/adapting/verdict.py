"""Holding some bars out, and saying whether a new model comes closer to them. No torch."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby

import numpy as np

from livegroove.api.words import counted
from livegroove.drummer import verbs
from livegroove.drummer.model import Drummer
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats, Hits
from livegroove.trainer.scores.exam import BEST_ESTIMATE
from livegroove.trainer.scores.metrics import (
    Estimate,
    Share,
    bootstrap,
    timing_error_ms,
    velocity_error,
)
from livegroove.trainer.scores.windows import loudest, written

ONE_IN = 7  # odd, so that the bars held out fall on every part of a phrase
LONGEST_BLOCK_BARS = 4
MOST_BLOCKS = 60
FEWEST_BLOCKS = 5  # below this, an interval means nothing
TRIFLE = 0.01


@dataclass(frozen=True)
class Change:
    before: float
    after: float
    change: Estimate  # as a share of `before`

    @classmethod
    def of(cls, groups: Sequence[str], before: Sequence[Share], after: Sequence[Share]) -> "Change":
        """Both are scored on the same items. The interval redraws whole groups of them."""
        old, new = np.array(before, dtype=float), np.array(after, dtype=float)

        def scores(weight: Floats) -> tuple[float, float]:
            return float(Share(*weight @ old).value), float(Share(*weight @ new).value)

        def change(weight: Floats) -> float:
            was, now = scores(weight)
            return (now - was) / (was + 1e-9)

        return cls(*scores(np.ones(len(old))), bootstrap(groups, change))

    @property
    def direction(self) -> int:
        """1 for surely up, -1 for surely down, and 0 where it may be either or is trifling."""
        if abs(self.change.value) < TRIFLE:
            return 0
        return (self.change.low > 0) - (self.change.high < 0)

    def percent(self) -> str:
        change = self.change
        return f"{change.value:+.1%} ({change.low:+.1%} to {change.high:+.1%})"


@dataclass(frozen=True)
class Verdict:
    bars: int
    blocks: int
    timing_ms: Change
    velocity: Change

    @property
    def word(self) -> str:
        directions = {self.timing_ms.direction, self.velocity.direction} - {0}
        if self.blocks < FEWEST_BLOCKS:
            return "too few bars"
        if len(directions) == 1:
            return "closer" if directions == {-1} else "further"
        return "mixed" if directions else "no clear change"

    @property
    def sentence(self) -> str:
        def moved(direction: int) -> str:
            changes = {"timing": self.timing_ms, "dynamics": self.velocity}
            return " and ".join(name for name in changes if changes[name].direction == direction)

        return {
            "closer": f"The new model is closer to you in {moved(-1)}.",
            "further": f"The new model is further from you in {moved(1)}; keep the old one.",
            "mixed": f"The new model is closer to you in {moved(-1)}, but further in {moved(1)}.",
            "no clear change": "The new model is not clearly closer to you; more takes may help.",
            "too few bars": "Too few bars were held out to say whether it is closer; record more.",
        }[self.word]

    def summary(self) -> dict[str, object]:
        return {"verdict": self.word, **asdict(self)}

    def __str__(self) -> str:
        sure = self.blocks >= FEWEST_BLOCKS
        lines = [
            f"On {counted(self.bars, 'bar')} of yours that it never learnt from"
            f"{', with 95% intervals' * sure}:"
        ]
        for name, each in (
            ("Timing error (ms)", self.timing_ms),
            ("Velocity error", self.velocity),
        ):
            figures = f"  {name}: {each.before:.1f} before, {each.after:.1f} after"
            lines.append(f"{figures}, {each.percent()}" if sure else figures)
        return "\n".join([*lines, self.sentence])


def hold_out(passages: Sequence[Groove]) -> tuple[list[Groove], list[Groove]]:
    """The bars to learn from, and short blocks, evenly spread, to judge by."""
    total = sum(len(passage.bars) for passage in passages)
    size = int(np.clip(total // (10 * ONE_IN), 1, LONGEST_BLOCK_BARS))
    one_in = max(ONE_IN, total // size // MOST_BLOCKS) | 1
    learnt: list[Groove] = []
    held: list[Groove] = []
    counted_bars = 0
    for passage in passages:
        blocks = (counted_bars + np.arange(len(passage.bars))) // size
        start = 0
        for is_held, bars in groupby((blocks % one_in == ONE_IN // 2).tolist()):
            end = start + len(list(bars))
            (held if is_held else learnt).append(passage.excerpt(start, end))
            start = end
        counted_bars += len(passage.bars)
    return learnt, held


def pairs_of_bars(groove: Groove) -> Iterator[Groove]:
    """With the loudest hit of each drum and sixteenth, as the published errors are taken."""
    for start in range(0, len(groove.bars), 2):
        pair = groove.excerpt(start, min(start + 2, len(groove.bars)))
        yield pair.with_hits(loudest(pair.hits))


def guess(drummer: Drummer, real: Groove) -> Hits:
    """How the model would play these notes, told nothing of their timing and dynamics."""
    return verbs.humanize(drummer, real.with_hits(written(real.hits)), BEST_ESTIMATE).groove.hits


def compare(
    groups: Sequence[str], reals: Sequence[Groove], before: Drummer, after: Drummer
) -> tuple[Change, Change]:
    """Of the timing error in milliseconds, and of the velocity error."""
    old, new = ([guess(drummer, real) for real in reals] for drummer in (before, after))
    timing, velocity = (
        Change.of(groups, list(map(error, reals, old)), list(map(error, reals, new)))
        for error in (timing_error_ms, velocity_error)
    )
    return timing, velocity


def judge(held: Sequence[Groove], before: Drummer, after: Drummer) -> Verdict:
    pairs = [(str(i), pair) for i, block in enumerate(held) for pair in pairs_of_bars(block)]
    groups, reals = zip(*pairs, strict=True)
    bars = sum(len(block.bars) for block in held)
    return Verdict(bars, len(held), *compare(groups, reals, before, after))
