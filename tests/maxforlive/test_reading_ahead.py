"""Humanize mode: each of a clip's notes sounds once, as the drummer's hit or as itself."""

import pytest

from livegroove.drummer.manner import Take
from tests.support.live_rig import COWBELL, HAT, KICK, RACK, SNARE, beat_notes

WRITTEN = 100  # the clips' velocity


@pytest.fixture
def device(rig):
    return rig.add_device(RACK, Mode=1)


def plays(device, notes, shift_beats=0):
    """Has Live play these notes into the device."""
    for note in notes:
        tick = round((note["start_time"] + shift_beats) * 480)
        device.track_notes.setdefault(tick, []).append((note["pitch"], WRITTEN))


def steps(notes, loop_steps=10**9):
    return sorted((round(note.tick / 120) % loop_steps, note.pitch) for note in notes)


def written_steps(notes, shift_beats=0):
    return sorted((round((note["start_time"] + shift_beats) * 4), note["pitch"]) for note in notes)


def untouched(notes):
    return [note for note in notes if note.tick % 120 == 0 and note.velocity == WRITTEN]


def test_an_arrangement_clip_is_humanized_on_its_first_pass(rig, device):
    cowbell = {"pitch": COWBELL, "start_time": 1.25, "duration": 0.25}
    chance = {"pitch": SNARE, "start_time": 3.75, "duration": 0.25, "probability": 0.5}
    muted = {"pitch": KICK, "start_time": 1.5, "duration": 0.25, "mute": 1}
    clip = {"notes": [*beat_notes(), cowbell, chance, muted], "end_time": 16}
    device.set.do("void addClip(track, given)", clip)
    part = [*beat_notes(4), cowbell, chance]
    plays(device, part)
    rig.run(200)
    rig.live.play()
    rig.run_beats(22)

    assert steps(device.notes) == written_steps(part)
    left_to_live = {(note.pitch, note.tick) for note in untouched(device.notes)}
    assert left_to_live >= {(COWBELL, 600), (SNARE, 1800)} and len(left_to_live) < 6


def test_early_hits_sound_before_their_notes_even_across_a_wrap(rig, device):
    def ahead_of_the_beat(groove, *_, **__):
        return Take(*[groove.with_hits(groove.hits.shifted(-0.05))] * 2)

    rig.band.verbs = rig.band.verbs._replace(humanize=ahead_of_the_beat)
    device.set.do("void addClip(track, given)", {"notes": beat_notes()})
    plays(device, beat_notes())
    rig.live.loop(0, 4)
    rig.run(200)
    rig.live.play()
    rig.run_beats(7.75)
    hats = [240 * eighth - 24 for eighth in range(1, 9)]
    assert [note.tick for note in device.notes if note.pitch == HAT] == [0, *hats, *hats[:-1]]


def test_a_loop_that_breaks_a_bar_loses_and_doubles_no_note(rig, device):
    device.set.do("void addClip(track, given)", {"notes": beat_notes()})
    plays(device, beat_notes())
    rig.live.loop(0, 2.75)
    rig.run(200)
    rig.live.play()
    rig.run_beats(3 * 2.75 - 0.05)
    part = [note for note in beat_notes() if note["start_time"] < 2.75]
    assert steps(device.notes) == written_steps(part * 3)


def test_lives_loop_over_a_clip_with_a_pickup(rig, device):
    pickup = {"pitch": SNARE, "start_time": -1, "duration": 0.25}
    clip = {"notes": [pickup, *beat_notes()], "start_marker": -1, "start_time": 3, "end_time": 20}
    device.set.do("void addClip(track, given)", clip)
    plays(device, [pickup, *beat_notes(4)], 4)
    rig.live.loop(4, 12)
    rig.run(200)
    rig.live.play(0)
    rig.run_beats(12 + 8 + 7.75)
    wrapped = [
        note._replace(tick=note.tick - 3840) if note.tick > 5700 else note for note in device.notes
    ]
    assert steps(wrapped) == written_steps([pickup, *beat_notes(2) * 3], 4)
    assert len(untouched(device.notes)) < 6


