"""The experiments of the Flexible Grids paper, as commands of `livegroove bench`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from livegroove.cli import experiments, options
from livegroove.drummer.model import SHIPPED, ModelFile, load_drummer
from livegroove.trainer.dataset import read_dataset
from livegroove.trainer.representations.corpus import Corpus
from livegroove.trainer.representations.tables import grid_tables


@click.command()
@experiments.data
@click.option(
    "--figure",
    type=options.PATH,
    callback=experiments.figure_path,
    help="Also draw Table 2: a PNG, SVG or PDF.",
)
@options.as_json
def grids(data: Path, figure: Path | None, as_json: bool) -> None:
    """Flexible Grids, Tables 1 and 2: the hits each form skips."""
    training, *others = (
        [performance.groove for performance in read_dataset(data, split)]
        for split in ("train", "validation", "test")
    )
    tables = grid_tables(sum(others, training), training)
    click.echo(json.dumps(asdict(tables), indent=2) if as_json else tables.markdown())
    if figure:
        with experiments.train_extra():
            experiments.save_figure(tables.draw(), figure)


@click.command("grid-vaes")
@experiments.data
@experiments.training
@options.model
@click.option(
    "--samples",
    type=options.PATH,
    metavar="FOLDER",
    help="Also write each model's new grooves there, for the listening test.",
)
@options.as_json
def grid_vaes(
    data: Path,
    runs: Path,
    full: bool,
    longer: float,
    seed: int,
    device: str,
    figure: Path | None,
    model: Path | None,
    samples: Path | None,
    as_json: bool,
) -> None:
    """Flexible Grids, Figure 5: nine VAEs beside livegroove's."""
    with experiments.train_extra():
        from livegroove.trainer.representations import reconstruction, rivals
        from livegroove.trainer.runtime import torch_device

    drummer = load_drummer(model)
    weights = sum(each.size for each in ModelFile(model or SHIPPED).arrays("weights.npz").values())
    corpus = Corpus(partial(read_dataset, data))
    folder = experiments.run_folder(runs, "grid-vaes", full, longer, seed)
    budget = (rivals.FULL if full else rivals.SMALL).stretched(longer, seed)
    trained = list(rivals.train_rivals(corpus, budget, folder, torch_device(device)))
    curves = list(reconstruction.curves(corpus, trained, drummer, weights))
    click.echo(
        json.dumps(curves, default=asdict, indent=2) if as_json else reconstruction.markdown(curves)
    )
    experiments.save_figure(reconstruction.draw(curves), figure or folder / "reconstruction.png")
    if samples:
        reconstruction.write_samples(samples, corpus, trained, drummer, seed)
        click.echo(f"Wrote {samples}", err=True)


@click.command("grid-classifiers")
@experiments.data
@experiments.training
@options.as_json
def grid_classifiers(
    data: Path,
    runs: Path,
    full: bool,
    longer: float,
    seed: int,
    device: str,
    figure: Path | None,
    as_json: bool,
) -> None:
    """Flexible Grids, Table 3: naming the drummer and the genre."""
    with experiments.train_extra():
        from livegroove.trainer.representations import accuracy, naming
        from livegroove.trainer.runtime import torch_device

    folder = experiments.run_folder(runs, "grid-classifiers", full, longer, seed)
    budget = (naming.FULL if full else naming.SMALL).stretched(longer, seed)
    corpus = Corpus(partial(read_dataset, data))
    found = accuracy.accuracies(naming.School(corpus, budget, folder, torch_device(device)))
    click.echo(json.dumps(found, default=asdict, indent=2) if as_json else accuracy.markdown(found))
    experiments.save_figure(accuracy.draw(found), figure or folder / "accuracy.png")
