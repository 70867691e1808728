"""The commands that need no model: convert and render."""

from dataclasses import replace
from pathlib import Path

from livegroove.api.clip import Clip, PathLike, Source, read
from livegroove.api.spans import Counted, Spans
from livegroove.api.words import counted
from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.files.grooves import Kit, about
from livegroove.files.maps import load_map
from livegroove.rhythm.groove import Groove

MAX_PICTURE_BARS = 256


def convert(
    source: Source,
    output: PathLike | None = None,
    *,
    kit_in: Kit = None,
    kit_out: Kit = None,
    track: int | str | None = None,
) -> Clip:
    """The same drums on another kit's notes. Either map is General MIDI unless it is given."""
    target = load_map(kit_out)
    clip = read(source, kit_in=kit_in, track=track).on_kit(target)
    if output is not None:
        clip.save(output)
    return clip


def render(
    source: Source,
    output: PathLike,
    *,
    bars: Counted | None = None,
    before: Source | None = None,
    samples: PathLike | None = None,
    kit_in: Kit = None,
    track: int | str | None = None,
) -> Clip:
    """Write the drums as a .wav, or as a .png that can show `before` above them.

    With no `bars`, a WAV has them all and a PNG sixteen. `samples` is a folder of sounds to use
    instead of the built-in kit.
    """
    spans = Spans.parse("bar", bars)
    clip = read(source, kit_in=kit_in, track=track).with_kit_hits()
    grooves = {"": clip.groove}
    if before is not None:
        earlier = read(before, kit_in=kit_in, track=track)
        grooves = {"Before": earlier.groove, "After": clip.groove}
        clip = replace(clip, inputs=clip.inputs + earlier.inputs)
    path = clip.destination(output)
    kind = path.suffix.lower()
    if kind not in (".wav", ".png"):
        raise LivegrooveError(f"{path} is neither a sound nor a picture; name it .wav or .png.")
    if (before, samples)[kind == ".png"] is not None:
        raise LivegrooveError("--before is for a .png, and --samples for a .wav; leave one out.")

    remarks = []
    if others := len(clip.part.notes) - len(clip.groove.hits):
        remarks.append(f"Left out {counted(others, 'note')} of other percussion.")
    with about(clip.origin):
        shown = spans.one_within(len(clip.groove.bars))
        if kind == ".png" and bars is None and shown != clip.opening_bars:
            shown = clip.opening_bars
            remarks.append(f"Drew bars {shown.start + 1}-{shown.stop}; --bars chooses others.")
        elif len(shown) < len(clip.groove.bars):
            remarks.append(f"Rendered only bars {shown.start + 1}-{shown.stop} of them.")
    content = _png(clip, grooves, shown) if kind == ".png" else _wav(clip, shown, samples)
    with about(path):
        write_atomically(path, content)
    return replace(clip, remarks=tuple(remarks))


def _png(clip: Clip, grooves: dict[str, Groove], bars: range) -> bytes:
    from livegroove.files.picture import picture

    with about(clip.origin):
        if len(bars) * len(grooves) > MAX_PICTURE_BARS:
            raise LivegrooveError(
                f"A picture holds {MAX_PICTURE_BARS} bars; choose fewer with --bars."
            )
        return picture(grooves, bars)


def _wav(clip: Clip, bars: range, samples: PathLike | None) -> bytes:
    """By the file's own tempo changes, which may fall inside a bar."""
    from livegroove.kit.render import render_hits
    from livegroove.kit.samples import load_kit

    part, kit = clip.part, load_kit(samples if samples is None else Path(samples))
    ends_beats = part.time.lines_beats[[bars.start, bars.stop]]
    hits, (start_s, end_s) = part.groove.hits.between(*ends_beats), part.time.seconds(ends_beats)
    times_s = (part.time.seconds(hits.beat) - start_s).clip(0)
    timed = zip(times_s.tolist(), hits.piece.tolist(), hits.velocity.tolist(), strict=True)
    with about(clip.origin):
        return render_hits(timed, end_s - start_s, kit)
