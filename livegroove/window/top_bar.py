"""Transport, mode and style."""

from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QWidget

from livegroove.controls import MODES
from livegroove.stage.snapshot import Snapshot
from livegroove.window import bound, theme
from livegroove.window.link import Link
from livegroove.window.parts import STRETCH, Label, Segments, row

MODE_HELP = {
    "generate": "Plays on its own, evolving, with fills at the ends of phrases.",
    "humanize": "Play or loop a beat, and it comes back with a drummer's feel.",
    "accompany": "Play some of the drums, and it plays the others.",
    "drumify": "Play keys, bass or taps, and a kit follows your rhythm.",
    "trade": "Play a phrase, and it answers with one as long.",
}


class TopBar(QWidget):
    def __init__(self, link: Link, *ends: QWidget) -> None:
        super().__init__()
        self.link = link
        mark = Label()
        image = theme.icon_image("mark", theme.ACCENT)
        mark.setPixmap(image)
        mark.setScaledContents(True)
        mark.setFixedSize(22, 22)
        name = Label("livegroove")
        name.setFont(theme.font(17, bold=True, spacing_px=-0.3))

        self.play = bound.action_button(link, "play_stop", icon="play", look="primary")
        self.play.setIcon(theme.icon("play", theme.NIGHT))
        self.play.setIconSize(QSize(22, 22))
        self.play.setFixedWidth(54)
        self.tempo = bound.number_box(link, "tempo")
        self.tempo.setFont(theme.font(14, bold=True))
        self.tempo.setFixedWidth(108)
        self.tap = bound.action_button(link, "tap", "Tap")
        self.meter = bound.chooser(link, "meter")
        self.clock = bound.chooser(link, "clock")

        self.modes = Segments(
            (mode, mode.capitalize(), f"{MODE_HELP[mode]} ({number})")
            for number, mode in enumerate(MODES, 1)
        )
        self.modes.setStyleSheet(f"QFrame#segments {{ background: {theme.PANEL}; }}")
        bound.adopt(link, self.modes, "mode")
        link.watch("mode", self.modes.show_value)
        self.modes.chosen.connect(self._choose_mode)

        transport = (self.play, self.tempo, self.tap, self.meter, self.clock)
        for widget in transport:
            widget.setFixedHeight(34)
        self.setLayout(row(4, mark, name, 22, *transport, STRETCH, self.modes, STRETCH, *ends))
        link.updated.connect(self._follow)

    def _choose_mode(self, mode: str) -> None:
        self.link.set("mode", mode)
        self.link.said.emit(MODE_HELP[mode], True)

    def _follow(self, new: Snapshot, old: Snapshot) -> None:
        if new.jam.playing != old.jam.playing:
            self.play.setIcon(theme.icon("stop" if new.jam.playing else "play", theme.NIGHT))
        own_tempo = self.link.values["clock"] != "midi" and new.shown is None
        self.tempo.setEnabled(own_tempo)
        self.tap.setEnabled(own_tempo)
        self.meter.setEnabled(new.shown is None)
        self.clock.setEnabled(new.shown is None)
        if not own_tempo:
            self.tempo.show_value(new.jam.timeline.bpm)
        elif not self.tempo.hasFocus():
            self.tempo.show_value(float(self.link.values["tempo"]))
