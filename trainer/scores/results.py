"""What the measures find, and its Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from itertools import pairwise

from livegroove.trainer.scores.metrics import Estimate

SETTINGS = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Score:
    measure: str
    count: int  # of windows, contexts or runs
    ours: Estimate
    baselines: dict[str, Estimate] = field(default_factory=dict)
    published: str = ""  # other models' figures on the test split
    target: str = ""
    form: str = ".3f"

    HEADER = ("Measure", "n", "This model (95% interval)", "Baselines", "Others", "Target")

    def cells(self) -> Sequence[str]:
        value, low, high = (format(number, self.form) for number in astuple(self.ours))
        baselines = (f"{name} {each.value:{self.form}}" for name, each in self.baselines.items())
        return (
            self.measure,
            f"{self.count:,}",
            f"**{value}** ({low} to {high})",
            "; ".join(baselines),
            self.published,
            self.target,
        )


@dataclass(frozen=True)
class Sweep:
    """A statistic at each of a control's SETTINGS."""

    control: str
    statistic: str
    values: list[float]
    form: str = ".2f"

    HEADER = ("Control", "Statistic", *(f"{setting:g}" for setting in SETTINGS), "Always rises")

    def cells(self) -> Sequence[str]:
        rises = all(before < after for before, after in pairwise(self.values))
        values = (format(value, self.form) for value in self.values)
        return (self.control, self.statistic, *values, "yes" if rises else "no")


@dataclass(frozen=True)
class Tell:
    """A statistic that gives the model away."""

    verb: str
    statistic: str
    real_mean: float
    real_deviation: float
    our_mean: float
    our_deviation: float
    auc_alone: float
    auc_lost: float  # by the discriminator, when this statistic is shuffled

    HEADER = ("Verb", "Statistic", "Real (s.d.)", "Ours (s.d.)", "AUC alone", "AUC lost without")

    def cells(self) -> Sequence[str]:
        return (
            self.verb,
            self.statistic,
            f"{self.real_mean:.3f} ({self.real_deviation:.3f})",
            f"{self.our_mean:.3f} ({self.our_deviation:.3f})",
            f"{self.auc_alone:.2f}",
            f"{self.auc_lost:.3f}",
        )


Result = Score | Sweep | Tell


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def markdown(results: Sequence[Result]) -> str:
    """One table for each kind of result."""
    return "\n\n".join(
        table(kind.HEADER, rows)
        for kind in (Score, Sweep, Tell)
        if (rows := [result.cells() for result in results if type(result) is kind])
    )
