"""Changing a file's drum notes in place. Every event that is not named here stays as it is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from operator import itemgetter

import numpy as np

from livegroove.files.feel import humanize_notes
from livegroove.files.grooves import note_events
from livegroove.files.notes import CLOSEST_BEATS, NOTE_LENGTH_BEATS, Notes
from livegroove.files.part import NONE, Part
from livegroove.files.smf import AFTERTOUCH, CONTROL, NOTE_OFF, PROGRAM, Event, MidiFile, Track
from livegroove.rhythm.drums import ARTICULATIONS, Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Flags, Floats, Hits, Ints
from livegroove.rhythm.maps import PEDAL_CC, PEDAL_CLOSED, DrumMap, convert_note

# An e-kit sends these just before a note: the pedal, where the pad was struck, a finer velocity.
_STROKE_CCS = frozenset({PEDAL_CC, 16, 17, 18, 19, 88})
_STICK_HATS = (Piece.CLOSED_HAT, Piece.CLOSED_HAT_EDGE, Piece.OPEN_HAT, Piece.OPEN_HAT_EDGE)

_Controllers = dict[int, dict[int, int]]  # an event's index, by note and controller number


@dataclass
class _Draft:
    """Changes to a file, by track. An event that is changed to None goes."""

    file: MidiFile
    changed: dict[int, dict[int, Event | None]] = field(default_factory=lambda: defaultdict(dict))
    # Events to go before, and after, whatever is already on their tick.
    ahead: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))
    behind: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))

    def finished(self, end_tick: int = 0) -> MidiFile:
        tracks = {}
        for index in {*self.changed, *self.ahead, *self.behind}:
            track = self.file.tracks[index]
            kept = filter(None, map(self.changed[index].get, count(), track.events))
            events = sorted([*self.ahead[index], *kept, *self.behind[index]], key=itemgetter(0))
            last_tick = events[-1][0] if events else 0
            end = max(track.end_tick, last_tick, end_tick)
            tracks[index] = replace(track, events=events, end_tick=end)
        return self.file.with_tracks(tracks)


def humanized(
    part: Part, play: Callable[[Groove, Region], Groove], regions: Iterable[Region]
) -> MidiFile:
    """The file with these regions as played by `play`, which calls the humanize verb."""
    notes, time, controllers = part.notes, part.time, _controllers(part)
    earliest, latest = _room_to_move(part, controllers)
    for region in regions:
        notes = humanize_notes(notes, time.bars, play, region, earliest, latest, time.tick_beats)
    return _moved(part, notes, controllers)


def _room_to_move(part: Part, controllers: _Controllers) -> tuple[Floats, Floats]:
    """How early and how late each note may come and still make the same sound.

    None goes before the file's start or its program change, nor a hi-hat past a move of the pedal.
    """
    notes = part.notes
    earliest, latest = np.full(len(notes), part.time.lines_beats[0]), np.full(len(notes), np.inf)
    pedalled = np.isin(notes.piece, _STICK_HATS) & (part.pedal != NONE)
    pedalled[[note for note, ccs in controllers.items() if PEDAL_CC in ccs]] = False
    for channel in set(part.channel.tolist()):
        here = part.channel == channel
        programs = part.time.beats(_ticks_of(part.file, bytes((PROGRAM | channel,)))[0])
        earliest[here] = np.maximum(earliest[here], _around(programs, notes.beat[here])[0])
        if (hats := here & pedalled).any():
            ticks, positions = _ticks_of(part.file, bytes((CONTROL | channel, PEDAL_CC)))
            flips = part.time.beats(ticks[np.diff(positions >= PEDAL_CLOSED, prepend=False)])
            before, after = _around(flips, notes.beat[hats])
            earliest[hats], latest[hats] = np.maximum(earliest[hats], before), after - CLOSEST_BEATS
    return earliest, latest


def _moved(part: Part, notes: Notes, controllers: _Controllers) -> MidiFile:
    """The file with the part's notes at these times, lengths and velocities."""
    time, old = part.time, part.notes
    ticks, old_ticks = time.ticks(notes.beat), time.ticks(old.beat)
    off_ticks = np.where(notes.length_beats > 0, time.ticks(notes.end_beat).clip(ticks + 1), ticks)
    # A late last note is cut short, since ringing on would lengthen the clip.
    ends = np.array([track.end_tick for track in part.file.tracks])[part.track]
    off_ticks = off_ticks.clip(max=np.where(ticks < ends, ends, np.maximum(ticks, time.end_tick)))

    draft = _Draft(part.file)
    columns = (part.track, part.on, part.off, ticks, old_ticks, off_ticks, notes.velocity)
    for note, row in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        track, on, off, tick, old_tick, off_tick, velocity = row
        events, changed = part.file.tracks[track].events, draft.changed[track]
        changed[on] = (tick, events[on][1][:2] + bytes((velocity,)))
        if off != NONE:
            changed[off] = (off_tick, events[off][1])
        if tick != old_tick and note in controllers:
            changed.update({i: (tick, events[i][1]) for i in controllers[note].values()})
    return draft.finished()


