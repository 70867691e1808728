"""What the Max for Live device and the app agree on. The patch is built from this file.

Every packet, either way, is `/livegroove TOKEN WORD NUMBERS...`. The token is a random number
that the device draws as it loads. It tells instances apart, and it never leaves the loopback
interface, so the device can ignore everything else that reaches its port.

| To the app | Numbers |
|---|---|
| hello | port, version, session (0 when it has none). Its form must never change |
| clock | bar, beat, ticks into that beat, tempo, numerator, denominator, running, ticks |
| note | pitch, velocity, ticks |
| pedal | the hi-hat pedal's position |
| panel | every parameter's value, in the order of PARAMETERS |
| press | a place in BUTTONS |
| got | the serial number of a `put` |
| part | call, index, the answer's count of parts, text (see device_script.py) |

| To the device | Numbers |
|---|---|
| welcome | session. It empties its tables and says hello again |
| differs | none: the versions differ. Its form must never change |
| pong | whether the track's notes pass through. It also shows that the app is there |
| put | serial number, Table, key, the entry. With no entry, the key is removed |
| turn | a place in PARAMETERS, its value |
| part | call, index, the request's count of parts, text |
"""

import math
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from pythonosc.osc_message_builder import OscMessageBuilder

from livegroove.controls import ACTIONS, CONTROLS, Control, Value
from livegroove.errors import LivegrooveError
from livegroove.ports.osc import parse_message

VERSION = 1  # raise it whenever a word, or the order of PARAMETERS or BUTTONS, changes
HOST = "127.0.0.1"
APP_PORT = 9361
ADDRESS = "/livegroove"

BEAT_TICKS = 480
SLOT_TICKS = 2  # how finely the device places a hit: 2 ms at 120 BPM
STEP_TICKS = 120
LATE_SLOTS = 48  # a rushed hit that Live passed longer ago than this is not played

Send = Callable[[str, Sequence[float]], None]


class Table(IntEnum):
    HITS = 0  # slot: pitch, velocity and length in ms, for each hit
    RUSHED_HITS = 1  # the same table, but the entry plays at once if Live has just passed it
    TAKEN = 2  # step: the pitches of the track's own notes that a hit stands in for


class Parameter(NamedTuple):
    """A control on the panel. Live holds a knob as a percentage and a menu by its place."""

    name: str  # Sets recall values and automation by this name: never change it
    control: Control

    def to_live(self, value: Value) -> float:
        if isinstance(value, str):
            return self.control.choices.index(value)
        return round(100 * value, 2) if self.control.kind == "number" else int(value)

    def from_live(self, number: float) -> Value:
        return self.control.parse(number / 100 if self.control.kind == "number" else number)


class Button(NamedTuple):
    name: str  # as a parameter's, never changed
    does: str  # an action, or a clip verb
    help: str


EAR = Control(
    "ear",
    "Ear",
    False,
    "Plays nothing here, and gives this track's notes to the devices in drumify mode.",
)

PARAMETERS = (
    Parameter("Mode", CONTROLS["mode"]),
    Parameter("Style", CONTROLS["style"]),
    Parameter("Density", CONTROLS["density"]),
    Parameter("Intensity", CONTROLS["intensity"]),
    Parameter("Swing", CONTROLS["swing"]),
    Parameter("Shuffle", CONTROLS["shuffle"]),
    Parameter("Humanize", CONTROLS["humanize"]),
    Parameter("Rolls", CONTROLS["rolls"]),
    Parameter("Adventure", CONTROLS["temperature"]),
    Parameter("Hold", CONTROLS["hold"]),
    Parameter("Ear", EAR),
)

ACTION_BUTTONS = (
    Button("Fill", "fill", ACTIONS["fill"].help),
    Button("New Groove", "new", ACTIONS["new"].help),
    Button("Break", "break", ACTIONS["break"].help),
)
CLIP_BUTTONS = (
    Button("Clip Humanize", "humanize", "Gives the selected clip a drummer's feel."),
    Button("Clip Inpaint", "inpaint", "Rewrites the selected clip's loop to suit the rest."),
    Button("Clip Fill", "fill", "Turns the selected clip's loop, or its last bar, into a fill."),
    Button("Clip Generate", "generate", "Writes a new groove into an empty slot."),
    Button("Clip Continue", "continue", "Plays on from the selected clip, into an empty slot."),
    Button("Clip Print", "print", "Writes the bars just played into an empty slot."),
    Button("Clip Restore", "restore", "Swaps the selected clip with its original."),
)
BUTTONS = ACTION_BUTTONS + CLIP_BUTTONS


class Packet(NamedTuple):
    token: int
    word: str
    numbers: Sequence[float]

    def encode(self) -> bytes:
        message = OscMessageBuilder(ADDRESS)
        message.add_arg(self.token)
        message.add_arg(self.word)
        for number in self.numbers:
            message.add_arg(number)
        return message.build().dgram

    @classmethod
    def decode(cls, datagram: bytes) -> "Packet | None":
        """None for anything but a word and finite numbers."""
        try:
            address, arguments = parse_message(datagram)
        except LivegrooveError:
            return None
        match arguments:
            case [int(token) | float(token), str(word), *rest] if address == ADDRESS:
                numbers = [n for n in rest if isinstance(n, int | float) and math.isfinite(n)]
                if math.isfinite(token) and len(numbers) == len(rest):
                    return cls(int(token), word, numbers)
        return None
