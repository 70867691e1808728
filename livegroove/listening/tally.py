"""Win rates, their intervals, and the sign test. An answer of "neither" counts for no side."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from livegroove.listening.survey import Answer

LEVEL = 0.05  # of the tests, and what the intervals leave out
HEADINGS = ("Won-lost-tied", "Win rate", "95% interval", "Sign test")


@dataclass(frozen=True)
class Score:
    """How one source did against another, or against all the others."""

    name: str
    against: str | None
    wins: int
    losses: int
    ties: int
    rate: float | None  # of the decided pairs; None if there were none
    low: float
    high: float
    p: float | None  # for one against another, corrected for the number of such meetings

    @property
    def clear(self) -> bool:
        return self.p is not None and self.p < LEVEL

    @property
    def title(self) -> str:
        return self.name if self.against is None else f"{self.name} against {self.against}"

    @property
    def figures(self) -> tuple[str, ...]:
        """Under HEADINGS."""
        return (
            f"{self.wins}-{self.losses}-{self.ties}",
            "none" if self.rate is None else f"{self.rate:.0%}",
            f"{100 * self.low:.0f} to {self.high:.0%}",
            *([] if self.p is None else ["< 0.001" if self.p < 0.001 else f"{self.p:.3f}"]),
        )


@dataclass(frozen=True)
class Tally:
    sources: list[Score]  # the best first
    meetings: list[Score]  # each from its winner's side

    @property
    def tables(self) -> dict[str, list[Score]]:
        overall = {"Against all others": self.sources} if len(self.sources) > 2 else {}
        return {"One against one": self.meetings, **overall}

    @property
    def verdict(self) -> str:
        clear = [score for score in self.meetings if score.clear]
        if not clear:
            return "No clear preference."
        beaten: dict[str, list[str]] = {}
        for score in clear:
            beaten.setdefault(score.name, []).append(str(score.against))
        return " ".join(f"{a} was preferred to {' and '.join(b)}." for a, b in beaten.items())


def tally(names: Iterable[str], answers: Iterable[Answer]) -> Tally:
    won: Counter[tuple[str, str]] = Counter()
    tied: Counter[frozenset[str]] = Counter()
    for a, b, _, choice in answers:
        if choice == "neither":
            tied[frozenset((a, b))] += 1
        else:
            won[(a, b) if choice == "a" else (b, a)] += 1

    def score(name: str, others: list[str], p: float | None = None) -> Score:
        wins, losses = sum(won[name, o] for o in others), sum(won[o, name] for o in others)
        ties = sum(tied[frozenset((name, other))] for other in others)
        rate = wins / (wins + losses) if wins + losses else None
        against = None if p is None else others[0]
        return Score(name, against, wins, losses, ties, rate, *interval(wins, losses), p)

    names = list(dict.fromkeys(names))
    overall = [score(name, [other for other in names if other != name]) for name in names]
    overall.sort(key=lambda each: -0.5 if each.rate is None else -each.rate)
    met = [
        (a, b) if won[a, b] >= won[b, a] else (b, a)
        for a, b in combinations((each.name for each in overall), 2)
    ]
    ps = holm([sign_test(won[a, b], won[b, a]) for a, b in met])
    return Tally(overall, [score(a, [b], p) for (a, b), p in zip(met, ps, strict=True)])


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided chance of so uneven a score, if a coin had chosen."""
    return min(1.0, 2 * _at_least(max(wins, losses), wins + losses, 0.5))


def interval(wins: int, losses: int) -> tuple[float, float]:
    """Clopper and Pearson's, which leaves out a half exactly when the sign test is passed."""
    return _lowest_rate(wins, wins + losses), 1 - _lowest_rate(losses, wins + losses)


def holm(ps: list[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them all is LEVEL."""
    corrected, floor = [*ps], 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[index] = floor = max(floor, min(1.0, (len(ps) - rank) * ps[index]))
    return corrected


def _at_least(wins: int, pairs: int, rate: float) -> float:
    counts = np.arange(pairs + 1)
    log_ways = np.concatenate([[0], np.log((pairs - counts[:-1]) / counts[1:]).cumsum()])
    logs = log_ways + counts * math.log(rate) + (pairs - counts) * math.log1p(-rate)
    return float(np.exp(logs[wins:]).sum())


def _lowest_rate(wins: int, pairs: int) -> float:
    low, high = 0.0, 1.0
    while wins and high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if _at_least(wins, pairs, middle) < LEVEL / 2 else (low, middle)
    return low
