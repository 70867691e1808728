"""Set-up, all on one page. A change is saved and takes effect at once."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QHideEvent, QShowEvent
from PyQt6.QtWidgets import QFormLayout, QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from livegroove.controls import CONTROLS
from livegroove.errors import LivegrooveError
from livegroove.files.maps import map_names
from livegroove.files.models import model_names
from livegroove.files.settings import load_settings, update_settings
from livegroove.ports.midi_names import HAS_VIRTUAL_PORTS, VIRTUAL, find_port, is_own, lasting_name
from livegroove.stage.snapshot import Snapshot
from livegroove.window import bound
from livegroove.window.exchange import ask_for_path
from livegroove.window.link import Link
from livegroove.window.pad_learn import PadLearn
from livegroove.window.parts import (
    STRETCH,
    Button,
    Chooser,
    Label,
    caption,
    column,
    note,
    panel,
    row,
)
from livegroove.window.worker import Worker

BROWSE = object()  # the choice that opens a file dialog
RESCAN_MS = 3000
Choices = list[tuple[object, str]]

FIELDS = {
    "midi_in": ("Input", "The controller or e-kit that it listens to."),
    "control_in": ("Second input", "Another input, for a footswitch or a clock."),
    "midi_out": ("Output", "Where the drums are sent."),
    "midi_channel": ("Channel", "The MIDI channel that the drums are sent on."),
    "kit_in": ("Input map", "Which note is which drum on what you play."),
    "kit_out": ("Output map", "Which note is which drum on what sounds, and in MIDI files."),
    "audio": ("Audio output", "Where the built-in kit sounds."),
    "samples": ("Sounds", "The built-in kit, or a folder of your own samples."),
    "model": ("Model", "The drummer that comes with livegroove, or one that you trained."),
    "device": ("Runs on", "The CPU is fast enough. A GPU needs torch: the train extra."),
}


class SetupPage(QScrollArea):
    def __init__(self, link: Link, disk: Worker, train: Callable[[], None]) -> None:
        super().__init__()
        self.link, self.disk, self.settings = link, disk, load_settings()
        self.choosers = {name: self._chooser(name) for name in FIELDS}
        self.audio_outputs: list[str] = []
        self.pad_learn = PadLearn(link)
        self.pad_learn.learnt.connect(lambda name: self.change("kit_in", name))
        tip = "Copies the Max for Live device into Live's User Library."
        self.install = Button("Install the Live device", tip, self.install_device)
        self.train = Button("Learn my playing…", "Trains a model that plays like you.", train)
        self.live, self.report = note(), note()
        self.report.setAccessibleName("Status report")

        section = self._section
        midi = ("midi_in", "control_in", "instrument", "thru", "midi_out", "midi_channel")
        learn = note("To learn a pad, click its drum here and then hit the pad.")
        columns = (
            column(
                section("MIDI", midi),
                section("Timing", ("send_clock", "input_latency", "output_latency"), STRETCH),
            ),
            column(
                section("Drum maps", ("kit_in", "kit_out"), learn, self.pad_learn),
                section("Built-in kit", ("audio", "samples", "volume", "click"), STRETCH),
            ),
            column(
                section("Ableton Live", (), self.live, self.install),
                section("Drummer", ("model", "device"), self.train),
                section("Status", (), self.report, STRETCH),
            ),
        )
        layout = row(spacing=8)
        for each in columns:
            each.setSpacing(8)
            each.setStretch(each.count() - 1, 1)
            layout.addLayout(each, 1)
        self.setWidget(panel(layout, ""))
        self.setWidgetResizable(True)

        self._rescan = QTimer(self)
        self._rescan.timeout.connect(self._scan_audio)
        link.updated.connect(self._follow)

    def _chooser(self, name: str) -> Chooser:
        chooser = Chooser(*FIELDS[name])
        chooser.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        chooser.chosen.connect(lambda value: self.change(name, value))
        return chooser

    def _section(self, title: str, names: Iterable[str], *more: QWidget | QLayout | None) -> QFrame:
        form = QFormLayout()
        form.setSpacing(8)
        for name in names:
            text = FIELDS[name][0] if name in FIELDS else CONTROLS[name].label
            label = Label(text)
            label.setFixedSize(104, 30)
            form.addRow(
                label, self.choosers[name] if name in FIELDS else bound.field(self.link, name)
            )
        return panel(column(caption(title), form, *more, spacing=10, margin=16))

    def change(self, name: str, value: object) -> None:
        if value is BROWSE:
            kinds = "Models (*.groove)" if name == "model" else ""
            ask_for_path(self, FIELDS[name][0], lambda path: self.change(name, str(path)), kinds)
        else:
            try:
                self.settings = update_settings(**{name: value})
            except LivegrooveError as error:
                self.link.said.emit(str(error), False)
            self.link.remote.reload()
        self._offer()

    def install_device(self, folder: Path | None = None) -> None:
        from livegroove.maxforlive.install import install_device

        try:
            path = install_device(folder)
        except LivegrooveError as error:
            self.link.said.emit(str(error), False)
            if folder is None:
                ask_for_path(self, "Choose a folder for the Live device", self.install_device)
        else:
            self.link.said.emit(f"The device is at {path}", True)

    def showEvent(self, event: QShowEvent | None) -> None:
        self.settings = load_settings()
        self._offer()
        self._describe(self.link.snapshot)
        self._scan_audio()
        self._rescan.start(RESCAN_MS)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._rescan.stop()

    def _scan_audio(self) -> None:
        def scan() -> list[str]:
            from livegroove.ports.audio import output_names

            return output_names()

        def found(names: list[str]) -> None:
            if names != self.audio_outputs:
                self.audio_outputs = names
                self._offer()

        if not self.disk.jobs:
            self.disk.run(scan, found)

    def _follow(self, new: Snapshot, old: Snapshot) -> None:
        if (new.midi_inputs, new.midi_outputs) != (old.midi_inputs, old.midi_outputs):
            self._offer()
        if (new.status, new.devices) != (old.status, old.devices):
            self._describe(new)

    def _describe(self, snapshot: Snapshot) -> None:
        lines = [status.text for status in sorted(snapshot.status, key=lambda status: status.ok)]
        self.report.setText("\n\n".join(lines) or "All is well.")
        self.live.setText(
            f"Connected: {', '.join(snapshot.devices.values())}."
            if snapshot.devices
            else "Drop the device before a Drum Rack, and it finds this app by itself."
        )

    def _offer(self) -> None:
        snapshot = self.link.snapshot
        own: Choices = [(VIRTUAL, "Virtual port")] if HAS_VIRTUAL_PORTS else []
        maps: Choices = [(name, "General MIDI" if name == "gm" else name) for name in map_names()]
        gpu = ("mps", "GPU (Metal)") if sys.platform == "darwin" else ("cuda", "GPU (CUDA)")
        offers: dict[str, Choices] = {
            "midi_in": [("", "None"), *own, *_ports(snapshot.midi_inputs)],
            "control_in": [("", "None"), *_ports(snapshot.midi_inputs)],
            "midi_out": [("", "None"), *own, *_ports(snapshot.midi_outputs)],
            "midi_channel": [(channel, str(channel)) for channel in range(1, 17)],
            "kit_in": maps,
            "kit_out": maps,
            "audio": [
                ("", "System default"),
                *((n, n) for n in self.audio_outputs),
                ("off", "Off"),
            ],
            "samples": [("", "Built-in"), (BROWSE, "Choose a folder…")],
            "model": [
                ("", "Built-in"),
                *((n, n) for n in model_names()),
                (BROWSE, "Choose a file…"),
            ],
            "device": [("cpu", "CPU"), gpu],
        }
        for name, choices in offers.items():
            value, known = getattr(self.settings, name), [choice for choice, _ in choices]
            if value not in known and name in ("midi_in", "control_in", "midi_out", "audio"):
                found = find_port(value, map(str, known))
                choices = choices if found else [*choices, (value, f"{value} (unplugged)")]
                value = found or value
            elif value not in known:
                choices = [(value, Path(value).name), *choices]
            self.choosers[name].offer(choices)
            self.choosers[name].show_value(value)
        self.pad_learn.show_map(self.settings.kit_in)


def _ports(names: Iterable[str]) -> Choices:
    return [(lasting_name(name),) * 2 for name in names if not is_own(name)]
