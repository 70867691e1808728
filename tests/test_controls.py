from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.controls import CONTROLS, reference
from livegroove.errors import LivegrooveError

any_control = st.sampled_from(list(CONTROLS.values()))


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[1] / "docs" / "controls.md").read_text(encoding="utf-8")
    assert page == reference(), "run: python -m livegroove.controls > docs/controls.md"


@given(any_control, st.floats(0, 1))
def test_every_knob_position_is_a_value_that_the_control_takes(control, fraction):
    value = control.from_fraction(fraction)
    assert control.parse(value) == value and type(value) is type(control.default)
    assert control.from_fraction(control.to_fraction(value)) == pytest.approx(value)


@given(any_control, st.one_of(st.floats(), st.integers(), st.text(), st.none(), st.binary()))
def test_anything_else_is_taken_within_range_or_refused_in_one_line(control, given):
    try:
        assert 0 <= control.to_fraction(control.parse(given)) <= 1
    except LivegrooveError as error:
        assert control.name in str(error) and "\n" not in str(error)
