"""Training examples: stretches of performances, bent a little, with something rubbed out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from livegroove.drummer.cells import (
    DRUMS,
    HIT,
    OFFSET,
    RHYTHM_ROW,
    STROKES,
    VELOCITY,
    to_marks,
    to_sheet,
)
from livegroove.drummer.model import NO_STYLE
from livegroove.drummer.places import Places, places, pulse_steps
from livegroove.rhythm.hits import Flags, Floats, Ints
from livegroove.rhythm.meter import STEPS_PER_BEAT, Meter
from livegroove.trainer.dataset import Performance
from livegroove.trainer.masks import bend, rhythm, what_is_known
from livegroove.trainer.sources import Source, sources

USUAL_ODD_METERS = ("3/4", "6/8", "7/8") * 2 + ("6/8",)  # as often as each is drawn
ODD_METERS = [
    Meter.parse(m) for m in (*USUAL_ODD_METERS, "12/8", "5/4", "2/4", "5/8", "9/8", "7/4")
]
# Play the given hits; write them all; write some drums; drumify exactly, or loosely; decode
TASKS = ("humanize", "write", "drums", "tap", "follow", "latent")


@dataclass(frozen=True)
class Batch:
    """Examples that share their metre and the place of their window."""

    places: Places
    sheet: Floats  # (batch, sheet, rows, marks)
    played: Floats  # (batch, sheet + 1, drums, marks): the sheet with the window revealed
    cells: Floats  # (batch, window, drums, strokes, 4)
    asked: Flags  # (batch, window, drums, 4)
    bpm: Floats  # (batch,)
    fill: Floats  # (batch, window)
    blur: Floats  # (batch,): 1 where there is no latent
    style: Ints
    true_style: Ints
    character: Ints  # -1 for none


class Examples:
    def __init__(self, performances: Sequence[Performance]) -> None:
        self.sources = sources(performances)
        self.odds = {meter: self._odds(meter) for meter in (Meter(), *ODD_METERS)}
        steps = [source.cells.reshape(-1, DRUMS, STROKES, 4) for source in self.sources]
        whole = [cells[: len(cells) // STEPS_PER_BEAT * STEPS_PER_BEAT] for cells in steps]
        self._beats = np.concatenate(whole).reshape(-1, STEPS_PER_BEAT, DRUMS, STROKES, 4)
        # Cumulative odds, which favour the beats that have rolls
        self._busy = np.cumsum(1 + self._beats[..., 1:, HIT].sum((1, 2, 3)), dtype=float)

    def characters(self) -> Floats:
        """A row of Prior.about for each."""
        return np.array(
            [
                (
                    source.style,
                    source.bar.bpm,
                    source.bar.meter.compound,
                    source.weight,
                    source.plainness,
                )
                for source in self.sources
                if not source.is_fill
            ]
        )

    def _odds(self, meter: Meter) -> Floats:
        """Cumulative."""

        def weight(source: Source) -> float:
            own = source.bar.meter
            if own == meter:
                fit = 1 if meter.numerator in (4, 12) else 5
            else:
                fit = own == (Meter(12, 8) if meter.compound else Meter())
            return fit * source.weight

        return np.cumsum([weight(source) for source in self.sources])

    def beats(self, rng: np.random.Generator, count: int) -> Floats:
        """Cells of unrelated beats, for the latent. Some are two laid over each other."""
        picks = np.searchsorted(self._busy, rng.random((2, count)) * self._busy[-1])
        cells, other = self._beats[picks]
        swap = (rng.random((count, 1, DRUMS)) < 0.3) & (rng.random((count, 1, 1)) < 0.4)
        cells = np.where(swap[..., None, None], other, cells)
        cells[..., OFFSET] *= np.where(rng.random((count, 1, 1, 1)) < 0.06, 0, 1)  # quantized
        level = rng.uniform(-0.3, 1, (count, 1, 1, 1)) * cells[..., HIT]
        flat = rng.random((count, 1, 1, 1)) < 0.06
        cells[..., VELOCITY] = np.where(flat, level, cells[..., VELOCITY])
        return np.asarray(cells).reshape(-1, DRUMS, STROKES, 4)

    def batch(self, rng: np.random.Generator, steps: int, meter: Meter | None = None) -> Batch:
        if meter is None:
            meter = ODD_METERS[rng.integers(len(ODD_METERS))] if rng.random() < 0.13 else Meter()
        bar_steps, pulse = round(meter.length_beats * STEPS_PER_BEAT), pulse_steps(meter)
        # Nothing around the window; bars before it; bars on both sides of it
        scene = rng.choice(["cold", "onward", "gap"], p=[0.5, 0.29, 0.21])
        if scene == "cold":
            before, bars, after = 0, rng.choice([1, 2, 4], p=[0.1, 0.8, 0.1]), 0
            shares = [0.37, 0.33, 0.015, 0.24, 0.015, 0.03]
        elif scene == "onward":
            before, bars, after = rng.choice([1, 2, 4, 4, 4, 8]), rng.choice([1, 2, 2]), 1
            shares = [0.38, 0.33, 0.08, 0.06, 0.08, 0.07]
        else:
            before, bars, after = 6, rng.choice([1, 2, 4, 4, 4]), 6
            shares = [0.08, 0.77, 0.12, 0.0, 0.0, 0.03]
        start = before * bar_steps
        if scene == "onward" and rng.random() < 0.5:
            start += pulse * int(rng.integers(-(-bar_steps // pulse)))
        length = bars * bar_steps
        if scene == "onward" and rng.random() < 0.25:  # a beat at a time, as on stage
            start = before * bar_steps + 4 * int(rng.integers(-(-bar_steps // 4)))
            bars, length, steps = 1, 4, steps // 4
        window = slice(start, start + length)
        total = before + bars + after
        examples = [
            self._example(rng, meter, total, window, str(scene), TASKS[task])
            for task in rng.choice(len(TASKS), steps // length, p=shares)
        ]
        where = places((meter,) * total, window.start, window.stop)
        return Batch(where, *map(np.stack, zip(*examples, strict=True)))

    def _stretch(
        self, rng: np.random.Generator, meter: Meter, bars: int, window: slice
    ) -> tuple[Source, Floats, Flags]:
        """Cells (bars, steps a bar, ...) cut to the metre, and which of the bars were played."""
        odds = self.odds[meter] if self.odds[meter][-1] else self.odds[Meter()]
        source = self.sources[np.searchsorted(odds, rng.random() * odds[-1], side="right")]
        bar_steps, pulse = round(meter.length_beats * STEPS_PER_BEAT), pulse_steps(meter)
        own_steps = source.cells.shape[1]
        step = np.arange(bar_steps)
        if own_steps != bar_steps:  # drop or repeat whole pulses, anywhere after the first
            pulses = -(-bar_steps // pulse)
            step[pulse * rng.integers(min(2, pulses), pulses + 1) :] -= pulses * pulse
        spare = len(source.cells) - max(1, (window.stop - window.start) // bar_steps)
        bar = np.arange(bars) - window.start // bar_steps + rng.integers(max(spare, 0) + 1)
        real = (bar >= 0) & (bar < len(source.cells))
        cells = source.cells[np.where(real, bar, 0)[:, None], step % own_steps]
        cells[~real] = 0
        return source, cells, real

    def _add_fill(self, rng: np.random.Generator, source: Source, bar: Floats) -> int:
        """End the bar with a fill by a like drummer at a like tempo. Gives its length in steps."""
        fills = [
            fill
            for fill in (self.sources[i] for i in rng.integers(len(self.sources), size=60))
            if fill.is_fill and fill.bar.meter.compound == source.bar.meter.compound
        ]
        if not fills:
            return 0
        fill = min(
            fills,
            key=lambda fill: (
                abs(np.log(fill.bar.bpm / source.bar.bpm))
                + 0.15 * (fill.drummer != source.drummer)
                + 0.15 * (fill.style != source.style)
            ),
        )
        cells = fill.cells[fill.cells[..., HIT].sum((1, 2, 3)).argmax()]
        pulse = pulse_steps(source.bar.meter)
        silent = int(cells[..., HIT].any((1, 2)).argmax()) // pulse * pulse
        steps = int(min(pulse * rng.choice([1, 2, 2, 4, 4]), len(cells) - silent, len(bar)))
        bar[-steps:] = cells[-steps:]
        return steps

    def _example(
        self,
        rng: np.random.Generator,
        meter: Meter,
        bars: int,
        window: slice,
        scene: str,
        task: str,
    ) -> tuple[Floats, Floats, Floats, Flags, float, Floats, float, int, int, int]:
        source, cells, real_bars = self._stretch(rng, meter, bars, window)
        bar_steps = cells.shape[1]
        fill = np.zeros(bars * bar_steps, dtype=np.float32)
        region = window
        if task == "write" and source.is_fill:
            fill[:] = 1
        elif task == "write" and scene != "cold" and rng.random() < 0.1:
            bar = max(window.start, window.stop - bar_steps) // bar_steps
            end = (bar + 1) * bar_steps
            fill[end - self._add_fill(rng, source, cells[bar]) : end] = 1
            if scene == "gap":
                region = slice(max(window.start, end - int(fill.sum())), end)
        elif scene == "gap" and rng.random() < 0.15:
            first, last = sorted(
                rng.choice((window.stop - window.start) // 2 + 1, 2, replace=False)
            )
            region = slice(window.start + 2 * first, window.start + 2 * last)
        cells = cells.reshape(-1, DRUMS, STROKES, 4)
        real = np.repeat(real_bars, bar_steps)
        # With nothing to show that a part is odd, the network would learn to play that way unasked.
        shown = task == "latent" or (
            bool(real[: region.start].any()) and task in ("write", "drums")
        )
        bend(rng, cells, machine=shown and rng.random() < 0.05, thin=shown or task == "humanize")

        known = what_is_known(rng, cells, region, scene, task) & real[:, None, None]
        sheet = to_sheet(cells, known)
        if task in ("tap", "follow"):
            heard = slice(0 if rng.random() < 0.5 else window.start, None)
            sheet[heard, RHYTHM_ROW] = (rhythm(rng, cells, task) * real[:, None])[heard]
        played = np.concatenate([sheet[:, :DRUMS], np.zeros_like(sheet[:1, :DRUMS])])
        played[window] = to_marks(cells[window], np.ones_like(known[window]))
        asked = ~known[window] & real[window, None, None]
        bpm = source.bar.bpm * np.exp(rng.normal(0, 0.05 if rng.random() < 0.9 else 0.3))
        blur = rng.random() if task == "latent" else 1.0
        style = (
            source.style
            if rng.random() < (0.6 if task == "write" and scene != "gap" else 0.25)
            else NO_STYLE
        )
        has_character = task == "write" and scene == "cold" and rng.random() < 0.9
        character = source.character if has_character else -1
        return (
            sheet,
            played,
            cells[window],
            asked,
            bpm,
            fill[window],
            blur,
            style,
            source.style,
            character,
        )
