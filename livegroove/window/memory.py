"""What the window remembers between runs: takes, morph corners, locks and its own layout. No Qt.

The engine keeps the controls. This file is numpy's zip of plain arrays, never a pickle.
"""

import io
import json
import zipfile
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.files.folders import settings_folder
from livegroove.files.stored import keep_aside
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from livegroove.window.takes import KeptTake, Takes

VERSION = 1

Corner = tuple[str, Groove]  # of the morph pad, with its name


@dataclass
class Memory:
    takes: Takes = field(default_factory=Takes)
    looping: bool = False
    corners: list[Corner | None] = field(default_factory=lambda: [None] * 4)
    point: tuple[float, float] = (0.0, 0.0)
    locks: frozenset[Drum] = frozenset()
    solos: frozenset[Drum] = frozenset()
    mutes_before_solo: frozenset[Drum] = frozenset()
    bars_shown: int = 4
    layout: dict[str, str] = field(default_factory=dict)  # the window's size, tabs and the like


def memory_path() -> Path:
    return settings_folder() / "window.npz"


def packed(memory: Memory) -> bytes:
    takes = memory.takes
    kept = list(dict.fromkeys([*takes.listed, *takes.trail, *takes.undone]))
    grooves = [groove for take in kept for groove in (take.groove, take.original)]
    grooves += [corner[1] for corner in memory.corners if corner]
    grooves = list({id(groove): groove for groove in grooves}.values())
    rulings = list({id(groove.bars): groove.bars for groove in grooves}.values())
    place = {
        id(thing): index
        for things in (kept, grooves, rulings)
        for index, thing in enumerate(things)
    }
    state = {
        "version": VERSION,
        "bars": rulings,
        "grooves": [(place[id(groove.bars)], len(groove.hits)) for groove in grooves],
        "takes": [(t.number, t.name, place[id(t.groove)], place[id(t.original)]) for t in kept],
        "order": [[place[id(t)] for t in ts] for ts in (takes.listed, takes.trail, takes.undone)],
        "comparing": takes.comparing,
        "looping": memory.looping,
        "corners": [corner and (corner[0], place[id(corner[1])]) for corner in memory.corners],
        "point": memory.point,
        "drums": [sorted(d) for d in (memory.locks, memory.solos, memory.mutes_before_solo)],
        "bars_shown": memory.bars_shown,
        "layout": memory.layout,
    }
    hits = Hits.join(Hits.of(), *(groove.hits for groove in grooves))
    file = io.BytesIO()
    np.savez(
        file,
        state=np.frombuffer(json.dumps(state).encode(), np.uint8),
        beat=hits.beat,
        strokes=np.stack([hits.piece, hits.velocity]).astype(np.uint8),
    )
    return file.getvalue()


def recall() -> Memory:
    """A file that cannot be read is kept aside, and the error says where."""
    path = memory_path()
    if not path.exists():
        return Memory()
    try:
        return _unpacked(path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile):
        raise LivegrooveError(
            f"The takes are damaged or from another version, and are kept as {keep_aside(path)}."
        ) from None


def _unpacked(content: bytes) -> Memory:
    arrays = np.load(io.BytesIO(content))
    state = json.loads(arrays["state"].tobytes())
    if state["version"] != VERSION:
        raise ValueError
    hits = Hits(arrays["beat"], *arrays["strokes"].astype(np.int64))
    rulings = [tuple(Bar(Meter(*meter), bpm) for meter, bpm in bars) for bars in state["bars"]]
    ends = accumulate(count for _, count in state["grooves"])
    grooves = [
        Groove(hits[end - count : end], rulings[bars])
        for (bars, count), end in zip(state["grooves"], ends, strict=True)
    ]
    kept = [KeptTake(n, name, grooves[own], grooves[root]) for n, name, own, root in state["takes"]]
    listed, trail, undone = ([kept[index] for index in order] for order in state["order"])
    locks, solos, mutes = (frozenset(map(Drum, drums)) for drums in state["drums"])
    x, y = state["point"]
    return Memory(
        Takes(listed, trail, undone, state["comparing"]),
        state["looping"],
        [corner and (corner[0], grooves[corner[1]]) for corner in state["corners"]],
        (x, y),
        locks,
        solos,
        mutes,
        state["bars_shown"],
        state["layout"],
    )
