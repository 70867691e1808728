""" "Keep that": the tape, saved as a MIDI file."""

import os
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.files.folders import settings_folder
from livegroove.files.grooves import TICKS_PER_BEAT, midi_file, note_events
from livegroove.files.notes import NOTE_LENGTH_BEATS, Notes
from livegroove.files.smf import TRACK_NAME, Track
from livegroove.live.listener import drums_of
from livegroove.live.strokes import NO_DRUM, Strokes
from livegroove.live.tape import Tape, spliced
from livegroove.rhythm.maps import GENERAL_MIDI, DrumMap

MIDDLE_C = 60  # for a note that came with no pitch


def new_path(folder: Path | None = None) -> Path:
    """A file that does not exist yet, by default in the music folder or under LIVEGROOVE_HOME."""
    from platformdirs import user_music_path

    is_moved = os.environ.get("LIVEGROOVE_HOME")
    folder = folder or (
        settings_folder() / "kept" if is_moved else user_music_path() / "livegroove"
    )
    name = f"{datetime.now():%Y-%m-%d %H.%M.%S}"
    paths = (folder / f"{name}{f' ({n})' * (n > 1)}.mid" for n in count(1))
    return next(path for path in paths if not path.exists())


def keep(tape: Tape, path: Path, kit: DrumMap = GENERAL_MIDI) -> None:
    """A track for the drummer, one for the player's drums, and one for their other notes."""
    bars = list(tape.bars)
    if not bars:
        raise LivegrooveError("There is nothing to keep yet; press play first.")
    parts = {"Drummer": tape.groove(tape.played, bars)}
    if drums := drums_of(tuple(tape.heard)):
        parts["Player"] = tape.groove(drums, bars)
    file = midi_file(parts, kit)
    if keys := spliced((stroke for stroke in tape.heard if stroke.piece == NO_DRUM), bars):
        track = _keys_track(keys, parts["Drummer"].length_beats)
        file = replace(file, tracks=(*file.tracks, track), type=1)
    write_atomically(path, file.to_bytes())


def _keys_track(keys: Strokes, length_beats: float) -> Track:
    beat, _, velocity, tag = np.array(keys).T
    lengths = np.full(len(keys), NOTE_LENGTH_BEATS)
    pitch = np.where(tag < 0, MIDDLE_C, tag)
    notes = Notes.heard(beat.clip(0), lengths, pitch, velocity, GENERAL_MIDI)
    on, off = (np.rint(b * TICKS_PER_BEAT).astype(np.int64) for b in (notes.beat, notes.end_beat))
    events = note_events(notes, on, off, 0, lambda piece: None)
    end_tick = max(round(length_beats * TICKS_PER_BEAT), events[-1][0])
    return Track([(0, TRACK_NAME + b"Player's notes"), *events], end_tick)
