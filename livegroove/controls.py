"""The one table of controls and actions.

OSC addresses, MIDI-learn targets, device parameters, widgets, presets and docs/controls.md all
come from it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from livegroove.errors import LivegrooveError, unknown_name
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.styles import STYLES

Value = float | int | bool | str
Values = Mapping[str, Value]

MODES = ("generate", "humanize", "accompany", "drumify", "trade")
METERS = (
    *("2/4", "3/4", "4/4", "5/4", "6/4", "7/4", "2/2"),
    *("3/8", "5/8", "6/8", "7/8", "9/8", "11/8", "12/8"),
)
SWITCH_WORDS = {"on": True, "true": True, "off": False, "false": False}


@dataclass(frozen=True)
class Control:
    """Its default's type is its kind: a float, a whole number, a switch or one of `choices`."""

    name: str
    label: str
    default: Value
    help: str
    low: float = 0
    high: float = 1
    unit: str = ""
    choices: tuple[str, ...] = ()
    in_presets: bool = True  # false for what belongs to the rig or to the moment, not to a song

    @property
    def kind(self) -> Literal["number", "whole", "switch", "choice"]:
        if self.choices:
            return "choice"
        if isinstance(self.default, bool):
            return "switch"
        return "whole" if isinstance(self.default, int) else "number"

    @property
    def takes(self) -> str:
        """What it accepts, in words."""
        if self.kind == "choice":
            return ", ".join(self.choices)
        if self.kind == "switch":
            return "on (1) or off (0)"
        return f"{self.low:g} to {self.high:g} {self.unit}".strip()

    def parse(self, given: object) -> Value:
        """The value that `given` means. A choice may be given by its number, counted from 0."""
        if isinstance(given, str):
            word = given.strip().lower()
            if word in self.choices:
                return word
            if self.choices:
                raise unknown_name(self.name, given[:40], self.choices)
            if self.kind == "switch" and word in SWITCH_WORDS:
                return SWITCH_WORDS[word]
        elif isinstance(given, int | float) and self.low <= given <= self._top:  # NaN is not
            if self.kind == "number":
                return float(given)
            if given == int(given):
                return self._at(int(given))
        raise LivegrooveError(f"{self.name} cannot be {given!r:.40}; it takes {self.takes}.")

    def from_fraction(self, fraction: float) -> Value:
        """The value at a knob's position, 0 to 1."""
        position = self.low + fraction * (self._top - self.low)
        return position if self.kind == "number" else self._at(round(position))

    def to_fraction(self, value: Value) -> float:
        position = self.choices.index(value) if isinstance(value, str) else value
        return (position - self.low) / (self._top - self.low)

    @property
    def _top(self) -> float:
        return len(self.choices) - 1 if self.choices else self.high

    def _at(self, position: int) -> Value:
        if self.choices:
            return self.choices[position]
        return bool(position) if self.kind == "switch" else position


class Action(NamedTuple):
    name: str
    label: str
    help: str


def mute_name(drum: Drum) -> str:
    return f"mute_{drum.name.lower()}"


def _mute(drum: Drum) -> Control:
    words = drum.name.lower().replace("_", " ")
    return Control(mute_name(drum), f"Mute {words}", False, f"Leaves out the {words}.")


