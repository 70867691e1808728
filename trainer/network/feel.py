"""Distributions of a stroke's velocity and offset, and how the limbs of one step move together.

Each value has a mixture of logistics, cut to its range. A Gaussian copula with one factor ties a
step's velocities together, and another its offsets. Noise 0 gives the median.
"""

import torch
from torch import Tensor

PARTS = 4
MIXTURE = 2 * 3 * PARTS  # for velocity and offset: weights, centres and sharpnesses
BINS = 64
TICK = 1 / 128  # half the resolution of the data

# The top bin of velocity starts at 126.5 and takes the whole tail, as a kit's 127 does.
# Its first two bins are shut: a kit sends nothing softer than 5.
_EDGES = torch.linspace(-1, 1, BINS + 1) + torch.tensor([[TICK], [0]])
_LOWEST = _EDGES[:, 0].clone()
_EDGES[0, -1] = 50
_EDGES[0, :2] = _EDGES[0, 2]


def cumulative(mixture: Tensor, points: Tensor) -> Tensor:
    """Mixtures (..., MIXTURE) at points (..., 2, n), of which the first and last are the range."""
    parts = mixture.reshape(*mixture.shape[:-1], 2, 3 * PARTS)
    weight, centre, sharpness = parts.split(PARTS, -1)
    sharpness = (sharpness.clamp(-2, 2.6) + 2).exp()
    curves = ((points[..., None, :] - centre[..., None]) * sharpness[..., None]).sigmoid()
    below: Tensor = weight.softmax(-1)[..., None, :] @ curves
    return below.squeeze(-2)


def draw(mixture: Tensor, normal: Tensor) -> Tensor:
    """The values (..., 2) that lie as far into their mixtures as `normal` does into N(0, 1)."""
    below = cumulative(mixture, _EDGES.to(mixture))
    share = 0.5 + 0.5 * torch.erf(normal[..., None] * 0.5**0.5)
    (floor, tops), (bottoms, ceiling) = below.split([1, BINS], -1), below.split([BINS, 1], -1)
    level = floor + share * (ceiling - floor)
    passed = ((level - bottoms) / (tops - bottoms).clamp(min=1e-6)).clamp(0, 1)
    values: Tensor = passed.sum(-1) * (2 / BINS) + _LOWEST.to(mixture)
    return values


def surprise(mixture: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """The negative log likelihood of values (n, 2), and the `normal` that would draw them."""
    low, high = (_EDGES[:, end].to(values).expand_as(values) for end in (0, -1))
    above = values + TICK
    above[:, 0] = torch.where(values[:, 0] > _EDGES[0, -2], high[:, 0], above[:, 0])
    points = torch.stack([low, values - TICK, above, high], -1)
    floor, under, over, ceiling = cumulative(mixture, points).unbind(-1)
    whole = ceiling - floor + 1e-4
    share = ((under + over) / 2 - floor) / whole
    normal = torch.special.ndtri(share.detach().clamp(0.002, 0.998))
    return -((over - under) / whole + 1e-7).log(), normal


def together(pull: Tensor, shared: Tensor, own: Tensor) -> Tensor:
    """Standard normals, each correlated with the step's shared one by `pull`."""
    return pull * shared + (1 - pull * pull).sqrt() * own


def copula_surprise(pull: Tensor, normal: Tensor) -> Tensor:
    """Both are (..., drums, 2), and 0 where there is no value. Summed over the drums."""
    spread = 1 - pull**2
    grip = 1 + (pull**2 / spread).sum(-2)
    apart = (normal**2 / spread - normal**2 + spread.log()).sum(-2)
    return 0.5 * (apart - (pull * normal / spread).sum(-2) ** 2 / grip + grip.log())
