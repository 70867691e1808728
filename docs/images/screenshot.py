"""Takes window.png: the real window, while the engine plays the shipped model.

python docs/images/screenshot.py [--style funk] [--scale 2] [-o FILE]
"""

import argparse
import os
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from livegroove.files.settings import update_settings
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Region
from livegroove.stage.remote import Remote
from livegroove.window import theme
from livegroove.window.main_window import MainWindow

HANDS = frozenset({Drum.HIGH_TOM, Drum.MID_TOM, Drum.LOW_TOM, Drum.SNARE})


def until(condition: Callable[[], object]) -> None:
    while not condition():
        QTest.qWait(5)


def pose(window: MainWindow, style: str) -> None:
    """Let it play four bars, stock the morph pad, and then rewrite some and add a fill."""
    link, studio, view = window.link, window.studio, window.groove.view
    until(lambda: link.snapshot.connected)
    for name, value in {"style": style, "tempo": 104, "fills": 0}.items():
        link.set(name, value)
    link.remote.do("play")
    until(lambda: link.present and link.present.number >= 4)
    for step in (
        lambda: studio.morph(0.3, 0.35),
        lambda: studio.choose(studio.takes.listed[0]),
        lambda: studio.rewrite(Region(4, 8)),
        lambda: view.select(Region(12, 16, HANDS)),
        lambda: window.groove.rewrite(fill=True),
        lambda: window.groove.rewrite(fill=True),
    ):
        step()
        until(lambda: not studio.worker.jobs)
    until(lambda: 5.05 < (view.playhead_beat or 0) < 5.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--style", default="funk")
    parser.add_argument("--scale", default="2")
    parser.add_argument("-o", default=Path(__file__).with_name("window.png"))
    options = parser.parse_args()
    with TemporaryDirectory() as home, socket.socket(type=socket.SOCK_DGRAM) as sink:
        sink.bind(("127.0.0.1", 0))  # somewhere for the hits to go, with no sound card
        osc_out = "{}:{}".format(*sink.getsockname())
        os.environ.update(LIVEGROOVE_HOME=home, LIVEGROOVE_DEVICE_PORT="0")
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR=options.scale)
        update_settings(midi_in="", midi_out="", audio="off", osc_port=0, osc_out=osc_out)
        app, remote = QApplication([]), Remote()
        theme.dress(app)
        window = MainWindow(remote)
        try:
            window.resize(1280, 720)
            window.show()
            pose(window, options.style)
            window.grab().save(str(options.o))
        finally:
            window.close()
            remote.close()
    Image.open(options.o).convert("RGB").save(options.o, optimize=True)


if __name__ == "__main__":
    main()
