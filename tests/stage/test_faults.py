"""Each fault is injected into a running engine. The music goes on, and the status says why."""

import socket
import threading
import time

import pytest

from livegroove.files.folders import settings_folder
from livegroove.live.listener import MOST_ON_A_STEP
from tests.support.jack import wait_for
from tests.support.osc_nonsense import NONSENSE

pytest_plugins = ["tests.support.jack", "tests.support.serving"]


def started(rig, controls=None, **settings):
    engine = rig.engine(controls, **settings)
    engine.inputs.do("play")
    return engine


def notes_reach(peer):
    before = len(peer.heard())
    wait_for(lambda: sum(m[0] == 0x99 for _, m in peer.heard()[before:]) >= 4, "MIDI notes")


def stop_leaves_nothing_held(engine, peer):
    engine.inputs.do("panic")
    wait_for(lambda: any(m[:2] == b"\xb9\x7b" for _, m in peer.heard()), "all notes off")
    wait_for(lambda: not peer.held(), "every note to end")


@pytest.mark.parametrize(
    ("fault", "words"), [("stall", "running late"), ("raise", "out of memory")]
)
def test_the_model_stalls_or_raises(rig, fault, words):
    engine, mended = started(rig), threading.Event()
    jam, verbs = engine.band.own, engine.band.verbs

    def inpaint(*arguments, **options):
        if fault == "stall":
            mended.wait(60)
        elif not mended.is_set():
            raise RuntimeError("out of memory")
        return verbs.inpaint(*arguments, **options)

    engine.band.verbs = verbs._replace(inpaint=inpaint)
    assert "repeating" in rig.problem(words).text
    wait_for(lambda: engine.snapshot().timing.repeated_beats > 1, "a repeat")
    assert rig.client.wait_for_hits()
    mended.set()
    old = {(hit.pitch, round(hit.beat % 4, 3)) for hit in rig.client.hits}
    wait_for(lambda: {(h.pitch, round(h.beat % 4, 3)) for h in rig.client.hits[-4:]} - old, "news")
    assert jam.playing


def test_a_port_vanishes_and_returns(jack, rig):
    synth = jack.peer("synth")
    engine = started(rig, midi_out="synth-in")
    notes_reach(synth)
    synth.close()
    rig.problem("synth-in")
    assert rig.client.wait_for_hits()
    notes_reach(synth := jack.peer("synth"))
    stop_leaves_nothing_held(engine, synth)


def test_the_jack_server_dies_and_comes_back(jack, rig):
    notes = jack.peer("synth")
    engine = started(rig, {"send_clock": True}, midi_out="synth")
    notes_reach(notes)
    jack.kill()
    wait_for(lambda: any(s.topic == "midi" and not s.ok for s in engine.status()), "the status")
    assert rig.client.wait_for_hits()
    jack.start()
    notes_reach(synth := jack.peer("synth2"))
    stop_leaves_nothing_held(engine, synth)


def test_there_is_no_such_audio_device_or_midi_port(rig):
    engine = started(rig, audio="no such card", midi_in="no such kit")
    rig.problem("no such card")
    wait_for(lambda: any(s.topic == "midi" and not s.ok for s in engine.status()), "the status")
    assert rig.client.wait_for_hits()


def test_the_osc_port_is_taken_and_then_freed(rig):
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind(("127.0.0.1", 0))
        port = squatter.getsockname()[1]
        engine = started(rig, osc_port=port)
        rig.problem(f"127.0.0.1:{port}")
        assert rig.client.wait_for_hits()
    wait_for(lambda: engine.osc_address == ("127.0.0.1", port), "the port")
    rig.client.port = port
    rig.client.send("do/stop")
    wait_for(lambda: not engine.band.own.playing, "the stop")


@pytest.mark.parametrize("by", ["midi", "osc"])
def test_the_output_is_echoed_to_the_input(request, by):
    jack = request.getfixturevalue("jack") if by == "midi" else None
    rig = request.getfixturevalue("rig")
    if jack:
        engine = rig.engine(midi_in="virtual", midi_out="virtual")
        jack.connect("livegroove-out:livegroove", "livegroove-in:livegroove")
    else:
        engine, rig.client.echoes = rig.engine(), True
    engine.inputs.do("play")
    rig.problem("coming back")
    # A busy machine delays some echoes past the guard's window.
    wait_for(lambda: 4 * len(engine.band.own.tape().heard) + 16 < len(rig.client.hits), "quiet")


def test_a_flood_of_notes(rig):
    engine = started(rig, {"mode": "drumify"})
    for note in range(5000):
        rig.client.send("note", note % 128, 100)
    rig.problem("More notes")
    assert rig.client.wait_for_hits()
    steps = 4 * engine.band.own.timeline.beat_at(time.perf_counter()) + 2
    assert len(engine.band.own.tape().heard) <= min(MOST_ON_A_STEP * steps, 4000)


def test_nonsense_over_osc(rig):
    engine = started(rig)
    before = engine.band.own.controls
    for packet in NONSENSE:
        rig.client.send_bytes(packet)
    rig.client.send("note", 38, 99)
    wait_for(lambda: engine.snapshot().last_note, "the note after it")
    assert len(engine.band.own.tape().heard) <= 1
    assert engine.band.own.controls == before
    assert rig.problem("Ignored").topic == "osc-message"
    assert rig.client.wait_for_hits()


def test_the_settings_are_damaged_or_name_what_is_gone(rig):
    settings_folder().mkdir()
    (settings_folder() / "controls.toml").write_bytes(b"\x00[[[ tempo")
    (settings_folder() / "settings.toml").write_text(
        'version = 1\nmodel = "gone.groove"\nkit_out = "gone"\n'
    )
    started(rig)
    for words in ("controls.toml is damaged", "no model at", "'gone'"):
        rig.problem(words)
    assert rig.client.wait_for_hits()
