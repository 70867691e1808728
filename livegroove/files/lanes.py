"""Which of a file's tracks and channels are the drums."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter

from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.smf import (
    CONTROL,
    INSTRUMENT_NAME,
    NOTE_ON,
    PROGRAM,
    SYSEX,
    TRACK_NAME,
    MidiFile,
    Track,
)
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.maps import DrumMap

DRUM_CHANNEL = 9  # channel 10, as people count

_DRUM_WORDS = re.compile(
    r"(?<!steel )drum|\b(drm|kit|kicks?|snares?|(hi-? ?)?hats?|hh|toms?|cymbals?|perc(ussion)?)\b"
)
_BASS_WORD = re.compile(r"bass(?! ?drum)")
_PITCHED_WORDS = re.compile(
    rf"{_BASS_WORD.pattern}|piano|guitar|organ|synth|melody|chord|string|vocal|\b(keys|lead)\b"
)
_BANK_CC = 0
_BASS_PROGRAMS = range(32, 40)
_GS_RHYTHM_PART = re.compile(rb"\xf0\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_GS_CHANNELS = (9, *range(9), *range(10, 16))  # by part number
_XG_ON = re.compile(rb"\xf0\x43[\x10-\x1f]\x4c\x00\x00\x7e")
_TOMS = {Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM}

_Changes = dict[int, list[tuple[int, int]]]  # by channel, each tick and new value, in time order


@dataclass(frozen=True, eq=False)
class Lane:
    """One channel's notes in one track. Both count from 0 here, and from 1 for people."""

    track: int
    channel: int
    name: str
    alone: bool  # the track's only channel, so that the track's name speaks of it
    pitches: Counter[int]
    program: int
    declared_drums: bool  # by channel 10, a drum bank or a Roland rhythm part

    @classmethod
    def empty(cls, track: int, channel: int) -> "Lane":
        """A place for drums that are yet to be written."""
        return cls(track, channel, "", True, Counter(), 0, declared_drums=True)

    @property
    def named_drums(self) -> bool:
        return self.alone and bool(_DRUM_WORDS.search(self.name.lower().replace("_", " ")))

    @property
    def pitched(self) -> bool:
        """Whether its program or name says that it is some other instrument."""
        named = self.alone and _PITCHED_WORDS.search(self.name.lower())
        return not (self.declared_drums or self.named_drums) and bool(self.program or named)

    @property
    def bass(self) -> bool:
        named = self.alone and _BASS_WORD.search(self.name.lower())
        return self.pitched and bool(self.program in _BASS_PROGRAMS or named)

    @property
    def choice(self) -> str:
        """What --track calls it."""
        return f"{self.track + 1}" if self.alone else f"{self.track + 1}:{self.channel + 1}"

    def __str__(self) -> str:
        name = f"{self.name[:30]!r}, " if self.name and self.alone else ""
        return f"{self.choice} ({name}channel {self.channel + 1})"


def find_lanes(file: MidiFile) -> list[Lane]:
    switches, programs = _drum_switches(file), _programs(file.tracks)
    lanes = []
    for index, track in enumerate(file.tracks):
        pitches: dict[int, Counter[int]] = defaultdict(Counter)
        first_tick: dict[int, int] = {}
        for tick, message in track.events:
            if message[0] & 0xF0 == NOTE_ON and message[2]:
                pitches[message[0] & 15][message[1]] += 1
                first_tick.setdefault(message[0] & 15, tick)
        # Tracks that share a channel may be meant for different ports, so a track's own come first.
        own_programs, name = _programs([track]), _name(track)
        for channel, tick in sorted(first_tick.items()):
            program = _in_force(own_programs[channel] or programs[channel], tick, 0)
            drums = bool(_in_force(switches[channel], tick, channel == DRUM_CHANNEL))
            alone = len(pitches) == 1
            lanes.append(Lane(index, channel, name, alone, pitches[channel], program, drums))
    return lanes


def drum_lanes(
    file: MidiFile, lanes: list[Lane], kit: DrumMap, track: int | str | None = None
) -> list[Lane]:
    """The lanes that are the drum part, or an error that says why there is no telling."""
    if track is not None:
        found = chosen_lanes(lanes, track)
    elif not lanes:
        raise LivegrooveError("No drums: the file has no notes at all; export the part again.")
    elif not (found := evident_drums(lanes, kit)):
        found = [lane for lane in lanes if not lane.pitched and _share_on_pads(lane, kit) >= 0.5]
        if not found:
            raise LivegrooveError(
                f"No drums found; if one of these is drums, give it as --track: {listed(lanes)}."
            )
        if len(lanes) > 1:
            raise _several(found)
    elif not one_drummer(found):
        raise _several(found)
    check_one_sequence(file, found)
    return found


def evident_drums(lanes: list[Lane], kit: DrumMap) -> list[Lane]:
    """The lanes that say that they are drums, or else those that are plainly a beat."""
    named = (lane for lane in lanes if lane.named_drums)
    return (
        [lane for lane in lanes if lane.declared_drums]
        or [lane for lane in named if not lane.program or _share_on_pads(lane, kit) >= 0.5]
        or [
            lane
            for lane in lanes
            if _is_a_beat(lane, kit) and (len(lanes) == 1 or not lane.pitched)
        ]
    )


