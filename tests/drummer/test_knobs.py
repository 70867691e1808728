from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.drummer import verbs
from livegroove.drummer.knobs import with_feel
from livegroove.drummer.limbs import within_reach
from livegroove.drummer.manner import Manner
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar

FUNK = Manner(style="funk", seed=2)
BARS = (Bar(bpm=100),) * 4
BLANK = Groove(Hits.of(), BARS)


def test_a_knob_bends_the_same_plain_groove(drummer):
    bent = replace(FUNK, density=0.9, intensity=0.1, swing=1, mutes=frozenset({Drum.KICK}))
    take, plain = verbs.generate(drummer, BARS, bent), verbs.generate(drummer, BARS, FUNK)
    assert take.plain == plain.plain == plain.groove
    assert Drum.KICK in plain.groove.hits.drum
    assert Drum.KICK not in take.groove.hits.drum


def test_density_and_intensity_rise_with_their_knobs(drummer):
    def turned(name):
        manners = [replace(FUNK, **{name: x}) for x in (0, 0.25, 0.5, 0.75, 1)]
        return [verbs.generate(drummer, BARS, manner).groove.hits for manner in manners]

    assert all(0 < len(a) < len(b) for a, b in pairwise(turned("density")))
    assert all(a.velocity.mean() < b.velocity.mean() for a, b in pairwise(turned("intensity")))


def test_rolls_go_from_none_to_many(drummer):
    def secondary(rolls):
        hits = verbs.generate(drummer, BARS * 4, replace(FUNK, rolls=rolls)).groove.hits
        return len(hits) - len(np.unique(hits.step * len(Drum) + hits.drum))

    assert 0 == secondary(0) < secondary(1) > secondary(0.5)


@pytest.mark.parametrize(
    ("knob", "beats"), [("swing", [0, 1 / 3, 0.5, 5 / 6]), ("shuffle", [0, 1 / 3, 2 / 3, 5 / 6])]
)
def test_full_swing_is_a_triplet(knob, beats):
    sixteenths = Hits.of((i / 4, Piece.CLOSED_HAT, 80) for i in range(4))
    assert with_feel(sixteenths, BLANK, 1, Manner(**{knob: 1})).beat == pytest.approx(beats)


def test_a_third_stick_becomes_the_foot_or_the_softest_goes():
    two = [(1, Piece.SNARE, 100), (1, Piece.RIDE, 90)]
    hat = within_reach(Hits.of([*two, (1, Piece.CLOSED_HAT, 50)]), BLANK)
    assert hat == Hits.of([*two, (1, Piece.PEDAL_HAT, 50)]).in_order()
    assert within_reach(Hits.of([*two, (1.01, Piece.LOW_TOM, 20)]), BLANK) == Hits.of(two)


@given(st.lists(st.tuples(st.floats(0, 0.5), st.sampled_from(Piece), st.integers(1, 127))))
def test_never_three_sticks_at_once(hits):
    kept = within_reach(Hits.of(hits), BLANK)
    sticks = kept.beat[~np.isin(kept.piece, [Piece.KICK, Piece.PEDAL_HAT])]
    assert np.all(sticks[2:] - sticks[:-2] >= 0.049)
    assert bool(hits) == bool(len(kept))


def test_a_take_is_rebent_as_the_model_would_have_played_it(drummer):
    take = verbs.generate(drummer, (Bar(),) * 2, Manner(seed=4))
    manner = Manner(seed=4, density=0.9, swing=0.4)
    assert take.rebent(manner) == verbs.generate(drummer, (Bar(),) * 2, manner) != take
