"""The drum part of a MIDI file: its notes in beats, each tied to the events that it came from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from livegroove.files.lanes import Lane, drum_lanes, find_lanes
from livegroove.files.notes import OTHER, Notes, pieces_of
from livegroove.files.smf import CONTROL, NOTE_OFF, NOTE_ON, MidiFile, Track
from livegroove.files.time_map import TimeMap
from livegroove.rhythm.drums import ARTICULATIONS, Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Ints
from livegroove.rhythm.maps import GENERAL_MIDI, PEDAL_CC, PEDAL_CLOSED, DrumMap

NONE = -1  # in place of a note-off, or of a pedal position
_SHUT_FOR_EACH_CLOSED = 10
_OWN_SOUND = {Piece.CROSS_STICK, Piece.PEDAL_HAT}  # no substitute for the drum's plain stroke

# Only a Roland kit sends its hi-hat edges or a pedal, and on one 58 is a tom's rim, no vibraslap.
_GM_FROM_AN_E_KIT = replace(
    GENERAL_MIDI,
    pads={**GENERAL_MIDI.pads, Piece.LOW_TOM_RIM: (58,)},
    writes={**GENERAL_MIDI.writes, Piece.LOW_TOM_RIM: GENERAL_MIDI.pads[Piece.LOW_TOM][0]},
)


@dataclass(frozen=True, eq=False)
class Part:
    """The arrays run parallel to `notes`."""

    file: MidiFile
    lanes: list[Lane]
    kit: DrumMap
    time: TimeMap
    notes: Notes
    track: Ints
    channel: Ints
    on: Ints  # the note-on's index among its track's events
    off: Ints  # or NONE
    pedal: Ints  # CC4 where it, and not the note's number, says how open the hi-hat is; or NONE

    @classmethod
    def find(cls, file: MidiFile, kit: DrumMap, track: int | str | None = None) -> "Part":
        return cls.of(file, drum_lanes(file, find_lanes(file), kit, track), kit)

    @classmethod
    def of(cls, file: MidiFile, lanes: list[Lane], kit: DrumMap, more_bars: int = 0) -> "Part":
        channels: dict[int, set[int]] = defaultdict(set)
        for lane in lanes:
            channels[lane.track].add(lane.channel)
        rows = (row for i in channels for row in _notes(i, file.tracks[i], channels[i]))
        table = np.fromiter(chain.from_iterable(rows), dtype=np.int64).reshape(-1, 9)
        track, channel, on, off, tick, off_tick, pitch, velocity, pedal = table.T

        own = [file.tracks[index] for index in channels]
        sequence = own if file.type == 2 and own else file.tracks
        time = TimeMap.of(file, sequence, int(tick.max(initial=0)), more_bars)
        if kit == GENERAL_MIDI and ((pitch == 22) | (pitch == 26) | (pedal != NONE)).any():
            kit = _GM_FROM_AN_E_KIT
        beat = time.beats(tick)
        notes = Notes.heard(beat, time.beats(off_tick) - beat, pitch, velocity, kit)
        if not _pedal_decides(notes, pedal, kit):
            pedal = np.full(len(notes), NONE)
        else:
            shut = pieces_of(pitch, kit, PEDAL_CLOSED)
            notes = replace(notes, piece=np.where(pedal >= PEDAL_CLOSED, shut, notes.piece))
        return cls(file, lanes, kit, time, notes, track, channel, on, off, pedal)

    @cached_property
    def groove(self) -> Groove:
        return Groove(self.notes.hits, self.time.bars)

    @property
    def plays_the_pedal(self) -> bool:
        return bool((self.pedal != NONE).any())

    @cached_property
    def _usual_pitches(self) -> dict[Piece, int]:
        counts = Counter(zip(self.notes.piece.tolist(), self.notes.pitch.tolist(), strict=True))
        return {Piece(p): pitch for (p, pitch), _ in reversed(counts.most_common()) if p != OTHER}

    def own_pads(self, groups: Iterable[frozenset[Drum]]) -> DrumMap:
        """Of each group of drums, the pieces that this part plays, or all if it plays none."""
        kit, pads = self.own_kit(), dict[Piece, tuple[int, ...]]()
        for drums in groups:
            played = [piece for piece in self._usual_pitches if piece.drum in drums]
            for piece in played or [piece for piece in Piece if piece.drum in drums]:
                if (note := kit.note(piece)) is not None:
                    pads[piece] = (note,)
        return DrumMap(kit.name, pads)

    def own_kit(self) -> DrumMap:
        """The kit, playing each piece on the note that this part plays it on most."""
        used = self._usual_pitches
        # A drum that the part plays is struck only in the ways that the part strikes it.
        known = {piece.drum for piece in used if piece not in _OWN_SOUND}
        others = {
            piece: note
            for piece in (*self.kit.pads, *self.kit.writes)
            if (piece.drum not in known or piece in _OWN_SOUND)
            and (note := self.kit.note(piece)) is not None
        }
        return DrumMap(self.kit.name, {piece: (note,) for piece, note in (others | used).items()})


def _notes(number: int, track: Track, channels: set[int]) -> list[tuple[int, ...]]:
    """For each note: track, channel, on, off, their ticks, pitch, velocity and the pedal."""
    events = track.events
    ons: dict[int, list[int]] = defaultdict(list)  # by pitch and channel
    offs: dict[int, list[int]] = defaultdict(list)
    pedal_now = [NONE] * 16
    pedal_at = {}
    for index, (_, message) in enumerate(events):
        kind, channel = message[0] & 0xF0, message[0] & 15
        if channel not in channels:
            continue
        if kind == NOTE_ON and message[2]:
            ons[message[1] << 4 | channel].append(index)
            pedal_at[index] = pedal_now[channel]
        elif kind in (NOTE_ON, NOTE_OFF):
            offs[message[1] << 4 | channel].append(index)
        elif kind == CONTROL and message[1] == PEDAL_CC:
            pedal_now[channel] = message[2]

    off_of = {on: off for key in ons for on, off in _pairs(ons[key], offs[key])}
    rows: list[tuple[int, ...]] = []
    for on, pedal in pedal_at.items():
        tick, (status, pitch, velocity) = events[on]
        off = off_of.get(on, NONE)
        off_tick = tick if off == NONE else events[off][0]
        rows.append((number, status & 15, on, off, tick, off_tick, pitch, velocity, pedal))
    return rows


def _pairs(ons: list[int], offs: list[int]) -> list[tuple[int, int]]:
    """Which note-off ends which note-on of one pitch."""
    if len(ons) == len(offs) and all(map(int.__lt__, ons, offs)):
        return list(zip(ons, offs, strict=True))
    # Some are missing or stray, so first in, first out would shift every later pair.
    pairs, sounding, starts = [], [], set(ons)
    for index in sorted(ons + offs):
        if index in starts:
            sounding.append(index)
        elif sounding:
            pairs.append((sounding.pop(), index))
    return pairs


def _pedal_decides(notes: Notes, pedal: Ints, kit: DrumMap) -> bool:
    """Whether this kit sends the open hi-hat's note wherever the pedal is.

    Most choose the number by the pedal themselves, and then an open note is open or half open. So
    it takes open notes with the pedal down, and hardly a closed one. How far down says nothing:
    shut is 90 on one kit and 127 on another.
    """
    if kit.pedal(Piece.CLOSED_HAT) is not None:
        return True
    shut = (notes.piece // ARTICULATIONS == Drum.OPEN_HAT) & (pedal >= PEDAL_CLOSED)
    closed = (notes.piece == Piece.CLOSED_HAT) | (notes.piece == Piece.CLOSED_HAT_EDGE)
    return bool(shut.sum() > _SHUT_FOR_EACH_CLOSED * closed.sum())
