import pytest

from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.scores.grids import grid_tables, lost_by_events
from tests.support.grooves import read_all, read_split


def snares(beats):
    return Groove(Hits.of((beat, Piece.SNARE, 80) for beat in beats), (Bar(),) * 2)


def test_finer_grids_lose_less_of_a_roll():
    roll = snares([0.9, 0.95, 1, 1.001, 1.1])
    tables = grid_tables([roll], [roll])
    assert tables.capacities == (1, 5, 1, 1, 1, 1, 1, 1, 1)
    assert [loss.skipped for loss in tables.losses] == [4, 2, 1, 1, 0, 0]
    assert "| Fixed 32 | 64 x 9 x 3 | 2 | 40.00% |" in tables.markdown()


def test_an_event_list_ends_at_300_tokens():
    assert lost_by_events(snares(i / 16 for i in range(120))) == 20


def test_the_losses_are_within_a_tenth_of_a_point_of_the_papers(groove_dataset):
    everything = [each.groove for each in read_all(groove_dataset)]
    training = [each.groove for each in read_split(groove_dataset, "train")]
    losses = grid_tables(everything, training).losses
    percent = [100 * loss.share for loss in losses]
    assert percent == pytest.approx([6.94, 2.85, 0.92, 0.10, 0, 0], abs=0.1)
    assert losses[-1].skipped == 0
