"""`livegroove tally`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from livegroove.api.words import counted
from livegroove.cli import options
from livegroove.errors import LivegrooveError


@click.command(epilog=options.examples("tally first.toml", "tally first.toml second.toml --json"))
@click.argument("files", metavar="TEST...", type=options.PATH, nargs=-1, required=True)
@options.as_json
def tally(files: tuple[Path, ...], as_json: bool) -> None:
    """Print the results of saved listening tests, as one. Sources are matched by name."""
    from livegroove.listening.survey import load_survey
    from livegroove.listening.tally import HEADINGS, tally

    by_length = sorted(map(load_survey, files), key=lambda survey: len(survey.answers))
    surveys = {survey.seed: survey for survey in by_length}.values()  # copies count once
    if len({survey.task for survey in surveys}) > 1:
        raise LivegrooveError("Some tests compare grooves and some feel; tally each kind alone.")
    answers = [answer for survey in surveys for answer in survey.answers]
    found = tally((source.name for survey in surveys for source in survey.sources), answers)
    if as_json:
        click.echo(json.dumps({"pairs": len(answers), **asdict(found)}, indent=2))
        return
    click.echo(f"{found.verdict} ({counted(len(answers), 'pair')})")
    width = max(len(text) for text in (*found.tables, *(s.title for s in found.meetings)))
    for title, scores in found.tables.items():
        click.echo()
        headings = HEADINGS[: len(scores[0].figures)]
        for name, figures in ((title, headings), *((s.title, s.figures) for s in scores)):
            click.echo(name.ljust(width) + "".join(figure.rjust(15) for figure in figures))
