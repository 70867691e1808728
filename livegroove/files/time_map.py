"""A file's ticks as the drummer's beats and bars."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.files.smf import META, TEMPO, TIME_SIGNATURE, MidiFile, Track
from livegroove.rhythm.hits import Floats, Ints, nearest_step
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter

MAX_BARS = 50_000
MAX_BEATS = 4 * MAX_BARS  # 27 hours at 120 BPM
MAX_BAR_BEATS = 128
_HALF_STEP_BEATS = 0.5 / STEPS_PER_BEAT
_FAR = 2.0**20  # past both ends of any file, so that np.interp never holds a value


@dataclass(frozen=True, eq=False)
class TimeMap:
    """The drummer's bars are whole sixteenths, and a pickup is the end of a whole bar.

    So `beats` are the file's own quarter notes except after a pickup, or after a bar such as 7/32.
    """

    bars: tuple[Bar, ...]
    lines_beats: Floats  # where each of the file's bars starts, and then where the last ends
    _ticks: Floats  # with _beats and _seconds, the corners of a piecewise linear map
    _beats: Floats
    _seconds: Floats

    @classmethod
    def of(
        cls, file: MidiFile, tracks: Iterable[Track], last_onset_tick: int, more_bars: int = 0
    ) -> "TimeMap":
        """The bars up to the end of these tracks, and `more_bars` after it."""
        tracks = list(tracks)
        marks = [event for track in tracks for event in track.events if event[1][0] == META]
        marks.sort(key=lambda event: event[0])
        tempos = {t: int.from_bytes(m[2:5]) / 1e6 for t, m in marks if _is_tempo(m)}
        meters = {t: Meter(m[2], 2 ** m[3]) for t, m in marks if _is_meter(m)}
        end_tick = max(track.end_tick for track in tracks)
        ticks, quarters, seconds = _tempo_corners(file, {0: 0.5} | tempos, end_tick)

        onset, end, *changes = np.interp([last_onset_tick, end_tick, *meters], ticks, quarters)
        # The last note often rings on a little past the bar line, which starts no bar.
        reach = max(onset + _HALF_STEP_BEATS + 1e-6, end - 1 + 1e-6)
        lines, written = _bar_lines(zip(changes, meters.values(), strict=True), reach, more_bars)
        lengths = np.diff(lines)
        counted = [_whole_steps(*bar) for bar in zip(written, lengths.tolist(), strict=True)]
        check_bar(max(counted, key=lambda meter: meter.length_beats))
        lines_beats = np.cumsum([0.0, *(meter.length_beats for meter in counted)])
        if _starts_with_pickup(counted, len(counted) - more_bars):
            lines_beats += counted[1].length_beats - counted[0].length_beats
            counted[0] = counted[1]

        bpm = np.round(60 * lengths / np.diff(np.interp(lines, quarters, seconds)), 2)
        corners = np.union1d(quarters, lines)
        drift = np.interp(corners, lines, lines_beats - lines)
        return cls(
            tuple(map(Bar, counted, bpm.tolist())),
            lines_beats,
            np.interp(corners, quarters, ticks),
            corners + drift,
            np.interp(corners, quarters, seconds),
        )

    @property
    def pickup_beats(self) -> float:
        """The length of a short first bar, or 0."""
        return float(self.lines_beats[1] - self.lines_beats[0]) if self.lines_beats[0] else 0.0

    @property
    def end_tick(self) -> int:
        return int(self.ticks(self.lines_beats[-1:])[0])

    @property
    def tick_beats(self) -> float:
        """The length of a tick, where it is longest."""
        ticks = np.diff(self._ticks)
        return float((np.diff(self._beats)[ticks > 0.5] / ticks[ticks > 0.5]).max())

    def beats(self, ticks: Ints) -> Floats:
        return np.asarray(np.interp(ticks, self._ticks, self._beats))

    def seconds(self, beats: Floats) -> Floats:
        return np.asarray(np.interp(beats, self._beats, self._seconds))

    def ticks(self, beats: Floats) -> Ints:
        exact = np.interp(beats, self._beats, self._ticks)
        return np.maximum(np.floor(exact + 0.5 + 1e-4), 0).astype(np.int64)

    def onset_ticks(self, beats: Floats) -> Ints:
        """The nearest ticks that leave each note on its own sixteenth."""
        ticks = self.ticks(beats)
        strayed_steps: Ints = nearest_step(self.beats(ticks)) - nearest_step(beats)
        return (ticks - np.sign(strayed_steps)).clip(0).astype(np.int64)


def check_length(bars: float, beats: float) -> None:
    if bars > MAX_BARS or beats > MAX_BEATS:
        raise LivegrooveError(
            f"That is over the limit of {MAX_BARS:,} bars or {MAX_BEATS:,} beats; make it shorter."
        )


def check_bar(meter: Meter) -> None:
    if meter.length_beats > MAX_BAR_BEATS:
        raise LivegrooveError(
            f"A bar of {meter} is over the limit of {MAX_BAR_BEATS} beats; use a shorter metre."
        )


def _is_tempo(message: bytes) -> bool:
    return message.startswith(TEMPO) and len(message) >= 5 and any(message[2:5])


def _is_meter(message: bytes) -> bool:
    sane = len(message) >= 4 and message[2] > 0 and message[3] <= 7
    return message.startswith(TIME_SIGNATURE) and sane


def _tempo_corners(
    file: MidiFile, beat_s: dict[int, float], end_tick: int
) -> tuple[Floats, Floats, Floats]:
    """Ticks, quarter notes and seconds at each change of tempo, and far past the end."""
    frames_per_s = 30 / 1.001 if file.frames_per_s == 29 else file.frames_per_s
    each_s = np.array(list(beat_s.values()))
    ticks_per_beat = file.ticks_per_unit * (
        frames_per_s * each_s if frames_per_s else np.ones_like(each_s)
    )
    ticks = np.array([*beat_s, end_tick + ceil(_FAR * ticks_per_beat[-1])], dtype=np.float64)
    spans = np.diff(ticks) / ticks_per_beat
    quarters = np.cumsum([0.0, *spans]) if frames_per_s else ticks / file.ticks_per_unit
    return ticks, quarters, np.cumsum([0.0, *(spans * each_s)])


def _bar_lines(
    changes: Iterable[tuple[float, Meter]], reach: float, more_bars: int
) -> tuple[Floats, list[Meter]]:
    """Bar lines in quarter notes, to `more_bars` past `reach`. A change of metre starts a bar."""
    check_length(more_bars, reach)
    lines, meters = [0.0], list[Meter]()
    meter, upcoming = Meter(), list(changes)[::-1]
    while lines[-1] < reach or (more_bars := more_bars - 1) >= 0:
        while upcoming and upcoming[-1][0] < lines[-1] + _HALF_STEP_BEATS:
            meter = upcoming.pop()[1]
        line = lines[-1] + meter.length_beats
        if upcoming and upcoming[-1][0] < line - _HALF_STEP_BEATS:
            line = upcoming[-1][0]
        lines.append(line)
        meters.append(meter)
        check_length(len(meters), line)
    return np.array(lines), meters


def _whole_steps(written: Meter, length_beats: float) -> Meter:
    """The metre of a bar that may have been cut short, or written in thirty-seconds."""
    if written.denominator <= 16 and abs(written.length_beats - length_beats) < 1e-6:
        return written
    steps = max(round(length_beats * STEPS_PER_BEAT), 1)
    unit = next(unit for unit in (4, 2, 1) if steps % unit == 0)
    return Meter(steps // unit, 16 // unit)


def _starts_with_pickup(meters: list[Meter], count: int) -> bool:
    """Whether the first bar is shorter than the second, in a metre that is never used again."""
    if count < 2 or meters[0].length_beats >= meters[1].length_beats:
        return False
    # A piece that opens with a pickup often closes with the rest of that bar.
    return meters[0] not in meters[1 : count - 1]
