import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from livegroove.cli import bench
from livegroove.drummer import verbs
from livegroove.drummer.manner import Take
from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.dataset import Performance
from livegroove.trainer.scores.exam import Exam
from livegroove.trainer.scores.quality import ROWS, parse_rows
from livegroove.trainer.scores.realism import Discriminator, jittered
from livegroove.trainer.scores.results import markdown
from tests.support.grooves import read_split


def dragging(name, bars=16):
    """Kick and snare in turn on the beat, always 25 ms late, at velocity 80."""
    hits = Hits.of(
        (beat + 0.05, (Piece.KICK, Piece.SNARE)[beat % 2], 80) for beat in range(4 * bars)
    )
    return Performance(name, "drummer1", "rock", False, Groove(hits, (Bar(bpm=120),) * bars))


def made_up_split(_split):
    return [dragging(name) for name in "abcde"]


def sit(row, monkeypatch, **fakes):
    """Each fake verb returns a groove."""
    for name, fake in fakes.items():
        monkeypatch.setattr(
            verbs, name, lambda _, *args, fake=fake, **__: Take(fake(*args), fake(*args))
        )
    return list(ROWS[row](Exam(None, made_up_split, limit=10)))


def figures(score):
    return [each.value for each in (score.ours, *score.baselines.values())]


def unchanged(groove, *_):
    return groove


def test_a_model_that_hands_back_its_input_has_not_been_shown_the_answer(monkeypatch):
    [cold] = sit("timing", monkeypatch, humanize=unchanged)
    timing, velocity = sit("listening", monkeypatch)
    [inpainting] = sit("inpainting", monkeypatch, inpaint=unchanged)
    [drumify] = sit(
        "drumify",
        monkeypatch,
        drumify=lambda groove, taps, _: groove.with_hits(Hits.join(groove.hits, taps)),
    )
    assert figures(cold) == pytest.approx([25, 25])
    assert figures(timing) == pytest.approx([25, 25, 0])
    assert figures(velocity) == [20, 20, 0]
    assert figures(inpainting) == [0, 1, 1]
    assert figures(drumify) == [0, 0]


def test_a_model_that_comes_nearer_scores_better(monkeypatch):
    [cold] = sit(
        "timing", monkeypatch, humanize=lambda part, _: part.with_hits(part.hits.shifted(0.04))
    )
    [inpainting] = sit(
        "inpainting",
        monkeypatch,
        inpaint=lambda *_: dragging("", bars=8).groove.then(Groove(Hits.of(), (Bar(),) * 8)),
    )
    assert cold.ours.value == pytest.approx(5)
    assert inpainting.ours.value == pytest.approx(2 / 3)  # half the gap is right


@pytest.mark.parametrize(("louder", "copies"), [(3, 1), (5, 0)])
def test_a_training_window_played_a_little_louder_is_still_a_copy(monkeypatch, louder, copies):
    learnt = dragging("", bars=2).groove
    copy = learnt.with_hits(replace(learnt.hits, velocity=learnt.hits.velocity + louder))
    [novelty] = sit("novelty", monkeypatch, generate=lambda *_: copy)
    assert novelty.ours.value == copies


def test_a_dead_knob_is_shown_up(monkeypatch):
    def only_density_works(bars, manner):
        hits = dragging("", bars=2).groove.hits[: 4 + int(4 * manner.density)]
        return Groove(
            Hits.join(hits, Hits.of([(0.25, Piece.RIDE, 80), (0.5, Piece.RIDE, 80)])), bars
        )

    table = markdown(sit("knobs", monkeypatch, generate=only_density_works))
    assert "| density | hits a bar | 3.0 | 3.5 | 4.0 | 4.5 | 5.0 | yes |" in table
    assert "| intensity | mean velocity | 80.0 | 80.0 | 80.0 | 80.0 | 80.0 | no |" in table


def test_the_baselines_are_the_known_ones(groove_dataset, monkeypatch):
    for verb in "humanize", "inpaint":
        monkeypatch.setattr(verbs, verb, lambda _, groove, *__: Take(groove, groove))
    exam = Exam(None, lambda split: read_split(groove_dataset, split))
    [cold], [inpainting] = ROWS["timing"](exam), ROWS["inpainting"](exam)
    assert figures(cold)[1] == pytest.approx(22.66, abs=0.005)
    assert figures(inpainting)[1:] == pytest.approx([0.697, 0.735], abs=0.0005)


def test_the_discriminator_catches_jitter_and_not_a_drummer(groove_dataset):
    windows = Exam(None, lambda split: read_split(groove_dataset, split), "validation", 150).windows
    assert Discriminator(windows, [window.groove for window in windows]).auc().value == 0.5
    assert Discriminator(windows, jittered(windows)).auc().low > 0.95


def test_rows_are_read_however_they_are_typed():
    assert list(parse_rows(" Timing, drumify,")) == ["timing", "drumify"]
    with pytest.raises(LivegrooveError, match="did you mean 'inpainting'"):
        parse_rows("inpaint")


def test_only_the_rows_that_need_scikit_learn_ask_for_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert list(parse_rows("timing")) == ["timing"]
    with pytest.raises(LivegrooveError, match=r"livegroove\[train\]"):
        parse_rows("")


def test_the_command_scores_the_shipped_model_on_every_row(monkeypatch):
    monkeypatch.setattr(bench, "read_dataset", lambda _, split: made_up_split(split))
    arguments = ["quality", "--data", "anywhere", "--limit", "5", "--json"]
    found = json.loads(CliRunner().invoke(bench.bench, arguments, catch_exceptions=False).stdout)
    assert list(found) == list(ROWS) and all(found.values())
    assert found["timing"][0]["baselines"]["on the grid"]["value"] == pytest.approx(25)


def test_scoring_imports_neither_torch_nor_scikit_learn():
    code = "import sys, livegroove.cli.bench; print({'torch', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
