"""What the drummer can be asked to do. Each verb sets a mask and calls the one operation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from livegroove.drummer import intent
from livegroove.drummer.cells import (
    ARTICULATION,
    EARLIEST_STEPS,
    HIT,
    LATEST_STEPS,
    OFFSET,
    VELOCITY,
    rhythm_marks,
    to_cells,
    to_hits,
    to_velocity,
)
from livegroove.drummer.hearing import Task, hear
from livegroove.drummer.knobs import with_density, with_feel
from livegroove.drummer.limbs import within_reach
from livegroove.drummer.manner import Manner, Take
from livegroove.drummer.model import LATENT, Drummer
from livegroove.drummer.operation import operate, windows
from livegroove.drummer.reference import habit_gap, passage
from livegroove.rhythm.drums import ARTICULATIONS
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Flags, Floats, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar
from livegroove.rhythm.styles import STYLES

BLEND_BLUR = 0.7  # how freely the player may mend a mixture of latents, at its most mixed


def generate(drummer: Drummer, bars: tuple[Bar, ...], manner: Manner) -> Take:
    return continue_(drummer, Groove(Hits.of(), ()), bars, manner)


def continue_(drummer: Drummer, groove: Groove, bars: tuple[Bar, ...], manner: Manner) -> Take:
    """The groove, and then the new bars."""
    longer = groove.then(Groove(Hits.of(), bars))
    return inpaint(drummer, longer, Region(groove.length_beats, longer.length_beats), manner)


def inpaint(
    drummer: Drummer, groove: Groove, region: Region, manner: Manner, fill: bool = False
) -> Take:
    """Rewrite the region to suit what is around it. Every other hit stays as it is."""
    task = _to_write(groove, region)
    steps = _steps(groove, region)
    task.fill[steps.start : steps.stop] = fill
    task.invented = not task.known.any()
    return _write(drummer, task, region, manner)


def drumify(
    drummer: Drummer,
    groove: Groove,
    rhythm: Hits,
    manner: Manner,
    region: Region | None = None,
    exact: bool = False,
) -> Take:
    """Drums for a rhythm, whose pieces are ignored. If exact, they fall on its steps alone."""
    region = region or _whole(groove)
    task = _to_write(groove, region)
    onsets = to_cells(replace(rhythm, piece=np.zeros_like(rhythm.piece)), groove.length_steps)
    # Taps are as loud as the drums that they stand for. Another instrument's notes are not.
    task.rhythm = rhythm_marks(onsets, exact, velocity=exact and not intent.is_flat(rhythm))
    if region.open_ended:
        task.rhythm[max(_steps(groove, region).stop, rhythm.step.max(initial=0) + 1) :] = 0
    return _write(drummer, task, region, manner)


def vary(drummer: Drummer, groove: Groove, amount: float, manner: Manner) -> Take:
    """Through the latent and back. Amount 0 decodes its mean, and 1 leaves only a trace of it."""
    blur = 0.95 * amount**0.75
    latent = _encode(drummer, groove)
    noise = np.random.default_rng([manner.seed % 2**64, 1]).standard_normal(latent.shape)
    return _decode(drummer, groove.bars, (1 - blur**2) ** 0.5 * latent + blur * noise, blur, manner)


def blend(
    drummer: Drummer, grooves: Sequence[Groove], weights: Sequence[float], manner: Manner
) -> Take:
    """A point among the grooves' latents, over the first one's bars. Shorter ones repeat."""
    shares = np.divide(weights, sum(weights))
    latents = [_encode(drummer, groove) for groove in grooves]
    latent = np.zeros_like(latents[0])
    for share, each in zip(shares, latents, strict=True):
        latent += share * each[np.arange(len(latent)) % len(each)]
    blur = BLEND_BLUR * max(0.0, 1 - float(shares @ shares)) ** 0.5
    return _decode(drummer, grooves[0].bars, latent, blur, manner)


def humanize(
    drummer: Drummer,
    groove: Groove,
    manner: Manner,
    region: Region | None = None,
    timing: float = 1.0,
    velocity: float = 1.0,
    feel_from: Groove | None = None,
) -> Take:
    """The same hits, in the same order, with a drummer's timing and dynamics in the region.

    The hits outside it set the feel, unless `feel_from` does.
    """
    region = region or _whole(groove)
    hits = groove.hits
    ahead = replace(region, end_beat=groove.length_beats) if region.open_ended else region
    unplayed = ahead.holds(hits) & hits.within(0, groove.length_beats)
    written = hits[unplayed]
    chosen = region.holds(written)
    if not chosen.any():
        return Take(groove, groove)

    on_purpose, told = intent.placed_on_purpose(written)
    offset_steps, played, expected = _feel(
        drummer, groove, region, unplayed, told, manner, feel_from
    )
    old = written[chosen]
    beat = intent.keep_timing(old, on_purpose[chosen], told[chosen], offset_steps[chosen])
    level = intent.keep_dynamics(written, played, expected)[chosen]
    new = Hits(
        intent.keep_order(old, old.beat + timing * (beat - old.beat)),
        old.piece,
        np.rint(old.velocity + velocity * (level - old.velocity)).clip(1, 127).astype(np.int64),
    )

    def in_place(new: Hits) -> Groove:
        beats, velocities = hits.beat.copy(), hits.velocity.copy()
        index = unplayed.nonzero()[0][chosen]
        beats[index], velocities[index] = new.beat, new.velocity
        return groove.with_hits(Hits(beats, hits.piece, velocities))

    return Take(in_place(with_feel(new, groove, region.end_beat, manner)), in_place(new))


def recognise_style(drummer: Drummer, groove: Groove) -> str:
    """The likeliest style of the last eight bars."""
    groove = groove.excerpt(max(0, len(groove.bars) - 8), len(groove.bars))
    votes = np.zeros(len(STYLES))
    for window in windows(groove.bar_lines_steps, range(groove.length_steps)):
        task = Task.of(groove)
        task.known[..., ARTICULATION] = _has_articulations(groove.hits)
        task.known[window.start : window.stop, :, VELOCITY:ARTICULATION] = False  # as in training
        votes += hear(drummer, task, window).style_logits
    return STYLES[votes.argmax()]


def _whole(groove: Groove) -> Region:
    return Region(0, groove.length_beats)


def _steps(groove: Groove, region: Region) -> range:
    ends = (max(0, beat * STEPS_PER_BEAT) for beat in (region.start_beat, region.end_beat))
    return range(*(math.ceil(min(end, groove.length_steps)) for end in ends))


def _has_articulations(hits: Hits) -> bool:
    """With one pitch a drum, a hi-hat note could as well be a pedal, and a snare a cross-stick."""
    return bool((hits.piece % ARTICULATIONS).any())


def _feel(
    drummer: Drummer,
    groove: Groove,
    region: Region,
    unplayed: Flags,
    told: Flags,
    manner: Manner,
    feel_from: Groove | None,
) -> tuple[Floats, Floats, Floats]:
    """For each unplayed hit: the drummer's offset in steps, velocity, and expected velocity."""
    written, around = groove.hits[unplayed], groove.hits[~unplayed]
    lead = passage(feel_from) if feel_from else Groove(Hits.of(), ())
    task = Task.of(lead.then(groove) if feel_from else groove)
    task.feel_only = True
    known, steps = task.known[lead.length_steps :], _steps(groove, region)
    known[..., VELOCITY] = not (feel_from or intent.is_flat(around))
    known[..., OFFSET] = not (feel_from or intent.is_quantized(around))
    known[..., ARTICULATION] = _has_articulations(around)
    at = written.step, written.drum
    known[at] = True, False, False, _has_articulations(written)
    known[(*at, OFFSET)] = told
    if region.open_ended:
        known[max(steps.stop, written.step.max() + 1) :] = False

    steps = range(steps.start + lead.length_steps, steps.stop + lead.length_steps)
    answer = operate(drummer, task, steps, replace(manner, rolls=0.5))
    main = answer.cells[lead.length_steps :, :, 0][at]
    offset_steps, played = main[:, OFFSET].astype(float) / 2, to_velocity(main[:, VELOCITY])
    expected = to_velocity(answer.expected[lead.length_steps :, :, 0][at])
    if feel_from:
        theirs = feel_from.hits
        offset_steps += habit_gap(written, offset_steps, theirs, intent.offsets_steps(theirs))
        if not intent.is_flat(theirs):
            louder = habit_gap(written, played, theirs, theirs.velocity.astype(float))
            played, expected = np.maximum(played + louder, 1), np.maximum(expected + louder, 1)
    elif manner.temperature and not region.open_ended and intent.is_quantized(around):
        on_beat = written.step % STEPS_PER_BEAT == 0
        offset_steps = intent.in_time(offset_steps, on_beat, groove.bars[0].bpm)
    return offset_steps.clip(EARLIEST_STEPS, LATEST_STEPS), played, expected


