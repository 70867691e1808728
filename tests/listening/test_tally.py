import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from livegroove.cli import main
from livegroove.listening.sources import Source
from livegroove.listening.survey import Answer, Survey, save_survey
from livegroove.listening.tally import holm, interval, sign_test, tally


def answers(a, b, wins, losses, ties=0):
    choices = ["a"] * wins + ["b"] * losses + ["neither"] * ties
    return [Answer(a, b, "", choice) for choice in choices]


@given(st.integers(0, 1000), st.integers(1, 1000))
def test_the_statistics_agree_with_scipy_and_with_each_other(wins, losses):
    theirs, (low, high) = binomtest(wins, wins + losses), interval(wins, losses)
    assert sign_test(wins, losses) == pytest.approx(theirs.pvalue, rel=1e-6)
    assert (low, high) == pytest.approx(tuple(theirs.proportion_ci()), abs=1e-6)
    assert (low < 0.5 < high) == (theirs.pvalue >= 0.05)


def test_wins_count_from_either_side_and_ties_for_neither():
    found = tally(["old", "new"], answers("old", "new", 1, 7, 2) + answers("new", "old", 5, 2, 1))
    (meeting,) = found.meetings
    assert meeting.title == "new against old"
    assert meeting.figures == ("12-3-3", "80%", "52 to 96%", "0.035")
    assert [(score.name, score.rate) for score in found.sources] == [("new", 0.8), ("old", 0.2)]
    assert found.verdict == "new was preferred to old."


def test_more_meetings_need_more_evidence():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    found = tally("xyz", answers("x", "y", 12, 3) + answers("x", "z", 0, 0, 4))
    assert found.verdict == "No clear preference."
    assert found.meetings[0].figures == ("0-0-4", "none", "0 to 100%", "1.000")


def test_the_command_pools_listeners_and_counts_a_copy_once(tmp_path, capsys):
    sources = tuple(Source(name, "folder", name, "") for name in "xy")
    one = Survey(sources, seed=1, answers=tuple(answers("x", "y", 4, 1)))
    other = Survey(sources[::-1], seed=2, answers=tuple(answers("y", "x", 0, 6, 1)))
    files = [str(tmp_path / f"{number}.toml") for number in range(4)]
    for number, survey in enumerate([one, other, one.undone(), Survey(sources, "feel")]):
        save_survey(tmp_path / f"{number}.toml", survey)
    main(["tally", *files[:3], "--json"])
    (meeting,) = json.loads(capsys.readouterr().out)["meetings"]
    assert [meeting[key] for key in ("name", "wins", "losses", "ties")] == ["x", 10, 1, 1]
    main(["tally", *files[:2]])
    assert "x was preferred to y. (12 pairs)" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["tally", *files])
    assert "tally each kind alone" in capsys.readouterr().err
