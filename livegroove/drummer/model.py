"""Loading a model file, and running its graphs on a CPU or a GPU.

The file is a zip of model.json, prior.npz, one ONNX file for each of GRAPHS, and the same weights
for torch in weights.npz. Nothing in it is a pickle.
"""

import io
import json
import threading
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livegroove import models
from livegroove.drummer.prior import Prior
from livegroove.errors import LivegrooveError, how_to_add, unknown_name
from livegroove.rhythm.hits import Floats
from livegroove.rhythm.styles import STYLES

FORMAT = 1
SHIPPED = Path(models.__file__).with_name("drummer.groove")
LARGEST_BYTES = 500_000_000  # unpacked
DEVICES = ("cpu", "cuda", "mps")
GRAPHS = ("listen", "play", "ornament", "encode", "decode")
SIZES = ("cell", "trunk", "memory", "latent", "characters")

LATENT = 32  # numbers for each four steps
SKETCH = 7  # numbers a cell that the latent's decoder passes on
CUES = 5
NO_STYLE = len(STYLES)

Run = Callable[..., Sequence[NDArray[Any]]]  # a graph's name and its inputs, to its outputs


def cues(bpm: Floats, fill: Floats, blur: Floats) -> Floats:
    """(..., CUES) from three arrays of one shape. Blur 1 means that there is no latent."""
    tempo = np.log2(bpm.clip(50, 260) / 110)  # the data says nothing of tempos beyond
    return np.stack([2 * tempo, 2 * np.abs(tempo), fill, 1 - blur, blur < 1], -1, dtype=np.float32)


@dataclass(frozen=True)
class ModelFile:
    path: Path

    def read(self, name: str) -> bytes:
        try:
            with zipfile.ZipFile(self.path) as archive:
                if archive.getinfo(name).file_size > LARGEST_BYTES:
                    raise self.damaged()
                return archive.read(name)
        except FileNotFoundError:
            raise LivegrooveError(f"There is no model at {self.path}; check the path.") from None
        except (OSError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise self.damaged() from error

    def sizes(self) -> dict[str, int]:
        try:
            about = json.loads(self.read("model.json"))
            if about["format"] > FORMAT:
                raise LivegrooveError(f"{self.path} is from a newer livegroove; upgrade to use it.")
            return {name: int(about["sizes"][name]) for name in SIZES}
        except (ValueError, KeyError, TypeError) as error:
            raise self.damaged() from error

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        try:
            return dict(np.load(io.BytesIO(self.read(name)), allow_pickle=False))
        except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise self.damaged() from error

    def graph(self, name: str) -> bytes:
        content = self.read(f"{name}.onnx")
        # Under this key, ONNX lets a tensor name another file to read. Ours never do.
        if b"location" in content:
            raise self.damaged()
        return content

    def prior(self) -> Prior:
        try:
            prior = Prior(**self.arrays("prior.npz"))
            (count, _), about = prior.characters.shape, prior.about
            if about.shape != (count, 5) or not (about >= 0).all() or not about[:, 3].any():
                raise self.damaged()
        except (TypeError, ValueError) as error:
            raise self.damaged() from error
        return prior

    def damaged(self) -> LivegrooveError:
        return LivegrooveError(f"{self.path} is damaged or is not a livegroove model; use another.")


class OnnxRuntime:
    """Opens each graph when it is first run, since most jobs need two of the five."""

    def __init__(self, file: ModelFile) -> None:
        self._file = file
        self._graphs: dict[str, tuple[Any, list[str], list[str]]] = {}
        self._opening = threading.Lock()

    def __call__(self, graph: str, *inputs: NDArray[Any]) -> Sequence[NDArray[Any]]:
        session, names, outputs = self._graphs.get(graph) or self._open(graph)
        try:
            results: Sequence[NDArray[Any]] = session.run(
                outputs, dict(zip(names, inputs, strict=True))
            )
        except Exception as error:  # its errors share no base class
            raise self._file.damaged() from error
        return results

    def _open(self, graph: str) -> tuple[Any, list[str], list[str]]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores are for the audio and the DAW
        options.log_severity_level = 4
        with self._opening:
            content = self._file.graph(graph)
            try:
                session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            except Exception as error:
                raise self._file.damaged() from error
        inputs, outputs = (
            [end.name for end in ends] for ends in (session.get_inputs(), session.get_outputs())
        )
        return self._graphs.setdefault(graph, (session, inputs, outputs))


@dataclass(frozen=True)
class Drummer:
    """A loaded model. It holds no state, so threads may share it."""

    run: Run
    memory_size: int
    prior: Prior


def load_drummer(model: str | Path | None = None, device: str = "cpu") -> Drummer:
    if device not in DEVICES:
        raise unknown_name("device", device, DEVICES)
    file = ModelFile(Path(model).expanduser() if model else SHIPPED)
    memory_size = file.sizes()["memory"]
    if device == "cpu":
        return Drummer(OnnxRuntime(file), memory_size, file.prior())
    try:
        from livegroove.trainer.runtime import TorchRuntime
    except ModuleNotFoundError as error:
        raise LivegrooveError(
            f"The device {device!r} needs torch. Use cpu, or {how_to_add('train')}."
        ) from error
    return Drummer(TorchRuntime(file, device), memory_size, file.prior())
