"""Trains a model from nothing on the Groove MIDI Dataset's training split."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from livegroove.trainer.dataset import Performance
from livegroove.trainer.examples import Examples
from livegroove.trainer.fit import Schedule, fit
from livegroove.trainer.losses import total_loss
from livegroove.trainer.network import Network, Sizes
from livegroove.trainer.precision import quickly


@dataclass(frozen=True)
class Recipe:
    """The shipped model's."""

    sizes: Sizes = field(default_factory=Sizes)
    latent: Schedule = Schedule(updates=2500, rate=2e-3, weight_decay=0.02)
    latent_beats: int = 512  # an update
    beta: float = 0.05  # the weight of the latent's divergence from its prior
    playing: Schedule = Schedule(updates=20_000, rate=3e-3, weight_decay=0.1)
    playing_steps: int = 1024  # an update
    seed: int = 0


def train(
    performances: Sequence[Performance], recipe: Recipe, runs: Path, device: torch.device
) -> Network:
    """First the latent, and then the listener and player. Run again, it carries on."""
    torch.manual_seed(recipe.seed)
    examples = Examples(performances)
    characters = torch.from_numpy(examples.characters())
    network = Network(replace(recipe.sizes, characters=len(characters))).to(device)
    network.prior.about.copy_(characters)

    def latent_loss(rng: np.random.Generator) -> Tensor:
        beats = torch.from_numpy(examples.beats(rng, recipe.latent_beats))
        with quickly(device):
            return network.latent.loss(beats.to(device), recipe.beta)

    def playing_loss(rng: np.random.Generator) -> Tensor:
        return total_loss(network, examples.batch(rng, recipe.playing_steps))

    playing = nn.ModuleDict(
        {name: part for name, part in network.named_children() if name != "latent"}
    )
    run = runs / _run_name(performances, recipe)
    fit(network.latent, latent_loss, recipe.latent._replace(seed=recipe.seed), run / "latent.pt")
    fit(playing, playing_loss, recipe.playing._replace(seed=recipe.seed), run / "playing.pt")
    return network


def _run_name(performances: Sequence[Performance], recipe: Recipe) -> str:
    """So that a run never carries on from the checkpoints of a different one."""
    what = json.dumps([asdict(recipe), [played.name for played in performances]])
    return hashlib.sha256(what.encode()).hexdigest()[:10]
