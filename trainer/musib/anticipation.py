"""Anticipation-RNN: one LSTM reads the constraints backwards, and another writes forwards."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from livegroove.trainer.musib.design import Decoding, Design, TokenEmbedding, TokenHead, nats
from livegroove.trainer.musib.encoding import AROUND, BARS, GAP, GAP_BARS, Encoding
from livegroove.trainer.precision import quickly

LAYERS = 2

State = tuple[Tensor, Tensor]


class AnticipationRNN(Design):
    """With `metronome`, both LSTMs are also told each step's place in its bar."""

    def __init__(
        self,
        encoding: Encoding,
        width: int = 256,
        embedding: int = 20,
        dropout: float = 0.2,
        metronome: bool = False,
    ) -> None:
        super().__init__(encoding)
        self.embed = TokenEmbedding(encoding, embedding)
        self.clicks = nn.Parameter(torch.randn(encoding.steps, encoding.steps * metronome))
        inputs = embedding + self.clicks.shape[1]
        self.reader = nn.LSTM(inputs, width, LAYERS, batch_first=True, dropout=dropout)
        self.writer = nn.LSTM(inputs + width, width, LAYERS, batch_first=True, dropout=dropout)
        self.first_states = nn.Parameter(torch.zeros(2, 2, LAYERS, 1, width))
        self.drop_steps = nn.Dropout1d(dropout)
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), TokenHead(encoding, width))
        self.gap_start, self.gap_end = GAP.start * encoding.steps, GAP.stop * encoding.steps

    def nll(self, contexts: Tensor) -> Tensor:
        return nats(self._forced(contexts), contexts[:, GAP].flatten(1)).mean(1)

    def loss(self, contexts: Tensor, rng: np.random.Generator) -> Tensor:
        with quickly(contexts.device):  # which speeds an LSTM, but none of the other designs
            return super().loss(contexts, rng)

    def published_fill(self, contexts: Tensor) -> Tensor:
        """Each step is shown the true steps of the gap before it."""
        return self._forced(contexts).argmax(-1).reshape(len(contexts), GAP_BARS, -1)

    def fill(self, around: Tensor, decoding: Decoding) -> Tensor:
        ahead = self._anticipate(around)
        features, state = self._write(around.flatten(1)[:, : self.gap_start], ahead)
        tokens = [decoding.token(self.head(features[:, -1]))]
        for step in range(self.gap_start + 1, self.gap_end):
            inputs = torch.cat([self.embed(tokens[-1]), ahead[:, step]], -1)
            features, state = self.writer(inputs[:, None], state)
            tokens.append(decoding.token(self.head(features[:, 0])))
        return torch.stack(tokens, 1).reshape(len(around), GAP_BARS, -1)

    def _forced(self, contexts: Tensor) -> Tensor:
        """The gap's logits, (contexts, steps of the gap, tokens)."""
        ahead = self._anticipate(contexts[:, AROUND])
        features, _ = self._write(contexts.flatten(1)[:, : self.gap_end - 1], ahead)
        logits: Tensor = self.head(features[:, self.gap_start :])
        return logits

    def _anticipate(self, around: Tensor) -> Tensor:
        """For each step, what is to come."""
        tokens = around.new_full((len(around), BARS, self.encoding.steps), self.embed.unknown)
        tokens[:, AROUND] = around
        clicks = self.clicks.repeat(len(around), BARS, 1)
        constraints = torch.cat([self.embed(tokens.flatten(1)), clicks], -1)
        backwards, _ = self.reader(constraints.flip(1), self._first_state(0, len(around)))
        return torch.cat([backwards.flip(1), clicks], -1)

    def _write(self, tokens: Tensor, ahead: Tensor) -> tuple[Tensor, State]:
        """Features for each of these tokens, from those before it, and for one more."""
        before = self.drop_steps(functional.pad(self.embed(tokens), (0, 0, 1, 0)))
        inputs = torch.cat([before, ahead[:, : before.shape[1]]], -1)
        features, state = self.writer(inputs, self._first_state(1, len(tokens)))
        return features, state

    def _first_state(self, lstm: int, contexts: int) -> State:
        hidden, cell = self.first_states[lstm].repeat(1, 1, contexts, 1)
        return hidden, cell
