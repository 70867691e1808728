import io
import wave

import numpy as np
import pytest
from PIL import Image

import livegroove
from livegroove import LivegrooveError
from tests.support.midi_files import (
    all_but_notes,
    bass_line,
    control,
    events_of,
    message,
    meter,
    midi,
    named,
    note,
    notes,
    notes_of,
    rock,
    saved,
    tempo,
)

SONG = midi(tempo(0, 96) + meter(8, 3, 4), named("Bass") + bass_line(2), rock(2) + note(8, 56))


def test_convert_moves_notes_and_chokes_and_says_what_it_left_out(tmp_path):
    choke = message(3, "polytouch", channel=9, note=49, value=127)
    content = midi(bass_line(1), note(0, 42) + note(1, 49) + note(2, 56) + note(2, 47) + choke)
    after = livegroove.convert(saved(tmp_path, content), kit_out="addictive-drums")
    assert [(n.pitch, n.length) for n in notes_of(after, 9)] == [(49, 60), (77, 60), (70, 60)]
    assert [m.note for _, m in events_of(after)[1] if m.type == "polytouch"] == [77]
    assert events_of(after)[0] == events_of(content)[0]
    assert after.remarks == ("Left out 1 note that the addictive-drums map cannot play.",)


def test_convert_follows_the_pedal_in_both_directions(tmp_path):
    path = saved(tmp_path, midi(note(0, 42) + note(1, 46) + note(2, 42)))
    there = livegroove.convert(path, kit_out="alesis-crimson")
    assert {n.pitch for n in notes_of(there)} == {8}
    assert notes_of(livegroove.convert(there)) == notes_of(path)


def test_a_users_own_map_is_read_from_its_file(tmp_path):
    (tmp_path / "mine.toml").write_text("version = 1\n[pads]\nkick = 60\nsnare = [62, 63]\n")
    path = saved(tmp_path, midi(note(0, 60, channel=0) + note(1, 63, channel=0)))
    after = livegroove.convert(path, kit_in=tmp_path / "mine.toml")
    assert [n.pitch for n in notes_of(after)] == [36, 38]


def test_humanize_keeps_each_notes_number_unless_a_kit_is_asked_for(tmp_path):
    path = saved(tmp_path, midi(control(0, 7, 9) + rock(1, kick=33, snare=31)))
    for kit_out, pitches in [(None, {33, 31, 42}), ("gm", {36, 38, 42})]:
        after = livegroove.humanize(path, kit_in="yamaha-dtxplorer", kit_out=kit_out)
        assert {n.pitch for n in notes_of(after)} == pitches
        assert all_but_notes(after) == all_but_notes(path)


def test_inspect_tells_tracks_bars_and_drums(tmp_path):
    report = livegroove.inspect(saved(tmp_path, SONG))
    facts = report.summary()
    assert (facts["bars"], facts["bpm"], facts["seconds"], facts["notes"]) == (3, 96, 6.875, 25)
    assert facts["meters"] == [{"bar": 1, "meter": "4/4"}, {"bar": 3, "meter": "3/4"}]
    assert [(t["track"], t["name"], t["drums"]) for t in facts["tracks"]] == [
        (2, "Bass", False),
        (3, "", True),
    ]
    assert facts["pads"][-1] == {"note": 56, "piece": "other", "count": 1}
    assert "snare      |.   X   .   X   |.   X   .   X   |.   .   .   |" in str(report)


def test_inspect_reports_a_file_with_no_drums(tmp_path):
    report = livegroove.inspect(saved(tmp_path, midi(named("Bass\x1b[2J") + bass_line(2))))
    assert "No drums found" in str(report) and "\x1b" not in str(report)


def test_a_long_file_is_shown_from_where_its_drums_begin(tmp_path):
    assert "Bars 101-116 of 140" in str(
        livegroove.inspect(saved(tmp_path, midi(rock(40, start=400))))
    )


def kick_centres(png):
    """The mean x of the kick's colour, in the upper and the lower half of the picture."""
    pixels = np.asarray(Image.open(io.BytesIO(png))).astype(int)[:, 150:]
    red = pixels[..., 0] - pixels[..., 2] > 80
    return [np.nonzero(half)[1].mean() for half in np.array_split(red, 2)]


def test_a_picture_shows_a_hit_where_it_falls_before_and_after(tmp_path):
    before = saved(tmp_path, midi(note(1, 36), end_beat=4), "before.mid")
    after = saved(tmp_path, midi(note(1.1, 36), end_beat=4))
    livegroove.render(after, tmp_path / "change.png", before=before)
    upper, lower = kick_centres((tmp_path / "change.png").read_bytes())
    assert lower - upper == pytest.approx(0.1 * 350, abs=3)


def test_a_clip_prints_as_a_grid_and_draws_itself_in_a_notebook(tmp_path):
    clip = livegroove.read(saved(tmp_path, SONG))
    assert "kick       |X   .   X   .   |" in str(clip)
    assert Image.open(io.BytesIO(clip._repr_png_())).format == "PNG"


def test_a_wav_sounds_the_bars_asked_for_at_their_tempo(tmp_path):
    path = saved(tmp_path, midi(tempo(0, 60) + tempo(6, 200) + notes([0, 5], 38), end_beat=8))
    livegroove.render(path, tmp_path / "bar.wav", bars=2)
    with wave.open(str(tmp_path / "bar.wav")) as sound:
        samples = np.abs(np.frombuffer(sound.readframes(sound.getnframes()), "<i2").astype(int))
        per_s = sound.getframerate() * sound.getnchannels()
    assert np.argmax(samples > samples.max() / 10) / per_s == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("content", "name", "options", "words"),
    [
        (SONG, "x.mp3", {}, r"name it \.wav or \.png"),
        (SONG, "x.png", {"bars": "1,3"}, "give one range"),
        (midi(note(0, 56)), "x.wav", {}, "None of its drum notes is a kit piece"),
        (midi(note(0, 36), end_beat=4000), "x.png", {"bars": "1-"}, "holds 256 bars"),
    ],
    ids=range(4),
)
def test_what_cannot_be_rendered_is_refused(tmp_path, content, name, options, words):
    with pytest.raises(LivegrooveError, match=words):
        livegroove.render(saved(tmp_path, content), tmp_path / name, **options)
    assert not (tmp_path / name).exists()
