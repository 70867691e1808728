"""Training a design on a songbook, with MUSIB's early stopping."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from livegroove.rhythm.hits import Ints
from livegroove.trainer.fit import Schedule, fit
from livegroove.trainer.musib import protocol
from livegroove.trainer.musib.design import Design
from livegroove.trainer.musib.encoding import BARS, GAP, GAP_BARS
from livegroove.trainer.musib.latent_rnn import LatentDesign
from livegroove.trainer.musib.recipes import DESIGNS, Recipe
from livegroove.trainer.musib.songs import Songbook
from livegroove.trainer.scores.windows import spread

PATIENCE = 5
VALIDATIONS = 10  # in a run, or one an epoch if that is more
EPOCH_UPDATES = 2125  # MUSIB's on the chorales: 136 songs, 1,000 times each, 64 at a time
VALIDATION_CONTEXTS = 128


@dataclass(frozen=True)
class Training:
    folder: Path  # for the checkpoints
    seed: int = 0
    longer: float = 1
    as_published: bool = False  # transposing validation and not training, and validating with leaks
    device: torch.device | str = "cpu"

    def train_all(self, recipes: dict[str, Recipe], book: Songbook) -> dict[str, Design]:
        return {name: self.train(name, recipe, book) for name, recipe in recipes.items()}

    def train(self, name: str, recipe: Recipe, book: Songbook) -> Design:
        """The design at its best on validation. Once trained, it is only read back."""
        torch.manual_seed(self.seed)
        design = DESIGNS[name](book.encoding, **recipe.sizes).to(self.device)
        held_out = self._validation(book)
        nll = protocol.published_nll if self.as_published else protocol.leak_free_nll

        def draw(count: int, bars: int, rng: np.random.Generator) -> Tensor:
            tokens = random_excerpts(book, count, bars, rng)
            if self.as_published:
                return design.tensor(design.as_published(tokens))
            return design.tensor(book.encoding.transposed(tokens, rng))

        def stage(
            module: nn.Module,
            updates: int,
            loss: Callable[[np.random.Generator], Tensor],
            validate: Callable[[], float],
        ) -> None:
            updates = ceil(updates * self.longer)
            schedule = Schedule(
                updates,
                recipe.rate,
                weight_decay=0.05 if recipe.muon else 0.01,
                seed=self.seed,
                muon=recipe.muon,
                clip=1.0,
                check_every=min(ceil(updates / VALIDATIONS), EPOCH_UPDATES),
                patience=PATIENCE,
            )
            part = name if module is design else f"{name}-VAE"
            checkpoint = self.folder / book.name / f"{part}-{self._mark(recipe, book)}.pt"
            fit(module, loss, schedule, checkpoint, validate)

        if isinstance(design, LatentDesign):
            vae, bars = design.vae, design.tensor(held_out[:, GAP]).flatten(0, 1)
            stage(
                vae,
                recipe.vae_updates,
                lambda rng: vae.loss(draw(recipe.batch * GAP_BARS, 1, rng)[:, 0], rng),
                lambda: float(vae.loss(bars, np.random.default_rng(self.seed))),
            )
            vae.freeze()
        stage(
            design,
            recipe.updates,
            lambda rng: design.loss(draw(recipe.batch, BARS, rng), rng),
            lambda: float(nll(design, held_out, self.seed).mean()),
        )
        return design

    def _validation(self, book: Songbook) -> Ints:
        songs = book.splits["validation"]
        if self.as_published:
            return protocol.first_contexts(songs, self.seed).tokens
        return np.array(spread(list(protocol.every_context(songs).tokens), VALIDATION_CONTEXTS))

    def _mark(self, recipe: Recipe, book: Songbook) -> str:
        """So that other songs or other sizes never resume from this checkpoint."""
        mark = zlib.crc32(repr((recipe, self.as_published)).encode())
        for song in book.splits["train"]:
            mark = zlib.crc32(song.voices.astype("<i2").tobytes(), mark)
        return f"{mark:08x}"


def random_excerpts(book: Songbook, count: int, bars: int, rng: np.random.Generator) -> Ints:
    """(count, bars, steps), each from a random place in a random voice of a training song.

    Every melody is as likely, as in MUSIB. A drum take runs from 16 bars to many hundreds, so it
    counts by its length, as it does in the test.
    """
    songs = book.splits["train"]
    odds = np.array([1 if book.encoding.pitched else song.bars for song in songs])
    excerpts = []
    for index in rng.choice(len(songs), count, p=odds / odds.sum()):
        voices = songs[index].voices
        start = rng.integers(voices.shape[1] - bars + 1)
        excerpts.append(voices[rng.integers(len(voices)), start : start + bars])
    return np.array(excerpts)


def size_of(design: nn.Module) -> int:
    return sum(parameter.numel() for parameter in design.parameters())
