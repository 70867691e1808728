"""Training the classifiers of drummer and genre: the paper's perceptrons, and our own."""

import io
import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import Tensor, nn
from torch.nn import functional as F

from livegroove.files.atomic import write_atomically
from livegroove.rhythm.drums import ARTICULATIONS
from livegroove.rhythm.hits import Floats, Ints
from livegroove.trainer.fit import Schedule, fit
from livegroove.trainer.precision import quickly
from livegroove.trainer.representations.classifiers import Pooled, disguised, perceptron
from livegroove.trainer.representations.corpus import Corpus, Split
from livegroove.trainer.representations.forms import GRIDS, Grid
from livegroove.trainer.representations.layers import count_weights, stretched
from livegroove.trainer.representations.touch import by_piece, statistics

TASKS = ("drummer", "genre")
PERCEPTRON = "Perceptron"
BATCH = 64
AT_ONCE = 256


class Budget(NamedTuple):
    hidden: int  # of a perceptron
    perceptron: Schedule
    width: int  # of a pooled network
    pooled: Schedule
    rounds: int  # of boosting

    def stretched(self, longer: float, seed: int) -> "Budget":
        return self._replace(
            perceptron=stretched(self.perceptron, longer, seed),
            pooled=stretched(self.pooled, longer, seed),
            rounds=math.ceil(self.rounds * longer),
        )


SMALL = Budget(
    128,
    Schedule(1500, 1e-3, 0.01, muon=False, check_every=100, patience=4),
    96,
    Schedule(1200, 5e-3, 0.1),
    60,
)
FULL = Budget(
    512,
    Schedule(20_000, 1e-3, 0.01, muon=False, patience=10),
    256,
    Schedule(10_000, 3e-3, 0.1),
    300,
)


class Chances(NamedTuple):
    """Each is (windows, classes), and highest at the class that is named."""

    validation: Floats
    test: Floats


@dataclass(frozen=True)
class Opinion:
    classifier: str
    sees: str
    sizes: dict[str, str]  # by task
    chances: dict[str, Chances]  # by task


