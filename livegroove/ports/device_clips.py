"""The device's clip buttons. Each asks the script for a clip, plays a verb and sends it back."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.errors import LivegrooveError
from livegroove.files.feel import humanize_notes
from livegroove.files.notes import CLOSEST_BEATS, Notes
from livegroove.ports.device_script import Script
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Flags, Floats, nearest_step
from livegroove.rhythm.maps import DrumMap
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter

MOST_BARS = 4000
MOST_NEW_BARS = 16


@dataclass(frozen=True)
class _Clip:
    """A clip's notes and marks, moved so that beat 0 starts the bar of the earliest."""

    id: int
    rows: list[list[float]]  # as the script sent them: pitch, start, duration, velocity, id, mute
    notes: Notes
    muted: Flags
    bars: tuple[Bar, ...]
    origin_beat: float  # in the clip's own time; a pickup makes it negative
    loop_beats: tuple[float, float]  # its start and end, if it does not loop
    marks_beats: Floats

    @classmethod
    def read(cls, found: dict[str, Any], kit: DrumMap, bpm: float) -> "_Clip":
        meter = Meter.parse(f"{found['signature_numerator']:g}/{found['signature_denominator']:g}")
        pitch, beat, length, velocity, _, mute = np.array(found["notes"]).reshape(-1, 6).T
        loop = np.array([found["loop_start"], found["loop_end"]])
        marks = np.append(loop, found["start_marker"]) if found["looping"] else loop
        written = nearest_step(beat) / STEPS_PER_BEAT
        bar_beats = meter.length_beats
        origin = math.floor(written.min(initial=marks.min()) / bar_beats) * bar_beats
        end = (written + 1 / STEPS_PER_BEAT).max(initial=marks.max())
        count = math.ceil((end - origin) / bar_beats)
        if count > MOST_BARS:
            raise LivegrooveError(f"The clip has over {MOST_BARS} bars; split it first.")
        notes = Notes.heard(beat - origin, length, pitch, np.rint(velocity).clip(1), kit)
        return cls(
            found["id"],
            found["notes"],
            notes,
            mute > 0,
            (Bar(meter, bpm),) * count,
            origin,
            (loop[0] - origin, loop[1] - origin),
            np.sort(marks) - origin,
        )

    @property
    def groove(self) -> Groove:
        return Groove(self.notes[~self.muted].hits, self.bars)

    def rows_of(self, which: Flags) -> list[list[float]]:
        return [self.rows[index] for index in np.flatnonzero(which)]


@dataclass(frozen=True)
class ClipVerbs:
    """Each verb gives a line that says what it did, or raises LivegrooveError."""

    script: Script
    drummer: Drummer
    manner: Manner
    kit: DrumMap
    bar: Bar  # Live's metre and tempo

    def humanize(self, amount: float) -> str:
        clip = self._open()
        notes, muted = clip.notes[~clip.muted], clip.notes[clip.muted]
        if not len(notes):
            raise LivegrooveError("The clip has no notes to humanize.")

        def play(groove: Groove, region: Region) -> Groove:
            return verbs.humanize(self.drummer, groove, self.manner, region, amount, amount).groove

        # A note that crossed a mark would fall silent, and one that met a muted note would cut it.
        walls = np.concatenate([[-np.inf], clip.marks_beats, [np.inf]])
        next_wall = np.searchsorted(walls, notes.beat, side="right")
        free_from, free_until = _room(notes, muted)
        earliest = np.maximum(walls[next_wall - 1], free_from)
        latest = np.minimum(walls[next_wall], free_until) - CLOSEST_BEATS
        played = humanize_notes(notes, clip.bars, play, None, earliest, latest)
        rows = _rows(_ending_by(played, free_until), clip.origin_beat)
        ids = (row[4] for row in clip.rows_of(~clip.muted))
        moved = [[*row, note_id] for row, note_id in zip(rows, ids, strict=True)]
        self.script.ask("edit", clip=clip.id, notes=moved + clip.rows_of(clip.muted))
        return f"Humanized {len(notes)} notes."

    def inpaint(self, fill: bool = False) -> str:
        clip = self._open()
        start, end = clip.loop_beats
        groove = clip.groove
        if fill and Region(start, end).holds(groove.hits).all():  # the loop is the whole part
            start = max(start, end - clip.bars[0].meter.length_beats)
        region = Region(start, end)
        hits = verbs.inpaint(self.drummer, groove, region, self.manner, fill).groove.hits

        gone = ~clip.muted & clip.notes.of_the_kit
        gone[gone] = region.holds(groove.hits)
        new = Notes.played(hits[region.holds(hits)], self.kit, start, end)
        free_from, free_until = _room(new, clip.notes[~gone])
        clear = (free_from <= new.beat) & (new.beat + CLOSEST_BEATS <= free_until)
        rows = _rows(_ending_by(new, free_until)[clear], clip.origin_beat)
        self.script.ask("edit", clip=clip.id, notes=clip.rows_of(~gone) + rows)
        return f"Wrote {'a fill' if fill else 'the loop anew'}: {len(rows)} notes."

    def generate(self, bars: int) -> str:
        take = verbs.generate(self.drummer, (self.bar,) * bars, self.manner)
        return self.write(take.groove, "Groove")

    def play_on(self) -> str:
        clip = self._open()
        start, end = (beat / clip.bars[0].meter.length_beats for beat in clip.loop_beats)
        so_far = clip.groove.excerpt(0, math.ceil(end))
        if not len(so_far.hits):
            raise LivegrooveError("The clip has no drums to continue from.")
        bars = clip.bars[:1] * min(math.ceil(end - start), MOST_NEW_BARS)
        groove = verbs.continue_(self.drummer, so_far, bars, self.manner).groove
        return self.write(groove.excerpt(len(so_far.bars), len(groove.bars)), "Continued")

    def write(self, groove: Groove, name: str) -> str:
        notes = Notes.played(groove.hits, self.kit, 0.0, groove.length_beats)
        if not len(notes):
            raise LivegrooveError("There are no drums to write yet.")
        slot = self.script.ask(
            "create",
            name=name,
            length=groove.length_beats,
            meter=groove.bars[0].meter,
            notes=_rows(notes, 0.0),
        )
        return f"Wrote {len(groove.bars)} bars into slot {slot + 1}."

    def restore(self) -> str:
        self.script.ask("restore")
        return "Restored. Press again to swap back."

    def _open(self) -> _Clip:
        return _Clip.read(self.script.ask("open"), self.kit, self.bar.bpm)


def _room(notes: Notes, others: Notes) -> tuple[Floats, Floats]:
    """For each note, where the other before it on its pad ends, and where the next one starts.

    Live has no overlapping notes: it cuts or deletes the one that was there.
    """
    free_from, free_until = np.empty(len(notes)), np.empty(len(notes))
    for pad in notes.by_pitch():
        near = others[others.pitch == notes.pitch[pad[0]]]
        near = near[np.argsort(near.beat)]
        following = np.searchsorted(near.beat, notes.beat[pad], side="right")
        free_from[pad] = np.append(-np.inf, near.end_beat)[following]
        free_until[pad] = np.append(near.beat, np.inf)[following]
    return free_from, free_until


def _ending_by(notes: Notes, end_beat: Floats) -> Notes:
    return replace(notes, length_beats=np.minimum(notes.length_beats, end_beat - notes.beat))


def _rows(notes: Notes, origin_beat: float) -> list[list[float]]:
    columns = notes.pitch, notes.beat + origin_beat, notes.length_beats, notes.velocity
    return [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)]
