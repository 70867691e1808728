"""The clip buttons, from a click on the built patch to the notes in the mock Live Set."""

import random
from collections import Counter

import pytest

from livegroove.ports import device_script
from tests.support.live_rig import COWBELL, HAT, KICK, RACK, SNARE, beat_notes

CLIP = "song.view.detail_clip"


@pytest.fixture
def device(rig):
    return rig.add_device(RACK, Style=17, Density=70)


def select(device, notes, holder="track.clip_slots[0]", **fields):
    device.set.do(f"void ({CLIP} = addClip({holder}, given))", {"notes": notes, **fields})
    return read(device)


def read(device, clip=CLIP):
    found = device.set.do(clip)
    return found and {**found, "notes": sorted(found["notes"], key=lambda note: note["note_id"])}


def press(rig, device, button):
    device.click(f"Clip {button}")
    rig.run(10)
    return device.report


def without(fields, *names):
    return {name: value for name, value in fields.items() if name not in names}


def music(clip):
    return sorted(list(without(note, "note_id").values()) for note in clip["notes"])


@pytest.mark.parametrize("holder", ["track.clip_slots[0]", "track"], ids=["Session", "Arrangement"])
def test_humanize_changes_only_timing_and_velocity(rig, device, holder):
    notes = [
        *beat_notes(4),
        {"pitch": SNARE, "start_time": -1 / 3, "duration": 0.2},
        {"pitch": COWBELL, "start_time": 1.25, "duration": 0.25, "probability": 0.5},
        {"pitch": HAT, "start_time": 0.25, "duration": 0.25, "mute": 1, "velocity": 55.5},
        {"pitch": KICK, "start_time": 7.75, "duration": 0.25, "velocity_deviation": -20},
        *({"pitch": SNARE, "start_time": 14 + n / 8, "duration": 1 / 8} for n in range(8)),
    ]
    before = select(device, notes, holder, start_marker=-1, loop_start=4, loop_end=12)
    assert press(rig, device, "Humanize") == f"Humanized {len(notes) - 1} notes."

    after = read(device)
    assert without(after, "notes") == without(before, "notes")
    pairs = list(zip(before["notes"], after["notes"], strict=True))
    for old, new in pairs:
        played = () if old["mute"] else ("start_time", "duration", "velocity")
        assert without(old, *played) == without(new, *played)
        assert abs(old["start_time"] - new["start_time"]) < 0.2
        assert [old["start_time"] < mark for mark in (-1, 4, 12)] == [
            new["start_time"] < mark for mark in (-1, 4, 12)
        ]
    assert sum(old["start_time"] != new["start_time"] for old, new in pairs) > 30
    assert len({new["velocity"] for _, new in pairs}) > 8


def test_restore_swaps_with_the_first_original_and_loses_no_later_edit(rig, device):
    original = select(device, beat_notes(2), loop_end=8)
    assert "not changed" in press(rig, device, "Restore")
    for button in ("Humanize", "Inpaint", "Fill"):
        press(rig, device, button)
    device.set.do(f"addNotes({CLIP}, [{{pitch: 70, start_time: 1, duration: 1}}])")
    edited = read(device)
    assert music(edited) != music(original)
    press(rig, device, "Restore")
    assert music(read(device)) == music(original)
    press(rig, device, "Restore")
    assert music(read(device)) == music(edited)


@pytest.mark.parametrize(
    ("button", "loop", "region"),
    [("Inpaint", (4, 8), (4, 8)), ("Fill", (6, 8), (6, 8)), ("Fill", (0, 12), (8, 12))],
)
def test_only_the_regions_own_drums_are_rewritten(rig, device, button, loop, region):
    cowbell = {"pitch": COWBELL, "start_time": 7, "duration": 0.25}
    muted = {"pitch": HAT, "start_time": 7.25, "duration": 0.25, "mute": 1}
    before = select(device, [*beat_notes(3), cowbell, muted], loop_start=loop[0], loop_end=loop[1])
    assert press(rig, device, button).startswith("Wrote")

    kept = [
        note
        for note in before["notes"]
        if note["mute"]
        or note["pitch"] == COWBELL
        or not region[0] <= note["start_time"] < region[1]
    ]
    after = read(device)["notes"]
    new = after[len(kept) :]
    assert after[: len(kept)] == kept
    assert new and all(region[0] <= note["start_time"] < region[1] for note in new)
    assert {note["pitch"] for note in new} <= {KICK, SNARE, HAT}


