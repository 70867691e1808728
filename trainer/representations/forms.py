"""The five forms in which the paper writes drums for a network: four grids and a list of events."""

from dataclasses import dataclass, replace

import numpy as np

from livegroove.rhythm.drums import ARTICULATIONS, Drum
from livegroove.rhythm.grid import FlexibleGrid
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Floats, Hits, Ints
from livegroove.rhythm.meter import STEPS_PER_BEAT
from livegroove.trainer.scores.windows import ONE_SLOT_EACH

PAPER_CAPACITIES = (3, 7, 4, 3, 3, 3, 3, 2, 2)
WINDOW_BEATS = 8
EARLIEST_BEAT = -0.5 / STEPS_PER_BEAT  # a window's downbeat may be played this early


@dataclass(frozen=True)
class Grid:
    """(steps, slots, 3): hit, velocity, and offset from -1 to 1, which is half a step late."""

    name: str
    capacities: tuple[int, ...] = ONE_SLOT_EACH
    finer: int = 1  # steps to a sixteenth

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of two bars."""
        return WINDOW_BEATS * STEPS_PER_BEAT * self.finer, sum(self.capacities), 3

    @property
    def size(self) -> str:
        return " x ".join(map(str, self.shape))

    @property
    def _lead_beats(self) -> float:
        """A finer grid starts before the bar line, or it would lose every early downbeat."""
        return self.finer // 2 / STEPS_PER_BEAT

    def skipped(self, groove: Groove) -> int:
        return len(self._grid(groove).overflow)

    def encode(self, groove: Groove) -> Floats:
        grid = self._grid(groove)
        planes = [grid.velocity > 0, grid.velocity, 2 * grid.offset_steps]
        return np.stack(planes, axis=-1, dtype=np.float32)

    def decode(self, cells: Floats) -> Hits:
        hit, velocity, offset = np.moveaxis(cells.astype(float), -1, 0)
        velocity = hit * np.clip(velocity, 1 / 127, 1)
        plain = np.zeros(hit.shape, dtype=np.int64)
        slowed = FlexibleGrid(velocity, offset / 2, plain, self.capacities, Hits.of()).decode()
        return replace(slowed, beat=(slowed.beat - self._lead_beats) / self.finer)

    def _grid(self, groove: Groove) -> FlexibleGrid:
        """A finer grid is the grid of sixteenths with the music played that many times slower."""
        slowed = replace(groove.hits, beat=groove.hits.beat * self.finer + self._lead_beats)
        is_fixed = self.capacities == ONE_SLOT_EACH
        steps = groove.length_steps * self.finer
        return FlexibleGrid.encode(slowed, steps, self.capacities, loudest_first=is_fixed)


TICKS_PER_BEAT = 64  # about 8 ms at 120 BPM, where the paper reads every performance
LONGEST_SHIFT_TICKS = 127
VELOCITY_BAND = 4
MOST_TOKENS = 300

# Tokens: 9 drums, 127 time shifts, 32 velocities, and one that marks both ends of a list
FIRST_SHIFT = len(Drum)
FIRST_VELOCITY = FIRST_SHIFT + LONGEST_SHIFT_TICKS
END = FIRST_VELOCITY + 128 // VELOCITY_BAND


@dataclass(frozen=True)
class Events:
    """MOST_TOKENS tokens, padded with END. A hit is any shifts, then a velocity, then a drum."""

    name: str

    @property
    def size(self) -> str:
        return f"up to {MOST_TOKENS} x {END}"

    def skipped(self, groove: Groove) -> int:
        starts = np.arange(0, groove.length_beats, WINDOW_BEATS).tolist()
        windows = (groove.hits.between(at, at + WINDOW_BEATS).shifted(-at) for at in starts)
        kept = sum(int(np.sum(self.encode(groove.with_hits(w)) < FIRST_SHIFT)) for w in windows)
        return len(groove.hits) - kept

    def encode(self, groove: Groove) -> Ints:
        """A drum sounds once a tick, with its loudest hit."""
        hits = groove.hits[np.argsort(-groove.hits.velocity, kind="stable")]
        ticks = np.rint((hits.beat - EARLIEST_BEAT) * TICKS_PER_BEAT).astype(np.int64)
        _, kept = np.unique(ticks * len(Drum) + hits.drum, return_index=True)
        tokens: list[int] = []
        waits = np.diff(ticks[kept], prepend=0)
        for wait, velocity, drum in np.c_[waits, hits.velocity[kept], hits.drum[kept]].tolist():
            shifts = (
                min(left, LONGEST_SHIFT_TICKS) for left in range(wait, 0, -LONGEST_SHIFT_TICKS)
            )
            tokens += [FIRST_SHIFT + shift - 1 for shift in shifts]
            tokens += [FIRST_VELOCITY + velocity // VELOCITY_BAND, drum]
        return np.array((tokens + [END] * MOST_TOKENS)[:MOST_TOKENS])

    def decode(self, tokens: Ints) -> Hits:
        """Any list has a meaning: a drum takes the last velocity, and two bars are the limit."""
        beat, velocity = EARLIEST_BEAT, 64
        played = {}
        for token in tokens.tolist():
            if token == END or beat > EARLIEST_BEAT + WINDOW_BEATS:
                break
            if token >= FIRST_VELOCITY:
                velocity = (token - FIRST_VELOCITY) * VELOCITY_BAND + VELOCITY_BAND // 2
            elif token >= FIRST_SHIFT:
                beat += (token - FIRST_SHIFT + 1) / TICKS_PER_BEAT
            else:
                played[beat, token * ARTICULATIONS] = velocity
        return Hits.of((*place, velocity) for place, velocity in played.items())


Form = Grid | Events

FIXED = (Grid("Fixed 16"), Grid("Fixed 32", finer=2), Grid("Fixed 64", finer=4))
EVENTS = Events("Event-Based")
FLEXIBLE = Grid("Flexible 16", PAPER_CAPACITIES)
GRIDS = (*FIXED, FLEXIBLE)
FORMS: tuple[Form, ...] = (*FIXED, EVENTS, FLEXIBLE)
