"""The size of each design, and how long it trains."""

from typing import Any, NamedTuple

from livegroove.trainer.musib.anticipation import AnticipationRNN
from livegroove.trainer.musib.design import Design
from livegroove.trainer.musib.latent_rnn import InpaintNet, SketchNet
from livegroove.trainer.musib.vli import VLI

DESIGNS: dict[str, type[Design]] = {
    "Anticipation-RNN": AnticipationRNN,
    "InpaintNet": InpaintNet,
    "SketchNet": SketchNet,
    "VLI": VLI,
}


class Recipe(NamedTuple):
    sizes: dict[str, Any]  # for the design's constructor, whose defaults are MUSIB's
    updates: int
    batch: int  # contexts; a VAE takes as many bars as their gaps hold
    vae_updates: int = 0
    rate: float = 0.008
    muon: bool = True


_LATENT = {"vae_width": 64, "latent": 48, "width": 48, "embedding": 24, "dropout": 0.0}
_VLI = {"width": 64, "layers": 3, "heads": 4, "inner": 128, "embedding": 24, "dropout": 0.0}

MELODIES = {
    "Anticipation-RNN": Recipe({"width": 64, "dropout": 0.0}, 2400, 16),
    "InpaintNet": Recipe(_LATENT, 900, 32, 700),
    "SketchNet": Recipe(_LATENT, 900, 32, 700),
    "VLI": Recipe(_VLI, 3000, 8),
}

# No published figure is to be matched here, so each design gets what helps it.
_FOR_DRUMS: dict[str, dict[str, Any]] = {
    "Anticipation-RNN": {"metronome": True},
    "InpaintNet": {"forcing": 0.0},
    "SketchNet": {"forcing": 0.0},
}
DRUMS = {
    "Anticipation-RNN": Recipe({"width": 96, "dropout": 0.0, "metronome": True}, 1500, 16),
    "InpaintNet": Recipe(_LATENT | {"width": 64, "forcing": 0.0}, 1000, 32, 600),
    "SketchNet": Recipe(_LATENT | {"forcing": 0.0}, 800, 32, 500),
    "VLI": Recipe(_VLI, 2500, 8),
}

# Early stopping, and not the count of updates, is meant to end these.
FULL = dict.fromkeys(DESIGNS, Recipe({}, 100_000, 64, 100_000, rate=1e-4, muon=False))
FULL_DRUMS = {name: FULL[name]._replace(sizes=_FOR_DRUMS.get(name, {})) for name in DESIGNS}
