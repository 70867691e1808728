"""What training minimises."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from livegroove.drummer.cells import ARTICULATION, DRUMS, HIT, OFFSET, STROKES, VELOCITY
from livegroove.drummer.chords import chord_bounds
from livegroove.drummer.model import NO_STYLE, SKETCH, cues
from livegroove.rhythm.meter import STEPS_PER_BEAT
from livegroove.trainer.examples import Batch
from livegroove.trainer.network import Network, feel
from livegroove.trainer.network.latent import blurred
from livegroove.trainer.precision import quickly

WEIGHTS = {
    # The listener's best estimate
    "hit": 1.0,
    "velocity": 2.5,
    "offset": 6.0,
    "articulation": 0.2,
    "style": 0.07,
    # The player's samples
    "chord": 1.0,
    "gesture": 0.5,
    "feel": 0.6,
    "limbs": 0.6,
    "ornament": 0.4,
}


@torch.no_grad()
def sketches(network: Network, cells: Tensor, blur: Tensor) -> Tensor:
    """What the latent says of each window, through its blur."""
    sketch = cells.new_zeros(*cells.shape[:3], SKETCH)
    chosen, window = blur < 1, cells.shape[1]
    if chosen.any():
        whole_beats = F.pad(cells[chosen], (0, 0, 0, 0, 0, 0, 0, -window % STEPS_PER_BEAT))
        mean, _ = network.latent.encode(whole_beats.flatten(0, 1))
        each = blur[chosen].repeat_interleave(whole_beats.shape[1] // STEPS_PER_BEAT)[:, None]
        _, seen = network.latent.decode(blurred(mean, each), each)
        sketch[chosen] = seen.unflatten(0, whole_beats.shape[:2])[:, :window]
    return sketch


def losses(network: Network, batch: Batch) -> dict[str, Tensor]:
    """Each of WEIGHTS, a step."""
    device = next(network.parameters()).device

    def tensor(array: np.ndarray) -> Tensor:
        return torch.as_tensor(
            array, dtype=torch.float32 if array.dtype.kind == "f" else None, device=device
        )

    where, cells, asked = batch.places, tensor(batch.cells), tensor(batch.asked)
    main = cells[..., 0, :]
    player = network.player
    lags = tensor(batch.played[:, where.lags]).transpose(2, 3).flatten(3)
    sketch = sketches(network, cells, tensor(batch.blur))
    with quickly(device):
        features, estimate, style_logits = network.listener(
            tensor(batch.sheet),
            sketch,
            tensor(cues(*np.broadcast_arrays(batch.bpm[:, None], batch.fill, batch.blur[:, None]))),
            tensor(batch.style),
            network.prior(tensor(batch.character)),
            *map(tensor, where.for_listener),
        )
        thought, chord_logits = player.think_along(player.from_listener(features), lags)
    estimate, style_logits = estimate.float(), style_logits.float()
    open_steps = asked[..., HIT].any(-1)
    bounds = tensor(chord_bounds(batch.sheet[:, where.steps][batch.asked[..., HIT].any(-1)]))
    chord = (main[..., HIT][open_steps] @ 2.0 ** torch.arange(DRUMS, device=device)).long()

    # From here on, only cells that were struck, and of which something is asked: (n, ...)
    struck = (main[..., HIT] > 0) & asked.any(-1)
    wanted, strokes, guess = asked[struck].float(), cells[struck], estimate[struck]
    values, articulation = strokes[:, 0, 1:3], strokes[:, 0, ARTICULATION].long()
    wrong = (guess[:, 1:3] - values).abs() * wanted[:, 1:3]
    slowness = (110 / tensor(batch.bpm))[:, None, None].expand_as(struck)[struck]  # steps to ms

    company = player.company_of(main[..., HIT])[struck.flatten()]
    thought = player.with_company(thought[struck].float(), company)
    gesture = articulation * STROKES + strokes[:, 1:, HIT].sum(1).long()
    gesture_logits = player.gesture_logits(thought)
    thought, mixture, pull = player.with_gesture(thought, gesture, lags[struck])
    surprise, normal = feel.surprise(mixture, values)
    by_step = cells.new_zeros(*struck.shape, 4)
    by_step[struck] = torch.cat([pull, normal], 1) * wanted[:, 1:3].repeat(1, 2)

    ornament = cells.new_zeros(())
    for stroke in range(1, STROKES):
        played = strokes[:, stroke, HIT] > 0
        earlier = strokes[played, :2, :3] * (torch.arange(2, device=device) < stroke)[:, None]
        mixture = player.next_mixture(thought[played], earlier.flatten(1))
        ornament = ornament + feel.surprise(mixture, strokes[played, stroke, 1:3])[0].sum()

    hit = F.binary_cross_entropy_with_logits(estimate[..., HIT], main[..., HIT], reduction="none")
    how = F.cross_entropy(guess[:, ARTICULATION:], articulation, reduction="none")
    untold = tensor(
        np.where((batch.style == NO_STYLE) & (batch.character < 0), batch.true_style, NO_STYLE)
    )
    style = F.cross_entropy(style_logits, untold, ignore_index=NO_STYLE, reduction="sum")
    chord_logits = chord_logits[open_steps] + bounds
    sums = {
        "hit": (hit * asked[..., HIT]).sum(),
        "velocity": wrong[:, VELOCITY - 1].sum(),
        "offset": (wrong[:, OFFSET - 1] * slowness).sum(),
        "articulation": (how * wanted[:, ARTICULATION]).sum(),
        "style": style * len(where.steps),
        "chord": F.cross_entropy(chord_logits, chord, reduction="sum"),
        "gesture": F.cross_entropy(gesture_logits, gesture, reduction="sum"),
        "feel": (surprise * wanted[:, 1:3]).sum(),
        "limbs": feel.copula_surprise(by_step[..., :2], by_step[..., 2:]).sum(),
        "ornament": ornament,
    }
    return {name: total / open_steps.numel() for name, total in sums.items()}


def total_loss(network: Network, batch: Batch) -> Tensor:
    parts = [WEIGHTS[name] * loss for name, loss in losses(network, batch).items()]
    return torch.stack(parts).sum()
