"""Every measure of a model, by the name that `livegroove bench quality --rows` takes."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec

from livegroove.errors import LivegrooveError, unknown_name
from livegroove.trainer.scores import accuracy, controls, playing, realism
from livegroove.trainer.scores.exam import Exam
from livegroove.trainer.scores.results import Result

Row = Callable[[Exam], Iterable[Result]]

ROWS: dict[str, Row] = {
    "timing": accuracy.timing,
    "listening": accuracy.listening,
    "inpainting": accuracy.inpainting,
    "drumify": accuracy.drumify,
    "reconstruction": accuracy.reconstruction,
    "humanize": realism.humanize_realism,
    "generate": realism.generate_realism,
    "later": realism.later_realism,
    "gestures": playing.gestures,
    "novelty": playing.novelty,
    "limbs": playing.limbs,
    "long": playing.long_runs,
    "style": controls.style,
    "recognition": controls.recognition,
    "knobs": controls.knobs,
    "vary": controls.vary,
    "morph": controls.morph,
}
JUDGED_BY_TREES = {"humanize", "generate", "later", "style"}


def parse_rows(names: str) -> dict[str, Row]:
    """The rows in a list such as "timing,drumify". An empty list means all."""
    chosen = names.lower().replace(",", " ").split() or list(ROWS)
    for name in chosen:
        if name not in ROWS:
            raise unknown_name("row", name, ROWS)
        if name in JUDGED_BY_TREES and not find_spec("sklearn"):
            raise LivegrooveError(f"The {name} row needs scikit-learn; install livegroove[train].")
    return {name: ROWS[name] for name in chosen}
