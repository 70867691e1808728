import io
import wave

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livegroove.errors import LivegrooveError
from livegroove.kit.built_in import CLICK, built_in_kit
from livegroove.kit.mixer import CEILING, FADE_FRAMES, Mixer
from livegroove.kit.render import render_hits, render_wav
from livegroove.kit.samples import find_samples, load_kit
from livegroove.kit.sounds import RATE
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter


def stroke(piece, velocity=100, turn=0, kit=built_in_kit):
    layers, gains = kit(piece, velocity, turn)
    return (layers @ gains).sum(axis=1)


def brightness_hz(sound):
    size = np.abs(np.fft.rfft(sound))
    return size @ np.fft.rfftfreq(len(sound), 1 / RATE) / size.sum()


def pitch_hz(sound):
    return np.abs(np.fft.rfft(sound, RATE)).argmax()


def mixed(hits, frames=RATE):
    mixer = Mixer()
    for frame, piece, velocity in hits:
        mixer.strike(piece, velocity, frame)
    return mixer.mix(frames)


def read_wav(content):
    with wave.open(io.BytesIO(content)) as file:
        assert file.getparams()[:3] == (2, 2, RATE)
        return np.frombuffer(file.readframes(file.getnframes()), np.int16).reshape(-1, 2)


@pytest.mark.parametrize("piece", [*Piece, CLICK])
def test_a_harder_stroke_is_louder_and_brighter_and_starts_and_ends_cleanly(piece):
    soft, medium, hard = (stroke(piece, velocity) for velocity in (30, 80, 127))
    assert soft.std() * 2 < medium.std() < hard.std() / 1.5
    assert brightness_hz(soft) < brightness_hz(medium) < brightness_hz(hard)
    assert brightness_hz(hard) > 1.1 * brightness_hz(soft)
    assert hard[0] == pytest.approx(0, abs=1e-4) == hard[-1]
    assert np.argmax(np.abs(hard) > 0.1 * np.abs(hard).max()) < RATE / 2000


def test_every_piece_is_its_own_sound_and_the_drums_rise_in_pitch():
    assert len({stroke(piece)[:2000].tobytes() for piece in Piece}) == 22
    drums = (Piece.KICK, Piece.LOW_TOM, Piece.MID_TOM, Piece.HIGH_TOM, Piece.SNARE)
    pitches = np.array([pitch_hz(stroke(piece)) for piece in drums])
    assert all(pitches[1:] > 1.1 * pitches[:-1])


def test_a_roll_is_not_one_sample_repeated():
    first, second = (stroke(Piece.SNARE, turn=turn)[:4000] for turn in (0, 1))
    assert np.corrcoef(first, second)[0, 1] < 0.8


@pytest.mark.parametrize("closing", [Piece.CLOSED_HAT, Piece.CLOSED_HAT_EDGE, Piece.PEDAL_HAT])
def test_closing_the_hat_chokes_it_and_no_other_cymbal(closing):
    close, after = (4800, closing, 60), slice(4800 + FADE_FRAMES, None)
    alone = mixed([close])[after]
    assert np.allclose(mixed([(0, Piece.OPEN_HAT, 110), close])[after], alone, atol=1e-6)
    assert not np.allclose(mixed([(0, Piece.RIDE, 110), close])[after], alone, atol=1e-3)


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.integers(0, 6000), st.sampled_from(Piece), st.integers(1, 127))),
    st.integers(50, 3000),
)
def test_the_sound_is_the_same_in_any_blocks_and_never_clips(hits, block):
    hits = sorted([*hits, *((3000, piece, 127) for piece in Piece)])
    mixer, waiting, blocks = Mixer(), list(hits), []
    while mixer.frame < 8000:
        while waiting and waiting[0][0] < mixer.frame + block:
            frame, piece, velocity = waiting.pop(0)
            mixer.strike(piece, velocity, frame)
        blocks.append(mixer.mix(block))
    whole = mixed(hits, 8000)
    assert np.allclose(np.concatenate(blocks)[:8000], whole, atol=1e-4)
    assert 0.8 < np.abs(whole).max() < CEILING


