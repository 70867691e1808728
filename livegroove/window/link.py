"""The window's end of its link to the engine. It is polled once a frame, and never waits."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from livegroove.controls import CONTROLS, Value, mute_name
from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.drums import Drum
from livegroove.stage.remote import Remote
from livegroove.stage.snapshot import Snapshot
from livegroove.window.page import present_bar

TRUST_S = 1.0  # how long a value just set is shown while the engine has yet to confirm it


class Link(QObject):
    updated = pyqtSignal(object, object)  # the new Snapshot, and the one before
    turned = pyqtSignal(str, object)  # a control that somebody has moved, and its value before
    learning_changed = pyqtSignal(object)  # the target that MIDI-learn waits for, or None
    said = pyqtSignal(str, bool)  # a line for the status bar, and whether it is good news

    def __init__(self, remote: Remote, clock: Callable[[], float] = time.perf_counter) -> None:
        super().__init__()
        self.remote, self.clock = remote, clock
        self.snapshot = Snapshot()
        self.lately = self.snapshot.jam  # since it last started, and held still after a stop
        self._first_serial = 0
        self.values = dict(self.snapshot.jam.controls)
        self._unconfirmed: dict[str, float] = {}  # name: when to stop waiting
        self._watchers: defaultdict[str, list[Callable[[Any], object]]] = defaultdict(list)

    @property
    def beat(self) -> float:
        return self.snapshot.jam.timeline.beat_at(self.clock())

    @property
    def present(self) -> BarLine | None:
        """The bar that is playing, or in which it stopped."""
        return present_bar(self.lately, self.lately.timeline.beat_at(self.clock()))

    @property
    def mutes(self) -> frozenset[Drum]:
        return frozenset(drum for drum in Drum if self.values[mute_name(drum)])

    def watch(self, name: str, show: Callable[[Any], object]) -> None:
        """Call `show` with a control's value, now and whenever anything changes it."""
        self._watchers[name].append(show)
        show(self.values[name])

    def set(self, name: str, value: Value) -> None:
        value = CONTROLS[name].parse(value)
        self.remote.set(name, value)
        self._unconfirmed[name] = self.clock() + TRUST_S
        self._show(name, value)

    def poll(self) -> None:
        old, new = self.snapshot, self.remote.snapshot
        if new is old:
            return
        self.snapshot, now_s = new, self.clock()
        same_jam = old.connected and new.shown == old.shown
        if new.shown != old.shown:
            self._unconfirmed.clear()
        if new.connected:
            self._keep_lately(new.jam, same_jam)
            for name, value in new.jam.controls.items():
                if value == self.values[name] or now_s > self._unconfirmed.get(name, 0.0):
                    self._unconfirmed.pop(name, None)
                    self._show(name, value, moved=same_jam)
        if new.learning != old.learning:
            self.learning_changed.emit(new.learning)
        self.updated.emit(new, old)

    def _keep_lately(self, jam: JamView, same_jam: bool) -> None:
        """Each start numbers the bars afresh, so those from before it have no place on show."""
        now_s, lately = self.clock(), self.lately
        if jam.playing:
            if not (same_jam and lately.playing):
                first = present_bar(jam, jam.timeline.beat_at(now_s) + 0.5) if same_jam else None
                self._first_serial = first.serial if first else 0
            bars = tuple(bar for bar in jam.bars if bar.serial >= self._first_serial)
            self.lately = replace(jam, bars=bars)
        elif not (same_jam and lately.bars):
            self.lately = JamView(jam.timeline._replace(running=False), controls=jam.controls)
        elif lately.playing:
            still = lately.timeline.with_tempo(lately.timeline.bpm, now_s)._replace(running=False)
            self.lately = replace(lately, timeline=still, playing=False)

    def _show(self, name: str, value: Value, moved: bool = True) -> None:
        before, self.values[name] = self.values[name], value
        if value != before:
            for show in self._watchers[name]:
                show(value)
            if moved:
                self.turned.emit(name, before)
