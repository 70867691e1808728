"""A learnt knob, pad or footswitch, and how it is written in the settings."""

import re
from typing import Literal, NamedTuple, cast

from livegroove.controls import find_action, find_control
from livegroove.errors import LivegrooveError

Kind = Literal["note", "cc", "program", "bend"]
# A momentary switch is down at 64 and up, a reversed one below; a latching one sends once a stomp.
Habit = Literal["knob", "momentary", "reversed", "latching"]


class Source(NamedTuple):
    kind: Kind
    number: int  # 0..127; 0 for the pitch wheel
    channel: int  # 1..16


class Binding(NamedTuple):
    source: Source
    habit: Habit

    def __str__(self) -> str:
        kind, number, channel = self.source
        what = kind if kind == "bend" else f"{kind} {number}"
        return f"{what} channel {channel}" + (f" {self.habit}" if kind == "cc" else "")

    @classmethod
    def parse(cls, text: object) -> "Binding":
        pattern = (
            r"(?:(note|cc|program) ?(\d{1,3})|bend) channel (\d\d?)"
            r"(?: (knob|momentary|reversed|latching))?"
        )
        match = re.fullmatch(pattern, " ".join(str(text).lower().replace(",", " ").split()))
        if not match or int(match[2] or 0) > 127 or not 1 <= int(match[3]) <= 16:
            raise LivegrooveError(
                f"{text!r:.40} is not a binding; write one such as 'cc 64 channel 1 momentary'."
            )
        source = Source(cast(Kind, match[1] or "bend"), int(match[2] or 0), int(match[3]))
        if source.kind == "cc" and match[4]:
            return cls(source, cast(Habit, match[4]))
        return cls(source, usual_habit(source.kind))


def usual_habit(kind: Kind) -> Habit:
    return "momentary" if kind == "note" else "latching" if kind == "program" else "knob"


class Target(NamedTuple):
    """What a binding works, named by the tail of its OSC address: set/density, do/preset/3."""

    verb: Literal["set", "do"]
    name: str
    number: int | None = None

    def __str__(self) -> str:
        return f"{self.verb}/{self.name}" + ("" if self.number is None else f"/{self.number}")

    @classmethod
    def parse(cls, text: str) -> "Target":
        match text.split("/"):
            case ["set", name]:
                return cls("set", find_control(name).name)
            case ["do", "preset", number] if re.fullmatch(r"[1-9][0-9]{0,3}", number):
                return cls("do", "preset", int(number))
            case ["do", name]:
                return cls("do", find_action(name).name)
        raise LivegrooveError(
            f"{text!r:.40} cannot be learnt; name one such as set/swing or do/fill."
        )
