import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from livegroove.live.midi_clock import MidiClock
from livegroove.ports import midi_names
from livegroove.ports.midi import DRIVER_DOWN, MidiPorts, list_ports
from livegroove.ports.midi_names import find_port
from tests.support.jack import wait_for

pytest_plugins = ["tests.support.jack"]

KICK, KICK_OFF = bytes([0x99, 36, 100]), bytes([0x89, 36, 0])


def arrives(ports, peer, message=KICK):
    """Send until it is heard, since a new JACK connection takes a cycle or two."""
    before = len(peer.heard())

    def heard():
        ports.send(message)
        return message in [sent for _, sent in peer.heard()[before:]]

    return wait_for(heard, "a note to arrive")


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("td-17", "TD-17:TD-17 MIDI 1 24:0"),
        (" TD-17:TD-17 MIDI 1 20:0 ", "TD-17:TD-17 MIDI 1 24:0"),  # plugged in again
        ("synth:in", "synth:in"),
        ("livegroove", None),
        ("nitro", None),
    ],
)
def test_a_port_is_found_by_its_name_or_a_part_of_it(wanted, found):
    ports = ["livegroove-out:livegroove", "TD-17:TD-17 MIDI 1 24:0", "big synth:in", "synth:in"]
    assert find_port(wanted, ports) == found


def test_windows_ports_are_named_without_their_places_in_the_list():
    listed = ["Wavetable Synth 0", "loopMIDI Port 1", "loopMIDI Port 1 2", "TD-17 3", "TD-17 4"]
    ports = midi_names.without_places(listed)
    assert ports == ["Wavetable Synth", "loopMIDI Port", "loopMIDI Port 1", "TD-17", "TD-17 #2"]
    assert [find_port(name, ports) for name in ports] == ports
    assert find_port("loopMIDI Port 1", ports[:2]) is None


@pytest.mark.skipif(
    sys.platform != "linux" or os.access("/dev/snd/seq", os.R_OK), reason="has MIDI"
)
def test_no_midi_system_is_quiet_until_a_port_is_asked_for(monkeypatch, capfd):
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "absent")
    with MidiPorts(inputs=["virtual"], output="virtual") as ports:
        assert (ports.wait(30).systems, ports.status.problems) == ((), ())
        ports.send(KICK)
        ports.connect([], "TD-17")
        assert "no MIDI system" in ports.wait(30).problems[0]
    assert capfd.readouterr() == ("", "")


def test_notes_and_clock_come_in_stamped_and_notes_go_out_in_order(jack):
    peer, heard = jack.peer("Synth"), []
    assert peer.sink in list_ports().outputs
    with MidiPorts(lambda *event: heard.append(event), ["synth-OUT"], "synth-in") as ports:
        status = ports.wait(30)
        assert (status.hearing, status.playing) == ((peer.source,), (peer.sink,))
        arrives(ports, peer, KICK_OFF)
        sent_s = time.perf_counter()
        for message in ([0xF8], [0xFE], [0xF0, 1, 0xF7], [0x90, 38], [0xF2, 4, 0], KICK):
            peer.send(*message)
        wait_for(lambda: len(heard) == 3)
        assert [message for message, _ in heard] == [b"\xf8", b"\xf2\x04\x00", KICK]
        assert sent_s < heard[0][1] <= heard[2][1] < time.perf_counter()

        notes = [bytes([0x99, pitch, 90]) for pitch in range(40, 100)]
        for note in notes:
            ports.send(note)
        wait_for(lambda: [message for _, message in peer.heard()[-60:]] == notes)
    wait_for(lambda: not peer.held(), "closing to release the notes")


