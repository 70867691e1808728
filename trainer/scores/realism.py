"""Whether gradient-boosted trees can tell the model's playing from a drummer's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.errors import LivegrooveError
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats, Hits
from livegroove.trainer.scores.exam import Exam
from livegroove.trainer.scores.metrics import Estimate, auc, bootstrap
from livegroove.trainer.scores.results import Result, Score, Tell
from livegroove.trainer.scores.traits import traits
from livegroove.trainer.scores.windows import Window, as_recorded, loudest, written

FOLDS = 5
TARGET = "0.70 or less"


class Discriminator:
    """Groove i stands in for window i. Trees judge only files that they did not learn from."""

    def __init__(self, windows: Sequence[Window], grooves: Sequence[Groove]) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.model_selection import GroupKFold

        self.files = [window.file for window in windows]
        if len(set(self.files)) < FOLDS:
            raise LivegrooveError(f"Realism needs windows from {FOLDS} files; raise --limit.")
        found = traits([*(window.groove for window in windows), *grooves])
        self.names = list(found)
        # (real or ours, windows, statistics)
        self.values = np.column_stack(list(found.values())).reshape(2, len(windows), -1)
        self.folds = []
        for learn, judge in GroupKFold(FOLDS).split(self.files, groups=self.files):
            trees = HistGradientBoostingClassifier(
                max_leaf_nodes=15,
                max_features=0.3,
                max_bins=63,
                early_stopping=False,
                random_state=0,
            )
            trees.fit(_rows(self.values[:, learn]), np.repeat([0, 1], len(learn)))
            self.folds.append((trees, judge))

    def auc(self) -> Estimate:
        return bootstrap(self.files, partial(auc, self._suspicion(self.values)))

    def tells(self, verb: str, count: int) -> list[Tell]:
        """The statistics that the trees would miss most."""
        once = np.ones(len(self.files))
        whole = auc(self._suspicion(self.values), once)
        rng = np.random.default_rng(0)
        tells = []
        for i, name in enumerate(self.names):
            values = self.values[..., i]
            if np.isnan(values).all(axis=1).any():
                continue
            shuffled = self.values.copy()
            shuffled[..., i] = rng.permutation(values.ravel()).reshape(2, -1)
            lost = whole - auc(self._suspicion(shuffled), once)
            alone = auc(np.nan_to_num(values, nan=float(np.nanmedian(values))), once)
            real, ours = ((float(np.nanmean(side)), float(np.nanstd(side))) for side in values)
            tells.append(Tell(verb, name, *real, *ours, max(alone, 1 - alone), lost))
        return sorted(tells, key=lambda tell: (-tell.auc_lost, -tell.auc_alone))[:count]

    def _suspicion(self, values: Floats) -> Floats:
        suspicion = np.empty(values.shape[:2])
        for trees, judge in self.folds:
            suspicion[:, judge] = trees.decision_function(_rows(values[:, judge])).reshape(2, -1)
        return suspicion


def _rows(values: Floats) -> Floats:
    """A missing statistic lies below every real one, so that a whole column may be missing."""
    return np.nan_to_num(np.concatenate(values), nan=-1000)


def humanize_realism(exam: Exam) -> Iterator[Result]:
    parts = [w.groove.with_hits(written(loudest(w.groove.hits))) for w in exam.windows]
    ours = [
        as_recorded(verbs.humanize(exam.drummer, part, Manner(seed=seed)).groove)
        for seed, part in enumerate(parts)
    ]
    return _realism(exam, "humanize", ours, "random timing and velocity", jittered(exam.windows))


def generate_realism(exam: Exam) -> Iterator[Result]:
    others = stand_ins(exam.windows, exam.training)
    return _realism(exam, "generate", exam.generated, "real windows of the training split", others)


def later_realism(exam: Exam) -> Iterator[Result]:
    """Once it is keeping a groove, where the real windows have their share of fills."""
    longer = [replace(w, groove=w.groove.then(w.groove).then(w.groove)) for w in exam.windows]
    ours = [groove.excerpt(4, 6) for groove in exam.generate(longer)]
    others = stand_ins(exam.windows, exam.training)
    verb = "generate, bars 5-6"
    return _realism(exam, verb, ours, "real windows of the training split", others)


def _realism(
    exam: Exam, verb: str, ours: list[Groove], baseline: str, rivals: list[Groove]
) -> Iterator[Result]:
    judge = Discriminator(exam.windows, ours)
    baselines = {baseline: Discriminator(exam.windows, rivals).auc()}
    yield Score(f"Told from a drummer, {verb}, AUC", len(ours), judge.auc(), baselines, "", TARGET)
    if exam.tells:
        yield from judge.tells(verb, exam.tells)


def jittered(windows: Sequence[Window]) -> list[Groove]:
    """What a sequencer's humanize does: each hit draws its own offset and velocity."""
    real = Hits.join(*(loudest(window.groove.hits) for window in windows))
    offset_beats = real.beat - written(real).beat
    rng = np.random.default_rng(0)
    grooves = []
    for window in windows:
        part = written(loudest(window.groove.hits))
        beat = part.beat + rng.choice(offset_beats, len(part))
        hits = replace(part, beat=beat, velocity=rng.choice(real.velocity, len(part)))
        grooves.append(as_recorded(window.groove.with_hits(hits)))
    return grooves


def stand_ins(windows: Sequence[Window], others: Sequence[Window]) -> list[Groove]:
    """Other real playing, near in style and tempo: what a perfect generator would score."""
    styles = np.array([other.style for other in others])
    log_bpm = np.log([other.groove.bars[0].bpm for other in others])
    rng = np.random.default_rng(0)
    grooves = []
    for window in windows:
        tempo_gap = (log_bpm - np.log(window.groove.bars[0].bpm)) / 0.1
        chance = np.exp(-(tempo_gap**2) / 2) * np.where(styles == window.style, 1, 1e-6)
        grooves.append(others[rng.choice(len(others), p=chance / chance.sum())].groove)
    return grooves
