"""What goes down the MIDI cable: notes that always end, and clock."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil

from livegroove.live.midi_clock import CONTINUE, PULSE, PULSES_PER_BEAT, SONG_POSITION, START, STOP
from livegroove.live.scheduler import Scheduler
from livegroove.live.timeline import Timeline
from livegroove.rhythm.maps import GENERAL_MIDI, PEDAL_CC

NOTE_S = 0.08
NOTE_OFF, NOTE_ON, CONTROL = 0x80, 0x90, 0xB0
ALL_SOUND_OFF, ALL_NOTES_OFF = 120, 123
PULSES_PER_STEP = 6


class NoteOut:
    """Its methods are for the scheduler's thread alone."""

    def __init__(self, scheduler: Scheduler, send: Callable[[bytes], object]) -> None:
        self.kit, self.channel = GENERAL_MIDI, 10
        self._scheduler, self._send = scheduler, send
        self._held: dict[tuple[int, int], float] = {}  # (channel from 0, pitch): when struck

    def strike(self, piece: int, velocity: int, time_s: float) -> None:
        pitch, channel = self.kit.note(piece), self.channel - 1
        if pitch is None:
            return
        key = channel, pitch
        if key in self._held:
            self._release(key, self._held[key])
        if (pedal := self.kit.pedal(piece)) is not None:
            self._send(bytes((CONTROL | channel, PEDAL_CC, pedal)))
        self._send(bytes((NOTE_ON | channel, pitch, velocity)))
        self._held[key] = time_s
        self._scheduler.add(time_s + NOTE_S, partial(self._release, key, time_s))

    def silence(self) -> None:
        for key, time_s in list(self._held.items()):
            self._release(key, time_s)
        for controller in (ALL_SOUND_OFF, ALL_NOTES_OFF):
            self._send(bytes((CONTROL | self.channel - 1, controller, 0)))

    def _release(self, key: tuple[int, int], struck_s: float) -> None:
        if self._held.get(key) == struck_s:  # or it has been struck again since
            del self._held[key]
            self._send(bytes((NOTE_OFF | key[0], key[1], 0)))


class ClockOut:
    def __init__(self) -> None:
        self._pulse: int | None = None  # the next one, counted from the song's start
        self._last_s = 0.0

    def messages(self, song: Timeline, until_s: float) -> Iterator[tuple[float, bytes]]:
        """What falls due up to a time. `song` is pinned to the present."""
        if self._pulse is not None and (
            not song.running or abs(self._pulse / PULSES_PER_BEAT - song.beat_at(until_s)) > 0.5
        ):
            self._pulse = None
            yield self._last_s, bytes((STOP,))
        if not song.running or song.beat_at(until_s) < 0:  # followers sit out the count-in
            return
        if self._pulse is None:
            step = max(0, ceil(song.beat * 4 - 0.5))
            self._pulse = step * PULSES_PER_STEP
            start_s = self._last_s = max(song.at_s, self._last_s)
            if step:
                yield start_s, bytes((SONG_POSITION, step & 0x7F, step >> 7 & 0x7F))
            yield start_s, bytes((CONTINUE if step else START,))
        while (time_s := song.time_at(self._pulse / PULSES_PER_BEAT)) <= until_s:
            self._pulse += 1
            self._last_s = max(time_s, self._last_s)
            yield self._last_s, bytes((PULSE,))
