"""How soon the window opens, and how long a frame takes while the real engine plays."""

import argparse
import os
import subprocess
import sys
import time
from statistics import median, quantiles
from tempfile import TemporaryDirectory

# The app as `livegroove` starts it, except that it says when its first frame is painted.
LAUNCH = """
from livegroove.cli import main
from livegroove.window import app
show = app._show
def show_once(remote):
    from PyQt6.QtCore import QTimer
    from livegroove.window.main_window import MainWindow
    def painted(window, event):
        QTimer.singleShot(0, lambda: (print(flush=True), window.close()))
    MainWindow.paintEvent = painted
    return show(remote)
app._show = show_once
main([])
"""


def launch_s() -> float:
    start_s = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", LAUNCH], stdout=subprocess.PIPE) as window:
        assert window.stdout and window.stdout.readline(), "the window did not open"
        return time.perf_counter() - start_s


def frames(seconds: float) -> None:
    """Print the time that each frame takes, from reading the snapshot to the last pixel."""
    from PyQt6.QtWidgets import QApplication

    from livegroove.stage.remote import Remote
    from livegroove.window import theme
    from livegroove.window.main_window import FRAME_MS, MainWindow

    app, remote = QApplication([]), Remote()
    theme.dress(app)
    window = MainWindow(remote)
    window.frames.timeout.disconnect()
    window.resize(1280, 720)
    window.show()
    remote.set("tempo", 180)
    remote.do("play")

    def frame_ms(whole: bool = False) -> float:
        time.sleep(FRAME_MS / 1000)
        start_s = time.perf_counter()
        window.frame()
        if whole:
            window.groove.view.update()
        app.processEvents()
        return 1000 * (time.perf_counter() - start_s)

    try:
        while not window.link.present or window.link.present.number < 4:
            frame_ms()
        scale = f"{window.devicePixelRatioF():g}x"
        count = round(seconds * 1000 / FRAME_MS)
        for name, whole, share in (("A frame", False, 1), ("The whole groove afresh", True, 4)):
            times_ms = [frame_ms(whole) for _ in range(max(count // share, 2))]
            p99_ms = quantiles(times_ms, n=100, method="inclusive")[-1]
            print(f"| {name}, 1280x720 at {scale} | {median(times_ms):.2f} ms | {p99_ms:.2f} ms |")
    finally:
        window.close()
        remote.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=8.0, help="of frames, at each scale")
    parser.add_argument("--frames", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.frames:
        frames(options.seconds)
        return

    from livegroove.files.settings import update_settings

    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    print(f"| Window ({os.environ.get('QT_QPA_PLATFORM', 'on screen')}) | Median | Worst or p99 |")
    print("|---|---|---|")
    with TemporaryDirectory() as home:
        os.environ.update(LIVEGROOVE_HOME=home, LIVEGROOVE_DEVICE_PORT="0")
        update_settings(midi_in="", midi_out="", audio="off", osc_port=0)
        times_s = [launch_s() for _ in range(options.launches)]
        print(f"| Launch to window | {median(times_s):.2f} s | {max(times_s):.2f} s |", flush=True)
        for scale in ("1", "2"):
            command = [sys.executable, __file__, "--frames", f"--seconds={options.seconds}"]
            subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": scale}, check=True)


if __name__ == "__main__":
    main()
