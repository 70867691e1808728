import io
import os
import zipfile

import numpy as np
import onnx
import pytest

import livegroove
from livegroove.cli import main
from livegroove.drummer.model import SHIPPED, ModelFile
from livegroove.errors import LivegrooveError
from livegroove.files.models import destination, find_model, load_model, model_names


@pytest.fixture
def anna(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    path = destination("Anna B")
    path.parent.mkdir(parents=True)
    path.write_bytes(SHIPPED.read_bytes())
    return path


def test_a_model_is_found_by_name_or_path(anna, tmp_path):
    (tmp_path / "Anna B").mkdir()  # her takes
    assert model_names() == ["Anna B"]
    assert find_model("anna b") == find_model(anna) == destination("ANNA B") == anna
    assert find_model("") == find_model(None) == SHIPPED
    main(["generate", "-o", "beat.mid", "--seed", "1", "--model", "Anna B"])
    assert len(livegroove.read("beat.mid").groove.hits)
    with pytest.raises(LivegrooveError, match=r"no model 'Ana B'; .*Anna B"):
        livegroove.generate(model="Ana B")


def test_a_replaced_model_is_loaded_again(anna):
    first = load_model("Anna B")
    assert load_model(anna) is first
    os.utime(anna, (1, 1))
    assert load_model("Anna B") is not first


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("take.mid", "not a model"),
        ("take.mid/mine.groove", "Could not write"),
        ("./home", "is a folder"),
        ("new/", "is a folder"),
        (" ", "no name"),
        ("me?", "Windows"),
        ("nul", "Windows"),
        (SHIPPED, "the shipped model"),
    ],
)
def test_a_new_model_replaces_only_a_model_of_the_users(anna, tmp_path, output, words):
    (tmp_path / "take.mid").write_text("precious")
    with pytest.raises(LivegrooveError, match=words):
        destination(output)


def with_member(path, name, content):
    with zipfile.ZipFile(SHIPPED) as shipped, zipfile.ZipFile(path, "w") as copy:
        for member in shipped.namelist():
            copy.writestr(member, content if member == name else shipped.read(member))


def test_a_graph_may_not_name_another_file(anna, tmp_path):
    graph = onnx.load_from_string(ModelFile(SHIPPED).read("listen.onnx"))
    onnx.save(graph, tmp_path / "listen.onnx", save_as_external_data=True, location="beside.bin")
    with_member(anna, "listen.onnx", (tmp_path / "listen.onnx").read_bytes())
    with pytest.raises(LivegrooveError, match="damaged"):
        ModelFile(anna).graph("listen")
    with pytest.raises(LivegrooveError, match="damaged"):
        livegroove.generate(model=anna)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize(
    "about", [np.array([Trap()]), np.ones((2, 4)), np.full((2, 5), np.nan), np.full((2, 5), "a")]
)
def test_a_foreign_prior_is_refused_and_runs_no_code(anna, tmp_path, about):
    packed = io.BytesIO()
    np.savez(packed, characters=np.zeros((2, 8)), about=about)
    with_member(anna, "prior.npz", packed.getvalue())
    with pytest.raises(LivegrooveError, match="damaged"):
        load_model(anna)
    assert not (tmp_path / "sprung").exists()
