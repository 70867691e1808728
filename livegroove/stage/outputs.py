"""From the engine's own jam to the built-in kit, MIDI and OSC, each hit at its deadline."""

from functools import partial
from time import perf_counter, sleep

from livegroove.live.echo import Echo
from livegroove.live.jam import LEAD_S, Due, Jam
from livegroove.live.midi_out import NOTE_ON, ClockOut, NoteOut
from livegroove.live.scheduler import Scheduler
from livegroove.live.strokes import CLICK
from livegroove.live.timeline import Timeline
from livegroove.ports.audio import AudioOut
from livegroove.ports.midi import MidiPorts
from livegroove.ports.osc import OscOut, hit_packet
from livegroove.rhythm.drums import Piece
from livegroove.stage.band import Band
from livegroove.stage.snapshot import Timing
from livegroove.stage.threads import Worker

WAY_S = 0.008  # longer than the model takes over a beat, even if the system interrupts it
APPROACH_S, NAP_S = 0.003, 0.00015
ACCENT = 100  # a click this hard is a downbeat


class Outputs:
    """The feeder takes hits from the jam a little ahead. The sender alone meets the deadlines."""

    def __init__(self, band: Band, midi: MidiPorts, audio: AudioOut) -> None:
        self.audio = audio
        self.osc: OscOut | None = None
        self.midi_echo, self.osc_echo = Echo(), Echo()
        self._band, self._midi = band, midi
        self.feeder = Worker("feeder", self._feed, band.report_error)
        self._scheduler = Scheduler(perf_counter, lambda: self._sender.wake())
        self._sender: Worker = Worker("sender", self._send, band.report_error, real_time=True)
        self.notes = NoteOut(self._scheduler, self._send_midi)
        self._clock = ClockOut()
        band.make_way = self.make_way

    def start(self) -> None:
        self._sender.start()
        self.feeder.start()

    def close(self) -> None:
        self.feeder.close()
        self._sender.close()
        self.notes.silence()
        for _, message in self._clock.messages(Timeline(), 0):
            self._midi.send(message)
        if self.osc:
            self.osc.close()

    def sound(self, piece: Piece, velocity: int, by_midi: bool) -> None:
        """A hit of the player's own, at once."""
        now_s = perf_counter()
        self.audio.play(piece, velocity, now_s)
        if by_midi:
            self._scheduler.add(now_s, partial(self.notes.strike, piece, velocity, now_s))

    def silence(self) -> None:
        self._scheduler.clear()
        self._scheduler.add(perf_counter(), self.notes.silence)
        self.audio.silence()

    def make_way(self) -> None:
        """Let a hit that is nearly due go first, so that it never has to wait for the GIL."""
        for _ in range(4):  # a chord's hits are close, but a roll must not starve the caller
            wait_s = self._scheduler.next_hit_s() - perf_counter()
            if wait_s > WAY_S:
                return
            sleep(max(wait_s, 0.0) + 0.0002)

    def timing(self, jam: Jam) -> Timing:
        late_s = sorted(self._scheduler.lateness_s.copy()) or [0.0]
        return Timing(1000 * late_s[len(late_s) * 99 // 100], 1000 * late_s[-1], jam.repeated_beats)

    def _send(self) -> float:
        """A core that has gone idle can take milliseconds to wake, so a hit is neared in naps."""
        while True:
            next_s = self._scheduler.send_due()
            near_s, now_s = self._scheduler.next_hit_s() - APPROACH_S, perf_counter()
            if now_s < near_s:
                return min(next_s, near_s)
            sleep(min(max(next_s - now_s, 0.0), NAP_S))

    def _feed(self) -> float:
        jam, now_s = self._band.own, perf_counter()
        hits, next_s = jam.take(now_s)
        latency_s = float(jam.controls["output_latency"]) / 1000
        self.audio.volume = float(jam.controls["volume"])
        for hit in hits:
            self._queue(hit)
        song = jam.song_timeline(now_s) if jam.controls["send_clock"] else Timeline()
        song = song._replace(at_s=song.at_s - latency_s)
        for time_s, message in self._clock.messages(song, now_s + LEAD_S):
            self._scheduler.add(time_s, partial(self._midi.send, message))
        return min(next_s, now_s + LEAD_S / 2) if song.running else next_s

    def _queue(self, hit: Due) -> None:
        time_s, (beat, piece, velocity, tag) = hit
        if tag == CLICK:
            self.audio.click(velocity > ACCENT, time_s)
            return
        self.audio.play(Piece(piece), velocity, time_s)
        if (pitch := self.notes.kit.note(piece)) is None:
            return
        packet = hit_packet(pitch, velocity, beat) if self.osc else b""

        def send() -> None:
            if osc := self.osc:
                self.osc_echo.sent(pitch, velocity, perf_counter())
                osc.send(packet)
            self.notes.strike(piece, velocity, time_s)

        self._scheduler.add(time_s, send, timed=True)

    def _send_midi(self, message: bytes) -> None:
        if self._midi.status.playing:
            if message[0] & 0xF0 == NOTE_ON:
                self.midi_echo.sent(message[1], message[2], perf_counter())
            self._midi.send(message)
