"""Link multicasts, so it runs only in a network namespace that holds nothing but loopback."""

import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from livegroove.errors import LivegrooveError
from livegroove.ports.link import Link

ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]

SESSION = """
import asyncio, socket, time, aalink
from livegroove.ports.link import Link

assert [name for _, name in socket.if_nameindex()] == ["lo"]

def until(condition):
    deadline_s = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.01)

def in_phase():
    apart = (ours.timeline(3).beat_at(time.perf_counter()) - other.beat) % 3
    return min(apart, 3 - apart) < 0.01

async def join():
    return aalink.Link(93)

other = asyncio.new_event_loop().run_until_complete(join())
other.quantum, other.start_stop_sync_enabled, other.enabled = 3, True, True
time.sleep(1)  # the older session's tempo wins
ours = Link(120)
until(lambda: ours.peers == 1 and round(ours.timeline(3).bpm) == 93)
assert not ours.timeline(3).running

other.playing = True
until(lambda: ours.timeline(3).running)
assert -3 <= ours.timeline(3).beat < 3
until(in_phase)
ours.set_tempo(141)
until(lambda: round(other.tempo) == 141 and in_phase())
ours.stop()
until(lambda: not other.playing and not ours.timeline(3).running)
ours.play(3)
until(lambda: other.playing and ours.timeline(3).running and in_phase())
assert ours.timeline(3).beat < 3

ours.close()
until(lambda: other.num_peers == 0)
other.enabled = False
print("in step")
"""


def test_tempo_bar_line_and_transport_are_shared_with_a_second_peer():
    if not find_spec("aalink"):
        pytest.skip("aalink is not installed")
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    command = [*ISOLATED, sys.executable, "-W", "error::DeprecationWarning", "-c", SESSION]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.returncode) == ("in step\n", 0), done.stderr


def test_without_aalink_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "aalink", None)
    with pytest.raises(LivegrooveError, match=r"livegroove\[link\]"):
        Link()
