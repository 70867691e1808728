"""`livegroove install-device`."""

from pathlib import Path

import click

from livegroove.cli import options


@click.command(
    "install-device",
    epilog="\b\nExamples:\n  livegroove install-device\n  livegroove install-device ~/Desktop",
)
@click.argument("folder", type=options.PATH, required=False)
def install_device(folder: Path | None) -> None:
    """Copy the Max for Live device into Live's User Library, or into FOLDER."""
    from livegroove.maxforlive import install

    click.echo(f"Installed {install.install_device(folder)}")
    click.echo("In Live, drop it on a MIDI track before a Drum Rack, and open livegroove.")
