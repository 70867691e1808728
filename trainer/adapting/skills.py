"""What a model can do, before and after it was adapted. No torch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.rhythm.drums import DRUM_NAMES, Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from livegroove.rhythm.styles import STYLES
from livegroove.trainer.adapting.verdict import Change
from livegroove.trainer.dataset import Performance
from livegroove.trainer.scores.exam import BEST_ESTIMATE
from livegroove.trainer.scores.metrics import Share, pattern_f1
from livegroove.trainer.scores.windows import Window, cut_windows, pattern, spread, tapped

Skill = Callable[[Drummer, Groove, int], Share]  # on one excerpt, with a seed
MOST_WINDOWS = 240
ODD_METERS = (Meter(3, 4), Meter(7, 8), Meter(6, 8), Meter(5, 4))


def inpainting(drummer: Drummer, real: Groove, _: int) -> Share:
    """F1 in bars 7 to 10 of 16, as `bench quality` takes it."""
    gap = Region(*real.bar_lines_beats[[6, 10]].tolist())
    around = real.with_hits(real.hits[~gap.holds(real.hits)])
    ours = verbs.inpaint(drummer, around, gap, BEST_ESTIMATE).groove
    return Share(pattern_f1(pattern(real.excerpt(6, 10)), pattern(ours.excerpt(6, 10))).value)


def odd_inpainting(drummer: Drummer, real: Groove, seed: int) -> Share:
    """The same, with each bar cut short to 3/4 or 7/8."""
    bar = real.bars[0]._replace(meter=ODD_METERS[seed % 2])
    length_beats = bar.meter.length_beats
    hits = (
        real.hits.between(4 * i, 4 * i + length_beats).shifted(i * (length_beats - 4))
        for i in range(len(real.bars))
    )
    return inpainting(drummer, Groove(Hits.join(*hits), (bar,) * len(real.bars)), seed)


def drumify(drummer: Drummer, real: Groove, _: int) -> Share:
    silence, taps = real.with_hits(Hits.of()), tapped(real.hits)
    take = verbs.drumify(drummer, silence, taps, BEST_ESTIMATE, exact=True)
    return pattern_f1(pattern(real), pattern(take.groove))


def toms_in_a_fill(drummer: Drummer, real: Groove, seed: int) -> Share:
    last_bar = Region(*real.bar_lines_beats[-2:].tolist())
    hits = verbs.inpaint(drummer, real, last_bar, Manner(seed=seed), fill=True).groove.hits
    drums = hits.drum[last_bar.holds(hits)]
    return Share(int(np.isin(drums, list(DRUM_NAMES["toms"])).sum()), len(drums))


def downbeats(drummer: Drummer, real: Groove, seed: int) -> Share:
    """The new bars in an odd metre that start with a kick."""
    bars = (Bar(ODD_METERS[seed % len(ODD_METERS)], real.bars[0].bpm),) * 4
    groove = verbs.generate(drummer, bars, Manner(seed=seed)).groove
    return Share(int(pattern(groove)[groove.bar_lines_steps[:-1], Drum.KICK].sum()), len(bars))


def in_style(judge: Drummer, drummer: Drummer, real: Groove, seed: int) -> Share:
    style = STYLES[seed % len(STYLES)]
    groove = verbs.generate(drummer, real.bars, Manner(style, seed=seed)).groove
    return Share(verbs.recognise_style(judge, groove) == style)


def changed(skill: Skill, windows: Sequence[Window], before: Drummer, after: Drummer) -> Change:
    shares = [
        skill(drummer, window.groove, seed)
        for drummer, (seed, window) in product((before, after), enumerate(windows))
    ]
    files = [window.file for window in windows]
    return Change.of(files, shares[: len(windows)], shares[len(windows) :])


def other_skills(
    others: Sequence[Performance], before: Drummer, after: Drummer
) -> Iterator[tuple[str, Change]]:
    """On the playing of drummers whom neither model was adapted to."""
    short, long = (spread(cut_windows(others, bars), MOST_WINDOWS) for bars in (4, 16))
    for name, skill, windows in (
        ("Inpainting, F1", inpainting, long),
        ("Inpainting in 3/4 and 7/8, F1", odd_inpainting, long),
        ("Drumify, F1", drumify, short),
        ("Share of a fill's hits on toms", toms_in_a_fill, short),
        ("New bars in odd metres with a kick on one", downbeats, short),
        ("Named style, as the base model recognises it", partial(in_style, before), short),
    ):
        if windows:
            yield name, changed(skill, windows, before, after)
