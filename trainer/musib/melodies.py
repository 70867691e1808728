"""The four designs on melodies: with no leak, and by MUSIB's own protocol."""

from collections.abc import Iterator

from livegroove.rhythm.hits import Floats, Ints
from livegroove.trainer.musib import noise, protocol
from livegroove.trainer.musib.design import Design
from livegroove.trainer.musib.encoding import MELODY
from livegroove.trainer.musib.metrics import NLL, mean, score
from livegroove.trainer.musib.protocol import COPIES, Contexts
from livegroove.trainer.musib.report import Row, Table
from livegroove.trainer.musib.songs import Songbook
from livegroove.trainer.musib.training import size_of


def leak_free(book: Songbook, designs: dict[str, Design], split: str, seed: int) -> Table:
    contexts = protocol.every_context(book.splits[split])
    rows = []
    for name, design in designs.items():
        gaps = protocol.leak_free_gaps(design, contexts.tokens, design.decoding, seed)
        nll = protocol.leak_free_nll(design, contexts.tokens, seed)
        rows.append(_row(name, design, contexts, gaps, nll, as_published=False))
    rows += _copies(contexts, as_published=False)
    rows.append(noise.other_songs(MELODY, contexts, protocol.every_context(book.splits["train"])))
    return Table(f"{book.name}, {split}, leak-free: {contexts}", rows)


def published(book: Songbook, designs: dict[str, Design], split: str, seed: int) -> Table:
    contexts = protocol.first_contexts(book.splits[split], seed)
    rows = []
    for name, design in designs.items():
        gaps = protocol.published_gaps(design, contexts.tokens, seed)
        nll = protocol.published_nll(design, contexts.tokens, seed)
        truth = contexts._replace(tokens=design.as_published(contexts.tokens))
        rows.append(_row(name, design, truth, gaps, nll, as_published=True))
    for name, design in designs.items():  # the same contexts, so that only the leaks differ
        gaps = protocol.leak_free_gaps(design, contexts.tokens, design.decoding, seed)
        scores = score(MELODY, *contexts, gaps, as_published=True)
        rows.append(Row(f"{name}, no leak", scores, size_of(design)))
    rows += _copies(contexts, as_published=True)
    others = protocol.first_contexts(book.splits["train"], seed)
    rows.append(noise.other_songs(MELODY, contexts, others, as_published=True))
    return Table(f"{book.name}, {split}, MUSIB's protocol: {contexts}", rows)


def _row(
    name: str, design: Design, contexts: Contexts, gaps: Ints, nll: Floats, as_published: bool
) -> Row:
    scores = {NLL: mean(contexts.songs, nll), **score(MELODY, *contexts, gaps, as_published)}
    return Row(name, scores, size_of(design))


def _copies(contexts: Contexts, as_published: bool) -> Iterator[Row]:
    for name, bars in COPIES.items():
        yield Row(name, score(MELODY, *contexts, contexts.around[:, bars], as_published))