def test_a_fired_session_clip_is_read_before_it_starts_and_a_stop_is_obeyed(rig, device):
    first, second = beat_notes(), [note for note in beat_notes() if note["pitch"] != HAT]
    device.set.do(
        "given.forEach((notes, i) => addClip(track.clip_slots[i], {notes}))", [first, second]
    )
    plays(device, beat_notes(2), 4)
    plays(device, second, 12)
    rig.run(200)
    rig.live.play()
    for fire_beat, slot, launch_beat in ((1.5, 0, 4), (10, 1, 12), (14, -2, 16)):
        rig.run_until(lambda beat=fire_beat: rig.live.ticks >= beat * 480)
        device.set.do("track.fired_slot_index = given", slot)
        rig.run_until(lambda beat=launch_beat: rig.live.ticks >= beat * 480)
        code = """track.playing_slot_index = track.fired_slot_index;
            track.fired_slot_index = -1;
            song.back_to_arranger = 1;
            const clip = track.clip_slots[track.playing_slot_index]?.clip;
            if (clip) clip.start_time = given;"""
        device.set.do(code, launch_beat)
    rig.run_beats(8)
    assert steps(device.notes) == sorted(
        written_steps(beat_notes(2), 4) + written_steps(second, 12)
    )
    assert len(untouched(device.notes)) < 4


@pytest.mark.parametrize("to_beat", [64, 65.5, 2])
def test_after_a_seek_the_clips_own_notes_bridge_the_gap(rig, device, to_beat):
    device.set.do("void addClip(track, given)", {"notes": beat_notes(), "end_time": 128})
    plays(device, beat_notes(32))
    rig.run(200)
    rig.live.play()
    rig.run_beats(6.25)
    device.notes.clear()
    rig.live.seek(to_beat)
    rig.run_beats(8.25)
    part = [note for note in beat_notes(32) if to_beat <= note["start_time"] <= to_beat + 8]
    assert steps(device.notes) == written_steps(part)
    assert len(untouched([note for note in device.notes if note.tick > (to_beat + 2) * 480])) < 3


def test_stop_and_continue_repeats_no_note(rig, device):
    device.set.do("void addClip(track, given)", {"notes": beat_notes()})
    plays(device, beat_notes())
    rig.live.seek(1.1)
    rig.run(400)
    rig.live.play()
    rig.run_beats(2.8)
    assert steps(device.notes) == written_steps(n for n in beat_notes() if n["start_time"] > 1.1)


def test_an_edit_to_the_playing_clip_is_heard(rig, device):
    device.set.do("void addClip(track, given)", {"notes": beat_notes(), "end_time": 32})
    rig.run(200)
    rig.live.play()
    rig.run_beats(2)
    device.set.do(
        "addNotes(track.arrangement_clips[0], [{pitch: 36, start_time: 3.75, duration: 0.1}])"
    )
    rig.run_beats(2.2)
    assert (15, KICK) in steps(device.notes)


def test_with_no_clip_a_played_beat_passes_and_is_then_taken_over(rig, device):
    plays(device, beat_notes(6))
    rig.run(200)
    rig.live.play()
    rig.run_beats(23.75)
    assert steps(device.notes) == written_steps(beat_notes(6))
    assert len(untouched([note for note in device.notes if note.tick < 1900])) == 12
    assert len(untouched([note for note in device.notes if note.tick > 7700])) < 4


def test_the_clip_plays_on_as_written_when_the_app_dies(rig, device):
    device.set.do("void addClip(track, given)", {"notes": beat_notes(), "end_time": 16})
    plays(device, beat_notes(4))
    rig.run(200)
    rig.live.play()
    rig.run_beats(5.1)
    rig.stop_app()
    rig.run_beats(11)
    assert steps(device.notes) == written_steps(beat_notes(4))
