"""The groove view, under the mouse and the arrow keys."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PyQt6.QtWidgets import QApplication

from livegroove.rhythm.drums import ALL_DRUMS, Piece
from livegroove.rhythm.groove import Region
from livegroove.rhythm.hits import Hit
from livegroove.rhythm.meter import STEPS_PER_BEAT
from livegroove.window import theme
from livegroove.window.drawing import LANE_OF, RULER_PX, half_height_px
from livegroove.window.edits import plain_piece
from livegroove.window.groove_view import GrooveView
from livegroove.window.page import YOURS
from livegroove.window.parts import describe

GRAB_PX = 4
STEP_BEATS = 1 / STEPS_PER_BEAT
VELOCITY_PER_NOTCH = 6
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0)}
ARROWS |= {Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class GrooveEditor(GrooveView):
    selected = pyqtSignal(object)  # a Region, or None
    hit_added = pyqtSignal(float, object)  # beat, drum

    def __init__(self, replace_hit: Callable[[Hit, Hit | None], Hit | None]) -> None:
        """`replace_hit` changes or deletes a hit, and returns what then stands in its place."""
        super().__init__()
        tip = "Drag over beats and drums to rewrite them. Double-click to add or delete a hit."
        describe(self, "Groove", tip)
        self.setToolTip("")  # it would cover the music
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.replace_hit = replace_hit
        self._anchor: QPointF | None = None  # where the button went down
        self._grabbed: Hit | None = None
        self.dragging = False

    @property
    def in_use(self) -> bool:
        return bool(self.selection or self._anchor is not None)

    def select(self, region: Region | None) -> None:
        self.picked = None
        self.update()
        if region != self.selection:
            self.selection = region
            self.selected.emit(region)

    def select_all(self) -> None:
        self.select(Region(0.0, self.page.groove.length_beats))

    def hit_at(self, point: QPointF) -> Hit | None:
        scale = self.scale
        near = self.marks_between(scale.beat(point.x() - GRAB_PX), scale.beat(point.x() + GRAB_PX))
        hits = [
            hit
            for hit, look, _ in near
            if look not in YOURS
            and abs(scale.y(hit.piece.drum) - point.y())
            <= half_height_px(hit.velocity, scale.lane_px) + GRAB_PX
        ]
        return min(hits, key=lambda hit: abs(scale.x(hit.beat) - point.x()), default=None)

    def change_picked(self, new: Hit | None) -> None:
        if old := self._grabbed or self.picked:
            self.picked = self.replace_hit(old, new)
            self.update()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            self.select(None)
            self._anchor = event.position()
            self.picked = self._grabbed = self.hit_at(self._anchor) if self.page.looped else None

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if not event:
            return
        point = event.position()
        if self._anchor is None:
            movable = self.page.looped and self.hit_at(point)
            self.setCursor(Qt.CursorShape.SizeAllCursor if movable else Qt.CursorShape.CrossCursor)
            return
        fine = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        travel = point - self._anchor
        self.dragging |= travel.manhattanLength() >= QApplication.startDragDistance() / 2
        if self.dragging and self._grabbed:
            by_beats = travel.x() / self.scale.beat_px
            by_beats = by_beats if fine else round(by_beats / STEP_BEATS) * STEP_BEATS
            self.picked = _moved(self._grabbed, by_beats, self.scale.lane(point.y()))
            self.update()
        elif self.dragging:
            self.select(self._region(self._anchor, point, STEP_BEATS if fine else 1.0))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._grabbed and self.picked != self._grabbed:
            self.change_picked(self.picked)
        self._anchor, self._grabbed, self.dragging = None, None, False
        self.selected.emit(self.selection)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if not event or event.position().y() < RULER_PX:
            return
        point, scale = event.position(), self.scale
        self.picked = self.hit_at(point)
        if self.picked:
            self.change_picked(None)
        else:
            self.hit_added.emit(scale.beat(point.x()), theme.LANES[scale.lane(point.y())])

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event and self.picked and self._anchor is None:
            louder = round(VELOCITY_PER_NOTCH * event.angleDelta().y() / 120)
            self.change_picked(self.picked._replace(velocity=self.picked.velocity + louder))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if not event or event.key() not in ARROWS or self._anchor is not None:
            super().keyPressEvent(event)
            return
        right, down = ARROWS[Qt.Key(event.key())]
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.picked:
            by_beats = right * STEP_BEATS / (8 if shift else 1)
            hit = _moved(self.picked, by_beats, LANE_OF[self.picked.piece.drum])
            self.change_picked(hit._replace(velocity=hit.velocity - down * VELOCITY_PER_NOTCH))
        else:
            self.select(self._stepped(right, down, shift))

    def _region(self, one: QPointF, other: QPointF, snap_beats: float) -> Region:
        """The beats and lanes that a drag touches. From the ruler, it takes every drum."""
        scale, lines = self.scale, self.page.groove.bar_lines_beats
        bars = range(self.page.first_bar, self.page.end_bar)
        edges = np.concatenate(
            [*(np.arange(lines[bar], lines[bar + 1], snap_beats) for bar in bars), [scale.end_beat]]
        )
        beats = sorted(scale.beat(point.x()) + STEP_BEATS / 2 for point in (one, other))
        first, last = np.clip(np.searchsorted(edges, beats, "right") - 1, 0, len(edges) - 2)
        top, bottom = sorted(scale.lane(point.y()) for point in (one, other))
        drums = ALL_DRUMS if one.y() < RULER_PX else frozenset(theme.LANES[top : bottom + 1])
        return Region(float(edges[first]), float(edges[last + 1]), drums)

    def _stepped(self, right: int, down: int, stretch: bool) -> Region:
        """The selection moved by a beat or a lane, or with its far edge moved."""
        region, page = self.selection, self.page
        if region is None:
            return Region(page.start_beat, min(page.start_beat + 1, page.end_beat))
        lanes = [LANE_OF[drum] for drum in region.drums]
        top, bottom = min(lanes) + (0 if stretch else down), max(lanes) + down
        start, end = region.start_beat + (0 if stretch else right), region.end_beat + right
        drums = frozenset(theme.LANES[max(top, 0) : bottom + 1])
        if not drums or not page.start_beat <= start < end <= max(page.end_beat, region.end_beat):
            return region
        return replace(region, start_beat=start, end_beat=end, drums=drums)


def _moved(hit: Hit, by_beats: float, lane: int) -> Hit:
    drum = theme.LANES[lane]
    piece = hit.piece if drum == hit.piece.drum else Piece(plain_piece(drum))
    return Hit(hit.beat + by_beats, piece, hit.velocity)
