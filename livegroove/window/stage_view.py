"""The stage view: the song, the tempo, the beat and what comes next, in large type."""

from collections.abc import Callable
from typing import NamedTuple

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from livegroove.rhythm.meter import Meter
from livegroove.window import bound, health, theme
from livegroove.window.deck import Moves
from livegroove.window.link import Link
from livegroove.window.parts import STRETCH, Button, column, describe, row
from livegroove.window.set_list import preset_name

LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Cue(NamedTuple):
    title: str
    next_title: str
    tempo: str
    doing: str
    bar: str
    pulses: int
    pulse: int | None  # the one that is sounding, from 0
    trouble: str


def cue(link: Link) -> Cue:
    snapshot, values, beat = link.snapshot, link.values, link.beat
    jam, number = snapshot.jam, snapshot.preset or 0
    bar = link.present if jam.playing else None
    meter = bar.meter if bar else Meter.parse(str(values["meter"]))
    pulses = meter.numerator // 3 if meter.compound else meter.numerator
    trouble = health.trouble(snapshot, values)
    return Cue(
        preset_name(snapshot) or bound.choice_label(str(values["mode"])),
        f"Next: {snapshot.presets[number]}" if number < len(snapshot.presets) else "",
        f"{jam.timeline.bpm if jam.playing else values['tempo']:.0f}",
        jam.doing.capitalize() if snapshot.connected else "Starting",
        f"Bar {bar.number + 1}" if bar and bar.number >= 0 else str(meter),
        pulses,
        int(max(beat - bar.start_beat, 0) / meter.length_beats * pulses) if bar else None,
        trouble.text if trouble else "",
    )


class Board(QWidget):
    """Everything is sized by the height, so it fills whatever screen it is on."""

    def __init__(self, shown: Cue) -> None:
        super().__init__()
        describe(self, "Stage view", "")
        self.cue = shown

    def show_cue(self, shown: Cue) -> None:
        if shown != self.cue:
            self.cue = shown
            self.setAccessibleDescription(f"{shown.title}, {shown.tempo} BPM, {shown.doing}")
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        shown, width, height = self.cue, self.width(), self.height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def write(
                text: str, middle: float, size: float, ink: str, side: Qt.AlignmentFlag, room: float
            ) -> None:
                size_px = max(round(size * min(height, width / 2.1)), 1)
                painter.setFont(theme.font(size_px, bold=size > 0.1))
                painter.setPen(theme.colour(ink))
                elide = Qt.TextElideMode.ElideRight
                text = painter.fontMetrics().elidedText(text, elide, int(room * width))
                box = QRectF(0, middle * height - size_px, width, 2 * size_px)
                painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)

            write(shown.title, 0.12, 0.2, theme.TEXT, LEFT, 0.75)
            write(shown.tempo, 0.12, 0.2, theme.TEXT, RIGHT, 0.25)
            write(shown.next_title, 0.29, 0.075, theme.MUTED, LEFT, 0.75)
            write("BPM", 0.29, 0.075, theme.MUTED, RIGHT, 0.25)
            write(shown.doing, 0.8, 0.15, theme.ACCENT, LEFT, 0.55)
            write(shown.bar, 0.8, 0.15, theme.TEXT, RIGHT, 0.45)
            write(shown.trouble, 0.94, 0.045, theme.BAD, LEFT, 1.0)

            painter.setPen(Qt.PenStyle.NoPen)
            gap = width / 80
            each = (width + gap) / shown.pulses
            for pulse in range(shown.pulses):
                lit = theme.ACCENT if pulse == 0 else theme.TEXT
                painter.setBrush(theme.colour(lit if pulse == shown.pulse else theme.RAISED))
                box = QRectF(pulse * each, 0.4 * height, each - gap, 0.26 * height)
                painter.drawRoundedRect(box, gap, gap)


class StageView(QWidget):
    def __init__(self, link: Link, leave: Callable[[], None]) -> None:
        super().__init__()
        self.link = link
        self.board = Board(cue(link))
        self.play = bound.action_button(link, "play_stop", "Play", look="primary")
        self.moves = Moves(link, ("fill", "hold", "break", "ending"), 4)
        earlier = bound.action_button(link, "previous_preset", "Previous")
        later = bound.action_button(link, "next_preset", "Next")
        for button in (self.play, *self.moves.buttons.values(), earlier, later):
            button.setFont(theme.font(26, bold=True))
            button.setStyleSheet("QPushButton { min-height: 84px; border-radius: 12px; }")
        buttons = row()
        for widget, share in ((self.play, 1), (self.moves, 4), (earlier, 1), (later, 1)):
            buttons.addWidget(widget, share)
        close = Button(
            "Leave the stage view", "Leaves the stage view. (Esc)", leave, "close", "quiet"
        )
        layout = column(row(STRETCH, close), self.board, buttons, margin=24)
        layout.setStretchFactor(self.board, 1)
        self.setLayout(layout)

    def frame(self) -> None:
        self.board.show_cue(cue(self.link))
        self.play.setText("Stop" if self.link.snapshot.jam.playing else "Play")
