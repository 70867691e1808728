"""The engine and the window each survive the other."""

import os
import signal
import subprocess
import sys

import pytest

from livegroove.files.settings import load_settings, update_settings
from livegroove.stage import remote as remote_module
from livegroove.stage.remote import Remote, address_file
from tests.support.jack import wait_for
from tests.support.serving import no_engine_left

pytest_plugins = ["tests.support.jack", "tests.support.serving"]

WINDOW = """
import time
from livegroove.stage.remote import Remote
remote = Remote()
remote.set("tempo", 280), remote.do("play")
while not remote.snapshot.jam.playing:
    time.sleep(0.02)
print(remote.snapshot.engine_pid, flush=True)
time.sleep(120)
"""


@pytest.fixture
def open_remote(rig):
    update_settings(midi_in="", midi_out="", audio="off", osc_port=0, osc_out=rig.client.target)
    remotes = []

    def open_one():
        remotes.append(Remote())
        wait_for(lambda: remotes[-1].snapshot.connected, "the engine")
        return remotes[-1]

    with no_engine_left(address_file().parent):
        yield open_one
        for remote in remotes:
            remote.close()


def test_a_killed_engine_comes_back_in_time_and_leaves_no_note_hanging(jack, rig, open_remote):
    synth = jack.peer("synth")
    update_settings(midi_out="synth-in")
    remote = open_remote()
    for name, value in [("tempo", 280), ("style", "funk")]:
        remote.set(name, value)
    remote.do("play")
    rig.client.wait_for_hits()
    before = wait_for(lambda: remote.snapshot.jam.playing and remote.snapshot)
    os.kill(before.engine_pid, signal.SIGKILL)
    wait_for(
        lambda: remote.snapshot.engine_pid != before.engine_pid and remote.snapshot.jam.playing
    )
    after, hit = remote.snapshot, rig.client.wait_for_hits()[-1]
    assert (after.jam.controls, after.jam.timeline) == (before.jam.controls, before.jam.timeline)
    assert hit.time_s == pytest.approx(before.jam.timeline.time_at(hit.beat), abs=0.5)
    assert any("restarted" in status.text for status in after.status)
    remote.do("stop")
    wait_for(lambda: not remote.snapshot.jam.playing and not synth.held(), "every note to end")


def test_a_hung_engine_is_replaced(open_remote, monkeypatch):
    remote = open_remote()
    pid = remote.snapshot.engine_pid
    monkeypatch.setattr(remote_module, "HUNG_S", 1.0)
    seen = remote.snapshot
    wait_for(lambda: remote.snapshot is not seen)
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: remote.snapshot.connected and remote.snapshot.engine_pid != pid)
    monkeypatch.setattr(remote_module, "HUNG_S", 8.0)


def test_the_beat_outlives_a_killed_window_and_the_next_one_takes_it_over(rig, open_remote):
    with subprocess.Popen([sys.executable, "-c", WINDOW], stdout=subprocess.PIPE) as window:
        pid = int(window.stdout.readline())
        window.kill()
    assert rig.client.wait_for_hits()
    assert address_file().stat().st_mode & 0o077 == 0
    remote = open_remote()
    assert (remote.snapshot.engine_pid, remote.snapshot.jam.playing) == (pid, True)
    remote.close()
    wait_for(lambda: not address_file().exists(), "the engine to end")
    wait_for(lambda: load_settings().controls["tempo"] == 280, "the controls to be saved")


def test_an_engine_that_a_test_leaves_playing_is_ended(open_remote):
    command = [sys.executable, "-c", WINDOW]
    with (
        no_engine_left(address_file().parent),
        subprocess.Popen(command, stdout=subprocess.PIPE) as window,
    ):
        assert window.stdout.readline()
        window.kill()
    wait_for(lambda: not address_file().exists(), "the engine to end")


def test_nonsense_from_the_window_is_named_and_changes_nothing(open_remote):
    remote = open_remote()
    remote.set("tempo", -1)
    wait_for(lambda: any("tempo cannot be" in status.text for status in remote.snapshot.status))
    assert remote.snapshot.jam.controls["tempo"] == 120
