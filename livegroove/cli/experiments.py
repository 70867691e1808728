"""What the commands that train have in common. torch and matplotlib are imported when needed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from livegroove.cli import options
from livegroove.errors import LivegrooveError, how_to_add
from livegroove.files.atomic import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_FORMATS = ("png", "svg", "pdf")
LONGEST = 10_000


def figure_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix[1:].lower() not in FIGURE_FORMATS:  # said now, not after the training
        raise click.BadParameter(f"its name must end in one of: {', '.join(FIGURE_FORMATS)}.")
    return path


def _stretch(_: click.Context, __: click.Parameter, times: float) -> float:
    if not 0 < times <= LONGEST:  # click's FloatRange lets nan through
        raise click.BadParameter(f"it must be above 0 and at most {LONGEST:,}.")
    return times


data = click.option(
    "--data", required=True, type=options.PATH, help="The unpacked Groove MIDI Dataset."
)
split = click.option(
    "--split",
    type=click.Choice(["test", "validation"], case_sensitive=False),
    default="test",
    show_default=True,
    help="Choose between models on validation, and keep test for the report.",
)
runs = click.option(
    "--runs",
    type=options.PATH,
    default="runs",
    show_default=True,
    help="Where checkpoints are kept. The same command carries on from them.",
)
seed = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, metavar="N")
full = click.option("--full", is_flag=True, help="Train the paper's full sizes, which want a GPU.")
longer = click.option(
    "--longer",
    type=float,
    callback=_stretch,
    default=1,
    metavar="X",
    help="Train for X times as many updates.  [default: 1]",
)
figure = click.option(
    "--figure",
    type=options.PATH,
    callback=figure_path,
    help="Where to draw the figure: a PNG, SVG or PDF.  [default: beside the checkpoints]",
)
training = options.together(runs, full, longer, seed, options.device, figure)


@contextmanager
def train_extra() -> Iterator[None]:
    """Put this around the imports that need torch, scikit-learn or matplotlib."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise LivegrooveError(f"Training needs {package}; {how_to_add('train')}") from error


def run_folder(runs: Path, experiment: str, full: bool, longer: float, seed: int) -> Path:
    """Each choice of settings has its own folder, so none resumes from another's checkpoints."""
    return runs / f"{experiment}-{'full' if full else 'small'}-x{longer:g}-seed{seed}"


def save_figure(drawn: "Figure", path: Path) -> None:
    picture = io.BytesIO()
    drawn.savefig(picture, format=path.suffix[1:].lower(), dpi=110)
    write_atomically(path, picture.getvalue())
    click.echo(f"Drew {path}", err=True)
