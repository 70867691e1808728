"""The training loop: seeded, resumable, with a progress bar and averaged weights."""

import copy
import io
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel
from tqdm import trange

from livegroove.files.atomic import write_atomically
from livegroove.trainer.precision import quickly

WARM_UP_UPDATES = 50


class Schedule(NamedTuple):
    updates: int
    rate: float
    weight_decay: float
    seed: int = 0
    muon: bool = True  # for the matrices; otherwise AdamW trains everything
    clip: float = 5.0  # of the gradient's norm
    check_every: int = 250  # updates between checkpoints, and between validations
    patience: float = math.inf  # validations in a row with no gain, after which it stops
    limit_s: float = math.inf  # if this comes first, the rate falls by the clock

    def rate_at(self, update: int, share_done: float) -> float:
        """Warm up, hold, and fall to almost nothing over the second half."""
        return self.rate * min((update + 1) / WARM_UP_UPDATES, 1, 0.02 + 2 * (1 - share_done))


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values all near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    with quickly(matrix.device):
        for _ in range(5):
            gram = x @ x.T
            x = x.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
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
            if matrix.grad is None:
                continue
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 0.05)
            as_adam = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(orthogonal(matrix.grad.lerp(momentum, 0.95)), alpha=group["lr"] * as_adam)


def optimisers_of(module: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, parameter in module.named_parameters():
        is_matrix = "weight" in name and parameter.ndim == 2 and min(parameter.shape) >= 48
        if parameter.requires_grad:
            (matrices if is_matrix and schedule.muon else others).append(parameter)
    decay = 0.01 if schedule.muon else schedule.weight_decay
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=decay, fused=True)
    return [Muon(matrices, schedule.weight_decay), adam] if matrices else [adam]


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Decayed weights would otherwise slow a CPU many times over."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def fit(
    module: nn.Module,
    loss: Callable[[np.random.Generator], Tensor],
    schedule: Schedule,
    checkpoint: Path | None = None,
    validate: Callable[[], float] | None = None,
    watch: Callable[[float], None] | None = None,
) -> None:
    """Train `module` from where the checkpoint left off, and leave it with its averaged weights.

    With `validate`, which gives the module's loss, it keeps the average that scored lowest.
    `watch` is told the share done, in place of the progress bar, and may raise to cancel.
    """
    optimisers = optimisers_of(module, schedule)
    # An average over about the last tenth of the updates so far
    average = AveragedModel(module, avg_fn=lambda old, new, n: old.lerp(new, 10 / (n + 10)))
    best = copy.deepcopy(module)
    parts: list[nn.Module | torch.optim.Optimizer] = [module, average, best, *optimisers]
    done = 0
    scores: list[float] = []
    if checkpoint and checkpoint.exists():
        done, scores, states = torch.load(checkpoint, map_location="cpu", weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    module.train()
    recent = []
    start_s = time.monotonic()
    share_done = done / schedule.updates
    name = checkpoint.stem if checkpoint else None
    with trange(schedule.updates, initial=done, desc=name, disable=bool(watch)) as bar:
        while share_done < 1 and not _has_stalled(scores, schedule.patience):
            rng = np.random.default_rng([schedule.seed, done])
            torch.manual_seed(rng.integers(2**31))
            module.zero_grad(set_to_none=False)
            value = loss(rng)
            torch.autograd.backward(value)
            nn.utils.clip_grad_norm_(module.parameters(), schedule.clip)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = schedule.rate_at(done, share_done)
                optimiser.step()
            average.update_parameters(module)
            recent.append(value.item())
            done += 1
            by_the_clock = (time.monotonic() - start_s) / schedule.limit_s
            share_done = min(1, max(done / schedule.updates, by_the_clock))
            if done % schedule.check_every == 0 or share_done == 1:
                if validate:
                    scores.append(_score(module, average.module, validate))
                if not scores or scores[-1] == min(scores):
                    best.load_state_dict(average.module.state_dict())
                if checkpoint:
                    saved = io.BytesIO()
                    torch.save((done, scores, [part.state_dict() for part in parts]), saved)
                    write_atomically(checkpoint, saved.getvalue())
                bar.set_postfix(loss=np.mean(recent))
                recent.clear()
            bar.update()
            if watch:
                watch(share_done)
    module.load_state_dict(best.state_dict())
    module.eval()


def _has_stalled(scores: list[float], patience: float) -> bool:
    return bool(scores) and len(scores) - 1 - scores.index(min(scores)) >= patience


@torch.no_grad()
def _score(module: nn.Module, weights: nn.Module, validate: Callable[[], float]) -> float:
    """What `validate` makes of the module while it has these other weights."""
    own = copy.deepcopy(module.state_dict())
    module.load_state_dict(weights.state_dict())
    module.eval()
    score = validate()
    module.load_state_dict(own)
    module.train()
    return score
