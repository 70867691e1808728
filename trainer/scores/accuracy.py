"""How near the model's best estimate comes to what a drummer really played."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from livegroove.drummer import verbs
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Flags, Hits
from livegroove.trainer.scores.exam import BEST_ESTIMATE, Exam, over
from livegroove.trainer.scores.metrics import (
    Estimate,
    Share,
    onset_f1,
    pattern_f1,
    timing_error_ms,
    velocity_error,
)
from livegroove.trainer.scores.results import Score
from livegroove.trainer.scores.windows import (
    cut_windows,
    loudest,
    pattern,
    secondary_hits,
    spread,
    tapped,
    written,
)

HEARD_BARS = 4
GAP = Region(24, 40)  # bars 7 to 10 of 16, as in MUSIB
VOTES = 5  # of the twelve bars around the gap; a simple majority scores lower
MANY_SECONDARY_HITS = 9


def timing(exam: Exam) -> Iterator[Score]:
    reals = [window.groove.with_hits(loudest(window.groove.hits)) for window in exam.windows]
    parts = [real.with_hits(written(real.hits)) for real in reals]
    ours = [verbs.humanize(exam.drummer, part, BEST_ESTIMATE).groove for part in parts]

    def error_ms(grooves: list[Groove]) -> Estimate:
        return over(exam.windows, map(timing_error_ms, reals, (each.hits for each in grooves)))

    yield Score(
        "Timing error, cold (ms)",
        len(reals),
        error_ms(ours),
        {"on the grid": error_ms(parts)},
        published="GrooVAE 18.47, second-hand",
        target="18.0 or less",
        form=".2f",
    )


def listening(exam: Exam) -> Iterator[Score]:
    """The same two bars, after the four before them as they were played."""
    start_beat, end_beat = 4 * HEARD_BARS, 4 * (HEARD_BARS + 2)
    windows = cut_windows(exam.performances, HEARD_BARS + 2)
    windows = [each for each in windows if each.groove.hits.within(start_beat, end_beat).any()]
    windows = spread(windows, exam.limit)
    reals, ours, plain, averaged = [], [], [], []
    for window in windows:
        heard = window.groove.hits.between(0, start_beat)
        real = loudest(window.groove.hits.between(start_beat, end_beat))
        given = window.groove.with_hits(Hits.join(heard, written(real)))
        take = verbs.humanize(exam.drummer, given, BEST_ESTIMATE, Region(start_beat, end_beat))
        reals.append(window.groove.with_hits(real))
        ours.append(take.groove.hits[len(heard) :])
        plain.append(written(real))
        averaged.append(with_average_feel(written(real), loudest(heard)))

    for measure, error, baseline, target in (
        ("Timing error after four bars (ms)", timing_error_ms, "on the grid", "16.5 or less"),
        ("Velocity error after four bars", velocity_error, "flat", "14 or less"),
    ):
        baselines = {
            baseline: over(windows, map(error, reals, plain)),
            "the mean of the bars heard": over(windows, map(error, reals, averaged)),
        }
        score = over(windows, map(error, reals, ours))
        yield Score(measure, len(windows), score, baselines, target=target, form=".2f")


def with_average_feel(part: Hits, heard: Hits) -> Hits:
    """Each hit takes the mean of those heard on its drum and place in the bar, or on its drum."""
    same_drum = part.drum[:, None] == heard.drum
    same_place = same_drum & (part.step[:, None] % 16 == heard.step % 16)
    like = np.where(same_place.any(axis=1, keepdims=True), same_place, same_drum)
    weight = like / np.maximum(like.sum(axis=1, keepdims=True), 1)
    velocity = np.where(like.any(axis=1), np.rint(weight @ heard.velocity), part.velocity)
    beat = part.beat + weight @ (heard.beat - written(heard).beat)
    return replace(part, beat=beat, velocity=velocity.astype(np.int64))


def inpainting(exam: Exam) -> Iterator[Score]:
    windows = exam.cut(bars=16)

    def by_bar(groove: Groove) -> Flags:
        return pattern(groove).reshape(16, 16, len(Drum))

    def f1(fill: Callable[[Groove], Flags]) -> Estimate:
        shares = []
        for window in windows:
            real = window.groove
            around = real.with_hits(real.hits[~GAP.holds(real.hits)])
            shares.append(Share(pattern_f1(by_bar(real)[6:10], fill(around)).value))
        return over(windows, shares)

    def ours(around: Groove) -> Flags:
        return by_bar(verbs.inpaint(exam.drummer, around, GAP, BEST_ESTIMATE).groove)[6:10]

    def vote(around: Groove) -> Flags:
        return np.tile(by_bar(around).sum(axis=0) >= VOTES, (4, 1, 1))

    baselines = {
        "repeat the last four bars": f1(lambda around: by_bar(around)[2:6]),
        "vote among the bars around": f1(vote),
    }
    yield Score("Inpainting four bars, F1", len(windows), f1(ours), baselines, "", "0.78 or more")


def drumify(exam: Exam) -> Iterator[Score]:
    ours, hats = [], []
    for window in exam.windows:
        real, taps = window.groove, tapped(window.groove.hits)
        silence = real.with_hits(Hits.of())
        take = verbs.drumify(exam.drummer, silence, taps, BEST_ESTIMATE, exact=True)
        ours.append(pattern_f1(pattern(real), pattern(take.groove)))
        hats.append(pattern_f1(pattern(real), pattern(real.with_hits(taps))))
    yield Score(
        "Drumify, F1",
        len(ours),
        over(exam.windows, ours),
        {"every tap a closed hi-hat": over(exam.windows, hats)},
        published="GrooveTransformer's smallest model 0.621, rerun",
        target="0.70 or more",
    )


def reconstruction(exam: Exam) -> Iterator[Score]:
    """Through the latent's mean and back, rolls and all."""
    rebuilt = [
        (window, verbs.vary(exam.drummer, window.groove, 0, BEST_ESTIMATE).groove.hits)
        for window in exam.windows
    ]
    for which, least, published, target in (
        ("", 0, "Flexible Grids 0.620; fixed grid 0.638", "0.95 or more"),
        (
            f", {MANY_SECONDARY_HITS} or more secondary hits",
            MANY_SECONDARY_HITS,
            "",
            "0.90 or more",
        ),
    ):
        chosen = [pair for pair in rebuilt if secondary_hits(pair[0].groove.hits) >= least]
        if chosen:
            windows = [window for window, _ in chosen]
            ours = over(windows, (onset_f1(window.groove, hits) for window, hits in chosen))
            fixed = over(windows, (onset_f1(w.groove, loudest(w.groove.hits)) for w in windows))
            baselines = {"a perfect fixed grid": fixed}
            yield Score(
                f"Reconstruction{which}, F1", len(chosen), ours, baselines, published, target
            )
