import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.live.midi_clock import CONTINUE, PULSE, SONG_POSITION, START, STOP, MidiClock

BEAT = np.arange(48 * 24) / 24


def errors_ms(bpm, jitter):
    """How far out each pulse was foretold at the pulse before."""
    true_s = 1e6 + np.cumsum(np.broadcast_to(60 / 24 / bpm, BEAT.shape))
    clock = MidiClock()
    clock.hear(bytes([START]), true_s[0])
    timelines = [clock.hear(bytes([PULSE]), time_s) for time_s in jitter(true_s).tolist()]
    foretold_s = [line.time_at(beat) for line, beat in zip(timelines, BEAT[1:], strict=False)]
    return 1000 * (foretold_s - true_s[1:])


def rms(errors, start_beat, end_beat=48):
    return np.sqrt(np.mean(np.square(errors[start_beat * 24 : end_beat * 24])))


def gaussian(times_s):
    return times_s + np.random.default_rng(7).normal(0, 0.002, len(times_s))


@pytest.mark.parametrize("bpm", [40, 123.4, 300])
def test_two_milliseconds_of_jitter_become_less_than_one(bpm):
    assert rms(errors_ms(bpm, gaussian), 2) < 0.7
    assert rms(errors_ms(bpm, lambda times_s: times_s), 1) < 0.001


@pytest.mark.parametrize(("before", "after"), [(120, 122), (120, 140), (160, 80), (60, 200)])
def test_it_is_locked_two_beats_after_a_jump(before, after):
    assert rms(errors_ms(np.where(BEAT < 16, before, after), gaussian), 18, 22) < 1


def test_it_follows_a_ramp():
    assert rms(errors_ms(np.interp(BEAT, [8, 40], [100, 140]), gaussian), 8, 40) < 1


def test_a_late_pulse_hardly_moves_it():
    def stalled(times_s):
        return gaussian(times_s) + 0.015 * (np.arange(len(times_s)) % 100 == 99)

    assert rms(errors_ms(120, stalled), 4) < 1


class Master:
    def __init__(self):
        self.clock, self.now_s = MidiClock(), 1000.0

    def send(self, *message):
        return self.clock.hear(bytes(message), self.now_s)

    def pulses(self, count, bpm=100):
        for _ in range(count):
            self.now_s += 60 / 24 / bpm
            timeline = self.send(PULSE)
        return timeline.beat_at(self.now_s), timeline.running, round(timeline.bpm)


def test_start_stop_continue_and_song_position():
    master = Master()
    assert master.pulses(30) == (0, False, 100)
    assert master.send(START) is master.send(0x90, 36, 100) is None
    master.now_s += 0.011  # many clocks start their pulses afresh
    assert master.pulses(1) == (0, True, 100)
    assert master.pulses(47) == (pytest.approx(47 / 24), True, 100)
    assert master.send(STOP).running is False
    assert master.pulses(10) == (2, False, 100)
    master.send(CONTINUE)
    assert master.pulses(1) == (pytest.approx(2), True, 100)
    master.send(STOP)
    assert master.send(SONG_POSITION, 2, 1).beat == 130 / 4
    master.now_s += 5
    master.send(CONTINUE)
    assert master.pulses(25, bpm=150) == (pytest.approx(33.5), True, 150)
    master.send(SONG_POSITION, 16, 0)  # a loop wraps
    assert master.pulses(1, bpm=150) == (pytest.approx(4), True, 150)


def test_a_cable_that_comes_back_finds_the_song_where_it_should_be():
    master = Master()
    master.send(START)
    master.pulses(97)
    assert not master.clock.lost(master.now_s + 0.1)
    master.now_s += 6  # ten beats
    assert master.clock.lost(master.now_s)
    assert master.pulses(24) == (pytest.approx(15), True, 100)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([PULSE] * 6 + [START, STOP, CONTINUE, SONG_POSITION]),
            st.sampled_from([0, 1e-6, 0.02, 0.4, 30]),
        ),
        max_size=80,
    )
)
def test_any_stream_gives_a_usable_timeline(events):
    master = Master()
    for kind, gap_s in events:
        master.now_s += gap_s
        master.send(kind, 5, 1)
        assert all(map(math.isfinite, master.clock.timeline))
        assert 9.9 < master.clock.timeline.bpm < 1001
