"""Grooves as a PNG: a dot for each hit where it really falls, as large as it is loud."""

import io
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from livegroove.files.silence import bar_of
from livegroove.files.text_grid import ROWS, drum_label
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.grid import strokes
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT

Colour = tuple[int, int, int]

_PAGE, _PANEL, _SHADED = (16, 18, 24), (25, 28, 37), (30, 34, 45)
_STEP_LINE, _BEAT_LINE, _BAR_LINE = (43, 48, 62), (64, 71, 90), (112, 121, 146)
_TEXT, _FAINT_TEXT = (232, 235, 243), (143, 151, 173)
_COLOURS: dict[Drum, Colour] = {
    Drum.CRASH: (240, 140, 220),
    Drum.RIDE: (175, 150, 255),
    Drum.OPEN_HAT: (110, 180, 255),
    Drum.CLOSED_HAT: (80, 215, 225),
    Drum.HIGH_TOM: (190, 230, 110),
    Drum.MID_TOM: (140, 220, 125),
    Drum.LOW_TOM: (90, 205, 150),
    Drum.SNARE: (255, 200, 87),
    Drum.KICK: (255, 112, 102),
}
_RINGS = {Piece.CROSS_STICK, Piece.PEDAL_HAT, Piece.RIDE_BELL}

# In pixels of the finished picture, which is drawn larger and reduced, to smooth its edges.
_WIDTH, _MARGIN, _LABELS, _PADDING = 1600, 32, 112, 26
_ROW, _HEADING, _UNDER, _GAP, _FOOT = 56, 44, 12, 20, 36
_OVERSAMPLING = 2


def picture(grooves: Mapping[str, Groove], bars: range) -> bytes:
    """These bars, counted from 0, of each titled groove, one above another on the last's grid."""
    grid = list(grooves.values())[-1]
    lines = grid.bar_lines_beats.tolist()
    shown = [g.hits.between(lines[bars.start], lines[bars.stop]) for g in grooves.values()]
    played = {drum for hits in shown for drum in hits.drum.tolist()} or {Drum.KICK}
    rows = [drum for drum in ROWS if drum in played]
    systems = list(_systems(lines, bars, 8 if len(bars) <= 4 else 16))
    widest_beats = max(lines[system.stop] - lines[system.start] for system in systems)

    panel_height = _HEADING + len(rows) * _ROW + _UNDER + _GAP
    height = _MARGIN + len(systems) * len(grooves) * panel_height + _FOOT
    canvas = _Canvas(height, (_WIDTH - 2 * _MARGIN - _LABELS - _PADDING) / widest_beats)
    top = _MARGIN - _GAP / 2
    for system in systems:
        for title, groove in grooves.items():
            canvas.panel(top + _HEADING, grid, system, rows, title)
            hits = groove.hits.between(lines[system.start], lines[system.stop])
            bpm = np.array([grid.bars[bar].bpm for bar in bar_of(hits, grid)])
            canvas.hits(top + _HEADING, hits.shifted(-lines[system.start]), bpm, rows)
            top += panel_height
    caption = "Size is loudness."
    if canvas.has_room_for_figures:
        caption += " Figures are milliseconds early (-) or late (+)."
    if any(hit.piece in _RINGS for hits in shown for hit in hits):
        caption += " A ring is a cross-stick, a pedal hi-hat or a ride's bell."
    canvas.text(_WIDTH - _MARGIN, height - _FOOT + 6, caption, 15, _FAINT_TEXT, "rm")
    return canvas.png()


