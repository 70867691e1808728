"""The status line, the panel, and what each end does with packets that it should not obey."""

import random
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_message_builder import OscMessageBuilder

from livegroove.errors import LivegrooveError
from livegroove.maxforlive.patch import FIRST_PORT, PORTS, TOKENS, WORDS
from livegroove.ports.device_protocol import ADDRESS, HOST, PARAMETERS, Packet
from livegroove.stage import device as host
from tests.support.max_runtime import Device


def send(port, address, *arguments):
    message = OscMessageBuilder(address)
    for argument in arguments:
        message.add_arg(argument)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(message.build().dgram, (HOST, port))


def test_a_device_whose_port_is_taken_says_so_and_finds_another(rig):
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        for seed in range(100):
            chance = random.Random(seed)
            chance.randrange(TOKENS)
            try:
                squatter.bind((HOST, FIRST_PORT + chance.randrange(PORTS)))
                break
            except OSError:
                continue
        device = Device(rig.live, seed=seed)
        rig.run_until(lambda: "port is taken" in device.status)
        assert rig.jams == []
        rig.run_until(lambda: device.status == "Connected")


def test_both_ends_say_when_versions_differ(rig, monkeypatch):
    monkeypatch.setattr(host, "VERSION", host.VERSION + 1)
    device = Device(rig.live)
    rig.run(2000)
    assert device.status.startswith("Versions differ") and rig.jams == []
    assert any("another version" in line.text and not line.ok for line in rig.band.status)


def test_a_second_app_is_told_that_the_port_is_taken(rig):
    with pytest.raises(LivegrooveError, match=f"port {rig.app.port} is taken"):
        host.Devices(rig.band, rig.app.port)


def test_the_set_rules_at_first_and_then_either_side_moves_the_other(rig):
    device = rig.add_device(Mode=4, Style=10, Swing=33.3, Hold=1, Adventure=150)
    [jam] = rig.jams
    names = ("mode", "style", "swing", "hold", "temperature")
    assert [jam.controls[name] for name in names] == [
        "trade",
        "jazz",
        pytest.approx(0.333),
        True,
        1.5,
    ]

    device.turn("Density", 12.5)
    jam.set("style", "funk", rig.now_s)
    jam.set("intensity", 0.123456, rig.now_s)
    device.click("New Groove")
    rig.run(30)
    shown = [device.parameters[name].value for name in ("Style", "Intensity", "Hold")]
    assert shown == [6, pytest.approx(12.35), 0]
    assert (jam.controls["density"], jam.controls["intensity"]) == (0.125, 0.123456)


def test_a_knob_dragged_in_the_window_is_never_pulled_back_by_its_echo(rig):
    device = rig.add_device()
    [jam], chance = rig.jams, random.Random(1)
    device.loses = lambda message, _: message[2] in ("turn", "panel") and chance.random() < 0.3
    for step in range(75, 100):
        jam.set("density", step / 100, rig.now_s)
        rig.run(5)
        assert jam.controls["density"] == step / 100
    rig.run_until(lambda: device.parameters["Density"].value == 99)


def test_the_break_button_rests_for_a_bar(rig):
    device = rig.add_device(Style=17, Density=70)
    rig.live.play()
    rig.run_beats(1)
    device.click("Break")
    rig.run_beats(8)
    assert {round(note.tick / 120) for note in device.notes} & set(range(16, 33)) == {16, 32}


def test_a_new_preset_keeps_the_same_drummer(rig):
    device = rig.add_device()
    jams = rig.jams
    device.box("live.thisdevice").out(0, ["bang"])
    rig.run(600)
    assert rig.jams == jams


def test_nothing_without_the_token_gets_past_udpreceive(rig):
    device = rig.add_device()
    [token] = rig.app.instances
    rig.stop_app()
    got_in = []
    device.box("gate").cords[0][0].receive = lambda inlet, message: got_in.append(message)
    for address, *arguments in (
        (ADDRESS, token, "first"),
        (ADDRESS, "put", 1, 0, 5, 36, 100, 100),
        (ADDRESS, token + 1, "turn", 2, 0),
        (ADDRESS, token),
        (ADDRESS,),
        ("/other", token, "turn", 2, 0),
        ("/livegroove/put", token, 1, 2),
    ):
        send(device.port, address, *arguments)
    device.serve()
    assert got_in == [["first"]]


def test_even_with_the_token_no_word_reaches_an_object_that_would_obey_it(rig):
    """The interpreter fails on any word that reaches a coll, the script, a zl or a parameter."""
    device = rig.add_device()
    [token] = rig.app.instances
    chance = random.Random(1)
    atoms = (0, 1, 2, 3, 0.5, -1, "read", "write", "compile", "set", "send", "port", "x.js")
    for _ in range(3000):
        word = chance.choice((*WORDS, "put", "put", "write", "compile"))
        send(device.port, ADDRESS, token, word, *chance.choices(atoms, k=chance.randrange(6)))
        device.serve()
    rig.run(1000)
    assert device.status == "Connected"


def test_nonsense_sent_to_the_app_changes_no_control(rig):
    device = rig.add_device(Density=20)
    [token], [jam] = rig.app.instances, rig.jams
    controls, panel = jam.controls, len(PARAMETERS)
    for arguments in (
        ("panel", *[float("nan")] * panel),
        ("panel", *[1000] * panel),
        ("panel", *["x"] * panel),
        ("panel", 1, 1),
        ("clock", 1, 1, 0, 0.0, 4, 4, 1, 0),
        ("clock", 1, 1, 0, 120.0, 0, 0, 1, 0),
        ("clock", 1),
        ("note", 500, 100, 0),
        ("press", 99),
        ("press", -1),
        ("part",),
        ("hello", 1),
        (5,),
        (),
    ):
        send(rig.app.port, ADDRESS, token, *arguments)
        rig.run(5)
    assert jam.controls is controls and not jam.playing
    assert (device.status, device.report) == ("Connected", "Clips")


@given(st.binary(max_size=40), st.integers(0, 40))
def test_a_damaged_packet_is_read_or_dropped(noise, kept):
    whole = Packet(7, "note", [36, 100, 0.5]).encode()
    assert Packet.decode(whole) == (7, "note", [36, 100, 0.5])
    assert Packet.decode(whole[:-4]) is None
    damaged = Packet.decode(whole[:kept] + noise)
    assert damaged is None or isinstance(damaged.word, str)
