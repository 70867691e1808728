import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from livegroove.drummer.model import SHIPPED
from livegroove.errors import LivegrooveError
from livegroove.files.grooves import write_grooves
from livegroove.kit.sounds import RATE
from livegroove.listening import pairs
from livegroove.listening.pairs import Dealer
from livegroove.listening.sound import loudness_lufs, matched_sound
from livegroove.listening.sources import folder_source, joined, model_source, sources_at
from livegroove.listening.survey import Survey, load_survey, save_survey
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from tests.support.listening import beat, samples, velocities


def survey_of(*folders, **how):
    return Survey(joined((), map(folder_source, folders)), seed=1, **how)


def dealt(survey, count):
    dealer = Dealer(survey.sources)
    for _ in range(count):
        pair = dealer.deal(survey)
        assert pair.grooves[0].bars == pair.grooves[1].bars
        yield pair
        survey = survey.answered(pair.answer("a"))


def test_same_names_are_paired_at_the_same_bars_and_the_order_tells_nothing(tmp_path):
    snares = {"x": 40, "y": 80, "z": 120}
    survey = survey_of(*(samples(tmp_path / n, snare, bars=9) for n, snare in snares.items()))
    found = list(dealt(survey, 90))
    for pair in found:
        for name, groove in zip(pair.names, pair.grooves, strict=True):
            assert velocities(groove, Piece.SNARE) == [snares[name]] * 4
            assert velocities(groove, Piece.CLOSED_HAT) == [50 + "abc".index(pair.item)] * 4
        assert velocities(pair.grooves[0], Piece.KICK) == velocities(pair.grooves[1], Piece.KICK)
    assert len({velocities(pair.grooves[0], Piece.KICK)[0] for pair in found}) == 6
    assert set(Counter((frozenset(pair.names), pair.item) for pair in found).values()) == {10}
    assert min(Counter(pair.names for pair in found).values()) >= 8  # of 30, on each side
    assert len({frozenset(pair.names) for pair in found[::3]}) == 3


def test_unrelated_files_are_matched_in_metre_tempo_and_length(tmp_path):
    samples(tmp_path / "x", 40, ["one"], bars=2, bpm=100)
    samples(tmp_path / "y", 80, ["near"], bars=7, bpm=121)
    samples(tmp_path / "y", 90, ["waltz"], bpm=100, meter="3/4")
    (tmp_path / "y" / "broken.mid").write_text("not MIDI")
    for pair in dealt(survey_of(tmp_path / "x", tmp_path / "y"), 6):
        assert [bar.bpm for bar in pair.grooves[0].bars] == pytest.approx([110] * 4, abs=0.01)
        assert sorted(velocities(groove, Piece.SNARE) for groove in pair.grooves) == [
            [40] * 4,
            [80] * 4,
        ]
        kicks = [velocities(groove, Piece.KICK) for groove in pair.grooves]
        assert all(kick[:2] == kick[2:] for kick in kicks)  # if one repeats, both do


def test_silence_and_a_pad_that_general_midi_lacks_do_not_give_real_playing_away(tmp_path):
    played = beat(80, bars=4)
    edges = np.where(
        played.hits.piece == Piece.CLOSED_HAT, Piece.CLOSED_HAT_EDGE, played.hits.piece
    )
    count_in = Groove(Hits.of(), played.bars)
    take = count_in.then(played.with_hits(replace(played.hits, piece=edges)))
    write_grooves(tmp_path / "real" / "take.mid", take, "roland")
    for pair in dealt(survey_of(tmp_path / "real", samples(tmp_path / "x", 40, "a", bars=4)), 4):
        assert [velocities(groove, Piece.CLOSED_HAT) for groove in pair.grooves] == [[50] * 4] * 2


