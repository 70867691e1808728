"""Which of a file's tracks and channels are the drums."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from livegroove.errors import LivegrooveError, unknown_name
from livegroove.files.smf import (
    CONTROL,
    INSTRUMENT_NAME,
    NOTE_ON,
    PROGRAM,
    SYSEX,
    TRACK_NAME,
    Event,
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
_BASS_PROGRAMS = range(32, 40)
_GS_RHYTHM_PART = re.compile(rb"\xf0\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_GS_CHANNELS = (9, *range(9), *range(10, 16))  # by part number
_XG_ON = re.compile(rb"\xf0\x43[\x10-\x1f]\x4c\x00\x00\x7e")
_TOMS = {Drum.LOW_TOM, Drum.MID_TOM, Drum.HIGH_TOM}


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
    settings = _drum_settings(file)
    lanes = []
    for index, track in enumerate(file.tracks):
        pitches: dict[int, Counter[int]] = defaultdict(Counter)
        first_tick: dict[int, int] = {}
        for tick, message in track.events:
            if message[0] & 0xF0 == NOTE_ON and message[2]:
                pitches[message[0] & 15][message[1]] += 1
                first_tick.setdefault(message[0] & 15, tick)
        for channel in sorted(pitches):
            before = [setting for setting in settings[channel] if setting[0] <= first_tick[channel]]
            drums = [kind for _, kind, _ in before if kind is not None]
            programs = [program for _, _, program in before if program is not None]
            lanes.append(
                Lane(
                    track=index,
                    channel=channel,
                    name=_name(track),
                    alone=len(pitches) == 1,
                    pitches=pitches[channel],
                    program=programs[-1] if programs else 0,
                    declared_drums=drums[-1] if drums else channel == DRUM_CHANNEL,
                )
            )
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
    elif not (found[0].declared_drums or _one_kit(found)):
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


def _one_kit(lanes: list[Lane]) -> bool:
    """Whether these are one drummer, as tracks named Kick, Snare and Hats are."""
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


def _drum_settings(file: MidiFile) -> dict[int, list[tuple[int, bool | None, int | None]]]:
    """By channel, in time order: the tick, whether it became drums, and any new program."""
    events: list[Event] = [
        event
        for track in file.tracks
        for event in track.events
        if (kind := event[1][0] & 0xF0) == PROGRAM
        or (kind == CONTROL and event[1][1] == 0)
        or event[1][0] == SYSEX
    ]
    banks = {120: True, 121: False}  # General MIDI 2's drums and melody
    if any(_XG_ON.match(message) for _, message in events):
        banks[127] = True
    settings: dict[int, list[tuple[int, bool | None, int | None]]] = defaultdict(list)
    for tick, message in sorted(events, key=lambda event: event[0]):
        if part := _GS_RHYTHM_PART.match(message):
            settings[_GS_CHANNELS[part[1][0] & 15]].append((tick, part[2] != b"\0", None))
        elif message[0] & 0xF0 == CONTROL:
            settings[message[0] & 15].append((tick, banks.get(message[2]), None))
        elif message[0] & 0xF0 == PROGRAM:
            settings[message[0] & 15].append((tick, None, message[1]))
    return settings
