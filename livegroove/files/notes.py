"""Notes as a file or a clip holds them: hits that also have a pitch and a length."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.hits import Flags, Floats, Hits, Ints
from livegroove.rhythm.maps import DrumMap

OTHER = -1  # in place of a piece: a cowbell, a shaker or anything else that is not of the kit
NOTE_LENGTH_BEATS = 0.125
CLOSEST_BEATS = 1 / 64  # how near two strokes on one pad may be brought


@dataclass(frozen=True, eq=False)
class Notes:
    """Parallel arrays, in any order. Never changed in place."""

    beat: Floats
    length_beats: Floats
    pitch: Ints
    velocity: Ints
    piece: Ints  # or OTHER

    @classmethod
    def heard(
        cls,
        beat: ArrayLike,
        length_beats: ArrayLike,
        pitch: ArrayLike,
        velocity: ArrayLike,
        kit: DrumMap,
    ) -> "Notes":
        """Notes as they sound on a kit."""
        pitches = np.asarray(pitch, dtype=np.int64)
        return cls(
            np.asarray(beat, dtype=np.float64),
            np.asarray(length_beats, dtype=np.float64),
            pitches,
            np.asarray(velocity, dtype=np.int64),
            pieces_of(pitches, kit),
        )

    @classmethod
    def played(
        cls,
        hits: Hits,
        kit: DrumMap,
        start_beat: float,
        end_beat: float,
        length_beats: float = NOTE_LENGTH_BEATS,
        closest_beats: float = CLOSEST_BEATS,
    ) -> "Notes":
        """Hits as notes for a kit, in time order and none overlapping on a pad.

        An early downbeat waits for `start_beat`, and no note rings past `end_beat`. Strokes
        on a pad that are nearer than `closest_beats` are one note.
        """
        pads = [OTHER if (note := kit.note(p)) is None else note for p in range(max(Piece) + 1)]
        pitch = np.array(pads)[hits.piece]
        beat = np.maximum(hits.beat, start_beat)
        lengths = np.clip(end_beat - beat, CLOSEST_BEATS, length_beats)
        notes = cls(beat, lengths, pitch, hits.velocity, hits.piece)
        notes = notes[np.lexsort((beat, pitch))]
        notes = notes[notes.pitch != OTHER]

        # Two pieces that share a pad, struck together, are one note: the louder.
        gaps = _gaps_beats(notes, before=True)
        shared = np.isfinite(gaps) & (np.diff(limbs(notes.hits), prepend=0) != 0)
        together = shared & (np.diff(notes.hits.step, prepend=0) == 0)
        stroke = np.cumsum(~together & (gaps >= closest_beats))
        by_loudness = np.lexsort((-notes.velocity, stroke))
        notes = notes[by_loudness[np.unique(stroke[by_loudness], return_index=True)[1]]]
        lengths = np.minimum(notes.length_beats, _gaps_beats(notes, before=False))
        return replace(notes, length_beats=lengths)[np.lexsort((notes.pitch, notes.beat))]

    @property
    def end_beat(self) -> Floats:
        return self.beat + self.length_beats

    @property
    def of_the_kit(self) -> Flags:
        return np.asarray(self.piece != OTHER)

    @property
    def hits(self) -> Hits:
        """The notes that are pieces of the kit."""
        return Hits(self.beat, self.piece, self.velocity)[self.of_the_kit]

    def by_pitch(self) -> list[Ints]:
        """For each pitch, the indices of its notes in time order."""
        order = np.lexsort((self.beat, self.pitch))
        return np.split(order, np.flatnonzero(np.diff(self.pitch[order])) + 1) if len(self) else []

    def __getitem__(self, which: Flags | Ints) -> "Notes":
        return Notes(*(getattr(self, field.name)[which] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.beat)


def pieces_of(pitches: Ints, kit: DrumMap, pedal: int | None = None) -> Ints:
    """What each pitch is on a kit, or OTHER."""
    pieces = np.full(128, OTHER)
    for pitch in set(pitches.tolist()):
        if (piece := kit.piece(pitch, pedal)) is not None:
            pieces[pitch] = piece
    return pieces[pitches]


def limbs(hits: Hits) -> Ints:
    """Each hit's drum, with the hi-hat's pedal apart from its stick."""
    return np.where(hits.piece == Piece.PEDAL_HAT, len(Drum), hits.drum)


def _gaps_beats(notes: Notes, before: bool) -> Floats:
    """The time to each note's neighbour on its pad. The notes are sorted by pitch, then time."""
    gaps = np.where(np.diff(notes.pitch) == 0, np.diff(notes.beat), np.inf)
    return np.concatenate([[np.inf], gaps] if before else [gaps, [np.inf]])[: len(notes)]
