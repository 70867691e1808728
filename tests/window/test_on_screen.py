"""The installed command in a real X window, worked by real key presses and a real pointer."""

import os
import shutil
import subprocess
import sys

import pytest

from livegroove.window.app import SCREEN_VARIABLES
from livegroove.window.memory import recall
from tests.support.jack import wait_for
from tests.support.window import private_room

COMMAND = [sys.executable, "-m", "livegroove"]


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed (Debian: xvfb xdotool)")
    command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def refusal(env):
    done = subprocess.run(COMMAND, env=env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a screen")
def test_a_window_that_cannot_open_says_why_in_one_line(tmp_path):
    with private_room(tmp_path):
        env = {name: value for name, value in os.environ.items() if name not in SCREEN_VARIABLES}
        assert "no screen" in refusal(env)
        assert "libxcb-cursor0" in refusal(env | {"QT_QPA_PLATFORM": "absent"})


def test_play_rewrite_crash_reopen_and_quit(screen, tmp_path):
    windows = []

    def xdotool(words):
        command = ["xdotool", *words.split()]
        return subprocess.run(
            command, env=os.environ | screen, capture_output=True, text=True
        ).stdout

    def launch():
        windows.append(subprocess.Popen(COMMAND, env=os.environ | screen))
        found = wait_for(
            lambda: xdotool(f"search --onlyvisible --pid {windows[-1].pid}"), "a window"
        )
        xdotool(f"windowmove {found} 0 0 windowfocus --sync {found}")

    def take_names():
        return [take.name for take in recall().takes.listed]

    with private_room(tmp_path) as room:
        try:
            launch()
            xdotool("key space")
            room.wait_for_hits()
            xdotool(
                "mousemove 450 250 mousedown 1 mousemove 600 350 mousemove 800 420 mouseup 1 key r"
            )
            wait_for(lambda: take_names()[1:] == ["Rewrite"], "a rewrite")

            assert "open already" in refusal(os.environ | screen)
            windows[0].kill()
            windows[0].wait()
            room.wait_for_hits()
            launch()
            xdotool("key ctrl+z")
            wait_for(lambda: recall().takes.undone, "an undo of what came before the crash")
            xdotool("key ctrl+q")
            assert windows[1].wait(30) == 0
        finally:
            for window in windows:
                window.terminate()
                window.wait(30)
