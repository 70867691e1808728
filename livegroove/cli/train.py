"""Commands that make a model. They need the `train` extra."""

from dataclasses import replace
from pathlib import Path

import click
from platformdirs import user_cache_path

from livegroove.cli import experiments, options
from livegroove.files.models import destination
from livegroove.trainer.dataset import download, read_dataset


@click.command(epilog=options.examples("pretrain -o drummer.groove --data groove"))
@options.output("The model file to write.")
@click.option(
    "--data", type=options.PATH, help="The unpacked Groove MIDI Dataset.  [default: fetch it]"
)
@click.option(
    "--updates", type=click.IntRange(min=1), metavar="N", help="Train for longer or shorter."
)
@experiments.seed
@experiments.runs
@options.device
def pretrain(
    output: str, data: Path | None, updates: int | None, seed: int, runs: Path, device: str
) -> None:
    """Train a model from nothing, as the shipped one was."""
    with experiments.train_extra():
        from livegroove.trainer.export import export
        from livegroove.trainer.runtime import torch_device
        from livegroove.trainer.train import Recipe, train

    where, path = torch_device(device), destination(output)
    if data is None:
        data = user_cache_path("livegroove") / "groove"
        if not data.exists():
            download(data)
    recipe = Recipe(seed=seed)
    if updates:
        latent = recipe.latent._replace(updates=min(updates, recipe.latent.updates))
        recipe = replace(recipe, latent=latent, playing=recipe.playing._replace(updates=updates))
    export(train(read_dataset(data, "train"), recipe, runs, where), path)
    click.echo(f"Wrote {path}")
