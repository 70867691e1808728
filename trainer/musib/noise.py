"""How far apart the divergences put two sets of real music."""

from collections.abc import Sequence

import numpy as np

from livegroove.rhythm.hits import Ints
from livegroove.trainer.musib.encoding import GAP, Encoding
from livegroove.trainer.musib.metrics import DIVERGENCES, binned, divergence, features
from livegroove.trainer.musib.protocol import Contexts
from livegroove.trainer.musib.report import Row
from livegroove.trainer.scores.metrics import Estimate

DRAWS = 200


def other_songs(
    encoding: Encoding, scored: Contexts, others: Contexts, as_published: bool = False
) -> Row:
    """Against as many contexts again, of whole songs drawn from `others`."""
    rng = np.random.default_rng(0)
    names, song = np.unique(others.songs, return_inverse=True)
    count = len(scored.songs)
    draws = [
        np.argsort(rng.permutation(len(names))[song], kind="stable")[:count] for _ in range(DRAWS)
    ]
    ours, theirs = _bins(encoding, scored), _bins(encoding, others)
    scores = {
        name: _spread(
            [
                divergence(ours[name], theirs[name][each], as_published=as_published)
                for each in draws
            ]
        )
        for name in DIVERGENCES
    }
    return Row("Real, other songs", scores)


def same_songs(encoding: Encoding, scored: Contexts) -> Row:
    """Between two independent draws from these very contexts: the noise of the histogram alone."""
    count = len(scored.songs)
    draws = np.random.default_rng(0).integers(count, size=(DRAWS, 2, count))
    scores = {
        name: _spread([divergence(*bins[pair]) for pair in draws])
        for name, bins in _bins(encoding, scored).items()
    }
    return Row("Real, same songs", scores)


def _bins(encoding: Encoding, contexts: Contexts) -> dict[str, Ints]:
    found = features(encoding, contexts.around, contexts.tokens[:, GAP])
    return {name: binned(values) for name, values in found.items()}


def _spread(draws: Sequence[float]) -> Estimate:
    return Estimate(*np.percentile(draws, [50, 2.5, 97.5]).tolist())
