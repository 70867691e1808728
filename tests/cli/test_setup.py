import json
import socket
import sys

import pytest
from click.testing import CliRunner

from livegroove.cli.setup import doctor, ports
from livegroove.files.settings import update_settings

pytest_plugins = ["tests.support.jack"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path))
    monkeypatch.setenv("LIVEGROOVE_DEVICE_PORT", "0")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/absent")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    update_settings(osc_port=0, audio="off")
    return tmp_path


def examined():
    result = CliRunner().invoke(doctor, ["--json"])
    findings = json.loads(result.stdout)
    return result.exit_code, [(f["topic"], f["verdict"], f["text"]) for f in findings]


def test_ports_lists_another_programs(jack):
    peer = jack.peer("e-kit")
    assert f"  {peer.source}\n" in CliRunner().invoke(ports).stdout.split("MIDI outputs")[0]
    assert peer.sink in json.loads(CliRunner().invoke(ports, ["--json"]).stdout)["midi_out"]


def test_a_sound_set_up_has_no_fault(jack):
    peer = jack.peer("e-kit")
    update_settings(midi_in="E-KIT")
    status, findings = examined()
    assert status == 0
    assert ("MIDI", "ok", f"'E-KIT' is {peer.source}.") in findings
    assert ("Window", "ok", "Qt starts.") in findings


def test_every_fault_is_named_in_one_run(home, monkeypatch):
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "absent")
    monkeypatch.setenv("QT_QPA_PLATFORM", "nonesuch")
    monkeypatch.setitem(sys.modules, "aalink", None)
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        update_settings(model=home / "gone.groove", kit_in="rolland", midi_out="no such synth")
        update_settings(samples=home / "gone", osc_port=port)
        (home / "controls.toml").write_text("version = 1\n[controls]\nclock = 'link'\ntempo = 1")
        status, findings = examined()
    faults = {topic: text for topic, verdict, text in findings if verdict == "fault"}
    causes = {
        "Model": "gone.groove",
        "Settings": "tempo cannot be 1",
        "Drum maps": "did you mean 'roland'",
        "MIDI": "'no such synth' is not there",
        "Audio": "There is no folder",
        "Window": "nonesuch",
        "Link": "pip install",
    }
    assert status == 1 and faults.keys() == causes.keys()
    assert all(cause in faults[topic] for topic, cause in causes.items())
    assert any(f"{port}, for OSC, is taken" in text for _, _, text in findings)