def test_a_model_plays_the_bars_or_the_very_notes_of_the_real_playing(tmp_path):
    real = folder_source(samples(tmp_path / "real", 80, bars=4, bpm=96, meter="3/4"))
    survey = Survey((model_source(""), real), seed=1)
    (own,), (same,) = dealt(survey, 1), dealt(replace(survey, task="feel"), 1)
    assert str(own.grooves[0].bars[0].meter) == "3/4"
    model, drummer = (same.grooves[same.names.index(name)].hits for name in ("Built-in", "real"))
    assert sorted(zip(model.step, model.piece, strict=True)) == sorted(
        zip(drummer.step, drummer.piece, strict=True)
    )
    assert drummer.in_order().beat[1] == pytest.approx(1.03, abs=0.002)
    assert model.in_order() != drummer.in_order()


@pytest.mark.parametrize("task", ["grooves", "feel"])
def test_two_models_are_asked_exactly_the_same(task, tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "TRIES", 2)
    twin = model_source(shutil.copy(SHIPPED, str(tmp_path / "twin.groove")))
    with pytest.raises(LivegrooveError, match=r"Built-in and twin\. They play exactly the same"):
        next(dealt(Survey((model_source(""), twin), task), 1))


def test_both_sides_sound_equally_long_and_loud():
    bars = (Bar(bpm=200),)
    soft = Groove(Hits.of((n / 2, Piece.CLOSED_HAT, 25) for n in range(6)), bars)
    crashing = Groove(Hits.of([(-0.1, Piece.KICK, 127), (3.8, Piece.CRASH, 127)]), bars)
    click = Groove(Hits.of([(0, Piece.CLOSED_HAT, 90)]), bars * 4)  # too peaky to reach the target
    for grooves in ([soft, crashing], [click, crashing]):
        one, other = matched_sound([Groove(groove.hits, grooves[0].bars) for groove in grooves])
        assert one.shape == other.shape and one.dtype == np.float32
        assert loudness_lufs(one) == pytest.approx(loudness_lufs(other), abs=0.01)
        assert max(np.abs(one).max(), np.abs(other).max()) < 1
        assert not (other[0].any() or other[-1].any())


def test_loudness_meets_the_standards_own_example():
    tone = np.sin(2 * np.pi * 997 * np.arange(RATE) / RATE)
    assert loudness_lufs(np.stack([tone, 0 * tone], 1)) == pytest.approx(-3.01, abs=0.02)


def test_a_saved_test_carries_on_with_the_same_pair_unless_a_source_has_changed(tmp_path):
    survey = survey_of(samples(tmp_path / "é", 40, bars=9), samples(tmp_path / "y", 80, bars=9))
    first, second = dealt(survey, 2)
    save_survey(tmp_path / "test.toml", survey.answered(first.answer("a")))
    assert next(dealt(load_survey(tmp_path / "test.toml"), 1)) == second
    samples(tmp_path / "y", 80, "d")
    with pytest.raises(LivegrooveError, match="y has changed"):
        Dealer(survey.sources)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 2", "update livegroove"),
        ('choice = "a"', 'choice = "c"', "damaged"),
        ('name = "x"', 'name = "w"', "damaged"),
        ('name = "x"', "name = []", "damaged"),
        ("planned = 15", 'planned = "many"', "damaged"),
        ("sources", "others", "damaged"),
    ],
)
def test_a_damaged_test_is_refused(old, new, words, tmp_path):
    survey, path = (
        survey_of(samples(tmp_path / "x", 40), samples(tmp_path / "y", 80)),
        tmp_path / "t",
    )
    save_survey(path, survey.answered(next(dealt(survey, 1)).answer("a")))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(LivegrooveError, match=words):
        load_survey(path)


def test_a_folder_of_versions_is_a_source_each_and_any_other_is_one(tmp_path):
    for name in ("fixed", "flexible"):
        samples(tmp_path / "bench" / name, 40)
        samples(tmp_path / "takes" / name / "fixed", 40, [name])
    assert [source.name for source in sources_at(tmp_path / "bench")] == ["fixed", "flexible"]
    assert [source.name for source in sources_at(tmp_path / "takes")] == ["takes"]
    both = joined(sources_at(tmp_path / "bench"), sources_at(tmp_path / "takes" / "fixed") * 2)
    assert [source.name for source in both] == ["fixed", "flexible", "fixed (2)"]
    with pytest.raises(LivegrooveError, match="not a livegroove model"):
        sources_at(tmp_path / "bench" / "fixed" / "a.mid")
