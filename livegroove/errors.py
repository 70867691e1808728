"""Failures that a user can mend."""

from collections.abc import Iterable


class LivegrooveError(Exception):
    """Its message is one line that names the cause and the remedy."""


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> LivegrooveError:
    """The error for a mistyped style, drum or the like, suggesting the nearest choice."""
    from difflib import get_close_matches

    known = list(choices)
    near = get_close_matches(name.lower(), known, n=1)
    remedy = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}."
    return LivegrooveError(f"There is no {kind} {name!r}; {remedy}")
