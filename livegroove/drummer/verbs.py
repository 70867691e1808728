"""What the drummer can be asked to do. Each verb sets a mask and calls the one operation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from livegroove.drummer import intent
from livegroove.drummer.cells import (
    ARTICULATION,
    HIT,
    OFFSET,
    VELOCITY,
    rhythm_marks,
    to_cells,
    to_hits,
)
from livegroove.drummer.knobs import with_density, with_feel
from livegroove.drummer.limbs import within_reach
from livegroove.drummer.manner import Manner, Take
from livegroove.drummer.model import LATENT, Drummer
from livegroove.drummer.operation import THEME_BARS, Task, listen, operate, windows
from livegroove.rhythm.drums import ARTICULATIONS, Drum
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
    task.rhythm = rhythm_marks(onsets, exact, velocity=not intent.is_flat(rhythm))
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
    latent = np.tensordot(shares, [np.resize(each, latents[0].shape) for each in latents], 1)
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
    hits, steps = groove.hits, _steps(groove, region)
    ahead = replace(region, end_beat=groove.length_beats) if region.open_ended else region
    unplayed = ahead.holds(hits) & hits.within(0, groove.length_beats)
    written, around = hits[unplayed], hits[~unplayed]
    chosen = region.holds(written)
    if not chosen.any():
        return Take(groove, groove)

    lead = _passage(feel_from) if feel_from else Groove(Hits.of(), ())
    task = replace(Task.of(lead.then(groove)), own_bars=1)
    known = task.known[lead.length_steps :]
    known[..., VELOCITY] = not (feel_from or intent.is_flat(around))
    known[..., OFFSET] = not (feel_from or intent.is_quantized(around))
    known[..., ARTICULATION] = _has_articulations(around)
    on_purpose, told = intent.placed_on_purpose(written)
    at = written.step, written.drum
    known[at] = True, False, False, _has_articulations(written)
    known[(*at, OFFSET)] = told
    if region.open_ended:
        known[max(steps.stop, written.step.max() + 1) :] = False

    steps = range(steps.start + lead.length_steps, steps.stop + lead.length_steps)
    answer = operate(drummer, task, steps, replace(manner, rolls=0.5))
    main = answer.cells[lead.length_steps :][at][:, 0]
    expected = answer.expected[lead.length_steps :][at]
    played, usual = (64 * (np.clip(x, -0.98, 1) + 1) for x in (main[:, VELOCITY], expected[:, 0]))
    new_velocity = intent.keep_dynamics(written, played, usual)[chosen]
    old = written[chosen]
    new_beat = intent.keep_timing(
        old, on_purpose[chosen], told[chosen], main[chosen, OFFSET].clip(-0.99, 0.98) / 2
    )
    new_beat = new_beat.clip(
        *((np.array([-0.495, 0.49]) + [old.step.min(), old.step.max()]) / STEPS_PER_BEAT)
    )
    new = Hits(
        intent.keep_order(old, old.beat + timing * (new_beat - old.beat)),
        old.piece,
        np.rint(old.velocity + velocity * (new_velocity - old.velocity)).clip(1, 127).astype(int),
    )

    def in_place(new: Hits) -> Groove:
        beats, velocities = hits.beat.copy(), hits.velocity.copy()
        index = np.flatnonzero(unplayed)[chosen]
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
        votes += listen(drummer, task, window, None).style_logits
    return STYLES[votes.argmax()]


def _whole(groove: Groove) -> Region:
    return Region(0, groove.length_beats)


def _steps(groove: Groove, region: Region) -> range:
    beats = np.clip([region.start_beat, region.end_beat], 0, None)
    start, stop = np.ceil(beats * STEPS_PER_BEAT).clip(0, groove.length_steps).astype(int).tolist()
    return range(start, stop)


def _has_articulations(hits: Hits) -> bool:
    """With one pitch a drum, a hi-hat note could as well be a pedal, and a snare a cross-stick."""
    return bool((hits.piece % ARTICULATIONS).any())


def _passage(reference: Groove) -> Groove:
    """A few bars from the middle of the playing, where a drummer has settled in."""
    middle_step = np.median(reference.hits.step) if len(reference.hits) else 0
    middle = int(reference.bar_lines_steps.searchsorted(middle_step))
    end = min(len(reference.bars), max(THEME_BARS, middle + THEME_BARS // 2))
    return reference.excerpt(max(0, end - THEME_BARS), end)


def _free(region: Region) -> Flags:
    return np.array([drum in region.drums for drum in Drum])


def _to_write(groove: Groove, region: Region) -> Task:
    """The task of writing a region afresh. Silence around it is not taken as an example."""
    kept = groove.hits[~region.holds(groove.hits)]
    task, steps, free = Task.of(groove.with_hits(kept)), _steps(groove, region), _free(region)
    task.known[..., ARTICULATION] = _has_articulations(kept)
    lines = groove.bar_lines_steps
    heard = np.concatenate([[0], task.cells[:, :, 0, HIT].any(1).cumsum()])
    task.known[np.repeat(np.diff(heard[lines]) == 0, np.diff(lines))] = False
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
    steps, free = _steps(groove, region), _free(region)

    def played(cells: Floats) -> Hits:
        hits = to_hits(cells * free[:, None, None]).shifted(steps.start / STEPS_PER_BEAT)
        return within_reach(hits, groove) if len(hits) else hits

    plain = bent = played(cells)
    if manner.density != 0.5:
        bent = played(with_density(cells, chance, free, groove, steps, manner.density))
    bent = with_feel(bent, groove, region.end_beat, manner)
    if manner.mutes:
        bent = bent[~np.isin(bent.drum, list(manner.mutes))]
    return Take(
        *(groove.with_hits(Hits.join(groove.hits, new).in_order()) for new in (bent, plain))
    )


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
