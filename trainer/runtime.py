"""A model file as a torch network, which is how it runs on a GPU."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from livegroove.drummer.model import ModelFile
from livegroove.errors import LivegrooveError
from livegroove.trainer.network import Network, Sizes


def torch_device(name: str) -> torch.device:
    if name != "cpu" and not torch.get_device_module(name).is_available():
        raise LivegrooveError(f"torch finds no {name!r} device on this machine; use cpu.")
    return torch.device(name)


def load_network(file: ModelFile) -> Network:
    try:
        network = Network(Sizes(**file.sizes()))
        weights = file.arrays("weights.npz")
        network.load_state_dict({name: torch.from_numpy(weights[name]) for name in weights})
    except (TypeError, RuntimeError) as error:
        raise file.damaged() from error
    return network.eval()


class TorchRuntime:
    def __init__(self, file: ModelFile, device: str) -> None:
        self._device = torch_device(device)
        self._graphs = load_network(file).to(self._device).graphs()

    @torch.inference_mode()
    def __call__(self, graph: str, *inputs: NDArray[Any]) -> Sequence[NDArray[Any]]:
        tensors = [torch.tensor(array, device=self._device) for array in inputs]
        return [output.cpu().numpy() for output in self._graphs[graph](*tensors)]
