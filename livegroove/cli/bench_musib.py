"""The experiments of MUSIB, as commands of `livegroove bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from livegroove.cli import experiments, options
from livegroove.drummer.model import SHIPPED, ModelFile, load_drummer
from livegroove.trainer.dataset import read_dataset
from livegroove.trainer.musib.encoding import BARS
from livegroove.trainer.musib.songs import SPLITS, drum_songbook, read_melodies
from livegroove.trainer.scores.exam import Exam

if TYPE_CHECKING:
    from livegroove.trainer.musib.report import Table


@click.command(epilog=options.examples("bench musib --data tunes"))
@click.option(
    "--data",
    required=True,
    type=options.PATH,
    help="A folder of MIDI files, a .jsonl set of songs, or a folder of such sets.",
)
@click.option("--any-meter", is_flag=True, help="Keep MIDI files that are not in 4/4.")
@click.option(
    "--train-as-published",
    is_flag=True,
    help="Transpose validation and not training, and stop early on the loss with its leaks.",
)
@experiments.split
@experiments.training
@options.as_json
def musib(
    data: Path,
    any_meter: bool,
    train_as_published: bool,
    split: str,
    runs: Path,
    full: bool,
    longer: float,
    seed: int,
    device: str,
    figure: Path | None,
    as_json: bool,
) -> None:
    """MUSIB: four models fill a gap in a melody."""
    books = read_melodies(data, any_meter)
    with experiments.train_extra():
        from livegroove.trainer.musib import melodies, recipes
        from livegroove.trainer.musib.training import Training
        from livegroove.trainer.runtime import torch_device

    folder = experiments.run_folder(runs, "musib", full, longer, seed)
    training = Training(folder, seed, longer, train_as_published, torch_device(device))
    tables = []
    for book in books:
        click.echo(book, err=True)
        designs = training.train_all(recipes.FULL if full else recipes.MELODIES, book)
        tables.append(melodies.leak_free(book, designs, split, seed))
        tables.append(melodies.published(book, designs, split, seed))
    _report(tables, figure or folder / f"{data.resolve().stem}-{split}.png", as_json)


@click.command("musib-drums", epilog=options.examples("bench musib-drums --data groove"))
@experiments.data
@options.model
@experiments.split
@experiments.training
@options.as_json
def musib_drums(
    data: Path,
    model: Path | None,
    split: str,
    runs: Path,
    full: bool,
    longer: float,
    seed: int,
    device: str,
    figure: Path | None,
    as_json: bool,
) -> None:
    """MUSIB's four models on drums, against livegroove's."""
    with experiments.train_extra():
        from livegroove.trainer.musib import recipes
        from livegroove.trainer.musib.drums import Contest
        from livegroove.trainer.musib.training import Training, size_of
        from livegroove.trainer.runtime import load_network, torch_device

    folder = experiments.run_folder(runs, "musib-drums", full, longer, seed)
    training = Training(folder, seed, longer, device=torch_device(device))
    drummer = load_drummer(model)
    parameters = size_of(load_network(ModelFile(model or SHIPPED)))
    splits = {name: read_dataset(data, name) for name in dict.fromkeys([*SPLITS[:2], split])}
    book = drum_songbook(splits)
    windows = Exam(drummer, splits.__getitem__, split).cut(BARS)
    rivals = training.train_all(recipes.FULL_DRUMS if full else recipes.DRUMS, book)
    contest = Contest(windows, drummer, parameters, rivals, seed)
    tables = [contest.best_estimates(split), contest.samples(split, book)]
    _report(tables, figure or folder / f"{split}.png", as_json)


def _report(tables: list["Table"], figure: Path, as_json: bool) -> None:
    from livegroove.trainer.musib.report import draw

    if as_json:
        click.echo(json.dumps([asdict(table) for table in tables], indent=2))
    else:
        click.echo("\n\n".join(table.markdown() for table in tables))
    experiments.save_figure(draw(tables), figure)
