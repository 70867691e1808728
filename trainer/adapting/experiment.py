"""Leaving drummers out of a base model, and adapting it on twenty minutes of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from livegroove.drummer.model import load_drummer
from livegroove.errors import LivegrooveError, unknown_name
from livegroove.rhythm.groove import Groove
from livegroove.trainer.adapting import skills
from livegroove.trainer.adapting.learning import Lesson, learn
from livegroove.trainer.adapting.takes import minutes_of
from livegroove.trainer.adapting.verdict import Change, compare, hold_out
from livegroove.trainer.dataset import Performance
from livegroove.trainer.export import export
from livegroove.trainer.scores.results import table
from livegroove.trainer.scores.windows import cut_windows, loudest
from livegroove.trainer.train import Recipe, train

MINUTES = 20
MOST_MINUTES_A_TAKE = 1.5
BASE_UPDATES = 3300


def short_recipe(longer: float = 1, seed: int = 0) -> Recipe:
    """The shipped model's, cut short. Nothing that is measured here uses the latent."""
    whole = Recipe(seed=seed)
    return Recipe(
        whole.sizes,
        latent=whole.latent._replace(updates=max(1, round(150 * longer))),
        playing=whole.playing._replace(updates=max(1, round(BASE_UPDATES * longer))),
        seed=seed,
    )


@dataclass(frozen=True)
class Row:
    adapted_on: str
    scored_on: str
    measure: str
    scores: Change


def markdown(rows: Sequence[Row]) -> str:
    def cells(row: Row) -> Sequence[str]:
        form = ".2f" if row.scores.before > 2 else ".3f"
        figures = (format(value, form) for value in (row.scores.before, row.scores.after))
        return (row.adapted_on, row.scored_on, row.measure, *figures, row.scores.percent())

    header = ("Adapted on", "Scored on", "Measure", "Before", "After", "Change (95% interval)")
    return table(header, map(cells, rows))


def twenty_minutes(performances: Sequence[Performance], seed: int) -> list[Groove]:
    """The openings of their beats, in a random order, as if they had sat down to play a few."""
    beats = [played.groove for played in performances if not played.is_fill]
    chosen, left = [], float(MINUTES)
    for groove in (beats[i] for i in np.random.default_rng(seed).permutation(len(beats))):
        bar_minutes = minutes_of(groove) / len(groove.bars)
        if bars := min(len(groove.bars), int(min(left, MOST_MINUTES_A_TAKE) / bar_minutes)):
            chosen.append(groove.excerpt(0, bars))
            left -= bars * bar_minutes
    return chosen


@dataclass(frozen=True)
class Experiment:
    training: Sequence[Performance]
    scored: Sequence[Performance]  # another split
    drummers: Sequence[str]  # left out of the base model
    folder: Path
    recipe: Recipe
    device: torch.device
    lesson: Lesson = field(default_factory=Lesson)

    def __post_init__(self) -> None:
        known = sorted({played.drummer for played in self.training})
        for drummer in self.drummers:
            if drummer not in known:
                raise unknown_name("drummer", drummer, known)
            if not cut_windows(_of(drummer, self.scored), 16):
                raise LivegrooveError(f"{drummer} has too little in that split; choose another.")
        if not set(known) - set(self.drummers):
            raise LivegrooveError("No drummer is left for the base model; leave fewer out.")

    def base(self) -> Path:
        path = self.folder / "base.groove"
        if not path.exists():
            others = [played for played in self.training if played.drummer not in self.drummers]
            export(train(others, self.recipe, self.folder, self.device), path)
        return path

    def adapted(self, drummer: str) -> Path:
        """As `livegroove train` would make it, given all the time that it wants."""
        path, seed = self.folder / f"{drummer}.groove", self.recipe.seed
        if not path.exists():
            learnt, _ = hold_out(twenty_minutes(_of(drummer, self.training), seed))
            saved = path.with_suffix(".pt")
            network = learn(self.base(), learnt, self.lesson, self.device, seed, checkpoint=saved)
            export(network, path)
        return path

    def rows(self) -> Iterator[Row]:
        """Another left-out drummer is the control: what more training alone would have gained."""
        before = load_drummer(self.base())
        others = [played for played in self.scored if played.drummer not in self.drummers]
        for drummer in self.drummers:
            after = load_drummer(self.adapted(drummer))
            for player in sorted(self.drummers, key=drummer.__ne__):
                theirs = _of(player, self.scored)
                windows = cut_windows(theirs)
                reals = [each.groove.with_hits(loudest(each.groove.hits)) for each in windows]
                timing, velocity = compare([each.file for each in windows], reals, before, after)
                yield Row(drummer, player, "Timing error, cold (ms)", timing)
                yield Row(drummer, player, "Velocity error, cold", velocity)
                if player == drummer:
                    f1 = skills.changed(skills.inpainting, cut_windows(theirs, 16), before, after)
                    yield Row(drummer, player, "Inpainting, F1", f1)
            for measure, change in skills.other_skills(others, before, after):
                yield Row(drummer, "the others", measure, change)


def _of(drummer: str, performances: Sequence[Performance]) -> list[Performance]:
    return [played for played in performances if played.drummer == drummer]
