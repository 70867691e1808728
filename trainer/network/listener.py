"""Reads a sheet in both directions, and gives its best estimate of a window of it.

Drummers repeat themselves, so a cell's best evidence is the same drum at related steps. The bars
around the window are only averaged, which keeps a long context cheap.
"""

import torch
from torch import Tensor, nn

from livegroove.drummer import places
from livegroove.drummer.cells import (
    DRUMS,
    HARDEST,
    HIT,
    KNOWN_WITH,
    MARK_EDGE,
    MARK_HIT,
    MARK_VELOCITY,
    MARKS,
    RHYTHM_ROW,
    ROWS,
)
from livegroove.drummer.model import CUES, SKETCH
from livegroove.rhythm.drums import ARTICULATIONS
from livegroove.rhythm.styles import STYLES

ECHOES = 8
LIKENESS = 6  # numbers that each echo compares two steps by
HEADS = 4
OCTAVES = [2.0, 4.0, 8.0, 16.0, 32.0]  # of the waves that give a rhythm's onsets in fine detail
ESTIMATE = 3 + ARTICULATIONS  # a hit's logit, velocity, offset, the articulations' logits


def first_echoes() -> Tensor:
    """(relations, echoes): where each echo listens before training moves it."""
    bars = torch.arange(-places.FARTHEST_BARS, places.FARTHEST_BARS + 1.0).abs()[:, None]
    kin = torch.arange(places.KINSHIPS)
    in_bar = kin == places.SAME_IN_BAR
    near = [
        (in_bar, 0.1),
        (in_bar & (bars % 2 == 0), 0.1),
        (in_bar & (bars % 4 == 0), 0.1),
        (in_bar, 1.2),
        (in_bar | (kin == places.SAME_IN_HALF_BAR), 0.4),
        ((kin >= places.SAME_IN_BAR) & (kin <= places.SAME_IN_PULSE), 0.5),
        ((kin >= places.SAME_IN_BAR) & (kin <= places.SAME_IN_EIGHTH), 0.7),
        (kin > places.ITSELF, 0.7),
    ]
    return torch.stack([(7.0 * (on.float() - 1) - fade * bars).flatten() for on, fade in near], 1)


class BarsAlike(nn.Module):
    """How much each bar of the sheet is worth hearing for each other, judged by their hits."""

    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        # For a pair of bars (a, b), averages of the likeness of: the two themselves; b and the
        # neighbours of a; b and every bar; other pairs that lie as far apart.
        apart = torch.arange(-7, 8.0).abs()
        column = (apart == 0).float()
        kernels = [
            torch.outer(rows, column) for rows in (column, (-0.7 * apart).exp(), apart * 0 + 1)
        ]
        kernels.append(torch.diag((-0.2 * apart).exp()))
        self.register_buffer("kernels", torch.stack(kernels)[:, None], False)
        self.weigh = nn.Parameter(0.4 + 0.3 * torch.randn(ECHOES, len(kernels)))

    def forward(self, hits: Tensor, bar_steps: Tensor) -> Tensor:
        """From hits (batch, sheet, drums) to logits (batch, echoes, bars, bars)."""
        bars = nn.functional.pad(hits, (0, 0, 0, 1))[:, bar_steps].flatten(2)
        counts = bars.sum(2, keepdim=True)
        place = bar_steps[:, :1]
        both = (counts * counts.transpose(1, 2)).clamp(max=1) * (place != place.T)
        likeness = 2 * bars @ bars.transpose(1, 2) / (counts + counts.transpose(1, 2) + 0.1)
        usual = (likeness * both).sum((1, 2), keepdim=True) / (both.sum((1, 2), keepdim=True) + 0.1)
        planes = torch.cat([(likeness - usual) * both, both])[:, None]
        sums, weights = nn.functional.conv2d(planes, self.kernels, padding=7).chunk(2)
        logits = 8 * self.weigh @ (sums / (weights + 0.3)).flatten(2)
        return logits.reshape(-1, ECHOES, bars.shape[1], bars.shape[1])


