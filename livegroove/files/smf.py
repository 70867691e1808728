"""Standard MIDI Files as lists of raw events, so that what is not edited comes out as it went in.

mido refuses files that players accept: a RIFF wrapper, an unknown chunk, a bad key signature,
running status across SysEx. Here only an event's length has to make sense.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from pathlib import Path

from livegroove.errors import LivegrooveError

MAX_BYTES, MAX_TRACKS = 16 * 2**20, 2000
SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")

NOTE_OFF, NOTE_ON, AFTERTOUCH, CONTROL, PROGRAM = 0x80, 0x90, 0xA0, 0xB0, 0xC0
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
TRACK_NAME, INSTRUMENT_NAME = b"\xff\x03", b"\xff\x04"
END_OF_TRACK, TEMPO, TIME_SIGNATURE = b"\xff\x2f", b"\xff\x51", b"\xff\x58"

_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_LONGEST_DELTA_TICKS = 2**28 - 1
_COARSEST_TICKS_PER_BEAT, _FINE_TICKS_PER_BEAT = 72, 480

# The tick from the start of the track, and the message: its status first, and no length field.
Event = tuple[int, bytes]


@dataclass(frozen=True)
class Track:
    events: list[Event]  # in time order, without the end-of-track mark
    end_tick: int = 0
    tail: bytes = b""  # after the mark, where players do not look


@dataclass(frozen=True)
class MidiFile:
    tracks: tuple[Track, ...]
    ticks_per_unit: int  # the unit is a beat, or a frame of SMPTE time
    frames_per_s: int = 0  # SMPTE time only; 29 stands for 29.97
    type: int = 1
    other_chunks: bytes = b""
    riff_chunks: bytes = b""  # what an RMID wrapper held besides the music

    @classmethod
    def read(cls, path: Path) -> "MidiFile":
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise LivegrooveError(f"Cannot read it ({error.strerror}); check the name.") from None
        return cls.parse(content)

    @classmethod
    def parse(cls, content: bytes) -> "MidiFile":
        music, riff_chunks = _unwrap(content)
        if len(music) < 14 or not music.startswith(b"MThd"):
            raise LivegrooveError("Not a MIDI file; export the part as a Standard MIDI File.")
        if len(content) > MAX_BYTES:
            raise LivegrooveError(f"Over the limit of {MAX_BYTES >> 20} MB; export it in parts.")
        kind, promised, minus_frames, low = struct.unpack_from(">HHbB", music, 8)
        ticks_per_unit = low if minus_frames < 0 else minus_frames << 8 | low
        if kind > 2 or not ticks_per_unit:
            raise _damaged("its header makes no sense")

        tracks: list[Track] = []
        others: list[bytes] = []
        for name, size, body in islice(_chunks(music, "big"), 1, None):
            if len(tracks) + len(others) == MAX_TRACKS:
                raise LivegrooveError(f"Over the limit of {MAX_TRACKS:,} tracks; export fewer.")
            if name == b"MTrk":
                tracks.append(_parse_track(body, len(body) == size, len(tracks) + 1))
            elif len(body) == size and name.isascii() and name.decode().isprintable():
                others.append(_chunk(name, body))
        if not tracks or len(tracks) + len(others) < promised:
            raise _damaged(f"it holds {len(tracks)} of its {promised} tracks")
        frames_per_s = max(-minus_frames, 0)
        return cls(tuple(tracks), ticks_per_unit, frames_per_s, kind, b"".join(others), riff_chunks)

    def to_bytes(self, riff: bool = False) -> bytes:
        division = (-self.frames_per_s & 0xFF) << 8 | self.ticks_per_unit
        header = _chunk(b"MThd", struct.pack(">HHH", self.type, len(self.tracks), division))
        tracks = (_chunk(b"MTrk", _track_bytes(track)) for track in self.tracks)
        # Unknown chunks go last, where even a strict reader never meets them.
        music = b"".join([header, *tracks, self.other_chunks])
        if not riff:
            return music
        return _riff_chunk(b"RIFF", b"RMID" + _riff_chunk(b"data", music) + self.riff_chunks)

    def with_tracks(self, changed: dict[int, Track]) -> "MidiFile":
        return replace(self, tracks=tuple(changed.get(i, t) for i, t in enumerate(self.tracks)))

    def fine_enough(self) -> "MidiFile":
        """The same music, on a multiple of its ticks if they are too coarse to hold a feel."""
        ticks_per_beat = self.ticks_per_unit * (self.frames_per_s / 2 or 1)  # SMPTE at 120 BPM
        if ticks_per_beat >= _COARSEST_TICKS_PER_BEAT:
            return self
        factor = ceil(_FINE_TICKS_PER_BEAT / ticks_per_beat)
        tracks = tuple(
            Track([(tick * factor, m) for tick, m in track.events], track.end_tick * factor)
            for track in self.tracks
        )
        return replace(self, tracks=tracks, ticks_per_unit=self.ticks_per_unit * factor)


def _damaged(how: str) -> LivegrooveError:
    return LivegrooveError(f"The file is damaged ({how}); export or copy it again.")


def _chunks(content: bytes, byte_order: str) -> Iterator[tuple[bytes, int, bytes]]:
    """Each chunk's name, stated size and body. RIFF, which is little-endian, pads odd sizes."""
    riff = byte_order == "little"
    at = 0
    while at + 8 <= len(content):
        name, size = struct.unpack_from("<4sI" if riff else ">4sI", content, at)
        yield name, size, content[at + 8 : at + 8 + size]
        at += 8 + size + (size % 2 if riff else 0)


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack(">I", len(body)) + body


