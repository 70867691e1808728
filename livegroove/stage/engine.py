"""The live engine, put together: the band, its ports and its settings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from time import perf_counter
from typing import Any, Self

from livegroove.errors import LivegrooveError
from livegroove.files.maps import load_map
from livegroove.files.models import saved_ns
from livegroove.files.presets import preset_names
from livegroove.files.settings import Settings, load_settings, update_settings
from livegroove.ports.audio import AudioOut
from livegroove.ports.midi import MidiPorts
from livegroove.ports.osc import LOOPBACK, OscIn, OscOut
from livegroove.stage.band import Band, ready_drummer
from livegroove.stage.clocks import Clocks
from livegroove.stage.inputs import Inputs
from livegroove.stage.outputs import Outputs
from livegroove.stage.snapshot import Snapshot, Status
from livegroove.stage.threads import Worker

CHORES_S = 0.5
ECHO = "The output is coming back to the input; it is ignored. Turn off the synth's MIDI thru."
NOWHERE = "Nothing can be heard: choose an audio device, a MIDI output or an OSC target."


class Engine:
    """A port that cannot be opened is named in the status and tried again; the rest plays on."""

    def __init__(
        self,
        chosen: Mapping[str, Any] | None = None,
        controls: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        osc_host: str = LOOPBACK,
        remembers: bool = False,
        hosts_devices: bool = True,
    ) -> None:
        """`chosen` and `controls` override the saved settings; a bad one raises LivegrooveError.

        An engine that `remembers` saves its controls and bindings as they change.
        """
        self._chosen, self._osc_host = dict(chosen or {}), osc_host
        self._remembers, self._hosts_devices = remembers, hosts_devices
        self._problems: dict[str, str] = {}  # by setting
        self._osc: OscIn | None = None
        self._devices: Any = None
        self._started = self._reloading = False
        self.settings = settings = replace(load_settings(), **self._chosen)
        self.presets = tuple(preset_names())
        self._model_saved_ns = saved_ns(settings.model)
        self._open_osc()  # first, so that messages sent during the launch wait in the socket

        self._midi = MidiPorts(self._on_midi, *_midi_wishes(settings))
        try:
            drummer = self._attempt("model", lambda: ready_drummer(settings.model, settings.device))
            controls = {**settings.controls, "hold": False, "metronome": False, **(controls or {})}
            self.band = Band(drummer or ready_drummer(), controls, seed, self._wake_feeder)
            self.outputs = Outputs(self.band, self._midi, AudioOut("off"))
            self._clocks = Clocks(self.band)
            self.inputs = Inputs(self.band, self.outputs, self._clocks)
            self._apply(None)
        except BaseException:
            self._midi.close()
            if self._osc:
                self._osc.close()
            raise
        self.inputs.learner.bindings = settings.bindings
        self._saved = self.band.own.controls, settings.bindings
        self._chores = Worker("chores", self._do_chores, self.band.report_error)

    def start(self) -> None:
        self.band.start()
        self.outputs.start()
        self._started = True
        if self._osc:
            self._osc.start(self.inputs.on_osc)
        self._clocks.worker.start()
        self._chores.start()

    def close(self) -> None:
        self._started = False
        self._chores.close()
        for port in (self._osc, self._devices, self._clocks, self.outputs, self.outputs.audio):
            if port:
                port.close()
        self._midi.close()
        self._save()
        self.band.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reload(self) -> None:
        """Read the settings, the maps and the set list again."""
        self._reloading = True
        self._chores.wake()

    def wait_for_ports(self) -> None:
        """Until MIDI and audio have been tried. Hits that are played sooner may not be heard."""
        self._midi.wait()
        self.outputs.audio.wait()

    @property
    def osc_address(self) -> tuple[str, int] | None:
        return self._osc.address if self._osc else None

    def snapshot(self) -> Snapshot:
        band, jam, learner = self.band, self.band.shown, self.inputs.learner
        return Snapshot(
            connected=True,
            jam=jam.view(perf_counter()),
            status=tuple(self.status()),
            timing=self.outputs.timing(jam),
            midi_inputs=self._midi.status.inputs,
            midi_outputs=self._midi.status.outputs,
            last_note=self.inputs.last_note,
            learning=learner.learning,
            bindings={target: str(binding) for target, binding in learner.bindings.items()},
            presets=self.presets,
            preset=band.preset,
            devices=band.names,
            shown=band.shown_id,
        )

    def status(self) -> Iterator[Status]:
        midi, outputs = self._midi.status, self.outputs
        yield from self.band.status
        yield from self._clocks.status()
        for topic, text in self._problems.copy().items():
            yield Status(topic.replace("_", "-"), text, ok=False)
        yield from (Status("settings", text, ok=False) for text in self.settings.problems)
        yield from (Status("midi", text, ok=False) for text in midi.problems)
        yield from (Status("audio", text, ok=False) for text in outputs.audio.problems)
        if outputs.midi_echo.looping or outputs.osc_echo.looping:
            yield Status("input", ECHO, ok=False)
        silent = self.settings.audio == "off" and not (outputs.osc or self.settings.midi_out)
        if silent and not self.band.names:
            yield Status("output", NOWHERE, ok=False)
        if self._osc:
            yield Status("osc", "Listening for OSC on {}:{}.".format(*self._osc.address))
        for topic, names in (("midi-in", midi.hearing), ("midi-out", midi.playing)):
            if names:
                yield Status(topic, f"MIDI {topic[5:]}: {', '.join(names)}.")

    def _on_midi(self, message: bytes, time_s: float) -> None:
        if self._started:
            self.inputs.on_midi(message, time_s)

    def _wake_feeder(self) -> None:
        if self._started:
            self.outputs.feeder.wake()

    def _attempt(self, setting: str, make: Callable[[], Any], waits: bool = False) -> Any:
        """What `make` gives, or None. The caller's own bad choice raises, unless it `waits`."""
        try:
            made = make()
        except LivegrooveError as error:
            is_chosen = setting in self._chosen or (setting == "model" and "device" in self._chosen)
            if is_chosen and not (waits or self._started):
                raise
            self._problems[setting] = str(error)
            return None
        self._problems.pop(setting, None)
        return made

    def _apply(self, old: Settings | None) -> None:
        """Bring the ports into line with the settings. What has not changed is not disturbed."""
        new, band, outputs = self.settings, self.band, self.outputs

        def changed(*names: str) -> bool:
            return old is None or any(getattr(old, n) != getattr(new, n) for n in names)

        self.inputs.kit = self._attempt("kit_in", lambda: load_map(new.kit_in)) or load_map(None)
        kit_out = self._attempt("kit_out", lambda: load_map(new.kit_out)) or load_map(None)
        band.kit_out = outputs.notes.kit = kit_out
        outputs.notes.channel = new.midi_channel
        if changed("osc_out"):
            was = outputs.osc
            outputs.osc = self._attempt("osc_out", lambda: new.osc_out and OscOut(new.osc_out))
            if was:
                was.close()
        if changed("audio", "samples"):
            outputs.audio.configure(new.audio, new.samples)
        if old is None:
            return
        if changed("midi_in", "control_in", "midi_out"):
            self._midi.connect(*_midi_wishes(new))
        if changed("osc_port") and self._osc:
            self._osc.close()
            self._osc = None
        was_saved_ns, self._model_saved_ns = self._model_saved_ns, saved_ns(new.model)
        if changed("model", "device") or was_saved_ns != self._model_saved_ns:
            drummer = self._attempt("model", lambda: ready_drummer(new.model, new.device))
            band.use(drummer or band.drummer)

    def _open_osc(self) -> None:
        port = self.settings.osc_port
        self._osc = self._attempt("osc", lambda: OscIn(port, self._osc_host), waits=True)
        if self._osc and self._started:
            self._osc.start(self.inputs.on_osc)

    def _do_chores(self) -> float:
        if self._reloading:
            self._reloading = False
            old, self.settings = self.settings, replace(load_settings(), **self._chosen)
            self.presets = tuple(preset_names())
            self._apply(old)
        if self._osc is None:
            self._open_osc()
        if self._hosts_devices and self._devices is None:
            from livegroove.stage.device import DeviceHost

            self._devices = self._attempt("device", lambda: DeviceHost(self.band), waits=True)
        self._save()
        return perf_counter() + CHORES_S

    def _save(self) -> None:
        state = controls, bindings = self.band.own.controls, self.inputs.learner.bindings
        if self._remembers and state != self._saved:
            self._saved = state
            self._attempt("saving", lambda: update_settings(controls=controls, bindings=bindings))


def _midi_wishes(settings: Settings) -> tuple[list[str], str]:
    return [name for name in (settings.midi_in, settings.control_in) if name], settings.midi_out
