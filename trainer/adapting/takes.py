"""Reading a drummer's folder of takes, and the report of what can be used. No torch."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from livegroove.api.clip import PathLike, path_of
from livegroove.api.folders import midi_files, with_progress
from livegroove.api.words import counted
from livegroove.errors import LivegrooveError
from livegroove.files.grooves import Kit
from livegroove.files.lanes import Lane, drum_lanes, find_lanes
from livegroove.files.maps import load_map
from livegroove.files.part import Part
from livegroove.files.smf import MidiFile
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import DrumMap
from livegroove.trainer.adapting import screening

FEWEST_BARS = 4
MOST_BARS = 50_000  # about 28 hours, and 1 GB in training
ENOUGH_MINUTES = 10
MOST_LISTED = 6


@dataclass(frozen=True)
class Take:
    """One file."""

    name: str
    passages: list[Groove] = field(default_factory=list)  # what is usable
    left_out: dict[str, list[int]] = field(default_factory=dict)  # by reason, bars counted from 1
    unmapped: dict[int, int] = field(default_factory=dict)  # how often each note was played
    remarks: list[str] = field(default_factory=list)
    error: str | None = None

    @property
    def bars(self) -> int:
        return sum(len(passage.bars) for passage in self.passages)

    def summary(self) -> dict[str, object]:
        return {
            "file": self.name,
            "usable_bars": self.bars,
            "left_out_bars": {reason: len(bars) for reason, bars in self.left_out.items()},
            "unmapped_notes": self.unmapped,
            "remarks": self.remarks,
            "error": self.error,
        }

    def __str__(self) -> str:
        lines = [self.error] if self.error else []
        for reason, bars in self.left_out.items():
            where = "" if reason == screening.SILENCE else f" ({_some(list(_spans(bars)))})"
            lines.append(f"Left out {counted(len(bars), 'bar')}: {reason}{where}.")
        if self.unmapped:
            notes = [f"{pitch} ({count}x)" for pitch, count in self.unmapped.items()]
            lines.append(f"Unmapped notes: {_some(notes)}.")
        heading = f"{self.name}: {counted(self.bars, 'bar')} usable"
        return "\n  ".join([heading, *lines, *self.remarks])


@dataclass(frozen=True)
class Takes:
    """It prints as the import report."""

    folder: Path
    files: list[Take]

    @property
    def passages(self) -> list[Groove]:
        return [passage for take in self.files for passage in take.passages]

    @property
    def bars(self) -> int:
        return sum(take.bars for take in self.files)

    @property
    def minutes(self) -> float:
        return sum(map(minutes_of, self.passages))

    def check(self) -> None:
        """Refuse takes that are too little to learn from, with the commonest reason."""
        if self.bars >= FEWEST_BARS:
            return
        reasons: Counter[str] = Counter()
        for take in self.files:
            reasons.update({reason: len(bars) for reason, bars in take.left_out.items()})
        del reasons[screening.SILENCE]
        if reasons:
            reason, bars = reasons.most_common(1)[0]
            remedy = screening.REMEDIES.get(reason, "record a few minutes of beats to a click")
            why = f"{counted(bars, 'bar')} left out as {reason}; {remedy}."
        elif failed := [take for take in self.files if take.error]:
            why = f"{failed[0].name}: {failed[0].error}"
        elif any(take.unmapped for take in self.files) and not self.bars:
            why = "none of the notes is a drum; name the right drum map with --kit-in."
        else:
            why = f"it takes {FEWEST_BARS} or more; record some more."
        what = f"only {counted(self.bars, 'usable bar')}" if self.bars else "nothing usable"
        raise LivegrooveError(f"{self.folder} has {what}: {why}")

    def summary(self) -> dict[str, object]:
        files = [take.summary() for take in self.files]
        return {"usable_bars": self.bars, "usable_minutes": round(self.minutes, 1), "files": files}

    def __str__(self) -> str:
        total = f"In all: {counted(self.bars, 'bar')}, {self.minutes:.1f} minutes of playing."
        if self.bars and self.minutes < ENOUGH_MINUTES:
            total += " Twenty minutes would teach it more."
        if any(take.unmapped for take in self.files):
            total += "\nIf the unmapped notes are drums, choose your kit's drum map."
        return "\n".join([*map(str, self.files), total])


def minutes_of(groove: Groove) -> float:
    return sum(bar.meter.length_beats / bar.bpm for bar in groove.bars)


def read_takes(folder: PathLike, kit_in: Kit = None, track: int | str | None = None) -> Takes:
    """Every MIDI file in and under a folder, or one file. A bad one is a line of the report."""
    folder, kit = path_of(folder), load_map(kit_in)
    top, names = (folder.parent, [Path(folder.name)]) if folder.is_file() else (folder, None)
    names = names or midi_files(folder)
    files, bars = [], 0
    first_with: dict[bytes, str] = {}
    for name in with_progress(names, len(names)):
        try:
            take = _take(name.as_posix(), MidiFile.read(top / name), kit, track)
        except LivegrooveError as error:
            take = Take(name.as_posix(), error=str(error))
        if take.passages:  # a copy would be both learnt from and held out
            hits = Hits.join(*(passage.hits for passage in take.passages))
            notes = np.stack([hits.beat, hits.piece, hits.velocity]).tobytes()
            if (first := first_with.setdefault(notes, take.name)) != take.name:
                take = Take(take.name, remarks=[f"It is a copy of {first}."])
        files.append(take)
        if (bars := bars + take.bars) > MOST_BARS:
            raise LivegrooveError(f"{folder} has over {MOST_BARS:,} bars; choose fewer takes.")
    return Takes(folder, files)


def _take(name: str, file: MidiFile, kit: DrumMap, track: int | str | None) -> Take:
    lanes, remarks = find_lanes(file), list[str]()
    if track is None:
        lanes, remarks = _the_players(lanes)
    part = Part.of(file, drum_lanes(file, lanes, kit, track), kit)
    clicks = screening.clicks(part)
    notes, ticks = part.notes[~clicks], part.notes[clicks]
    if len(ticks):
        pads = _some([str(pitch) for pitch in np.unique(ticks.pitch)])
        remarks.append(f"Left out a click of {counted(len(ticks), 'note')}, on {pads}.")
    if part.plays_the_pedal:
        remarks.append("The pedal (CC4) says how open the hi-hat is.")

    groove = part.groove.with_hits(notes.hits)
    clicked = screening.sounding(groove, Hits(ticks.beat, ticks.piece, ticks.velocity))
    faults: list[str | None] = [screening.CLICK if c else screening.SILENCE for c in clicked]
    usable: list[range] = []
    for passage in screening.passages(groove):
        for bars in screening.stretches(passage):
            stretch = groove.excerpt(bars.start, bars.stop)
            fault = screening.fault(stretch, whole_file=len(stretch.hits) == len(groove.hits))
            faults[bars.start : bars.stop] = [fault] * len(bars)
            if fault is None:
                goes_on = bars.start > passage.start and faults[bars.start - 1] is None
                usable.append(range(usable.pop().start if goes_on else bars.start, bars.stop))
    left_out: dict[str, list[int]] = {}
    for number, fault in enumerate(faults, 1):
        if fault:
            left_out.setdefault(fault, []).append(number)
    unmapped = dict(Counter(notes.pitch[~notes.of_the_kit].tolist()).most_common())
    passages = [groove.excerpt(bars.start, bars.stop) for bars in usable]
    return Take(name, passages, left_out, unmapped, remarks)


def _the_players(lanes: list[Lane]) -> tuple[list[Lane], list[str]]:
    """Without a click track, and without the model's own part in a jam that was kept."""
    jam = {"Drummer", "Player"} <= {lane.name for lane in lanes}
    others = [
        lane for lane in lanes if screening.is_click_track(lane) or (jam and lane.name == "Drummer")
    ]
    if len(others) == len(lanes):  # such as one track called "Take 3, with click"
        return lanes, []
    remarks = [f"Left out track {lane}, which is not your playing." for lane in others]
    return [lane for lane in lanes if lane not in others], remarks


def _spans(bars: list[int]) -> Iterator[str]:
    for run in np.split(np.array(bars), np.flatnonzero(np.diff(bars) > 1) + 1):
        yield f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}"


def _some(words: list[str]) -> str:
    more = len(words) - MOST_LISTED
    return ", ".join(words[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
