"""Changes to a groove that need no model. No Qt."""

import numpy as np

from livegroove.rhythm.drums import ARTICULATIONS, Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hit, Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT

USUAL_VELOCITY = 96


def plain_piece(drum: Drum) -> int:
    return drum * ARTICULATIONS


def with_hit_added(groove: Groove, beat: float, drum: Drum) -> Groove:
    """A new hit on the nearest sixteenth, as hard as that drum is usually played."""
    step = min(max(round(beat * STEPS_PER_BEAT), 0), groove.length_steps - 1)
    others = groove.hits.velocity[groove.hits.drum == drum]
    velocity = int(np.median(others)) if len(others) else USUAL_VELOCITY
    added = Hits.of([(step / STEPS_PER_BEAT, plain_piece(drum), velocity)])
    return groove.with_hits(Hits.join(groove.hits, added))


def with_hit_replaced(groove: Groove, old: Hit, new: Hit | None) -> Groove:
    """Change one hit, keeping it inside the groove, or with None delete it."""
    hits = list(groove.hits)
    hits.remove(old)
    if new is not None:
        margin_beats = 0.49 / STEPS_PER_BEAT  # so that its nearest sixteenth is in the groove
        last_beat = (groove.length_steps - 1) / STEPS_PER_BEAT
        beat = min(max(new.beat, -margin_beats), last_beat + margin_beats)
        hits.append(Hit(beat, new.piece, min(max(new.velocity, 1), 127)))
    return groove.with_hits(Hits.of(hits))


def cleared(groove: Groove, region: Region) -> Groove:
    return groove.with_hits(groove.hits[~region.holds(groove.hits)])


def with_drums_of(groove: Groove, source: Groove, drums: frozenset[Drum]) -> Groove:
    """The groove, but with `drums` as the source plays them."""
    region = Region(0.0, groove.length_beats, drums)
    kept = source.hits[region.holds(source.hits)]
    return groove.with_hits(Hits.join(cleared(groove, region).hits, kept))


def corner_weights(x: float, y: float) -> tuple[float, float, float, float]:
    """The shares of the top left, top right, bottom left and bottom right corners at a point."""
    return (1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y
