"""The groove, a lane to a drum, with its playhead. A frame repaints only what has changed."""

from bisect import bisect_left

from PyQt6.QtCore import QPointF, QRect, QRectF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QPen, QPixmap, QRegion
from PyQt6.QtWidgets import QSizePolicy, QWidget

from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Region
from livegroove.rhythm.hits import Hit
from livegroove.window import drawing, theme
from livegroove.window.drawing import DRUM_OF, LEAD_PX, REACH_PX, RULER_PX, Scale
from livegroove.window.page import BLANK_PAGE, Look, Mark, Page

SPARK_BEATS = 0.4


class GrooveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, RULER_PX + 22 * len(theme.LANES))
        self.page = BLANK_PAGE
        self.playhead_beat: float | None = None
        self.silent: frozenset[Drum] = frozenset()
        self.invitation = ""  # shown while there are no hits
        self.selection: Region | None = None
        self.picked: Hit | None = None
        self._grid: tuple[object, QPixmap] = (None, QPixmap())

    @property
    def scale(self) -> Scale:
        page, ratio = self.page, self.devicePixelRatioF()
        return Scale(page.start_beat, page.end_beat, self.width(), self.height(), ratio)

    def show_page(self, page: Page) -> None:
        old, self.page = self.page, page
        if page is old:
            return
        if page.ruling != old.ruling or not (page.marks and old.marks):
            self.update()
            return
        if page.numbers != old.numbers:
            self.update(QRect(0, 0, self.width(), RULER_PX))
        scale = self.scale
        for mark in set(page.marks).symmetric_difference(old.marks):
            self.update(scale.reach(mark))

    def show_playhead(self, beat: float | None) -> None:
        old, self.playhead_beat = self.playhead_beat, beat
        if beat is None or old is None or not 0 <= beat - old < 4:
            if beat != old:
                self.update()
        elif beat != old:
            scale = self.scale
            self.update(
                QRect(
                    int(scale.x(old)) - 6, 0, int(scale.x(beat) - scale.x(old)) + 14, self.height()
                )
            )
            for mark in self.marks_between(old - SPARK_BEATS, beat + 1e-9):
                self.update(scale.reach(mark))

    def show_state(self, silent: frozenset[Drum], invitation: str) -> None:
        if (silent, invitation) != (self.silent, self.invitation):
            self.silent, self.invitation = silent, invitation
            self.update()

    def marks_between(self, start_beat: float, end_beat: float) -> tuple[Mark, ...]:
        marks = self.page.marks
        start, end = (
            bisect_left(marks, beat, key=lambda mark: mark.hit.beat)
            for beat in (start_beat, end_beat)
        )
        return marks[start:end]

    def paintEvent(self, event: QPaintEvent | None) -> None:
        scale, area = self.scale, event.region() if event else QRegion(self.rect())
        now_beat, box = self.playhead_beat, area.boundingRect()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._grid_image(scale))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            drawing.draw_numbers(painter, self.page, scale)
            self._draw_selection(painter, scale)
            start, end = scale.beat(box.left() - REACH_PX), scale.beat(box.right() + LEAD_PX)
            whole = box == self.rect() and area.rectCount() == 1
            for mark in self.marks_between(start, end):
                if not (whole or area.intersects(scale.reach(mark))):
                    continue
                look, dim = mark.look_at(now_beat), DRUM_OF[mark.hit.piece] in self.silent
                drawing.draw_hit(painter, mark.hit, look, scale, dim)
                if now_beat is not None and look is Look.PLAYED and not dim:
                    age = (now_beat - mark.hit.beat) / SPARK_BEATS
                    if 0 <= age < 1:
                        drawing.draw_spark(painter, mark.hit, 1 - age, scale)
            if self.picked:
                drawing.draw_spark(painter, self.picked, 1.0, scale)
            if now_beat is not None:
                drawing.draw_playhead(painter, scale.x(now_beat), self.height())
            if not self.page.marks and self.selection is None:
                self._draw_invitation(painter)

    def _grid_image(self, scale: Scale) -> QPixmap:
        key, ratio = (self.page.ruling, scale), scale.ratio
        if key != self._grid[0]:
            image = QPixmap(self.size() * ratio)
            image.setDevicePixelRatio(ratio)
            image.fill(theme.colour(theme.PANEL))
            with QPainter(image) as painter:
                drawing.draw_grid(painter, self.page, scale)
            self._grid = key, image
        return self._grid[1]

    def _draw_selection(self, painter: QPainter, scale: Scale) -> None:
        if self.selection:
            painter.setPen(QPen(theme.colour(theme.ACCENT, 0.8), 1))
            painter.setBrush(theme.colour(theme.ACCENT, 0.08))
            painter.drawRoundedRect(scale.box(self.selection), 5, 5)

    def _draw_invitation(self, painter: QPainter) -> None:
        if not self.invitation:
            return
        painter.setOpacity(1.0)
        painter.setFont(theme.font(17))
        card = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(self.invitation) + 56, 56)
        card.moveCenter(QPointF(self.width() / 2, (self.height() + RULER_PX) / 2))
        painter.setPen(QPen(theme.colour(theme.HOVER), 1))
        painter.setBrush(theme.colour(theme.PANEL))
        painter.drawRoundedRect(card, 12, 12)
        painter.setPen(theme.colour(theme.TEXT))
        painter.drawText(card, Qt.AlignmentFlag.AlignCenter, self.invitation)
