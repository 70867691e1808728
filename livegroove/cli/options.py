"""Options that several commands share. Each is a decorator."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)  # whoever opens it says what is wrong


def _model_file(_: click.Context, __: click.Parameter, model: str | None) -> Path | None:
    if model is None:
        return None
    from livegroove.files.models import find_model

    return find_model(model).absolute()


model = click.option(
    "--model",
    metavar="MODEL",
    callback=_model_file,
    help="One that you trained, by its name or file.  [default: the shipped one]",
)
device = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda", "mps"], case_sensitive=False),
    default="cpu",
    help="Where the model runs. A GPU needs torch.  [default: cpu]",
)
seed = click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same notes.  [default: fresh]"
)
temperature = click.option(
    "--temperature",
    type=float,
    default=1.0,
    metavar="0..2",
    help="How freely it plays. 0 is the model's best estimate.  [default: 1]",
)
kit_in = click.option(
    "--kit-in", metavar="MAP", help="The input's drum map: a name or a file.  [default: gm]"
)
kit_out = click.option("--kit-out", metavar="MAP", help="The drum map to write for.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator that adds these options, in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def fraction(name: str, default: float, words: str) -> Callable[[Any], Any]:
    """An option from 0 to 1."""
    text = f"{words}  [default: {default:g}]"
    return click.option(name, type=float, default=default, metavar="0..1", help=text)


def output(words: str = "The file to write; a folder if IN is one.") -> Callable[[Any], Any]:
    return click.option("-o", "--output", required=True, metavar="OUT", help=words)


def bars(words: str) -> Callable[[Any], Any]:
    return click.option("--bars", metavar="A-B", help=words)


def examples(*lines: str) -> str:
    """An epilog, which click is told not to wrap."""
    return "\n".join(["\b", "Examples:", *(f"  livegroove {line}" for line in lines)])


source = click.argument("source", metavar="IN", type=PATH)
track = click.option(
    "--track", metavar="N", help="Tracks by number or name, as inspect lists them: 2 or kick,snare."
)
