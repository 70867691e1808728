"""The VAEs of one bar in which InpaintNet and SketchNet work. Bars are (bars, steps)."""

import math
from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from livegroove.rhythm.hits import Flags
from livegroove.trainer.musib.design import Pick, TokenEmbedding, TokenHead, likeliest, nats
from livegroove.trainer.musib.encoding import BEATS_PER_BAR, Encoding

LAYERS = 2
MOST_REMEMBERED_BARS = 200_000
FORCING_UPDATES = 4000  # sets how slowly SketchNet's decoder is weaned off the true tokens


def gru(inputs: int, width: int, dropout: float, both_ways: bool = True) -> nn.GRU:
    layer = nn.GRU(
        inputs, width, LAYERS, batch_first=True, dropout=dropout, bidirectional=both_ways
    )
    for weight in layer.parameters():
        if weight.ndim == 2:
            nn.init.xavier_normal_(weight)
    return layer


def selu(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.SELU())


def joined(states: Tensor) -> Tensor:
    """A GRU's final states, side by side."""
    return states.transpose(0, 1).flatten(1)


def drawn(normal: Tensor) -> Tensor:
    """A sample, given (..., 2, latent): the mean and the log deviation."""
    mean, log_deviation = normal.unbind(-2)
    return mean + log_deviation.exp() * torch.randn_like(mean)


