"""Hits to a WAV file's bytes: stereo, 16 bits, 48 kHz."""

import io
import wave
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.kit.mixer import MAX_BLOCK, Mixer
from livegroove.kit.samples import load_kit
from livegroove.kit.sounds import RATE, Kit, Wave
from livegroove.rhythm.groove import Groove

MAX_LENGTH_S = 3600

TimedHit = tuple[float, int, int]  # seconds, piece, velocity


def render_wav(groove: Groove, samples: str | Path | None = None) -> bytes:
    """A groove at its bars' tempos, on the built-in kit or on a folder of samples."""
    lines_s = np.cumsum([0.0, *(bar.meter.length_beats * 60 / bar.bpm for bar in groove.bars)])
    hits = groove.hits
    times_s = np.interp(hits.beat, groove.bar_lines_beats, lines_s)
    timed = zip(times_s.tolist(), hits.piece.tolist(), hits.velocity.tolist(), strict=True)
    return render_hits(timed, float(lines_s[-1]), load_kit(samples))


def render_hits(hits: Iterable[TimedHit], length_s: float, kit: Kit) -> bytes:
    """It lasts for `length_s`, or until the last cymbal has died if that is longer."""
    in_order = sorted(hits)
    if max(length_s, in_order[-1][0] if in_order else 0) > MAX_LENGTH_S:
        raise LivegrooveError("That is over an hour of sound; render a shorter part.")
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        for block in _blocks(in_order, round(length_s * RATE), kit):
            file.writeframesraw(np.rint(block * 32767).astype(np.int16).tobytes())
    return content.getvalue()


def _blocks(hits: list[TimedHit], frames: int, kit: Kit) -> Iterator[Wave]:
    mixer = Mixer(kit)
    for time_s, piece, velocity in hits:
        frame = round(time_s * RATE)
        while frame >= mixer.frame + MAX_BLOCK:
            yield mixer.mix(MAX_BLOCK)
        mixer.strike(piece, velocity, frame)
    while (left := max(frames, mixer.quiet_from) - mixer.frame) > 0:
        yield mixer.mix(min(left, MAX_BLOCK))
