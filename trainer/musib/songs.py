"""Songs as tokens, from MUSIB's sets, from any MIDI files, and from the drum dataset."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.files.lanes import Lane, find_lanes
from livegroove.files.notes import Notes
from livegroove.files.part import Part
from livegroove.files.smf import SUFFIXES, MidiFile
from livegroove.rhythm.hits import Ints
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.rhythm.meter import Meter
from livegroove.trainer.dataset import Performance
from livegroove.trainer.musib.encoding import (
    BARS,
    BEATS_PER_BAR,
    DRUMS,
    MELODY,
    PITCHES,
    Encoding,
    drum_tokens,
    melody_tokens,
)

SPLITS = ("train", "validation", "test")
TICKS_PER_BEAT = 24  # of a .jsonl set
LEGATO_BEATS = 1 / 8  # by which a note of one line may overlap the next
MOST_BARS = 5000


@dataclass(frozen=True, eq=False)
class Song:
    name: str
    voices: Ints  # (voices, bars, steps)

    @property
    def bars(self) -> int:
        return int(self.voices.shape[1])


@dataclass(frozen=True)
class Songbook:
    name: str
    encoding: Encoding
    splits: dict[str, list[Song]]
    left_out: Counter[str] = field(default_factory=Counter)  # how many, for each reason

    def __post_init__(self) -> None:
        if not all(any(song.bars > BARS for song in songs) for songs in self.splits.values()):
            raise LivegrooveError(
                f"{self}. Each split needs a song of {BARS + 1} bars; give ten or more that fit."
            )

    def __str__(self) -> str:
        counts = ", ".join(f"{len(songs):,} {split}" for split, songs in self.splits.items())
        reasons = ", ".join(f"{count:,} {why}" for why, count in self.left_out.most_common())
        return f"{self.name}: {counts} songs" + (f"; left out: {reasons}" if reasons else "")


class _Unfit(Exception):
    """Its text says why a file is left out."""


def read_melodies(path: Path, any_meter: bool = False) -> list[Songbook]:
    """A .jsonl set, each one in a folder, or else a folder's MIDI files as one set."""
    if path.is_file() and path.suffix.lower() == ".jsonl":
        return [_read_jsonl(path)]
    if not path.is_dir():
        raise LivegrooveError(f"{path} is not a folder or a .jsonl set; check the name.")
    sets = [each for each in _visible(path, path.glob("*")) if each.suffix.lower() == ".jsonl"]
    return [*map(_read_jsonl, sets)] or [_read_midi_folder(path, any_meter)]


def drum_songbook(splits: dict[str, list[Performance]]) -> Songbook:
    def songs(performances: list[Performance]) -> list[Song]:
        return [
            Song(each.name, drum_tokens(each.groove)[None])
            for each in performances
            if each.groove.bars[0].meter == Meter(4, 4) and len(each.groove.bars) >= BARS
        ]

    return Songbook("drums", DRUMS, {split: songs(each) for split, each in splits.items()})


def _visible(folder: Path, paths: Iterable[Path]) -> list[Path]:
    return [
        path
        for path in sorted(paths)
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]


def _read_jsonl(path: Path) -> Songbook:
    """A set that has been filtered and split already."""
    splits: dict[str, list[Song]] = {split: [] for split in SPLITS}
    short: Counter[str] = Counter()
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            song = Song(str(entry["id"]), _jsonl_voices(entry["voices"], entry["bars"]))
            if song.bars < BARS:
                short[f"under {BARS} bars"] += 1
            else:
                splits["validation" if entry["split"] == "val" else entry["split"]].append(song)
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            raise LivegrooveError(
                f"Line {number} of {path} is not a song; give id, split, bars (at most"
                f" {MOST_BARS:,}) and voices of [onset, duration, pitch]."
            ) from error
    return Songbook(path.stem, MELODY, splits, short)


def _jsonl_voices(voices: list[list[list[int]]], bars: int) -> Ints:
    def tokens(voice: list[list[int]]) -> Ints:
        onset, length, pitch = np.array(voice, dtype=np.int64).T
        if bars > MOST_BARS or min(onset.min(), pitch.min()) < 0 or pitch.max() >= PITCHES:
            raise ValueError("out of range")
        return melody_tokens(onset / TICKS_PER_BEAT, (onset + length) / TICKS_PER_BEAT, pitch, bars)

    return np.stack([tokens(voice) for voice in voices])


def _read_midi_folder(folder: Path, any_meter: bool) -> Songbook:
    """MUSIB's filters, and a split of 80/10/10 by song."""
    paths = [p for p in _visible(folder, folder.rglob("*")) if p.suffix.lower() in SUFFIXES]
    if not paths:
        raise LivegrooveError(f"{folder} holds no MIDI files and no .jsonl set; check it.")
    tunes: dict[bytes, Song] = {}
    left_out: Counter[str] = Counter()
    for path in paths:
        try:
            voices = _midi_voices(MidiFile.read(path), any_meter)
            pitched = voices < PITCHES
            tune = (voices - pitched * voices.min()).tobytes()  # the same in every key
            if tune in tunes:
                raise _Unfit("the same as another")
            tunes[tune] = Song(path.relative_to(folder).as_posix(), voices)
        except LivegrooveError:
            left_out["unreadable"] += 1
        except _Unfit as why:
            left_out[str(why)] += 1
    songs = list(tunes.values())
    songs = [songs[i] for i in np.random.default_rng(42).permutation(len(songs))]
    tenth = round(len(songs) / 10)
    parts = songs[2 * tenth :], songs[tenth : 2 * tenth], songs[:tenth]
    return Songbook(folder.resolve().name, MELODY, dict(zip(SPLITS, parts, strict=True)), left_out)


def _midi_voices(file: MidiFile, any_meter: bool) -> Ints:
    """Every track and channel that plays one note at a time is a voice."""
    lanes: list[Lane] = [lane for lane in find_lanes(file) if not lane.declared_drums]
    parts = [Part.of(file, [lane], GENERAL_MIDI) for lane in lanes]
    parts = [part for part in parts if _is_one_line(part.notes)]
    if not parts:
        raise _Unfit("with no monophonic part")
    meters = {bar.meter for part in parts for bar in part.time.bars[:-1]}  # the last may be short
    if not (any_meter or meters <= {Meter(4, 4), Meter(2, 2)}):
        raise _Unfit("not in 4/4")
    end_beat = max(part.notes.end_beat.max() for part in parts)
    bars = ceil((end_beat - LEGATO_BEATS) / BEATS_PER_BAR)
    if not BARS < bars <= MOST_BARS:
        raise _Unfit(f"under {BARS + 1} bars" if bars <= BARS else f"over {MOST_BARS:,} bars")
    lines = (part.notes for part in parts)
    return np.stack([melody_tokens(each.beat, each.end_beat, each.pitch, bars) for each in lines])


def _is_one_line(notes: Notes) -> bool:
    notes = notes[np.argsort(notes.beat)]
    overlap_beats = notes.end_beat[:-1] - notes.beat[1:]
    return bool((np.diff(notes.beat) > 0).all() and (overlap_beats <= LEGATO_BEATS).all())
