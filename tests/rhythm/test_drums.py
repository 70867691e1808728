import pytest

from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import Drum, Piece, parse_drums


def test_each_piece_belongs_to_the_drum_it_is_named_for():
    assert [piece for piece in Piece if piece.drum.name not in piece.name] == [
        Piece.CROSS_STICK,
        Piece.PEDAL_HAT,
    ]
    assert (Piece.CROSS_STICK.drum, Piece.PEDAL_HAT.drum) == (Drum.SNARE, Drum.CLOSED_HAT)


@pytest.mark.parametrize("names", ["hat,ride", " Hat , RIDE,", "closed_hat open-hat ride ride"])
def test_drums_are_read_however_they_are_typed(names):
    assert parse_drums(names) == {Drum.CLOSED_HAT, Drum.OPEN_HAT, Drum.RIDE}


@pytest.mark.parametrize(
    ("names", "remedy"), [("kick,snair", "did you mean 'snare'"), ("xylophone", "choose from kick")]
)
def test_an_unknown_drum_gets_a_remedy(names, remedy):
    with pytest.raises(LivegrooveError, match=remedy):
        parse_drums(names)
