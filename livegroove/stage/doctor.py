"""What works on this machine, what does not, and what to do. It plays nothing."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from typing import Literal, NamedTuple

from livegroove.errors import LivegrooveError, how_to_add
from livegroove.files.folders import settings_folder
from livegroove.files.maps import load_map
from livegroove.files.presets import preset_names, preset_problems
from livegroove.files.settings import Settings, load_settings
from livegroove.kit.samples import load_kit
from livegroove.maxforlive import install
from livegroove.ports import midi_names
from livegroove.ports.audio import NO_AUDIO, AudioOut
from livegroove.ports.children import child_command
from livegroove.ports.device_protocol import APP_PORT
from livegroove.ports.midi import list_ports
from livegroove.ports.osc import LOOPBACK, OscIn, OscOut
from livegroove.ports.priority import ask_for_real_time

# A note is something that this machine lacks; a fault is something asked for that will not work.
Verdict = Literal["ok", "note", "fault"]
Found = Iterator[tuple[Verdict, str]]


class Finding(NamedTuple):
    topic: str
    verdict: Verdict
    text: str


def _model(settings: Settings) -> Found:
    from livegroove.stage.band import ready_drummer

    ready_drummer(settings.model, settings.device)
    yield "ok", f"{settings.model or 'The shipped model'} plays on {settings.device}."


def _settings(settings: Settings) -> Found:
    problems = [*settings.problems, *preset_problems()]
    yield from (("fault", problem) for problem in problems)
    if not problems:
        yield "ok", f"Kept in {settings_folder()}; presets: {len(preset_names())}."


def _maps(settings: Settings) -> Found:
    yield "ok", f"Hears {load_map(settings.kit_in).name}, plays {load_map(settings.kit_out).name}."


def _midi(settings: Settings) -> Found:
    import_module("rtmidi")  # so that a missing library is named
    found = list_ports()
    yield from (("fault", problem) for problem in found.problems)
    if found.systems:
        counts = f"inputs: {len(found.inputs)}, outputs: {len(found.outputs)}"
        yield "ok", f"{' and '.join(found.systems)}; {counts}. `livegroove ports` lists them."
    elif not found.problems:
        yield "note", midi_names.NO_SYSTEM
    if not midi_names.HAS_VIRTUAL_PORTS:
        yield "note", midi_names.NO_VIRTUAL_PORTS
    for name, ports in (
        (settings.midi_in, found.inputs),
        (settings.control_in, found.inputs),
        (settings.midi_out, found.outputs),
    ):
        if name and name.casefold() != midi_names.VIRTUAL:
            if port := midi_names.find_port(name, ports):
                yield "ok", f"{name!r} is {port}."
            else:
                yield "fault", f"{name!r} is not there; plug it in, or choose another port."


def _audio(settings: Settings) -> Found:
    audio = AudioOut(settings.audio)
    audio.wait()
    device, problems = audio.device, audio.problems
    audio.close()
    yield from (("note" if text == NO_AUDIO else "fault", text) for text in problems)
    if not problems:
        yield "ok", f"The kit sounds on {device}." if device else "The kit is switched off."
    if settings.samples:
        load_kit(settings.samples)
        yield "ok", f"The samples in {settings.samples} load."


def _osc(settings: Settings) -> Found:
    device_port = int(os.environ.get("LIVEGROOVE_DEVICE_PORT", APP_PORT))
    for port, use in ((settings.osc_port, "OSC"), (device_port, "the Live device")):
        try:
            OscIn(port, LOOPBACK).close()
        except LivegrooveError:
            taken = f"UDP port {port}, for {use}, is taken."
            yield "note", f"{taken} If livegroove is not running, close the program that has it."
        else:
            yield "ok", f"UDP port {port}, for {use}, is free."
    if settings.osc_out:
        OscOut(settings.osc_out).close()


def _timing(_: Settings) -> Found:
    with ThreadPoolExecutor(1) as passing_thread:
        allowed = passing_thread.submit(ask_for_real_time).result()
    if allowed:
        yield "ok", "Notes are sent at real-time priority."
    else:
        remedy = " Give your user an rtprio limit (on Debian, join the audio group)."
        late = "Real-time priority is refused, so a busy machine can make notes late."
        yield "note", late + (remedy if sys.platform == "linux" else "")


def _window(_: Settings) -> Found:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        yield "note", "There is no display. `livegroove serve` and the file commands need none."
        return
    command = child_command("livegroove.window.probe")
    tried = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    if tried.returncode == 0:
        yield "ok", "Qt starts."
    else:
        lines = tried.stderr.splitlines() or ["it crashed"]
        cause = next((line for line in lines if "Error: " in line), lines[0])
        yield "fault", f"Qt will not start ({cause.strip()}); install or mend what it names."


def _link(settings: Settings) -> Found:
    if find_spec("aalink"):
        yield "ok", "Installed. It uses the network only while it is the clock."
    else:
        verdict: Verdict = "fault" if settings.controls["clock"] == "link" else "note"
        yield verdict, f"Not installed; to use it, {how_to_add('link')}"


def _live(_: Settings) -> Found:
    try:
        device = install.user_library() / install.MIDI_EFFECTS / install.DEVICE.name
    except LivegrooveError as error:
        yield "note", str(error)
        return
    if device.is_file() and device.read_bytes() == install.DEVICE.read_bytes():
        yield "ok", f"The device is at {device}."
    else:
        yield (
            "note",
            "Live's library lacks this version of the device; run `livegroove install-device`.",
        )


_CHECKS: dict[str, Callable[[Settings], Found]] = {
    "Model": _model,
    "Settings": _settings,
    "Drum maps": _maps,
    "MIDI": _midi,
    "Audio": _audio,
    "OSC": _osc,
    "Timing": _timing,
    "Window": _window,
    "Link": _link,
    "Live": _live,
}


def examine() -> Iterator[Finding]:
    """Each finding as it is made. One failed check does not stop the rest."""
    settings = load_settings()
    for topic, check in _CHECKS.items():
        try:
            yield from (Finding(topic, *found) for found in check(settings))
        except LivegrooveError as error:
            yield Finding(topic, "fault", str(error))
        except (ImportError, OSError, subprocess.TimeoutExpired) as error:
            yield Finding(topic, "fault", f"{error}; install or mend what it names.")