def _riff_chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def _unwrap(content: bytes) -> tuple[bytes, bytes]:
    if (content[:4], content[8:12]) != (b"RIFF", b"RMID"):
        return content, b""
    chunks = list(_chunks(content[12:], "little"))
    music = next((body for name, _, body in chunks if name == b"data"), b"")
    return music, b"".join(_riff_chunk(name, body) for name, _, body in chunks if name != b"data")


def _read_number(body: bytes, at: int) -> tuple[int, int]:
    """A variable-length number, and where the next thing starts."""
    number = 0
    for end in range(at, at + 4):
        number = number << 7 | body[end] & 0x7F
        if body[end] < 0x80:
            return number, end + 1
    raise ValueError("a number of more than four bytes")


def _parse_track(body: bytes, whole: bool, number: int) -> Track:
    events: list[Event] = []
    at = tick = 0
    running, data_bytes = b"", 0
    try:
        while at < len(body):
            if body[at] < 0x80:
                tick, at = tick + body[at], at + 1
            elif body[at + 1] < 0x80:
                tick, at = tick + (body[at] - 0x80 << 7) + body[at + 1], at + 2
            else:
                delta, at = _read_number(body, at)
                tick += delta
            status = body[at]
            if status < SYSEX:
                if status >= 0x80:
                    running, at = body[at : at + 1], at + 1
                    data_bytes = 1 if PROGRAM <= status < 0xE0 else 2
                data, at = body[at : at + data_bytes], at + data_bytes
                if not running or (data_bytes == 2 and data[0] > 127):
                    raise ValueError("a byte out of place")
                # Players take a velocity or a value past 127 as 127.
                events.append((tick, running + (data if data[-1] < 128 else data[:-1] + b"\x7f")))
                continue
            head = body[at : at + 1 + (status == META)]
            if head == END_OF_TRACK:
                return Track(events, tick, body[at + 3 :] if whole else b"")
            if status in (SYSEX, ESCAPE, META):
                size, at = _read_number(body, at + len(head))
            else:
                size, at = _SYSTEM_DATA_BYTES.get(status, 0), at + 1
            events.append((tick, head + body[at : at + size]))
            at += size
        if at > len(body) or not whole:
            raise IndexError
    except IndexError:
        raise _damaged(f"track {number} is cut short") from None
    except ValueError as error:
        raise _damaged(f"track {number} has {error}") from None
    return Track(events, tick)


def _number_bytes(number: int) -> bytes:
    if number > _LONGEST_DELTA_TICKS:
        raise LivegrooveError("A silence is too long for a MIDI file to hold; shorten it.")
    septets = [number & 0x7F]
    while number := number >> 7:
        septets.append(number & 0x7F | 0x80)
    return bytes(reversed(septets))


def _track_bytes(track: Track) -> bytes:
    end_tick = max(track.end_tick, track.events[-1][0] if track.events else 0)
    out = bytearray()
    before = running = 0
    for tick, message in [*track.events, (end_tick, END_OF_TRACK)]:
        delta, before = tick - before, tick
        if delta < 0x80:
            out.append(delta)
        elif delta < 0x4000:
            out += (delta >> 7 << 8 | 0x8000 | delta & 0x7F).to_bytes(2)
        else:
            out += _number_bytes(delta)
        status = message[0]
        if status < SYSEX:
            out += message[1:] if status == running else message
        elif status in (SYSEX, ESCAPE, META):
            head = 1 + (status == META)
            out += message[:head] + _number_bytes(len(message) - head) + message[head:]
        else:
            out += message
        running = status
    return bytes(out) + track.tail
