"""Figure 5 of the Flexible Grids paper: what survives a VAE as flams and rolls grow denser."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.files.grooves import write_grooves
from livegroove.rhythm.hits import Hits
from livegroove.trainer.representations.corpus import Corpus
from livegroove.trainer.representations.forms import FORMS, WINDOW_BEATS
from livegroove.trainer.representations.layers import count_weights
from livegroove.trainer.representations.rivals import Rival
from livegroove.trainer.representations.tables import interval
from livegroove.trainer.scores.accuracy import MANY_SECONDARY_HITS
from livegroove.trainer.scores.exam import BEST_ESTIMATE
from livegroove.trainer.scores.metrics import Estimate, onset_f1, pooled
from livegroove.trainer.scores.results import table
from livegroove.trainer.scores.windows import Window, loudest, secondary_hits, spread

MOST_SECONDARY_HITS = 20
COLUMNS = (0, 1, MANY_SECONDARY_HITS)  # the least secondary hits, for the table
SAMPLES = 48
PAPER_F1 = {("Recurrent", "Fixed 16"): "0.638", ("Recurrent", "Flexible 16"): "0.620"}
OURS, CEILING = "livegroove", "A perfect copy"


@dataclass(frozen=True)
class Curve:
    """Item n is over the windows with at least n secondary hits, for as long as there are any."""

    model: str
    form: str
    weights: int
    windows: list[int]
    f1: list[Estimate]


def curve(
    model: str, form: str, weights: int, windows: Sequence[Window], rebuilt: Sequence[Hits]
) -> Curve:
    shares = [onset_f1(real.groove, hits) for real, hits in zip(windows, rebuilt, strict=True)]
    secondary = np.array([secondary_hits(window.groove.hits) for window in windows])
    most = min(secondary.max(), MOST_SECONDARY_HITS)
    groups = [np.flatnonzero(secondary >= least).tolist() for least in range(most + 1)]
    f1 = [pooled([windows[i].file for i in each], [shares[i] for i in each]) for each in groups]
    return Curve(model, form, weights, [len(each) for each in groups], f1)


def curves(
    corpus: Corpus, rivals: Sequence[Rival], drummer: Drummer, drummer_weights: int
) -> Iterator[Curve]:
    """Each test window goes to its latent's mean and back, with no note of it shown again."""
    windows = corpus.test.windows
    for rival in rivals:
        rebuilt = rival.play(rival.latents(windows), rival.best_choice(corpus.validation))
        yield curve(rival.kind, rival.form.name, count_weights(rival.vae), windows, rebuilt)
    rebuilt = [verbs.vary(drummer, each.groove, 0, BEST_ESTIMATE).groove.hits for each in windows]
    yield curve(OURS, "Flexible 16", drummer_weights, windows, rebuilt)
    yield curve(CEILING, "Fixed 16", 0, windows, [loudest(each.groove.hits) for each in windows])


def markdown(found: Sequence[Curve]) -> str:
    counts = found[0].windows
    columns = [least for least in COLUMNS if least < len(counts)]
    names = [f"{f'{least} or more' if least else 'All'} ({counts[least]:,})" for least in columns]
    rows = [
        (
            each.model,
            each.form,
            f"{each.weights:,}" if each.weights else "",
            *(interval(each.f1[least]) for least in columns),
            PAPER_F1.get((each.model, each.form), ""),
        )
        for each in found
    ]
    header = ("Model", "Representation", "Weights", *names, "Paper, all")
    title = "Onset F1 (95% interval) on the test windows, by their number of secondary hits"
    return f"{title}\n\n{table(header, rows)}"


def draw(found: Sequence[Curve]) -> Figure:
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    colours = {form.name: f"C{number}" for number, form in enumerate(FORMS)}
    for axes, kind in zip(panels, ("Recurrent", "Convolutional"), strict=True):
        for each in found:
            least, f1 = range(len(each.f1)), [estimate.value for estimate in each.f1]
            if each.model == kind:
                axes.plot(least, f1, color=colours[each.form], label=each.form)
            elif each.model == OURS:
                axes.plot(least, f1, color="black", linewidth=2.5, label=OURS)
            elif each.model == CEILING:
                axes.plot(least, f1, ":", color=colours[each.form], label="Fixed 16, perfect copy")
        axes.set(title=f"{kind} VAEs", xlabel="Least secondary hits in a window", ylim=(0, 1.02))
        axes.locator_params("x", integer=True)
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("Onset F1 within 20 ms")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def write_samples(
    folder: Path, corpus: Corpus, rivals: Sequence[Rival], drummer: Drummer, seed: int
) -> None:
    """A folder for each source. Files of one name share a tempo, so a listening test pairs them."""
    reals = spread(corpus.test.windows, SAMPLES)
    manners = (Manner(real.style, seed=seed * SAMPLES + i) for i, real in enumerate(reals))
    sources = {
        "real": [real.groove.hits for real in reals],
        OURS: [
            verbs.generate(drummer, real.groove.bars, manner).groove.hits
            for real, manner in zip(reals, manners, strict=True)
        ],
        **{each.slug: each.sample(corpus.validation.windows, len(reals), seed) for each in rivals},
    }
    for name, played in sources.items():
        for number, (real, hits) in enumerate(zip(reals, played, strict=True), 1):
            groove = real.groove.with_hits(hits.between(0, WINDOW_BEATS))
            write_grooves(folder / name / f"{number:03}.mid", groove)
