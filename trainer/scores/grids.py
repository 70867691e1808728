"""Tables 1 and 2 of the Flexible Grids paper: slots for each drum, and the hits each form loses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from livegroove.rhythm.drums import Drum
from livegroove.rhythm.grid import FlexibleGrid, fit_capacities
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.trainer.scores.results import table
from livegroove.trainer.scores.windows import ONE_SLOT_EACH

PAPER_CAPACITIES = (3, 7, 4, 3, 3, 3, 3, 2, 2)
WINDOW_BEATS = 8

# The event list is read at 120 BPM. Its tokens are 9 drums, 127 time shifts and 32 velocities.
EVENT_TICKS_PER_BEAT = 64
LONGEST_SHIFT_TICKS = 127
MOST_TOKENS = 300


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


def lost_by_grid(groove: Groove, capacities: tuple[int, ...], steps_per_sixteenth: int = 1) -> int:
    """A finer grid is the grid of sixteenths with the music played that many times slower."""
    hits = groove.hits
    slowed = Hits(hits.beat * steps_per_sixteenth, hits.piece, hits.velocity)
    steps = groove.length_steps * steps_per_sixteenth
    return len(FlexibleGrid.encode(slowed, steps, capacities).overflow)


def lost_by_events(groove: Groove) -> int:
    """A drum sounds once a tick. A hit takes its shifts, a velocity and a drum from MOST_TOKENS."""
    kept = 0
    for start_beat in np.arange(0, groove.length_beats, WINDOW_BEATS).tolist():
        hits = groove.hits.between(start_beat, start_beat + WINDOW_BEATS)
        tick = np.rint((hits.beat - start_beat) * EVENT_TICKS_PER_BEAT)
        tick = np.unique(tick * len(Drum) + hits.drum) // len(Drum)
        shifts = np.ceil(np.diff(np.maximum(tick, 0), prepend=0) / LONGEST_SHIFT_TICKS)
        kept += int(np.sum(np.cumsum(shifts + 2) <= MOST_TOKENS))
    return len(groove.hits) - kept


def grid_tables(everything: Sequence[Groove], training: Sequence[Groove]) -> GridTables:
    capacities = fit_capacities(groove.hits for groove in everything)
    hits = sum(len(groove.hits) for groove in training)

    def loss(name: str, size: str, lost: Callable[[Groove], int], paper: str) -> Loss:
        skipped = sum(map(lost, training))
        return Loss(name, size, skipped, skipped / hits, paper)

    def grid(name: str, slots: tuple[int, ...], finer: int, paper: str) -> Loss:
        lost = partial(lost_by_grid, capacities=slots, steps_per_sixteenth=finer)
        return loss(name, f"{32 * finer} x {sum(slots)} x 3", lost, paper)

    losses = [
        grid("Fixed 16", ONE_SLOT_EACH, 1, "24,038 (6.94%)"),
        grid("Fixed 32", ONE_SLOT_EACH, 2, "9,875 (2.85%)"),
        grid("Fixed 64", ONE_SLOT_EACH, 4, "3,210 (0.92%)"),
        loss("Event-Based", f"up to {MOST_TOKENS} x 168", lost_by_events, "348 (0.10%)"),
        grid("Flexible 16, the paper's slots", PAPER_CAPACITIES, 1, "0"),
        grid("Flexible 16", capacities, 1, ""),
    ]
    return GridTables(capacities, hits, losses)