class Echoes(nn.Module):
    """Weighted averages of each row's known marks, and how much evidence each rests on."""

    evidence_of: Tensor
    doubt: Tensor
    pattern: Tensor
    whole_kit: Tensor

    def __init__(self) -> None:
        super().__init__()
        # Evidence e becomes e / (e + 1), and a sum of values becomes their mean, shrunk a little.
        self.register_buffer("evidence_of", torch.eye(MARKS)[:, [0, 1, 2, 3, *KNOWN_WITH]], False)
        self.register_buffer("doubt", torch.tensor([1.0] * 4 + [0.02] * 6), False)
        # Products with these pick and add up marks faster than ONNX's indexing does.
        each = torch.eye(ROWS * MARKS).unflatten(1, (ROWS, MARKS))
        self.register_buffer("whole_kit", each[:, :DRUMS].sum(1), False)
        self.register_buffer("pattern", torch.cat([each[..., HIT], each[..., MARK_HIT]], 1), False)
        self.by_relation = nn.Parameter(first_echoes() / 4)  # scaled so that it learns as fast
        self.bars_alike = BarsAlike()
        self.around = nn.Conv1d(2 * ROWS, 48, 5, padding=2)
        self.query = nn.Linear(48, ECHOES * LIKENESS)
        self.key = nn.Linear(48, ECHOES * LIKENESS)

    def forward(
        self, sheet: Tensor, steps: Tensor, relations: Tensor, bar: Tensor, bar_steps: Tensor
    ) -> Tensor:
        """Gives (batch, window, rows + 1, echoes * marks); the last row is the whole kit."""
        batch, window = sheet.shape[0], steps.shape[0]
        marks = sheet.flatten(2)
        pattern = marks @ self.pattern
        around = self.around(pattern.transpose(1, 2)).relu().transpose(1, 2)
        query = self.query(around.index_select(1, steps)).reshape(batch, -1, ECHOES, LIKENESS)
        key = self.key(around).reshape(batch, -1, ECHOES, LIKENESS)
        bias = 4 * nn.functional.embedding(relations, self.by_relation).permute(2, 0, 1)
        alike = self.bars_alike(pattern[..., ROWS : ROWS + DRUMS], bar_steps)
        in_bar = (bar_steps[bar, 0] == bar_steps[:, :1]).to(sheet)  # (bars, sheet)
        alike = alike.index_select(2, bar[steps]) @ in_bar
        weight = (query.transpose(1, 2) @ key.permute(0, 2, 3, 1) + bias.to(key) + alike).sigmoid()

        marks = torch.cat([marks, marks @ self.whole_kit], 2)
        sums = (weight.flatten(1, 2) @ marks).reshape(-1, MARKS)
        echoes = sums / torch.addmm(self.doubt, sums, self.evidence_of)
        echoes = echoes.reshape(batch, ECHOES, -1, MARKS).transpose(1, 2)
        return torch.reshape(echoes, (batch, window, ROWS + 1, ECHOES * MARKS))


