"""From MIDI, OSC and the window to the jam that is shown."""

from collections import deque
from time import perf_counter

from livegroove.errors import LivegrooveError
from livegroove.live.learn import Learner
from livegroove.live.midi_out import CONTROL, NOTE_ON
from livegroove.ports import osc
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import GENERAL_MIDI, PEDAL_CC
from livegroove.stage.band import Band
from livegroove.stage.clocks import Clocks
from livegroove.stage.outputs import Outputs
from livegroove.stage.snapshot import LastNote, Status

FLOOD_NOTES, FLOOD_S = 100, 0.25  # several times what two hands can play
FLOOD = Status("input", "More notes are arriving than anyone can play; some are dropped.", ok=False)
THRU_MODES = ("humanize", "accompany", "trade")


class Inputs:
    def __init__(self, band: Band, outputs: Outputs, clocks: Clocks) -> None:
        self.kit = GENERAL_MIDI
        self.learner = Learner()
        self.last_note: LastNote | None = None
        self._band, self._outputs, self._clocks = band, outputs, clocks
        self._pedal: int | None = None
        self._note_times_s: deque[float] = deque(maxlen=FLOOD_NOTES)

    def on_midi(self, message: bytes, time_s: float) -> None:
        try:
            self._midi(message, time_s)
        except Exception as error:  # the port's thread must live on
            self._band.report_error(error)

    def on_osc(self, packet: bytes, time_s: float) -> None:
        try:
            for request in osc.read_packet(packet):
                self._osc(request, time_s)
        except Exception as error:
            self._band.report_error(error)

    def set(self, name: str, value: object) -> None:
        self._band.shown.set(name, value, perf_counter())
        if name == "volume":  # the kit is the engine's, whichever jam is shown
            self._band.own.set(name, value, perf_counter())
        elif name == "clock":
            self._clocks.worker.wake()

    def do(self, action: str, number: int | None = None) -> None:
        jam = self._band.shown
        if jam is self._band.own:
            self._clocks.before_action(action)
        self._band.do(jam, action, number)
        if action == "panic":
            self._band.do(self._band.own, action)
            self._outputs.silence()

    def pad(self, piece: Piece, velocity: int) -> None:
        self._outputs.sound(piece, velocity, by_midi=True)
        self._band.shown.hear(perf_counter(), piece, velocity)

    def _midi(self, message: bytes, time_s: float) -> None:
        kind = message[0] & 0xF0
        if kind == 0xF0:
            self._clocks.on_midi(message, time_s)
            return
        struck = kind == NOTE_ON and message[2] > 0
        if struck and self._outputs.midi_echo.is_echo(message[1], message[2], time_s):
            return
        commands = self.learner.hear(message, time_s, self._band.shown.controls)
        for verb, name, value in commands or ():
            if verb == "set":
                self.set(name, value)
            else:
                self.do(name, None if value is None else int(value))
        if commands is None and struck:
            self._note(message[1], message[2], time_s)
        elif commands is None and kind == CONTROL and message[1] == PEDAL_CC:
            self._pedal = message[2]

    def _osc(self, request: osc.Note | osc.Set | osc.Do | LivegrooveError, time_s: float) -> None:
        if isinstance(request, LivegrooveError):
            self._band.notice(Status("osc-message", f"Ignored: {request}", ok=False))
        elif isinstance(request, osc.Set):
            self.set(*request)
        elif isinstance(request, osc.Do):
            self.do(*request)
        elif not self._outputs.osc_echo.is_echo(*request, time_s):
            self._note(*request, time_s)

    def _note(self, pitch: int, velocity: int, time_s: float) -> None:
        times_s, jam = self._note_times_s, self._band.shown
        self.last_note = LastNote(pitch, velocity, time_s)
        if len(times_s) == FLOOD_NOTES and time_s - times_s[0] < FLOOD_S:
            self._band.notice(FLOOD)
            return
        times_s.append(time_s)
        piece, controls = self.kit.piece(pitch, self._pedal), jam.controls
        is_drum = controls["instrument"] == "drums" and (
            controls["mode"] in THRU_MODES or controls["metronome"]
        )
        if is_drum and piece is not None and controls["thru"] != "off":
            self._outputs.sound(piece, velocity, by_midi=controls["thru"] == "all")
        if not jam.hear(time_s, piece, velocity, pitch):
            self._band.notice(FLOOD)
