"""Tables and figures of the seven metrics."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from livegroove.trainer.musib.metrics import DIVERGENCES, NLL
from livegroove.trainer.scores.metrics import Estimate
from livegroove.trainer.scores.results import table


@dataclass(frozen=True)
class Row:
    name: str
    scores: dict[str, Estimate]
    parameters: int | None = None  # None for a baseline


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.scores))

    def markdown(self) -> str:
        def cells(row: Row) -> list[str]:
            size = f"{row.parameters / 1e6:.2f}M" if row.parameters else ""
            scores = (row.scores.get(name) for name in self.metrics)
            return [row.name, size, *(with_reach(each) if each else "" for each in scores)]

        body = table(["", "Size", *self.metrics], map(cells, self.rows))
        return "\n\n".join([self.title, body, *self.notes])


def with_reach(estimate: Estimate) -> str:
    """The figure, and half the width of its interval."""
    return f"{estimate.value:.3f} ±{(estimate.high - estimate.low) / 2:.3f}".replace("±0.", "±.")


def draw(tables: Sequence[Table]) -> Figure:
    """A strip for each table, with a panel for each metric. Baselines are grey."""
    heights = [1 + 0.2 * len(each.rows) for each in tables]
    figure = Figure(figsize=(12, sum(heights)), layout="constrained")
    strips = figure.subfigures(len(tables), squeeze=False, height_ratios=heights)[:, 0]
    for strip, each in zip(strips, tables, strict=True):
        _draw_table(strip, each)
    return figure


def _draw_table(strip: SubFigure, drawn: Table) -> None:
    strip.suptitle(drawn.title, x=0.005, ha="left", fontsize=10, fontweight="bold")
    metrics = [name for name in drawn.metrics if name != NLL]
    panels: list[Axes] = list(np.ravel(strip.subplots(1, len(metrics), sharey=True)))
    for panel, name in zip(panels, metrics, strict=True):
        for place, row in enumerate(drawn.rows):
            if score := row.scores.get(name):
                colour = "C0" if row.parameters else "0.7"
                panel.barh(place, score.value, 0.7, color=colour)
                panel.hlines(place, score.low, score.high, color="black", linewidth=1)
        lower = name in DIVERGENCES
        panel.set_title(f"{name} {'divergence ↓' if lower else '↑'}", fontsize=9)
        panel.set_xlim(0, None if lower else 1)
        panel.locator_params(axis="x", nbins=3)
        panel.tick_params(labelsize=8, left=False)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(drawn.rows)), [row.name for row in drawn.rows])
    panels[0].invert_yaxis()
