"""Leaving out long silences, so that a recorder left running for an hour costs no time."""

from dataclasses import dataclass, replace

import numpy as np

from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Floats, Hits, Ints

LONGEST_REST_BARS = 8


def bar_of(hits: Hits, groove: Groove) -> Ints:
    """The bar of each hit's nearest sixteenth, counted from 0."""
    bar = np.searchsorted(groove.bar_lines_steps, hits.step, side="right") - 1
    return np.clip(bar, 0, len(groove.bars) - 1)


@dataclass(frozen=True, eq=False)
class Abridged:
    groove: Groove  # the same hits in the same order, over fewer bars
    passages: list[range]  # the whole groove's bars that it keeps
    _cuts_beats: Floats  # the time left out before each of its bars
    _whole_lines_beats: Floats
    _abridged_lines_beats: Floats  # where each of the whole groove's bar lines went

    @classmethod
    def of(cls, whole: Groove) -> "Abridged":
        bar = bar_of(whole.hits, whole)
        sounding = np.zeros(len(whole.bars), dtype=np.bool_)
        sounding[bar] = True
        rest = np.cumsum(sounding)  # the same number throughout each rest
        kept = sounding | (np.bincount(rest, ~sounding)[rest] <= LONGEST_REST_BARS)
        kept |= not sounding.any()

        lines = whole.bar_lines_beats
        abridged_lines = np.cumsum([0.0, *(np.diff(lines) * kept)])
        cuts = (lines - abridged_lines)[:-1]
        hits = replace(whole.hits, beat=whole.hits.beat - cuts[bar])
        bars = tuple(whole.bars[index] for index in np.flatnonzero(kept))
        edges = np.flatnonzero(np.diff(kept, prepend=False, append=False)).tolist()
        passages = list(map(range, edges[::2], edges[1::2]))
        return cls(Groove(hits, bars), passages, cuts[kept], lines, abridged_lines)

    def region(self, region: Region) -> Region:
        start, end = np.interp(
            [region.start_beat, region.end_beat],
            self._whole_lines_beats,
            self._abridged_lines_beats,
        )
        return replace(region, start_beat=float(start), end_beat=float(end))

    def restored(self, hits: Hits) -> Hits:
        """Hits over the abridged bars, put where those bars are in the whole."""
        return replace(hits, beat=hits.beat + self._cuts_beats[bar_of(hits, self.groove)])