def rewritten(
    part: Part, gone: Flags, hits: Hits, kit: DrumMap, lengthen: bool = False
) -> MidiFile:
    """The file without the notes that are `gone`, and with `hits` played on `kit`.

    With `lengthen`, the drums' tracks last to the part's last bar line.
    """
    time, draft = part.time, _Draft(part.file)
    for track, on, off in zip(
        *(c[gone].tolist() for c in (part.track, part.on, part.off)), strict=True
    ):
        draft.changed[track].update({on: None, off: None})

    start_beat, end_beat = time.lines_beats[[0, -1]]
    hits = hits.between(start_beat, end_beat)
    length_beats = _usual_length_beats(part.notes)
    new = Notes.played(hits, kit, start_beat, end_beat, length_beats, 2 * time.tick_beats)
    new = _around_kept(new, part.notes[~gone])
    ticks, off_ticks = time.onset_ticks(new.beat), time.ticks(new.end_beat)
    for pad in new.by_pitch():
        off_ticks[pad[:-1]] = np.minimum(off_ticks[pad[:-1]], ticks[pad[1:]])

    positions = _pedal_positions(part)
    homes = _homes(part, new)
    for track, channel in {*map(tuple, homes.tolist())}:
        here = (homes == (track, channel)).all(axis=1)
        for event in note_events(new[here], ticks[here], off_ticks[here], channel, positions.get):
            ends_a_note = event[1][0] & 0xF0 == NOTE_OFF
            (draft.ahead if ends_a_note else draft.behind)[track].append(event)
    if positions:
        _restore_pedal(draft, part, gone, new)
    if lengthen:
        draft.ahead[part.lanes[0].track] += []
    return draft.finished(time.end_tick if lengthen else 0)


def converted(part: Part, kit: DrumMap) -> tuple[MidiFile, int]:
    """The file with its drums on another kit's notes, and how many notes that kit cannot play."""
    draft, dropped = _Draft(part.file), 0
    columns = (part.track, part.on, part.off, part.pedal, part.notes.piece)
    for track, on, off, pedal, piece in zip(*(c.tolist() for c in columns), strict=True):
        events = part.file.tracks[track].events
        tick, (status, old_pitch, _) = events[on]
        pitch = convert_note(old_pitch, part.kit, kit, None if pedal == NONE else pedal)
        dropped += pitch is None
        draft.changed[track].update({i: _on_pitch(events[i], pitch) for i in {on, off} - {NONE}})
        if pedal == NONE and (position := kit.pedal(piece)) is not None:
            draft.ahead[track].append((tick, bytes((CONTROL | status & 15, PEDAL_CC, position))))
    for lane in part.lanes:  # a choke is aftertouch on the cymbal's note
        for i, event in enumerate(part.file.tracks[lane.track].events):
            if event[1][0] == AFTERTOUCH | lane.channel:
                pitch = convert_note(event[1][1], part.kit, kit)
                draft.changed[lane.track][i] = _on_pitch(event, pitch)
    return draft.finished(), dropped


def _on_pitch(event: Event, pitch: int | None) -> Event | None:
    tick, (status, _, value) = event
    return None if pitch is None else (tick, bytes((status, pitch, value)))


def _ticks_of(file: MidiFile, start: bytes) -> tuple[Ints, Ints]:
    """The ticks, in order, and last bytes of the messages that start in this way."""
    found = [(t, m[-1]) for track in file.tracks for t, m in track.events if m.startswith(start)]
    ticks, values = np.array(sorted(found, key=lambda e: e[0]), dtype=np.int64).reshape(-1, 2).T
    return ticks, values


def _around(marks: Floats, beats: Floats) -> tuple[Floats, Floats]:
    """For each beat, the last mark up to it and the first after it."""
    padded = np.concatenate([[-np.inf], marks, [np.inf]])
    after = np.searchsorted(padded, beats, side="right")
    return padded[after - 1], padded[after]


