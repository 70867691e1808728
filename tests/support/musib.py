"""Made-up tunes, and sizes at which MUSIB's designs cost next to nothing."""

import numpy as np

from tests.support.midi_files import midi, note

_LATENT = {"vae_width": 8, "latent": 8, "width": 8}
TINY = {
    "Anticipation-RNN": {"width": 16},
    "InpaintNet": _LATENT,
    "SketchNet": _LATENT,
    "VLI": {"width": 16, "layers": 2, "heads": 2, "inner": 16, "embedding": 4},
}


def tune(seed, bars=18, up=0, length=1.5, channel=0):
    """Two notes a bar."""
    pitches = np.random.default_rng(seed).integers(60, 72, 2 * bars) + up
    return [e for i, p in enumerate(pitches.tolist()) for e in note(2 * i, p, 90, length, channel)]


def write_tunes(folder, count):
    folder.mkdir(exist_ok=True)
    for seed in range(count):
        (folder / f"{seed}.mid").write_bytes(midi(tune(seed)))
