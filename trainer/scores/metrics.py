"""The arithmetic of the scores, and how far each would move on other files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Floats, Hits

RESAMPLES = 1000
MATCH_MS = 20
TOGETHER_MS = 30  # no hand gets from one drum to another in this time


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


class Share(NamedTuple):
    """One item's part of a pooled figure, which is the sum of parts over the sum of wholes."""

    part: float
    whole: float = 1

    @property
    def value(self) -> float:
        return self.part / self.whole if self.whole else 0.0


def bootstrap(files: Sequence[str], statistic: Callable[[Floats], float]) -> Estimate:
    """`statistic` takes a weight for each item. Windows overlap, so whole files are redrawn."""
    names, file = np.unique(files, return_inverse=True)
    chances = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(0).multinomial(len(names), chances, RESAMPLES).astype(float)
    low, high = np.percentile([statistic(draw[file]) for draw in draws], [2.5, 97.5])
    return Estimate(statistic(np.ones(len(file))), float(low), float(high))


def pooled(files: Sequence[str], shares: Sequence[Share]) -> Estimate:
    table = np.array(shares, dtype=float)
    return bootstrap(files, lambda weight: float(Share(*weight @ table).value))


def auc(pairs: Floats, weight: Floats) -> float:
    """The chance that one of ours, in row 1, is above a real one, in row 0. Pairs have weights."""
    levels, level = np.unique(pairs, return_inverse=True)
    reals, our_own = (np.bincount(side, weight, len(levels)) for side in level.reshape(2, -1))
    return float(our_own @ (np.cumsum(reals) - reals / 2) / weight.sum() ** 2)


def ms_per_beat(groove: Groove) -> float:
    """A performance of the dataset has one tempo."""
    return 60_000 / groove.bars[0].bpm


def timing_error_ms(real: Groove, played: Hits) -> Share:
    """Hit i is compared with hit i."""
    return Share(np.abs(real.hits.beat - played.beat).sum() * ms_per_beat(real), len(played))


def velocity_error(real: Groove, played: Hits) -> Share:
    return Share(np.abs(real.hits.velocity - played.velocity).sum(), len(played))


def pattern_f1(real: Flags, played: Flags) -> Share:
    return Share(2 * int(np.sum(real & played)), int(real.sum() + played.sum()))


def onset_f1(real: Groove, played: Hits) -> Share:
    """Every hit may match one other, on the same drum and within MATCH_MS."""
    reach_beats = MATCH_MS / ms_per_beat(real) + 1e-9
    matches = 0
    for drum in Drum:
        a, b = (sorted(hits.beat[hits.drum == drum].tolist()) for hits in (real.hits, played))
        while a and b:  # on a line, pairing from one end finds the most pairs
            if abs(a[-1] - b[-1]) <= reach_beats:
                matches += 1
                del a[-1], b[-1]
            else:
                (a if a[-1] > b[-1] else b).pop()
    return Share(2 * matches, len(real.hits) + len(played))


def third_hands(groove: Groove) -> int:
    """How many strokes land on a third drum within TOGETHER_MS of two others, feet aside."""
    hands = groove.hits[~np.isin(groove.hits.piece, (Piece.KICK, Piece.PEDAL_HAT))].in_order()
    first = np.searchsorted(hands.beat, hands.beat - TOGETHER_MS / ms_per_beat(groove))
    drums = hands.drum.tolist()
    return sum(len(set(drums[start : last + 1])) > 2 for last, start in enumerate(first))