class Recurrence(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = x + self.dropout(self.lstm(self.norm(x))[0])
        return out


class Attention(nn.Module):
    """Among the window's own steps, leaning on how they are related."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.by_relation = nn.Parameter(first_echoes()[:, [0, 4, 5, 7]] / 8)
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, HEADS * (8 + 8 + 24))
        self.leave = nn.Sequential(nn.Linear(HEADS * 24, width), nn.Dropout(dropout))

    def forward(self, x: Tensor, relations: Tensor) -> Tensor:
        heads = self.project(self.norm(x)).reshape(x.shape[0], -1, HEADS, 40).transpose(1, 2)
        query, key, value = heads.split([8, 8, 24], -1)
        bias = 4 * nn.functional.embedding(relations, self.by_relation).permute(2, 0, 1)
        weight = (query @ key.transpose(2, 3) / 3 + bias).softmax(-1)
        out: Tensor = x + self.leave((weight @ value).transpose(1, 2).flatten(2))
        return out


class Listener(nn.Module):
    octaves: Tensor

    def __init__(self, cell: int, trunk: int, dropout: float) -> None:
        super().__init__()
        self.cell = cell
        self.echoes = Echoes()
        self.since = nn.Embedding(places.LONGEST_BAR_STEPS, cell)
        self.until = nn.Embedding(places.LONGEST_BAR_STEPS, cell)
        self.pulse = nn.Embedding(places.PULSE_PLACES, cell)
        self.style = nn.Embedding(len(STYLES) + 1, cell)
        for table in (self.since, self.until, self.pulse, self.style):
            nn.init.normal_(table.weight, std=0.15)
        self.cues = nn.Linear(CUES, cell)
        self.from_onset = nn.Linear(2 * len(OCTAVES) * 2 + 1, cell, bias=False)
        self.register_buffer("octaves", torch.tensor(OCTAVES), False)
        self.row = nn.Parameter(0.15 * torch.randn(ROWS + 1, cell))
        self.from_echoes = nn.Linear(ECHOES * MARKS, cell)
        self.from_marks = nn.Linear(MARKS + SKETCH, cell, bias=False)
        self.gather = nn.Sequential(nn.Linear((ROWS + 2) * cell, trunk), nn.Dropout(dropout))
        self.first = Recurrence(trunk, dropout)
        self.attention = Attention(trunk, dropout)
        self.second = Recurrence(trunk, dropout)
        self.norm = nn.Sequential(nn.LayerNorm(trunk), nn.Dropout(dropout))
        self.scatter = nn.Linear(trunk, DRUMS * cell)
        self.own = nn.Linear(cell, cell)
        self.refine = nn.Sequential(nn.Linear(cell, cell), nn.ReLU())
        self.estimate = nn.Linear(cell, ESTIMATE)
        self.recognise = nn.Linear(trunk, len(STYLES))

    def forward(
        self,
        sheet: Tensor,  # (batch, sheet, rows, marks)
        sketch: Tensor,  # (batch, window, drums, SKETCH), all 0 with no latent
        cues: Tensor,  # (batch, window, CUES)
        style: Tensor,  # (batch,)
        character: Tensor,  # (batch, cell + trunk), all 0 with none
        steps: Tensor,  # this and the rest are the fields of Places
        in_bar: Tensor,
        relations: Tensor,
        bar: Tensor,
        bar_steps: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Features and estimates, each (batch, window, drums, n), and the styles' logits."""
        place = self.since(in_bar[:, 0]) + self.until(in_bar[:, 1]) + self.pulse(in_bar[:, 2])
        own = sheet.index_select(1, steps)
        tap = own[:, :, RHYTHM_ROW, MARK_VELOCITY:MARK_EDGE]
        waves = (tap[..., None] * self.octaves).flatten(2)
        hardest = 2 * (tap[..., :1] > HARDEST).to(tap)
        onset = self.from_onset(torch.cat([waves.sin(), 1 - waves.cos(), hardest], -1))
        whole = self.style(style) + character[:, : self.cell]
        setting = (place + onset + whole[:, None] + self.cues(cues))[:, :, None].to(onset)
        pad = nn.functional.pad
        marks = torch.cat([own, pad(sketch, (0, 0, 0, 1))], -1)
        cells = self.from_echoes(self.echoes(sheet, steps, relations, bar, bar_steps))
        cells = (
            cells + self.from_marks(pad(marks, (0, 0, 0, 1))) + self.row.to(cells) + setting
        ).relu()

        x = self.gather(torch.cat([cells, setting], 2).flatten(2))
        x = self.first(x + character[:, None, self.cell :].to(x))
        x = self.norm(self.second(self.attention(x, relations.index_select(1, steps))))

        told = self.scatter(x).reshape(x.shape[0], -1, DRUMS, self.cell)
        cells = (self.own(cells[:, :, :DRUMS]) + told).relu()
        cells = cells + self.refine(cells)
        return cells, self.estimate(cells), self.recognise(x.mean(1))
