"""What the four designs have in common: how they are asked, and their first and last layers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from livegroove.drummer.sampling import LIKELY_ENOUGH_LOGIT
from livegroove.rhythm.hits import Ints
from livegroove.trainer.musib.encoding import DRUMS, Encoding

NUCLEUS = 0.9

Pick = Callable[[Tensor], Tensor]  # from logits to a class


def likeliest(logits: Tensor) -> Tensor:
    return logits.argmax(-1)


def from_nucleus(logits: Tensor) -> Tensor:
    """A sample from the fewest classes that hold NUCLEUS of the chance."""
    chance, order = logits.softmax(-1).sort(descending=True)
    total = chance.cumsum(-1)
    nucleus = total.gather(-1, (total < NUCLEUS).sum(-1, keepdim=True))
    drawn = torch.searchsorted(total, nucleus * torch.rand_like(nucleus))
    return order.gather(-1, drawn).squeeze(-1)


def likely_drums(logits: Tensor) -> Tensor:
    """Every drum that is likely enough, by the rule of the shipped model's best estimate."""
    chance = logits.softmax(-1) @ logits.new_tensor(DRUMS.classes)
    struck = chance.logit(eps=1e-6) > LIKELY_ENOUGH_LOGIT
    return (struck.long() << torch.arange(struck.shape[-1], device=logits.device)).sum(-1)


class Decoding(NamedTuple):
    token: Pick
    time: Pick  # where a design chooses a note's place and length apart from its token
    draws_latents: bool = True


GREEDY = Decoding(likeliest, likeliest)
SAMPLED = Decoding(from_nucleus, from_nucleus)
BEST_DRUMS = Decoding(likely_drums, likeliest, draws_latents=False)


class Design(nn.Module, ABC):
    """Contexts are (contexts, 16, steps); what is `around` a gap, (contexts, 12, steps); and a
    gap, (contexts, 4, steps)."""

    decoding = GREEDY  # MUSIB's choice for this design

    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        self.encoding = encoding

    def tensor(self, array: Ints) -> Tensor:
        return torch.tensor(array, device=next(self.parameters()).device)

    @abstractmethod
    def nll(self, contexts: Tensor) -> Tensor:
        """For each context, nats a step of the gap. No step is shown its own token."""

    @abstractmethod
    def fill(self, around: Tensor, decoding: Decoding) -> Tensor:
        """The gap, running on the design's own output."""

    def loss(self, contexts: Tensor, rng: np.random.Generator) -> Tensor:
        return self.nll(contexts).mean()

    def as_published(self, contexts: Ints) -> Ints:
        """The truth as MUSIB gives it to this design, and scores it against."""
        return contexts

    def published_nll(self, contexts: Tensor) -> Tensor:
        return self.nll(contexts)

    @abstractmethod
    def published_fill(self, contexts: Tensor) -> Tensor:
        """The gap as MUSIB's test makes it, with whatever that shows of the true one."""


def nats(logits: Tensor, classes: Tensor) -> Tensor:
    """The cross-entropy of each class, in the shape of `classes`."""
    flat = functional.cross_entropy(logits.flatten(0, -2), classes.flatten(), reduction="none")
    return flat.view(classes.shape)


class TokenEmbedding(nn.Module):
    """It has one token more than the encoding, `unknown`."""

    parts: Tensor

    def __init__(self, encoding: Encoding, width: int) -> None:
        super().__init__()
        self.unknown = encoding.tokens
        parts = torch.block_diag(torch.tensor(encoding.parts).float(), torch.ones(1))
        self.register_buffer("parts", parts, persistent=False)
        self.table = nn.Parameter(torch.randn(parts.shape[1], width))

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.parts) @ self.table


class TokenHead(nn.Module):
    parts: Tensor

    def __init__(self, encoding: Encoding, width: int) -> None:
        super().__init__()
        self.register_buffer("parts", torch.tensor(encoding.parts).float(), persistent=False)
        self.to_parts = nn.Linear(width, encoding.parts.shape[1])

    def forward(self, features: Tensor) -> Tensor:
        return functional.linear(self.to_parts(features), self.parts)
