"""What the built-in kit costs: to start, to play live, and to render, beside FluidSynth."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from livegroove.files.grooves import write_grooves
from livegroove.kit.built_in import warm_up
from livegroove.kit.mixer import Mixer
from livegroove.kit.render import render_wav
from livegroove.kit.sounds import RATE
from livegroove.ports.audio import FIRST_PIECES, PERIOD_MS
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar

SOUNDFONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")  # Debian's timgm6mb-soundfont
BAR = [(step / 4, Piece.RIDE, 70 + 20 * (step % 2 == 0)) for step in range(16)]
BAR += [(0, Piece.CRASH, 110), (0, Piece.KICK, 110), (2.5, Piece.KICK, 100)]
BAR += [(beat, piece, 110) for beat in (1, 3) for piece in (Piece.SNARE, Piece.PEDAL_HAT)]


def song(bars):
    hits = Hits.of((4 * bar + beat, *rest) for bar in range(bars) for beat, *rest in BAR)
    return Groove(hits.in_order(), (Bar(),) * bars)


def timed(job):
    start_s = time.perf_counter()
    job()
    return time.perf_counter() - start_s


def blocks_s(groove):
    """The time to strike and mix each of a sound card's blocks."""
    mixer, waiting, frames = Mixer(), list(groove.hits)[::-1], RATE * PERIOD_MS // 1000

    def block():
        while waiting and (frame := round(waiting[-1].beat * RATE / 2)) < mixer.frame + frames:
            mixer.strike(*waiting.pop()[1:], frame)
        mixer.mix(frames)

    return np.array([timed(block) for _ in range(int(groove.length_beats * RATE / 2 / frames))])


def main():
    print("| Measure | Result |\n|---|---|")
    print(
        f"| Synthesizing the first pieces | {1000 * timed(lambda: warm_up(FIRST_PIECES)):.0f} ms |"
    )
    print(f"| Synthesizing the rest, while it plays | {1000 * timed(warm_up):.0f} ms |")
    blocks_ms = 1000 * blocks_s(song(16))
    p50, p99 = np.percentile(blocks_ms, [50, 99])
    print(f"| A {PERIOD_MS} ms block, sixteenths on the ride: p50, p99 | {p50:.3f}, {p99:.3f} ms |")
    print(f"| Share of a core | {blocks_ms.mean() / PERIOD_MS:.1%} |")
    minute = song(30)
    with tempfile.TemporaryDirectory() as folder:
        wav, mid = Path(folder, "song.wav"), Path(folder, "song.mid")
        took_s = timed(lambda: wav.write_bytes(render_wav(minute)))
        print(f"| Rendering a minute | {took_s:.2f} s |")
        if shutil.which("fluidsynth") and SOUNDFONT.exists():
            write_grooves(mid, minute)
            command = ["fluidsynth", "-niq", "-C0", "-r", str(RATE), "-F", wav, SOUNDFONT, mid]
            took_s = timed(lambda: subprocess.run(command, check=True, capture_output=True))
            print(f"| The same by FluidSynth, launch included | {took_s:.2f} s |")


if __name__ == "__main__":
    main()