def _to_write(groove: Groove, region: Region) -> Task:
    """The task of writing a region afresh. Silence around it is not taken as an example."""
    kept = groove.hits[~region.holds(groove.hits)]
    task, steps, free = Task.of(groove.with_hits(kept)), _steps(groove, region), region.has_drum
    task.known[..., ARTICULATION] = _has_articulations(kept)
    lines = groove.bar_lines_steps
    heard = np.sort(kept.step).searchsorted(lines)
    task.known[(heard[1:] == heard[:-1]).repeat(lines[1:] - lines[:-1])] = False
    if not free[kept.drum].any():
        task.known[:, free] = False
    task.known[steps.start : steps.stop, ~free, HIT] = True
    task.known[steps.start : None if region.open_ended else steps.stop, free] = False
    return task


def _write(drummer: Drummer, task: Task, region: Region, manner: Manner) -> Take:
    steps = _steps(task.groove, region)
    answer = operate(drummer, task, steps, manner)
    at = slice(steps.start, steps.stop)
    return _take(task.groove, region, answer.cells[at], answer.chance[at], manner)


def _take(groove: Groove, region: Region, cells: Floats, chance: Floats, manner: Manner) -> Take:
    """The groove with these cells in its region, plain and bent by the knobs."""
    steps, free = _steps(groove, region), region.has_drum

    def played(cells: Floats) -> Hits:
        hits = to_hits(cells * free[:, None, None]).shifted(steps.start / STEPS_PER_BEAT)
        return within_reach(hits, groove) if len(hits) else hits

    def among_the_rest(new: Hits) -> Groove:
        return groove.with_hits(Hits.join(groove.hits, new).in_order())

    plain = bent = played(cells)
    if manner.density != 0.5:
        bent = played(with_density(cells, chance, free, groove, steps, manner.density))
    bent = with_feel(bent, groove, region.end_beat, manner)
    if manner.mutes:
        bent = bent[~np.isin(bent.drum, list(manner.mutes))]
    whole = among_the_rest(plain)
    rebent = partial(_take, groove, region, cells, chance)
    return Take(whole if bent is plain else among_the_rest(bent), whole, rebent)


def _encode(drummer: Drummer, groove: Groove) -> Floats:
    """The latent's mean, (beats, LATENT)."""
    beats = max(1, -(-groove.length_steps // STEPS_PER_BEAT))
    mean, _ = drummer.run("encode", to_cells(groove.hits, beats * STEPS_PER_BEAT))
    return mean.reshape(-1, LATENT)


def _decode(
    drummer: Drummer, bars: tuple[Bar, ...], latent: Floats, blur: float, manner: Manner
) -> Take:
    """A sharp latent says everything. A blurred one is a sketch that the player makes good."""
    blank = Groove(Hits.of(), bars)
    blurs = np.full((len(latent), 1), blur, dtype=np.float32)
    cells, sketch = drummer.run("decode", latent.astype(np.float32), blurs)
    if blur == 0:
        cells = cells[: blank.length_steps]
        chance = cells[:, :, 0, HIT].copy()
        cells[..., HIT] = np.minimum.accumulate(cells[..., HIT], -1) > 0.5
        return _take(blank, _whole(blank), cells, chance, manner)
    task = replace(_to_write(blank, _whole(blank)), sketch=sketch, blur=blur)
    return _write(drummer, task, _whole(blank), manner)
