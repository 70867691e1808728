"""Writes a network as a model file."""

import copy
import io
import json
import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from livegroove.drummer.cells import DRUMS, MARKS, ROWS, STROKES
from livegroove.drummer.chords import CHORDS, GESTURES
from livegroove.drummer.model import CUES, FORMAT, LATENT, SKETCH
from livegroove.drummer.places import LAGS, LONGEST_BAR_STEPS
from livegroove.files.atomic import write_atomically
from livegroove.trainer.network import Network, Sizes
from livegroove.trainer.network.player import CARRIED

Shape = tuple[int | str, ...]  # a name stands for a length that varies
LENGTHS = {
    "sheet": 48,
    "window": 20,
    "steps": 8,
    "bars": 3,
    "n": 3,
    "lanes": 2,
    "lane_drums": 18,
    "played": 72,
}  # to trace with
WHOLE_NUMBERS = {"style", "steps", "in_bar", "relations", "bar", "bar_steps", "back"}


def graph_inputs(sizes: Sizes) -> dict[str, dict[str, Shape]]:
    return {
        "listen": {
            "sheet": (1, "sheet", ROWS, MARKS),
            "sketch": (1, "window", DRUMS, SKETCH),
            "cues": (1, "window", CUES),
            "style": (1,),
            "character": (1, sizes.cell + sizes.trunk),
            "steps": ("window",),
            "in_bar": ("window", 3),
            "relations": ("window", "sheet"),
            "bar": ("sheet",),
            "bar_steps": ("bars", LONGEST_BAR_STEPS),
        },
        "play": {  # of one step
            "state": ("lanes", sizes.memory),
            "store": ("lanes", sizes.memory),
            "played": ("played", MARKS),
            "back": ("lane_drums", LAGS),
            "heard": ("lane_drums", sizes.cell),
            "chord_noise": ("lanes", len(CHORDS)),
            "gesture_noise": ("lane_drums", GESTURES),
            **dict.fromkeys(("shared", "own", "free", "given"), ("lane_drums", 2)),
        },
        "ornament": {"cells": ("n", sizes.cell), "earlier": ("n", 6), "noise": ("n", 2)},
        "encode": {"cells": ("steps", DRUMS, STROKES, 4)},
        "decode": {"latent": ("n", LATENT), "blur": ("n", 1)},
    }


class Graph(nn.Module):
    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return {**self.network.graphs(), "play": self.network.player.step}[self.name](*inputs)


def to_onnx(graph: Graph, inputs: dict[str, Shape]) -> bytes:
    examples = tuple(
        torch.zeros(
            [LENGTHS[size] if isinstance(size, str) else size for size in shape],
            dtype=torch.int64 if name in WHOLE_NUMBERS else torch.float32,
        )
        for name, shape in inputs.items()
    )
    varying = {
        name: {axis: size for axis, size in enumerate(shape) if isinstance(size, str)}
        for name, shape in inputs.items()
    }
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of every constant
        # The tracing exporter keeps an LSTM as one operator over a sequence of any length.
        torch.onnx.export(
            graph.eval(),
            examples,
            exported,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes=varying,
            opset_version=18,
            dynamo=False,
        )
    return scanned(exported.getvalue()) if graph.name == "play" else exported.getvalue()


def scanned(step: bytes) -> bytes:
    """The graph of one step, as a loop over a window. That spares a call from Python a step."""
    model = onnx.load_from_string(step)

    def outer(ends: Iterable[onnx.ValueInfoProto]) -> list[onnx.ValueInfoProto]:
        return [
            onnx.helper.make_tensor_value_info(
                f"all_{end.name}",
                end.type.tensor_type.elem_type,
                [None] * (len(end.type.tensor_type.shape.dim) + (index >= CARRIED)),
            )
            for index, end in enumerate(ends)
        ]

    inputs, outputs = outer(model.graph.input), outer(model.graph.output)
    loop = onnx.helper.make_node(
        "Scan",
        [end.name for end in inputs],
        [end.name for end in outputs],
        body=model.graph,
        num_scan_inputs=len(inputs) - CARRIED,
    )
    model.graph.CopyFrom(onnx.helper.make_graph([loop], "play", inputs, outputs))
    return bytes(model.SerializeToString())


def to_npz(tensors: dict[str, Tensor]) -> bytes:
    packed = io.BytesIO()
    np.savez(
        packed, allow_pickle=False, **{name: x.numpy(force=True) for name, x in tensors.items()}
    )
    return packed.getvalue()


def export(network: Network, path: Path) -> None:
    """Weights are rounded to 16 bits first, which halves the file. Both runtimes compute in 32."""
    network = copy.deepcopy(network).cpu()
    halves = {name: weight.half() for name, weight in network.state_dict().items()}
    network.load_state_dict(halves)
    characters = network.prior(torch.arange(network.sizes.characters))
    members = {
        "model.json": json.dumps({"format": FORMAT, "sizes": asdict(network.sizes)}).encode(),
        "weights.npz": to_npz(halves),
        "prior.npz": to_npz({"characters": characters, "about": network.prior.about}),
    }
    for name, inputs in graph_inputs(network.sizes).items():
        members[f"{name}.onnx"] = to_onnx(Graph(network, name), inputs)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_atomically(path, packed.getvalue())
