"""VLI: a two-stream Transformer that writes the gap note by note.

The first step of the past, the gap and the future is always a note, if only a hold or a rest.
So the first query has a place to stand with nothing of the gap given away, and the gap ends
when the next note is the future's first.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from livegroove.trainer.musib.design import (
    SAMPLED,
    Decoding,
    Design,
    TokenEmbedding,
    TokenHead,
    nats,
)
from livegroove.trainer.musib.encoding import AROUND, GAP, GAP_BARS, SIDE_BARS, Encoding
from livegroove.trainer.musib.xlnet import Layer

LONGEST_BARS = 2  # of a note
RULED_OUT = -1e4  # in place of a logit


class Notes(NamedTuple):
    """Each is (contexts, notes), in time order and padded at the end."""

    step: Tensor  # from the start of the context
    opens_bar: Tensor
    token: Tensor
    length: Tensor  # in steps
    real: Tensor  # not padding


class VLI(Design):
    decoding = SAMPLED
    is_onset: Tensor

    def __init__(
        self,
        encoding: Encoding,
        width: int = 768,
        layers: int = 12,
        heads: int = 8,
        inner: int = 3072,
        embedding: int = 256,
        dropout: float = 0.1,
    ) -> None:
        super().__init__(encoding)
        self.steps, self.longest = encoding.steps, LONGEST_BARS * encoding.steps
        self.gap_start, self.gap_end = GAP.start * self.steps, GAP.stop * self.steps
        self.register_buffer("is_onset", torch.tensor(encoding.is_onset), persistent=False)
        self.tokens = TokenEmbedding(encoding, embedding)
        self.flags, self.places, self.lengths = (
            nn.Embedding(count, embedding) for count in (2, self.steps, self.longest + 1)
        )
        self.project = nn.Linear(4 * embedding, width)
        self.layers = nn.ModuleList(Layer(width, heads, inner, dropout) for _ in range(layers))
        self.token_head = TokenHead(encoding, width)
        self.length_head = nn.Linear(width, self.longest + 1)
        self.next_head = nn.Linear(width, GAP_BARS * self.steps + 1)  # from this note's bar line

    def nll(self, contexts: Tensor) -> Tensor:
        memories, known = self._listen(contexts[:, AROUND])
        notes = self._notes(contexts[:, GAP], self.gap_start)
        count = notes.step.shape[1]
        # The content stream, which sees itself, and then the query stream, which does not
        streams = torch.cat([self._embed(notes), self._embed(self._blank(notes))], 1)
        bar = (notes.step // self.steps).repeat(1, 2)
        every = known.new_ones(len(known), count, count)
        earlier = torch.cat([every.tril(), every.tril(-1)], 1)
        sees = torch.cat([known[:, None].expand(-1, 2 * count, -1), earlier], -1)
        for layer, memory in memories.items():
            memory = torch.cat([memory, layer.memory(streams[:, :count], bar[:, :count])], -2)
            needed = slice(count if layer is self.layers[-1] else 0, None)
            streams = layer(streams[:, needed], bar[:, needed], memory, sees[:, needed])

        following = functional.pad(
            notes.step.where(notes.real, self.gap_end), (-1, 1), value=self.gap_end
        )
        line = notes.step - notes.step % self.steps
        cost = nats(self._token_logits(streams, notes.step), notes.token)
        cost = cost + nats(self._next_logits(streams, notes.step), following - line)
        if self.encoding.pitched:  # a drum's length is only the wait for the next
            cost = cost + nats(self._length_logits(streams, following - notes.step), notes.length)
        return cost.where(notes.real, 0).sum(1) / (GAP_BARS * self.steps)

    def published_fill(self, contexts: Tensor) -> Tensor:
        """It is told where the gap's first onset is."""
        onsets = functional.pad(self.is_onset[contexts[:, GAP]].flatten(1), (0, 1), value=True)
        return self.fill(contexts[:, AROUND], SAMPLED, self.gap_start + onsets.byte().argmax(1))

    def fill(self, around: Tensor, decoding: Decoding, first: Tensor | None = None) -> Tensor:
        memories, known = self._listen(around)
        gap_steps = torch.arange(self.gap_start, self.gap_end, device=around.device)
        room = (0, 0, 0, len(gap_steps))
        memories = {layer: functional.pad(memory, room) for layer, memory in memories.items()}
        gap = around.new_full((len(around), len(gap_steps)), self.encoding.rest)
        step = around.new_full((len(around), 1), self.gap_start)
        note = Notes(step, step > 0, step, step, step > 0)
        before = None
        while note.real.any():
            features, known = self._advance(memories, known, before, self._blank(note))
            logits = self._token_logits(features, note.step)
            following = note.step - note.step % self.steps
            following += decoding.time(self._next_logits(features, note.step))
            if first is not None and before is None:
                at_once = first[:, None] == self.gap_start
                logits = logits.where(self.is_onset == at_once[..., None], RULED_OUT)
                following = following.where(at_once, first[:, None])
            token, length = decoding.token(logits), (following - note.step).clamp(max=self.longest)
            if self.encoding.pitched:
                length = decoding.time(self._length_logits(features, length))
            sounding = note.real & (gap_steps >= note.step) & (gap_steps < note.step + length)
            gap = torch.where(gap_steps == note.step, token, self.encoding.hold).where(
                sounding, gap
            )
            before = note._replace(token=token, length=length)
            real = note.real & (following < self.gap_end)
            opens_bar = following // self.steps > note.step // self.steps
            note = Notes(following.where(real, note.step), opens_bar, token, length, real)
        return gap.view(len(gap), GAP_BARS, -1)

    def _advance(
        self, memories: dict[Layer, Tensor], known: Tensor, before: Notes | None, query: Notes
    ) -> tuple[Tensor, Tensor]:
        """The query's features, once the note before it has been added to the memories."""
        rows = [query]
        if before is not None:
            rows, known = [before, query], functional.pad(known, (0, 1), value=True)
        streams = torch.cat([self._embed(each) for each in rows], 1)
        bar = torch.cat([each.step for each in rows], 1) // self.steps
        for layer, memory in memories.items():
            memory = memory[..., : known.shape[1], :]
            if before is not None:
                memory[..., -1:, :] = layer.memory(streams[:, :1], bar[:, :1])
            streams = layer(streams, bar, memory, known[:, None])
        return streams[:, -1:], known

    def _listen(self, around: Tensor) -> tuple[dict[Layer, Tensor], Tensor]:
        """Each layer's memory of the notes around the gap, and which of them are not padding."""
        past, future = around.split(SIDE_BARS, 1)
        sides = zip(self._notes(past, 0), self._notes(future, self.gap_end), strict=True)
        notes = Notes(*(torch.cat(pair, 1) for pair in sides))
        features, bar = self._embed(notes), notes.step // self.steps
        memories: dict[Layer, Tensor] = {}
        for layer in self.layers:
            assert isinstance(layer, Layer)
            memories[layer] = layer.memory(features, bar)
            if layer is not self.layers[-1]:
                features = layer(features, bar, memories[layer], notes.real[:, None])
        return memories, notes.real

    def _notes(self, bars: Tensor, first_step: int) -> Notes:
        """A note ends with these bars, so that its length says nothing of those after."""
        tokens = bars.flatten(1).cpu().numpy()
        starts = self.encoding.is_onset[tokens]
        starts[:, 0] = True
        step = np.argsort(~starts, axis=1, kind="stable")[:, : starts.sum(axis=1).max()]
        opens_bar = np.diff(step // self.steps, prepend=-1) > 0
        lengths = self.encoding.lengths(tokens).clip(max=self.longest)
        rest = (np.take_along_axis(each, step, 1) for each in (tokens, lengths, starts))
        return Notes(*map(self.tensor, (step + first_step, opens_bar, *rest)))

    def _blank(self, notes: Notes) -> Notes:
        """Queries, which hold only their place."""
        unknown = torch.full_like(notes.step, self.tokens.unknown)
        return notes._replace(token=unknown, length=torch.zeros_like(unknown))

    def _embed(self, notes: Notes) -> Tensor:
        fields = [
            self.flags(notes.opens_bar.long()),
            self.places(notes.step % self.steps),
            self.tokens(notes.token),
            self.lengths(notes.length),
        ]
        features: Tensor = self.project(torch.cat(fields, -1))
        return features

    def _token_logits(self, features: Tensor, step: Tensor) -> Tensor:
        logits: Tensor = self.token_head(features)
        must_strike = (step[..., None] > self.gap_start).float()
        return logits.addcmul(must_strike, RULED_OUT * ~self.is_onset)

    def _next_logits(self, features: Tensor, step: Tensor) -> Tensor:
        logits, step = self.next_head(features), step[..., None]
        then = step - step % self.steps + torch.arange(logits.shape[-1], device=step.device)
        return torch.where((step < then) & (then <= self.gap_end), logits, RULED_OUT)

    def _length_logits(self, features: Tensor, wait: Tensor) -> Tensor:
        length = torch.arange(self.longest + 1, device=wait.device)
        allowed = (length > 0) & (length <= wait[..., None])
        return torch.where(allowed, self.length_head(features), RULED_OUT)
