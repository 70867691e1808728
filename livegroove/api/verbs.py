"""The verbs that change a file's drums. Each returns a new Clip, and writes it to any `output`."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from livegroove.api.clip import Clip, PathLike, Source, opened, read
from livegroove.api.options import (
    Drums,
    Feel,
    Knobs,
    Player,
    drums_in,
    groups_in,
    number,
    whole_number,
)
from livegroove.api.spans import Counted, Spans, stretches
from livegroove.api.words import counted
from livegroove.drummer import verbs
from livegroove.errors import LivegrooveError
from livegroove.files.edits import humanized, rewritten
from livegroove.files.grooves import Kit, about
from livegroove.files.lanes import listed
from livegroove.files.part import Part
from livegroove.files.silence import Abridged
from livegroove.files.smf import MidiFile
from livegroove.files.taps import Rhythm
from livegroove.files.time_map import MAX_BARS
from livegroove.rhythm.drums import ALL_DRUMS
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits

_CONTEXT_BARS = 32  # on each side of a gap; more than the drummer listens to


def humanize(
    source: Source,
    output: PathLike | None = None,
    *,
    amount: float = 1.0,
    timing: float = 1.0,
    velocity: float = 1.0,
    bars: Counted | None = None,
    drums: Drums | None = None,
    feel_from: Source | None = None,
    kit_in: Kit = None,
    track: int | str | None = None,
    **feel: Unpack[Feel],
) -> Clip:
    """The same notes, with a drummer's timing and dynamics.

    `amount` scales both `timing` and `velocity`; all three run from 0 to 1. Notes outside `bars`
    and `drums` stay as they are, and set the feel. `feel_from` is a performance to take it from.
    """
    player, spans = Player.of(feel, Feel), Spans.parse("bar", bars)
    timing = number("timing", timing, 0, 1) * number("amount", amount, 0, 1)
    velocity = number("velocity", velocity, 0, 1) * amount
    chosen = ALL_DRUMS if drums is None else drums_in(drums)
    clip, reference = read(source, kit_in=kit_in, track=track), None
    if feel_from is not None:
        heard = read(feel_from, kit_in=kit_in)
        reference = Abridged.of(heard.with_kit_hits().groove).groove
        clip = replace(clip, inputs=clip.inputs + heard.inputs)
    if timing:
        clip = _fine_enough(clip)
    with about(clip.origin):
        regions = [Region(*span, chosen) for span in stretches(clip.part.time, spans)]
    if not (timing or velocity):
        return _finished(clip, clip.file, player, output)

    def play(groove: Groove, region: Region) -> Groove:
        drummer, manner = player.drummer, player.manner
        return verbs.humanize(drummer, groove, manner, region, timing, velocity, reference).groove

    file = humanized(clip.part, play, regions)
    if file == clip.file:
        clip = replace(clip, remarks=("No note changed; check --bars, --drums and --amount.",))
    return _finished(clip, file, player, output)


def inpaint(
    source: Source,
    output: PathLike | None = None,
    *,
    bars: Counted | None = None,
    beats: Counted | None = None,
    drums: Drums | None = None,
    fill: bool = False,
    kit_in: Kit = None,
    track: int | str | None = None,
    **knobs: Unpack[Knobs],
) -> Clip:
    """Rewrite some `drums`, on some `beats` of some `bars`, to suit what is around them.

    Whichever is left out means all, long silences aside. A `fill` with no `bars` is in the last.
    """
    if bars is None and beats is None and drums is None and not fill:
        raise LivegrooveError("Say what to rewrite, with --bars, --beats, --drums or --fill.")
    player, spans = Player.of(knobs), Spans.parse("bar", bars)
    counts = None if beats is None else Spans.parse("beat", beats)
    groups = [ALL_DRUMS] if drums is None else groups_in(drums)
    chosen = frozenset().union(*groups)
    clip = _fine_enough(read(source, kit_in=kit_in, track=track))
    part, manner = clip.part, player.manner
    if fill and bars is None:
        spans = Spans.parse("bar", len(part.time.bars))
    elif bars is None:
        spans = Spans("bar", [(p.start + 1, p.stop) for p in Abridged.of(part.groove).passages])
    with about(clip.origin):
        regions = [Region(*span, chosen) for span in stretches(part.time, spans, counts)]

    hits, lines = part.groove.hits, part.groove.bar_lines_beats
    stays = np.ones(len(hits), dtype=np.bool_)
    new = [Hits.of()]
    for index, region in enumerate(regions):
        first, last = lines.searchsorted([region.start_beat, region.end_beat])
        first, last = max(first - _CONTEXT_BARS, 0), min(last + _CONTEXT_BARS, len(lines) - 1)
        stays &= ~region.holds(hits)
        around = Hits.join(hits[stays], *new[-_CONTEXT_BARS:]).between(lines[first], lines[last])
        groove = Groove(around.shifted(-lines[first]), part.time.bars[first:last])
        gap = Region(region.start_beat - lines[first], region.end_beat - lines[first], chosen)
        each = replace(manner, seed=manner.seed + index)
        played = verbs.inpaint(player.drummer, groove, gap, each, fill).groove.hits
        new.append(played[gap.holds(played)].shifted(lines[first]))

    gone = part.notes.of_the_kit
    gone[gone.copy()] = ~stays
    kit = part.own_kit() if fill or manner.style or manner.mutes else part.own_pads(groups)
    if not any(map(len, new)):
        remark = "The drummer left that empty; try another --seed, a --style or more --density."
        clip = replace(clip, remarks=(remark,))
    return _finished(clip, rewritten(part, gone, Hits.join(*new), kit), player, output)


def continue_(
    source: Source,
    output: PathLike | None = None,
    *,
    length: int = 4,
    kit_in: Kit = None,
    track: int | str | None = None,
    **knobs: Unpack[Knobs],
) -> Clip:
    """The file, and then `length` more bars of its drums."""
    player, length = Player.of(knobs), whole_number("length", length, 1, MAX_BARS)
    clip = _fine_enough(read(source, kit_in=kit_in, track=track))
    with about(clip.origin):
        part = Part.of(clip.file, clip.lanes, clip.kit, more_bars=length)
    before = Groove(part.groove.hits, part.time.bars[:-length])
    heard = Abridged.of(before).groove
    played = verbs.continue_(player.drummer, heard, part.time.bars[-length:], player.manner).groove
    new = played.hits.between(heard.length_beats, played.length_beats)
    new = new.shifted(before.length_beats - heard.length_beats)
    none = np.zeros(len(part.notes), dtype=np.bool_)
    return _finished(clip, rewritten(part, none, new, part.own_kit(), True), player, output)


def drumify(
    source: Source,
    output: PathLike | None = None,
    *,
    exact: bool | None = None,
    kit_in: Kit = None,
    track: int | str | None = None,
    **knobs: Unpack[Knobs],
) -> Clip:
    """A drum part for the rhythm of `track`: taps, bass or keys.

    With `exact`, drums fall on the rhythm's notes and only there; without, the kit follows it
    while keeping time. By default it is on for a drum part tapped out on one pitch.
    """
    player = Player.of(knobs)
    clip = _fine_enough(opened(source, kit_in))
    with about(clip.origin):
        rhythm = Rhythm.find(clip.file, clip.kit, track)
    exact = rhythm.is_a_drum_part if exact is None else exact
    short, part = Abridged.of(rhythm.groove), rhythm.drums
    silent = short.groove.with_hits(Hits.of())
    take = verbs.drumify(player.drummer, silent, short.groove.hits, player.manner, exact=exact)

    how = "note for note" if exact else "while keeping time"
    remarks = [f"Followed track {listed(rhythm.lanes, 4)}, {how}."]
    if replaced := len(part.groove.hits):
        remarks.append(f"Replaced the {counted(replaced, 'drum note')} that it had.")
    elif player.kit_out is not None and not len(part.notes):
        part = replace(part, kit=player.kit_out)
        clip, player = replace(clip, kit=part.kit), replace(player, kit_out=None)
    hits = short.restored(take.groove.hits)
    file = rewritten(part, part.notes.of_the_kit, hits, part.own_kit())
    return _finished(replace(clip, lanes=part.lanes, remarks=(*remarks,)), file, player, output)


def vary(
    source: Source,
    output: PathLike | None = None,
    *,
    amount: float = 0.5,
    kit_in: Kit = None,
    track: int | str | None = None,
    **knobs: Unpack[Knobs],
) -> Clip:
    """The drums through the model's latent and back, moved there by `amount`, from 0 to 1."""
    player, amount = Player.of(knobs), number("amount", amount, 0, 1)
    clip = _fine_enough(read(source, kit_in=kit_in, track=track)).with_kit_hits()
    part = clip.part
    short = Abridged.of(part.groove)
    take = verbs.vary(player.drummer, short.groove, amount, player.manner)
    file = rewritten(part, part.notes.of_the_kit, short.restored(take.groove.hits), part.own_kit())
    return _finished(clip, file, player, output)


def _fine_enough(clip: Clip) -> Clip:
    return replace(clip, file=clip.file.fine_enough())


def _finished(clip: Clip, file: MidiFile, player: Player, output: PathLike | None) -> Clip:
    result = replace(clip, file=file, seed=player.manner.seed)
    if player.kit_out is not None:
        result = result.on_kit(player.kit_out)
    if output is not None:
        result.save(output)
    return result