class _Canvas:
    def __init__(self, height: int, beat_width: float) -> None:
        self._image = Image.new("RGB", (_WIDTH * _OVERSAMPLING, height * _OVERSAMPLING), _PAGE)
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        self._beat_width = beat_width

    def panel(self, top: float, grid: Groove, bars: range, rows: list[Drum], title: str) -> None:
        """The labels, and lines for bars, pulses and sixteenths."""
        lines, bottom = grid.bar_lines_steps.tolist(), top + len(rows) * _ROW + _UNDER

        def x(step: int) -> float:
            return self._x((step - lines[bars.start]) / STEPS_PER_BEAT)

        right = x(lines[bars.stop])
        self._draw.rounded_rectangle(
            _big(x(lines[bars.start]) - _PADDING, top, right, bottom), 20, _PANEL
        )
        for index in bars:
            bar, start, end = grid.bars[index], lines[index], lines[index + 1]
            pulse = 6 if bar.meter.compound else STEPS_PER_BEAT
            for step in range(start + pulse, end, 2 * pulse):
                box = _big(x(step), top, x(min(step + pulse, end)), bottom)
                self._draw.rounded_rectangle(
                    box, 20, _SHADED, corners=_corners(step + pulse >= lines[bars.stop])
                )
            for step in range(start, end):
                colour = _STEP_LINE if (step - start) % pulse else _BEAT_LINE
                line = _big(x(step), top - 24 * (step == start), x(step), bottom)
                self._draw.line(line, _BAR_LINE if step == start else colour, _OVERSAMPLING)
            self.text(x(start) + 8, top - 15, f"{index + 1}", 15, _TEXT, "lm")
            before = grid.bars[index - 1] if index > bars.start else None
            marks = [
                *([f"{bar.meter}"] if not before or bar.meter != before.meter else []),
                *([f"{bar.bpm:.0f} BPM"] if not before or abs(bar.bpm - before.bpm) >= 1 else []),
            ]
            if x(end) - x(start) > 150:
                self.text(x(start) + 50, top - 15, "   ".join(marks), 14, _FAINT_TEXT, "lm")
        self.text(_MARGIN, top - 16, title, 24, _TEXT, "lm")
        for row, drum in enumerate(rows):
            self.text(_MARGIN, top + (row + 0.5) * _ROW, drum_label(drum), 18, _COLOURS[drum], "lm")

    def hits(self, top: float, hits: Hits, bpm: Floats, rows: list[Drum]) -> None:
        """Hits whose beats count from the panel's start, each with its tempo."""
        step_width = self._beat_width / STEPS_PER_BEAT
        largest = min(0.33 * _ROW, 0.62 * step_width)
        written_beats = hits.step / STEPS_PER_BEAT
        late_ms = np.rint((hits.beat - written_beats) * 60_000 / bpm)
        main_stroke = strokes(hits, -hits.velocity) == 0
        for i in np.argsort(-hits.velocity, kind="stable"):
            piece, loudness = Piece(hits.piece[i]), hits.velocity[i] / 127
            x, y = self._x(hits.beat[i]), top + (rows.index(piece.drum) + 0.5) * _ROW
            radius = max(largest * (0.16 + 0.84 * loudness), 2)
            colour = _mixed(_PANEL, _COLOURS[piece.drum], 0.6 + 0.4 * loudness)
            self._dot(x, y, radius + 1.5, _PANEL)  # an edge, to tell the strokes of a flam apart
            if main_stroke[i] and late_ms[i]:
                self._draw.line(_big(self._x(written_beats[i]), y, x, y), colour, 2 * _OVERSAMPLING)
                if self.has_room_for_figures:
                    self._figure(x, y + radius + 9, f"{late_ms[i]:+.0f}")
            self._dot(x, y, radius, colour)
            if piece in _RINGS:
                self._dot(x, y, radius * 0.58, _PANEL)

    @property
    def has_room_for_figures(self) -> bool:
        return self._beat_width / STEPS_PER_BEAT >= 36

    def text(self, x: float, y: float, text: str, size: int, colour: Colour, anchor: str) -> None:
        self._draw.text((x * _OVERSAMPLING, y * _OVERSAMPLING), text, colour, _font(size), anchor)

    def png(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(_OVERSAMPLING).save(out, "PNG")
        return out.getvalue()

    def _x(self, beat: float) -> float:
        return _MARGIN + _LABELS + _PADDING + beat * self._beat_width

    def _figure(self, x: float, y: float, text: str) -> None:
        """With an outline, so that no line of the grid runs through it."""
        at = x * _OVERSAMPLING, y * _OVERSAMPLING
        self._draw.text(at, text, _FAINT_TEXT, _font(13), "mm", stroke_width=5, stroke_fill=_PANEL)

    def _dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self._draw.ellipse(_big(x - radius, y - radius, x + radius, y + radius), colour)


def _systems(lines: list[float], bars: range, most_beats: float) -> Iterator[range]:
    """The bars of each line: as many as fit, and at least one."""
    start = bars.start
    for bar in bars[1:]:
        if lines[bar + 1] - lines[start] > most_beats:
            yield range(start, bar)
            start = bar
    yield range(start, bars.stop)


def _corners(at_the_end: bool) -> tuple[bool, bool, bool, bool]:
    return False, at_the_end, at_the_end, False


def _big(*coordinates: float) -> list[int]:
    return [round(value * _OVERSAMPLING) for value in coordinates]


def _mixed(under: Colour, over: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(under, over, strict=True))
    return red, green, blue


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _OVERSAMPLING)