@dataclass(frozen=True)
class School:
    corpus: Corpus
    budget: Budget
    folder: Path
    device: torch.device

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        return {task: sorted(set(self.corpus.train.labels[task])) for task in TASKS}

    def answers(self, split: Split, task: str) -> Ints:
        """A label that training never saw is -1, which no classifier gives."""
        numbers = {name: number for number, name in enumerate(self.classes[task])}
        return np.array([numbers.get(name, -1) for name in split.labels[task]])

    def opinions(self) -> Iterator[Opinion]:
        yield from map(self._perceptrons, GRIDS)

        @cache
        def cells(split: Split, articulated: bool = True) -> Floats:
            grooves = [window.groove for window in split.windows]
            if not articulated:
                plain = (replace(g.hits, piece=g.hits.drum * ARTICULATIONS) for g in grooves)
                grooves = [g.with_hits(hits) for g, hits in zip(grooves, plain, strict=True)]
            return np.stack([by_piece(groove) for groove in grooves])

        yield self._pooled("pooled-plain", "Flexible 16", partial(cells, articulated=False))
        sees = "Flexible 16 with articulation"
        yield (network := self._pooled("pooled", sees, cells))
        yield (trees := self._trees(sees, cells))
        summed = {
            task: Chances(*map(np.add, network.chances[task], trees.chances[task]))
            for task in TASKS
        }
        yield Opinion("Network and trees", sees, dict.fromkeys(TASKS, "both"), summed)

    @cached_property
    def _odds(self) -> Floats:
        """Of each training window. A long performance says less than as many short ones."""
        files = [window.file for window in self.corpus.train.windows]
        _, file, windows = np.unique(files, return_inverse=True, return_counts=True)
        odds = windows[file] ** -0.5
        return np.asarray(odds / odds.sum())

    def _perceptrons(self, grid: Grid) -> Opinion:
        trained = {task: self._perceptron(grid, task) for task in TASKS}
        chances = {
            task: Chances(*(self._run(network, each.encoded(grid)) for each in self._held_out))
            for task, network in trained.items()
        }
        sizes = {task: f"{count_weights(network):,} weights" for task, network in trained.items()}
        return Opinion(PERCEPTRON, grid.name, sizes, chances)

    def _perceptron(self, grid: Grid, task: str) -> nn.Module:
        train, validation = self.corpus.train, self.corpus.validation
        answers, expected = self.answers(train, task), self.answers(validation, task)
        torch.manual_seed(self.budget.perceptron.seed)
        network = perceptron(int(np.prod(grid.shape)), self.budget.hidden, len(self.classes[task]))

        def loss(rng: np.random.Generator) -> Tensor:
            batch = rng.integers(len(answers), size=BATCH)
            logits = network(self._tensor(train.encoded(grid)[batch]))
            return F.cross_entropy(logits, self._tensor(answers[batch]))

        def mistakes() -> float:
            return float(
                np.mean(self._run(network, validation.encoded(grid)).argmax(1) != expected)
            )

        checkpoint = self.folder / f"{task}-{grid.name.lower().replace(' ', '-')}.pt"
        fit(network.to(self.device), loss, self.budget.perceptron, checkpoint, mistakes)
        return network

    def _pooled(self, name: str, sees: str, cells: Callable[[Split], Floats]) -> Opinion:
        """One network learns both tasks."""
        counts = [len(self.classes[task]) for task in TASKS]
        answers = np.stack([self.answers(self.corpus.train, task) for task in TASKS])
        torch.manual_seed(self.budget.pooled.seed)
        network = Pooled(self.budget.width, sum(counts))

        def loss(rng: np.random.Generator) -> Tensor:
            batch = rng.choice(len(self._odds), BATCH, p=self._odds)
            with quickly(self.device):
                logits = network(disguised(self._tensor(cells(self.corpus.train)[batch])))
            pairs = zip(
                logits.float().split(counts, 1), self._tensor(answers[:, batch]), strict=True
            )
            drummer, genre = (F.cross_entropy(*pair, label_smoothing=0.1) for pair in pairs)
            return drummer + genre / 2

        fit(network.to(self.device), loss, self.budget.pooled, self.folder / f"{name}.pt")
        logits = [self._tensor(self._run(network, cells(each))) for each in self._held_out]
        chances = {
            task: Chances(*(each.split(counts, 1)[i].softmax(1).cpu().numpy() for each in logits))
            for i, task in enumerate(TASKS)
        }
        sizes = dict.fromkeys(TASKS, f"{count_weights(network):,} weights")
        return Opinion("Pooled network", sees, sizes, chances)

    def _trees(self, sees: str, cells: Callable[[Split], Floats]) -> Opinion:
        """Trees could only be stored as a pickle, so their verdicts are their checkpoint."""

        @cache
        def table(split: Split) -> Floats:
            return statistics([window.groove for window in split.windows], cells(split))

        judged = zlib.crc32(np.concatenate([cells(each) for each in self._held_out]).tobytes())
        chances = {}
        for task in TASKS:
            path = self.folder / f"{task}-trees-{judged:08x}.npz"
            if not path.exists():
                trees = HistGradientBoostingClassifier(
                    learning_rate=0.15,
                    max_iter=self.budget.rounds,
                    max_leaf_nodes=12,
                    min_samples_leaf=30,
                    l2_regularization=3,
                    max_features=0.15,
                    max_bins=31,
                    early_stopping=False,
                    random_state=self.budget.pooled.seed,
                )
                train = self.corpus.train
                weights = self._odds / self._odds.mean()
                # Windows overlap by half, so every other one holds nearly all the playing.
                trees.fit(table(train)[::2], self.answers(train, task)[::2], weights[::2])
                placed = np.eye(len(self.classes[task]))[trees.classes_]
                saved = io.BytesIO()
                np.savez(saved, *(trees.predict_proba(table(s)) @ placed for s in self._held_out))
                write_atomically(path, saved.getvalue())
            with np.load(path) as verdicts:
                chances[task] = Chances(*verdicts.values())
        sizes = {task: f"{self.budget.rounds * len(self.classes[task]):,} trees" for task in TASKS}
        return Opinion("Boosted trees", sees, sizes, chances)

    @property
    def _held_out(self) -> tuple[Split, Split]:
        return self.corpus.validation, self.corpus.test

    def _tensor(self, array: Floats | Ints) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    @torch.no_grad()
    def _run(self, network: nn.Module, inputs: Floats) -> Floats:
        logits = [network(some) for some in self._tensor(inputs).split(AT_ONCE)]
        return torch.cat(logits).cpu().numpy()
