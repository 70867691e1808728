"""Humanizing notes: each keeps its pitch, its bar, its place in the order and its length."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from livegroove.files.notes import CLOSEST_BEATS, Notes, limbs
from livegroove.files.silence import Abridged, bar_of
from livegroove.rhythm.drums import ALL_DRUMS, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Flags, Floats, Hits, Ints, nearest_step
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar

# What the drummer takes General MIDI's other percussion for. The rest is a closed hi-hat.
_STAND_INS = {
    **dict.fromkeys((56, 67, 68, 80, 81), Piece.RIDE_BELL),  # cowbell, agogos, triangle
    **dict.fromkeys((28, 31, 75, 76, 77), Piece.CROSS_STICK),  # slap, sticks, claves, blocks
    **dict.fromkeys((60, 62, 65), Piece.HIGH_TOM),  # bongos, congas, timbales and surdos
    **dict.fromkeys((61, 63, 66), Piece.MID_TOM),
    **dict.fromkeys((58, 64, 86, 87), Piece.LOW_TOM),
}
_STAND_IN_BY_PITCH = np.array([_STAND_INS.get(pitch, Piece.CLOSED_HAT) for pitch in range(128)])
_SAME_BEATS = 1e-7


def humanize_notes(
    notes: Notes,
    bars: tuple[Bar, ...],
    play: Callable[[Groove, Region], Groove],
    region: Region | None = None,
    earliest_beat: Floats | float = 0.0,
    latest_beat: Floats | float = np.inf,
    tick_beats: float = 0.0,
) -> Notes:
    """The same notes in the same order, as played by `play`, which calls the humanize verb.

    The region's notes alone change, and none passes its `earliest_beat` or `latest_beat`.
    Rounding them to ticks of `tick_beats` will leave each on the sixteenth that it was played on.
    """
    pieces = np.where(notes.of_the_kit, notes.piece, _STAND_IN_BY_PITCH[notes.pitch])
    whole = Groove(Hits(notes.beat, pieces, notes.velocity), bars)
    region = region or Region(0.0, whole.length_beats)
    chosen = region.holds(whole.hits) & (notes.of_the_kit | (region.drums == ALL_DRUMS))
    if not chosen.any():
        return notes

    leaders, follows = np.unique(_leaders(notes, whole.hits), return_inverse=True)
    short = Abridged.of(whole.with_hits(whole.hits[leaders]))
    written, played = short.groove.hits, play(short.groove, short.region(region)).hits
    wanted = notes.beat + (played.beat - written.beat)[follows]
    velocity = np.rint(notes.velocity * (played.velocity / written.velocity)[follows])

    reach = 0.5 / STEPS_PER_BEAT - 0.501 * tick_beats - _SAME_BEATS  # from a sixteenth
    nearest = nearest_step(wanted) / STEPS_PER_BEAT
    wanted = np.where(wanted == notes.beat, wanted, wanted.clip(nearest - reach, nearest + reach))
    bar = bar_of(whole.hits, whole)
    first, last = whole.bar_lines_beats[bar], whole.bar_lines_beats[bar + 1] - 1 / STEPS_PER_BEAT
    earliest = np.minimum(np.maximum(first - reach, earliest_beat), notes.beat)
    latest = np.maximum(np.minimum(last + reach, latest_beat), notes.beat)
    beat, length_beats = _in_order(notes, chosen, wanted, earliest, latest)
    velocity = np.where(chosen, np.clip(velocity, 1, 127), notes.velocity).astype(np.int64)
    return replace(notes, beat=beat, length_beats=length_beats, velocity=velocity)


def _leaders(notes: Notes, hits: Hits) -> Ints:
    """For each note, the note that it moves with, which is most often itself.

    Two sounds layered on one stroke stay together. Other percussion goes with the drum that it
    stands in for, where that is struck on the same sixteenth; elsewhere it plays that drum's part.
    """
    limb = limbs(hits)
    order = np.lexsort((-notes.velocity, notes.beat, ~notes.of_the_kit, limb, hits.step))
    step, limb, beat = hits.step[order], limb[order], notes.beat[order]
    leads = np.ones(len(notes), dtype=np.bool_)
    new_stroke = notes.of_the_kit[order][1:] & (np.diff(beat) > _SAME_BEATS)
    leads[1:] = (np.diff(step) != 0) | (np.diff(limb) != 0) | new_stroke
    leader = np.empty(len(notes), dtype=np.int64)
    leader[order] = order[leads][np.cumsum(leads) - 1]
    return leader


def _in_order(
    notes: Notes, chosen: Flags, wanted: Floats, earliest: Floats, latest: Floats
) -> tuple[Floats, Floats]:
    """Beats and lengths near those wanted, with no pad's notes reordered or newly overlapping."""
    beat, length_beats = notes.beat.copy(), notes.length_beats.copy()
    earliest, latest = (np.where(chosen, bound, notes.beat) for bound in (earliest, latest))
    for pad in notes.by_pitch():
        written, free = notes.beat[pad], chosen[pad]
        ends = written + notes.length_beats[pad]
        # The first note that starts after each has ended; len(pad) where there is none.
        after = np.searchsorted(written, np.maximum(ends - _SAME_BEATS, written + _SAME_BEATS))
        floor = np.append(earliest[pad], 0.0)
        np.maximum.at(floor, after[~free], ends[~free])

        # With the least gaps taken out, being in order is just never going down.
        gaps = np.cumsum(np.minimum(np.diff(written, prepend=written[0]), CLOSEST_BEATS))
        rising = np.maximum.accumulate(
            np.maximum(wanted[pad], floor[:-1]).clip(max=latest[pad]) - gaps
        )
        placed = np.minimum.accumulate(np.minimum(rising, latest[pad] - gaps)[::-1])[::-1] + gaps
        beat[pad] = np.where(free, placed, written)
        room = np.append(beat[pad], np.inf)[after] - beat[pad]
        length_beats[pad] = np.where(free, np.minimum(length_beats[pad], room), length_beats[pad])
    return beat, length_beats
