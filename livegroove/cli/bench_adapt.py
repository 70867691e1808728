"""`livegroove bench adapt`: what twenty minutes of a drummer teach a model."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from livegroove.cli import experiments, options
from livegroove.trainer.dataset import read_dataset


@click.command(epilog=options.examples("bench adapt --data groove"))
@experiments.data
@click.option(
    "--drummer",
    "drummers",
    multiple=True,
    default=("drummer5", "drummer7"),
    show_default=True,
    help="One to leave out and adapt on. With two, each is the other's control.",
)
@click.option(
    "--split",
    type=click.Choice(["test", "validation"], case_sensitive=False),
    default="test",
    show_default=True,
    help="Choose a recipe on validation, and keep test for the report.",
)
@options.together(experiments.runs, experiments.longer, experiments.seed)
@options.together(options.device, options.as_json)
def adapt(
    data: Path,
    drummers: tuple[str, ...],
    split: str,
    runs: Path,
    longer: float,
    seed: int,
    device: str,
    as_json: bool,
) -> None:
    """Leave drummers out of a base model, and adapt it to each.

    Scores timing, dynamics and inpainting on their other performances, before and after, and the
    model's other skills on everyone else's. --longer is for the base model.
    """
    with experiments.train_extra():
        from livegroove.trainer.adapting.experiment import Experiment, markdown, short_recipe
        from livegroove.trainer.runtime import torch_device

    where, names = torch_device(device), sorted(set(drummers))
    folder = experiments.run_folder(runs, "-".join(["adapt", *names]), False, longer, seed)
    splits = read_dataset(data, "train"), read_dataset(data, split)
    rows = list(Experiment(*splits, names, folder, short_recipe(longer, seed), where).rows())
    click.echo(json.dumps(rows, default=asdict, indent=2) if as_json else markdown(rows))
