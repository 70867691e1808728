"""What is in a file."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby
from shutil import get_terminal_size

from livegroove.api.clip import Clip, Source, opened
from livegroove.api.spans import Counted, Spans
from livegroove.errors import LivegrooveError
from livegroove.files.grooves import Kit, about
from livegroove.files.lanes import Lane, drum_lanes, find_lanes
from livegroove.files.notes import OTHER
from livegroove.files.text_grid import LEGEND, text_grid
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import piece_name

_MOST_LISTED = 8


@dataclass(frozen=True, repr=False)
class Report:
    """It prints as the command does, and `summary` gives the same facts as plain data."""

    clip: Clip  # with no lanes if there are no drums
    lanes: list[Lane]
    why_no_drums: str | None
    shown_bars: range

    @property
    def length_s(self) -> float:
        time = self.clip.part.time
        return round(float(time.seconds(time.lines_beats)[-1]), 3)

    @property
    def meters(self) -> list[tuple[int, str]]:
        """Each metre, with the number of the bar where it starts."""
        numbered = enumerate(self.clip.part.time.bars, 1)
        runs = groupby(numbered, key=lambda pair: pair[1].meter)
        return [(next(bars)[0], str(meter)) for meter, bars in runs]

    @property
    def pads(self) -> list[tuple[int, str, int]]:
        """Each drum note's number, what it is heard as, and how often it is played."""
        notes = self.clip.part.notes
        counts = Counter(zip(notes.pitch.tolist(), notes.piece.tolist(), strict=True))
        return [
            (pitch, "other" if piece == OTHER else piece_name(Piece(piece)), count)
            for (pitch, piece), count in sorted(counts.items())
        ]

    def summary(self) -> dict[str, object]:
        file, time = self.clip.file, self.clip.part.time
        return {
            "type": file.type,
            "ppq": None if file.frames_per_s else file.ticks_per_unit,
            "smpte": [file.frames_per_s, file.ticks_per_unit] if file.frames_per_s else None,
            "bars": len(time.bars),
            "seconds": self.length_s,
            "pickup_beats": time.pickup_beats,
            "meters": [{"bar": bar, "meter": meter} for bar, meter in self.meters],
            "bpm": time.bars[0].bpm,
            "tracks": [
                {
                    "track": lane.track + 1,
                    "channel": lane.channel + 1,
                    "name": lane.name,
                    "notes": lane.pitches.total(),
                    "drums": lane in self.clip.lanes,
                }
                for lane in self.lanes
            ],
            "notes": len(self.clip.part.notes),
            "pads": [{"note": n, "piece": name, "count": count} for n, name, count in self.pads],
            "why_no_drums": self.why_no_drums,
        }

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self._facts(), self._tracks(), self._drums()]))

    def _facts(self) -> str:
        file, time = self.clip.file, self.clip.part.time
        unit = f"a frame at {file.frames_per_s} frames a second" if file.frames_per_s else "a beat"
        minutes, seconds = divmod(round(self.length_s), 60)
        pickup = f", the first a {time.pickup_beats:g}-beat pickup" if time.pickup_beats else ""
        first, *changes = self.meters
        meters = [first[1], *(f"{meter} from bar {bar}" for bar, meter in changes[:_MOST_LISTED])]
        if len(changes) > _MOST_LISTED:
            meters.append(f"and {len(changes) - _MOST_LISTED} more changes")
        tempos = sorted({bar.bpm for bar in time.bars})
        tempo = f"{tempos[0]:g}" + (f" to {tempos[-1]:g}" if len(tempos) > 1 else "")
        return (
            f"Format  type {file.type}, {file.ticks_per_unit} ticks {unit}\n"
            f"Bars    {len(time.bars)}{pickup} ({minutes}:{seconds:02})\n"
            f"Metre   {', '.join(meters)}\n"
            f"Tempo   {tempo} BPM"
        )

    def _tracks(self) -> str:
        rows = [
            f"{lane.choice:<6}{lane.channel + 1:>8}{lane.pitches.total():>7}  "
            f"{'drums' if lane in self.clip.lanes else '':<7}{lane.name[:50]}".rstrip()
            for lane in self.lanes
        ]
        return "\n".join(["Track  Channel  Notes  Part   Name", *rows]) if rows else ""

    def _drums(self) -> str:
        if self.why_no_drums:
            return self.why_no_drums
        pads = [f"{pitch:>4}  {name:<16}{count:>6}" for pitch, name, count in self.pads]
        table = "\n".join([f"Note  {f'In {self.clip.kit.name}':<16} Count", *pads])
        groove, bars = self.clip.groove, self.shown_bars
        if not len(groove.hits):
            return table
        width = get_terminal_size((100, 24)).columns
        grid = text_grid(groove.excerpt(bars.start, bars.stop), width, bars.start + 1)
        rest = f"\nBars {bars.start + 1}-{bars.stop} of {len(groove.bars)}; --bars chooses others."
        return f"{table}\n\n{grid}\n\n{LEGEND}{rest if len(bars) < len(groove.bars) else ''}"


def inspect(
    source: Source,
    *,
    bars: Counted | None = None,
    kit_in: Kit = None,
    track: int | str | None = None,
) -> Report:
    """A file's tracks, metre, bars and drums. Having no drums is a finding, not an error."""
    spans, clip = Spans.parse("bar", bars), opened(source, kit_in)
    lanes, why_no_drums = find_lanes(clip.file), None
    with about(clip.origin):
        try:
            clip = replace(clip, lanes=drum_lanes(clip.file, lanes, clip.kit, track))
        except LivegrooveError as error:
            if track is not None:
                raise
            clip, why_no_drums = replace(clip, lanes=[]), str(error)
        shown = clip.opening_bars if bars is None else spans.one_within(len(clip.groove.bars))
    return Report(clip, lanes, why_no_drums, shown)
