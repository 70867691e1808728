"""MIDI-learn: any knob, pad or footswitch works any control or action."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from livegroove.controls import CONTROLS, Value, Values
from livegroove.files.bindings import Binding, Source, Target, usual_habit

TAP_S = 1.5  # a switch that lets go within this time of being learnt is a momentary one

# Bank select and high-resolution velocity only announce another message; 120 and up are modes.
_NEVER_LEARNT = frozenset({0, 32, 88, *range(120, 128)})


class Command(NamedTuple):
    verb: Literal["set", "do"]
    name: str
    value: Value | None  # the control's new value, or the preset's number


def _read(message: bytes) -> tuple[Source, int] | None:
    """Where a message is from, and its level from 0 to 127."""
    kind, channel = message[0] & 0xF0, (message[0] & 0x0F) + 1
    if kind in (0x80, 0x90):
        return Source("note", message[1], channel), message[2] if kind == 0x90 else 0
    if kind == 0xB0:
        return Source("cc", message[1], channel), message[2]
    if kind == 0xC0:
        return Source("program", message[1], channel), 127
    if kind == 0xE0:
        return Source("bend", 0, channel), message[2]
    return None


def _takes_a_position(target: Target) -> bool:
    return target.verb == "set" and CONTROLS[target.name].kind != "switch"


def _answers(target: str, binding: Binding, source: Source) -> bool:
    if target == "do/preset" and source.kind == "program":  # each program recalls its own preset
        return binding.source._replace(number=source.number) == source
    return binding.source == source


class Learner:
    """`bindings` is replaced whenever it changes, so it can be compared by identity and saved."""

    def __init__(self, bindings: Mapping[str, Binding] | None = None) -> None:
        self.bindings: Mapping[str, Binding] = dict(bindings or {})
        self.learning: str | None = None
        self._levels: dict[Source, int] = {}
        self._tapped: tuple[Source, float] | None = None  # just learnt, and may yet let go

    def learn(self, target: str | None) -> None:
        """Bind whatever moves next to a target such as "do/fill". None calls it off."""
        self.learning = target and str(Target.parse(target))

    def forget(self, target: str) -> None:
        self.bindings = {name: bound for name, bound in self.bindings.items() if name != target}

    def hear(self, message: bytes, time_s: float, controls: Values) -> list[Command] | None:
        """What a message asks for, or None if it is not bound and so is music."""
        if (read := _read(message)) is None:
            return None
        source, level = read
        before, self._levels[source] = self._levels.get(source), level
        if (learning := self.learning) and self._can_be_learnt(source, level):
            self._bind(learning, source, level, time_s)
            return []
        bound = {name: b for name, b in self.bindings.items() if _answers(name, b, source)}
        if not bound:
            return None
        if self._tapped and self._tapped[0] == source:
            tapped_s, self._tapped = self._tapped[1], None
            if time_s - tapped_s < TAP_S and before is not None and level != before:
                settled = Binding(source, "reversed" if before == 0 else "momentary")
                self.bindings = {**self.bindings, **dict.fromkeys(bound, settled)}
                return []
        asked = (
            _command(Target.parse(name), Binding(source, b.habit), before, level, controls)
            for name, b in bound.items()
        )
        return [command for command in asked if command]

    def _can_be_learnt(self, source: Source, level: int) -> bool:
        if source.kind == "note":
            return level > 0
        return source.kind != "cc" or source.number not in _NEVER_LEARNT

    def _bind(self, target: str, source: Source, level: int, time_s: float) -> None:
        binding = Binding(source, usual_habit(source.kind))
        self._tapped = None
        if source.kind == "cc" and not _takes_a_position(Target.parse(target)):
            binding = Binding(source, "latching" if level in (0, 127) else "momentary")
            if binding.habit == "latching":
                self._tapped = source, time_s
        others = {name: b for name, b in self.bindings.items() if b.source != source}
        self.bindings, self.learning = {**others, target: binding}, None


def _command(
    target: Target, binding: Binding, before: int | None, level: int, controls: Values
) -> Command | None:
    if binding.habit == "knob" and target.verb == "set":
        fraction = level / 128 if level <= 64 else 0.5 + (level - 64) / 126  # 64 is the centre
        return Command("set", target.name, CONTROLS[target.name].from_fraction(fraction))
    if not _pressed(binding, before, level):
        return None
    if target.verb == "do":
        number = target.number
        if target.name == "preset" and number is None:
            number = binding.source.number + 1 if binding.source.kind == "program" else 1
        return Command("do", target.name, number)
    control, now = CONTROLS[target.name], controls[target.name]
    if control.kind == "switch":
        return Command("set", target.name, not now)
    if control.kind == "choice":
        following = (control.choices.index(str(now)) + 1) % len(control.choices)
        return Command("set", target.name, control.choices[following])
    return Command("set", target.name, control.from_fraction(level / 127))


def _pressed(binding: Binding, before: int | None, level: int) -> bool:
    if binding.source.kind == "note":
        return level > 0
    if binding.habit == "latching":
        return True

    threshold = 96 if binding.source.kind == "bend" else 64  # a wheel rests at 64

    def down(at: int) -> bool:
        return (at >= threshold) != (binding.habit == "reversed")

    return down(level) and (before is None or not down(before))
