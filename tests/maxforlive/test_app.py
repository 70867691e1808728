"""The built device, in real time, against `livegroove serve` in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager

from tests.support.live_rig import HAT, KICK, RACK, SNARE
from tests.support.max_runtime import Device, Live


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(live, home):
    live.app_port = free_port()
    settings = {"LIVEGROOVE_HOME": str(home), "LIVEGROOVE_DEVICE_PORT": str(live.app_port)}
    command = [sys.executable, "-m", "livegroove", "serve", "--osc-port", "0", "--audio", "off"]
    with subprocess.Popen(command, env=os.environ | settings) as app:
        try:
            yield
        finally:
            live.app_port = None
            app.kill()


def run_until(device, condition):
    start_s, start_ms = time.monotonic(), device.live.now_ms
    while not condition():
        elapsed_s = time.monotonic() - start_s
        assert elapsed_s < 90, device.status
        device.live.run(start_ms + 1000 * elapsed_s - device.live.now_ms)
        device.serve()
        time.sleep(0.003)


def test_it_plays_and_writes_a_clip_and_outlives_the_app(tmp_path):
    live = Live()
    with closing(Device(live, {"Style": 17, "Density": 70})) as device:
        device.set.do("addDrumRack(track, given)", RACK)
        run_until(device, lambda: "not running" in device.status)
        for slot in (1, 2):
            with serving(live, tmp_path):
                run_until(device, lambda: device.status == "Connected")
                live.play()
                device.notes.clear()
                run_until(device, lambda: len(device.notes) > 12)
                device.click("Clip Generate")
                run_until(device, lambda slot=slot: device.report.endswith(f"into slot {slot}."))
                assert {note.pitch for note in device.notes[-6:]} <= {KICK, SNARE, HAT}
            run_until(device, lambda: "not running" in device.status)
            assert device.box("coll").entries == {}
