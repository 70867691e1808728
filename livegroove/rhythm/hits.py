"""Hits in musical time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from livegroove.rhythm.drums import ARTICULATIONS, Piece
from livegroove.rhythm.meter import STEPS_PER_BEAT

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def nearest_step(beat: Floats) -> Ints:
    """Each time's nearest sixteenth. One exactly half-way goes to the later."""
    return np.floor(beat * STEPS_PER_BEAT + 0.5 + 1e-9).astype(np.int64)


class Hit(NamedTuple):
    beat: float  # micro-timing included; an early downbeat may be negative
    piece: Piece
    velocity: int  # 1..127


@dataclass(frozen=True, eq=False)
class Hits:
    """Many hits, as parallel arrays in any order. Never changed in place."""

    beat: Floats
    piece: Ints
    velocity: Ints

    @classmethod
    def of(cls, hits: Iterable[tuple[float, int, int]] = ()) -> "Hits":
        beat, piece, velocity = np.array(list(hits), dtype=np.float64).reshape(-1, 3).T
        return cls(beat, piece.astype(np.int64), velocity.astype(np.int64))

    @classmethod
    def join(cls, *parts: "Hits") -> "Hits":
        return cls(
            np.concatenate([part.beat for part in parts]),
            np.concatenate([part.piece for part in parts]),
            np.concatenate([part.velocity for part in parts]),
        )

    @cached_property
    def drum(self) -> Ints:
        return self.piece // ARTICULATIONS

    @cached_property
    def step(self) -> Ints:
        return nearest_step(self.beat)

    def in_order(self) -> "Hits":
        return self[np.lexsort((self.velocity, self.piece, self.beat))]

    def shifted(self, by_beats: float) -> "Hits":
        return replace(self, beat=self.beat + by_beats)

    def within(self, start_beat: float, end_beat: float) -> Flags:
        """Which hits have their nearest sixteenth from start up to, and not at, end."""
        written_beat = self.step / STEPS_PER_BEAT
        return (start_beat <= written_beat) & (written_beat < end_beat)

    def between(self, start_beat: float, end_beat: float) -> "Hits":
        return self[self.within(start_beat, end_beat)]

    def __getitem__(self, which: Flags | Ints | slice) -> "Hits":
        return Hits(self.beat[which], self.piece[which], self.velocity[which])

    def __len__(self) -> int:
        return len(self.beat)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit, self.beat.tolist(), map(Piece, self.piece.tolist()), self.velocity.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hits) and list(self) == list(other)
