"""MIDI clock and Ableton Link, as the clock of the engine's own jam."""

from collections.abc import Iterator
from threading import Lock
from time import perf_counter

from livegroove.errors import LivegrooveError
from livegroove.live.midi_clock import START, MidiClock
from livegroove.live.timeline import Transport
from livegroove.ports.link import Link
from livegroove.rhythm.meter import Meter
from livegroove.stage.band import Band
from livegroove.stage.snapshot import Status
from livegroove.stage.threads import Worker

LINK_POLL_S = 0.02
NO_CLOCK = "No MIDI clock is arriving; turn on clock output in the other device, or use internal."
CLOCK_LOST = "The MIDI clock has stopped arriving, so the last tempo is being kept."


class Clocks:
    def __init__(self, band: Band) -> None:
        self._jam = band.own
        self._midi = MidiClock()
        self._link: Link | None = None
        self._link_problem = ""
        self._link_bpm = 0.0  # the tempo control, as Link was last told it
        self._lock = Lock()
        self.worker = Worker("link", self._follow_link, band.report_error)

    def close(self) -> None:
        self.worker.close()
        if self._link:
            self._link.close()

    def on_midi(self, message: bytes, time_s: float) -> None:
        """Clock is read even while it is not followed, so that a change to it finds its place."""
        with self._lock:
            timeline = self._midi.hear(message, time_s)
        if timeline and self._source == "midi":
            self._jam.follow(Transport(timeline), perf_counter())

    def before_action(self, action: str) -> None:
        """Play and stop reach Link's session, and play starts a MIDI clock that only pulses."""
        if action == "play_stop":
            action = "stop" if self._jam.playing else "play"
        if self._source == "midi" and action == "play" and not self._midi.timeline.running:
            self.on_midi(bytes((START,)), perf_counter())
        elif self._source == "link":
            link = self._open_link()
            if link and action == "play":
                link.play(self._bar_beats)
            elif link and action == "stop":
                link.stop()

    def status(self) -> Iterator[Status]:
        if self._source == "midi" and self._midi.lost(perf_counter()):
            yield Status("clock", CLOCK_LOST if self._jam.playing else NO_CLOCK, ok=False)
        elif self._source == "midi":
            yield Status("clock", "Following MIDI clock.")
        elif self._source == "link" and self._link_problem:
            yield Status("clock", self._link_problem, ok=False)
        elif link := self._link:
            yield Status("clock", f"Link peers: {link.peers}.")

    @property
    def _source(self) -> str:
        return str(self._jam.controls["clock"])

    @property
    def _bar_beats(self) -> float:
        return Meter.parse(str(self._jam.controls["meter"])).length_beats

    def _open_link(self) -> Link | None:
        with self._lock:
            if self._link is None:
                try:
                    self._link_bpm = float(self._jam.controls["tempo"])
                    self._link = Link(self._link_bpm)
                except LivegrooveError as error:
                    self._link_problem = str(error)
            return self._link

    def _follow_link(self) -> float:
        if self._source != "link":
            with self._lock:
                link, self._link = self._link, None
            if link:
                link.close()
        elif link := self._open_link():
            if (bpm := float(self._jam.controls["tempo"])) != self._link_bpm:
                self._link_bpm = bpm
                link.set_tempo(bpm)
            self._jam.follow(Transport(link.timeline(self._bar_beats)), perf_counter())
            return perf_counter() + LINK_POLL_S
        return float("inf")
