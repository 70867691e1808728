"""Which contexts a design is given, and what it is shown of them: with MUSIB's leaks or none."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from livegroove.rhythm.hits import Floats, Ints
from livegroove.trainer.musib.design import Decoding, Design
from livegroove.trainer.musib.encoding import AROUND, BARS, MELODY
from livegroove.trainer.musib.songs import Song

BATCH = 128  # contexts scored at once

# The bars around the gap that each baseline copies into it
COPIES = {
    "Repeat bars 3-6": [2, 3, 4, 5],
    "Copy bars 15, 16, 1, 2": [10, 11, 0, 1],  # eight bars away, as in a part played twice
}


class Contexts(NamedTuple):
    songs: list[str]
    tokens: Ints  # (contexts, 16, steps)

    @property
    def around(self) -> Ints:
        return self.tokens[:, AROUND]

    def __str__(self) -> str:
        return f"{len(self.songs):,} contexts from {len(set(self.songs)):,} songs"


def every_context(songs: Sequence[Song]) -> Contexts:
    """As MUSIB counts them, which leaves out each voice's last sixteen bars."""
    found = [
        (song.name, voice[start : start + BARS])
        for song in songs
        for voice in song.voices
        for start in range(song.bars - BARS)
    ]
    return Contexts([name for name, _ in found], np.array([tokens for _, tokens in found]))


def first_contexts(songs: Sequence[Song], seed: int) -> Contexts:
    """What MUSIB scores: the start of each first voice, in a random key."""
    tokens = np.array([song.voices[0, :BARS] for song in songs])
    rng = np.random.default_rng(seed)
    return Contexts([song.name for song in songs], MELODY.transposed(tokens, rng))


def leak_free_gaps(design: Design, contexts: Ints, decoding: Decoding, seed: int) -> Ints:
    return _in_batches(design, lambda each: design.fill(each, decoding), contexts[:, AROUND], seed)


def published_gaps(design: Design, contexts: Ints, seed: int) -> Ints:
    return _in_batches(design, design.published_fill, design.as_published(contexts), seed)


def leak_free_nll(design: Design, contexts: Ints, seed: int) -> Floats:
    return _in_batches(design, design.nll, contexts, seed)


def published_nll(design: Design, contexts: Ints, seed: int) -> Floats:
    return _in_batches(design, design.published_nll, design.as_published(contexts), seed)


@torch.no_grad()
def _in_batches(
    design: Design, ask: Callable[[Tensor], Tensor], tokens: Ints, seed: int
) -> np.ndarray:
    torch.manual_seed(seed)
    return torch.cat([ask(batch) for batch in design.tensor(tokens).split(BATCH)]).cpu().numpy()
