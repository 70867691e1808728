"""What the engine wires together: controllers, maps, presets, the tape and Link."""

import shutil
import subprocess
import sys
import time
from importlib.util import find_spec

import mido
import pytest

from livegroove.files.folders import settings_folder
from livegroove.files.presets import save_preset
from livegroove.files.settings import update_settings
from livegroove.rhythm.drums import Piece
from tests.ports.test_audio import pulse  # noqa: F401
from tests.ports.test_link import ISOLATED
from tests.support.jack import wait_for

pytest_plugins = ["tests.support.serving"]


def midi(engine, *message):
    engine.inputs.on_midi(bytes(message), time.perf_counter())


def heard(engine):
    return [(stroke.piece, stroke.velocity) for stroke in engine.band.own.tape().heard]


def test_a_learnt_pad_and_knob_work_controls_and_are_not_heard_as_music(rig):
    engine = rig.engine()
    for target, message in [("do/play_stop", (0x99, 36, 90)), ("set/swing", (0xB0, 7, 3))]:
        engine.inputs.learner.learn(target)
        midi(engine, *message)
    assert not engine.band.own.playing
    for message in [(0x89, 36, 0), (0x99, 36, 90), (0xB0, 7, 127), (0x99, 38, 91)]:
        midi(engine, *message)
    assert engine.band.own.playing and engine.band.own.controls["swing"] == 1
    assert heard(engine) == [(Piece.SNARE, 91)]


def test_the_maps_and_the_hi_hat_pedal_apply_and_a_reload_changes_them(rig):
    update_settings(kit_in="yamaha-dtxplorer")
    engine = rig.engine({"mode": "humanize"})
    engine.inputs.do("play")
    for message in [(0x99, 33, 81), (0xB9, 4, 120), (0x99, 46, 82), (0xB9, 4, 0), (0x99, 46, 83)]:
        midi(engine, *message)
    assert heard(engine) == [(Piece.KICK, 81), (Piece.CLOSED_HAT, 82), (Piece.OPEN_HAT, 83)]
    assert {hit.pitch for hit in rig.client.wait_for_hits(3)} == {36, 42, 46}
    update_settings(kit_out="addictive-drums")
    engine.reload()
    wait_for(lambda: {hit.pitch for hit in rig.client.hits[-3:]} & {49, 51}, "the new map")


@pytest.mark.parametrize(("mode", "sounded"), [("accompany", 1), ("drumify", 0), ("generate", 0)])
def test_the_players_drums_sound_on_the_kit_but_a_keyboards_notes_do_not(rig, mode, sounded):
    engine, played = rig.engine({"mode": mode}), []
    engine.outputs.audio.play = lambda *hit: played.append(hit)
    midi(engine, 0x90, 36, 100)
    assert len(played) == sounded


@pytest.mark.parametrize("mode", ["generate", "humanize"])
def test_the_drums_and_the_click_reach_a_sound_card_and_only_drums_reach_osc(pulse, rig, mode):  # noqa: F811
    pulse.start()
    engine = rig.engine({"mode": mode}, audio="")
    start = len(pulse.recorded())
    engine.inputs.do("play")
    wait_for(lambda: abs(pulse.recorded()[start:]).max(initial=0) > 0.05, "a sound")
    assert rig.client.wait_for_hits(1) if mode == "generate" else not rig.client.hits


def test_presets_are_recalled_by_number_and_stepped_through(rig):
    for name, bpm in [("Opener", 91.0), ("Ballad", 62.0)]:
        save_preset(name, {"tempo": bpm})
    engine = rig.engine()
    for message, bpm in [(("do/preset", 2), 62), (("do/previous_preset",), 91)]:
        rig.client.send(*message)
        wait_for(lambda bpm=bpm: engine.band.own.controls["tempo"] == bpm, "the preset")
    rig.client.send("do/preset", 3)
    rig.problem("no preset 3")
    assert engine.snapshot().preset == 1


def test_keep_that_saves_both_parts_and_never_overwrites(rig):
    rig.engine({"mode": "drumify"})
    rig.client.send("do/keep")
    rig.problem("nothing to keep")
    rig.client.send("do/play")
    rig.client.send("note", 48, 77)
    sent = rig.client.wait_for_hits(4)
    rig.client.send("do/keep")
    rig.client.send("do/keep")
    folder = settings_folder() / "kept"
    wait_for(lambda: len(list(folder.glob("*.mid"))) == 2, "two files")
    drums, keys = (
        [(m.note, m.velocity) for m in track if m.type == "note_on"]
        for track in mido.MidiFile(next(folder.glob("*.mid"))).tracks
    )
    assert keys == [(48, 77)]
    assert set(drums) & {hit[:2] for hit in sent}


def test_a_missing_midi_clock_is_named(rig):
    rig.engine({"clock": "midi"})
    rig.problem("No MIDI clock")


LINK_SESSION = """
import asyncio, socket, time, aalink
from livegroove.stage.engine import Engine
from tests.support.jack import wait_for

assert [name for _, name in socket.if_nameindex()] == ["lo"]
other = aalink.Link(200, asyncio.new_event_loop())
other.quantum, other.start_stop_sync_enabled, other.enabled = 4, True, True
time.sleep(1)  # the older session's tempo wins

def in_phase():
    apart = (jam.song_timeline(time.perf_counter()).beat - other.beat) % 4
    return min(apart, 4 - apart) < 0.02

ports = {"midi_in": "", "midi_out": "", "audio": "off", "osc_port": 0}
with Engine(ports, {"clock": "link"}, hosts_devices=False) as engine:
    engine.start()
    jam = engine.band.own
    wait_for(lambda: round(jam.timeline.bpm) == 200, "the session's tempo")
    other.playing = True
    wait_for(lambda: len(jam.tape().played) > 3 and in_phase(), "hits in phase")
    engine.inputs.set("tempo", 150)
    wait_for(lambda: round(other.tempo) == 150 and in_phase(), "our tempo")
    engine.inputs.do("stop")
    wait_for(lambda: not other.playing, "our stop")
other.enabled = False
print("in step")
"""


def test_it_plays_in_phase_with_a_link_peer_in_a_network_of_its_own(rig, pytestconfig):
    if not find_spec("aalink"):
        pytest.skip("aalink is not installed")
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    command = [*ISOLATED, sys.executable, "-c", LINK_SESSION]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=120, cwd=pytestconfig.rootpath
    )
    assert (done.stdout, done.returncode) == ("in step\n", 0), done.stderr
