"""The commands that play. Each hands its options, by name, to the Python verb of the same name."""

from pathlib import Path
from typing import Any

import click

import livegroove
from livegroove.cli import options
from livegroove.cli.options import examples, fraction, together
from livegroove.cli.running import report, run
from livegroove.rhythm.drums import DRUM_NAMES
from livegroove.rhythm.styles import STYLES

DRUMS_HELP = ", ".join(DRUM_NAMES)

feel = together(
    click.option("--style", metavar="NAME", help=f"One of: {', '.join(STYLES)}."),
    fraction("--intensity", 0.5, "How hard it plays."),
    fraction("--swing", 0, "Of sixteenths; 1 is a triplet feel."),
    fraction("--shuffle", 0, "Of eighths; 1 is a triplet feel."),
)
notes = together(
    fraction("--density", 0.5, "How many notes it plays."),
    fraction("--rolls", 0.5, "How many flams and rolls."),
    click.option("--mute", metavar="DRUMS", help=f"Drums not to play, from: {DRUMS_HELP}."),
)
reading = together(options.track, options.kit_in)
playing = together(
    options.kit_out,
    options.seed,
    options.temperature,
    options.model,
    options.device,
    options.as_json,
)
length = click.option("--length", default=4, metavar="BARS", help="How many bars.  [default: 4]")


@click.command(
    epilog=examples(
        "generate -o funk.mid --style funk --bpm 96 --length 8",
        "generate -o ideas --count 20 --meter 7/8 --mute toms",
    )
)
@options.output("The file to write; a folder with --count.")
@length
@click.option("--bpm", default=120.0, metavar="B", help="Quarter notes a minute.  [default: 120]")
@click.option("--meter", default="4/4", metavar="N/D", help="The metre.  [default: 4/4]")
@click.option("--count", type=int, metavar="N", help="Write this many grooves.")
@together(feel, notes, playing)
def generate(output: str, count: int | None, as_json: bool, **chosen: Any) -> None:
    """Write new grooves."""
    if count is None:
        clip = livegroove.generate(output, **chosen)
        report([(clip.destination(output), clip.summary())], as_json)
    else:
        _report_numbered(
            livegroove.generate(output, count=count, **chosen), output, "groove", as_json
        )


@click.command(
    epilog=examples(
        "humanize beat.mid -o played.mid",
        "humanize song.mid -o played.mid --bars 9-16 --timing 0.5",
        "humanize clips -o played-clips --feel-from my-take.mid",
    )
)
@together(options.source, options.output())
@fraction("--amount", 1, "How much; 0 changes nothing.")
@fraction("--timing", 1, "How much of that goes to timing.")
@fraction("--velocity", 1, "How much of that goes to dynamics.")
@options.bars("Only these bars. The others stay as they are, and set the feel.")
@click.option("--drums", metavar="DRUMS", help=f"Only these drums, from: {DRUMS_HELP}.")
@click.option("--feel-from", type=options.PATH, metavar="REF", help="Take this playing's feel.")
@together(feel, reading, playing)
def humanize(**chosen: Any) -> None:
    """Give the same notes a drummer's timing and dynamics."""
    run(livegroove.humanize, **chosen)


@click.command(
    epilog=examples(
        "inpaint song.mid -o new.mid --bars 5-8",
        "inpaint beat.mid -o new.mid --drums hat,ride",
        "inpaint song.mid -o new.mid --bars 8,16 --beats 3-4 --fill",
    )
)
@together(options.source, options.output())
@options.bars("The bars to rewrite, such as 5-8 or 4,8.")
@click.option("--beats", metavar="A-B", help="Only these beats of each of those bars.")
@click.option("--drums", metavar="DRUMS", help=f"Only these drums, from: {DRUMS_HELP}.")
@click.option("--fill", is_flag=True, help="Play a fill; in the last bar unless --bars is given.")
@together(feel, notes, reading, playing)
def inpaint(**chosen: Any) -> None:
    """Rewrite some bars, beats or drums to suit what is around them."""
    run(livegroove.inpaint, **chosen)


@click.command("continue", epilog=examples("continue beat.mid -o longer.mid --length 8"))
@together(options.source, options.output(), length, feel, notes, reading, playing)
def continue_(**chosen: Any) -> None:
    """Play on from the end of the file, which is kept."""
    run(livegroove.continue_, **chosen)


@click.command(
    epilog=examples(
        "drumify taps.mid -o beat.mid",
        "drumify song.mid -o with-drums.mid --track bass --style funk",
    )
)
@together(options.source, options.output())
@click.option(
    "--exact/--no-exact",
    default=None,
    help="Drums on the rhythm's notes and only there, or following it while keeping time."
    "  [default: exact for a drum part tapped out on one pitch]",
)
@together(feel, notes, reading, playing)
def drumify(**chosen: Any) -> None:
    """Write a drum part for the rhythm of taps, bass or keys, which --track can choose."""
    run(livegroove.drumify, **chosen)


@click.command(epilog=examples("vary beat.mid -o other.mid --amount 0.7"))
@together(options.source, options.output())
@fraction("--amount", 0.5, "How far to go; 0 is the model's reconstruction.")
@together(feel, notes, reading, playing)
def vary(**chosen: Any) -> None:
    """Write a variation, through the model's latent and back."""
    run(livegroove.vary, **chosen)


@click.command(
    epilog=examples(
        "morph rock.mid samba.mid -o steps --steps 8",
        "morph verse.mid chorus.mid -o build.mid --steps 4",
    )
)
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@options.output("A folder for the steps, or a .mid file in which they play in turn.")
@click.option("--steps", default=5, metavar="N", help="How many, with both ends.  [default: 5]")
@together(feel, notes, reading, playing)
def morph(a: Path, b: Path, output: str, as_json: bool, **chosen: Any) -> None:
    """Move from groove A to groove B through the model's latent, over the bars of A."""
    from livegroove.api.new import is_one_file

    clips = livegroove.morph(a, b, output, **chosen)
    if not is_one_file(output):
        _report_numbered(clips, output, "morph", as_json)
        return
    steps: list[dict[str, Any]] = [clip.summary() for clip in clips]
    totals = {name: sum(step[name] for step in steps) for name in ("bars", "notes")}
    report([(Path(output), steps[0] | totals)], as_json)


def _report_numbered(clips: "list[livegroove.Clip]", folder: str, stem: str, as_json: bool) -> None:
    from livegroove.api.new import numbered

    paths = numbered(folder, stem, len(clips))
    written = [(path, clip.summary()) for path, clip in zip(paths, clips, strict=True)]
    report(written, as_json, as_list=True)
