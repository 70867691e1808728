"""The options that verbs share, as people type them, checked before any work starts."""

import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.grooves import Kit
from livegroove.files.maps import load_map
from livegroove.files.models import Model, load_model
from livegroove.rhythm.drums import Drum, parse_drums
from livegroove.rhythm.maps import DrumMap
from livegroove.rhythm.styles import STYLES

Drums = str | Iterable[str]  # "hat,ride" or ["hat", "ride"]


class Feel(TypedDict, total=False):
    """What every verb that plays takes. The knobs run from 0 to 1."""

    style: str | None
    intensity: float
    swing: float
    shuffle: float
    temperature: float  # 0..2; 0 is the best estimate
    seed: int | None  # None picks a fresh one, which the result holds
    model: Model  # one of yours by its name, or a file
    device: str
    kit_out: Kit


class Knobs(Feel, total=False):
    """And what every verb that chooses the notes takes besides."""

    density: float
    rolls: float
    mute: Drums | None


@dataclass(frozen=True)
class Player:
    """The drummer, the manner and the kit that some options ask for."""

    manner: Manner
    kit_out: DrumMap | None
    _model: Model
    _device: str

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: type = Knobs) -> "Player":
        for name in options.keys() - allowed.__annotations__.keys():
            raise unknown_name("option", name, allowed.__annotations__)
        given = {name: value for name, value in options.items() if value is not None}
        knobs = ("density", "intensity", "swing", "shuffle", "rolls")
        seed = given["seed"] if "seed" in given else secrets.randbelow(10**6)
        manner = Manner(
            style=_style(given["style"]) if "style" in given else None,
            mutes=drums_in(given["mute"]) if given.get("mute") else frozenset(),
            temperature=number("temperature", given.get("temperature", 1.0), 0, 2),
            seed=whole_number("seed", seed, 0, 2**63 - 1),
            **{name: number(name, given[name], 0, 1) for name in knobs if name in given},
        )
        kit_out = load_map(given["kit_out"]) if "kit_out" in given else None
        return cls(manner, kit_out, given.get("model"), given.get("device", "cpu"))

    @cached_property
    def drummer(self) -> Drummer:
        return load_model(self._model, self._device)


def number(name: str, value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise LivegrooveError(f"The {name} is {value:g}; give one from {least:g} to {most:g}.")
    return float(value)


def whole_number(name: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most or value != int(value):
        raise LivegrooveError(f"The {name} is {value}; give a whole number, {least} to {most:,}.")
    return int(value)


def drums_in(names: Drums) -> frozenset[Drum]:
    return frozenset().union(*groups_in(names))


def groups_in(names: Drums) -> list[frozenset[Drum]]:
    """The drums that each name stands for."""
    words = (names if isinstance(names, str) else ",".join(names)).replace(",", " ").split()
    if not words:
        raise LivegrooveError("No drums are named; write a list such as hat,ride.")
    return [parse_drums(word) for word in words]


def _style(name: str) -> str:
    style = re.sub(r"[\s_-]", "", name.lower())  # so that "Hip-Hop" and "New Orleans" will do
    if style not in STYLES:
        raise unknown_name("style", name, STYLES)
    return style
