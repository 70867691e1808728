from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livegroove.drummer import verbs
from livegroove.drummer.manner import Manner
from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import DRUM_NAMES, Drum, Piece
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar, Meter

KICK, SNARE, HAT = Piece.KICK, Piece.SNARE, Piece.CLOSED_HAT
BEST = Manner(temperature=0)
ROCK = [(0, KICK), (2, KICK), (2.5, KICK), (1, SNARE), (3, SNARE)] + [
    (i / 2, HAT) for i in range(8)
]
FLOOR = [(i, KICK) for i in range(4)] + [(i + 0.5, Piece.OPEN_HAT) for i in range(4)]


def looped(bar, bars=2, bpm=110, meter="4/4"):
    """Each hit of the bar is (beat, piece) or (beat, piece, velocity)."""
    meter = Meter.parse(meter)
    hits = [
        (n * meter.length_beats + hit[0], *(*hit[1:], 100)[:2]) for n in range(bars) for hit in bar
    ]
    return Groove(Hits.of(hits), (Bar(meter, bpm),) * bars)


def cells(hits):
    return set(zip(hits.step.tolist(), hits.drum.tolist(), strict=True))


def likeness(a, b):
    return 2 * len(cells(a) & cells(b)) / (len(cells(a)) + len(cells(b)))


@st.composite
def grooves(draw):
    meters = st.sampled_from(["4/4", "3/4", "6/8", "7/8", "1/16", "11/4"]).map(Meter.parse)
    bars = tuple(draw(st.lists(st.builds(Bar, meters, st.floats(40, 300)), min_size=1, max_size=7)))
    ticks = int(48 * sum(bar.meter.length_beats for bar in bars))
    hit = st.tuples(st.integers(0, ticks - 7), st.sampled_from(Piece), st.integers(1, 127))
    hits = draw(st.lists(hit, max_size=40, unique_by=lambda hit: hit[:2]))
    return Groove(Hits.of((tick / 48, *rest) for tick, *rest in hits), bars)


@st.composite
def regions(draw, groove):
    start, end = sorted(draw(st.tuples(*[st.integers(0, groove.length_steps)] * 2)))
    drums = draw(st.frozensets(st.sampled_from(Drum), min_size=1))
    return Region(start / 4, end / 4, drums, draw(st.booleans()))


knob = st.sampled_from([0, 0.5, 1])
manners = st.builds(
    Manner, density=knob, intensity=knob, swing=knob, shuffle=knob, rolls=knob,
    temperature=st.sampled_from([0, 1, 2]), seed=st.integers(),
)  # fmt: skip


@given(grooves(), manners, st.data())
def test_inpainting_changes_nothing_outside_its_region(drummer, groove, manner, data):
    region = data.draw(regions(groove))
    take = verbs.inpaint(drummer, groove, region, manner, fill=data.draw(st.booleans()))
    for hits in (take.groove.hits, take.plain.hits):
        assert hits[~region.holds(hits)] == groove.hits[~region.holds(groove.hits)].in_order()
        assert np.all((hits.velocity >= 1) & (hits.velocity <= 127))


@given(grooves(), manners, st.data())
def test_humanizing_keeps_every_note_and_each_drums_order(drummer, groove, manner, data):
    region = data.draw(regions(groove))
    old, new = groove.hits, verbs.humanize(drummer, groove, manner, region).plain.hits
    assert new.piece.tolist() == old.piece.tolist()
    assert new[~region.holds(old)] == old[~region.holds(old)]
    assert np.all(np.abs(new.beat - old.beat) < 0.25)
    assert np.all((new.velocity >= 1) & (new.velocity <= 127))
    for piece in Piece:
        own = (old.piece == piece) & region.holds(old)
        assert np.all(np.diff(new.beat[own][old.beat[own].argsort()]) > 0)


@settings(max_examples=20)
@given(grooves(), grooves(), manners, st.floats(0, 1))
def test_every_verb_stays_inside_any_bars(drummer, groove, other, manner, amount):
    for take in (
        verbs.generate(drummer, groove.bars, manner),
        verbs.drumify(drummer, groove.with_hits(Hits.of()), groove.hits, manner),
        verbs.vary(drummer, groove, amount, manner),
        verbs.blend(drummer, [groove, other], [1 - amount, amount], manner),
    ):
        assert take.groove.bars == groove.bars
        assert take.groove.hits.within(0, groove.length_beats).all()
    assert len(verbs.humanize(drummer, groove, manner, feel_from=other).groove.hits) == len(
        groove.hits
    )


def test_a_seed_gives_the_same_notes_and_another_does_not(drummer):
    first, again, other = (verbs.generate(drummer, (Bar(),) * 5, Manner(seed=n)) for n in (3, 3, 4))
    assert first == again != other


def test_the_best_estimate_of_a_feel_has_no_chance_in_it(drummer):
    beat = looped(ROCK, 12)
    one, other = (verbs.humanize(drummer, beat, replace(BEST, seed=s)).groove.hits for s in (1, 2))
    assert (one.beat == other.beat).all() and (one.velocity == other.velocity).all()
    assert 0.002 < np.abs(one.beat - beat.hits.beat).mean() < 0.05


