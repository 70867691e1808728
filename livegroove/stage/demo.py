"""A built-in player jams with the real engine."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from livegroove.controls import DEFAULTS
from livegroove.files.text_grid import LEGEND, text_grid
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.meter import STEPS_PER_BEAT
from livegroove.stage.engine import Engine
from livegroove.stage.keep import keep
from livegroove.stage.threads import tune_interpreter

BAR_BEATS = 4
HALF_BARS = 4
STIFF_BARS = 2
STIFF_VELOCITY = 90
STIFF_BEAT = sorted(
    [(beat, Piece.KICK) for beat in (0, 0.75, 2.5)]
    + [(beat, Piece.SNARE) for beat in (1, 3)]
    + [(eighth / 2, Piece.CLOSED_HAT) for eighth in range(8)]
)
NO_PORTS = {"midi_in": "", "control_in": "", "midi_out": "", "osc_port": 0, "osc_out": ""}


def run_demo(
    say: Callable[[str], None],
    output: Path | None,
    chosen: Mapping[str, Any],
    bpm: float,
    seed: int | None,
) -> dict[str, object]:
    """Plays eight bars, and gives what --json prints."""
    controls = {**DEFAULTS, "mode": "humanize", "tempo": bpm, "click": False, "phrase": 8}
    with Engine(NO_PORTS | dict(chosen), controls, seed=seed, hosts_devices=False) as engine:
        engine.wait_for_ports()
        engine.start()
        tune_interpreter()
        jam = engine.band.own

        def wait_for(beat: float) -> None:
            time.sleep(max(0.0, jam.timeline.time_at(beat) - time.perf_counter()))

        def show(part: str, first_bar: int, bars: int) -> None:
            tape = jam.tape()
            strokes = tape.heard if part == "Player" else tape.played
            groove = tape.groove(strokes, list(tape.bars)[first_bar - 1 :][:bars])
            say(f"\n{part}\n{text_grid(groove, first_bar=first_bar)}")

        say(f"Bars 1-4, humanize: the player plays a stiff beat twice at {bpm:g} BPM, and stops.")
        jam.do("play", time.perf_counter())
        for bar in range(STIFF_BARS):
            for beat, piece in STIFF_BEAT:
                wait_for(beat := bar * BAR_BEATS + beat)
                jam.hear(jam.timeline.time_at(beat), piece, STIFF_VELOCITY)
                engine.outputs.sound(piece, STIFF_VELOCITY, by_midi=False)
        show("Player", 1, STIFF_BARS)
        wait_for(HALF_BARS * BAR_BEATS - 0.6)
        jam.set("mode", "generate", time.perf_counter())
        jam.set("fills", 2, time.perf_counter())
        wait_for(HALF_BARS * BAR_BEATS)
        show("Drummer", 1, HALF_BARS)
        say("\nBars 5-8, generate: the drummer takes that beat over, and ends on a fill.")
        wait_for(2 * HALF_BARS * BAR_BEATS - 0.1)
        jam.do("stop", time.perf_counter())
        show("Drummer", HALF_BARS + 1, HALF_BARS)

        tape = jam.tape()
        while len(tape.bars) > 2 * HALF_BARS:
            tape.bars.pop()
        hits = tape.groove(tape.played, tape.bars).hits
        off_ms = np.abs(hits.beat - hits.step / STEPS_PER_BEAT) * 60_000 / bpm
        say(f"\n{LEGEND}")
        if len(hits):
            say(
                f"{len(hits)} hits, {off_ms.mean():.0f} ms off the grid on average, with "
                f"velocities from {hits.velocity.min()} to {hits.velocity.max()}."
            )
        problems = [s.text for s in engine.status() if not s.ok and s.topic in ("audio", "model")]
        for text in problems:
            say(text)
        if output:
            keep(tape, output)
            say(f"Saved as {output}")
        counts = {"bars": len(tape.bars), "notes": len(hits)}
        return {"output": output and str(output), **counts, "seed": seed, "remarks": problems}
