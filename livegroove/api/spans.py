"""Bars and beats as people count them: from 1, with both ends of a range included."""

import re
from dataclasses import dataclass

from livegroove.errors import LivegrooveError
from livegroove.files.time_map import MAX_BARS, TimeMap

# 3, "3-4", (3, 4), "5-" to the end, or several: "1-2,7", [4, 8], range(4, 33, 4)
Counted = int | str | tuple[int, int] | list[int] | range


@dataclass(frozen=True)
class Spans:
    unit: str  # "bar" or "beat"
    ends: list[tuple[int, int | None]]

    @classmethod
    def parse(cls, unit: str, counted: Counted | None) -> "Spans":
        """None is all of them."""
        if isinstance(counted, tuple):
            counted = "-".join(map(str, counted))
        elif isinstance(counted, list | range):
            counted = ",".join(map(str, counted[: MAX_BARS + 1]))
        ends = []
        for text in ("1-" if counted is None else str(counted)).split(","):
            match = re.fullmatch(r"\s*(\d{1,9})\s*(?:([-\u2013])\s*(\d{1,9})?\s*)?", text)
            first = int(match[1]) if match else 0
            last = first if not match or not match[2] else int(match[3]) if match[3] else None
            if first < 1 or (last is not None and last < first):
                raise LivegrooveError(
                    f"{counted!r} is not a range of {unit}s; count from 1, and write 3 or 3-4."
                )
            ends.append((first, last))
        return cls(unit, ends)

    def within(self, count: int) -> list[range]:
        """As ranges counted from 0, in order, with those that touch made one."""
        if (furthest := max(last or first for first, last in self.ends)) > count:
            raise LivegrooveError(
                f"There is no {self.unit} {furthest}; choose {self.unit}s from 1 to {count}."
            )
        spans = _joined([(first - 1, last or count) for first, last in self.ends])
        return [range(int(start), int(end)) for start, end in spans]

    def one_within(self, count: int) -> range:
        first, *others = self.within(count)
        if others:
            raise LivegrooveError(f"These {self.unit}s have a gap; give one range, such as 3-4.")
        return first


def stretches(time: TimeMap, bars: Spans, beats: Spans | None = None) -> list[tuple[float, float]]:
    """The start and end, in the groove's beats, of these beats in each of these bars.

    A bar has as many beats as its metre's upper number, as Live counts them.
    """
    lines = time.lines_beats.tolist()
    ranges = bars.within(len(time.bars))
    if beats is None:
        return [(lines[span.start], lines[span.stop]) for span in ranges]
    chosen = [bar for span in ranges for bar in span]
    counts = beats.within(max(time.bars[bar].meter.numerator for bar in chosen))
    found = []
    for bar in chosen:
        meter = time.bars[bar].meter
        downbeat, each = lines[bar + 1] - meter.length_beats, 4 / meter.denominator
        for count in counts:
            start, end = (downbeat + each * beat for beat in (count.start, count.stop))
            found.append((max(start, lines[bar]), min(end, lines[bar + 1])))
    return _joined([(start, end) for start, end in found if start < end])


def _joined(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    joined: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
