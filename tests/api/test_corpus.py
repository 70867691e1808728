"""Every real file gives the right result, or a message that names the cause."""

from collections import Counter

import pytest

import livegroove
from tests.support.midi_files import events_of, notes_of

NO_DRUMS = ("format-jazz-soft", "format-midi-jl", "do-you-remember", "example_event_order")
DRUM_CHANNELS = {  # of the files that are not as their folder, or not on channel 10; from 0
    "bossa": 0,
    "unquantized": 0,
    "drums": 0,
    "test-all-gm-percussion": 9,
    "test-control-00-20-bank-select": 0,
    "test-gm2-doggy-78-00-38-4c": 0,
    "test-sysex-gs-40-1x-15-drum-part-change": 0,
}
E_KIT_CONTROLLERS = (4, 16)


def drum_channel(path):
    silent = path.parent.name in NO_DRUMS or path.stem in NO_DRUMS
    return DRUM_CHANNELS.get(path.stem, None if silent else 9)


@pytest.fixture(scope="module")
def songs(midi_corpus):
    found = {path: drum_channel(path) for path in sorted(midi_corpus.rglob("*.mid"))}
    return {path: channel for path, channel in found.items() if channel is not None}


def untouched(source, channel, scale=1):
    """Everything but the drums' notes, the controllers that go with them, and the ends."""

    def may_move(each):
        travels = each.type == "control_change" and each.control in E_KIT_CONTROLLERS
        return each.type == "end_of_track" or (
            (travels or "note_o" in each.type) and each.channel == channel
        )

    return [[(t * scale, m) for t, m in track if not may_move(m)] for track in events_of(source)]


def test_a_file_with_no_drums_says_so(midi_corpus, plain_drummer):
    paths = [path for path in midi_corpus.rglob("*.mid") if drum_channel(path) is None]
    assert paths
    for path in paths:
        assert livegroove.inspect(path).summary()["why_no_drums"].startswith("No drums")
        with pytest.raises(livegroove.LivegrooveError, match=r"No (drums|rhythm)"):
            livegroove.humanize(path)
        if livegroove.inspect(path).lanes and path.stem != "test-2-tracks-type-2":
            assert len(livegroove.drumify(path, seed=1).groove.hits), path


def test_humanizing_keeps_every_note_and_every_other_event(songs, plain_drummer):
    for path, channel in songs.items():
        after = livegroove.humanize(path, seed=1)
        scale = after.file.ticks_per_unit // int.from_bytes(path.read_bytes()[12:14])
        assert scale == (10 if path.stem == "dummy" else 1)
        assert untouched(after, channel) == untouched(path, channel, scale), path
        old, new = (
            sorted(notes_of(each, channel), key=lambda n: (n.track, n.pitch, n.tick))
            for each in (path, after)
        )
        assert [n.pitch for n in new] == [n.pitch for n in old] and new != old, path
        moved_ticks = max(
            abs(now.tick - was.tick * scale) for was, now in zip(old, new, strict=True)
        )
        assert moved_ticks <= after.file.ticks_per_unit / 4, path


def test_inpainting_a_bar_leaves_the_others_and_uses_the_files_pitches(songs, plain_drummer):
    for path, channel in songs.items():
        clip = livegroove.read(path)
        if not len(clip.groove.hits) or path.stem == "dummy":
            continue
        bar = clip.opening_bars[len(clip.opening_bars) // 2]
        after = livegroove.inpaint(path, bars=bar + 1, seed=1)
        old, new = (Counter(notes_of(each, channel)) for each in (path, after))
        start, end = clip.groove.bar_lines_steps[[bar, bar + 1]]
        changed = (old - new) + (new - old)
        assert all(start <= n.step(clip.file.ticks_per_unit) < end for n in changed), path
        assert {n.pitch for n in new} <= {n.pitch for n in old}, path


def test_the_model_keeps_every_note_of_the_short_files(songs):
    for path, channel in songs.items():
        if path.stat().st_size < 5000:
            after = livegroove.humanize(path, seed=1)
            old, new = (Counter(n.pitch for n in notes_of(each, channel)) for each in (path, after))
            assert new == old, path
