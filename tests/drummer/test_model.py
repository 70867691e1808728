import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import GRAPHS, SHIPPED, ModelFile, load_drummer
from livegroove.errors import LivegrooveError
from livegroove.rhythm.meter import Bar, Meter
from livegroove.trainer.runtime import TorchRuntime

BARS = (Bar(), Bar(Meter(7, 8), 90), Bar(Meter(6, 8)), Bar(), Bar(), Bar())


def has(device):
    return device == "cpu" or torch.get_device_module(device).is_available()


@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_torch_and_onnx_agree(drummer, device):
    if not has(device):
        pytest.skip(f"there is no {device} device")
    in_torch, ran = TorchRuntime(ModelFile(SHIPPED), device), set()

    def both(graph, *inputs):
        ran.add(graph)
        outputs = drummer.run(graph, *inputs)
        for ours, theirs in zip(outputs, in_torch(graph, *inputs), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3 if device == "cpu" else 5e-2)
        return outputs

    manner = Manner(style="funk", rolls=0.8)
    groove = verbs.generate(replace(drummer, run=both), BARS, manner).groove
    verbs.vary(replace(drummer, run=both), groove, 0.3, manner)
    assert ran == set(GRAPHS)

    if device == "cpu":
        again = verbs.generate(replace(drummer, run=in_torch), BARS, manner).groove.hits
        assert again.piece.tolist() == groove.hits.piece.tolist()
        assert again.beat == pytest.approx(groove.hits.beat, abs=1e-3)


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_missing_device_is_named(device):
    if has(device):
        pytest.skip(f"there is a {device} device")
    with pytest.raises(LivegrooveError, match=f"no '{device}' device"):
        load_drummer(device=device)


def changed(path, name, content):
    with zipfile.ZipFile(SHIPPED) as shipped, zipfile.ZipFile(path, "w") as copy:
        for member in shipped.namelist():
            copy.writestr(member, content if member == name else shipped.read(member))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: None, "no model at"),
        (lambda path: path.mkdir(), "damaged"),
        (lambda path: path.write_bytes(SHIPPED.read_bytes()[:100_000]), "damaged"),
        (lambda path: torch.save({"weights": torch.zeros(2)}, path), "not a livegroove model"),
        (lambda path: changed(path, "model.json", "[]"), "damaged"),
        (lambda path: changed(path, "model.json", json.dumps({"format": 2})), "newer livegroove"),
        (lambda path: changed(path, "play.onnx", "noise"), "damaged"),
        (
            lambda path: changed(path, "play.onnx", ModelFile(SHIPPED).read("encode.onnx")),
            "damaged",
        ),
    ],
)
def test_a_bad_model_file_gets_a_clear_error(tmp_path, make, words):
    make(tmp_path / "bad.groove")
    with pytest.raises(LivegrooveError, match=words):
        verbs.generate(load_drummer(tmp_path / "bad.groove"), BARS, Manner())
