"""`livegroove bench`: a model's scores, and the published experiments."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click
from tqdm import tqdm

from livegroove.cli import bench_adapt, bench_grids, bench_musib, experiments, options
from livegroove.drummer.model import load_drummer
from livegroove.trainer.dataset import read_dataset
from livegroove.trainer.scores.exam import Exam
from livegroove.trainer.scores.quality import ROWS, parse_rows
from livegroove.trainer.scores.results import markdown


@click.group()
def bench() -> None:
    """Score a model, or repeat a published experiment."""


@bench.command()
@experiments.data
@options.model
@experiments.split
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


bench.add_command(bench_grids.grids)
bench.add_command(bench_grids.grid_vaes)
bench.add_command(bench_grids.grid_classifiers)
bench.add_command(bench_adapt.adapt)
bench.add_command(bench_musib.musib)
bench.add_command(bench_musib.musib_drums)
