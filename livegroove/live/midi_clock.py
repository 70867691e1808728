"""Following MIDI clock."""

import numpy as np

from livegroove.live.timeline import Timeline

PULSE, START, CONTINUE, STOP, SONG_POSITION = 0xF8, 0xFA, 0xFB, 0xFC, 0xF2
PULSES_PER_BEAT = 24
LOST_S = 0.5  # with no pulse
BPM_RANGE = (10, 1000)

# Lines and, for ramps, parabolas through the latest pulses: (how many pulses, degree).
_FITS = [(n, 1) for n in (2, 3, 4, 6, 9, 13, 18, 24, 32, 44, 64, 96, 192)]
_FITS += [(n, 2) for n in (48, 72, 108, 160)]
_LENGTHS = np.array([pulses for pulses, _ in _FITS])
_HISTORY = int(_LENGTHS.max())
_MEMORY = 0.9  # of a fit's past errors, each pulse
_FORGIVEN = 9  # the most that a fit falls behind the best, in log likelihood
_SAME_S = 0.006  # more than jitter explains


def _weights(pulses: int, degree: int) -> np.ndarray:
    """What multiplies the history to give the latest pulse's true time, and the gap to the next."""
    fit = np.linalg.pinv(np.vander(np.arange(1 - pulses, 1), degree + 1, increasing=True))
    return np.pad([fit[0], fit[1:].sum(axis=0)], ((0, 0), (_HISTORY - pulses, 0)))


_WEIGHTS = np.stack([_weights(*fit) for fit in _FITS], axis=1)  # (2, fits, history)


class PulseFilter:
    """Takes the jitter out of pulse times.

    A long fit is steady, and a short one is quick to find a new tempo. So all are tried, and each
    counts by how well it foretold the latest pulses.
    """

    def __init__(self, period_s: float) -> None:
        self.at_s = -np.inf  # when the latest pulse should have come
        self.period_s = period_s
        self._times_s = np.zeros(_HISTORY)
        self._errors = np.zeros(len(_FITS))
        self._foretold_s = np.zeros(len(_FITS))
        self._count = 0
        self._variance = 0.002**2  # of the jitter

    def restart(self) -> None:
        """The next pulse is off the old grid. The tempo stands until new pulses give one."""
        self._count = 0

    def pulse(self, time_s: float) -> None:
        self._times_s[:-1] = self._times_s[1:]
        self._times_s[-1] = time_s
        tried = self._count >= _LENGTHS
        self._count += 1
        if self._count == 1:
            self.at_s = time_s
            self._errors[:] = 0
            return
        if tried.any():
            self._judge(time_s, tried)
        fits = _WEIGHTS @ (self._times_s - time_s)
        self._foretold_s = time_s + fits[0] + fits[1]
        trust = np.exp(-self._errors) * _LENGTHS * (self._count >= _LENGTHS)
        late_s, period_s = (fits @ trust / trust.sum()).tolist()
        self.at_s = time_s + late_s
        if self._count < 12 and abs(period_s - self.period_s) * (self._count - 1) < _SAME_S:
            return  # so few pulses cannot show that the tempo has changed
        slowest_s, fastest_s = (60 / bpm / PULSES_PER_BEAT for bpm in BPM_RANGE)
        self.period_s = min(max(period_s, fastest_s), slowest_s)

    def _judge(self, time_s: float, tried: np.ndarray) -> None:
        """Errors count by their logarithm, so that a stray pulse or a jump is soon forgotten."""
        squares = np.square(time_s - self._foretold_s)
        errors = _MEMORY * self._errors + 4 * np.log1p(squares / (7 * self._variance))
        self._errors = np.where(tried, np.minimum(errors - errors[tried].min(), _FORGIVEN), 0)
        missed = min((time_s - self.at_s - self.period_s) ** 2, 6 * self._variance)
        self._variance += 0.03 * (missed + 1e-9 - self._variance)


class MidiClock:
    """Clock, start, stop, continue and song position, as a Timeline in song beats."""

    def __init__(self, bpm: float = 120.0) -> None:
        self.timeline = Timeline(bpm)
        self._filter = PulseFilter(60 / bpm / PULSES_PER_BEAT)
        self._next_pulse = 0  # its place in the song
        self._playing = False
        self._cued = False  # the next pulse is the first after a start or a jump
        self._heard_s = -np.inf

    def lost(self, now_s: float) -> bool:
        """Whether no pulses are coming. Some clocks send none while they are stopped."""
        return now_s - self._heard_s > LOST_S

    def hear(self, message: bytes, time_s: float) -> Timeline | None:
        """The new timeline, or None if there is none yet. It runs from the pulse after a start."""
        kind = message[0]
        if kind == PULSE:
            self._pulse(time_s)
        elif kind == START:
            self._next_pulse, self._playing, self._cued = 0, True, True
        elif kind == CONTINUE:
            self._playing = self._cued = True
        elif kind == STOP:
            self._playing = False
        elif kind == SONG_POSITION:
            sixteenths = message[1] | message[2] << 7
            self._next_pulse, self._cued = sixteenths * PULSES_PER_BEAT // 4, True
        else:
            return None
        bpm = 60 / PULSES_PER_BEAT / self._filter.period_s
        if not self._playing:
            self.timeline = Timeline(bpm, self._next_pulse / PULSES_PER_BEAT, time_s, False)
        elif kind == PULSE:
            beat = (self._next_pulse - 1) / PULSES_PER_BEAT
            self.timeline = Timeline(bpm, beat, self._filter.at_s, True)
        else:
            return None
        return self.timeline

    def _pulse(self, time_s: float) -> None:
        pulses = (time_s - self._filter.at_s) / self._filter.period_s
        if self.lost(time_s):
            self._filter.restart()
            if self._playing and not self._cued:  # the cable was out, and the song went on
                self._next_pulse += max(round(pulses) - 1, 0)
        elif self._cued and abs(pulses - 1) > 0.25:
            self._filter.restart()
        self._filter.pulse(time_s)
        self._heard_s, self._cued = time_s, False
        self._next_pulse += self._playing