def test_silence_fades_what_rings_and_drops_what_was_to_come():
    mixer = Mixer()
    mixer.strike(Piece.CRASH, 127, 0)
    mixer.strike(Piece.KICK, 127, 5000)
    mixer.mix(1000)
    mixer.silence()
    assert mixer.mix(FADE_FRAMES).any() and not mixer.mix(RATE).any()


def test_a_groove_is_rendered_to_the_frame_at_each_bars_tempo():
    bars = (Bar(bpm=120), Bar(Meter(3, 4), 60))
    hits = Hits.of([(5.0005, Piece.KICK, 90), (-0.02, Piece.KICK, 90)])
    sound = read_wav(render_wav(Groove(hits, bars)))
    assert len(sound) == 5 * RATE
    start = 3 * RATE + 24
    assert sound[:RATE].any() and not sound[RATE:start].any()
    assert np.array_equal(sound[start : start + RATE], sound[:RATE])


def test_the_last_cymbal_rings_out_and_an_endless_file_is_refused():
    assert len(read_wav(render_hits([(0.5, Piece.CRASH, 100)], 1, load_kit(None)))) > 2.5 * RATE
    assert len(read_wav(render_hits([], 0, load_kit(None)))) == 0
    with pytest.raises(LivegrooveError, match="over an hour"):
        render_hits([], 1e9, load_kit(None))


def save_tone(path, hz, level=0.9, rate=44_100):
    path.parent.mkdir(exist_ok=True)
    tone = level * np.cos(2 * np.pi * hz * np.arange(rate // 5) / rate)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.pad(tone, (500, 0)) * 32767).astype(np.int16).tobytes())


def test_a_folder_of_samples_with_layers_and_gaps(tmp_path):
    save_tone(tmp_path / "My Kick 909.WAV", 60)
    save_tone(tmp_path / "Snare" / "a.wav", 400)
    save_tone(tmp_path / "Snare" / "b.wav", 200, level=0.1)
    (tmp_path / "._kick.wav").write_bytes(b"a Mac's litter")
    kit = load_kit(tmp_path)
    asked = [(Piece.KICK, 100), (Piece.SNARE, 63), (Piece.SNARE, 64), (Piece.SNARE_RIM, 127)]
    sounds = [stroke(*hit, kit=kit) for hit in asked]
    assert [pitch_hz(sound) for sound in sounds] == [60, 200, 400, 400]
    assert sounds[1].std() == pytest.approx(sounds[2].std(), rel=0.1)
    assert np.abs(sounds[0][:10]).max() > 0.1  # the silence in front is gone
    assert np.array_equal(stroke(Piece.RIDE, kit=kit), stroke(Piece.RIDE))


@pytest.mark.parametrize(
    ("name", "piece"),
    [
        ("closed-hat-edge_2.wav", Piece.CLOSED_HAT_EDGE),
        ("Crash 2.flac", Piece.CRASH_2),
        ("crash_soft.wav", Piece.CRASH),
        ("Vintage Tom1.wav", Piece.HIGH_TOM),
        ("low tom 1.wav", Piece.LOW_TOM),
        ("Floor Tom 1.wav", Piece.LOW_TOM),
        ("HH open.aif", Piece.OPEN_HAT),
    ],
)
def test_a_samples_name_says_what_it_is(tmp_path, name, piece):
    (tmp_path / name).touch()
    assert list(find_samples(tmp_path)) == [piece]


def test_a_bad_folder_names_the_cause(tmp_path):
    for folder, cause in (("~gone" * 99, "no folder"), (tmp_path, "no drum samples")):
        with pytest.raises(LivegrooveError, match=cause):
            load_kit(folder)
    (tmp_path / "kick.wav").write_text("not a sound")
    with pytest.raises(LivegrooveError, match=r"kick\.wav will not play"):
        load_kit(tmp_path)
