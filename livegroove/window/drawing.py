"""How bars and hits are drawn."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import pairwise

from PyQt6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PyQt6.QtGui import QBrush, QLinearGradient, QPainter, QPainterPath, QPen, QPixmap, QTransform

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hit
from livegroove.rhythm.meter import STEPS_PER_BEAT
from livegroove.window import theme
from livegroove.window.page import YOURS, Look, Mark, Page

RULER_PX = 30
MARGIN_PX = 12  # room for a downbeat that comes early
LEAD_PX, REACH_PX = 17, 47  # no hit's picture reaches further than these before and after it
LANE_OF = {drum: lane for lane, drum in enumerate(theme.LANES)}
DRUM_OF = {piece: piece.drum for piece in Piece}  # quicker than asking, for each hit painted
TAIL_PX = dict.fromkeys(Drum, 14)
TAIL_PX |= {Drum.CRASH: 45, Drum.OPEN_HAT: 27, Drum.RIDE: 18, Drum.CLOSED_HAT: 9}
OPACITY = {Look.COMING: 0.9, Look.EARLIER: 0.42}
# Not struck on the head or bow, so drawn as a diamond.
DIAMONDS = {Piece.CROSS_STICK, Piece.PEDAL_HAT, Piece.RIDE_BELL}


@dataclass(frozen=True)
class Scale:
    """Where beats and drums fall on a widget."""

    start_beat: float
    end_beat: float
    width_px: int
    height_px: int
    ratio: float = 1.0  # of the screen's dots to pixels

    @cached_property
    def beat_px(self) -> float:
        return (self.width_px - 2 * MARGIN_PX) / (self.end_beat - self.start_beat)

    @cached_property
    def lane_px(self) -> float:
        return (self.height_px - RULER_PX) / len(theme.LANES)

    def x(self, beat: float) -> float:
        return MARGIN_PX + (beat - self.start_beat) * self.beat_px

    def y(self, drum: Drum) -> float:
        return RULER_PX + (LANE_OF[drum] + 0.5) * self.lane_px

    def beat(self, x: float) -> float:
        return self.start_beat + (x - MARGIN_PX) / self.beat_px

    def lane(self, y: float) -> int:
        return min(max(int((y - RULER_PX) // self.lane_px), 0), len(theme.LANES) - 1)

    def reach(self, mark: Mark) -> QRect:
        """All that a mark may paint."""
        drum = DRUM_OF[mark.hit.piece]
        before, after = (8, TAIL_PX[drum] + 2) if mark.look not in YOURS else (LEAD_PX, LEAD_PX)
        middle = RULER_PX if mark.look is Look.TAPPED else self.y(drum)
        left, top = int(self.x(mark.hit.beat)) - before, int(middle - self.lane_px / 2) - 1
        return QRect(left, top, before + after, int(self.lane_px) + 3)

    def box(self, region: Region) -> QRectF:
        """Around the region's hits, which may fall half a sixteenth before its beats."""
        rows = [self.y(drum) for drum in region.drums]
        early_beats, half_px = 0.5 / STEPS_PER_BEAT, self.lane_px / 2
        return QRectF(
            QPointF(max(self.x(region.start_beat - early_beats), 1), min(rows) - half_px),
            QPointF(self.x(region.end_beat - early_beats), max(rows) + half_px - 1),
        )