# fmt: off
_CONTROLS = (
    Control("mode", "Mode", "generate", "What the drummer does with your playing.", choices=MODES),
    Control("style", "Style", "auto", "The genre. Auto follows the music so far.",
            choices=("auto", *STYLES)),
    Control("tempo", "Tempo", 120.0, "Quarter notes a minute, on the internal clock or Link.",
            low=30, high=300, unit="BPM"),
    Control("meter", "Metre", "4/4", "The time signature, from the next bar.", choices=METERS),
    Control("density", "Density", 0.5, "Fewer or more notes, in any mode but humanize."),
    Control("intensity", "Intensity", 0.5, "How hard the drums are hit."),
    Control("swing", "Swing", 0.0, "Swings the sixteenths; 1 is a triplet feel."),
    Control("shuffle", "Shuffle", 0.0, "Swings the eighths; 1 is a triplet feel."),
    Control("humanize", "Humanize", 1.0,
            "How much of a drummer's timing. 0 is on the grid, or in humanize as you played it."),
    Control("rolls", "Rolls", 0.5, "How readily it plays flams, drags and rolls."),
    Control("temperature", "Adventure", 1.0, "0 plays the likeliest notes; 2 takes risks.", high=2),
    Control("follow", "Follow", 0.5, "How far its intensity follows yours."),
    Control("phrase", "Phrase", 4, "Bars between fills in generate, and in a turn of trade.",
            low=1, high=16, unit="bars"),
    Control("fills", "Fills", 1, "The length of the fill that ends each phrase in generate.",
            high=4, unit="beats"),
    Control("count_in", "Count-in", 0, "Bars of stick clicks before it starts.",
            high=2, unit="bars"),
    Control("hold", "Hold", False, "Repeats the last two bars. The knobs still bend them.",
            in_presets=False),
    *map(_mute, Drum),
    Control("instrument", "I play", "drums", "Keys are heard as a rhythm, never as drums.",
            choices=("drums", "keys"), in_presets=False),
    Control("thru", "Thru", "kit", "Where your own drums sound in humanize, accompany and trade: "
            "nowhere, on the built-in kit, or on the MIDI output too.",
            choices=("off", "kit", "all"), in_presets=False),
    Control("click", "Click", True, "Ticks on the built-in kit while it waits for you to play.",
            in_presets=False),
    Control("metronome", "Record a take", False,
            "Plays only a click. The window saves what you play to it as a take to train on.",
            in_presets=False),
    Control("volume", "Volume", 0.8, "The built-in kit's level.", in_presets=False),
    Control("clock", "Clock", "internal", "Where tempo and position come from.",
            choices=("internal", "midi", "link"), in_presets=False),
    Control("send_clock", "Send clock", False, "Sends MIDI clock, start and stop to the output.",
            in_presets=False),
    Control("input_latency", "Input latency", 0.0, "Your notes count as played this much earlier.",
            low=-100, high=200, unit="ms", in_presets=False),
    Control("output_latency", "Output latency", 0.0, "Hits are sent this much earlier.",
            low=-100, high=200, unit="ms", in_presets=False),
)

_ACTIONS = (
    Action("play", "Play", "Starts at beat 0, after the count-in if one is set."),
    Action("stop", "Stop", "Stops at once. The groove is kept for the next start."),
    Action("play_stop", "Play or stop", "Starts or stops, for a single footswitch."),
    Action("fill", "Fill", "Plays a fill into the next bar and lands on a crash."),
    Action("hold", "Hold", "Switches the hold control on or off."),
    Action("new", "New groove", "Starts a different groove at the next bar."),
    Action("break", "Break", "Hits the next downbeat, rests for that bar and comes back in."),
    Action("ending", "Ending", "Plays a fill, hits the next downbeat and stops."),
    Action("panic", "Panic", "Stops, and silences every note on every output."),
    Action("tap", "Tap tempo", "Sets the tempo from three taps or more."),
    Action("keep", "Keep that", "Saves the last minutes, your part and the drums, as a MIDI file."),
    Action("preset", "Preset", "Recalls the preset with this number, from 1, at the next bar."),
    Action("next_preset", "Next preset", "Recalls the next preset of the set list."),
    Action("previous_preset", "Previous preset", "Recalls the preset before."),
)
# fmt: on

CONTROLS: Mapping[str, Control] = {control.name: control for control in _CONTROLS}
ACTIONS: Mapping[str, Action] = {action.name: action for action in _ACTIONS}
DEFAULTS: Values = {control.name: control.default for control in _CONTROLS}


def find_control(name: str) -> Control:
    if name not in CONTROLS:
        raise unknown_name("control", name[:40], CONTROLS)
    return CONTROLS[name]


def find_action(name: str) -> Action:
    if name not in ACTIONS:
        raise unknown_name("action", name[:40], ACTIONS)
    return ACTIONS[name]


def reference() -> str:
    """The text of docs/controls.md."""
    lines = [
        "# Controls and actions",
        "",
        "Made from `livegroove/controls.py` by `python -m livegroove.controls > docs/controls.md`.",
        "",
        "## Controls",
        "",
        "Set one with `/livegroove/set/NAME VALUE`, `serve --set NAME=VALUE`, or a learnt",
        "knob. A value out of range is refused, never clamped.",
        "",
        "| Name | Takes | Default | In presets | What it does |",
        "|---|---|---|---|---|",
    ]
    for control in _CONTROLS:
        default = ("off", "on")[control.default] if isinstance(control.default, bool) else None
        cells = control.takes, default or control.default, "yes" if control.in_presets else "no"
        lines.append(f"| `{control.name}` | {' | '.join(map(str, cells))} | {control.help} |")
    lines += ["", "## Actions", "", "Do one with `/livegroove/do/NAME`, or from a learnt switch."]
    lines += ["", "| Name | What it does |", "|---|---|"]
    lines += [f"| `{action.name}` | {action.help} |" for action in _ACTIONS]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    print(reference(), end="")
