"""`train`: from a folder of takes to a model file, and a verdict on it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from livegroove.api.clip import PathLike
from livegroove.api.options import number, whole_number
from livegroove.api.words import counted
from livegroove.drummer.model import DEVICES, load_drummer
from livegroove.errors import LivegrooveError, how_to_add, unknown_name
from livegroove.files.atomic import write_atomically
from livegroove.files.grooves import Kit
from livegroove.files.models import Model, destination, find_model
from livegroove.trainer.adapting.takes import Takes, read_takes
from livegroove.trainer.adapting.verdict import Verdict, hold_out, judge

FINISHING_S = 4.0  # to write the model and judge it
FEW_UPDATES = 50
SURE_SHARE = 0.05  # of the training, before which its pace says little


class Progress(NamedTuple):
    share: float  # done, from 0 to 1
    left_s: float

    def __str__(self) -> str:
        minutes, seconds = divmod(round(self.left_s), 60)
        return f"about {minutes}:{seconds:02} left"


@dataclass(frozen=True, repr=False)
class Trained:
    """It prints as the command's last lines do, and can be given as any verb's `model`."""

    path: Path
    takes: Takes
    verdict: Verdict
    seed: int
    seconds: float
    updates: int

    def summary(self) -> dict[str, object]:
        run = {"seed": self.seed, "seconds": round(self.seconds, 1), "updates": self.updates}
        found = {**self.takes.summary(), "held_out": self.verdict.summary()}
        return {"output": str(self.path), **run, **found}

    @property
    def findings(self) -> str:
        hurried = f"There was time for only {counted(self.updates, 'update')}; give it longer.\n"
        return f"{hurried * (self.updates < FEW_UPDATES)}{self.verdict}"

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"{self.findings}\nWrote {self.path}"


def train(
    folder: PathLike,
    output: PathLike,
    *,
    minutes: float = 5.0,
    model: Model = None,
    device: str = "cpu",
    kit_in: Kit = None,
    track: int | str | None = None,
    seed: int = 0,
    on_report: Callable[[Takes], object] = lambda takes: None,
    on_progress: Callable[[Progress], object] = lambda progress: None,
) -> Trained:
    """Teach `model`, or the shipped one, to play like the takes in `folder`.

    `output` is a name or a path. `minutes` is the most that the whole job should take. Either
    callback may raise to cancel, and then nothing is written.
    """
    start_s = monotonic()
    budget_s = 60 * number("time in minutes", minutes, 0.01, 1440)
    seed = whole_number("seed", seed, 0, 2**63 - 1)
    if device not in DEVICES:
        raise unknown_name("device", device, DEVICES)
    base = find_model(model)
    before = load_drummer(base)
    path = destination(output, base)
    takes = read_takes(folder, kit_in, track)
    on_report(takes)
    takes.check()
    try:
        from livegroove.trainer.adapting.learning import Lesson, learn
        from livegroove.trainer.export import export
        from livegroove.trainer.runtime import torch_device

        import_module("onnx")  # which the export would miss only at the very end
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise LivegrooveError(f"Training needs {package}; {how_to_add('train')}.") from error

    learnt, held = hold_out(takes.passages)
    # However long the reading took, a third of the time goes to learning.
    limit_s = max(budget_s - (monotonic() - start_s) - FINISHING_S, budget_s / 3)
    end_s, began_s, updates = monotonic() + limit_s, monotonic(), 0

    def watch(share: float) -> None:
        nonlocal began_s, updates
        updates += share > 0
        now_s = monotonic()
        left_s = allowed_s = max(end_s - now_s, 0)
        if share == 0:
            began_s = now_s
        elif share > SURE_SHARE:
            left_s = (now_s - began_s) * (1 - share) / share
        on_progress(Progress(share, min(left_s, allowed_s) + FINISHING_S))

    network = learn(base, learnt, Lesson(), torch_device(device), seed, limit_s, watch)
    with TemporaryDirectory(prefix="livegroove-") as scratch:
        draft = Path(scratch, "new.groove")
        export(network, draft)
        verdict = judge(held, before, load_drummer(draft))
        on_progress(Progress(1.0, 0.0))
        write_atomically(path, draft.read_bytes())
    return Trained(path, takes, verdict, seed, monotonic() - start_s, updates)
