"""The command line. A command's module is imported only when that command is used."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from livegroove.errors import LivegrooveError, unknown_name

# heading: {command: (module.function in this package, its line in --help)}
SECTIONS = {
    "Play live": {
        "demo": ("live.demo", "Jam with a built-in player in the terminal"),
        "serve": ("live.serve", "Run the live engine with no window"),
        "install-device": ("device.install_device", "Put the Max for Live device in Live"),
        "ports": ("setup.ports", "List the MIDI and audio ports"),
        "doctor": ("setup.doctor", "Say what works here, and how to mend the rest"),
    },
    "Work on MIDI files": {
        "generate": ("verbs.generate", "Write new grooves"),
        "humanize": ("verbs.humanize", "Give the same notes a drummer's timing and dynamics"),
        "inpaint": ("verbs.inpaint", "Rewrite some bars, beats or drums, or add a fill"),
        "continue": ("verbs.continue_", "Play on from the end"),
        "drumify": ("verbs.drumify", "Write a drum part for taps, bass or keys"),
        "vary": ("verbs.vary", "Write a variation"),
        "morph": ("verbs.morph", "Move from one groove to another in steps"),
        "convert": ("tools.convert", "Move the notes from one drum map to another"),
        "inspect": ("tools.inspect", "Show a file's tracks, bars and drums"),
        "render": ("tools.render", "Make a WAV or a PNG of the drums"),
    },
    "Make and measure models": {
        "train": ("adapt.train", "Teach the model to play like you"),
        "pretrain": ("train.pretrain", "Train a model from nothing, as the shipped one was"),
        "tally": ("listening.tally", "Print the results of the window's listening tests"),
        "bench": ("bench.bench", "Score a model, or repeat a published experiment"),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}

EXAMPLES = """\b
Examples:
  livegroove
  livegroove humanize beat.mid -o played.mid
  livegroove generate -o funk.mid --style funk --bpm 96
  livegroove inpaint song.mid -o filled.mid --bars 8 --beats 3-4 --fill
  livegroove humanize --help
"""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise unknown_name("command", cmd_name, COMMANDS)
        module, function = COMMANDS[cmd_name][0].split(".")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name, line) for name, (_, line) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # left to click, it would print an empty line first
            raise click.Abort from None


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="livegroove", message="livegroove %(version)s")
@click.pass_context
def livegroove(ctx: click.Context) -> None:
    """A drummer for Ableton Live and for the stage. With no command, opens the window."""
    if ctx.invoked_subcommand is None:
        import_module(f"{__name__}.live").open_window()


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A failure is one line on stderr and a non-zero exit status."""
    # The arrays are small, so a pool of BLAS threads would only slow the launch.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None and sys.argv[1:2] and sys.argv[1] in SECTIONS["Work on MIDI files"]:
        # Modules and MIDI events are not garbage, and searching them was a tenth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a track's name may not fit a Windows code page
    try:
        status = livegroove.main(arguments, prog_name="livegroove", standalone_mode=False)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "livegroove"
        _fail(f"{error.format_message()} See '{command} --help'.", error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (LivegrooveError, OSError) as error:
        _fail(str(error), 1)
    except (click.Abort, KeyboardInterrupt):
        _fail("Interrupted.", 130)
    if status:
        sys.exit(status)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"livegroove: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
