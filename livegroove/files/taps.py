"""The rhythm that drumify follows, and where in the file its drums go."""

from dataclasses import dataclass, replace

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.files.edits import rewritten
from livegroove.files.lanes import (
    DRUM_CHANNEL,
    Lane,
    check_one_sequence,
    chosen_lanes,
    evident_drums,
    find_lanes,
    one_drummer,
)
from livegroove.files.part import Part
from livegroove.files.smf import TRACK_NAME, MidiFile, Track
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import DrumMap
from livegroove.rhythm.meter import STEPS_PER_BEAT


@dataclass(frozen=True)
class Rhythm:
    groove: Groove  # its pieces mean nothing
    lanes: list[Lane]
    tapped: bool  # all on one pitch, and of no instrument
    drums: Part  # where the new drums go; any taps are already out of its file

    @classmethod
    def find(cls, file: MidiFile, kit: DrumMap, track: int | str | None) -> "Rhythm":
        """Taps on one pitch if there are any, or else the bass, the other parts or the drums."""
        lanes = find_lanes(file)
        if not lanes:
            raise LivegrooveError("No rhythm: the file has no notes at all; export the part again.")
        drums = evident_drums(lanes, kit)
        drums = drums if one_drummer(drums) else []
        others = [lane for lane in lanes if lane not in drums]
        if track is not None:
            followed = chosen_lanes(lanes, track)
        elif _one_pitch(drums):
            followed = drums
        else:
            followed = [lane for lane in others if lane.bass] or others or drums
        check_one_sequence(file, followed)
        tapped = _one_pitch(followed) and not any(lane.pitched for lane in followed)
        home = followed[0].track
        drums = [lane for lane in drums if file.type != 2 or lane.track == home]
        time = Part.of(file, [*followed, *drums], kit).time
        played = replace(Part.of(file, followed, kit), time=time)
        notes = played.notes
        groove = Groove(Hits(notes.beat, np.zeros_like(notes.pitch), notes.velocity), time.bars)

        if tapped:
            file = rewritten(played, np.ones(len(notes), dtype=np.bool_), Hits.of(), kit)
            drums = [lane for lane in drums if lane not in followed or lane.declared_drums]
        elif not drums and file.type != 2:
            home = len(file.tracks)
            track_of_its_own = Track(
                [(0, TRACK_NAME + b"Drums")], max(t.end_tick for t in file.tracks)
            )
            file = replace(file, type=1, tracks=(*file.tracks, track_of_its_own))
        drums = drums or [Lane.empty(home, DRUM_CHANNEL)]
        return cls(groove, followed, tapped, replace(Part.of(file, drums, kit), time=time))

    @property
    def is_a_drum_part(self) -> bool:
        """Whether these are a drummer's strokes tapped out: played, and closer than once a beat."""
        hits = self.groove.hits
        gaps_steps = np.diff(np.unique(hits.step))
        if not self.tapped or not len(gaps_steps) or np.median(gaps_steps) >= STEPS_PER_BEAT:
            return False
        on_the_grid = np.allclose(hits.beat * 24, np.rint(hits.beat * 24), rtol=0, atol=0.05)
        return bool(np.ptp(hits.velocity) > 0 or not on_the_grid)


def _one_pitch(lanes: list[Lane]) -> bool:
    return len({pitch for lane in lanes for pitch in lane.pitches}) == 1
