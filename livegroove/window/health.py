"""The engine's state in a few words, and why it is silent if it is. No Qt."""

from typing import Literal, NamedTuple

from livegroove.controls import Values, mute_name
from livegroove.rhythm.drums import Drum
from livegroove.stage.snapshot import Snapshot

STEADY_MS = 3.0  # later than this and a drummer starts to feel it


class Reading(NamedTuple):
    text: str
    level: Literal["good", "idle", "warning", "bad"]


def connection(snapshot: Snapshot) -> Reading:
    if not snapshot.connected:
        return Reading("Engine starting", "warning")
    if snapshot.devices:
        count = len(snapshot.devices)
        return Reading("Live connected" if count == 1 else f"Live: {count} devices", "good")
    return Reading("Engine ready", "good")


def clock(snapshot: Snapshot, values: Values) -> Reading:
    names = {"internal": "Internal clock", "midi": "MIDI clock", "link": "Link"}
    name = "Live's clock" if snapshot.shown is not None else names[str(values["clock"])]
    if any(status.topic == "clock" and not status.ok for status in snapshot.status):
        return Reading(name, "bad")
    return Reading(name, "good" if snapshot.jam.timeline.running else "idle")


def timing(snapshot: Snapshot) -> Reading:
    late_ms, repeats = snapshot.timing.late_p99_ms, snapshot.timing.repeated_beats
    if not snapshot.jam.playing or snapshot.shown is not None:
        return Reading("Timing", "idle")
    text = f"Timing {late_ms:.1f} ms" + (f", {repeats} beats repeated" if repeats else "")
    return Reading(text, "good" if late_ms <= STEADY_MS else "warning")


def trouble(snapshot: Snapshot, values: Values) -> Reading | None:
    """A fault, or whatever else keeps the drums from being heard."""
    faults = [status for status in snapshot.status if not status.ok]
    if faults:
        # Missing sound matters more than a missing input.
        first = min(faults, key=lambda status: status.topic.startswith(("midi", "osc")))
        more = f" (and {len(faults) - 1} more in Set-up)" if faults[1:] else ""
        return Reading(first.text + more, "bad")
    if all(values[mute_name(drum)] for drum in Drum):
        return Reading("Every drum is muted.", "warning")
    if values["volume"] == 0 and snapshot.shown is None:
        return Reading("The built-in kit's volume is at zero; raise it in Set-up.", "warning")
    return None


def activity(snapshot: Snapshot, values: Values) -> Reading:
    jam = snapshot.jam
    if not snapshot.connected:
        return Reading("Starting the engine…", "idle")
    if not jam.playing and snapshot.shown is not None:
        return Reading("Stopped. It plays when Live does.", "idle")
    if not jam.playing and values["clock"] == "midi":
        return Reading("Stopped. It plays when MIDI clock starts.", "idle")
    words = {
        "stopped": "Stopped. Press Space to play.",
        "listening": "Silent while it listens: play the pads or your controller.",
        "recording": "Recording to the click. Stop to save the take.",
        "holding": "Holding this groove. Press H to let go.",
        "looping": "Looping. Press L to let the drummer play freely.",
        "break": "Break: resting for a bar.",
    }
    return Reading(words.get(jam.doing, jam.doing.capitalize()), "idle")
