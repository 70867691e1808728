import json

import pytest
import torch
from click.testing import CliRunner

from livegroove.cli.bench import bench
from livegroove.trainer.musib import noise, protocol, recipes, training
from livegroove.trainer.musib.recipes import DESIGNS, Recipe
from livegroove.trainer.musib.songs import read_melodies
from livegroove.trainer.scores import metrics
from tests.support.midi_files import midi, rock
from tests.support.musib import TINY, write_tunes


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    small = {name: Recipe(sizes, updates=2, batch=2, vae_updates=2) for name, sizes in TINY.items()}
    monkeypatch.setattr(recipes, "MELODIES", small)
    monkeypatch.setattr(recipes, "DRUMS", small)
    monkeypatch.setattr(training, "VALIDATIONS", 1)
    monkeypatch.setattr(metrics, "RESAMPLES", 5)
    monkeypatch.setattr(noise, "DRAWS", 5)


def run(*arguments):
    result = CliRunner().invoke(bench, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_folder_of_tunes_gives_both_tables_and_a_figure(tmp_path):
    write_tunes(tmp_path / "tunes", 10)
    printed = run("musib", "--data", tmp_path / "tunes", "--runs", tmp_path / "runs")
    assert "tunes, test, leak-free: 2 contexts from 1 songs" in printed
    assert "tunes, test, MUSIB's protocol: 1 contexts from 1 songs" in printed
    for name in [*DESIGNS, *protocol.COPIES]:
        assert printed.count(f"| {name} |") == 2
    [figure] = (tmp_path / "runs").rglob("*.png")
    assert figure.read_bytes().startswith(b"\x89PNG")


def test_the_drummer_and_its_rivals_fill_the_same_gaps(tmp_path):
    (tmp_path / "rock.mid").write_bytes(midi(rock(17)))
    lines = ["id,drummer,style,bpm,beat_type,time_signature,midi_filename,split"]
    lines += [f"{s},d,rock,120,beat,4-4,rock.mid,{s}" for s in ("train", "validation", "test")]
    (tmp_path / "info.csv").write_text("\n".join(lines))
    figure = tmp_path / "drums.svg"
    best, sampled = json.loads(
        run("musib-drums", "--data", tmp_path, "--runs", tmp_path, "--figure", figure, "--json")
    )
    f1 = {row["name"]: row["scores"]["Hit F1"]["value"] for row in best["rows"]}
    assert f1["Repeat bars 3-6"] == f1["Vote of the bars around"] == 1
    assert all(f1[name] < f1["livegroove"] for name in DESIGNS)
    assert [row["name"] for row in sampled["rows"] if row["parameters"]] == ["livegroove", *DESIGNS]
    assert "2 contexts" in sampled["title"]
    assert "<svg" in figure.read_text()


def weights(design):
    return torch.cat([each.flatten() for each in design.parameters()])


def test_training_is_seeded_and_a_checkpoint_serves_only_its_own_songs(tmp_path, monkeypatch):
    write_tunes(tmp_path / "tunes", 10)

    def trained(folder, **how):
        [book] = read_melodies(tmp_path / "tunes")
        run = training.Training(tmp_path / folder, **how)
        return weights(run.train("SketchNet", recipes.MELODIES["SketchNet"], book))

    first = trained("a")
    assert torch.equal(trained("b"), first)
    assert not torch.equal(trained("a", as_published=True), first)
    monkeypatch.setattr(training, "random_excerpts", lambda *_: 1 / 0)
    assert torch.equal(trained("a"), first)
    write_tunes(tmp_path / "tunes", 11)
    with pytest.raises(ZeroDivisionError):
        trained("a")


def test_training_stops_after_five_validations_with_no_gain(tmp_path, monkeypatch):
    write_tunes(tmp_path, 10)
    losses = [3, 1, 2, 2, 2, 2, 2, 0, 0, 0]
    monkeypatch.setattr(training, "VALIDATIONS", 10)
    monkeypatch.setattr(protocol, "leak_free_nll", lambda *_: torch.tensor(float(losses.pop(0))))
    recipe = Recipe(TINY["VLI"], updates=10, batch=1)
    training.Training(tmp_path).train("VLI", recipe, *read_melodies(tmp_path))
    assert losses == [0, 0, 0]