def draw_grid(painter: QPainter, page: Page, scale: Scale) -> None:
    width, bottom = scale.width_px, scale.height_px
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(theme.WELL))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.drawRoundedRect(QRectF(0, RULER_PX, width, bottom - RULER_PX), 7, 7)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for drum in theme.LANES[1::2]:
        band = QRectF(0, scale.y(drum) - scale.lane_px / 2, width, scale.lane_px)
        painter.fillRect(band, theme.colour(theme.TEXT, 0.018))

    for drum, ink in theme.DRUM_COLOURS.items():
        line = QRectF(MARGIN_PX, scale.y(drum) - 0.5, width - 2 * MARGIN_PX, 1)
        painter.fillRect(line, theme.colour(ink, 0.07))

    shown = page.groove.bars[page.first_bar : page.end_bar]
    lines = page.groove.bar_lines_beats[page.first_bar : page.end_bar + 1].tolist()
    for bar, (start, end) in zip(shown, pairwise(lines), strict=True):
        pulse_steps = 6 if bar.meter.compound else 16 // max(bar.meter.denominator, 4)
        for step in range(round((end - start) * STEPS_PER_BEAT)):
            on_pulse = step % pulse_steps == 0
            if on_pulse or scale.beat_px > 8 * STEPS_PER_BEAT:
                x = scale.x(start + step / STEPS_PER_BEAT)
                strength = 0.22 if step == 0 else 0.09 if on_pulse else 0.03
                top = RULER_PX - 18 if step == 0 else RULER_PX - 4 if on_pulse else RULER_PX
                painter.setPen(QPen(theme.colour(theme.TEXT, strength), 1))
                painter.drawLine(QLineF(x, top, x, bottom))
    painter.setPen(QPen(theme.colour(theme.TEXT, 0.22), 1))
    painter.drawLine(QLineF(scale.x(lines[-1]), RULER_PX - 18, scale.x(lines[-1]), bottom))


def draw_numbers(painter: QPainter, page: Page, scale: Scale) -> None:
    painter.setFont(theme.font(11))
    painter.setPen(theme.colour(theme.MUTED))
    bars = page.groove.bars
    for index, number in enumerate(page.numbers, page.first_bar):
        label = str(number) if number > 0 else "Count-in"
        if index and bars[index].meter != bars[index - 1].meter:
            label += f"   {bars[index].meter}"
        x = scale.x(float(page.groove.bar_lines_beats[index]))
        painter.drawText(QPointF(x + 6, RULER_PX - 8), label)


def half_height_px(velocity: int, lane_px: float) -> float:
    return 2.0 + (min(lane_px, 56) / 2 - 5) * velocity / 127


def draw_hit(painter: QPainter, hit: Hit, look: Look, scale: Scale, dim: bool = False) -> None:
    """A stroke at the hit's own time, as tall as it is loud, with a tail as it rings."""
    drum = DRUM_OF[hit.piece]
    half_px = round(2 * half_height_px(hit.velocity, scale.lane_px)) / 2
    thick_px = 5.0 if scale.beat_px > 90 else 4.0 if scale.beat_px > 40 else 3.0
    x, y, ratio = scale.x(hit.beat), scale.y(drum), scale.ratio
    if look is Look.TAPPED:  # no drum, so it has no lane
        look, half_px, y = Look.HEARD, half_px / 5, RULER_PX - 4
    # Hits fall on half pixels, which a plain screen shows by smoothing.
    dot, part = divmod(round(2 * x * ratio) / 2 if ratio < 2 else round(x * ratio), 1)
    image, left, top = _stamp((drum, hit.piece in DIAMONDS, look, half_px, thick_px), ratio, part)
    painter.setOpacity(OPACITY.get(look, 1.0) * (0.25 if dim and look is not Look.HEARD else 1.0))
    painter.drawPixmap(QPointF((dot + left) / ratio, (round(y * ratio) + top) / ratio), image)


@lru_cache(maxsize=2048)
def _stamp(
    shape: tuple[Drum, bool, Look, float, float], ratio: float, part: float
) -> tuple[QPixmap, int, int]:
    """A hit's picture in the screen's own dots, and where its corner lies from the hit."""
    paths = picture(*shape)
    place = QTransform(ratio, 0, 0, ratio, part, 0)
    box = reduce(QRect.united, (place.mapRect(p.boundingRect()).toAlignedRect() for p, _ in paths))
    image = QPixmap(box.size())
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-box.topLeft())
        painter.setTransform(place, combine=True)
        for path, brush in paths:
            painter.fillPath(path, brush)
    image.setDevicePixelRatio(ratio)
    return image, box.left(), box.top()