class BarDecoder(nn.Module):
    """One GRU plans the beats, and another, started afresh on each beat, writes its steps."""

    def __init__(
        self, encoding: Encoding, latent: int, width: int, embedding: int, dropout: float
    ) -> None:
        super().__init__()
        self.beat_steps = encoding.steps // BEATS_PER_BAR
        self.bar_state = selu(latent, LAYERS * width)
        self.pulse = nn.Parameter(torch.zeros(1))
        self.beats = gru(1, width, dropout, both_ways=False)
        self.beat_state, self.beat_input = selu(width, LAYERS * width), selu(width, width)
        self.embed = TokenEmbedding(encoding, embedding)
        self.steps = gru(embedding + width, width, dropout, both_ways=False)
        self.head = TokenHead(encoding, width)

    def forced(self, latent: Tensor, bars: Tensor) -> Tensor:
        """Logits, given the true token before each. The beats can then run side by side."""
        before = self.embed(functional.pad(bars, (1, -1), value=self.embed.unknown))
        before = before.view(-1, self.beat_steps, before.shape[-1])
        beats = self._plan(latent).flatten(0, 1)
        side = self.beat_input(beats)[:, None].expand(-1, self.beat_steps, -1)
        features, _ = self.steps(torch.cat([before, side], -1), _layered(self.beat_state(beats)))
        logits: Tensor = self.head(features.reshape(*bars.shape, -1))
        return logits

    def forward(
        self, latent: Tensor, pick: Pick, told: dict[int, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits and tokens. It runs on its own tokens, but for the steps that it is `told`."""
        logits: list[Tensor] = []
        tokens = [torch.full((len(latent),), self.embed.unknown, device=latent.device)]
        for beat in self._plan(latent).unbind(1):
            state, side = _layered(self.beat_state(beat)), self.beat_input(beat)
            for _ in range(self.beat_steps):
                before = self.embed((told or {}).get(len(logits) - 1, tokens[-1]))
                features, state = self.steps(torch.cat([before, side], -1)[:, None], state)
                logits.append(self.head(features.squeeze(1)))
                tokens.append(pick(logits[-1].detach()))
        return torch.stack(logits, 1), torch.stack(tokens[1:], 1)

    def _plan(self, latent: Tensor) -> Tensor:
        pulses = self.pulse.repeat(len(latent), BEATS_PER_BAR, 1)
        beats: Tensor = self.beats(pulses, _layered(self.bar_state(latent)))[0]
        return beats


def _layered(state: Tensor) -> Tensor:
    return torch.stack(state.chunk(LAYERS, -1))


class BarVAE(nn.Module, ABC):
    decoder: BarDecoder
    kl_weight: float  # of the sum over the latent

    def __init__(self) -> None:
        super().__init__()
        self._remembered: dict[bytes, Tensor] = {}

    @abstractmethod
    def encode(self, bars: Tensor) -> Tensor:
        """(bars, 2, latent): the mean and the log deviation."""

    @abstractmethod
    def forced_steps(self, steps: int, rng: np.random.Generator) -> Flags:
        """Which true tokens the decoder is told in this batch."""

    def loss(self, bars: Tensor, rng: np.random.Generator) -> Tensor:
        normal = self.encode(bars)
        forced = self.forced_steps(bars.shape[1], rng)
        if forced.all():
            logits = self.decoder.forced(drawn(normal), bars)
        else:
            told = {step: bars[:, step] for step in np.flatnonzero(forced).tolist()}
            logits, _ = self.decoder(drawn(normal), likeliest, told)
        mean, log_deviation = normal.unbind(1)
        kl = (mean**2 + (2 * log_deviation).exp() - 1) / 2 - log_deviation
        return nats(logits, bars).mean() + self.kl_weight * kl.sum(1).mean()

    def freeze(self) -> None:
        """Dropout is zeroed, since cuDNN passes no gradient through a GRU in eval mode."""
        self.requires_grad_(False)
        for module in self.modules():
            if isinstance(module, nn.GRU):
                module.dropout = 0.0

    @torch.no_grad()
    def recall(self, bars: Tensor) -> Tensor:
        """`encode` for (..., steps) once frozen, when no bar need be encoded twice."""
        if len(self._remembered) > MOST_REMEMBERED_BARS:
            self._remembered.clear()
        flat = bars.flatten(0, -2)
        keys = [bar.tobytes() for bar in flat.short().cpu().numpy()]
        if new := {key: i for i, key in enumerate(keys) if key not in self._remembered}:
            self._remembered.update(zip(new, self.encode(flat[[*new.values()]]), strict=True))
        normal = torch.stack([self._remembered[key] for key in keys])
        return normal.view(*bars.shape[:-1], 2, -1)


class WholeBarVAE(BarVAE):
    """InpaintNet's."""

    kl_weight = 0.001

    def __init__(
        self, encoding: Encoding, latent: int, width: int, embedding: int, dropout: float
    ) -> None:
        super().__init__()
        self.embed = TokenEmbedding(encoding, embedding)
        self.reader = gru(embedding, width, dropout)
        self.heads = nn.ModuleList(
            nn.Sequential(selu(2 * LAYERS * width, 2 * width), nn.Linear(2 * width, latent))
            for _ in range(2)
        )
        self.decoder = BarDecoder(encoding, latent, width, embedding, dropout)

    def encode(self, bars: Tensor) -> Tensor:
        states = joined(self.reader(self.embed(bars))[1])
        return torch.stack([head(states) for head in self.heads], 1)

    def forced_steps(self, steps: int, rng: np.random.Generator) -> Flags:
        return np.full(steps, rng.random() < 0.5)


class SplitBarVAE(BarVAE):
    """SketchNet's: half of the latent is what is struck, in order, and half is when."""

    kinds: Tensor  # of each token: onset, hold or rest
    batches: Tensor  # trained on so far

    def __init__(
        self, encoding: Encoding, latent: int, width: int, embedding: int, dropout: float
    ) -> None:
        super().__init__()
        self.kl_weight = 0.1 / (latent // 2)
        kinds = np.where(encoding.is_onset, 0, 1 + (np.arange(encoding.tokens) == encoding.rest))
        self.register_buffer("kinds", torch.tensor(kinds), persistent=False)
        self.register_buffer("batches", torch.tensor(0))
        self.embed = TokenEmbedding(encoding, embedding)
        self.sounds, self.rhythm = gru(embedding, width, dropout), gru(3, width, dropout)
        self.heads = nn.ModuleList(nn.Linear(2 * LAYERS * width, latent) for _ in range(2))
        self.decoder = BarDecoder(encoding, latent, width, embedding, dropout)

    def encode(self, bars: Tensor) -> Tensor:
        kinds = self.kinds[bars]
        struck = bars.gather(1, (kinds > 0).argsort(dim=1, stable=True))
        counts = (kinds == 0).sum(1).clamp(min=1).cpu()  # an empty bar reads as its first token
        sounds = pack_padded_sequence(self.embed(struck), counts, True, enforce_sorted=False)
        states = self.sounds(sounds)[1], self.rhythm(functional.one_hot(kinds, 3).float())[1]
        halves = (head(joined(each)) for head, each in zip(self.heads, states, strict=True))
        return torch.cat([half.view(len(bars), 2, -1) for half in halves], -1)

    def forced_steps(self, steps: int, rng: np.random.Generator) -> Flags:
        self.batches += self.training
        weaned = math.exp(min(int(self.batches) / FORCING_UPDATES, 100))
        return rng.random(steps) < FORCING_UPDATES / (FORCING_UPDATES + weaned)
