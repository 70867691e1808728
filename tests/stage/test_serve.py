"""The main job, through the real commands, sockets and JACK ports."""

import csv
import json
import random
import re
import shutil
import subprocess
import sys
import time
from itertools import groupby, pairwise
from statistics import median

import pytest

from livegroove.files.grooves import read_groove
from livegroove.live.desk import START_S
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import GENERAL_MIDI
from tests.support.jack import wait_for
from tests.support.rehearsal import ROCK

pytest_plugins = ["tests.support.jack", "tests.support.serving"]

BPM = 180
BARS = 24  # at most: playing stops once enough has come back, however busy the machine is


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def livegroove(*arguments):
    command = [sys.executable, "-m", "livegroove", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.fixture(params=["made here", "dataset"])
def performance(request):
    if request.param == "made here":
        chance = random.Random(1)
        return Hits.of(
            (4 * bar + beat + chance.uniform(0, 0.03), piece, chance.randint(60, 110))
            for bar in range(BARS)
            for beat, piece in ROCK
        ).in_order()
    folder = request.getfixturevalue("groove_dataset")
    with (folder / "info.csv").open() as info:
        row = next(
            row
            for row in csv.DictReader(info)
            if (row["split"], row["time_signature"], row["style"]) == ("train", "4-4", "rock")
            and float(row["duration"]) * int(row["bpm"]) > 240 * (BARS + 4)
        )
    return read_groove(folder / row["midi_filename"], "roland").excerpt(4, 4 + BARS).hits.in_order()


def cells(hits, bar):
    hits = hits.between(4 * bar, 4 * bar + 4)
    return set(zip((hits.step - 16 * bar).tolist(), hits.drum.tolist(), strict=True))


def likeness(a, b):
    return 2 * len(a & b) / max(len(a) + len(b), 1)


def jam_with(client, performance, strike):
    """Play until two bars have come back a bar later, then check their feel and their time."""

    def returned():
        return Hits.of((h.beat, GENERAL_MIDI.piece(h.pitch), h.velocity) for h in client.hits[:])

    client.send("do/play")
    start_s = time.perf_counter() + START_S
    for bar, hits in groupby(performance, key=lambda hit: int((hit.beat + 0.125) // 4)):
        for beat, piece, velocity in hits:
            time.sleep(max(0, start_s + beat * 60 / BPM - time.perf_counter()))
            strike(GENERAL_MIDI.note(piece), velocity)
        back = returned()
        if sum(likeness(cells(performance, n), cells(back, n + 1)) > 0.8 for n in range(bar)) >= 2:
            break
    else:
        pytest.fail("the performance did not come back")
    assert len(set(back.velocity.tolist())) > 5
    assert len({round(beat % 0.25, 4) for beat in back.beat.tolist()}) > len(back) / 2
    assert median(abs(h.time_s - start_s - h.beat * 60 / BPM) for h in client.hits) < 0.1


def test_a_performance_sent_by_udp_comes_back_humanized_and_in_time(rig, performance):
    rig.serve("--mode", "humanize")
    rig.client.send("set/tempo", BPM)
    jam_with(
        rig.client, performance, lambda pitch, hard: rig.client.send("note", pitch, hard + 0.0)
    )


def test_a_performance_through_jack_comes_back_humanized_and_no_note_hangs(jack, rig, performance):
    kit = jack.peer("kit")
    options = "--mode", "humanize", "--bpm", BPM, "--midi-in", "kit-out", "--midi-out", "kit-in"
    process = rig.serve(*options)
    jam_with(rig.client, performance, lambda pitch, velocity: kit.send(0x99, pitch, velocity))
    rig.client.wait_for_hits(1)
    process.terminate()
    assert process.wait(30) == 0
    wait_for(lambda: not kit.held(), "every note to end")
    notes = [(time_s, *message[1:]) for time_s, message in kit.heard() if message[0] == 0x99]
    # The dummy driver loses a period now and then on a busy machine.
    timely = [
        any(note[1:] == hit[:2] and abs(note[0] - hit.time_s) < 0.15 for note in notes)
        for hit in rig.client.hits
    ]
    assert sum(timely) > 0.7 * len(timely)


def test_oscsend_and_pure_data_drive_it(rig, tmp_path):
    need("oscsend", "pd")
    engine = rig.engine()
    port, jam = rig.client.port, engine.band.own
    for message in ("set/tempo i 251", "set/density f 0.75", "set/style s Funk", "do/play"):
        subprocess.run(f"oscsend 127.0.0.1 {port} /livegroove/{message}".split(), check=True)
    assert rig.client.wait_for_hits()
    assert [jam.controls[name] for name in ("tempo", "density", "style")] == [251, 0.75, "funk"]

    (tmp_path / "pad.pd").write_text(
        "#N canvas 0 0 400 300 10;\n#X obj 0 0 loadbang;\n#X obj 0 0 t b b;\n"
        f"#X msg 0 0 connect 127.0.0.1 {port};\n"
        "#X msg 0 0 set livegroove note \\, 38 101 \\, set livegroove do stop \\, bang;\n"
        "#X obj 0 0 oscformat;\n#X obj 0 0 netsend -u -b;\n"
        "#X connect 0 0 1 0;\n#X connect 1 1 2 0;\n#X connect 1 0 3 0;\n"
        "#X connect 2 0 5 0;\n#X connect 3 0 4 0;\n#X connect 4 0 5 0;\n"
    )
    command = ["pd", "-nogui", "-noaudio", "-nomidi", "-nrt", "-noprefs"]
    with subprocess.Popen([*command, tmp_path / "pad.pd"], stderr=subprocess.DEVNULL) as pd:
        try:
            wait_for(lambda: not jam.playing, "Pure Data's stop")
        finally:
            pd.kill()
    assert engine.snapshot().last_note[:2] == (38, 101)


def test_jack_midi_dump_and_fluidsynth_receive_it(jack, rig, tmp_path):
    need("jack_midi_dump", "fluidsynth", "stdbuf")
    logs = {"midi-monitor:input": tmp_path / "dump", "fluidsynth-midi:midi_00": tmp_path / "fluid"}
    commands = "jack_midi_dump", "fluidsynth -a jack -m jack -d -o synth.default-soundfont="
    for command, log in zip(commands, logs.values(), strict=True):
        with log.open("wb") as file:
            command = ["stdbuf", "-oL", *command.split()]
            jack.run(command, stdout=file, stdin=subprocess.PIPE)
    # FluidSynth is two clients, like a Peer, so jack_lsp waits until it has started.
    wait_for(lambda: "help" in (tmp_path / "fluid").read_text(), "fluidsynth's prompt")
    engine = rig.engine(midi_out="virtual")
    for sink in logs:
        wait_for(lambda sink=sink: sink in jack.ports(), sink)
        jack.connect("livegroove-out:livegroove", sink)
    engine.inputs.do("play")
    dump, fluid = logs.values()

    def received(log, pattern, base):
        notes = {(int(p, base), int(v, base)) for p, v in re.findall(pattern, log.read_text())}
        return len(notes & {hit[:2] for hit in rig.client.hits[:]}) >= 8

    wait_for(lambda: received(dump, r": 99 (\w\w) (\w\w)", 16), "jack_midi_dump")
    wait_for(lambda: received(fluid, r"event_post_noteon 9 (\d+) (\d+)", 10), "fluidsynth")


def test_it_follows_jack_midi_clock(jack, rig):
    need("jack_midi_clock", "jack_transport")
    jack.run(["jack_midi_clock", "-b", "200", "-B"])
    wait_for(lambda: "jack_midi_clock:mclk_out" in jack.ports(), "jack_midi_clock")
    engine = rig.engine({"clock": "midi", "tempo": 90.0}, control_in="mclk_out")
    jam = engine.band.own

    def transport(command):
        subprocess.run(["jack_transport"], input=command, stdout=subprocess.DEVNULL, timeout=30)

    transport(b"play\n")
    assert rig.client.wait_for_hits()[0].beat < 2
    wait_for(lambda: abs(jam.timeline.bpm - 200) < 4, "the tempo")
    transport(b"stop\n")
    wait_for(lambda: not jam.playing, "the stop")


def test_it_sends_midi_clock_between_a_start_and_a_stop(jack, rig):
    follower = jack.peer("follower")
    engine = rig.engine({"send_clock": True, "tempo": 150.0}, midi_out="follower-in")

    def clock():
        return [(time_s, message[0]) for time_s, message in follower.heard() if message[0] > 0xF0]

    engine.inputs.do("play")
    wait_for(lambda: len(clock()) > 73, "three beats of clock")
    engine.inputs.do("stop")
    wait_for(lambda: clock()[-1][1] == 0xFC, "the stop")
    assert [kind for kind, _ in groupby(kind for _, kind in clock())] == [0xFA, 0xF8, 0xFC]
    beats_s = [b[0] - a[0] for a, b in pairwise(clock()[1:-1:24])]
    assert median(beats_s) == pytest.approx(0.4, abs=0.1)


def test_demo_shows_the_grid_and_saves_both_parts(rig, tmp_path):
    done = livegroove("demo", "--bpm", 300, "--audio", "off", "-o", tmp_path / "jam.mid")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("closed hat |") >= 2
    player = read_groove(tmp_path / "jam.mid", track="Player")
    drummer = read_groove(tmp_path / "jam.mid", track="Drummer")
    assert len(drummer.bars) == 8
    assert any(cells(drummer.hits, bar) == cells(player.hits, 0) for bar in (1, 2, 3))
    assert len(drummer.hits.between(16, 32)) >= 8


def test_demo_prints_only_json_when_asked(rig):
    said = json.loads(livegroove("demo", "--bpm", 300, "--audio", "off", "--json").stdout)
    assert (said["output"], said["remarks"]) == (None, [])
    assert said["notes"] >= 8


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--mode humanise", "did you mean 'humanize'"),
        ("--set swing=9", "it takes 0 to 1"),
        ("--osc-out nine", "127.0.0.1:9001"),
        ("--model missing.groove", "no model"),
    ],
)
def test_a_bad_option_is_one_line(rig, options, words):
    done = livegroove("serve", "--osc-port", 0, "--audio", "off", *options.split())
    assert done.returncode == 1
    assert words in done.stderr and done.stderr.count("\n") == 1
