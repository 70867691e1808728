"""How long each verb takes on MIDI files, from Python and from the command line.

python benchmarks/files.py [--full]

The ten-song file and the folder are humanized only; --full gives them to every verb, and makes
the folder 2,000 clips. Beside the verbs stands what mido needs just to read and write the files.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import mido

import livegroove
from livegroove.files.grooves import write_grooves
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits

SONG_BARS, CLIP_BARS = 200, 2

# The command, its options, and the suffix of what it writes.
VERBS: list[tuple[str, dict[str, Any], str | None]] = [
    ("humanize", {}, ".mid"),
    ("inpaint", {"bars": 1}, ".mid"),
    ("continue", {"length": 4}, ".mid"),
    ("drumify", {}, ".mid"),
    ("vary", {}, ".mid"),
    ("generate", {}, ".mid"),
    ("morph", {"steps": 2}, ".mid"),
    ("convert", {"kit_out": "roland"}, ".mid"),
    ("inspect", {}, None),
    ("render", {"bars": 1}, ".png"),
    ("render", {"bars": 1}, ".wav"),
]


def programmed(bars: int, seed: int) -> Groove:
    """Up to eight bars of the model's, quantized and repeated, as a producer would bring."""
    loop = livegroove.generate(length=min(bars, 8), style="rock", rolls=0, seed=seed).groove
    loop_hits = Hits(loop.hits.step / 4, loop.hits.piece, loop.hits.velocity)
    passes = [loop_hits.shifted(4 * bar) for bar in range(0, bars, 8)]
    return Groove(Hits.join(*passes), loop.bars[:1] * bars)


def seconds(work: Callable[[], object], patience_s: float = 0.5) -> float:
    """The best of up to three runs, or one run if it is slow."""
    times_s: list[float] = []
    while len(times_s) < 3 and sum(times_s) < patience_s:
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return min(times_s)


def command(*arguments: object, **options: object) -> None:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    line = [sys.executable, "-m", "livegroove", *map(str, arguments), *flags]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL)


def both_ways(
    name: str, options: dict[str, Any], suffix: str | None, source: Path, size: int
) -> str:
    """`size` is a file's bars, or a folder's clips."""
    verb = getattr(livegroove, name.replace("continue", "continue_"))
    inputs = [source] * {"generate": 0, "morph": 2}.get(name, 1)
    output = source.with_name("out" if source.is_dir() else f"out{suffix}")
    written = {"output": output} if suffix else {}
    extra = {}
    if name == "generate":
        options = {"length": CLIP_BARS, "count": size} if source.is_dir() else {"length": size}
    elif source.is_dir() and name == "morph":
        return ""
    elif source.is_dir():
        verb = partial(livegroove.batch, verb, suffix=suffix)
        extra = {"format": str(suffix)[1:]} if name == "render" else {}
    python_s = seconds(lambda: verb(*inputs, **written, **options))
    launched_s = seconds(lambda: command(name, *inputs, **written, **options, **extra))
    return f"{python_s:.3f} / {launched_s:.2f}"


def copy_with_mido(source: Path) -> None:
    for path in sorted(source.iterdir()) if source.is_dir() else [source]:
        mido.MidiFile(path).save(source.with_name("copy.mid"))


def peak_mb(source: Path) -> float:
    tracemalloc.start()
    livegroove.humanize(source)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def main(folder: Path, full: bool) -> None:
    clips = 2000 if full else 200
    sizes = {folder / f"{bars}.mid": bars for bars in (1, SONG_BARS, 10 * SONG_BARS)}
    for path, bars in sizes.items():
        write_grooves(path, programmed(bars, seed=1))
    grooves = [programmed(CLIP_BARS, seed) for seed in range(20)]
    for index in range(clips):
        write_grooves(folder / "clips" / f"{index}.mid", grooves[index % len(grooves)])
    _, song, long_song = sizes
    sizes[folder / "clips"] = clips

    print("Seconds from Python with the model loaded / from launching the command.\n")
    print(f"| Verb | 1 bar | {SONG_BARS} bars | {10 * SONG_BARS} bars | {clips} two-bar clips |")
    print("|---|---|---|---|---|")
    for name, options, suffix in VERBS:
        timed = len(sizes) if full or name == "humanize" else 2
        cells = [both_ways(name, options, suffix, *each) for each in list(sizes.items())[:timed]]
        label = " ".join([name, *(f"{option}={value}" for option, value in options.items())])
        label += f" {suffix}" * (name == "render")
        print(f"| {label} | {' | '.join(cells + [''] * (len(sizes) - timed))} |", flush=True)
    copies = (f"{seconds(partial(copy_with_mido, source)):.3f}" for source in sizes)
    print(f"| mido, reading and writing only | {' | '.join(copies)} |")

    print("\n| Measure | Result | Target |\n|---|---|---|")
    print(f"| `livegroove --help` | {seconds(lambda: command('--help')):.2f} s | 0.2 s |")
    bars_per_s = SONG_BARS / seconds(lambda: livegroove.humanize(song, folder / "out.mid"))
    print(f"| Humanizing a song | {bars_per_s:.0f} bars a second | 300 |")
    if full:
        peaks = f"{peak_mb(song):.1f} MB, {peak_mb(long_song):.1f} MB"
        print(f"| Python's peak memory for a song, and for ten | {peaks} | linear |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().full)
