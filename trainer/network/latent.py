"""The autoencoder: 32 numbers for each four steps, and a sketch of the cells back from them."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livegroove.drummer.cells import ARTICULATION, DRUMS, HIT, OFFSET, STROKES, VELOCITY
from livegroove.drummer.model import LATENT, SKETCH
from livegroove.rhythm.drums import ARTICULATIONS
from livegroove.rhythm.meter import STEPS_PER_BEAT

PER_CELL = STROKES * 3 + ARTICULATIONS
PER_BEAT = STEPS_PER_BEAT * DRUMS * PER_CELL


class Residual(nn.Module):
    """A perceptron with skips, one of them straight from its input to its output."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.enter = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            )
            for _ in range(2)
        )
        self.leave = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = self.enter(x)
        for block in self.blocks:
            x = x + block(x)
        out: Tensor = self.leave(x)
        return out


class Latent(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = Residual(PER_BEAT, width, 2 * LATENT)
        self.decoder = Residual(LATENT + 1, width, PER_BEAT)

    def encode(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        """Cells (steps, drums, strokes, 4) to a mean and a log deviation, each (beats, LATENT)."""
        main = cells[:, :, 0]
        articulation = main[..., ARTICULATION, None] == torch.arange(ARTICULATIONS).to(cells)
        x = torch.cat([cells[..., :3].flatten(2), articulation * main[..., HIT, None]], -1)
        mean, log_deviation = self.encoder(x.reshape(-1, PER_BEAT)).chunk(2, -1)
        return mean, log_deviation - 2

    def logits(self, latent: Tensor, blur: Tensor) -> tuple[Tensor, Tensor]:
        """Strokes (steps, drums, strokes, 3) and articulations. Blur, (beats, 1), is the noise."""
        out = self.decoder(torch.cat([latent, 4 * blur], -1)).reshape(-1, DRUMS, PER_CELL)
        return out[..., : STROKES * 3].reshape(-1, DRUMS, STROKES, 3), out[..., STROKES * 3 :]

    def decode(self, latent: Tensor, blur: Tensor) -> tuple[Tensor, Tensor]:
        """Cells whose hits are chances, and the sketch (steps, drums, SKETCH) for the listener."""
        strokes, articulation = self.logits(latent, blur)
        chance = strokes[..., :1].sigmoid()
        likeliest = articulation.argmax(-1)[..., None, None].to(chance).expand_as(chance)
        cells = torch.cat([chance, strokes[..., 1:], likeliest], -1)
        detail = [strokes[:, :, 0, 1:], chance[:, :, 1], articulation.softmax(-1)[..., 1:3]]
        main = chance[:, :, 0]
        sketch = torch.cat(
            [strokes[:, :, 0, :1].clamp(-8, 8) / 4, main, main * torch.cat(detail, -1)], -1
        )
        return cells, sketch.reshape(-1, DRUMS, SKETCH)

    def loss(self, cells: Tensor, beta: float) -> Tensor:
        """The evidence bound a beat. A quarter of the beats are also decoded from under noise."""
        mean, log_deviation = self.encode(cells)
        latent = mean + log_deviation.exp() * torch.randn_like(mean)
        divergence = 0.5 * (mean**2 + (2 * log_deviation).exp() - 1) - log_deviation
        few = len(latent) // 4
        blur = torch.rand_like(latent[:few, :1])
        sharp = self._errors(cells, latent, torch.zeros_like(latent[:, :1]))
        vague = self._errors(
            cells[: few * STEPS_PER_BEAT], blurred(latent[:few].detach(), blur), blur
        )
        return (sharp + 0.3 * vague + beta * divergence.sum()) / len(latent)

    def _errors(self, cells: Tensor, latent: Tensor, blur: Tensor) -> Tensor:
        strokes, articulation = self.logits(latent, blur)
        hit = cells[..., HIT]
        wrong = (strokes[..., 1:] - cells[..., 1:3]).abs()
        feel = (hit * (2 * wrong[..., VELOCITY - 1] + 4 * wrong[..., OFFSET - 1])).sum()
        struck = hit[..., 0] > 0
        how = F.cross_entropy(
            articulation[struck], cells[:, :, 0, ARTICULATION][struck].long(), reduction="sum"
        )
        return (
            F.binary_cross_entropy_with_logits(strokes[..., HIT], hit, reduction="sum")
            + feel
            + 0.5 * how
        )


def blurred(latent: Tensor, blur: Tensor) -> Tensor:
    """Blur 1 is a draw from the prior, and nothing of the latent is left."""
    return (1 - blur**2).sqrt() * latent + blur * torch.randn_like(latent)
