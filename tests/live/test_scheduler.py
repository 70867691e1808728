"""The scheduler, and the notes and clock that it sends."""

import pytest

from livegroove.live.midi_out import NOTE_S, ClockOut, NoteOut
from livegroove.live.scheduler import MOST_WAITING, Scheduler
from livegroove.live.timeline import Timeline
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import MAPS


class Cable:
    def __init__(self):
        self.now_s, self.sent = 100.0, []
        self.scheduler = Scheduler(lambda: self.now_s)
        self.notes = NoteOut(self.scheduler, lambda message: self.sent.append(message.hex()))

    def at(self, time_s):
        self.now_s = time_s
        return self.scheduler.send_due()


def test_each_is_sent_at_its_own_deadline_and_its_lateness_is_kept():
    cable = Cable()
    for time_s in (100.3, 100.1, 100.2):
        cable.scheduler.add(time_s, lambda time_s=time_s: cable.sent.append(time_s), timed=True)
    assert (cable.at(100.099), cable.sent) == (100.1, [])
    assert (cable.at(100.201), cable.sent) == (100.3, [100.1, 100.2])
    assert list(cable.scheduler.lateness_s) == pytest.approx([0.101, 0.001])


def test_the_queue_is_bounded():
    cable = Cable()
    for _ in range(2 * MOST_WAITING):
        cable.scheduler.add(101, lambda: cable.sent.append(1))
    cable.at(101)
    assert len(cable.sent) == MOST_WAITING


def test_a_flam_ends_its_first_note_and_its_second_lasts_in_full():
    cable = Cable()
    cable.notes.strike(Piece.SNARE, 0x20, 100.0)
    cable.notes.strike(Piece.SNARE, 0x70, 100.02)
    cable.at(100.01 + NOTE_S)
    assert cable.sent == ["992620", "892600", "992670"]
    cable.at(101)
    assert cable.sent[3:] == ["892600"]


def test_a_note_ends_where_it_began_though_the_map_and_channel_change():
    cable = Cable()
    cable.notes.strike(Piece.KICK, 0x64, 100.0)
    cable.notes.kit, cable.notes.channel = MAPS["alesis-crimson"], 1
    cable.notes.silence()
    cable.notes.strike(Piece.OPEN_HAT, 0x64, 100.0)
    assert cable.sent == ["992464", "892400", "b07800", "b07b00", "b00400", "900864"]


def clock_of(clock, song, until_s):
    return [(round(time_s, 6), message.hex()) for time_s, message in clock.messages(song, until_s)]


def test_clock_waits_out_the_count_in_and_then_pulses_24_times_a_beat():
    clock = ClockOut()
    assert clock_of(clock, Timeline(125, -4, 10.0, True), 10.03) == []
    sent = clock_of(clock, Timeline(125, -0.025, 11.908, True), 11.95)
    assert sent == [(11.908, "fa"), (11.92, "f8"), (11.94, "f8")]
    assert clock_of(clock, Timeline(125, 0.0, 11.92, True), 11.97) == [(11.96, "f8")]
    assert clock_of(clock, Timeline(), 12) == [(11.96, "fc")]


def test_clock_that_is_switched_on_in_mid_song_says_where_it_is():
    sent = clock_of(ClockOut(), Timeline(120, 32.2, 10.0, True), 10.03)
    assert sent == [(10.0, "f20101"), (10.0, "fb"), (10.025, "f8")]
