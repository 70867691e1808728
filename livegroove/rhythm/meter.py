"""Musical time. A beat is a quarter note in every metre, and a step is a sixteenth."""

import re
from typing import NamedTuple

from livegroove.errors import LivegrooveError

STEPS_PER_BEAT = 4


class Meter(NamedTuple):
    numerator: int = 4
    denominator: int = 4

    @classmethod
    def parse(cls, text: str) -> "Meter":
        match = re.fullmatch(r"\s*([1-9]\d?)\s*/\s*(1|2|4|8|16)\s*", text)
        if not match:
            raise LivegrooveError(f"{text!r} is not a metre; write one such as 4/4, 6/8 or 7/8.")
        return cls(int(match[1]), int(match[2]))

    @property
    def length_beats(self) -> float:
        return 4 * self.numerator / self.denominator

    @property
    def compound(self) -> bool:
        """Whether the pulse is a dotted quarter, as in 6/8 and 12/8."""
        return self.denominator == 8 and self.numerator % 3 == 0

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


class Bar(NamedTuple):
    meter: Meter = Meter()
    bpm: float = 120.0  # quarter notes a minute
