"""Running a file command on a file or a folder, and saying how it went."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from livegroove.api.words import counted

if TYPE_CHECKING:
    from livegroove.api.clip import Clip
    from livegroove.api.folders import Outcome


def run(
    verb: Callable[..., "Clip"],
    source: Path,
    output: str,
    as_json: bool,
    suffix: str | None = None,
    **options: Any,
) -> None:
    """`suffix` is for the files of an output folder."""
    if source.is_dir():
        from livegroove.api.folders import batch

        outcomes = batch(verb, source, output, suffix=suffix, jobs=None, **options)
        report_folder(outcomes, as_json, lambda done: _folder_line(done, outcomes, output))
    else:
        from livegroove.api.clip import names_a_folder

        if suffix and names_a_folder(output):
            output = str(Path(output, source.stem + suffix))
        clip = verb(source, output, **options)
        report([(clip.destination(output), clip.summary())], as_json)


def report(
    written: Sequence[tuple[Path, Mapping[str, Any]]], as_json: bool, as_list: bool = False
) -> None:
    """Of one file, or `as_list` of the files that one command made together, even if one."""
    records = [{"output": str(path), **summary} for path, summary in written]
    (path, first), several = written[0], len(written) > 1
    if as_json:
        click.echo(json.dumps({"seed": first["seed"], "files": records} if as_list else records[0]))
        return
    what = f"{len(written)} files in {path.parent}" if several else f"{path}"
    counts = [counted(first["bars"], "bar") + " each" * several]
    counts += [] if several else [counted(first["notes"], "drum note")]
    counts += [] if first["seed"] is None else [f"seed {first['seed']}"]
    click.echo(" ".join([f"Wrote {what}: {', '.join(counts)}.", *first["remarks"]]))


def report_folder(
    outcomes: Sequence["Outcome"], as_json: bool, words: Callable[[list["Outcome"]], str]
) -> None:
    """Each failure on stderr, then `words` of those done. Any failure is exit status 1."""
    for outcome in outcomes:
        if outcome.error:
            click.echo(f"livegroove: {outcome.error}", err=True)
    done = [outcome for outcome in outcomes if not outcome.error]
    if as_json:
        files = [
            {"input": o.source, "output": o.output, "error": o.error, **o.summary} for o in outcomes
        ]
        totals = {"done": len(done), "failed": len(outcomes) - len(done)}
        click.echo(json.dumps({**totals, "files": files}, default=str))
    elif text := words(done):
        click.echo(text)
    if len(done) < len(outcomes):
        click.get_current_context().exit(1)


def _folder_line(done: list["Outcome"], outcomes: Sequence["Outcome"], folder: str) -> str:
    seed = done[0].summary["seed"] if done else None
    failed = len(outcomes) - len(done)
    remarks = [
        f"{o.source}: {' '.join(o.summary['remarks'])}" for o in done if o.summary["remarks"]
    ]
    return "\n".join(
        [
            *remarks,
            f"Wrote {counted(len(done), 'file')} in {folder}"
            f"{'' if seed is None else f', seed {seed}'}{f'; {failed} failed' if failed else ''}.",
        ]
    )
