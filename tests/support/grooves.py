"""Strategies for any hits and any bars, and the dataset, read once for every test."""

from functools import cache

from hypothesis import strategies as st

from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from livegroove.trainer.dataset import read_dataset

TICKS_PER_BEAT = 480

read_split = cache(read_dataset)


def read_all(folder):
    return [each for split in ("train", "validation", "test") for each in read_split(folder, split)]


def ticks(hits):
    """Hits in a form that is equal whatever their order or rounding error."""
    exact = hits.beat * TICKS_PER_BEAT
    return sorted(
        zip(exact.round(6).tolist(), hits.piece.tolist(), hits.velocity.tolist(), strict=True)
    )


def any_hits(first_beat, last_beat):
    """Hits come in bursts on one piece, so that flams, rolls and exact doubles are common."""
    burst = st.tuples(
        st.integers(int(first_beat * TICKS_PER_BEAT), int(last_beat * TICKS_PER_BEAT)),
        st.sampled_from(Piece),
        st.lists(st.tuples(st.integers(0, 60), st.integers(1, 127)), min_size=1, max_size=9),
    )
    return st.lists(burst, max_size=12).map(
        lambda bursts: Hits.of(
            ((tick + delay) / TICKS_PER_BEAT, piece, velocity)
            for tick, piece, strokes in bursts
            for delay, velocity in strokes
        )
    )


any_meter = st.builds(Meter, st.integers(1, 15), st.sampled_from([1, 2, 4, 8, 16]))


@st.composite
def any_groove(draw):
    bars = draw(st.lists(st.builds(Bar, any_meter, st.floats(40, 300)), min_size=1, max_size=5))
    length_beats = sum(bar.meter.length_beats for bar in bars)
    hits = draw(any_hits(-0.125, length_beats))
    return Groove(hits.between(0, length_beats), tuple(bars))
