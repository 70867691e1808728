"""The installed command in a real X window, worked by real key presses and a real pointer."""

import os
import shutil
import subprocess
import sys

import pytest

from livegroove.window.memory import recall
from tests.support.jack import wait_for
from tests.support.window import private_room


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed (Debian: xvfb xdotool)")
    command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def test_play_rewrite_crash_reopen_and_quit(screen, tmp_path):
    windows = []

    def xdotool(words):
        command = ["xdotool", *words.split()]
        return subprocess.run(
            command, env=os.environ | screen, capture_output=True, text=True
        ).stdout

    def launch():
        windows.append(
            subprocess.Popen([sys.executable, "-m", "livegroove"], env=os.environ | screen)
        )
        found = wait_for(
            lambda: xdotool(f"search --onlyvisible --pid {windows[-1].pid}"), "a window"
        )
        xdotool(f"windowmove {found} 0 0 windowfocus --sync {found}")

    def take_names():
        return [take.name for take in recall().takes.listed]

    def plays_on():
        room.forget()
        wait_for(lambda: len(room.hits()) > 4, "hits")

    with private_room(tmp_path) as room:
        try:
            launch()
            xdotool("key space")
            plays_on()
            xdotool(
                "mousemove 450 250 mousedown 1 mousemove 600 350 mousemove 800 420 mouseup 1 key r"
            )
            wait_for(lambda: take_names() == ["Captured", "Rewrite"], "a rewrite")

            windows[0].kill()
            windows[0].wait()
            plays_on()
            launch()
            xdotool("key ctrl+z")
            wait_for(lambda: recall().takes.undone, "an undo of what came before the crash")
            xdotool("key ctrl+q")
            assert windows[1].wait(30) == 0
        finally:
            for window in windows:
                window.terminate()
                window.wait(30)
