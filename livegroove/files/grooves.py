"""Grooves as new MIDI files, and a file's drums as a groove."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.files.lanes import DRUM_CHANNEL
from livegroove.files.maps import load_map
from livegroove.files.notes import Notes
from livegroove.files.part import Part
from livegroove.files.smf import (
    CONTROL,
    NOTE_OFF,
    NOTE_ON,
    TEMPO,
    TIME_SIGNATURE,
    TRACK_NAME,
    Event,
    MidiFile,
    Track,
)
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Ints
from livegroove.rhythm.maps import PEDAL_CC, DrumMap

TICKS_PER_BEAT = 960

Kit = DrumMap | str | Path | None  # a map, its name or its file; None is General MIDI


def read_groove(path: Path, kit: Kit = None, track: int | str | None = None) -> Groove:
    """A file's drums over all its bars. A pickup is the end of a whole first bar."""
    drum_map = load_map(kit)
    with about(path):
        return Part.find(MidiFile.read(path), drum_map, track).groove


def write_grooves(path: Path, grooves: Groove | Mapping[str, Groove], kit: Kit = None) -> None:
    """Write a groove, or several as named tracks that take their tempo and metre from the first."""
    write_atomically(path, midi_file(grooves, kit).to_bytes())


def midi_file(grooves: Groove | Mapping[str, Groove], kit: Kit = None) -> MidiFile:
    named = {"Drums": grooves} if isinstance(grooves, Groove) else grooves
    drum_map = load_map(kit)
    tracks: list[Track] = []
    for name, groove in named.items():
        notes = Notes.played(
            groove.hits, drum_map, 0.0, groove.length_beats, closest_beats=2 / TICKS_PER_BEAT
        )
        # Rounding down, never up, to the next sixteenth's first tick keeps a note on its step.
        last_ticks = (notes.hits.step * 2 + 1) * TICKS_PER_BEAT // 8 - 1
        ticks = np.minimum(np.rint(notes.beat * TICKS_PER_BEAT).astype(np.int64), last_ticks)
        off_ticks = (notes.end_beat * TICKS_PER_BEAT).astype(np.int64)
        events = [(0, TRACK_NAME + name.encode()), *([] if tracks else _tempo_and_meter(groove))]
        events += note_events(notes, ticks, off_ticks, DRUM_CHANNEL, drum_map.pedal)
        events.sort(key=lambda event: event[0])
        tracks.append(Track(events, round(groove.length_beats * TICKS_PER_BEAT)))
    return MidiFile(tuple(tracks), TICKS_PER_BEAT, type=int(len(tracks) > 1))


def note_events(
    notes: Notes, ticks: Ints, off_ticks: Ints, channel: int, pedal: Callable[[int], int | None]
) -> list[Event]:
    """The events of notes that are in time order, each after the pedal position it needs."""
    events: list[Event] = []
    columns = (ticks, off_ticks, notes.pitch, notes.velocity, notes.piece)
    for tick, off_tick, pitch, velocity, piece in zip(*(c.tolist() for c in columns), strict=True):
        if (position := pedal(piece)) is not None:
            events.append((tick, bytes((CONTROL | channel, PEDAL_CC, position))))
        events.append((tick, bytes((NOTE_ON | channel, pitch, velocity))))
        events.append((max(off_tick, tick + 1), bytes((NOTE_OFF | channel, pitch, 64))))
    return sorted(events, key=lambda event: event[0])


class FileError(LivegrooveError):
    """A fault of one file, which need not stop the rest of a folder."""

    def __init__(self, path: Path, message: str) -> None:
        super().__init__(path, message)
        self.path, self.message = path, message

    def __str__(self) -> str:
        return self.message


@contextmanager
def about(path: Path | None) -> Iterator[None]:
    """Name the file in any error raised inside."""
    try:
        yield
    except LivegrooveError as error:
        if path is None or isinstance(error, FileError):
            raise
        named = str(error) if f" {path} " in f" {error}" else f"{path}: {error}"
        raise FileError(path, named) from None


def _tempo_and_meter(groove: Groove) -> Iterator[Event]:
    before = None
    for bar, start_beat in zip(groove.bars, groove.bar_lines_beats.tolist(), strict=False):
        tick = round(start_beat * TICKS_PER_BEAT)
        if before is None or bar.meter != before.meter:
            numerator, denominator = bar.meter
            click = 36 if bar.meter.compound else 96 // denominator  # in MIDI clocks
            yield tick, TIME_SIGNATURE + bytes((numerator, denominator.bit_length() - 1, click, 8))
        if before is None or bar.bpm != before.bpm:
            yield tick, TEMPO + round(60e6 / bar.bpm).to_bytes(3)
        before = bar
