"""The verbs that make new files."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Unpack, overload

from livegroove.api.clip import Clip, PathLike, Source, path_of, read
from livegroove.api.folders import check_folder, with_progress
from livegroove.api.options import Knobs, Player, number, whole_number
from livegroove.drummer import verbs
from livegroove.files.grooves import Kit
from livegroove.files.silence import Abridged
from livegroove.files.smf import SUFFIXES
from livegroove.files.time_map import MAX_BARS, check_bar, check_length
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.meter import Bar, Meter

MAX_FILES = 10_000


@overload
def generate(
    output: PathLike | None = None,
    *,
    length: int = 4,
    bpm: float = 120.0,
    meter: str = "4/4",
    count: None = None,
    **knobs: Unpack[Knobs],
) -> Clip: ...
@overload
def generate(
    output: PathLike | None = None,
    *,
    length: int = 4,
    bpm: float = 120.0,
    meter: str = "4/4",
    count: int,
    **knobs: Unpack[Knobs],
) -> list[Clip]: ...
def generate(
    output: PathLike | None = None,
    *,
    length: int = 4,
    bpm: float = 120.0,
    meter: str = "4/4",
    count: int | None = None,
    **knobs: Unpack[Knobs],
) -> Clip | list[Clip]:
    """A new groove of `length` bars. With `count`, a list of them, and `output` is a folder."""
    player = Player.of(knobs)
    bar = Bar(Meter.parse(meter), number("tempo", bpm, 20, 400))
    bars = (bar,) * whole_number("length", length, 1, MAX_BARS)
    check_bar(bar.meter)
    check_length(len(bars), len(bars) * bar.meter.length_beats)

    def clip_for(seed: int) -> Clip:
        take = verbs.generate(player.drummer, bars, replace(player.manner, seed=seed))
        return replace(Clip.of(take.groove, player.kit_out), seed=seed)

    if count is None:
        clip = clip_for(player.manner.seed)
        if output is not None:
            clip.save(output)
        return clip
    # Not seed + 1, + 2..., or runs with neighbouring seeds would share all but one groove.
    others = random.Random(player.manner.seed).sample(
        range(10**9), whole_number("count", count, 1, MAX_FILES) - 1
    )
    return _saved(map(clip_for, [player.manner.seed, *others]), output, "groove", count)


def morph(
    a: Source,
    b: Source,
    output: PathLike | None = None,
    *,
    steps: int = 5,
    kit_in: Kit = None,
    track: int | str | None = None,
    **knobs: Unpack[Knobs],
) -> list[Clip]:
    """`steps` grooves from `a` to `b`, both included, each over the bars of `a`.

    `output` is a folder for them, or a .mid file in which they play one after another.
    """
    player, steps = Player.of(knobs), whole_number("number of steps", steps, 2, MAX_FILES)
    ends = [read(source, kit_in=kit_in, track=track).with_kit_hits() for source in (a, b)]
    grooves = [Abridged.of(end.groove).groove for end in ends]
    check_length(steps * len(grooves[0].bars), steps * grooves[0].length_beats)

    def clip_of(groove: Groove) -> Clip:
        clip = Clip.of(groove, player.kit_out or ends[0].kit)
        return replace(clip, inputs=ends[0].inputs + ends[1].inputs, seed=player.manner.seed)

    blends = (
        verbs.blend(player.drummer, grooves, [1 - weight, weight], player.manner).groove
        for weight in (step / (steps - 1) for step in range(steps))
    )
    if output is None or not is_one_file(output):
        return _saved(map(clip_of, blends), output, "morph", steps)
    in_turn = list(blends)
    clip_of(reduce(Groove.then, in_turn)).save(output)
    return [clip_of(groove) for groove in in_turn]


def is_one_file(output: PathLike) -> bool:
    return Path(output).suffix.lower() in SUFFIXES


def numbered(folder: PathLike, stem: str, count: int) -> Iterator[Path]:
    """Names that sort in order, such as groove-01.mid to groove-12.mid."""
    digits = max(len(str(count)), 2)
    return (path_of(folder) / f"{stem}-{n + 1:0{digits}}.mid" for n in range(count))


def _saved(clips: Iterable[Clip], folder: PathLike | None, stem: str, count: int) -> list[Clip]:
    if folder is None:
        return list(clips)
    check_folder(path_of(folder))
    saved = []
    for clip, path in zip(with_progress(clips, count), numbered(folder, stem, count), strict=True):
        clip.save(path)
        saved.append(clip)
    return saved
