"""Training the paper's nine VAEs under one budget, and playing through them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from livegroove.rhythm.hits import Hits, Ints
from livegroove.trainer.fit import Schedule, fit
from livegroove.trainer.precision import quickly
from livegroove.trainer.representations.corpus import Corpus, Split
from livegroove.trainer.representations.forms import FORMS, GRIDS, Form, Grid
from livegroove.trainer.representations.layers import stretched
from livegroove.trainer.representations.vaes import Choice, Convolutional, Recurrent, Sizes, Vae
from livegroove.trainer.scores.metrics import Share, onset_f1
from livegroove.trainer.scores.windows import Window, spread

THRESHOLDS = (0.5, 0.4, 0.3, 0.2, 0.1)
THRESHOLD_WINDOWS = 256
LENGTH_BANDS = 4
AT_ONCE = 256


class Budget(NamedTuple):
    """Every VAE gets these widths, and the same batches in the same order."""

    sizes: Sizes
    batch: int
    schedule: Schedule

    def stretched(self, longer: float, seed: int) -> "Budget":
        return self._replace(schedule=stretched(self.schedule, longer, seed))


SMALL = Budget(Sizes(96, 64, 96, 160), 64, Schedule(1000, 1e-2, 0.01, clip=50))
FULL = Budget(
    Sizes(512, 256, 256, 632), 256, Schedule(20_000, 1e-3, 0, muon=False, check_every=1000)
)


@dataclass(frozen=True)
class Rival:
    kind: str
    form: Form
    vae: Vae
    device: torch.device

    @property
    def slug(self) -> str:
        return f"{self.kind} {self.form.name}".lower().replace(" ", "-")

    @torch.no_grad()
    def latents(self, windows: list[Window]) -> Tensor:
        encoded = torch.from_numpy(np.stack([self.form.encode(each.groove) for each in windows]))
        return torch.cat([self.vae.mean(some.to(self.device)) for some in encoded.split(AT_ONCE)])

    @torch.no_grad()
    def play(self, latents: Tensor, choice: Choice) -> list[Hits]:
        written = torch.cat([self.vae.decode(some, choice) for some in latents.split(AT_ONCE)])
        return [self.form.decode(window) for window in written.cpu().numpy()]

    def best_choice(self, validation: Split) -> Choice:
        """A fine grid that doubts a hit's step gives no step an even chance, and at 0.5 is mute."""
        if not isinstance(self.form, Grid):
            return Choice()
        windows = spread(validation.windows, THRESHOLD_WINDOWS)
        latents = self.latents(windows)

        def f1(choice: Choice) -> float:
            shares = map(onset_f1, (each.groove for each in windows), self.play(latents, choice))
            return Share(*np.sum(list(shares), axis=0)).value

        return max(map(Choice, THRESHOLDS), key=f1)

    def sample(self, like: list[Window], count: int, seed: int) -> list[Hits]:
        """New windows. So low a beta leaves the latents far from N(0, 1), so they are drawn from
        the Gaussian that those windows' latents have."""
        latents = self.latents(like).cpu()
        generator = torch.Generator().manual_seed(seed)
        mixture = torch.randn(count, len(latents), generator=generator) / len(latents) ** 0.5
        drawn = latents.mean(dim=0) + mixture @ (latents - latents.mean(dim=0))
        return self.play(drawn.to(self.device), Choice(generator=generator))


def train_rivals(
    corpus: Corpus, budget: Budget, folder: Path, device: torch.device
) -> Iterator[Rival]:
    """One that has finished is only loaded, and the training split is then never read."""

    @cache
    def hit_counts() -> Ints:
        return np.array([len(window.groove.hits) for window in corpus.train.windows])

    def loss(rival: Rival, rng: np.random.Generator) -> Tensor:
        # A batch is about equally busy throughout, which halves the padding of event lists.
        drawn = rng.integers(len(hit_counts()), size=LENGTH_BANDS * budget.batch)
        bands = drawn[hit_counts()[drawn].argsort(kind="stable")].reshape(LENGTH_BANDS, -1)
        batch = torch.from_numpy(corpus.train.encoded(rival.form)[rng.choice(bands)])
        with quickly(device):
            return rival.vae.loss(batch.to(device))

    designs: list[tuple[str, Form, Callable[[Sizes], Vae]]] = [
        *(("Recurrent", form, partial(Recurrent, form)) for form in FORMS),
        *(("Convolutional", grid, partial(Convolutional, grid)) for grid in GRIDS),
    ]
    for kind, form, build in designs:
        torch.manual_seed(budget.schedule.seed)
        rival = Rival(kind, form, build(budget.sizes).to(device), device)
        fit(rival.vae, partial(loss, rival), budget.schedule, folder / f"{rival.slug}.pt")
        yield rival
