"""Everything that the window shows of the engine, at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from livegroove.live.view import JamView


class Status(NamedTuple):
    topic: str  # engine, model, clock, midi-in, midi-out, osc, audio, input, settings, keep, device
    text: str  # one line; for a fault, the cause and the remedy
    ok: bool = True


class Timing(NamedTuple):
    """Lateness of the latest hits sent, and how many beats were repeats for want of the model."""

    late_p99_ms: float = 0.0
    late_max_ms: float = 0.0
    repeated_beats: int = 0


class LastNote(NamedTuple):
    pitch: int
    velocity: int
    at_s: float


@dataclass(frozen=True)
class Snapshot:
    connected: bool = False  # false until the engine answers, and while it is being restarted
    engine_pid: int | None = None
    jam: JamView = field(default_factory=JamView)  # the one shown
    status: tuple[Status, ...] = ()
    timing: Timing = field(default_factory=Timing)
    midi_inputs: tuple[str, ...] = ()  # every port that is plugged in now
    midi_outputs: tuple[str, ...] = ()
    last_note: LastNote | None = None  # before any drum map: for an activity light and pad-learn
    learning: str | None = None  # the target that the next knob or switch will be bound to
    bindings: Mapping[str, str] = field(default_factory=dict)  # target: its source, in words
    presets: tuple[str, ...] = ()  # the set list
    preset: int | None = None  # the one last recalled, from 1
    devices: Mapping[int, str] = field(default_factory=dict)  # Live device instances: id, name
    shown: int | None = None  # a device's id, or None for the engine's own jam