def picture(
    drum: Drum, diamond: bool, look: Look, half_px: float, thick_px: float
) -> list[tuple[QPainterPath, QBrush]]:
    ink = theme.DRUM_COLOURS[drum]
    if look is Look.HEARD:
        ring, radius = QPainterPath(), 2.5 + 0.45 * half_px
        ring.addEllipse(QPointF(), radius, radius)
        ring.addEllipse(QPointF(), radius - 1.5, radius - 1.5)
        return [(ring, QBrush(theme.colour(theme.TEXT)))]
    stroke = _stroke(diamond, half_px, thick_px / 2)
    if look is Look.COMING:
        outline = _stroke(diamond, half_px + 0.3, thick_px / 2 + 0.6)
        outline.addPath(_stroke(diamond, half_px - 0.8, thick_px / 2 - 0.5))
        return [(outline, QBrush(theme.colour(ink)))]
    tail_px = TAIL_PX[drum] * thick_px / 5
    tail = QPainterPath(QPointF(0, 1 - half_px))
    tail.quadTo(tail_px / 4, -half_px / 6, tail_px, 0)
    tail.quadTo(tail_px / 4, half_px / 6, 0, half_px - 1)
    fade = QLinearGradient(0, 0, tail_px, 0)
    fade.setColorAt(0, theme.colour(ink, 0.42))
    fade.setColorAt(1, theme.colour(ink, 0.10))
    return [(tail, QBrush(fade)), (stroke, QBrush(theme.colour(ink)))]


def _stroke(diamond: bool, half_px: float, radius_px: float) -> QPainterPath:
    path = QPainterPath()
    if diamond:
        tall, wide = 0.6 * half_px + 1.5, 1.7 * radius_px
        path.moveTo(0, -tall)
        for x, y in ((wide, 0.0), (0.0, tall), (-wide, 0.0), (0.0, -tall)):
            path.lineTo(x, y)
    else:
        box = QRectF(-radius_px, -half_px, 2 * radius_px, 2 * half_px)
        path.addRoundedRect(box, radius_px, radius_px)
    return path


def draw_spark(painter: QPainter, hit: Hit, strength: float, scale: Scale) -> None:
    """Light up a hit, from 0 to 1, as it sounds."""
    drum = hit.piece.drum
    half_px = half_height_px(hit.velocity, scale.lane_px)
    x, y = scale.x(hit.beat), scale.y(drum)
    painter.setOpacity(strength)
    painter.setPen(Qt.PenStyle.NoPen)
    for ink, opacity, grow_px in ((theme.DRUM_COLOURS[drum], 0.3, 3.5), (theme.TEXT, 0.9, 0.0)):
        painter.setBrush(theme.colour(ink, opacity))
        box = QRectF(x - 2, y - half_px, 4, 2 * half_px)
        box.adjust(-grow_px, -grow_px, grow_px, grow_px)
        painter.drawRoundedRect(box, 2 + grow_px, 2 + grow_px)


def draw_playhead(painter: QPainter, x: float, bottom: float) -> None:
    painter.setOpacity(1.0)
    painter.fillRect(QRectF(x - 0.75, RULER_PX - 2, 1.5, bottom), theme.colour(theme.TEXT, 0.9))
    tip = QPainterPath(QPointF(x, RULER_PX))
    tip.lineTo(x - 5, RULER_PX - 7)
    tip.lineTo(x + 5, RULER_PX - 7)
    painter.fillPath(tip, theme.colour(theme.TEXT))


def thumbnail(groove: Groove, width_px: int, height_px: int, ratio: float) -> QPixmap:
    """The first four bars at most, as dots."""
    start = groove.excerpt(0, min(len(groove.bars), 4))
    image = QPixmap(round(width_px * ratio), round(height_px * ratio))
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    lane_px = (height_px - 6) / len(theme.LANES)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.WELL))
        painter.drawRoundedRect(QRectF(0, 0, width_px, height_px), 4, 4)
        for beat, piece, velocity in start.hits:
            x = 4 + (width_px - 8) * beat / start.length_beats
            dot = QRectF(x, 3 + LANE_OF[piece.drum] * lane_px, 1.0, lane_px - 0.4)
            ink = theme.colour(theme.DRUM_COLOURS[piece.drum], 0.35 + 0.65 * velocity / 127)
            painter.fillRect(dot, ink)
    return image
