"""`livegroove train`: a model that plays like you."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

import livegroove
from livegroove.cli import options
from livegroove.cli.options import examples, together

if TYPE_CHECKING:
    from livegroove.trainer.adapting.verb import Progress

LOG_EVERY = 0.1  # of the training, where there is no terminal to draw a bar on


@click.command(
    epilog=examples(
        "train takes -o anna",
        "humanize beat.mid -o played.mid --model anna",
        "train session.mid -o models/live.groove --minutes 2 --kit-in roland",
    )
)
@click.argument("folder", type=options.PATH)
@click.option(
    "-o", "--output", required=True, metavar="MODEL", help="A name for the model, or a file."
)
@click.option(
    "--minutes", type=float, default=5.0, metavar="M", help="The most time to take.  [default: 5]"
)
@click.option(
    "--model", metavar="BASE", help="The model to start from.  [default: the shipped one]"
)
@click.option("--seed", type=int, default=0, metavar="N", help="[default: 0]")
@together(options.device, options.kit_in, options.track, options.as_json)
def train(folder: Path, output: str, as_json: bool, **chosen: Any) -> None:
    """Teach the model to play like the MIDI takes in FOLDER, which were played to a click.

    It first reports what it can use. At the end it says whether the new model is closer to bars
    that it held out. Ctrl-C cancels, and writes nothing.
    """
    from livegroove.files.models import is_name

    # The network is small: more threads than this only wait for each other.
    os.environ.setdefault("OMP_NUM_THREADS", str(min(2, os.cpu_count() or 1)))
    shape = "Learning {percentage:3.0f}%|{bar}| {desc}"
    logged = 0.0

    def show(progress: "Progress") -> None:
        nonlocal logged
        bar.set_description_str(str(progress), refresh=False)
        bar.update(progress.share - bar.n)
        if bar.disable and not as_json and logged + LOG_EVERY <= progress.share < 1:
            logged = progress.share
            click.echo(f"Learning: {progress.share:.0%}, {progress}", err=True)

    def report(takes: object) -> None:
        if not as_json:
            click.echo(f"{takes}\n")

    ending = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that drafts are removed
    try:
        with tqdm(total=1, bar_format=shape, leave=False, disable=None, delay=1, miniters=0) as bar:
            trained = livegroove.train(folder, output, on_report=report, on_progress=show, **chosen)
    finally:
        signal.signal(signal.SIGTERM, ending)
    if as_json:
        click.echo(json.dumps(trained.summary()))
    else:
        model = output if is_name(output) else trained.path
        click.echo(f"{trained}\nPlay it with --model {model}, or choose it in the window's Set-up.")
