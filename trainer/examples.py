"""Training examples: stretches of performances, bent a little, with something rubbed out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from livegroove.drummer.cells import (
    ARTICULATION,
    DRUMS,
    HIT,
    OFFSET,
    RHYTHM_ROW,
    STROKES,
    VELOCITY,
    rhythm_marks,
    to_cells,
    to_marks,
    to_sheet,
)
from livegroove.drummer.model import NO_STYLE
from livegroove.drummer.places import Places, places, pulse_steps
from livegroove.rhythm.drums import DRUM_NAMES, Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Floats, Ints
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter
from livegroove.rhythm.styles import STYLES
from livegroove.trainer.dataset import Performance

ODD_METERS = [
    Meter.parse(m)
    for m in [
        "3/4",
        "3/4",
        "6/8",
        "6/8",
        "6/8",
        "12/8",
        "5/4",
        "7/8",
        "7/8",
        "2/4",
        "5/8",
        "9/8",
        "7/4",
    ]
]
GROUPS = [sorted(DRUM_NAMES[name]) for name in ("kick", "snare", "hat", "toms", "crash", "ride")]
TASKS = ("humanize", "write", "drums", "tap", "follow", "latent")


@dataclass(frozen=True)
class Source:
    cells: Floats  # (bars, steps a bar, drums, strokes, 4)
    bar: Bar
    style: int
    drummer: str
    is_fill: bool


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


def in_triplets(groove: Groove) -> bool:
    """Whether the hits between the beats fall on thirds more than on quarters."""
    phase = groove.hits.beat % 1
    thirds = np.sum(np.abs(phase[:, None] - [1 / 3, 2 / 3]).min(1) < 0.05)
    quarters = np.sum(np.abs(phase[:, None] - [1 / 4, 1 / 2, 3 / 4]).min(1) < 0.05)
    return bool(thirds > 1.3 * quarters)


def sources(performances: Sequence[Performance]) -> list[Source]:
    """Each performance, and those in triplets again in a compound metre, which the data lacks."""
    found = []
    for played in performances:
        grooves = [played.groove]
        meter, bpm = played.groove.bars[0]
        if meter.denominator == 4 and in_triplets(played.groove):
            hits = replace(played.groove.hits, beat=played.groove.hits.beat * 1.5)
            bar = Bar(Meter(3 * meter.numerator, 8), bpm * 1.5)
            grooves.append(Groove(hits, (bar,) * len(played.groove.bars)))
        style = STYLES.index(played.style) if played.style in STYLES else NO_STYLE
        for groove in grooves:
            cells = to_cells(groove.hits, groove.length_steps)
            cells = cells.reshape(len(groove.bars), -1, *cells.shape[1:])
            found.append(Source(cells, groove.bars[0], style, played.drummer, played.is_fill))
    return found


class Examples:
    def __init__(self, performances: Sequence[Performance]) -> None:
        self.sources = sources(performances)
        self.odds = {meter: self._odds(meter) for meter in (Meter(), *ODD_METERS)}

    def _odds(self, meter: Meter) -> Floats:
        """Cumulative. Long takes repeat themselves, so they count for less than their length."""

        def weight(source: Source) -> float:
            own = source.bar.meter
            if own == meter:
                fit = 1 if meter.numerator in (4, 12) else 5
            else:
                fit = own == (Meter(12, 8) if meter.compound else Meter())
            return float(fit * len(source.cells) ** 0.8 * (0.5 if source.is_fill else 1))

        return np.cumsum([weight(source) for source in self.sources])

    def beats(self, rng: np.random.Generator, count: int) -> Floats:
        """Cells of unrelated beats, for the latent. Some are two laid over each other."""
        if not hasattr(self, "_beats"):
            steps = [source.cells.reshape(-1, DRUMS, STROKES, 4) for source in self.sources]
            whole = [cells[: len(cells) // STEPS_PER_BEAT * STEPS_PER_BEAT] for cells in steps]
            self._beats = np.concatenate(whole).reshape(-1, STEPS_PER_BEAT, DRUMS, STROKES, 4)
            self._busy = np.cumsum(1 + self._beats[..., 1:, HIT].sum((1, 2, 3)), dtype=float)
        picks = np.searchsorted(self._busy, rng.random((2, count)) * self._busy[-1])
        cells, other = self._beats[picks]
        swap = (rng.random((count, 1, DRUMS)) < 0.3) & (rng.random((count, 1, 1)) < 0.4)
        cells = np.where(swap[..., None, None], other, cells)
        cells[..., OFFSET] *= np.where(rng.random((count, 1, 1, 1)) < 0.06, 0, 1)  # quantized
        level = rng.uniform(-0.3, 1, (count, 1, 1, 1)) * cells[..., HIT]
        flat = rng.random((count, 1, 1, 1)) < 0.06
        cells[..., VELOCITY] = np.where(flat, level, cells[..., VELOCITY])
        return cells.reshape(-1, DRUMS, STROKES, 4)

    def batch(self, rng: np.random.Generator, steps: int) -> Batch:
        meter = ODD_METERS[rng.integers(len(ODD_METERS))] if rng.random() < 0.13 else Meter()
        bar_steps, pulse = round(meter.length_beats * STEPS_PER_BEAT), pulse_steps(meter)
        scene = rng.choice(["cold", "onward", "gap"], p=[0.43, 0.33, 0.24])
        if scene == "cold":
            before, bars, after = 0, rng.choice([1, 2, 4], p=[0.1, 0.8, 0.1]), 0
            shares = [0.44, 0.2, 0.02, 0.28, 0.02, 0.04]
        elif scene == "onward":
            before, bars, after = rng.choice([1, 2, 4, 4, 4, 8]), rng.choice([1, 2, 2]), 1
            shares = [0.38, 0.33, 0.08, 0.06, 0.08, 0.07]
        else:
            before, bars, after = 6, rng.choice([1, 2, 4, 4, 4]), 6
            shares = [0.08, 0.77, 0.12, 0.0, 0.0, 0.03]
        start = before * bar_steps
        if scene == "onward" and rng.random() < 0.5:
            start += pulse * rng.integers(-(-bar_steps // pulse))
        length = bars * bar_steps
        if scene == "onward" and rng.random() < 0.2:  # a beat at a time, as on stage
            start = before * bar_steps + 4 * rng.integers(-(-bar_steps // 4))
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
    ) -> tuple[Floats, Floats, Floats, Flags, float, Floats, float, int, int]:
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
        shown = task == "latent" or (real[: region.start].any() and task in ("write", "drums"))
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
        return sheet, played, cells[window], asked, bpm, fill[window], blur, style, source.style


def bend(rng: np.random.Generator, cells: Floats, machine: bool, thin: bool) -> None:
    """Play it a little louder or softer, or with drums left out, or as a drum machine would."""
    hit = cells[..., HIT]
    gain = np.exp(rng.normal(0, 0.06) + rng.normal(0, 0.05, (DRUMS, 1))) ** rng.integers(2)
    velocity = np.where(cells[..., VELOCITY] > 0.98, 0.985, (cells[..., VELOCITY] + 1) * gain - 1)
    if machine:
        cells[..., OFFSET] *= rng.choice([0, 0.3])
        velocity += rng.choice([0, 0.7, 1]) * (rng.uniform(0.2, 0.9) - velocity)
        cells[:, :, 1:] = 0
    cells[..., VELOCITY] = hit * velocity.clip(-0.97, 0.985)
    if thin and rng.random() < 0.12:
        for group in GROUPS:
            cells[:, group] *= rng.random() < 0.65


def what_is_known(
    rng: np.random.Generator, cells: Floats, region: slice, scene: str, task: str
) -> Flags:
    steps = len(cells)
    known = np.ones((steps, DRUMS, 4), dtype=bool)
    known[..., ARTICULATION] = rng.random() < 0.75
    if scene == "gap" and rng.random() < 0.25:  # a gap near either end of a song
        known[: rng.integers(region.start + 1)] = False
        known[rng.integers(region.stop, steps + 1) :] = False
    onward = slice(region.start, None) if scene == "onward" else region
    if task == "humanize":
        given = rng.random(3) < (0.05, 0, 0.25)
        known[onward, :, VELOCITY:] = given
        if rng.random() < 0.06:  # triplets and rolls, written where they belong
            known[..., OFFSET] |= np.abs(cells[:, :, 0, OFFSET]) > 0.5
        if rng.random() < 0.5:
            known[region.stop :] &= scene == "gap"
        if rng.random() < 0.08:  # the bars before are only written, too
            known[..., VELOCITY:] &= given
    elif task == "drums":
        chosen = rng.random(len(GROUPS)) < 0.5
        chosen[rng.integers(len(GROUPS))] = True
        missing = onward if rng.random() < 0.65 else slice(None)
        for group in np.flatnonzero(chosen):
            known[missing, GROUPS[group]] = False
        if rng.random() < 0.3:
            known[onward, :, VELOCITY:] = False
    else:
        known[onward] = False
    return known


def rhythm(rng: np.random.Generator, cells: Floats, task: str) -> Floats:
    """Taps of the whole part, or the few onsets that a bass or keyboard would share with it."""
    if task == "tap":
        return rhythm_marks(cells, True, *(rng.random(2) < 0.9).tolist())
    shared = np.zeros(DRUMS)
    shared[[Drum.KICK, Drum.SNARE]] = rng.uniform(0.7, 1), rng.choice([0, 0.5, 0.9])
    kept = rng.random(cells.shape[:2]) < shared * (cells[:, :, 0, VELOCITY] > -0.5)
    kept |= rng.random(cells.shape[:2]) < rng.choice([0, 0.05, 0.3])
    return rhythm_marks(cells * kept[..., None, None], False, *(rng.random(2) < 0.6).tolist())
