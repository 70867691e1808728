"""The page on which a pair is heard. It is given two sounds, and never learns whose they are."""

from collections.abc import Sequence
from functools import partial

from PyQt6.QtCore import QRectF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from livegroove.errors import LivegrooveError
from livegroove.kit.sounds import Wave
from livegroove.ports.speaker import Playing, Speaker
from livegroove.rhythm.drums import Drum
from livegroove.window import theme
from livegroove.window.parts import STRETCH, Button, Label, column, describe, key_name, panel, row
from livegroove.window.shortcuts import KEYS, bind

ENOUGH_S = 2.0  # of each side, before an answer is taken
FRAME_MS = 33
INKS = theme.DRUM_COLOURS[Drum.CLOSED_HAT], theme.DRUM_COLOURS[Drum.MID_TOM]
ANSWERS = (
    ("a", "←  A is better", "Left"),
    ("neither", "↓  No preference", "Down"),
    ("b", "B is better  →", "Right"),
)


class Disc(Button):
    """One side: a letter, and a ring that fills as it plays."""

    def __init__(self, side: int, page: "PairPage") -> None:
        self.letter, self.ink = "AB"[side], INKS[side]
        super().__init__(self.letter, f"Plays {self.letter}.", partial(page.play, [side]))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setStyleSheet("min-height: 200px;")
        self.progress: float | None = None
        self.heard = False

    def paintEvent(self, event: QPaintEvent | None) -> None:
        playing, whole = self.progress is not None, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        size = min(whole.width(), whole.height()) * 0.52
        ring = QRectF(0, 0, size, size)
        ring.moveCenter(whole.adjusted(0, 0, 0, -24).center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edge = self.ink if playing else theme.MUTED if self.hasFocus() else theme.WELL
            painter.setPen(theme.colour(edge, 0.6))
            painter.setBrush(theme.colour(theme.RAISED if self.underMouse() else theme.WELL))
            painter.drawRoundedRect(whole, 10, 10)
            track = theme.colour(self.ink, 0.3) if self.heard else theme.colour(theme.HOVER)
            painter.setPen(QPen(track, 6))
            painter.setBrush(theme.colour(self.ink, 0.08 * playing))
            painter.drawEllipse(ring)
            painter.setPen(QPen(theme.colour(self.ink), 6, cap=Qt.PenCapStyle.RoundCap))
            painter.drawArc(ring, 90 * 16, round(-360 * 16 * (self.progress or 0)))
            painter.setPen(theme.colour(self.ink if self.isEnabled() else theme.FAINT))
            painter.setFont(theme.font(round(size * 0.42), bold=True))
            painter.drawText(ring, Qt.AlignmentFlag.AlignCenter, self.letter)
            painter.setPen(theme.colour(theme.MUTED))
            painter.setFont(theme.font(12))
            again = " again" * self.heard
            words = "Playing" if playing else f"Press {self.letter} to hear it{again}"
            words = words if self.isEnabled() else "Getting ready…"
            under = QRectF(whole.left(), ring.bottom() + 18, whole.width(), 20)
            painter.drawText(under, Qt.AlignmentFlag.AlignCenter, words)


class PairPage(QWidget):
    chosen = pyqtSignal(str)
    failed = pyqtSignal(str)

    def __init__(self, speaker: Speaker) -> None:
        super().__init__()
        self.speaker = speaker
        self._waves: Sequence[Wave] = ()
        self._device = ""
        self._queue: list[int] = []  # the side that is playing, and any that follows
        self._playing: Playing | None = None
        self.discs = [Disc(side, self) for side in range(2)]
        self.answers: dict[str, Button] = {}
        for choice, name, keys in ANSWERS:
            button = self.answers[choice] = Button(name, "", partial(self.chosen.emit, choice))
            describe(button, name.strip("←↓→ "), "Hear some of each first.", keys)
            button.setStyleSheet("min-height: 40px;")
            bind(self, keys, button.click)
        question, self.number = Label("Which do you like better?"), Label("", "hint")
        question.setFont(theme.font(15, bold=True))
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedHeight(4)
        self.bar.setStyleSheet(
            f"QProgressBar {{ background: {theme.HOVER}; border: none; border-radius: 2px; }}"
            f"QProgressBar::chunk {{ background: {theme.ACCENT}; border-radius: 2px; }}"
        )
        self.undo = Button("Undo", "", lambda: None, look="quiet")
        describe(self.undo, "Undo", "Takes back the last answer.", KEYS["undo"])
        tip = "Ends the test early, and shows the results."
        self.finish = Button("Finish now", tip, lambda: None, look="quiet")
        help_text = f"Space plays both, or stops.  {key_name(KEYS['back'])} leaves it for later."
        page = column(
            row(question, STRETCH, self.number),
            self.bar,
            row(*self.discs, spacing=10),
            row(*self.answers.values(), spacing=10),
            row(Label(help_text, "hint"), STRETCH, self.undo, self.finish),
            spacing=12,
            margin=16,
        )
        self.setLayout(column(panel(page)))
        for disc in self.discs:
            bind(self, disc.letter, disc.click)
        bind(self, "play_stop", lambda: self.play([] if self._queue else [0, 1]))
        bind(self, "undo", self.undo.click).setAutoRepeat(False)
        self._frames = QTimer(self)
        self._frames.timeout.connect(self.frame)

    def count(self, done: int, planned: int, can_undo: bool) -> None:
        self.number.setText(f"Pair {done + 1} of {planned}")
        self.bar.setMaximum(planned)
        self.bar.setValue(done)
        self.undo.setEnabled(can_undo)
        self.finish.setEnabled(done > 0)

    def present(self, waves: Sequence[Wave], device: str) -> None:
        self._waves, self._device = waves, device
        self.play([0, 1])

    def clear(self) -> None:
        self._waves = ()
        for disc in self.discs:
            disc.heard = False
        self.stop()

    def stop(self) -> None:
        self.play([])

    def play(self, sides: list[int]) -> None:
        self._queue, self._playing = [], None
        self._frames.stop()
        self.speaker.stop()
        if sides and self._waves:
            try:
                self._playing = self.speaker.play(self._waves[sides[0]], self._device)
            except LivegrooveError as error:
                self.failed.emit(str(error))
            else:
                self._queue = sides
                self._frames.start(FRAME_MS)
                self.failed.emit("")
        self.frame()

    def frame(self) -> None:
        playing = self._playing
        for side, disc in enumerate(self.discs):
            disc.progress = None
            if playing and side == self._queue[0]:
                disc.progress = playing.progress
                disc.heard |= playing.played_s >= ENOUGH_S or playing.progress >= 1
            disc.setEnabled(bool(self._waves))
            disc.update()
        for button in self.answers.values():
            button.setEnabled(all(disc.heard for disc in self.discs))
        if playing and playing.progress >= 1:
            self.play(self._queue[1:])
