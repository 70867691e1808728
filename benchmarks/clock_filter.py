"""How closely MIDI clock with 2 ms of jitter is followed, beside the two usual filters.

The error is that of each pulse's time as foretold at the pulse before, which is what a scheduler
has to go on. The pulses are simulated, so only the last line depends on the machine.
"""

import time
from collections import deque

import numpy as np

from livegroove.live.midi_clock import PULSE, PULSES_PER_BEAT, START, MidiClock

JITTER_S = 0.002  # the standard deviation, Gaussian
RUNS = 10
BEAT = np.arange(64 * PULSES_PER_BEAT) / PULSES_PER_BEAT

# Each pulse's tempo, and the beats that are scored.
SONGS = {
    "Steady, 120 BPM": (np.full(len(BEAT), 120.0), (2, 64)),
    "Steady, 40 BPM": (np.full(len(BEAT), 40.0), (2, 64)),
    "Steady, 300 BPM": (np.full(len(BEAT), 300.0), (2, 64)),
    "The two beats after a jump from 120 to 140": (np.where(BEAT < 32, 120.0, 140), (32, 34)),
    "The next two beats": (np.where(BEAT < 32, 120.0, 140), (34, 36)),
    "The same after a jump from 160 to 80": (np.where(BEAT < 32, 160.0, 80), (34, 36)),
    "A ramp from 100 to 140 in eight bars": (np.interp(BEAT, [16, 48], [100, 140]), (16, 48)),
}


def ours(times_s):
    clock = MidiClock()
    clock.hear(bytes([START]), times_s[0])
    for pulse, time_s in enumerate(times_s):
        yield clock.hear(bytes([PULSE]), time_s).time_at((pulse + 1) / PULSES_PER_BEAT)


def smoothed_gaps(times_s):
    """The latest pulse, plus the mean gap of the last beat."""
    recent = deque(maxlen=PULSES_PER_BEAT + 1)
    for time_s in times_s:
        recent.append(time_s)
        yield time_s + (time_s - recent[0]) / max(len(recent) - 1, 1)


def fixed_line(times_s):
    """A least-squares line through the last two beats, the longest that could lock in time."""
    for end in range(1, len(times_s) + 1):
        recent = np.array(times_s[max(end - 2 * PULSES_PER_BEAT, 0) : end])
        x = np.arange(len(recent)) - (len(recent) - 1) / 2
        yield recent.mean() + (x @ recent) / max(x @ x, 1e-9) * (x[-1] + 1)


def rms_ms(follow, bpm, scored):
    true_s = np.cumsum(60 / bpm / PULSES_PER_BEAT)
    chosen = (scored[0] <= BEAT[1:]) & (BEAT[1:] < scored[1])
    errors = []
    for seed in range(RUNS):
        heard_s = true_s + np.random.default_rng(seed).normal(0, JITTER_S, len(true_s))
        errors.append((np.array(list(follow(heard_s.tolist())))[:-1] - true_s[1:])[chosen])
    return 1000 * np.sqrt(np.mean(np.square(errors)))


def main():
    print("| RMS error, ms | livegroove | Smoothed gaps | A line through two beats |")
    print("|---|---|---|---|")
    for name, song in SONGS.items():
        errors = (f"{rms_ms(follow, *song):.2f}" for follow in (ours, smoothed_gaps, fixed_line))
        print(f"| {name} | {' | '.join(errors)} |")
    start_s = time.process_time()
    pulses = len(list(ours((np.arange(5000) / 48).tolist())))
    print(f"\nA pulse takes {1e6 * (time.process_time() - start_s) / pulses:.0f} µs.")


if __name__ == "__main__":
    main()
