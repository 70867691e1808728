"""Failures that a user can mend."""

import sys
from collections.abc import Iterable
from pathlib import Path


class LivegrooveError(Exception):
    """Its message is one line that names the cause and the remedy."""


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> LivegrooveError:
    """The error for a mistyped style, drum or the like, suggesting the nearest choice."""
    from difflib import get_close_matches

    known = list(choices)
    near = get_close_matches(name.lower(), known, n=1)
    remedy = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}."
    return LivegrooveError(f"There is no {kind} {name!r}; {remedy}")


def how_to_add(extra: str) -> str:
    """The remedy for a missing extra, such as train. It is a clause, with no full stop."""
    if not getattr(sys, "frozen", False):
        return f'add the `{extra}` extra with `pip install "livegroove[{extra}]"`'
    # The standalone app has no pip, but it carries the wheel that it was built from.
    wheel = next(Path(__file__).parents[1].glob("livegroove-*.whl"))
    command = f'uv tool install --python 3.{sys.version_info.minor} "{wheel}[{extra}]"'
    return (
        f"the standalone app cannot add it, so get uv (docs.astral.sh/uv), run `{command}`, "
        "and use that livegroove, which shares this one's models"
    )
