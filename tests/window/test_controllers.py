import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtWidgets import QMenu

from livegroove.files.maps import named_map
from livegroove.files.settings import load_settings
from livegroove.rhythm.drums import Piece
from tests.support.window import running_engine

pytest_plugins = ["tests.support.jack"]


@pytest.fixture
def engine(jack, tmp_path):
    """Started after the JACK server, so that it knows the server's name."""
    with running_engine(tmp_path / "home") as running:
        yield running


def test_a_port_appears_is_chosen_and_teaches_a_knob_and_a_pad(jack, player):
    player.press("Ctrl+,")
    setup = player.window.setup
    peer, inputs = jack.peer("pads"), setup.choosers["midi_in"]
    player.until(lambda: inputs.findText(peer.source) >= 0)
    player.choose(inputs, peer.source)
    player.until(lambda: any(peer.source in line.text for line in player.link.snapshot.status))

    player.click(setup.pad_learn.buttons[Piece.SNARE])
    peer.send(0x99, 100, 90)
    player.until(lambda: setup.choosers["kit_in"].currentText() == "my-gm")
    assert named_map(load_settings().kit_in).piece(100) == Piece.SNARE
    assert setup.pad_learn.buttons[Piece.SNARE].text() == "Snare  100"

    player.press("Esc")
    knob = player.window.deck.knobs["density"]

    def right_click(start):
        knob.customContextMenuRequested.emit(QPoint(5, 5))
        menu = knob.findChildren(QMenu)[-1]
        next(action for action in menu.actions() if action.text().startswith(start)).trigger()
        menu.close()

    right_click("MIDI learn")
    player.until(lambda: "Move a knob" in player.message)
    peer.send(0xB0, 21, 64)
    player.until(lambda: "set/density" in player.link.snapshot.bindings)
    peer.send(0xB0, 21, 127)
    player.until(lambda: knob.amount == 1)
    right_click("Forget")
    player.until(lambda: not player.link.snapshot.bindings)

    peer.close()
    player.until(lambda: "unplugged" in inputs.currentText())
    player.until(lambda: player.window.status.message.reading.level == "bad")
