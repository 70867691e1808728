"""Takes of a made-up drummer, with human unevenness and a habit to order."""

import random

from tests.support.midi_files import note, tempo


def played(bars, start=0, bpm=100, drag_ms=0, seed=0, stretch=1, pads=(36, 38, 42), **how):
    """A rock beat as events. The snare is `drag_ms` late, and `stretch` leaves the file's tempo."""
    chance, (kick, snare, hat), events = random.Random(seed), pads, tempo(0, bpm)
    for bar in range(bars):
        kicks = [0, *chance.choice([[2], [2, 2.5], [1.5, 2], [2.5]])]
        strokes = [(beat, kick, 95, 0) for beat in kicks]
        strokes += [(beat, snare, 105, drag_ms) for beat in (1, 3)]
        strokes += [(eighth / 2, hat, 60 if eighth % 2 else 80, 0) for eighth in range(8)]
        for beat, pad, velocity, late_ms in strokes:
            at = start + stretch * (4 * bar + beat) + chance.gauss(late_ms, 6) * bpm / 60_000
            events += note(max(at, 0), pad, round(chance.gauss(velocity, 4)), **how)
    return events