def test_a_mistyped_style_is_named(drummer):
    with pytest.raises(LivegrooveError, match="did you mean 'funk'"):
        verbs.generate(drummer, (Bar(),), Manner(style="fnuk"))


def test_amount_0_changes_nothing_and_each_amount_is_separate(drummer):
    rock = looped(ROCK)
    assert verbs.humanize(drummer, rock, Manner(), timing=0, velocity=0).groove == rock
    timed = verbs.humanize(drummer, rock, Manner(), velocity=0).groove.hits
    assert set(timed.velocity) == {100}
    assert np.std(timed.beat - rock.hits.beat) > 0.004
    touched = verbs.humanize(drummer, rock, Manner(), timing=0).groove.hits
    assert touched.beat.tolist() == rock.hits.beat.tolist()
    assert np.std(touched.velocity) > 5


@pytest.mark.parametrize("written", [[0, 1 / 3, 2 / 3], [0, 0.29, 0.5, 0.79], np.arange(8) / 8])
@pytest.mark.parametrize("seed", range(3))
def test_written_triplets_swing_and_rolls_stay(drummer, written, seed):
    groove = looped([(beat + at, HAT) for beat in range(4) for at in written], bars=4)
    moved = verbs.humanize(drummer, groove, Manner(seed=seed)).groove.hits.beat - groove.hits.beat
    by_place = moved.reshape(-1, len(written)).mean(0)
    assert np.abs(by_place - by_place.mean()).max() < 0.025
    assert moved.std() > 0.002


def test_ghost_notes_stay_soft_and_accents_loud(drummer):
    groove = looped([(i / 4, SNARE, 120 if i % 8 == 4 else 30) for i in range(16)])
    played = verbs.humanize(drummer, groove, Manner()).groove.hits.velocity
    assert np.abs(played - groove.hits.velocity).max() <= 10
    assert len(set(played)) > 4


@pytest.mark.parametrize("drag_beats", [-0.04, 0.04])
def test_the_feel_of_a_reference_lasts_to_the_end(drummer, drag_beats):
    hits = verbs.humanize(drummer, looped(ROCK, 4), BEST).groove.hits
    written = looped(ROCK, 4).hits.beat
    beat = written + (hits.beat - written) / 4 + drag_beats * (hits.piece == SNARE)
    reference = looped(ROCK, 4).with_hits(replace(hits, beat=beat))
    song = looped(ROCK, 24)
    moved = (
        verbs.humanize(drummer, song, BEST, feel_from=reference).groove.hits.beat - song.hits.beat
    )
    late = song.hits.beat > 64
    lag = (
        moved[late & (song.hits.piece == SNARE)].mean()
        - moved[late & (song.hits.piece == HAT)].mean()
    )
    assert lag / drag_beats > 0.4


@pytest.mark.parametrize("bar", [ROCK, FLOOR, [(i / 2, HAT) for i in range(8)]])
@pytest.mark.parametrize("bpm", [40, 120, 300])
def test_a_machines_beat_is_carried_on(drummer, bar, bpm):
    played = verbs.continue_(drummer, looped(bar, 4, bpm), (Bar(bpm=bpm),) * 2, BEST).groove
    assert likeness(played.excerpt(4, 6).hits, looped(bar).hits) > 0.85


def test_inpainting_hears_what_follows(drummer):
    for bar in (ROCK, FLOOR):
        played = verbs.inpaint(drummer, looped(bar, 6), Region(0, 8), BEST).groove
        assert likeness(played.excerpt(0, 2).hits, looped(bar).hits) > 0.85


@pytest.mark.parametrize("manner", [Manner(), BEST])
def test_silence_is_not_imitated(drummer, manner):
    assert len(verbs.inpaint(drummer, looped([], 6), Region(8, 16), manner).groove.hits) > 8


def test_drums_that_a_part_lacks_can_be_added(drummer):
    bare = looped([hit for hit in ROCK if hit[1] != HAT], 4)
    region = Region(0, 16, DRUM_NAMES["hat"] | {Drum.RIDE})
    added = [verbs.inpaint(drummer, bare, region, Manner(seed=n)).groove.hits for n in range(5)]
    assert np.median([region.holds(hits).sum() for hits in added]) >= 16


def test_a_fill_leaves_the_groove(drummer):
    def strangeness(fill):
        takes = [
            verbs.inpaint(drummer, looped(ROCK, 6), Region(14, 16), Manner(seed=n), fill)
            for n in range(8)
        ]
        return np.mean(
            [len(cells(take.groove.hits) - cells(looped(ROCK, 6).hits)) for take in takes]
        )

    assert strangeness(fill=True) > strangeness(fill=False) + 3


def test_exact_drumify_plays_every_tap_and_nothing_else(drummer):
    taps = verbs.humanize(drummer, looped(ROCK), Manner()).groove
    for manner in (Manner(), BEST):
        drums = verbs.drumify(drummer, looped([]), taps.hits, manner, exact=True).groove.hits
        assert set(drums.step) == set(taps.hits.step)
        assert len(set(drums.drum)) > 1


