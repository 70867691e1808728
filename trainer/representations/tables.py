"""Tables 1 and 2 of the Flexible Grids paper: slots for each drum, and the hits each form loses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from livegroove.rhythm.drums import Drum
from livegroove.rhythm.grid import fit_capacities
from livegroove.rhythm.groove import Groove
from livegroove.trainer.representations.forms import FORMS, PAPER_CAPACITIES, Grid
from livegroove.trainer.scores.metrics import Estimate
from livegroove.trainer.scores.results import table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAPER_SKIPPED = {
    "Fixed 16": "24,038 (6.94%)",
    "Fixed 32": "9,875 (2.85%)",
    "Fixed 64": "3,210 (0.92%)",
    "Event-Based": "348 (0.10%)",
    "Flexible 16": "0",
}


@dataclass(frozen=True)
class Loss:
    representation: str
    size: str  # of two bars
    skipped: int
    share: float
    paper: str


@dataclass(frozen=True)
class GridTables:
    capacities: tuple[int, ...]
    training_hits: int
    losses: list[Loss]

    def markdown(self) -> str:
        drums = [drum.name.replace("_", " ").capitalize() for drum in Drum]
        slots = [
            *zip(drums, self.capacities, PAPER_CAPACITIES, strict=True),
            ("All", sum(self.capacities), sum(PAPER_CAPACITIES)),
        ]
        losses = [
            (loss.representation, loss.size, f"{loss.skipped:,}", f"{loss.share:.2%}", loss.paper)
            for loss in self.losses
        ]
        return "\n\n".join(
            (
                "Table 1: the most hits on one drum and sixteenth, in the whole dataset",
                table(("Drum", "Slots", "Paper"), slots),
                f"Table 2: hits skipped, of the training split's {self.training_hits:,}",
                table(("Representation", "Two bars", "Skipped", "Share", "Paper"), losses),
            )
        )

    def draw(self) -> "Figure":
        from matplotlib.figure import Figure  # the tables alone need no extra

        figure = Figure(figsize=(7, 3), layout="constrained")
        axes = figure.subplots()
        names = [loss.representation for loss in self.losses]
        bars = axes.barh(names, [100 * loss.share for loss in self.losses])
        axes.bar_label(bars, fmt="%.2f", padding=3)
        axes.set(xlabel="Hits skipped (%)", xmargin=0.1)
        axes.invert_yaxis()
        return figure


def grid_tables(everything: Sequence[Groove], training: Sequence[Groove]) -> GridTables:
    capacities = fit_capacities(groove.hits for groove in everything)
    hits = sum(len(groove.hits) for groove in training)
    losses = []
    for form in (*FORMS, Grid("Flexible 16, our slots", capacities)):
        skipped = sum(map(form.skipped, training))
        paper = PAPER_SKIPPED.get(form.name, "")
        losses.append(Loss(form.name, form.size, skipped, skipped / hits, paper))
    return GridTables(capacities, hits, losses)


def interval(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f} to {estimate.high:.3f})"
