"""Telling playing that is worth learning from what else a recording holds."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from livegroove.drummer import intent
from livegroove.files.lanes import Lane
from livegroove.files.part import Part
from livegroove.files.silence import bar_of
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Flags, Hits

STRETCH_BARS = 16  # judged together: long enough for a tempo that is 1% out to drift off the grid
FEWEST_HITS = 8
SAME_TEMPO = 1.1  # as a ratio
LONGEST_BAR_BEATS = 8
DIVISIONS = np.array([1, 2, 3, 4])  # of a beat
LEAST_GRIP = 0.3  # 1 is a machine; playing at another tempo than the file's gives about 0.1
SHIFTS_BEATS = np.arange(-19, 20) / 48  # short of half a beat, which reggae would be taken for
MOST_LEAN_BEATS = 0.05
MOST_GAIN = 0.7  # of 3, from shifting a take by more than that
EXACT_BEATS = 0.01
CLICKED_SHARE = 0.8  # of the pulses

SILENCE = "silent"
CLICK = "only a click"
STRAY = "stray notes"
ONE_DRUM = "one drum alone"
LONG_BARS = f"bars of over {LONGEST_BAR_BEATS} beats"
PROGRAMMED = "programmed, not played"
ADRIFT = "not at the file's tempo"
DISPLACED = "steady, but beside the file's beat"

REMEDIES = {
    ADRIFT: "record to a click, or set the file's tempo to that of the playing",
    DISPLACED: "move the take so that its downbeats fall on the bar lines",
    PROGRAMMED: "give takes that were played, before any quantizing",
    ONE_DRUM: "play the whole kit, or name the drum map with --kit-in",
}


def is_click_track(lane: Lane) -> bool:
    return lane.alone and bool(re.search(r"click|metronom", lane.name, re.IGNORECASE))


def clicks(part: Part) -> Flags:
    """The notes of a metronome: pads that mark nearly every pulse exactly, at one or two levels."""
    notes, groove = part.notes, part.groove
    bar = bar_of(Hits(notes.beat, notes.piece, notes.velocity), groove)
    pulse_beats = np.array([1.5 if each.meter.compound else 1.0 for each in groove.bars])
    pulses = (notes.beat - groove.bar_lines_beats[bar]) / pulse_beats[bar]
    exact = np.abs(pulses - np.rint(pulses)) < EXACT_BEATS
    exact &= ~np.isin(notes.piece, (Piece.KICK, Piece.SNARE))
    lane = part.track * 16 + part.channel
    found = np.zeros(len(notes), dtype=bool)
    for own in (lane == each for each in np.unique(lane)):
        pads = (own & (notes.pitch == pitch) for pitch in np.unique(notes.pitch[own]))
        ticks = np.zeros_like(found)
        for pad in pads:
            ticks |= pad & (exact[pad].all() and len(np.unique(notes.velocity[pad])) <= 2)
        bars = np.unique(bar[ticks])
        expected = (np.diff(groove.bar_lines_beats)[bars] / pulse_beats[bars]).sum()
        if len(np.unique(notes.beat[ticks].round(1))) >= CLICKED_SHARE * expected:
            found |= ticks
    return found


def sounding(groove: Groove, hits: Hits) -> Flags:
    """For each bar, whether any of the hits is in it."""
    return np.bincount(bar_of(hits, groove), minlength=len(groove.bars)) > 0


def passages(groove: Groove) -> Iterator[range]:
    """Runs of bars with no silent one, in one metre and about one tempo."""
    start = None
    for number, played in enumerate([*sounding(groove, groove.hits), False]):
        if start is not None and not (played and _alike(groove, start, number)):
            yield range(start, number)
            start = None
        if start is None and played:
            start = number


def stretches(passage: range) -> Iterator[range]:
    """Near-equal parts, each of STRETCH_BARS or more where the passage is that long."""
    parts = max(1, len(passage) // STRETCH_BARS)
    edges = [passage.start + len(passage) * part // parts for part in range(parts + 1)]
    return (range(*pair) for pair in pairwise(edges))


def fault(stretch: Groove, whole_file: bool) -> str | None:
    """Why these bars cannot be learnt from. A file of one bar is a loop, and no stray."""
    hits = stretch.hits
    if len(hits) < FEWEST_HITS or (len(stretch.bars) == 1 and not whole_file):
        return STRAY
    if stretch.bars[0].meter.length_beats > LONGEST_BAR_BEATS:
        return LONG_BARS
    if len(np.unique(hits.drum)) == 1:
        return ONE_DRUM
    twelfths = hits.beat * 12  # sixteenths and triplets both
    if intent.is_flat(hits) and np.abs(twelfths - np.rint(twelfths)).max() < 6 * EXACT_BEATS:
        return PROGRAMMED
    # Each hit is a point on a circle that turns once in a division. On the grid, they bunch up.
    weight = hits.velocity**2 / (hits.velocity**2).sum()
    bunch = np.exp(2j * np.pi * np.outer(DIVISIONS, hits.beat)) @ weight
    if np.abs(bunch[1:]).max() < LEAST_GRIP:
        return ADRIFT
    beats, eighths, *finer = (
        np.exp(-2j * np.pi * np.outer(SHIFTS_BEATS, DIVISIONS)) * bunch
    ).real.T
    fit = beats + eighths + np.maximum(*finer)
    gain = fit.max() - fit[np.abs(SHIFTS_BEATS) <= MOST_LEAN_BEATS].max()
    return DISPLACED if gain > MOST_GAIN else None


def _alike(groove: Groove, one: int, other: int) -> bool:
    a, b = groove.bars[one], groove.bars[other]
    return a.meter == b.meter and 1 / SAME_TEMPO < a.bpm / b.bpm < SAME_TEMPO
