"""Plays a window step by step, hearing what it has just played.

At each step it chooses the chord, then each drum's gesture, then velocities and offsets. The
further strokes of flams and rolls come last. All chance comes in from outside, as noise.
"""

from collections.abc import Callable
from itertools import combinations

import torch
from torch import Tensor, nn

from livegroove.drummer import chords
from livegroove.drummer.cells import DRUMS, HIT, MARK_EDGE, MARK_HIT, MARK_VELOCITY, MARKS, VELOCITY
from livegroove.drummer.places import BAR_AGO, LAGS, PULSE_AGO, TWO_PULSES_AGO
from livegroove.trainer.network import feel

Recur = Callable[[Tensor], Tensor]
CARRIED = 3  # inputs that each step hands on to the next


def chord_traits() -> Tensor:
    """(traits, chords): each pair of drums, and each count of drums up to four."""
    drums = torch.from_numpy(chords.CHORDS).T
    pairs = [drums[a] * drums[b] for a, b in combinations(range(DRUMS), 2)]
    return torch.stack([*pairs, *((drums.sum(0) == count).float() for count in range(5))])


def gesture_marks() -> Tensor:
    """(gestures, marks): how a sheet shows a hit that is played so, but for its values."""
    articulation = torch.from_numpy(chords.GESTURE_ARTICULATION)
    extras = torch.from_numpy(chords.GESTURE_EXTRAS)
    marks = torch.zeros(chords.GESTURES, MARKS)
    marks[:, VELOCITY : MARK_HIT + 1] = 1
    marks[:, MARK_EDGE:] = torch.stack([articulation % 2, articulation // 2, extras], 1)
    return marks


def mixture_layer(width: int, more: int = 0) -> nn.Linear:
    layer = nn.Linear(width, feel.MIXTURE + more)
    with torch.no_grad():
        layer.weight *= 0.3
        centres = layer.bias[: feel.MIXTURE].view(2, 3, feel.PARTS)[:, 1]
        centres += torch.linspace(-0.15, 0.15, feel.PARTS)
    return layer


def first_repeats() -> Tensor:
    """(lags * marks, mixture + 2): three parts of a mixture start centred on an earlier stroke."""
    repeats = torch.zeros(LAGS, MARKS, 2, 3, feel.PARTS)
    for part, lag in enumerate((BAR_AGO, TWO_PULSES_AGO, PULSE_AGO)):
        repeats[lag, MARK_VELOCITY:MARK_EDGE, :, 1, part] = torch.diag(torch.tensor([0.9, 0.6]))
    return nn.functional.pad(repeats.reshape(LAGS * MARKS, feel.MIXTURE), (0, 2))


class Player(nn.Module):
    chords: Tensor
    traits: Tensor
    others: Tensor
    marks: Tensor
    one_mark: Tensor

    def __init__(self, cell: int, memory: int, dropout: float) -> None:
        super().__init__()
        self.cell = cell
        self.register_buffer("chords", torch.from_numpy(chords.CHORDS), False)
        self.register_buffer("traits", chord_traits(), False)
        self.register_buffer("marks", gesture_marks(), False)
        self.register_buffer("one_mark", torch.eye(MARKS), False)
        others = 1 - torch.eye(DRUMS).repeat_interleave(cell, 1)
        self.register_buffer("others", others, False)

        self.from_listener = nn.Linear(cell, cell)
        self.from_lags = nn.Linear(LAGS * MARKS, cell, bias=False)
        self.gather = nn.Linear(DRUMS * cell, 2 * cell)
        self.lstm = nn.LSTM(2 * cell, memory, batch_first=True)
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
        self.repeats = nn.Parameter(first_repeats())
        self.next_stroke = nn.Sequential(
            nn.Linear(cell + 6, 2 * cell), nn.ReLU(), mixture_layer(2 * cell)
        )

    def think(self, heard: Tensor, lags: Tensor, recur: Recur) -> tuple[Tensor, Tensor]:
        """From (n * drums, ...) of each, for n steps: their cells, and (n, chords) of logits."""
        cells = torch.addmm(heard, lags, self.from_lags.weight.T).relu()
        state = self.dropout(recur(self.gather(cells.reshape(-1, DRUMS * self.cell))))
        told = self.scatter(state).reshape(-1, self.cell)
        cells = cells + torch.addmm(told, cells, self.own.weight.T).relu()
        logits = self.drum_logit(cells).reshape(-1, DRUMS) @ self.chords.T
        return cells, torch.addmm(logits, self.trait_logits(state), self.traits)

    def think_along(self, heard: Tensor, lags: Tensor) -> tuple[Tensor, Tensor]:
        """Of whole windows at once, (batch, steps, drums, ...), when what was played is given."""
        batch, steps = heard.shape[:2]

        def recur(x: Tensor) -> Tensor:
            states: Tensor = self.lstm(x.unflatten(0, (batch, steps)))[0]
            return states.flatten(0, 1)

        cells, logits = self.think(heard.flatten(0, 2), lags.flatten(0, 2), recur)
        return cells.reshape(heard.shape), logits.unflatten(0, (batch, steps))

    def _remember(self, x: Tensor, state: Tensor, store: Tensor) -> tuple[Tensor, Tensor]:
        """One step of self.lstm, spelt out: ONNX's own operator takes twice as long over it."""
        weights = dict(self.lstm.named_parameters())
        bias = weights["bias_ih_l0"] + weights["bias_hh_l0"]
        both = torch.cat([weights["weight_ih_l0"], weights["weight_hh_l0"]], 1)
        gates = torch.addmm(bias, torch.cat([x, state], 1), both.T)
        enter, stay, news, leave = gates.split(self.lstm.hidden_size, 1)
        store = stay.sigmoid() * store + enter.sigmoid() * news.tanh()
        return leave.sigmoid() * store.tanh(), store

    def company_of(self, chord: Tensor) -> Tensor:
        """A drum hears the rest of the chord and never itself, so a silent one has a feel ready."""
        return (chord @ (self.company * self.others)).reshape(-1, self.cell)

    def with_company(self, cells: Tensor, company: Tensor) -> Tensor:
        out: Tensor = cells + (self.in_company(cells) + company).relu()
        return out

    def with_gesture(
        self, cells: Tensor, gesture: Tensor, lags: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The cells again, their main stroke's mixture, and its pull on the other limbs."""
        cells = (
            cells + (self.in_gesture(cells) + nn.functional.embedding(gesture, self.gesture)).relu()
        )
        mixture, pull = torch.addmm(self.main_stroke(cells), lags, self.repeats).split(
            [feel.MIXTURE, 2], -1
        )
        return cells, mixture, 0.98 * (pull + 0.4).tanh()

    def step(
        self,
        state: Tensor,  # this and the next, (lanes, memory), are the LSTM's
        store: Tensor,
        played: Tensor,  # (steps back * lanes * drums, marks), the latest step first
        back: Tensor,  # (lanes * drums, LAGS): the rows of `played` to look at
        heard: Tensor,  # (lanes * drums, cell): from_listener of the listener's features
        chord_noise: Tensor,  # (lanes, chords): Gumbel noise, with the chords' bounds added
        gesture_noise: Tensor,  # (lanes * drums, gestures): likewise
        shared: Tensor,  # this and the rest are (lanes * drums, 2): normal noise of all the limbs
        own: Tensor,  # and of this one
        free: Tensor,  # 1 where the velocity or offset is asked for
        given: Tensor,  # and its value where it is not
    ) -> tuple[Tensor, ...]:
        """The CARRIED inputs for the next step; then the chord; each drum's marks if struck,
        chance and cell."""

        def recur(x: Tensor) -> Tensor:
            nonlocal state, store
            state, store = self._remember(x, state, store)
            return state

        lags = nn.functional.embedding(back, played).reshape(-1, LAGS * MARKS)
        cells, logits = self.think(heard, lags, recur)
        chord = self.chords.index_select(0, (logits + chord_noise).argmax(1))
        cells = self.with_company(cells, self.company_of(chord))
        gesture = (self.gesture_logits(cells) + gesture_noise).argmax(1)
        cells, mixture, pull = self.with_gesture(cells, gesture, lags)
        values = given + free * feel.draw(mixture, feel.together(pull, shared, own))

        how = self.marks.index_select(0, gesture)
        how = torch.addmm(how, values, self.one_mark[MARK_VELOCITY:MARK_EDGE])
        marks = self.one_mark[HIT] + chord.reshape(-1, 1) * how
        played = torch.cat([marks, played[: -marks.shape[0]]])
        return state, store, played, chord, how, logits.softmax(1) @ self.chords, cells

    def play(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """`step` over a window, as ONNX's Scan runs it: all but the CARRIED lead with the steps."""
        carried, outcomes = inputs[:CARRIED], []
        for now in zip(*inputs[CARRIED:], strict=True):
            outputs = self.step(*carried, *now)
            carried = outputs[:CARRIED]
            outcomes.append(outputs[CARRIED:])
        return (*carried, *map(torch.stack, zip(*outcomes, strict=True)))

    def next_mixture(self, cells: Tensor, earlier: Tensor) -> Tensor:
        """For a further stroke, after the two `earlier`: (n, 6) of hit, velocity and offset."""
        mixture: Tensor = self.next_stroke(torch.cat([cells, 2 * earlier], 1))
        return mixture

    def ornament(self, cells: Tensor, earlier: Tensor, noise: Tensor) -> tuple[Tensor]:
        return (feel.draw(self.next_mixture(cells, earlier), noise),)
