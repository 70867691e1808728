"""Whether each control moves what its name says."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats, Hits
from livegroove.trainer.scores.exam import BEST_ESTIMATE, Exam, over
from livegroove.trainer.scores.metrics import Estimate, Share, pattern_f1
from livegroove.trainer.scores.playing import secondary_share
from livegroove.trainer.scores.results import SETTINGS, Result, Score, Sweep
from livegroove.trainer.scores.traits import traits
from livegroove.trainer.scores.windows import pattern, spread

SWEPT_WINDOWS = 200  # every setting has the same seeds, so few are needed
MORPH_STEPS = 8


def offbeat_place(groove: Groove, pair_beats: float) -> float:
    """Where the second note of a pair falls: a half is straight, and two thirds is a triplet."""
    place = groove.hits.beat / pair_beats % 1
    return float(np.median(place[(place > 3 / 8) & (place < 3 / 4)]))


KNOBS: dict[str, tuple[str, Callable[[Groove], float], str]] = {
    "density": ("hits a bar", lambda groove: len(groove.hits) / len(groove.bars), ".1f"),
    "intensity": ("mean velocity", lambda groove: float(groove.hits.velocity.mean()), ".1f"),
    "swing": ("off-sixteenth's place in its eighth", partial(offbeat_place, pair_beats=0.5), ".0%"),
    "shuffle": ("off-eighth's place in its beat", partial(offbeat_place, pair_beats=1), ".0%"),
    "rolls": ("secondary hits", lambda groove: secondary_share(groove).value, ".1%"),
}


def knobs(exam: Exam) -> Iterator[Sweep]:
    windows = spread(exam.windows, SWEPT_WINDOWS)
    for knob, (name, statistic, form) in KNOBS.items():
        played = (_end_to_end(exam.generate(windows, **{knob: setting})) for setting in SETTINGS)
        yield Sweep(knob, name, list(map(statistic, played)), form)


def _end_to_end(grooves: Sequence[Groove]) -> Groove:
    hits = (each.hits.shifted(i * each.length_beats) for i, each in enumerate(grooves))
    return Groove(Hits.join(*hits), tuple(bar for each in grooves for bar in each.bars))


def distance(a: Groove, b: Groove) -> float:
    """0 for the same pattern, and 1 for no hit in common."""
    alike = pattern_f1(pattern(a), pattern(b))
    return 1 - alike.value if alike.whole else 0.0


def vary(exam: Exam) -> Iterator[Sweep]:
    grooves = [window.groove for window in spread(exam.windows, SWEPT_WINDOWS)]

    def mean_distance(amount: float) -> float:
        return sum(
            distance(groove, verbs.vary(exam.drummer, groove, amount, Manner(seed=seed)).groove)
            for seed, groove in enumerate(grooves)
        ) / len(grooves)

    yield Sweep("vary", "distance from the groove (1 - F1)", list(map(mean_distance, SETTINGS)))


def morph(exam: Exam) -> Iterator[Result]:
    """Each window goes to the one half the split away."""
    windows = spread(exam.windows, SWEPT_WINDOWS)
    leaps, away, near = [], [], []
    for i, window in enumerate(windows):
        a, b = window.groove, windows[i - len(windows) // 2].groove
        path = [
            verbs.blend(exam.drummer, [a, b], [1 - weight, weight], BEST_ESTIMATE).groove
            for weight in np.linspace(0, 1, MORPH_STEPS + 1).tolist()
        ]
        leaps.append(Share(max(distance(*step) for step in pairwise(path)), distance(a, b)))
        marks = [path[round(setting * MORPH_STEPS)] for setting in SETTINGS]
        away.append([distance(a, mark) for mark in marks])
        near.append([1 - distance(b, mark) for mark in marks])
    yield Score(
        f"Morph in {MORPH_STEPS} steps: the largest, as a share of the whole way",
        len(windows),
        over(windows, leaps),
        {"a cut": over(windows, (Share(leap.whole, leap.whole) for leap in leaps))},
        form=".0%",
    )
    yield Sweep("morph", "distance from the start (1 - F1)", np.mean(away, axis=0).tolist())
    yield Sweep("morph", "likeness to the end (F1)", np.mean(near, axis=0).tolist())


def _right(exam: Exam, styles: Sequence[str]) -> Estimate:
    pairs = zip(exam.windows, styles, strict=True)
    return over(exam.windows, (Share(window.style == style) for window, style in pairs))


def style(exam: Exam) -> Iterator[Score]:
    """The judge owes nothing to the model, and is not told the tempo, which is matched."""
    from sklearn.ensemble import ExtraTreesClassifier

    def described(grooves: Sequence[Groove]) -> Floats:
        bars = np.array([pattern(groove).reshape(2, -1).sum(axis=0) for groove in grooves])
        return np.column_stack([bars, *map(np.nan_to_num, traits(grooves).values())])

    examples = exam.training[::2]  # neighbours share a bar
    judge = ExtraTreesClassifier(min_samples_leaf=3, class_weight="balanced", random_state=0)
    judge.fit(described([each.groove for each in examples]), [each.style for each in examples])

    def recognised(grooves: Sequence[Groove]) -> Estimate:
        return _right(exam, judge.predict(described(grooves)))

    yield Score(
        "Requested style, recognised by a classifier",
        len(exam.windows),
        recognised(exam.generated),
        {
            "real": recognised([window.groove for window in exam.windows]),
            "no style requested": recognised(exam.generate(exam.windows, style=None)),
        },
        target="near real",
        form=".1%",
    )


def recognition(exam: Exam) -> Iterator[Score]:
    heard = [verbs.recognise_style(exam.drummer, window.groove) for window in exam.windows]
    [(commonest, _)] = Counter(window.style for window in exam.windows).most_common(1)
    yield Score(
        "Style of two real bars, recognised by the model",
        len(heard),
        _right(exam, heard),
        {f"always {commonest}": _right(exam, [commonest] * len(heard))},
        published="Flexible Grids' classifier 54.0%",
        form=".1%",
    )
