import json
import sys

import pytest
from click.testing import CliRunner

from livegroove.cli import bench_grids, main
from livegroove.files.grooves import read_groove
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer import representations
from livegroove.trainer.dataset import Performance
from livegroove.trainer.fit import Schedule
from livegroove.trainer.representations import naming, reconstruction, rivals
from livegroove.trainer.representations.accuracy import Accuracy, chosen
from livegroove.trainer.representations.vaes import Sizes
from livegroove.trainer.scores.metrics import Estimate


def performance(name, drummer, style, bars):
    """The hat's articulation alone tells the drummer. Jazz has a flam where rock has a kick."""
    hat = Piece.CLOSED_HAT if drummer == "drummer1" else Piece.CLOSED_HAT_EDGE
    rest = [(1, Piece.SNARE), (1.1, Piece.SNARE)] if style == "jazz" else [(0, Piece.KICK)]
    bar = [*((beat, hat) for beat in range(4)), *rest]
    hits = Hits.of((4 * i + beat, piece, 90) for i in range(bars) for beat, piece in bar)
    return Performance(name, drummer, style, False, Groove(hits, (Bar(bpm=100),) * bars))


@pytest.fixture
def splits_read(monkeypatch):
    read = []

    def made_up(_, split):
        read.append(split)
        return [
            performance(f"{split} {drummer} {style}", drummer, style, 41 if split == "train" else 2)
            for drummer in ("drummer1", "drummer2")
            for style in ("rock", "jazz")
        ]

    monkeypatch.setattr(bench_grids, "read_dataset", made_up)
    return read


def run(command, *arguments):
    arguments = ["--data", "anywhere", *map(str, arguments)]
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_tables_count_each_flam(splits_read, tmp_path):
    printed = run(bench_grids.grids, "--figure", tmp_path / "skipped.svg")
    assert "| Fixed 16 | 32 x 9 x 3 | 82 | 9.09% |" in printed
    assert "Event-Based" in (tmp_path / "skipped.svg").read_text()


def test_nine_vaes_are_trained_sampled_and_scored_again_from_their_checkpoints(
    splits_read, monkeypatch, tmp_path
):
    monkeypatch.setattr(rivals, "SMALL", rivals.Budget(Sizes(8, 8, 8, 8), 4, Schedule(2, 0.01, 0)))
    monkeypatch.setattr(rivals, "THRESHOLDS", (0.5, 0.1))
    monkeypatch.setattr(reconstruction, "SAMPLES", 2)
    samples = tmp_path / "samples"
    curves = json.loads(
        run(bench_grids.grid_vaes, "--runs", tmp_path, "--samples", samples, "--json")
    )
    models = [curve["model"] for curve in curves]
    assert models == [*["Recurrent"] * 5, *["Convolutional"] * 4, "livegroove", "A perfect copy"]
    assert curves[-1]["windows"] == [4, 2, 2]
    assert curves[-1]["f1"][1]["value"] == pytest.approx(2 * 10 / 22)
    assert next(tmp_path.glob("*/reconstruction.png")).read_bytes().startswith(b"\x89PNG")

    names = [sorted(path.name for path in source.iterdir()) for source in samples.iterdir()]
    assert names == [["001.mid", "002.mid"]] * 11
    sample = read_groove(samples / "convolutional-flexible-16" / "001.mid")
    assert sample.bars == (Bar(bpm=100),) * 2

    splits_read.clear()
    printed = run(bench_grids.grid_vaes, "--runs", tmp_path, "--figure", tmp_path / "again.svg")
    assert "train" not in splits_read
    for curve in curves[:9]:
        weights, f1 = curve["weights"], curve["f1"][0]["value"]
        assert f"| {curve['model']} | {curve['form']} | {weights:,} | {f1:.3f} (" in printed


def test_only_classifiers_that_see_articulation_tell_these_drummers_apart(
    splits_read, monkeypatch, tmp_path
):
    schedule = Schedule(25, 0.05, 0)
    monkeypatch.setattr(naming, "SMALL", naming.Budget(8, schedule, 16, schedule, 3))
    monkeypatch.setattr(naming, "BATCH", 16)
    found = json.loads(run(bench_grids.grid_classifiers, "--runs", tmp_path, "--json"))
    drummer, genre = ([row["test"]["value"] for row in found[task]] for task in naming.TASKS)
    assert drummer == [0.5] * 6 + [1] * 3
    assert genre == [0.5] + [1] * 8
    assert next(tmp_path.glob("*/accuracy.png")).read_bytes().startswith(b"\x89PNG")

    monkeypatch.setattr(naming, "HistGradientBoostingClassifier", None)
    monkeypatch.setattr(naming, "disguised", None)
    svg = tmp_path / "again.svg"
    printed = run(bench_grids.grid_classifiers, "--runs", tmp_path, "--figure", svg)
    assert "weights | 1.000 | **1.000 (1.000 to 1.000)** |" in printed


def test_the_best_classifier_is_chosen_on_validation():
    rows = [
        Accuracy(name, "", "", validation, *[Estimate(test, 0, 1)] * 2, None)
        for name, validation, test in (("lucky", 0.6, 0.9), ("sound", 0.7, 0.5))
    ]
    assert chosen(rows).classifier == "sound"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grid-vaes"], "`train` extra"),
        (["grid-classifiers", "--figure", "table.doc"], "png, svg, pdf"),
        (["grid-classifiers", "--longer", "nan"], "--longer"),
        (["grid-classifiers"], "no info.csv"),
    ],
)
def test_a_failure_is_one_line_before_any_training(
    arguments, message, monkeypatch, tmp_path, capsys
):
    monkeypatch.delitem(sys.modules, reconstruction.__name__)
    monkeypatch.delattr(representations, "reconstruction")
    if arguments == ["grid-vaes"]:
        monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(SystemExit):
        main(["bench", *arguments, "--data", str(tmp_path), "--runs", str(tmp_path)])
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
