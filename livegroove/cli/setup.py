"""The commands that help with setting up."""

import json

import click

from livegroove.cli import options

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command(epilog=options.examples("ports", "serve --midi-in TD-17 --midi-out fluid"))
@options.as_json
def ports(as_json: bool) -> None:
    """List the MIDI ports and audio devices. Any part of a name is enough to choose one."""
    from livegroove.ports import midi_names
    from livegroove.ports.audio import output_names
    from livegroove.ports.midi import list_ports

    midi, audio = list_ports(), output_names()
    if as_json:
        found = {"midi_in": midi.inputs, "midi_out": midi.outputs, "audio": audio}
        click.echo(json.dumps({"systems": midi.systems, **found, "problems": midi.problems}))
        return
    for heading, names in (
        ("MIDI inputs (--midi-in)", midi.inputs),
        ("MIDI outputs (--midi-out)", midi.outputs),
        ("Audio devices (--audio)", audio),
    ):
        click.secho(heading, bold=True)
        click.echo("".join(f"  {name}\n" for name in names or ["(none)"]))
    if midi.problems or not midi.systems:
        click.echo("\n".join(midi.problems or [midi_names.NO_SYSTEM]))
    elif midi_names.HAS_VIRTUAL_PORTS:
        click.echo(f"The name {midi_names.VIRTUAL!r} makes a port that other programs connect to.")
    else:
        click.echo(midi_names.NO_VIRTUAL_PORTS)


@click.command(epilog=options.examples("doctor", "doctor --json"))
@options.as_json
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Say what works here, what does not, and what to do.

    A note is something that this machine lacks. A fault is something that livegroove or your
    settings need, and makes the exit status 1.
    """
    from livegroove.stage.doctor import examine

    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            verdict = click.style(f"{finding.verdict:5}", fg=_COLOURS[finding.verdict])
            click.echo(f"{verdict}  {finding.topic:9}  {finding.text}")
    if as_json:
        click.echo(json.dumps([finding._asdict() for finding in findings], indent=2))
    context.exit(int(any(finding.verdict == "fault" for finding in findings)))
