"""The listening test's results: each win rate as a dot, on a bar that spans its interval."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QGridLayout, QScrollArea, QWidget

from livegroove.api.words import counted
from livegroove.listening.survey import Survey
from livegroove.listening.tally import HEADINGS, Score, tally
from livegroove.window import theme
from livegroove.window.parts import STRETCH, Button, Label, caption, column, panel, row

READING = (
    "The dot is how often the first was chosen, of the pairs where you chose. The bar is its 95% "
    "interval, and the middle line is chance. A sign test under 0.05 is a clear preference."
)
PLOT_COLUMN = 1


class Interval(QWidget):
    def __init__(self, score: Score) -> None:
        super().__init__()
        self.score = score
        self.setMinimumSize(160, 34)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        def at(rate: float, down_px: float = 0) -> QPointF:
            return QPointF(8 + rate * (self.width() - 16), self.height() / 2 + down_px)

        score, round_cap = self.score, Qt.PenCapStyle.RoundCap
        ink = theme.ACCENT if score.clear else theme.MUTED
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour(theme.WELL), 12, cap=round_cap))
            painter.drawLine(at(0), at(1))
            painter.setPen(QPen(theme.colour(ink, 0.4), 12, cap=Qt.PenCapStyle.FlatCap))
            painter.drawLine(at(score.low), at(score.high))
            painter.setPen(QPen(theme.colour(theme.FAINT), 1))
            painter.drawLine(at(0.5, -self.height()), at(0.5, self.height()))
            if score.rate is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(theme.ACCENT if score.clear else theme.TEXT))
                painter.drawEllipse(at(score.rate), 7, 7)


class ResultsPage(QWidget):
    def __init__(self, more_pairs: int, more: Callable[[], None], back: Callable[[], None]) -> None:
        super().__init__()
        self.verdict, self.about, reading = Label(), Label("", "hint"), Label(READING, "hint")
        self.verdict.setFont(theme.font(20, bold=True, spacing_px=-0.3))
        for label in (self.verdict, reading):
            label.setWordWrap(True)
        self.table = QScrollArea()
        self.table.setWidgetResizable(True)
        self.saved = Label("", "hint", elide=True)
        self.saved.setFont(theme.font(11))
        tip = "Adds to these results, for you or for the next listener."
        self.more = Button(f"{more_pairs} more pairs", tip, more)
        self.done = Button("Done", "Goes back to the sources.", back, look="primary")
        foot = row(self.saved, self.more, self.done)
        foot.setStretchFactor(self.saved, 1)
        head = column(self.verdict, self.about, spacing=4)
        self.setLayout(
            column(panel(column(head, self.table, reading, foot, spacing=14, margin=16)))
        )

    def present(self, survey: Survey, path: Path) -> None:
        found = tally((source.name for source in survey.sources), survey.answers)
        self.verdict.setText(found.verdict)
        self.about.setText(f"{counted(len(survey.answers), 'pair')}, heard blind.")
        self.saved.setText(f"Saved as {path}")
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 8, 0)
        grid.setHorizontalSpacing(18)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(PLOT_COLUMN, 2)

        def add(name: QWidget, plot: QWidget, *figures: QWidget) -> None:
            line = grid.rowCount()
            grid.addWidget(name, line, 0)
            grid.addWidget(plot, line, PLOT_COLUMN)
            for place, figure in enumerate(figures, PLOT_COLUMN + 1):
                grid.addWidget(figure, line, place, Qt.AlignmentFlag.AlignRight)
            grid.setRowMinimumHeight(line, 34)

        for title, scores in found.tables.items():
            headings = HEADINGS if scores is found.meetings else HEADINGS[:-1]
            add(caption(title), QWidget(), *map(caption, headings))
            for score in scores:
                add(Label(score.title, elide=True), Interval(score), *map(Label, score.figures))
        table = panel(column(grid, STRETCH), "")
        self.table.setWidget(table)
        table.setAutoFillBackground(False)
