"""What the model plays when left to itself, beside what drummers play."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags
from livegroove.rhythm.meter import Bar
from livegroove.rhythm.styles import STYLES
from livegroove.trainer.scores.exam import Exam, over
from livegroove.trainer.scores.metrics import Share, third_hands
from livegroove.trainer.scores.results import Score
from livegroove.trainer.scores.windows import (
    Window,
    cut_windows,
    fixed_grid,
    pattern,
    secondary_hits,
)

SAME_VELOCITY = 4  # a mean difference under this is a copy
LONG_BARS = 64
LONG_BPM = 110


def _beside_real(exam: Exam, measure: str, share: Callable[[Groove], Share], target: str) -> Score:
    ours = over(exam.windows, map(share, exam.generated))
    real = over(exam.windows, (share(window.groove) for window in exam.windows))
    return Score(measure, len(exam.windows), ours, {"real": real}, target=target, form=".2%")


def secondary_share(groove: Groove) -> Share:
    return Share(secondary_hits(groove.hits), len(groove.hits))


def gestures(exam: Exam) -> Iterator[Score]:
    yield _beside_real(exam, "Generated hits that are secondary", secondary_share, "3.5 to 10%")


def limbs(exam: Exam) -> Iterator[Score]:
    def share(groove: Groove) -> Share:
        return Share(third_hands(groove), len(groove.hits))

    yield _beside_real(exam, "Generated hits that need a third hand", share, "")


def novelty(exam: Exam) -> Iterator[Score]:
    learnt = defaultdict(list)
    for window in exam.training:
        velocity = fixed_grid(window.groove).velocity
        learnt[(velocity > 0).tobytes()].append(velocity[velocity > 0])

    def copied(groove: Groove) -> Share:
        velocity = fixed_grid(groove).velocity
        alike = learnt.get((velocity > 0).tobytes(), [])
        differences = (127 * np.abs(other - velocity[velocity > 0]).mean() for other in alike)
        return Share(any(difference < SAME_VELOCITY for difference in differences))

    yield _beside_real(exam, "Generated windows that repeat a training window", copied, "under 1%")


def long_runs(exam: Exam) -> Iterator[Score]:
    """One run in each style, beside the start of every real performance that is as long."""
    ours = []
    for seed, style in enumerate(STYLES[: exam.limit]):
        bars = (Bar(bpm=LONG_BPM),) * LONG_BARS
        take = verbs.generate(exam.drummer, bars, Manner(style, seed=seed))
        ours.append(Window(style, style, take.groove))
    reals = [run for each in exam.performances for run in cut_windows([each], LONG_BARS)[:1]]

    def drift(bars: Flags) -> Share:
        first, last = int(bars[:16].sum()), int(bars[-16:].sum())
        return Share(abs(last - first), (first + last) / 2)

    def distinct(bars: Flags) -> Share:
        return Share(len(np.unique(bars, axis=0)), LONG_BARS)

    def silent(bars: Flags) -> Share:
        return Share(int(np.sum(~bars.any(axis=1))), LONG_BARS)

    for measure, share in (
        ("change in density from the first 16 to the last", drift),
        ("distinct bars", distinct),
        ("silent bars", silent),
    ):
        score, *real = (
            over(runs, (share(pattern(run.groove).reshape(LONG_BARS, -1)) for run in runs))
            for runs in (ours, reals)
            if runs
        )
        baselines = {"real": real[0]} if real else {}
        yield Score(f"{LONG_BARS} bars alone: {measure}", len(ours), score, baselines, form=".1%")
