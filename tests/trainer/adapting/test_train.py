"""`livegroove train`, cut to a fixed number of updates so that no clock decides the result."""

import json
import os
import sys
from contextlib import redirect_stdout
from functools import partial
from io import StringIO

import numpy as np
import pytest
import torch

import livegroove
from livegroove.cli import main
from livegroove.drummer.model import SHIPPED, ModelFile
from livegroove.errors import LivegrooveError
from livegroove.files.models import find_model, load_model
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.meter import Bar, Meter
from livegroove.trainer.adapting import learning
from livegroove.trainer.adapting.learning import Lesson, Repertoire
from livegroove.trainer.dataset import Performance
from tests.support.midi_files import meter, midi, notes, saved
from tests.support.takes import played

DRAG_MS = 35


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    saved(folder, midi(played(48, drag_ms=DRAG_MS)))
    short = partial(Lesson, fewest_updates=70, updates_a_bar=0, steps=256, grooves=20)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIVEGROOVE_HOME", str(folder))
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setattr(learning, "Lesson", short)
        yield folder


@pytest.fixture(scope="module")
def summary(home):
    with redirect_stdout(StringIO()) as out:
        main(["train", str(home), "-o", "Dragger", "--minutes", "60", "--json"])
    return json.loads(out.getvalue())


def drag_ms(clips):
    """How much later the snare is than the other drums."""
    grooves = [clip.groove for clip in clips]
    late_ms = np.concatenate(
        [(g.hits.beat - g.hits.step / 4) * 60e3 / g.bars[0].bpm for g in grooves]
    )
    snare = np.concatenate([g.hits.drum == Drum.SNARE for g in grooves])
    return np.median(late_ms[snare]) - np.median(late_ms[~snare])


def test_it_reports_and_judges(summary, home):
    assert summary["output"] == str(home / "models" / "Dragger.groove")
    assert summary["usable_bars"] == 48
    assert summary["updates"] == 70
    assert summary["held_out"]["verdict"] == "closer"
    assert summary["held_out"]["timing_ms"]["change"]["high"] < 0


@pytest.mark.parametrize("temperature", [0, 1])
def test_the_habit_shows_in_a_beat_that_it_never_heard(summary, tmp_path, temperature):
    beat = notes([0, 0.75, 2.5, 4, 6, 7.5], 36) + notes([1, 3, 5, 7], 38)
    path = saved(tmp_path, midi(beat + notes([half / 2 for half in range(16)], 42)))
    how = {"model": "dragger", "temperature": temperature}
    clips = [livegroove.humanize(path, seed=seed, **how) for seed in range(8)]
    assert drag_ms(clips) > DRAG_MS / 2


def test_the_habit_shows_in_new_grooves(summary):
    assert drag_ms(livegroove.generate(count=8, seed=0, model="Dragger")) > DRAG_MS / 2


def test_new_grooves_are_the_drummers_unless_a_style_is_named(summary):
    prior, rng = load_model("Dragger").prior, np.random.default_rng(0)
    own = prior.characters[len(load_model().prior.characters) :]

    def share(style):
        return np.mean([(prior.draw(style, Bar(), rng) == own).all(1).any() for _ in range(100)])

    assert share(None) > 0.7
    assert share(9) < 0.05


def test_the_latent_is_untouched(summary):
    old, new = (ModelFile(find_model(name)).arrays("weights.npz") for name in ("", "Dragger"))
    assert not np.array_equal(old["player.company"], new["player.company"])
    assert all(np.array_equal(old[name], new[name]) for name in old if name.startswith("latent"))


def test_a_cancel_writes_nothing(home):
    def cancel(progress):
        assert 0 < progress.left_s <= 300
        if progress.share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        livegroove.train(home, home / "out" / "cancelled.groove", on_progress=cancel)
    assert not (home / "out").exists()


def test_without_the_extra_it_reports_and_says_how_to_add_it(home, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(SystemExit, match="1"):
        main(["train", str(home), "-o", "never"])
    out, error = capsys.readouterr()
    assert "48 bars usable" in out
    assert "livegroove[train]" in error
    assert error.count("\n") == 1


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_shipped_model_and_the_base_are_never_overwritten(home, tmp_path, monkeypatch, link):
    for name in ("shipped.groove", "base.groove"):
        (tmp_path / name).write_bytes(SHIPPED.read_bytes())
    monkeypatch.setattr("livegroove.files.models.SHIPPED", tmp_path / "shipped.groove")
    for kept in tmp_path.glob("*.groove"):
        output = kept.with_suffix(".link") if link else tmp_path / "x" / ".." / kept.name
        if link:
            link(kept, output)
        with pytest.raises(LivegrooveError, match="never overwritten"):
            livegroove.train(home, output, model=tmp_path / "base.groove")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"minutes": 0}, "minutes"),
        ({"minutes": float("nan")}, "minutes"),
        ({"device": "tpu"}, "no device"),
        ({"model": "nobody"}, "no model 'nobody'"),
        ({"kit_in": "rolnd"}, "roland"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(home, options, words):
    with pytest.raises(LivegrooveError, match=words):
        livegroove.train(home, "never", on_report=pytest.fail, **options)


@pytest.mark.parametrize("time", [Meter(3, 4), Meter(11, 8), Meter(2, 2), Meter(8, 4)])
def test_a_drummer_may_play_in_one_odd_metre_alone(tmp_path, time):
    groove = livegroove.read(saved(tmp_path, midi(meter(0, *time) + played(4)))).groove
    examples = Repertoire([(Performance("", "", "", False, groove), 0)])
    network = learning.load_network(ModelFile(SHIPPED))
    for seed in range(4):
        batch = examples.draw(np.random.default_rng(seed), 128)
        assert batch.sheet.shape[1] % (4 * time.length_beats) == 0
        with torch.no_grad():
            assert learning.total_loss(network, batch).isfinite()
