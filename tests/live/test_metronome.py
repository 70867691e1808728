import pytest

from livegroove.controls import MODES
from tests.support.rehearsal import ROCK, Rehearsal


@pytest.mark.parametrize("mode", MODES)
def test_only_the_click_sounds_and_the_player_is_heard_as_drums(mode):
    band = Rehearsal(mode=mode, metronome=True, click=False, fills=1).do("play")
    band.play(ROCK, range(4))
    assert not band.hits
    assert [due.stroke.beat for due in band.sent] == list(range(16))
    assert len(band.jam.view(band.now_s).heard) == 4 * len(ROCK)