@pytest.mark.parametrize("manner", [BEST, *(Manner(seed=seed) for seed in range(4))])
def test_the_kick_follows_a_bass_line_under_a_backbeat(drummer, manner):
    bass = looped([(0, KICK), (0.75, KICK), (1.5, KICK), (2.5, KICK)], 8)
    drums = verbs.drumify(drummer, looped([], 8), bass.hits, manner).groove.hits
    assert likeness(drums[drums.drum == Drum.KICK], bass.hits) > 0.7
    assert np.sum(drums.step[drums.drum == Drum.SNARE] % 8 == 4) >= 10


def test_a_driving_bass_line_gets_a_backbeat_and_no_snare_on_every_note(drummer):
    bass = looped([(eighth / 2, KICK) for eighth in range(8)], 8, bpm=150)
    steady = 0
    for seed in range(16):
        hits = verbs.drumify(drummer, looped([], 8, 150), bass.hits, Manner(seed=seed)).groove.hits
        backbeat = np.isin(
            hits.step[(hits.drum == Drum.SNARE) & (hits.velocity > 55)] % 16, [4, 12]
        )
        steady += backbeat.sum() >= 13 and (~backbeat).sum() <= 10
    assert steady >= 14


def test_vary_goes_further_with_its_amount_and_never_copies(drummer):
    groove = verbs.humanize(drummer, looped(ROCK), Manner()).groove
    near = [
        np.mean(
            [
                likeness(
                    verbs.vary(drummer, groove, amount, Manner(seed=n)).groove.hits, groove.hits
                )
                for n in range(8)
            ]
        )
        for amount in (0, 0.3, 0.7, 1)
    ]
    assert near[0] == 1
    assert near == sorted(near, reverse=True)
    assert near[1] > 0.9 > near[3]  # so common a beat is also a likely draw
    assert verbs.vary(drummer, groove, 0, Manner()).groove.hits != groove.hits.in_order()


def test_a_morph_leaves_one_groove_and_reaches_the_other(drummer):
    ends = [looped(ROCK), looped(FLOOR)]
    path = [verbs.blend(drummer, ends, [1 - n / 20, n / 20], BEST).groove.hits for n in range(21)]
    lean = [likeness(hits, ends[1].hits) - likeness(hits, ends[0].hits) for hits in path]
    assert likeness(path[0], ends[0].hits) == likeness(path[-1], ends[1].hits) == 1
    assert lean[::5] == sorted(lean[::5])
    assert any(lean[0] < each < lean[-1] for each in lean)


@pytest.mark.parametrize("meter", ["3/4", "6/8", "5/4", "7/8"])
def test_an_odd_metre_repeats_by_its_own_bar(drummer, meter):
    bars = (Bar(Meter.parse(meter), 120),) * 8
    own = common = downbeats = 0
    for seed in range(6):
        groove = verbs.generate(drummer, bars, Manner(style="rock", seed=seed)).groove
        hits = groove.hits[groove.hits.drum <= Drum.SNARE]
        own += likeness(hits, hits.shifted(bars[0].meter.length_beats))
        common += likeness(hits, hits.shifted(4))
        downbeats += np.isin(groove.bar_lines_steps[:-1], hits.step[hits.drum == Drum.KICK]).mean()
    assert own > common + 0.5
    assert downbeats / 6 > 0.6


def test_a_new_groove_seldom_starts_from_a_fill_and_does_not_die_out(drummer):
    def hits_by_bar(style, seed):
        hits = verbs.generate(drummer, (Bar(bpm=110),) * 12, Manner(style, seed=seed)).groove.hits
        return np.bincount(hits.step // 16, minlength=12)

    runs = [hits_by_bar(style, seed) for style in ("pop", "jazz", "blues") for seed in range(20)]
    assert np.mean(np.array(runs) < 4) < 0.03  # 4% if the first try is always taken


def test_its_own_groove_changes_from_bar_to_bar_more_than_one_that_it_is_given(drummer):
    own, given = [], []
    for manner in (Manner("funk", seed=seed) for seed in range(40)):
        groove = verbs.generate(drummer, (Bar(bpm=100),) * 8, manner).groove
        continued = verbs.continue_(drummer, groove.excerpt(0, 2), groove.bars[2:], manner).groove
        for found, each in ((own, groove), (given, continued)):
            found += [likeness(*(each.excerpt(n, n + 1).hits for n in (b, b + 1))) for b in (4, 6)]
    assert 0.6 < np.mean(own) < np.mean(given) - 0.04  # real playing is about 0.7


@pytest.mark.parametrize("style", [None, "jazz", "gospel"])
def test_the_best_estimate_of_a_new_groove_is_not_silence(drummer, style):
    hits = verbs.generate(drummer, (Bar(),) * 4, replace(BEST, style=style)).groove.hits
    assert np.bincount(hits.step // 16, minlength=4).min() >= 6
