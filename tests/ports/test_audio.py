import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from livegroove.errors import LivegrooveError
from livegroove.kit.mixer import Mixer
from livegroove.kit.sounds import RATE
from livegroove.ports.audio import NO_AUDIO, AudioOut, CardClock, output_names
from livegroove.ports.speaker import Speaker
from livegroove.rhythm.drums import Piece
from tests.support.jack import wait_for


class Pulse:
    """A private sound server whose one card can be recorded."""

    def __init__(self, folder):
        self.socket, self.tape, self.running = folder / "socket", folder / "tape", []

    def start(self):
        self.socket.unlink(missing_ok=True)
        modules = (
            f"module-native-protocol-unix socket={self.socket} auth-anonymous=1",
            f"module-null-sink sink_name=card rate={RATE} format=float32le norewinds=1",
        )
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += [f"--load={module}" for module in modules]
        self.running = [subprocess.Popen(command, stderr=subprocess.DEVNULL)]
        wait_for(output_names, "the sound server")
        record = f"parec -d card.monitor --format=float32le --rate={RATE} --latency-msec=10"
        with self.tape.open("wb") as tape:
            self.running.append(subprocess.Popen(record.split(), stdout=tape))
        wait_for(lambda: len(self.recorded()), "the recording")

    def recorded(self):
        content = self.tape.read_bytes()
        return np.frombuffer(content, np.float32, len(content) // 8 * 2).reshape(-1, 2)

    def stop(self):
        for process in self.running:
            process.kill()
            process.wait()


@pytest.fixture
def pulse(monkeypatch):
    if sys.platform != "linux" or not shutil.which("pulseaudio") or Path("/dev/snd").exists():
        pytest.skip("needs pulseaudio, and no real sound card to play on by mistake")
    with TemporaryDirectory() as folder:  # short enough for a socket's name
        server = Pulse(Path(folder))
        monkeypatch.setenv("PULSE_SERVER", f"unix:{server.socket}")
        for name in ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(name, folder)
        yield server
        server.stop()


def sounds(audio, pulse):
    start = len(pulse.recorded())

    def heard():
        audio.click(True, time.perf_counter())
        return np.abs(pulse.recorded()[start:]).max(initial=0) > 0.1

    return wait_for(heard, "a click")


def test_the_cards_clock_ignores_late_requests_and_follows_drift():
    clock, random, frames = CardClock(), np.random.default_rng(0), []
    for frame in range(0, 120 * RATE, 288):
        true_s = 500 + frame / RATE * 1.0001
        clock.asked_for(frame, true_s + random.exponential(0.002))
        frames.append(clock.frame_at(true_s) - frame)
    settled = np.array(frames[200:])
    assert np.ptp(settled) < 0.0015 * RATE
    assert np.count_nonzero(np.abs(np.diff(settled)) > 1) <= 13


def test_what_the_card_plays_is_what_the_mixer_makes(pulse):
    pulse.start()
    audio = AudioOut("null")
    assert audio.wait(30) and audio.problems == ()
    mixer = Mixer()
    mixer.strike(Piece.KICK, 100, 0)
    mixer.strike(Piece.CROSS_STICK, 90, 1237)
    expected = mixer.mix(4000)

    def exact():  # a busy machine can starve the card, so it has more than one try
        start, now_s = len(pulse.recorded()), time.perf_counter()
        audio.play(Piece.KICK, 100, now_s + 0.1)
        audio.play(Piece.CROSS_STICK, 90, now_s + 0.1 + 1237 / RATE)
        wait_for(lambda: len(pulse.recorded()) > start + 0.7 * RATE)
        tape = pulse.recorded()[start:]
        first = np.argmax(np.abs(tape[:, 0]) > 0.1) - np.argmax(np.abs(expected[:, 0]) > 0.1)
        take = tape[max(first, 0) :][:4000]
        return take.shape == expected.shape and np.allclose(take, expected, atol=1e-4)

    wait_for(exact, "an exact recording")
    audio.close()


def test_no_card_is_a_status_and_the_sound_comes_back(pulse, capfd):
    audio = AudioOut()
    assert not audio.wait(30)
    assert (audio.problems, output_names(), capfd.readouterr()) == ((NO_AUDIO,), [], ("", ""))
    for _ in range(2):
        pulse.start()
        sounds(audio, pulse)
        wait_for(lambda: not audio.problems)
        pulse.stop()
        wait_for(lambda: audio.problems == (NO_AUDIO,))
    audio.configure("off", "/no/such/kit")
    audio.wait(30)
    assert [problem[:18] for problem in audio.problems] == ["There is no folder"]
    audio.close()


def test_a_speaker_plays_a_finished_sound_as_it_is_even_with_the_kit_off(pulse):
    wave = np.random.default_rng(0).uniform(0.1, 0.5, (RATE // 20, 2)).astype(np.float32)

    def played_whole():  # a busy machine may drop a block, so it is played until it comes through
        start, playing = len(pulse.recorded()), speaker.play(wave, "off")
        wait_for(lambda: playing.progress == 1, "the end")
        wait_for(lambda: len(pulse.recorded()) > start + RATE // 2, "the recording")
        return wave.tobytes() in pulse.recorded().tobytes()

    pulse.start()
    with closing(Speaker()) as speaker:
        with pytest.raises(LivegrooveError, match="no audio device"):
            speaker.play(wave, "unplugged")
        wait_for(played_whole, "the sound")
