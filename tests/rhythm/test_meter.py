import pytest
from hypothesis import given

from livegroove.errors import LivegrooveError
from livegroove.rhythm.meter import Meter
from tests.support.grooves import any_meter


@pytest.mark.parametrize(
    ("text", "length_beats", "compound"),
    [
        ("3/4", 3, False),
        (" 6 / 8\n", 3, True),
        ("7/8", 3.5, False),
        ("12/8", 6, True),
        ("2/2", 4, False),
    ],
)
def test_a_metre_is_measured_in_quarter_notes(text, length_beats, compound):
    meter = Meter.parse(text)
    assert (meter.length_beats, meter.compound) == (length_beats, compound)


@given(any_meter)
def test_a_metre_reads_back_as_it_prints(meter):
    assert Meter.parse(str(meter)) == meter


@pytest.mark.parametrize("text", ["", "4", "0/4", "4/0", "4/3", "4/32", "-3/4", "100/4", "4/4/4"])
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(LivegrooveError, match="such as 4/4"):
        Meter.parse(text)
