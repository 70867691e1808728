import random

import numpy as np
import pytest

from livegroove.rhythm.drums import Drum
from livegroove.trainer.adapting.rehearsal import Habits
from livegroove.trainer.adapting.takes import read_takes
from livegroove.trainer.adapting.verdict import Change, Verdict, hold_out, judge
from livegroove.trainer.scores.metrics import Share
from tests.support.midi_files import midi, saved
from tests.support.takes import played


def change(by, blocks):
    """Errors of about 20 that move by `by`, give or take 3."""
    before = [random.Random(block).uniform(15, 25) for block in range(blocks)]
    after = [error + by + 3 * (-1) ** block for block, error in enumerate(before)]
    return Change.of(list(map(str, range(blocks))), [*map(Share, before)], [*map(Share, after)])


@pytest.mark.parametrize(
    ("timing", "velocity", "blocks", "words"),
    [
        (-4, -4, 20, "is closer to you in timing and dynamics."),
        (-0.3, -4, 20, "is closer to you in dynamics."),
        (-0.3, -0.3, 20, "not clearly closer"),
        (4, 0, 20, "further from you in timing"),
        (-4, 4, 20, "closer to you in timing, but further in dynamics"),
        (-9, -9, 4, "Too few bars"),
    ],
)
def test_it_claims_only_what_the_interval_allows(timing, velocity, blocks, words):
    verdict = Verdict(blocks, blocks, change(timing, blocks), change(velocity, blocks))
    assert words in str(verdict)
    assert ("95%" in str(verdict)) == (blocks > 4)


def test_a_sure_but_trifling_gain_is_no_gain():
    tiny = Change.of(list("abcdef"), [Share(20)] * 6, [Share(19.99)] * 6)
    assert Verdict(6, 6, tiny, tiny).word == "no clear change"


def passages(folder, **how):
    return read_takes(saved(folder, midi(played(40, **how)))).passages


def test_a_model_is_no_closer_than_itself(drummer, tmp_path):
    _, held = hold_out(passages(tmp_path))
    assert judge(held, drummer, drummer).word == "no clear change"


def test_a_habit_is_measured_and_passed_on(drummer, tmp_path):
    (straight,) = passages(tmp_path)
    plain, dragging = (Habits.of(passages(tmp_path, drag_ms=ms), drummer) for ms in (0, 30))
    later_ms = dragging.late_ms - plain.late_ms
    assert 22 < later_ms[Drum.SNARE] < 31
    assert abs(later_ms[Drum.KICK]) < 2
    hits = dragging.given_to(straight).hits
    assert np.array_equal(hits.step, straight.hits.step)
    assert np.allclose((hits.beat - straight.hits.beat) * 600, dragging.late_ms[hits.drum])


def test_a_change_is_that_of_the_shares_when_their_wholes_differ():
    found = Change.of(list("abcdef"), [Share(2, 4)] * 6, [Share(2, 8)] * 6)
    assert (found.before, found.after, found.change.value) == pytest.approx((0.5, 0.25, -0.5))
