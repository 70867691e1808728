"""Reading the Live Set: a track's pads, the loop, and the notes that clips are about to play."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from livegroove.live.timeline import SongBar
from livegroove.ports.device_script import Script
from livegroove.rhythm.maps import GENERAL_MIDI, DrumMap, map_from_pad_names
from livegroove.rhythm.meter import STEPS_PER_BEAT

Loop = tuple[float, float]
Fields = dict[str, Any]  # as Live's API names them

AHEAD_BEATS = 16.0
OFF_GRID_BEATS = 0.08  # Live's two positions may be read an audio buffer apart
ARRANGEMENT, STOP_BUTTON = -1, -2  # in place of a slot's index
# Live's launch quantization menu, after None: bars, and then beats.
LAUNCH_BARS = (8, 4, 2, 1)
LAUNCH_BEATS = (2, 4 / 3, 1, 2 / 3, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8)


class WrittenNote(NamedTuple):
    beat: float  # in song beats
    pitch: int
    velocity: int
    length_beats: float


class Reading(NamedTuple):
    loop_beats: Loop | None = None
    notes: tuple[WrittenNote, ...] | None = None  # None where no clip is playing or coming


class _Run(NamedTuple):
    """A clip that plays from one song beat to another, and stands at `clip_beat` at the first."""

    clip: Fields
    start_beat: float
    end_beat: float
    clip_beat: float
    in_session: bool  # such a clip plays straight on when Live's loop wraps


def read_kit(script: Script) -> tuple[str, DrumMap | None]:
    """The track's name, and its Drum Rack's map if it has one."""
    found = script.ask("pads")
    names = dict(found["pads"])
    kit = map_from_pad_names(names)
    if not kit.pads:  # no name says what it is, so its filled pads are taken for General MIDI's
        filled = {p: tuple(n for n in pads if n in names) for p, pads in GENERAL_MIDI.pads.items()}
        kit = DrumMap(kit.name, {piece: pads for piece, pads in filled.items() if pads})
    return found["track"], kit if names else None


def read_song(script: Script, clips: bool, running: bool, bar: SongBar) -> Reading:
    song = script.ask("song", ahead=AHEAD_BEATS if clips else 0)
    loop = (song["loop_start"], song["loop_start"] + song["loop_length"]) if song["loop"] else None
    if "arranged" not in song:
        return Reading(loop)
    runs = [run for run in _runs(song, running, bar) if _plays_as_written(run.clip)]
    if not runs:
        return Reading(loop)

    spans, shifts = [], []
    for start, end, laps_beats in _road_ahead(song["current_song_time"], loop):
        for run in runs:
            lap = laps_beats if run.in_session else 0.0
            for beat, clip_beat, length in _spans(run, start + lap, end + lap):
                spans.append((run.clip["id"], clip_beat, length))
                shifts.append(beat - lap - clip_beat)
    notes = [
        WrittenNote(round(start + shift, 6), int(pitch), max(1, round(velocity)), length)
        for shift, rows in zip(shifts, script.ask("notes", spans=spans), strict=True)
        for pitch, start, length, velocity in rows
    ]
    return Reading(loop, tuple(sorted(notes)))


def _runs(song: Fields, running: bool, bar: SongBar) -> Iterator[_Run]:
    now = song["current_song_time"]
    until = math.inf
    if running and (fired := song.get("fired")):
        menu = fired["launch_quantization"]  # 0 is Global, and then it is Live's own menu
        until = _launch_beat(now, menu - 1 if menu else song["clip_trigger_quantization"], bar)
        yield _Run(fired, until, math.inf, _first_beat(fired), in_session=True)
    elif running and (song["fired_slot_index"] >= 0 or song["fired_slot_index"] == STOP_BUTTON):
        until = _launch_beat(now, song["clip_trigger_quantization"], bar)

    if playing := song.get("playing"):
        lead = playing["playing_position"] - now
        on_grid = round(lead * STEPS_PER_BEAT) / STEPS_PER_BEAT
        if running and abs(lead - on_grid) < OFF_GRID_BEATS:
            yield _Run(playing, now, until, now + on_grid, in_session=True)
    elif not song["back_to_arranger"] or song["playing_slot_index"] == ARRANGEMENT:
        for clip in song["arranged"]:
            end = min(clip["end_time"], until)
            yield _Run(clip, clip["start_time"], end, _first_beat(clip), in_session=False)


def _plays_as_written(clip: Fields) -> bool:
    return not (clip["muted"] or clip["has_groove"] or clip["is_recording"])


def _first_beat(clip: Fields) -> float:
    return float(clip["start_marker" if clip["looping"] else "loop_start"])


def _launch_beat(now: float, menu: int, bar: SongBar) -> float:
    if not menu:
        return now
    bar_beats = bar.meter.length_beats
    quantum = (*(bars * bar_beats for bars in LAUNCH_BARS), *LAUNCH_BEATS)[menu - 1]
    origin = bar.start_beat - bar.number * bar_beats
    return origin + math.ceil((now - origin) / quantum) * quantum


def _road_ahead(now: float, loop: Loop | None) -> Iterator[tuple[float, float, float]]:
    """The stretches of song to come, each once, and how far Live will have wrapped by then."""
    end = now + AHEAD_BEATS
    if loop is None or not now < loop[1] < end:
        yield now, end, 0.0
        return
    yield now, loop[1], 0.0
    yield loop[0], min(loop[0] + end - loop[1], now), loop[1] - loop[0]


def _spans(run: _Run, start: float, end: float) -> Iterator[tuple[float, float, float]]:
    """Each unbroken stretch of the clip: its song beat, its clip beat and its length."""
    clip = run.clip
    beat, end = max(start, run.start_beat), min(end, run.end_beat)
    clip_beat = run.clip_beat + beat - run.start_beat
    if clip["looping"] and clip_beat >= clip["loop_end"]:
        loop_beats = clip["loop_end"] - clip["loop_start"]
        clip_beat = clip["loop_start"] + (clip_beat - clip["loop_end"]) % loop_beats
    while (length := min(end - beat, clip["loop_end"] - clip_beat)) > 0:
        yield beat, clip_beat, length
        if not clip["looping"]:
            return
        beat, clip_beat = beat + length, clip["loop_start"]
