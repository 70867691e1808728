"""The built device and the real engine and model, joined by real UDP, in simulated time."""

import time
from itertools import count

from livegroove.stage.band import Band
from livegroove.stage.device import Devices
from tests.support.max_runtime import Device, Live

STEP_MS = 5
KICK, SNARE, HAT, COWBELL = 36, 38, 42, 56
RACK = {KICK: "Kick 808", SNARE: "Snare 808", HAT: "Hihat Closed", COWBELL: "Cowbell"}


def beat_notes(bars=1, start_beat=0.0):
    """A plain rock beat on the grid, as Live's API gives notes."""
    bar = [(KICK, 0), (SNARE, 1), (KICK, 2), (SNARE, 3), *((HAT, step / 2) for step in range(8))]
    return [
        {"pitch": pitch, "start_time": start_beat + 4 * index + beat, "duration": 0.25}
        for index in range(bars)
        for pitch, beat in bar
    ]


class Rig:
    def __init__(self, drummer):
        self.live, self._drummer, self._seeds = Live(), drummer, count(1)
        self.waits_for_scripts = True
        self.start_app()

    def start_app(self):
        self.band = Band(self._drummer, seed=1, clock=lambda: self.now_s)
        self.app = Devices(self.band, 0, clock=lambda: self.now_s)
        self.live.app_port = self.app.port

    def stop_app(self):
        self.app.close()
        self.app = self.live.app_port = None

    def add_device(self, rack=None, **saved):
        device = Device(self.live, saved, seed=next(self._seeds))
        if rack:
            device.set.do("addDrumRack(track, given)", rack)
        if self.app:
            self.run_until(lambda: device.status == "Connected")
            self.run(100)
        return device

    @property
    def now_s(self):
        return 1000 + self.live.now_ms / 1000

    @property
    def jams(self):
        instances = self.app.instances.values() if self.app else ()
        return [each.playback.jam for each in instances if each.playback]

    def run(self, for_ms):
        for _ in range(round(for_ms / STEP_MS)):
            self.live.run(STEP_MS)
            self._exchange()
            give_up_s = time.monotonic() + 60
            while self.waits_for_scripts and self._scripts_busy():
                assert time.monotonic() < give_up_s
                time.sleep(0.0002)  # the script's thread is real, and no simulated time passes
                self._exchange()
            self.band.serve()
            self.watch()

    def run_beats(self, beats):
        self.run(beats * 60_000 / self.live.bpm)

    def run_until(self, condition, within_ms=10_000):
        end_ms = self.live.now_ms + within_ms
        while not condition():
            assert self.live.now_ms < end_ms
            self.run(STEP_MS)

    def watch(self):
        """Called at every step, for a test to replace."""

    def close(self):
        if self.app:
            self.stop_app()
        for device in self.live.devices.copy():
            device.close()

    def _exchange(self):
        if self.app:
            self.app.serve()
        for device in self.live.devices:
            device.serve()

    def _scripts_busy(self):
        return self.app and any(each.busy for each in self.app.instances.values())
