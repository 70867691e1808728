"""InpaintNet and SketchNet: GRUs that write the gap's bars as latents of a frozen VAE."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from livegroove.rhythm.hits import Ints
from livegroove.trainer.musib.bar_vae import BarVAE, SplitBarVAE, WholeBarVAE, drawn, gru
from livegroove.trainer.musib.design import GREEDY, Decoding, Design, nats
from livegroove.trainer.musib.encoding import AROUND, GAP, GAP_BARS, SIDE_BARS, Encoding

MIDDLE_C = 60

Filled = tuple[Tensor, Tensor]  # the gap's logits and its tokens


class LatentRNN(nn.Module):
    """Latents are (contexts, bars, latent)."""

    def __init__(self, latent: int, width: int, dropout: float) -> None:
        super().__init__()
        self.past, self.future = gru(latent, width, dropout), gru(latent, width, dropout)
        self.writer = gru(latent, 2 * width, dropout)
        self.head = nn.Linear(4 * width, latent)

    def listen(self, around: Tensor) -> Tensor:
        past, future = around.split(SIDE_BARS, 1)
        return torch.cat([self.past(past)[1], self.future(future)[1]], -1)

    def forward(self, before: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The bar after each of these. The writer runs both ways, so each sees them all."""
        features, state = self.writer(before, state)
        return self.head(features), state


class LatentDesign(Design):
    """Each of its RNNs writes an equal part of the latent.

    `forcing` is the share of batches that are given the true bar before each of the gap's.
    """

    def __init__(
        self, encoding: Encoding, vae: BarVAE, rnns: list[LatentRNN], forcing: float
    ) -> None:
        super().__init__(encoding)
        self.vae, self.rnns, self.forcing = vae, nn.ModuleList(rnns), forcing

    @abstractmethod
    def free(self, around: Tensor, decoding: Decoding) -> Filled: ...

    def forced(self, contexts: Tensor) -> Filled:
        """The gap's first three bars reach the very outputs that predict them."""
        latents = self.latents(contexts, GREEDY)
        before = latents[:, GAP.start - 1 : GAP.stop - 1]
        written, _ = self.write(before, self.listen(latents[:, AROUND]))
        return self.decode(written, GREEDY)

    def fill(self, around: Tensor, decoding: Decoding) -> Tensor:
        return self.free(around, decoding)[1]

    def nll(self, contexts: Tensor) -> Tensor:
        return _gap_nats(self.free(contexts[:, AROUND], GREEDY), contexts)

    def loss(self, contexts: Tensor, rng: np.random.Generator) -> Tensor:
        if rng.random() < self.forcing:
            return _gap_nats(self.forced(contexts), contexts).mean()
        return self.nll(contexts).mean()

    def as_published(self, contexts: Ints) -> Ints:
        """A bar with no onset starts with middle C."""
        contexts = contexts.copy()
        contexts[~self.encoding.is_onset[contexts].any(axis=-1), 0] = MIDDLE_C
        return contexts

    def published_fill(self, contexts: Tensor) -> Tensor:
        return self.fill(contexts[:, AROUND], GREEDY)

    def latents(self, bars: Tensor, decoding: Decoding) -> Tensor:
        normal = self.vae.recall(bars)
        return drawn(normal) if decoding.draws_latents else normal[..., 0, :]

    def listen(self, around: Tensor) -> list[Tensor]:
        parts = zip(self.rnns, around.chunk(len(self.rnns), -1), strict=True)
        return [LatentRNN.listen(rnn, part) for rnn, part in parts]  # type: ignore[arg-type]

    def write(self, before: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        parts = zip(self.rnns, before.chunk(len(self.rnns), -1), states, strict=True)
        written = [rnn(part, state) for rnn, part, state in parts]
        return torch.cat([part for part, _ in written], -1), [state for _, state in written]

    def decode(self, latents: Tensor, decoding: Decoding) -> Filled:
        logits, tokens = self.vae.decoder(latents.flatten(0, 1), decoding.token)
        return logits.unflatten(0, latents.shape[:2]), tokens.unflatten(0, latents.shape[:2])


def _gap_nats(filled: Filled, contexts: Tensor) -> Tensor:
    return nats(filled[0], contexts[:, GAP]).mean((1, 2))


class InpaintNet(LatentDesign):
    def __init__(
        self,
        encoding: Encoding,
        vae_width: int = 512,
        latent: int = 256,
        width: int = 512,
        embedding: int = 10,
        dropout: float = 0.5,
        forcing: float = 0.5,
    ) -> None:
        vae = WholeBarVAE(encoding, latent, vae_width, embedding, dropout)
        super().__init__(encoding, vae, [LatentRNN(latent, width, dropout)], forcing)

    def free(self, around: Tensor, decoding: Decoding) -> Filled:
        """Each bar is decoded, and encoded again to lead to the next."""
        latents = self.latents(around, decoding)
        before, states = latents[:, SIDE_BARS - 1, None], self.listen(latents)
        bars: list[Filled] = []
        for _ in range(GAP_BARS):
            if bars:
                before = self.latents(bars[-1][1], decoding)
            written, states = self.write(before, states)
            bars.append(self.decode(written, decoding))
        logits, tokens = zip(*bars, strict=True)
        return torch.cat(logits, 1), torch.cat(tokens, 1)

    def published_nll(self, contexts: Tensor) -> Tensor:
        return _gap_nats(self._by_the_coin(contexts), contexts)

    def published_fill(self, contexts: Tensor) -> Tensor:
        return self._by_the_coin(contexts)[1]

    def _by_the_coin(self, contexts: Tensor) -> Filled:
        """MUSIB still tosses training's coin. Here every other context is forced, since with a
        toss for each batch a small test set would be all one or all the other."""
        logits, tokens = self.free(contexts[:, AROUND], GREEDY)
        logits[::2], tokens[::2] = self.forced(contexts[::2])
        return logits, tokens


class SketchNet(LatentDesign):
    def __init__(
        self,
        encoding: Encoding,
        vae_width: int = 1024,
        latent: int = 256,
        width: int = 512,
        embedding: int = 10,
        dropout: float = 0.5,
        forcing: float = 0.5,
    ) -> None:
        vae = SplitBarVAE(encoding, latent, vae_width, embedding, min(dropout, 0.2))
        rnns = [LatentRNN(latent // 2, width, dropout) for _ in ("sounds", "rhythm")]
        super().__init__(encoding, vae, rnns, forcing)

    def free(self, around: Tensor, decoding: Decoding) -> Filled:
        """Each latent leads straight to the next."""
        latents = self.latents(around, decoding)
        bars, states = [latents[:, SIDE_BARS - 1, None]], self.listen(latents)
        for _ in range(GAP_BARS):
            written, states = self.write(bars[-1], states)
            bars.append(written)
        return self.decode(torch.cat(bars[1:], 1), decoding)
