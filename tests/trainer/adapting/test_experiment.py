import shutil
from dataclasses import replace

import pytest
import torch

import livegroove
from livegroove.drummer.model import SHIPPED
from livegroove.errors import LivegrooveError
from livegroove.trainer.adapting import experiment
from livegroove.trainer.adapting.experiment import Experiment, short_recipe, twenty_minutes
from livegroove.trainer.adapting.takes import minutes_of
from livegroove.trainer.dataset import Performance
from tests.support.midi_files import midi, saved
from tests.support.takes import played


@pytest.fixture
def plan(tmp_path):
    groove = livegroove.read(saved(tmp_path, midi(played(18)))).groove
    training, scored = (
        [Performance(f"{who}/{split}", who, "rock", False, groove) for who in "ab"]
        for split in ("train", "test")
    )
    return Experiment(training, scored, ["a"], tmp_path, short_recipe(), torch.device("cpu"))


def test_each_model_sees_only_what_it_should_and_is_made_once(plan, monkeypatch):
    seen = []
    monkeypatch.setattr(
        experiment, "train", lambda played, *_: seen.append([p.name for p in played])
    )
    monkeypatch.setattr(experiment, "learn", lambda _, bars, *a, **k: seen.append(len(bars)))
    monkeypatch.setattr(experiment, "export", lambda _, path: shutil.copy(SHIPPED, path))
    rows = list(plan.rows())
    assert plan.adapted("a").exists()
    assert seen == [["b/train"], 3]
    assert [row.scored_on for row in rows] == ["a"] * 3 + ["the others"] * 6
    assert all(row.scores.before == row.scores.after for row in rows)
    assert "| a | a | Timing error, cold (ms) |" in experiment.markdown(rows)


def test_twenty_minutes_are_twenty(plan):
    assert 19.9 < sum(map(minutes_of, twenty_minutes(plan.training * 20, seed=0))) <= 20


@pytest.mark.parametrize(("drummers", "words"), [("c", "no drummer 'c'"), ("ab", "leave fewer")])
def test_a_hopeless_choice_is_refused_before_training(plan, drummers, words):
    with pytest.raises(LivegrooveError, match=words):
        replace(plan, drummers=list(drummers))
