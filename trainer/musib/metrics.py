"""MUSIB's seven metrics. Gaps are (contexts, 4, steps), and a metric has one figure a context.

On drums an onset is a step on which anything is struck, its pitch is the set of drums, its
length is the wait for the next, and the nine drums stand for the twelve pitch classes.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from livegroove.rhythm.hits import Flags, Floats, Ints
from livegroove.trainer.musib.encoding import AROUND, DRUMS, GAP, Encoding
from livegroove.trainer.scores.metrics import Estimate, Share, bootstrap, pattern_f1, pooled

BINS = 100  # a hundredth wide; the last takes all above 0.99, which MUSIB throws away
NLL, HIT_F1 = "NLL", "Hit F1"
ACCURACIES = ("Position F1", "Pitch accuracy", "Rhythm accuracy")
DIVERGENCES = ("Silence", "Entropy", "Groove")


def f1(real: Flags, played: Flags) -> Floats:
    return np.array([pattern_f1(*pair).value for pair in zip(real, played, strict=True)])


def accuracies(encoding: Encoding, real: Ints, played: Ints) -> dict[str, Floats]:
    real, played = real.reshape(len(real), -1), played.reshape(len(real), -1)
    onsets = encoding.is_onset[real], encoding.is_onset[played]
    matched = np.logical_and(*onsets)

    def of_the_matched(same: Flags) -> Floats:
        return np.asarray((matched & same).sum(axis=1) / np.maximum(matched.sum(axis=1), 1))

    pitch = of_the_matched(real == played)
    rhythm = of_the_matched(encoding.lengths(real) == encoding.lengths(played))
    return dict(zip(ACCURACIES, (f1(*onsets), pitch, rhythm), strict=True))


def features(encoding: Encoding, around: Ints, gap: Ints) -> dict[str, Floats]:
    """What the divergences compare. Two are means over pairs of a gap bar and a bar around."""
    gap_onsets, around_onsets = encoding.is_onset[gap], encoding.is_onset[around]
    pairs = gap_onsets.any(axis=2, keepdims=True) & around_onsets[:, None].any(axis=3)

    def over_pairs(values: Floats) -> Floats:
        return np.asarray((values * pairs).sum(axis=(1, 2)) / pairs.sum(axis=(1, 2)).clip(1))

    silence = (gap == encoding.rest).mean(axis=(1, 2))
    unlike = np.abs(entropy(encoding, gap)[:, :, None] - entropy(encoding, around)[:, None])
    agreement = (gap_onsets[:, :, None] == around_onsets[:, None]).mean(axis=3)
    return dict(zip(DIVERGENCES, (silence, over_pairs(unlike), over_pairs(agreement)), strict=True))


def entropy(encoding: Encoding, bars: Ints) -> Floats:
    """Of each bar's onsets over the classes, in nats."""
    counts = encoding.classes[bars].sum(axis=-2)
    share = counts / counts.sum(axis=-1, keepdims=True).clip(1)
    return np.asarray(-(share * np.log(np.where(share, share, 1))).sum(axis=-1))


def binned(values: Floats) -> Ints:
    return np.asarray(np.floor(values * BINS + 1e-9).clip(0, BINS - 1), dtype=int)


def divergence(
    real_bins: Ints, played_bins: Ints, weight: Floats | None = None, as_published: bool = False
) -> float:
    """Jensen-Shannon's, in nats. As published, the last bin is lost and the rest not rescaled."""
    counts = np.array([np.bincount(bins, weight, BINS) for bins in (real_bins, played_bins)])
    shares = (counts / counts.sum(axis=1, keepdims=True))[:, : BINS - as_published]
    ratio = np.divide(shares, shares.mean(axis=0), out=np.ones_like(shares), where=shares > 0)
    return float((shares * np.log(ratio)).sum() / 2)


def mean(songs: Sequence[str], values: Floats) -> Estimate:
    return pooled(songs, [Share(value) for value in values.tolist()])


def hit_f1(real: Ints, played: Ints) -> Floats:
    """Of (sixteenth, drum)."""
    return f1(DRUMS.classes[real], DRUMS.classes[played])


def score(
    encoding: Encoding,
    songs: Sequence[str],
    contexts: Ints,
    played: Ints,
    as_published: bool = False,
) -> dict[str, Estimate]:
    """Every metric but the NLL, with intervals from redrawing whole songs."""
    real = contexts[:, GAP]
    each = {} if encoding.pitched else {HIT_F1: hit_f1(real, played)}
    each |= accuracies(encoding, real, played)
    scores = {name: mean(songs, values) for name, values in each.items()}
    theirs, ours = (features(encoding, contexts[:, AROUND], gap) for gap in (real, played))
    for name in DIVERGENCES:
        apart = partial(
            divergence, binned(theirs[name]), binned(ours[name]), as_published=as_published
        )
        scores[name] = _centred(bootstrap(songs, apart))
    return scores


def _centred(estimate: Estimate) -> Estimate:
    """A redrawn set repeats songs, which only ever raises a divergence. Its width is kept."""
    reach = (estimate.high - estimate.low) / 2
    return Estimate(estimate.value, estimate.value - reach, estimate.value + reach)
