"""The file commands that need no model."""

import json
from pathlib import Path
from typing import Any

import click

import livegroove
from livegroove.api.words import counted
from livegroove.cli import options
from livegroove.cli.options import examples, together
from livegroove.cli.running import report_folder, run
from livegroove.rhythm.maps import MAPS


@click.command(
    help="Move the drums' notes from one map to another. Either is gm unless it is given.\n\n"
    f"The built-in maps: {', '.join(MAPS)}.",
    epilog=examples(
        "convert take.mid -o take-gm.mid --kit-in roland",
        "convert clips -o for-ez --kit-in addictive-drums --kit-out ezdrummer",
    ),
)
@together(options.source, options.output(), options.kit_in, options.kit_out)
@together(options.track, options.as_json)
def convert(**chosen: Any) -> None:
    run(livegroove.convert, **chosen)


@click.command(
    epilog=examples("inspect song.mid", "inspect song.mid --bars 33-40", "inspect clips")
)
@options.source
@options.bars("The bars to show as a grid.  [default: the first 16 of the drums]")
@together(options.track, options.kit_in, options.as_json)
def inspect(source: Path, as_json: bool, **chosen: Any) -> None:
    """Show a file's tracks, metre, bars and drums; for a folder, a line for each file."""
    if source.is_dir():
        outcomes = livegroove.batch(livegroove.inspect, source, jobs=None, **chosen)
        report_folder(
            outcomes, as_json, lambda done: "\n".join(_line(o.source, o.summary) for o in done)
        )
    else:
        found = livegroove.inspect(source, **chosen)
        click.echo(json.dumps(found.summary()) if as_json else found)


@click.command(
    epilog=examples(
        "render beat.mid -o beat.wav",
        "render played.mid -o change.png --before beat.mid --bars 1-2",
        "render clips -o pictures --format png",
    )
)
@together(options.source, options.output("A .wav or a .png; a folder if IN is one."))
@options.bars("The bars to render.  [default: all for a WAV, 16 for a PNG]")
@click.option("--before", type=options.PATH, metavar="FILE", help="Draw this file above IN.")
@click.option("--samples", type=options.PATH, metavar="DIR", help="Your own kit's sounds.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["wav", "png"], case_sensitive=False),
    default="wav",
    help="What to make where OUT is a folder.  [default: wav]",
)
@together(options.track, options.kit_in, options.as_json)
def render(kind: str, **chosen: Any) -> None:
    """Hear the drums on the built-in kit, or see their timing and dynamics."""
    run(livegroove.render, suffix=f".{kind}", **chosen)


def _line(path: Path, facts: Any) -> str:
    meters = " ".join(dict.fromkeys(change["meter"] for change in facts["meters"]))
    drums = facts["why_no_drums"] or f"{counted(facts['notes'], 'drum note')}."
    bars = counted(facts["bars"], "bar")
    return f"{path}: {bars} of {meters} at {facts['bpm']:g} BPM. {drums}"
