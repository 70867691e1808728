import socket
from contextlib import suppress

import pytest
from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QFileDialog

from livegroove.ports.device_protocol import HOST, PARAMETERS, VERSION, Packet


@pytest.fixture
def setup(player):
    player.press("Ctrl+,")
    return player.window.setup


def test_a_model_that_will_not_load_is_explained(setup, player, tmp_path):
    (tmp_path / "mine.groove").write_text("no model")
    setup.change("model", str(tmp_path / "mine.groove"))
    assert setup.choosers["model"].currentText() == "mine.groove"
    player.until(lambda: "mine.groove" in setup.report.text())
    player.choose(setup.choosers["model"], "Built-in")
    player.until(lambda: "mine.groove" not in setup.report.text())


def test_the_live_device_is_installed_in_a_chosen_folder(setup, player, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    player.click(setup.install)
    dialog = setup.findChild(QFileDialog)
    dialog.selectFile(str(tmp_path))
    dialog.accept()
    assert (tmp_path / "livegroove.amxd").read_bytes().startswith(b"ampf")


@pytest.fixture
def two_devices(player):
    """As much of two Live devices as keeps them connected: greetings, and a panel at rest."""
    sessions = {11: 0, 22: 0}
    panel = [parameter.to_live(parameter.control.default) for parameter in PARAMETERS]
    with socket.socket(type=socket.SOCK_DGRAM) as live:
        live.bind((HOST, 0))
        live.setblocking(False)

        def send(*packet):
            live.sendto(Packet(*packet).encode(), (HOST, player.room.device_port))

        def greet():
            with suppress(BlockingIOError):
                while packet := Packet.decode(live.recv(65536)):
                    if packet.word == "welcome":
                        sessions[packet.token] = packet.numbers[0]
            for token, session in sessions.items():
                send(token, "hello", [live.getsockname()[1], VERSION, session])
                if token not in player.link.snapshot.devices:
                    send(token, "panel", panel)

        greeting = QTimer(interval=100, timeout=greet)
        greeting.start()
        yield
        greeting.stop()


def test_the_user_picks_which_live_device_is_shown(player, two_devices):
    picker = player.window.status.instance
    player.until(lambda: picker.isVisible() and picker.count() == 3)
    assert "2 devices" in player.window.status.connection.reading.text

    def pick(row):
        picker.activated.emit(row)
        player.until(lambda: player.link.snapshot.shown == picker.choices[row][0])
        assert player.window.top_bar.tempo.isEnabled() == (row == 0)
        return player.window.deck.knobs["density"].amount

    pick(2)
    player.link.set("density", 0.9)
    assert [pick(1), pick(2), pick(0)] == [0.5, 0.9, 0.5]