def chosen_lanes(lanes: list[Lane], track: int | str) -> list[Lane]:
    """The lanes in a list of track numbers, names, or TRACK:CHANNEL, such as "2,Hats,5:10"."""
    by_choice: dict[str, list[Lane]] = defaultdict(list)
    for lane in lanes:
        number = lane.track + 1
        for choice in {f"{number}", f"{number}:{lane.channel + 1}", lane.name.lower()} - {""}:
            by_choice[choice].append(lane)
    text = str(track).strip().lower()
    chosen = []
    for choice in [text] if text in by_choice else map(str.strip, text.split(",")):
        if choice not in by_choice:
            if re.fullmatch(r"[\d:-]*", choice) or not any(lane.name for lane in lanes):
                have = listed(lanes) or "none"
                raise LivegrooveError(f"No track {choice!r} has notes; those that do: {have}.")
            names = sorted({lane.name.lower() for lane in lanes} - {""})
            raise unknown_name("track", choice, names)
        meant = [lane for lane in by_choice[choice] if lane.declared_drums] or by_choice[choice]
        if len(meant) > 1 and not meant[0].declared_drums:
            raise LivegrooveError(
                f"Track {choice!r} is several parts; choose from {listed(meant)}."
            )
        chosen += meant
    return [lane for lane in lanes if lane in chosen]


def check_one_sequence(file: MidiFile, lanes: list[Lane]) -> None:
    """The tracks of a type 2 file are separate pieces, each with its own bars."""
    if file.type == 2 and len({lane.track for lane in lanes}) > 1:
        raise LivegrooveError(
            f"Its tracks are separate sequences; choose one with --track: {listed(lanes)}."
        )


def listed(lanes: list[Lane], most: int = 16) -> str:
    rest = [f"and {len(lanes) - most} more"] if len(lanes) > most else []
    return ", ".join([*map(str, lanes[:most]), *rest])


def _several(lanes: list[Lane]) -> LivegrooveError:
    return LivegrooveError(
        f"Nothing is on channel 10; choose the drums with --track: {listed(lanes)}."
    )


def one_drummer(lanes: list[Lane]) -> bool:
    """Whether these are one part, as all of channel 10 is, or tracks named Kick, Snare and Hats."""
    if all(lane.declared_drums for lane in lanes):
        return True
    pitches = [pitch for lane in lanes for pitch in lane.pitches]
    apart = len(pitches) == len(set(pitches))
    return len(lanes) == 1 or (apart and all(lane.named_drums for lane in lanes))


def _drums_played(lane: Lane, kit: DrumMap) -> Counter[Drum]:
    played: Counter[Drum] = Counter()
    for pitch, count in lane.pitches.items():
        if (piece := kit.piece(pitch)) is not None:
            played[piece.drum] += count
    return played


def _share_on_pads(lane: Lane, kit: DrumMap) -> float:
    return _drums_played(lane, kit).total() / lane.pitches.total()


def _is_a_beat(lane: Lane, kit: DrumMap) -> bool:
    """A bass line lies on the same notes as a kit, but seldom keeps to kick, snare and cymbals."""
    played = _drums_played(lane, kit)
    timekeeper = any(played[drum] for drum in (Drum.CLOSED_HAT, Drum.OPEN_HAT, Drum.RIDE))
    core = sum(count for drum, count in played.items() if drum not in _TOMS)
    backbone = played[Drum.KICK] > 0 and played[Drum.SNARE] > 0
    only_backbone = len(lane.pitches) == 2
    return backbone and (timekeeper or only_backbone) and core >= 0.7 * lane.pitches.total()


def _name(track: Track) -> str:
    texts = (m[2:] for _, m in track.events if m.startswith((TRACK_NAME, INSTRUMENT_NAME)))
    name = next(texts, b"").decode(errors="replace")
    return "".join(filter(str.isprintable, name)).strip()


def _in_force(changes: list[tuple[int, int]], tick: int, default: int) -> int:
    count = bisect_right(changes, tick, key=itemgetter(0))
    return changes[count - 1][1] if count else default


def _programs(tracks: Iterable[Track]) -> _Changes:
    events = [e for track in tracks for e in track.events if e[1][0] & 0xF0 == PROGRAM]
    changes: _Changes = defaultdict(list)
    for tick, (status, program) in sorted(events, key=itemgetter(0)):
        changes[status & 15].append((tick, program))
    return changes


def _drum_switches(file: MidiFile) -> _Changes:
    """When each channel is made a drum channel, or a melodic one."""
    events = [
        (tick, message)
        for track in file.tracks
        for tick, message in track.events
        if message[0] == SYSEX or (message[0] & 0xF0 == CONTROL and message[1] == _BANK_CC)
    ]
    banks = {120: True, 121: False}  # General MIDI 2's drums and melody
    if any(_XG_ON.match(message) for _, message in events):
        banks[127] = True
    changes: _Changes = defaultdict(list)
    for tick, message in sorted(events, key=itemgetter(0)):
        if part := _GS_RHYTHM_PART.match(message):
            changes[_GS_CHANNELS[part[1][0] & 15]].append((tick, part[2] != b"\0"))
        elif message[0] != SYSEX and message[2] in banks:
            changes[message[0] & 15].append((tick, banks[message[2]]))
    return changes
