"""How fast the drummer plays, beside a network of GrooVAE's shape in eager torch on one thread."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median

import torch
from torch import nn

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer, load_drummer
from livegroove.rhythm.drums import ALL_DRUMS, Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.scores.results import table
from livegroove.trainer.scores.windows import tapped, written

Jobs = dict[str, Callable[[Manner], object]]

STEPS = 32
CELLS = 27  # nine drums, each with a hit, a velocity and an offset
BASELINE = "GrooVAE's shape, two bars"


class GrooVae(nn.Module):
    """Untrained, as weights do not change its speed. It is spared turning notes into tensors."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.LSTM(CELLS, 512, bidirectional=True)
        self.to_latent = nn.Linear(2 * 512, 2 * 256)
        self.to_state = nn.Linear(256, 4 * 256)
        # Cells, because stepping an nn.LSTM is several times slower and would flatter us.
        self.lower = nn.LSTMCell(CELLS + 256, 256)
        self.upper = nn.LSTMCell(256, 256)
        self.to_step = nn.Linear(256, CELLS)

    @torch.inference_mode()
    def forward(self, grid: torch.Tensor) -> torch.Tensor:
        _, (ends, _) = self.encoder(grid)
        mean, log_deviation = self.to_latent(ends.reshape(1, -1)).chunk(2, dim=1)
        latent = mean + log_deviation.exp() * torch.randn_like(mean)
        lower, upper = map(tuple, self.to_state(latent).tanh().reshape(2, 2, 1, 256))
        steps = [torch.zeros(1, CELLS)]
        for _ in range(STEPS):
            lower = self.lower(torch.cat([steps[-1], latent], dim=1), lower)
            upper = self.upper(lower[0], upper)
            steps.append(self.to_step(upper[0]).sigmoid())
        return torch.cat(steps[1:])


def repeated(groove: Groove, bars: int) -> Groove:
    while len(groove.bars) < bars:
        groove = groove.then(groove)
    return groove.excerpt(0, bars)


def whole_jobs(drummer: Drummer, groove: Groove, other: Groove) -> Jobs:
    """Every verb, over all the groove's bars."""
    part, silence = groove.with_hits(written(groove.hits)), groove.with_hits(Hits.of())
    taps, everything = tapped(groove.hits), Region(0, groove.length_beats)
    cymbals = replace(everything, drums=frozenset({Drum.CLOSED_HAT, Drum.OPEN_HAT, Drum.RIDE}))
    return {
        "generate": lambda manner: verbs.generate(drummer, groove.bars, manner),
        "humanize": lambda manner: verbs.humanize(drummer, part, manner),
        "inpaint": lambda manner: verbs.inpaint(drummer, groove, cymbals, manner),
        "continue": lambda manner: verbs.continue_(drummer, other, groove.bars, manner),
        "drumify": lambda manner: verbs.drumify(drummer, silence, taps, manner, exact=True),
        "vary": lambda manner: verbs.vary(drummer, groove, 0.5, manner),
        "morph": lambda manner: verbs.blend(drummer, [groove, other], [0.5, 0.5], manner),
    }


def live_jobs(drummer: Drummer, groove: Groove) -> Jobs:
    """The last beat of the ninth bar of ten, asked for as the live engine asks."""
    beat = Region(35, 36, open_ended=True)
    before, ahead = groove.hits.between(0, 35), groove.hits.between(35, 40)
    so_far = Groove(before, groove.bars[:9])
    part = groove.with_hits(Hits.join(before, written(ahead)))
    guess = ahead[Region(35, 36, frozenset({Drum.KICK, Drum.SNARE})).holds(ahead)]
    player = so_far.with_hits(Hits.join(before, guess))
    others = replace(beat, drums=ALL_DRUMS - {Drum.KICK, Drum.SNARE})
    taps = tapped(groove.hits.between(0, 36))
    return {
        "generate": lambda manner: verbs.inpaint(drummer, so_far, beat, manner),
        "fill": lambda manner: verbs.inpaint(drummer, so_far, beat, manner, fill=True),
        "accompany": lambda manner: verbs.inpaint(drummer, player, others, manner),
        "humanize": lambda manner: verbs.humanize(drummer, part, manner, beat),
        "drumify": lambda manner: verbs.drumify(drummer, so_far, taps, manner, beat),
    }


def median_s(jobs: Jobs, rounds: int, calls: int = 1) -> dict[str, float]:
    """The jobs take turns, so that a busy moment slows them all. Every call has a new seed."""
    times_s: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(rounds):
        for name, job in jobs.items():
            for call in range(calls):
                manner = Manner(seed=turn * calls + call)
                start_s = time.perf_counter()
                job(manner)
                times_s[name].append(time.perf_counter() - start_s)
    return {name: median(each) for name, each in times_s.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model file, in place of the shipped one")
    parser.add_argument(
        "--device", default="cpu", help="the drummer's; the baseline stays on the CPU"
    )
    parser.add_argument("--rounds", type=int, default=15, help="of five calls to each job")
    parser.add_argument("--bars", type=int, default=50, help="a song; ten times that is timed too")
    args = parser.parse_args()
    torch.set_num_threads(1)
    drummer = load_drummer(args.model, args.device)
    funk = verbs.generate(drummer, (Bar(bpm=100),) * 10, Manner("funk")).groove
    rock = verbs.generate(drummer, (Bar(bpm=100),) * 2, Manner("rock")).groove
    baseline, grid = GrooVae().eval(), torch.rand(STEPS, CELLS)

    jobs: Jobs = {BASELINE: lambda _: baseline(grid)}
    for title, group in (
        ("Two bars", whole_jobs(drummer, funk.excerpt(0, 2), rock)),
        ("Next beat", live_jobs(drummer, funk)),
    ):
        jobs |= {f"{title}: {name}": job for name, job in group.items()}
    times_s = median_s(jobs, args.rounds, calls=5)
    rows = [
        (name, f"{1000 * s:.2f}", f"{s / times_s[BASELINE]:.2f}") for name, s in times_s.items()
    ]
    print(table(("Notes in to notes out", "Median ms", "Ratio to the baseline"), rows), end="\n\n")

    lengths = args.bars, 10 * args.bars
    song_s, long_s = (median_s(whole_jobs(drummer, repeated(funk, n), rock), 1) for n in lengths)
    speeds = [
        (name, f"{lengths[0] / song_s[name]:,.0f}", f"{lengths[1] / long_s[name]:,.0f}")
        for name in song_s
    ]
    print(table(("Bars a second", *(f"{bars:,} bars" for bars in lengths)), speeds))


if __name__ == "__main__":
    main()
