"""Dealing the pairs. Both sides of one have the same metre, tempo and length."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.errors import LivegrooveError
from livegroove.files.grooves import FileError, read_groove
from livegroove.files.models import load_model
from livegroove.listening.sources import Source, alike, check_unchanged, items_in
from livegroove.listening.survey import Answer, Survey
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.grid import strokes
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar
from livegroove.rhythm.styles import STYLES

BARS = 4
LONGEST_S = 30.0
TEMPOS = range(80, 131)  # when no file sets one
TRIES = 60
CANDIDATES = 12  # files among which the nearest in tempo is found
WRITTEN_VELOCITY = 100

# A file written in General MIDI has lost its hi-hat edges and the like, so no side keeps them.
_IN_GENERAL_MIDI = {piece: GENERAL_MIDI.piece(GENERAL_MIDI.note(piece) or 0) for piece in Piece}


class Pair(NamedTuple):
    names: tuple[str, ...]  # of the sources, in the order of hearing
    grooves: tuple[Groove, ...]
    item: str

    def answer(self, choice: str) -> Answer:
        return Answer(self.names[0], self.names[1], self.item, choice)


class Unfit(Exception):
    """This item makes no pair, and another is tried."""


class Dealer:
    """Deals for one set of sources. The seed and the answers so far decide the next pair."""

    def __init__(self, sources: Sequence[Source]) -> None:
        for source in sources:
            check_unchanged(source)
        self._models = {s: load_model(s.place) for s in sources if s.kind == "model"}
        self._files = {s: items_in(Path(s.place)) for s in sources if s.kind == "folder"}

    def deal(self, survey: Survey) -> Pair:
        """Every two sources meet once in a round, and a coin says which is heard first."""
        meetings, number = list(combinations(survey.sources, 2)), len(survey.answers)
        Random(f"{survey.seed} round {number // len(meetings)}").shuffle(meetings)
        chance = Random(f"{survey.seed} pair {number}")
        sides = chance.sample(meetings[number % len(meetings)], 2)
        names = tuple(side.name for side in sides)
        # Two models start from a folder's item too, or the music would tell who is meeting.
        folders = [side for side in sides if side in self._files] or [*self._files][:1]
        chance.shuffle(folders)
        heard = Counter(each.item for each in survey.answers)
        by_these = Counter(each.item for each in survey.answers if {each.a, each.b} == {*names})
        items = self._items(folders)
        chance.shuffle(items)
        items.sort(key=lambda item: (by_these[item], heard[item]))
        for item in islice(cycle(items), TRIES):
            try:
                found = self._excerpts(folders, item, chance)
                return Pair(names, _matched(self._played(sides, found, survey.task, chance)), item)
            except (Unfit, FileError) as error:
                cause = error
        raise LivegrooveError(f"No pair could be made of {' and '.join(sorted(names))}. {cause}")

    def _items(self, folders: list[Source]) -> list[str]:
        if not folders:
            return [""]
        first, last = self._files[folders[0]], self._files[folders[-1]]
        return [item for item in first if item in last] if alike(first, last) else [*first]

    def _excerpts(self, folders: list[Source], item: str, chance: Random) -> dict[Source, Groove]:
        """The same bars of the item from each folder, or else the nearest bars of any other."""
        if not folders:
            return {}
        first, last = self._files[folders[0]], self._files[folders[-1]]
        if alike(first, last):
            found = _same_bars([read_groove(self._files[f][item]) for f in folders], chance)
        else:
            (one,) = _same_bars([read_groove(first[item])], chance)
            found = [one, _nearest(one, [*last.values()], chance)]
        return dict(zip(folders, found, strict=True))

    def _played(
        self, sides: list[Source], found: dict[Source, Groove], task: str, chance: Random
    ) -> list[Groove]:
        """Models are given the same bars, style, notes and seed."""
        models = [self._models[side] for side in sides if side in self._models]
        if not models:
            return [found[side] for side in sides]
        judge, like = chance.choice(models), next(iter(found.values()), None)
        bars = like.bars if like else (Bar(bpm=chance.choice(TEMPOS)),) * BARS
        style = verbs.recognise_style(judge, like) if like else chance.choice(STYLES)
        manner = Manner(style=style, seed=chance.randrange(10**9))
        if task == "grooves":
            return [
                found.get(side) or verbs.generate(self._models[side], bars, manner).groove
                for side in sides
            ]
        hits = _plain(like or verbs.generate(judge, bars, manner).groove).hits
        hits = hits[strokes(hits, -hits.velocity) == 0]  # written notes have no flams
        flat = np.full(len(hits), WRITTEN_VELOCITY)
        written = Groove(Hits(hits.step / STEPS_PER_BEAT, hits.piece, flat), bars)
        return [
            verbs.humanize(self._models[side], written, manner).groove
            if side in self._models
            else Groove(hits, bars)
            for side in sides
        ]


def _same_bars(grooves: list[Groove], chance: Random) -> list[Groove]:
    """Up to BARS of them. A stretch with a silent bar is taken only if there is no other."""
    length = min(len(groove.bars) for groove in grooves)
    lines = grooves[0].bar_lines_steps[: length + 1]
    busy = np.all([np.diff(np.sort(g.hits.step).searchsorted(lines)) > 0 for g in grooves], 0)
    span = min(BARS, length)
    busy_bars = [int(busy[start : start + span].sum()) for start in range(length - span + 1)]
    most = max(busy_bars)
    if not most:
        raise Unfit("Their files have no bar of drums in common; choose other sources.")
    start = chance.choice([start for start, bars in enumerate(busy_bars) if bars == most])
    return [groove.excerpt(start, start + span) for groove in grooves]


def _nearest(like: Groove, paths: list[Path], chance: Random) -> Groove:
    def distance(other: Groove) -> tuple[bool, float]:
        ours, theirs = like.bars[0], other.bars[0]
        return ours.meter != theirs.meter, abs(math.log(ours.bpm / theirs.bpm))

    found = []
    for path in chance.sample(paths, min(CANDIDATES, len(paths))):
        try:
            found += _same_bars([read_groove(path)], chance)
        except (Unfit, FileError) as error:
            cause = error
    if not found:
        raise cause
    return min(found, key=distance)


def _plain(groove: Groove) -> Groove:
    pieces = np.array([_IN_GENERAL_MIDI[hit.piece] for hit in groove.hits], np.int64)
    return groove.with_hits(replace(groove.hits, piece=pieces))


def _matched(grooves: list[Groove]) -> tuple[Groove, ...]:
    """Cut to one length, at one steady tempo. One or two bars go round until they make four."""
    length = min(len(groove.bars) for groove in grooves)
    one, other = (_plain(groove.excerpt(0, length)) for groove in grooves)
    if [bar.meter for bar in one.bars] != [bar.meter for bar in other.bars]:
        raise Unfit("Their metres differ; choose sources with a metre in common.")
    if not (len(one.hits) and len(other.hits)):
        raise Unfit("One of them is silent; choose another.")
    if one.hits.in_order() == other.hits.in_order():
        raise Unfit("They play exactly the same; choose sources that differ.")
    bpm = math.sqrt(one.bars[0].bpm * other.bars[0].bpm)
    if one.length_beats * (BARS // length) * 60 / bpm > LONGEST_S:
        raise Unfit(f"Their bars last over {LONGEST_S / BARS:g} seconds; check the tempo.")
    bars = tuple(bar._replace(bpm=bpm) for bar in one.bars)
    return tuple(
        reduce(Groove.then, [Groove(g.hits, bars)] * (BARS // length)) for g in (one, other)
    )
