"""`livegroove bench`: a model's scores, and the published experiments."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click
from tqdm import tqdm

from livegroove.cli import options
from livegroove.drummer.model import load_drummer
from livegroove.trainer.dataset import read_dataset
from livegroove.trainer.scores.exam import Exam
from livegroove.trainer.scores.grids import grid_tables
from livegroove.trainer.scores.quality import ROWS, parse_rows
from livegroove.trainer.scores.results import markdown

data_option = click.option(
    "--data", required=True, type=options.PATH, help="The unpacked Groove MIDI Dataset."
)


@click.group()
def bench() -> None:
    """Score a model, or repeat a published experiment."""


@bench.command()
@data_option
@options.model
@click.option(
    "--split",
    type=click.Choice(["test", "validation"], case_sensitive=False),
    default="test",
    show_default=True,
    help="Choose between models on validation, and keep test for the report.",
)
@click.option("--rows", default="", metavar="A,B", help=f"Only some of: {', '.join(ROWS)}.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Score N windows, evenly spread. Fewer windows flatter the AUCs.",
)
@click.option(
    "--tells",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="List the N statistics that most give the model away, for humanize and generate.",
)
@options.as_json
def quality(
    data: Path,
    model: Path | None,
    split: str,
    rows: str,
    limit: int | None,
    tells: int,
    as_json: bool,
) -> None:
    """Score a model's playing, beside baselines and published figures."""
    chosen = parse_rows(rows)
    exam = Exam(load_drummer(model), partial(read_dataset, data), split, limit, tells)
    with tqdm(chosen, unit="row", leave=False, disable=None) as names:
        found = {name: list(chosen[name](exam)) for name in names}
    if as_json:
        click.echo(json.dumps(found, default=asdict, indent=2))
    else:
        click.echo(markdown([result for results in found.values() for result in results]))


@bench.command()
@data_option
@options.as_json
def grids(data: Path, as_json: bool) -> None:
    """Print Tables 1 and 2 of the Flexible Grids paper."""
    training, *others = (
        [performance.groove for performance in read_dataset(data, split)]
        for split in ("train", "validation", "test")
    )
    tables = grid_tables(sum(others, training), training)
    click.echo(json.dumps(asdict(tables), indent=2) if as_json else tables.markdown())
