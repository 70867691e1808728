"""The four designs as drummers, against livegroove's model, on the contexts of `bench quality`."""

from collections.abc import Sequence

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.rhythm.hits import Ints
from livegroove.trainer.musib import noise, protocol
from livegroove.trainer.musib.design import BEST_DRUMS, SAMPLED, Design
from livegroove.trainer.musib.encoding import DRUMS, GAP, GAP_BARS, drum_tokens
from livegroove.trainer.musib.metrics import DIVERGENCES, HIT_F1, NLL, hit_f1, mean, score
from livegroove.trainer.musib.protocol import COPIES, Contexts
from livegroove.trainer.musib.report import Row, Table
from livegroove.trainer.musib.songs import Songbook
from livegroove.trainer.musib.training import size_of
from livegroove.trainer.scores import accuracy
from livegroove.trainer.scores.windows import Window

OURS = "livegroove"


class Contest:
    """`parameters` is the size of the drummer's network."""

    def __init__(
        self,
        windows: Sequence[Window],
        drummer: Drummer,
        parameters: int,
        rivals: dict[str, Design],
        seed: int,
    ) -> None:
        self.windows, self.drummer, self.rivals, self.seed = windows, drummer, rivals, seed
        self.sizes = {OURS: parameters} | {name: size_of(each) for name, each in rivals.items()}
        tokens = np.array([drum_tokens(window.groove) for window in windows])
        self.contexts = Contexts([window.file for window in windows], tokens)

    def best_estimates(self, split: str) -> Table:
        songs, tokens = self.contexts
        gaps = {OURS: self._our_gaps(temperature=0)}
        for name, rival in self.rivals.items():
            gaps[name] = protocol.leak_free_gaps(rival, tokens, BEST_DRUMS, self.seed)
        gaps |= {name: self.contexts.around[:, bars] for name, bars in COPIES.items()}
        gaps["Vote of the bars around"] = vote(self.contexts.around)
        rows = self._rows(gaps)
        for name, rival in self.rivals.items():
            rows[name].scores[NLL] = mean(songs, protocol.leak_free_nll(rival, tokens, self.seed))

        best = max(self.rivals, key=lambda name: rows[name].scores[HIT_F1].value)
        lead = mean(songs, hit_f1(tokens[:, GAP], gaps[OURS]) - hit_f1(tokens[:, GAP], gaps[best]))
        note = (
            f"{HIT_F1}, {OURS} less the best rival, {best}: {lead.value:+.3f}"
            f" ({lead.low:+.3f} to {lead.high:+.3f})."
        )
        return Table(f"Drums, {split}, best estimates: {self.contexts}", [*rows.values()], [note])

    def samples(self, split: str, book: Songbook) -> Table:
        gaps = {OURS: self._our_gaps(Manner().temperature)}
        for name, rival in self.rivals.items():
            gaps[name] = protocol.leak_free_gaps(rival, self.contexts.tokens, SAMPLED, self.seed)
        rows = self._rows(gaps)
        other = noise.other_songs(
            DRUMS, self.contexts, protocol.every_context(book.splits["train"])
        )
        same = noise.same_songs(DRUMS, self.contexts)

        def verdict(metric: str) -> str:
            best = min(self.rivals, key=lambda name: rows[name].scores[metric].value)
            ours, theirs = (rows[name].scores[metric].value for name in (OURS, best))
            places = (
                f"{'within' if ours <= row.scores[metric].high else 'above'} the noise of {which}"
                f" (up to {row.scores[metric].high:.3f})"
                for which, row in (("other songs", other), ("the same songs", same))
            )
            return f"- {metric}: {ours:.3f} against {best}'s {theirs:.3f}; {', '.join(places)}."

        title = f"Drums, {split}, sampled: {self.contexts}"
        return Table(title, [*rows.values(), other, same], ["\n".join(map(verdict, DIVERGENCES))])

    def _our_gaps(self, temperature: float) -> Ints:
        gaps = []
        for seed, window in enumerate(self.windows, self.seed * len(self.windows)):
            real = window.groove
            around = real.with_hits(real.hits[~accuracy.GAP.holds(real.hits)])
            manner = Manner(temperature=temperature, seed=seed)
            take = verbs.inpaint(self.drummer, around, accuracy.GAP, manner)
            gaps.append(drum_tokens(take.groove)[GAP])
        return np.array(gaps)

    def _rows(self, gaps: dict[str, Ints]) -> dict[str, Row]:
        return {
            name: Row(name, score(DRUMS, *self.contexts, each), self.sizes.get(name))
            for name, each in gaps.items()
        }


def vote(around: Ints) -> Ints:
    """The hits that enough of the twelve bars have, four times over."""
    struck = DRUMS.classes[around].sum(axis=1, keepdims=True) >= accuracy.VOTES
    return np.repeat(struck @ (1 << np.arange(struck.shape[-1])), GAP_BARS, axis=1)
