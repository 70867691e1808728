"""The commands that run the live engine."""

import json
import signal
import sys
import time
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import click

from livegroove.cli import options

STATUS_S = 0.2


def open_window() -> None:
    from livegroove.window.app import run

    sys.exit(run())


def _given(**values: object) -> dict[str, Any]:
    """The options that were typed. The rest come from the saved settings."""
    source = click.get_current_context().get_parameter_source
    typed = {name for name in values if source(name) != click.core.ParameterSource.DEFAULT}
    return {
        name: str(v) if isinstance(v, Path) else v for name, v in values.items() if name in typed
    }


audio = click.option("--audio", metavar="NAME", help="The built-in kit's audio device, or off.")


@click.command(
    epilog=options.examples(
        "serve --midi-in TD-17 --midi-out fluid --mode accompany --play",
        "serve --osc-out 127.0.0.1:9001 --audio off --set style=funk --set swing=0.3",
    )
)
@click.option("--osc-port", type=click.IntRange(0, 65535), metavar="N", help="[default: 9360]")
@click.option("--osc-host", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
@click.option("--osc-out", metavar="HOST:PORT", help="Where to send /livegroove/hit.")
@click.option("--midi-in", metavar="NAME", help="A port's name, a part of it, or virtual.")
@click.option("--control-in", metavar="NAME", help="A second input, for a footswitch or a clock.")
@click.option("--midi-out", metavar="NAME", help="A port's name, a part of it, or virtual.")
@audio
@click.option("--mode", metavar="M", help="generate, humanize, accompany, drumify or trade.")
@click.option("--style", metavar="S", help="A genre, such as funk, or auto.")
@click.option("--bpm", "tempo", type=float, metavar="B", help="The tempo.")
@click.option("--meter", metavar="4/4", help="The time signature.")
@click.option("--clock", metavar="C", help="internal, midi or link.")
@click.option("--set", "assignments", metavar="NAME=VALUE", multiple=True, help="Any control.")
@click.option("--play", is_flag=True, help="Start at once, without waiting to be told.")
@options.together(options.kit_in, options.kit_out, options.model, options.device)
@options.together(options.seed, options.temperature)
def serve(
    osc_host: str, assignments: tuple[str, ...], play: bool, seed: int | None, **values: object
) -> None:
    """Run the live engine with no window, until Ctrl-C.

    It starts from the settings that the window saved, and changes none of them.
    """
    from livegroove.controls import CONTROLS
    from livegroove.files.settings import parse_control
    from livegroove.stage.engine import Engine
    from livegroove.stage.snapshot import Status
    from livegroove.stage.threads import tune_interpreter

    chosen = _given(**values)
    typed = [(name, chosen.pop(name)) for name in CONTROLS if name in chosen]
    controls = dict(parse_control(*pair) for pair in (*typed, *map(_assignment, assignments)))
    ended = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ended.set())
    with Engine(chosen, controls, seed=seed, osc_host=osc_host) as engine:
        engine.wait_for_ports()
        engine.start()
        tune_interpreter()
        if play:
            engine.inputs.do("play")
        else:
            click.echo("Waiting for /livegroove/do/play, a learnt switch or the clock to start.")
        said: list[Status] = []
        while not ended.is_set():
            lines = list(engine.status())
            for line in lines:
                if line not in said:
                    click.echo(line.text, err=not line.ok)
            said = lines
            time.sleep(STATUS_S)


def _assignment(text: str) -> tuple[str, object]:
    name, _, value = text.partition("=")
    try:
        return name.strip().lower(), float(value)
    except ValueError:
        return name.strip().lower(), value


@click.command(epilog=options.examples("demo", "demo -o jam.mid --bpm 96"))
@click.option("-o", "--output", type=options.PATH, metavar="OUT.mid", help="Save both parts.")
@click.option("--bpm", type=float, default=120.0, metavar="B", help="[default: 120]")
@audio
@options.together(options.model, options.device, options.seed, options.as_json)
def demo(
    output: Path | None, bpm: float, seed: int | None, as_json: bool, **values: object
) -> None:
    """A built-in player jams with the live engine for eight bars.

    It needs no screen, MIDI or audio device, and is heard if there is one.
    """
    from livegroove.controls import CONTROLS
    from livegroove.stage.demo import run_demo

    say = partial(click.echo, err=as_json)
    summary = run_demo(say, output, _given(**values), float(CONTROLS["tempo"].parse(bpm)), seed)
    if as_json:
        click.echo(json.dumps(summary))