def test_generate_continue_and_print_fill_empty_slots_alone(rig, device):
    rig.live.meter = 3, 4
    original = select(device, beat_notes(2), "track.clip_slots[1]", loop_end=8)
    device.set.do("void (song.view.highlighted_clip_slot = track.clip_slots[1])")
    rig.run(50)
    assert press(rig, device, "Generate") == "Wrote 4 bars into slot 3."
    assert press(rig, device, "Continue") == "Wrote 2 bars into slot 1."
    assert "no empty slot" in press(rig, device, "Generate")
    assert read(device) == original
    for slot, length, numerator in ((2, 12, 3), (0, 8, 4)):
        clip = read(device, f"track.clip_slots[{slot}].clip")
        assert (clip["loop_end"], clip["signature_numerator"]) == (length, numerator)
        assert clip["notes"] and all(0 <= note["start_time"] < length for note in clip["notes"])


def test_print_writes_what_was_just_played(rig, device):
    assert "no drums" in press(rig, device, "Print")
    rig.live.play()
    rig.run_beats(9)
    assert press(rig, device, "Print") == "Wrote 2 bars into slot 1."
    printed = read(device, "track.clip_slots[0].clip")["notes"]
    written = [(note["pitch"], note["start_time"] * 480, note["velocity"]) for note in printed]
    sounded = [(note.pitch, note.tick, note.velocity) for note in device.notes]
    assert len(written) > 8
    for pitch, tick, velocity in written:
        assert (pitch, pytest.approx(tick, abs=1.01), velocity) in sounded
    for pitch, tick, _ in (note for note in sounded if note[1] < 3840 - 62):
        assert (pitch, pytest.approx(tick, abs=8)) in [note[:2] for note in written]


def test_5000_notes_arrive_whole_over_a_lossy_link(rig, device, monkeypatch):
    monkeypatch.setattr(device_script, "RETRY_S", 0.02)
    rolls = [
        {"pitch": pitch, "start_time": step / 4, "duration": 0.25}
        for step in range(250)
        for pitch in range(KICK, KICK + 20)
    ]
    before = select(device, rolls, loop_end=64)
    chance = random.Random(1)
    device.loses = lambda *_: chance.random() < 0.05
    assert press(rig, device, "Humanize") == "Humanized 5000 notes."
    after = read(device)
    assert Counter(n["pitch"] for n in after["notes"]) == Counter(n["pitch"] for n in rolls)
    assert sum(old != new for old, new in zip(before["notes"], after["notes"], strict=True)) > 4500


def test_a_transfer_that_breaks_off_changes_nothing(rig, device, monkeypatch):
    before = select(device, beat_notes(8), loop_end=32)
    cut = []

    def loses(message, leaving):
        """The third part of the app's request, which only the new notes need."""
        if message[2] == "part" and message[4] == 2 and message[5] > 2 and not leaving:
            monkeypatch.setattr(device_script, "PATIENCE_S", 0.0)
            cut.append(message)
            return True
        return False

    device.loses = loses
    press(rig, device, "Humanize")
    assert cut and read(device) == before


@pytest.mark.parametrize("edit", ["notes[3].velocity = 1", "loop_end = 2", "notes.pop()"])
def test_a_clip_edited_meanwhile_is_left_alone(rig, device, edit):
    select(device, beat_notes())
    edited = []

    def edit_once_it_is_read(message, leaving):
        if leaving and message[2] == "part" and device.report == "Working":
            edited.append(message)
            if len(edited) == 2:
                device.set.do(f"{CLIP}.{edit}")
                edited.append(read(device))

    device.loses = edit_once_it_is_read
    assert "edited meanwhile" in press(rig, device, "Humanize")
    assert read(device) == edited[2]


def test_a_write_that_live_takes_only_in_part_is_undone(rig, device):
    before = select(device, beat_notes(2), loop_start=4, loop_end=8)
    for button in ("Inpaint", "Generate"):
        device.set.do("faults.takesOnly = 1")
        assert "did not take every note" in press(rig, device, button)
    assert music(read(device)) == music(before)
    assert device.set.do("track.clip_slots.map((slot) => slot.has_clip)") == [1, 0, 0]


@pytest.mark.parametrize(
    ("holder", "fields", "button", "says"),
    [
        ("addTrack().clip_slots[0]", {}, "Humanize", "on this track"),
        ("track", {"is_midi_clip": 0}, "Inpaint", "MIDI clip"),
        ("track", {"is_recording": 1}, "Fill", "still recording"),
        ("track", {"loop_end": 1e7}, "Inpaint", "over 4000 bars"),
        ("track", {"notes": []}, "Humanize", "no notes"),
        ("track", {"notes": []}, "Continue", "no drums"),
    ],
)
def test_a_clip_that_will_not_do_gets_a_reason(rig, device, holder, fields, button, says):
    assert "Select a MIDI clip" in press(rig, device, button)
    before = select(device, holder=holder, **{"notes": beat_notes(), **fields})
    assert says in press(rig, device, button)
    assert read(device) == before
