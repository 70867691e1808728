"""Choosing a character for a new groove from the model's learned prior."""

from dataclasses import dataclass

import numpy as np

from livegroove.rhythm.hits import Floats
from livegroove.rhythm.meter import Bar

TEMPO_SPREAD = 0.15  # a character from 15% away in tempo is still a likely choice
OTHER_STYLE, OTHER_METER = 1e-6, 1e-8  # odds, which count only where there is no better
ANY_GROOVE = 0.3  # the odds of one that never plays a plain beat, where a plain one has 1 more


@dataclass(frozen=True, eq=False)
class Prior:
    characters: Floats  # (characters, width)
    about: Floats  # (characters, 5): style, tempo, whether compound, weight, share of plain bars

    @property
    def nobody(self) -> Floats:
        return np.zeros(self.characters.shape[1], dtype=np.float32)

    def draw(self, style: int | None, bar: Bar, rng: np.random.Generator | None) -> Floats:
        """With no `rng`, the likeliest."""
        styles, bpm, compound, weight, plain = self.about.T.astype(np.float64)
        # Heavy tails, so that a style known only at other tempos still beats a stranger.
        odds = weight / (1 + (np.log(bpm / bar.bpm) / TEMPO_SPREAD) ** 2 / 3) ** 2
        odds *= np.where(compound == bar.meter.compound, 1, OTHER_METER)
        if style is None:  # whoever names no style expects a plain beat
            odds *= plain**3 + OTHER_STYLE
        else:
            odds *= np.where(styles == style, 1, OTHER_STYLE) * (plain + ANY_GROOVE)
        chosen = rng.choice(len(odds), p=odds / odds.sum()) if rng else odds.argmax()
        character: Floats = self.characters[chosen]
        return character
