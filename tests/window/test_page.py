import pytest

from livegroove.controls import DEFAULTS, mute_name
from livegroove.live.timeline import Timeline
from livegroove.live.view import BarLine, JamView
from livegroove.rhythm.drums import Drum, Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter
from livegroove.stage.snapshot import Snapshot, Status
from livegroove.window import health
from livegroove.window.page import Look, live_page, loop_page, playhead_beat, present_bar


def jam_at(beat, meter=None, **more):
    """A kick a little early on every beat, as hard as its bar's number, planned a bar ahead."""
    meter = meter or Meter()
    length = meter.length_beats
    bars = [BarLine(n, n * length, meter, n, n * length) for n in range(int(beat // length) + 2)]
    hits = Hits.of(
        (bar.start_beat + n - 0.02, Piece.KICK, bar.number + 1) for bar in bars for n in range(3)
    )
    played, coming = hits[hits.beat <= beat], hits[(hits.beat > beat) & (hits.beat < beat + length)]
    return JamView(
        Timeline(beat=beat), True, DEFAULTS, tuple(bars), played=played, coming=coming, **more
    )


def page_at(beat, size=4, **more):
    jam = jam_at(beat, **more)
    present = present_bar(jam, beat)
    page = live_page(jam, present, size)
    return page, playhead_beat(page, present, beat)


def test_the_ring_shows_played_then_coming_then_the_last_sweep():
    page, playhead = page_at(21.5)
    assert page.numbers == (5, 6, 7, 4)
    assert playhead == 5.5
    shown = [(mark.hit.velocity, mark.look_at(playhead)) for mark in page.marks]
    assert shown == [
        *[(5, Look.PLAYED)] * 3,
        *[(6, Look.PLAYED)] * 2,
        (6, Look.COMING),
        *[(7, Look.COMING)] * 2,
        (3, Look.EARLIER),
        *[(4, Look.EARLIER)] * 3,
    ]
    assert page.groove.hits.beat.min() == pytest.approx(-0.02)  # early, and drawn early
    assert page.unplayed == ()


def test_the_coming_bar_wraps_to_the_start_of_the_ring():
    page, _ = page_at(15.0)
    assert page.numbers == (5, 2, 3, 4)
    assert page.marks[0].look is Look.COMING


def test_what_is_not_played_yet_is_known():
    page, _ = page_at(1.5)
    assert page.unplayed == ((5.25, 8.0), (8.0, 12.0), (12.0, 16.0))


def test_an_odd_metre_keeps_its_place():
    page, playhead = page_at(3.5 * 5 + 1, meter=Meter(7, 8))
    assert (page.groove.length_beats, playhead) == (14.0, 4.5)


def test_what_was_heard_is_shown_but_is_not_the_groove():
    page, _ = page_at(21.5, heard=Hits.of([(21.25, Piece.SNARE, 99)]))
    assert [mark.hit.beat for mark in page.marks if mark.look is Look.HEARD] == [5.25]
    assert Piece.SNARE not in page.groove.hits.piece


def test_a_long_loop_is_shown_a_page_at_a_time():
    loop = Groove(Hits.of((4 * bar, Piece.KICK, 90) for bar in range(10)), (Bar(),) * 10)
    page = loop_page(JamView(), loop, 8, 4)
    assert (page.numbers, [mark.hit.beat for mark in page.marks]) == ((9, 10), [32, 36])
    assert playhead_beat(page, BarLine(0, 100.0, Meter(), 0, 0.0, loop_bar=9), 101.0) == 37.0
    assert playhead_beat(page, BarLine(0, 100.0, Meter(), 0, 0.0, loop_bar=2), 101.0) is None


def test_silence_is_explained():
    ready = Snapshot(connected=True)
    assert health.trouble(ready, DEFAULTS) is None
    assert "muted" in health.trouble(ready, {**DEFAULTS, **{mute_name(d): True for d in Drum}}).text
    assert "volume" in health.trouble(ready, {**DEFAULTS, "volume": 0.0}).text
    assert "MIDI clock" in health.activity(ready, {**DEFAULTS, "clock": "midi"}).text
    faults = (Status("midi-in", "No input.", False), Status("audio", "No audio.", False))
    assert health.trouble(Snapshot(status=faults), DEFAULTS).text.startswith("No audio.")