def test_other_programs_connect_to_the_virtual_ports(jack):
    peer, heard = jack.peer("daw"), []
    with MidiPorts(lambda message, _: heard.append(message), ["virtual"], "virtual") as ports:
        ports.wait(30)
        jack.connect("livegroove-out:livegroove", peer.sink)
        jack.connect(peer.source, "livegroove-in:livegroove")
        arrives(ports, peer)
        peer.send(*KICK)
        wait_for(lambda: heard == [KICK])
        other = jack.peer("synth")
        ports.connect(["virtual"], "synth")
        arrives(ports, other)
        wait_for(lambda: not peer.held(), "the old output's note to end")


def test_a_port_that_vanishes_is_named_and_reconnected(jack):
    heard = []
    with MidiPorts(lambda message, _: heard.append(message), ["kit-out"], "kit-in") as ports:
        assert "'kit-out' is not there" in ports.wait(30).problems[0]
        for _ in range(2):
            peer = jack.peer("kit")
            arrives(ports, peer)
            heard.clear()
            wait_for(lambda: peer.send(0xF8) or heard)  # noqa: B023
            assert wait_for(lambda: not ports.status.problems)
            peer.close()
            wait_for(lambda: len(ports.status.problems) == 2)


def test_a_dead_jack_server_neither_blocks_nor_crashes_and_ports_return(jack):
    with MidiPorts(output="synth-in") as ports:
        arrives(ports, jack.peer("synth"))
        jack.kill()
        wait_for(lambda: ports.status.problems, "the status to name the cause")
        for _ in range(30_000):  # RtMidi hangs after about 2,340
            ports.send(KICK)
        assert "JACK" in ports.status.problems[0]
        jack.start()
        arrives(ports, jack.peer("synth"))


@pytest.mark.parametrize("messages", [0, 5000], ids=["silent", "more than RtMidi holds"])
def test_a_frozen_jack_server_is_outlasted(jack, messages):
    peer = jack.peer("synth")
    with MidiPorts(output="synth-in") as ports:
        arrives(ports, peer)
        with jack.frozen():
            for _ in range(messages):
                ports.send(KICK_OFF)
            wait_for(lambda: ports.status.problems == (DRIVER_DOWN,))
        arrives(ports, peer, bytes([0x99, 38, 1]))


def test_a_crashed_driver_is_replaced_and_its_notes_end(jack):
    peer = jack.peer("synth")
    with MidiPorts(output="synth-in") as ports:
        arrives(ports, peer)
        ports._process.send_signal(signal.SIGSTOP)
        for _ in range(30_000):  # more than a pipe holds
            ports.send(KICK)
        ports._process.kill()
        wait_for(lambda: ports.status.problems == (DRIVER_DOWN,))
        wait_for(lambda: not peer.held() and not ports.status.problems)


def test_a_killed_engine_leaves_no_note_hanging_and_no_process(jack):
    peer = jack.peer("synth")
    script = (
        "import time; from livegroove.ports.midi import MidiPorts\n"
        "ports = MidiPorts(output='synth-in')\n"
        "while True: ports.send([0x99, 49, 100]); time.sleep(0.05)"
    )
    engine = jack.run([sys.executable, "-c", script], stdin=subprocess.DEVNULL)
    wait_for(peer.held)
    engine.kill()
    wait_for(lambda: not peer.held())
    wait_for(lambda: not any("livegroove" in port for port in jack.ports()))


def test_another_programs_clock_is_followed(jack):
    if not shutil.which("jack_midi_clock"):
        pytest.skip("jack_midi_clock is not installed (Debian: jack-midi-clock)")
    clock = MidiClock()
    jack.run(["jack_midi_clock", "-b", "90", "-B"])
    with MidiPorts(clock.hear, ["jack_midi_clock"]) as ports:
        wait_for(lambda: ports.status.hearing)
        subprocess.run(["jack_transport"], input=b"play\n", capture_output=True, timeout=30)
        wait_for(lambda: clock.timeline.beat > 2 and abs(clock.timeline.bpm - 90) < 5)
        assert clock.timeline.running
        subprocess.run(["jack_transport"], input=b"stop\n", capture_output=True, timeout=30)
        wait_for(lambda: not clock.timeline.running)
