"""Plays a window step by step, hearing what it has just played.

At each step it chooses the chord, then each drum's gesture, then velocities and offsets. The
further strokes of flams and rolls come last. All chance comes in from outside, as noise.
"""

from itertools import combinations

import torch
from torch import Tensor, nn

from livegroove.drummer import chords
from livegroove.drummer.cells import DRUMS, MARK_EDGE, MARK_VELOCITY, MARKS, OFFSET, VELOCITY
from livegroove.drummer.places import LAGS
from livegroove.trainer.network import feel

Memory = tuple[Tensor, Tensor]


def chord_traits() -> Tensor:
    """(traits, chords): each pair of drums, and each count of drums up to four."""
    drums = torch.from_numpy(chords.CHORDS).T
    pairs = [drums[a] * drums[b] for a, b in combinations(range(DRUMS), 2)]
    return torch.stack([*pairs, *((drums.sum(0) == count).float() for count in range(5))])


def gesture_marks() -> Tensor:
    """(gestures, 3): the last three marks of a sheet."""
    articulation = torch.from_numpy(chords.GESTURE_ARTICULATION)
    extras = torch.from_numpy(chords.GESTURE_EXTRAS)
    return torch.stack([articulation % 2, articulation // 2, extras], 1).float()


def mixture_layer(width: int, more: int = 0) -> nn.Linear:
    layer = nn.Linear(width, feel.MIXTURE + more)
    with torch.no_grad():
        layer.weight *= 0.3
        centres = layer.bias[: feel.MIXTURE].view(2, 3, feel.PARTS)[:, 1]
        centres += torch.linspace(-0.4, 0.4, feel.PARTS)
    return layer


class Player(nn.Module):
    chords: Tensor
    traits: Tensor
    others: Tensor
    marks: Tensor

    def __init__(self, cell: int, memory: int, dropout: float) -> None:
        super().__init__()
        self.cell = cell
        self.register_buffer("chords", torch.from_numpy(chords.CHORDS), False)
        self.register_buffer("traits", chord_traits(), False)
        self.register_buffer("marks", gesture_marks(), False)
        others = 1 - torch.eye(DRUMS).repeat_interleave(cell, 1)
        self.register_buffer("others", others, False)

        self.from_listener = nn.Linear(cell, cell)
        self.from_lags = nn.Linear(LAGS * MARKS, cell, bias=False)
        self.gather = nn.Linear(DRUMS * cell, 2 * cell)
        self.lstm = nn.LSTM(2 * cell, memory)
        self.dropout = nn.Dropout(dropout)
        self.scatter = nn.Linear(memory, DRUMS * cell)
        self.own = nn.Linear(cell, cell, bias=False)
        self.drum_logit = nn.Linear(cell, 1)
        self.trait_logits = nn.Linear(memory, len(self.traits))
        self.company = nn.Parameter(0.1 * torch.randn(DRUMS, DRUMS * cell))
        self.in_company = nn.Linear(cell, cell)
        self.gesture_logits = nn.Linear(cell, chords.GESTURES)
        self.gesture = nn.Parameter(0.1 * torch.randn(chords.GESTURES, cell))
        self.in_gesture = nn.Linear(cell, cell)
        self.main_stroke = mixture_layer(cell, more=2)
        self.next_stroke = nn.Sequential(
            nn.Linear(cell + 6, 2 * cell), nn.ReLU(), mixture_layer(2 * cell)
        )

    def think(
        self, heard: Tensor, lags: Tensor, memory: Memory | None = None
    ) -> tuple[Tensor, Tensor, Memory]:
        """From (steps, batch, drums, n) of each: cells of that shape, chord logits, the memory."""
        cells = (heard + self.from_lags(lags)).relu()
        state, after = self.lstm(self.gather(cells.flatten(2)), memory)
        state = self.dropout(state)
        cells = cells + (self.own(cells) + self.scatter(state).reshape(cells.shape)).relu()
        logits = self.drum_logit(cells)[..., 0] @ self.chords.T
        return cells, logits + self.trait_logits(state) @ self.traits, after

    def company_of(self, chord: Tensor) -> Tensor:
        """A drum hears the rest of the chord and never itself, so a silent one has a feel ready."""
        return (chord @ (self.company * self.others)).reshape(*chord.shape, self.cell)

    def with_company(self, cells: Tensor, company: Tensor) -> Tensor:
        out: Tensor = cells + (self.in_company(cells) + company).relu()
        return out

    def with_gesture(self, cells: Tensor, gesture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The cells again, their main stroke's mixture, and its pull on the other limbs."""
        cells = (
            cells + (self.in_gesture(cells) + nn.functional.embedding(gesture, self.gesture)).relu()
        )
        mixture, pull = self.main_stroke(cells).split([feel.MIXTURE, 2], -1)
        return cells, mixture, 0.98 * (pull + 0.4).tanh()

    def step(
        self,
        heard: Tensor,  # (drums, cell): from_listener of the listener's features
        lags: Tensor,  # (drums, LAGS * marks)
        given: Tensor,  # (drums, marks): the sheet at this step
        chord_noise: Tensor,  # (chords,): Gumbel noise, with the chords' bounds added
        gesture_noise: Tensor,  # (drums, gestures): likewise
        feel_noise: Tensor,  # (drums + 1, 2): normal; the last row is shared
        state: Tensor,  # this and the next, (1, 1, memory), are the LSTM's
        store: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The step's marks; (drums, 5 + cell) of hit, velocity, offset, gesture, chance, features."""
        cells, logits, memory = self.think(heard[None, None], lags[None, None], (state, store))
        logits = logits.reshape(1, -1)
        chord = self.chords.index_select(0, (logits + chord_noise).argmax(1))
        cells = self.with_company(
            cells.reshape(DRUMS, -1), self.company_of(chord).reshape(DRUMS, -1)
        )
        gesture = (self.gesture_logits(cells) + gesture_noise).argmax(1)
        cells, mixture, pull = self.with_gesture(cells, gesture)
        values = feel.draw(mixture, feel.together(pull, feel_noise[DRUMS:], feel_noise[:DRUMS]))
        values = torch.where(
            given[:, VELOCITY : OFFSET + 1] > 0, given[:, MARK_VELOCITY:MARK_EDGE], values
        )

        hit = chord.reshape(DRUMS, 1)
        struck = hit * torch.cat([torch.ones(DRUMS, 4).to(hit), values, self.marks[gesture]], 1)
        marks = nn.functional.pad(struck, (1, 0), value=1.0)
        chance = (logits.softmax(1) @ self.chords).reshape(DRUMS, 1)
        return marks, torch.cat([hit, values, gesture[:, None].to(hit), chance, cells], 1), *memory

    def next_mixture(self, cells: Tensor, earlier: Tensor) -> Tensor:
        """For a further stroke, after the two `earlier`: (n, 6) of hit, velocity and offset."""
        mixture: Tensor = self.next_stroke(torch.cat([cells, 2 * earlier], 1))
        return mixture

    def ornament(self, cells: Tensor, earlier: Tensor, noise: Tensor) -> tuple[Tensor]:
        return (feel.draw(self.next_mixture(cells, earlier), noise),)
