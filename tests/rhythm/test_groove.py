from hypothesis import given
from hypothesis import strategies as st

from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from tests.support.grooves import any_groove, ticks


def test_bar_lines_follow_each_bars_metre():
    groove = Groove(Hits.of(), (Bar(Meter(4, 4)), Bar(Meter(7, 8)), Bar(Meter(5, 16))))
    assert groove.bar_lines_beats.tolist() == [0, 4, 7.5, 8.75]
    assert groove.bar_lines_steps.tolist() == [0, 16, 30, 35]
    assert (groove.length_beats, groove.length_steps) == (8.75, 35)


def test_an_excerpt_keeps_its_early_downbeat_and_leaves_the_next():
    hits = Hits.of([(2.9375, Piece.KICK, 100), (5.9375, Piece.CRASH, 100)])
    waltz = Groove(hits, (Bar(Meter(3, 4), 90), Bar(Meter(3, 4), 100), Bar(Meter(3, 4), 110)))
    assert waltz.excerpt(1, 2) == Groove(Hits.of([(-0.0625, Piece.KICK, 100)]), waltz.bars[1:2])


@given(any_groove(), st.data())
def test_a_groove_cut_at_any_bar_line_joins_up_again(groove, data):
    cut = data.draw(st.integers(0, len(groove.bars)))
    joined = groove.excerpt(0, cut).then(groove.excerpt(cut, len(groove.bars)))
    assert joined.bars == groove.bars
    assert ticks(joined.hits) == ticks(groove.hits)


def test_a_region_holds_its_drums_by_their_nearest_sixteenth():
    hits = Hits.of(
        [
            (0.95, Piece.SNARE_RIM, 9),
            (1.5, Piece.KICK, 9),
            (1.95, Piece.SNARE, 9),
            (0.8, Piece.SNARE, 9),
        ]
    )
    assert Region(1, 2).holds(hits).tolist() == [True, True, False, False]
    assert Region(1, 2, frozenset({Drum.SNARE})).holds(hits).tolist() == [True, False, False, False]
    assert not Region(0, 4, frozenset()).holds(hits).any()
