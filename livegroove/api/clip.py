"""What the verbs take and return: a whole MIDI file, and which of it is the drums."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from livegroove.api.words import counted
from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.files.edits import converted
from livegroove.files.grooves import FileError, Kit, about, midi_file
from livegroove.files.lanes import DRUM_CHANNEL, Lane, drum_lanes, find_lanes
from livegroove.files.maps import load_map
from livegroove.files.part import Part
from livegroove.files.smf import MidiFile
from livegroove.files.text_grid import text_grid
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.maps import DrumMap

PathLike = str | os.PathLike[str]
SHOWN_BARS = 16

# What a producer keeps beside MIDI files, and would not want replaced by one.
_SOUNDS_AND_PICTURES = (".wav", ".aif", ".aiff", ".flac", ".mp3", ".ogg", ".m4a", ".png", ".jpg")
_SETS_AND_SETTINGS = (".als", ".alc", ".adg", ".amxd", ".groove", ".toml")


@dataclass(frozen=True, eq=False, repr=False)
class Clip:
    """Never changed in place. It prints as a grid, and a notebook draws it."""

    file: MidiFile
    kit: DrumMap
    lanes: list[Lane]  # the drums; none until they are looked for
    inputs: tuple[Path, ...] = ()  # the files that it was made from, which it never overwrites
    seed: int | None = None  # the one that made it
    remarks: tuple[str, ...] = ()  # what a verb decided for itself, or left out

    @classmethod
    def of(cls, groove: Groove, kit: Kit = None) -> "Clip":
        return cls(midi_file(groove, kit), load_map(kit), [Lane.empty(0, DRUM_CHANNEL)])

    @cached_property
    def part(self) -> Part:
        with about(self.origin):
            return Part.of(self.file, self.lanes, self.kit)

    @property
    def groove(self) -> Groove:
        """The drums, as hits in beats over bars."""
        return self.part.groove

    @property
    def origin(self) -> Path | None:
        return self.inputs[0] if self.inputs else None

    @property
    def opening_bars(self) -> range:
        """The bars shown unless others are asked for: a few from the first note's, from 0."""
        lines, beats = self.groove.bar_lines_steps, self.groove.hits.step
        first = int(lines.searchsorted(beats.min(), side="right")) - 1 if len(beats) else 0
        first = first if len(lines) - 1 > SHOWN_BARS else 0
        return range(first, min(first + SHOWN_BARS, len(lines) - 1))

    def save(self, output: PathLike) -> Path:
        """Write the MIDI file, whole or not at all. Returns where it went."""
        path = self.destination(output)
        if path.suffix.lower() in _SOUNDS_AND_PICTURES + _SETS_AND_SETTINGS:
            raise LivegrooveError("This writes MIDI, so name it .mid; render makes .wav and .png.")
        with about(path):
            write_atomically(path, self.file.to_bytes(riff=path.suffix.lower() == ".rmi"))
        return path

    def destination(self, output: PathLike) -> Path:
        """The file that `output` means: in a folder, one named like the input."""
        path = path_of(output)
        if names_a_folder(output):
            path /= self.origin.name if self.origin else "groove.mid"
        if path.exists() and any(old.exists() and path.samefile(old) for old in self.inputs):
            raise FileError(path, f"{path} is an input, and is never overwritten; choose another.")
        return path

    def with_kit_hits(self) -> "Clip":
        """This clip, unless its drums are all cowbells, shakers and the like."""
        with about(self.origin):
            if not len(self.groove.hits):
                raise LivegrooveError(
                    f"None of its drum notes is a kit piece in the {self.kit.name} map;"
                    " if they are meant to be, name the right map with --kit-in."
                )
        return self

    def on_kit(self, kit: Kit) -> "Clip":
        """This clip with its drums on another kit's notes."""
        target = load_map(kit)
        file, dropped = converted(self.part, target)
        remark = f"Left out {counted(dropped, 'note')} that the {target.name} map cannot play."
        return replace(
            self, file=file, kit=target, remarks=self.remarks + (remark,) * bool(dropped)
        )

    def summary(self) -> dict[str, object]:
        """What --json prints."""
        counts = {"bars": len(self.part.time.bars), "notes": len(self.part.notes)}
        return {**counts, "seed": self.seed, "remarks": list(self.remarks)}

    def __str__(self) -> str:
        return text_grid(self.groove)

    def __repr__(self) -> str:
        bars = counted(len(self.part.time.bars), "bar")
        return f"<Clip of {bars} and {counted(len(self.part.notes), 'drum note')}>"

    def _repr_png_(self) -> bytes:
        from livegroove.files.picture import picture

        return picture({"": self.groove}, self.opening_bars)


Source = PathLike | Clip | Groove


def path_of(name: PathLike) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111  (Path's own raises on ~take.mid)


def names_a_folder(name: PathLike) -> bool:
    return path_of(name).is_dir() or os.fspath(name).endswith(("/", os.sep))


def read(source: Source, *, kit_in: Kit = None, track: int | str | None = None) -> Clip:
    """Open a MIDI file and find its drums, or those of `track`: numbers from 1, or names."""
    clip = opened(source, kit_in)
    if clip.lanes and track is None:
        return clip
    with about(clip.origin):
        return replace(clip, lanes=drum_lanes(clip.file, find_lanes(clip.file), clip.kit, track))


def opened(source: Source, kit_in: Kit) -> Clip:
    """A clip whose drums may not have been looked for yet."""
    if isinstance(source, Groove):
        return Clip.of(source, kit_in)
    if isinstance(source, Clip):
        kit = source.kit if kit_in is None else load_map(kit_in)
        return replace(source, kit=kit, seed=None, remarks=())
    path, kit = path_of(source), load_map(kit_in)
    if path.is_dir():
        raise LivegrooveError(f"{path} is a folder; give a file (in Python, batch takes folders).")
    with about(path):
        return Clip(MidiFile.read(path), kit, [], (path,))