def _controllers(part: Part) -> _Controllers:
    """The events that were sent for one note alone."""
    found: _Controllers = defaultdict(dict)
    tracks = [t for t in set(part.track.tolist()) if _has_controllers(part.file.tracks[t])]
    if not tracks:
        return found
    near_ticks = part.time.ticks(part.notes.beat - CLOSEST_BEATS).tolist()
    is_hat = np.isin(part.notes.piece, (*_STICK_HATS, Piece.PEDAL_HAT)).tolist()
    for track in tracks:
        here = np.flatnonzero(part.track == track)
        note_at = dict(zip(part.on[here].tolist(), here.tolist(), strict=True))
        events = part.file.tracks[track].events
        waiting: dict[int, dict[int, int]] = defaultdict(dict)  # by channel and number
        for index, (_, message) in enumerate(events):
            if message[0] & 0xF0 == CONTROL and message[1] in _STROKE_CCS:
                waiting[message[0] & 15][message[1]] = index
            elif waiting and (note := note_at.get(index)) is not None:
                sent = waiting[message[0] & 15]
                for number in [n for n in sent if n != PEDAL_CC or is_hat[note]]:
                    if events[at := sent.pop(number)][0] >= near_ticks[note]:
                        found[note][number] = at
    return dict(found)


def _has_controllers(track: Track) -> bool:
    return any(m[0] & 0xF0 == CONTROL and m[1] in _STROKE_CCS for _, m in track.events)


def _usual_length_beats(notes: Notes) -> float:
    lengths = notes.length_beats[notes.length_beats > 0]
    return float(np.clip(np.median(lengths), 1 / 16, 1 / 4)) if len(lengths) else NOTE_LENGTH_BEATS


def _around_kept(new: Notes, kept: Notes) -> Notes:
    """New notes that stop for the next kept note on their pad, and wait for one that is ending."""
    beat, end_beat = new.beat.copy(), new.end_beat
    last_chance = (new.hits.step + 0.5) / 4 - CLOSEST_BEATS  # to start on its own sixteenth
    for pad in new.by_pitch():
        others = kept[kept.pitch == new.pitch[pad[0]]]
        others = others[np.argsort(others.beat)]
        following = np.searchsorted(others.beat, beat[pad], side="right")
        free_beat = np.append(-np.inf, others.end_beat)[following]
        waits = (beat[pad] < free_beat) & (free_beat < last_chance[pad])
        waits &= free_beat < np.append(beat[pad[1:]], np.inf) - CLOSEST_BEATS
        beat[pad] = np.where(waits, free_beat, beat[pad])
        # One under a long kept note ends after it, so that neither takes the other's note-off.
        ends = np.maximum(np.maximum(end_beat[pad], beat[pad] + CLOSEST_BEATS), free_beat)
        end_beat[pad] = np.minimum(ends, np.append(others.beat, np.inf)[following])
    placed = replace(new, beat=beat, length_beats=end_beat - beat)
    return placed[np.argsort(beat, kind="stable")]


def _homes(part: Part, new: Notes) -> Ints:
    """Each new note's track and channel: where the part most plays its pitch, or else its drum."""
    homes = np.tile([part.lanes[0].track, part.lanes[0].channel], (len(new), 1))
    old = part.notes
    for old_kind, new_kind in [
        (old.piece // ARTICULATIONS, new.piece // ARTICULATIONS),
        (old.pitch, new.pitch),
    ]:
        rows: Iterable[tuple[int, int, int]] = zip(
            old_kind.tolist(), part.track.tolist(), part.channel.tolist(), strict=True
        )
        for (kind, *home), _ in reversed(Counter(rows).most_common()):
            homes[new_kind == kind] = home
    return homes


def _pedal_positions(part: Part) -> dict[int, int]:
    """The CC4 that each hi-hat piece needs, in a part where the pedal decides."""
    if not part.plays_the_pedal:
        return {piece: at for piece in _STICK_HATS if (at := part.kit.pedal(piece)) is not None}
    shut = max(int(part.pedal.max()), PEDAL_CLOSED)
    return {piece: shut * (piece.drum == Drum.CLOSED_HAT) for piece in _STICK_HATS}


def _restore_pedal(draft: _Draft, part: Part, gone: Flags, new: Notes) -> None:
    """Put the pedal back for each kept hi-hat note that follows a new one."""
    kept = np.flatnonzero(~gone & np.isin(part.notes.piece, _STICK_HATS))
    kept = kept[np.argsort(part.notes.beat[kept])]
    following = np.searchsorted(part.notes.beat[kept], new.beat[np.isin(new.piece, _STICK_HATS)])
    for note in kept[np.unique(following[following < len(kept)])].tolist():
        track, position = int(part.track[note]), max(int(part.pedal[note]), 0)
        tick, message = part.file.tracks[track].events[part.on[note]]
        draft.ahead[track].append((tick, bytes((CONTROL | message[0] & 15, PEDAL_CC, position))))
