"""What a model rehearses while it learns a drummer, so that it keeps its other skills. No torch.

A user has no dataset, so the model plays its own: every style, fills and odd metres. Played as
they come, these would keep teaching it the old feel, so they are given the drummer's habits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.cells import DRUMS, EARLIEST_STEPS, LATEST_STEPS
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import NO_STYLE, Drummer
from livegroove.drummer.prior import Prior
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Floats, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter
from livegroove.rhythm.styles import STYLES
from livegroove.trainer.adapting.verdict import guess, pairs_of_bars
from livegroove.trainer.dataset import Performance
from livegroove.trainer.scores.metrics import ms_per_beat
from livegroove.trainer.scores.windows import spread

BARS = 12  # of a groove
ODD_SHARE = 0.15
SIMPLE_METERS = (Meter(3, 4), Meter(3, 4), Meter(5, 4), Meter(7, 8), Meter(2, 4), Meter(7, 4))
COMPOUND_METERS = (Meter(6, 8), Meter(6, 8), Meter(12, 8), Meter(9, 8))
MOST_PAIRS = 150  # of bars, to measure habits on
DOUBT_HITS = 20  # a drum struck this often has half of its habit believed


@dataclass(frozen=True)
class Habits:
    """How a drummer usually differs from a model, drum by drum."""

    late_ms: Floats
    louder: Floats  # as a ratio

    @classmethod
    def of(cls, passages: Sequence[Groove], model: Drummer) -> "Habits":
        reals = spread([pair for each in passages for pair in pairs_of_bars(each)], MOST_PAIRS)
        guesses = [guess(model, real) for real in reals]
        played, guessed = Hits.join(*(real.hits for real in reals)), Hits.join(*guesses)
        beat_ms = np.repeat(list(map(ms_per_beat, reals)), list(map(len, guesses)))

        def usual(values: Floats) -> Floats:
            """A drum that is seldom played goes with the rest of the kit."""
            sums = np.bincount(played.drum, values, DRUMS) + DOUBT_HITS * values.mean()
            return np.asarray(sums / (np.bincount(played.drum, minlength=DRUMS) + DOUBT_HITS))

        louder = usual(played.velocity.astype(float)) / usual(guessed.velocity.astype(float))
        return cls(usual((played.beat - guessed.beat) * beat_ms), louder)

    def given_to(self, groove: Groove) -> Groove:
        hits = groove.hits
        beat = hits.beat + self.late_ms[hits.drum] / ms_per_beat(groove)
        offset_steps = (beat * STEPS_PER_BEAT - hits.step).clip(EARLIEST_STEPS, LATEST_STEPS)
        velocity = np.rint(hits.velocity * self.louder[hits.drum]).clip(5, 127).astype(np.int64)
        beat = (hits.step + offset_steps) / STEPS_PER_BEAT
        return groove.with_hits(Hits(beat, hits.piece, velocity))


def rehearsal(model: Drummer, habits: Habits, seed: int) -> Iterator[tuple[Performance, int]]:
    """Endless grooves and fills, each with its character in the model's prior, or -1 for a fill."""
    rng = np.random.default_rng(seed)
    styles, tempos, compound, weight, _ = model.prior.about.T.astype(np.float64)
    styles = styles.astype(np.int64)
    odds = weight / np.bincount(styles, weight)[styles] ** 0.5  # rare styles get more of a turn
    odds *= np.where(compound, ODD_SHARE, 1) * (styles != NO_STYLE)
    for number in count():
        who = int(rng.choice(len(odds), p=odds / odds.sum()))
        meters = COMPOUND_METERS if compound[who] else SIMPLE_METERS
        is_odd = compound[who] or rng.random() < ODD_SHARE
        bar = Bar(meters[rng.integers(len(meters))] if is_odd else Meter(), float(tempos[who]))
        alone = replace(model, prior=Prior(model.prior.characters[[who]], model.prior.about[[who]]))
        style = STYLES[styles[who]]
        manner = Manner(style, seed=int(rng.integers(2**31)))
        groove = verbs.generate(alone, (bar,) * BARS, manner).groove
        last_bar = Region(*groove.bar_lines_beats[-2:].tolist())
        fill = verbs.inpaint(model, groove, last_bar, manner, fill=True).groove
        name = str(number)
        yield Performance(name, name, style, False, habits.given_to(groove)), who
        fill = habits.given_to(fill.excerpt(BARS - 1, BARS))
        yield Performance(name, name, style, True, fill), -1
