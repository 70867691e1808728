"""Training a model further, on one drummer's bars and on its own rehearsal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from time import monotonic

import numpy as np
import torch
from torch import Tensor, nn

from livegroove.drummer.model import NO_STYLE, ModelFile, load_drummer
from livegroove.drummer.prior import ANY_GROOVE
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats
from livegroove.trainer.adapting.rehearsal import Habits, rehearsal
from livegroove.trainer.dataset import Performance
from livegroove.trainer.examples import Batch, Examples
from livegroove.trainer.fit import Schedule, fit
from livegroove.trainer.losses import total_loss
from livegroove.trainer.network import Network
from livegroove.trainer.runtime import load_network
from livegroove.trainer.sources import sources

OWN_ODDS = 20  # of the drummer's characters against all the others, where no style is named
HEAVIEST = 60_000  # a model file holds weights in 16 bits


@dataclass(frozen=True)
class Lesson:
    rate: float = 1e-3
    steps: int = 512  # an update
    updates_a_bar: float = 2.0  # any more, and it learns the takes by heart
    fewest_updates: int = 300
    rehearsed: float = 0.35  # the share of updates
    grooves: int = 300  # to rehearse, with a fill for each
    composing_share: float = 0.1  # of the time, at most, to make them in
    muon: bool = True


class Repertoire(Examples):
    """Examples in the performances' own metres only, and in given characters."""

    def __init__(self, cast: Sequence[tuple[Performance, int]]) -> None:
        super().__init__([played for played, _ in cast])
        self.sources = [replace(sources([played])[0], character=who) for played, who in cast]
        self.odds = {
            meter: np.cumsum([each.weight * (each.bar.meter == meter) for each in self.sources])
            for meter in dict.fromkeys(each.bar.meter for each in self.sources)
        }

    def draw(self, rng: np.random.Generator, steps: int) -> Batch:
        shares = np.array([odds[-1] for odds in self.odds.values()])
        meter = list(self.odds)[rng.choice(len(shares), p=shares / shares.sum())]
        return self.batch(rng, steps, meter)


def learn(
    base: Path,
    passages: Sequence[Groove],
    lesson: Lesson,
    device: torch.device,
    seed: int = 0,
    limit_s: float = float("inf"),
    watch: Callable[[float], None] | None = None,
    checkpoint: Path | None = None,
) -> Network:
    """The base model, taught to play like these passages. `watch` and `checkpoint` are `fit`'s."""
    start_s = monotonic()
    network, model = load_network(ModelFile(base)), load_drummer(base)
    first = network.sizes.characters
    own = Repertoire(
        [(Performance("", "", "", False, each), first + i) for i, each in enumerate(passages)]
    )
    _add_characters(network, own.characters())
    network.to(device)

    cast = []
    for played in islice(rehearsal(model, Habits.of(passages, model), seed), 2 * lesson.grooves):
        cast.append(played)
        if watch:
            watch(0.0)
        if len(cast) >= 20 and monotonic() - start_s > lesson.composing_share * limit_s:
            break
    rehearsed = Repertoire(cast)

    def loss(rng: np.random.Generator) -> Tensor:
        examples = rehearsed if rng.random() < lesson.rehearsed else own
        return total_loss(network, examples.draw(rng, lesson.steps))

    bars = sum(len(each.bars) for each in passages)
    updates = max(lesson.fewest_updates, round(lesson.updates_a_bar * bars))
    left_s = max(limit_s - (monotonic() - start_s), limit_s / 2)
    schedule = Schedule(updates, lesson.rate, 0.0, seed, muon=lesson.muon, limit_s=left_s)
    # The latent stays as it is, so that vary and morph reconstruct as before.
    playing = {name: part for name, part in network.named_children() if name != "latent"}
    fit(nn.ModuleDict(playing), loss, schedule, checkpoint, watch=watch)
    return network


def _add_characters(network: Network, about: Floats) -> None:
    """The drummer's own, of no style. Where none is named they are drawn, plain beats or not."""
    prior = network.prior
    styles, _, _, weight, plain = prior.about.T
    others = float((weight * plain**3)[styles != NO_STYLE].sum())
    shares = about[:, 3] * (about[:, 4] + ANY_GROOVE)
    about[:, 3] = (OWN_ODDS * max(others, 1) * shares / shares.sum()).clip(max=HEAVIEST)
    about[:, 4] = 1
    prior.about = torch.cat([prior.about, torch.from_numpy(about).float()])
    blank = prior.table.new_zeros(len(about), prior.table.shape[1])
    prior.table = nn.Parameter(torch.cat([prior.table.detach(), blank]))
    network.sizes = replace(network.sizes, characters=len(prior.table))
