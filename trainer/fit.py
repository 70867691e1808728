"""The training loop: seeded, resumable, with a progress bar and averaged weights."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel
from tqdm import trange

from livegroove.files.atomic import write_atomically

CHECKPOINT_EVERY = 250


class Schedule(NamedTuple):
    updates: int
    rate: float
    weight_decay: float
    seed: int = 0

    def rate_at(self, update: int) -> float:
        """Warm up, hold, and fall to almost nothing over the second half."""
        return self.rate * min((update + 1) / 50, 1, 0.02 + 2 * (1 - update / self.updates))


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values all near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum (Jordan and others, 2024). torch's own works in bfloat16, which
    many CPUs emulate slowly."""

    def __init__(self, matrices: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 0.05)
            as_adam = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(orthogonal(matrix.grad.lerp(momentum, 0.95)), alpha=group["lr"] * as_adam)


def fit(
    module: nn.Module,
    loss: Callable[[np.random.Generator], Tensor],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train `module` from where the checkpoint left off, and leave it with its averaged weights."""
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, parameter in module.named_parameters():
        is_matrix = "weight" in name and parameter.ndim == 2 and min(parameter.shape) >= 48
        (matrices if is_matrix else others).append(parameter)
    optimisers = [
        Muon(matrices, schedule.weight_decay),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]
    # An average over about the last tenth of the updates so far
    average = AveragedModel(module, avg_fn=lambda old, new, n: old.lerp(new, 10 / (n + 10)))
    parts: list[nn.Module | torch.optim.Optimizer] = [module, average, *optimisers]
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, map_location="cpu", weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    module.train()
    recent = []
    bar = trange(done, schedule.updates, initial=done, total=schedule.updates, desc=checkpoint.stem)
    for update in bar:
        rng = np.random.default_rng([schedule.seed, update])
        torch.manual_seed(rng.integers(2**31))
        module.zero_grad(set_to_none=False)
        value = loss(rng)
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_(module.parameters(), 5.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate_at(update)
            optimiser.step()
        average.update_parameters(module)
        recent.append(value.item())
        if (update + 1) % CHECKPOINT_EVERY == 0 or update + 1 == schedule.updates:
            saved = io.BytesIO()
            torch.save((update + 1, [part.state_dict() for part in parts]), saved)
            write_atomically(checkpoint, saved.getvalue())
            bar.set_postfix(loss=np.mean(recent))
            recent.clear()
    module.load_state_dict(average.module.state_dict())
    module.eval()
