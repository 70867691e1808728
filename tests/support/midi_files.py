"""Small MIDI files to order, written and read back by mido, which shares no code with ours."""

import io
from collections import defaultdict, deque
from functools import lru_cache
from typing import NamedTuple

import mido

PPQ = 480


class Note(NamedTuple):
    tick: int
    pitch: int
    velocity: int
    length: int | None  # None if it has no note-off
    channel: int
    track: int

    def step(self, ppq=PPQ):
        return int(self.tick * 4 / ppq + 0.5)


def note(beat, pitch, velocity=100, length=0.125, channel=9):
    """Events are (beat, message) pairs."""
    on = (beat, mido.Message("note_on", note=pitch, velocity=velocity, channel=channel))
    if length is None:
        return [on]
    return [on, (beat + length, mido.Message("note_off", note=pitch, channel=channel))]


def notes(beats, pitch, **how):
    return [event for beat in beats for event in note(beat, pitch, **how)]


def rock(bars, kick=36, snare=38, hat=42, start=0, **how):
    beats = [start + eighth / 2 for eighth in range(8 * bars)]
    return (
        notes(beats[::4], kick, **how) + notes(beats[2::4], snare, **how) + notes(beats, hat, **how)
    )


def bass_line(bars, channel=0):
    pitches = (36, 43, 41, 38, 45)
    return [e for b in range(4 * bars) for e in note(b, pitches[b % 5], 90, 0.9, channel)]


def message(beat, kind, **fields):
    return [(beat, mido.Message(kind, **fields))]


def control(beat, number, value, channel=9):
    return message(beat, "control_change", control=number, value=value, channel=channel)


def meta(beat, kind, **fields):
    return [(beat, mido.MetaMessage(kind, **fields))]


def named(name):
    return meta(0, "track_name", name=name)


def meter(beat, numerator, denominator):
    return meta(beat, "time_signature", numerator=numerator, denominator=denominator)


def tempo(beat, bpm):
    return meta(beat, "set_tempo", tempo=mido.bpm2tempo(bpm))


def midi(*tracks, ppq=PPQ, type=1, end_beat=0):
    file = mido.MidiFile(type=type, ticks_per_beat=ppq)
    for events in tracks:
        track, before = file.add_track(), 0
        ticked = sorted(((round(beat * ppq), m) for beat, m in events), key=lambda e: e[0])
        last = max([round(end_beat * ppq), *(tick for tick, _ in ticked)])
        for tick, each in [*ticked, (last, mido.MetaMessage("end_of_track"))]:
            track.append(each.copy(time=tick - before))
            before = tick
    out = io.BytesIO()
    file.save(file=out)
    return out.getvalue()


def raw_midi(*bodies, division=PPQ, promised=None):
    """A file with these tracks' bytes, just as they are."""
    count = len(bodies) if promised is None else promised
    header = b"MThd\0\0\0\6\0\1" + count.to_bytes(2) + division.to_bytes(2)
    return header + b"".join(b"MTrk" + len(body).to_bytes(4) + body for body in bodies)


def content_of(source):
    """From a path, bytes, or one of our clips or files."""
    source = getattr(source, "file", source)
    content = source.to_bytes() if hasattr(source, "to_bytes") else source
    return content if type(content) is bytes else content.read_bytes()


def loaded(source):
    return mido.MidiFile(file=io.BytesIO(content_of(source)))


def events_of(source):
    """For each track, its (tick, message) pairs."""
    return [list(events) for events in _events_in(content_of(source))]


@lru_cache(maxsize=4)  # mido takes a second over a long file
def _events_in(content):
    tracks = []
    for track in loaded(content).tracks:
        tick, events = 0, []
        for each in track:
            tick += each.time
            each.time = 0
            events.append((tick, each))
        tracks.append(events)
    return tracks


def all_but_notes(source, channel=9):
    def is_a_note(each):
        return each.type in ("note_on", "note_off") and each.channel == channel

    return [[e for e in track if not is_a_note(e[1])] for track in events_of(source)]


def notes_of(source, channel=None, pitch=None):
    """In time order, paired first in, first out."""
    found = []
    for track, events in enumerate(events_of(source)):
        sounding = defaultdict(deque)
        for tick, each in events:
            if each.type == "note_on" and each.velocity:
                sounding[each.channel, each.note].append(len(found))
                found.append(Note(tick, each.note, each.velocity, None, each.channel, track))
            elif each.type in ("note_on", "note_off") and sounding[each.channel, each.note]:
                index = sounding[each.channel, each.note].popleft()
                found[index] = found[index]._replace(length=tick - found[index].tick)
    chosen = (n for n in found if channel in (None, n.channel) and pitch in (None, n.pitch))
    return sorted(chosen, key=lambda n: (n.tick, n.pitch))


def overlaps(found):
    ends, count = {}, 0
    for each in found:
        count += each.tick < ends.get((each.channel, each.pitch), 0)
        ends[each.channel, each.pitch] = each.tick + each.length
    return count


def saved(folder, content, name="in.mid"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
