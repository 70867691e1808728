import numpy as np
import pytest
import torch

from livegroove.trainer.musib import protocol
from livegroove.trainer.musib.design import GREEDY, SAMPLED, Decoding, from_nucleus, likely_drums
from livegroove.trainer.musib.encoding import AROUND, DRUMS, GAP, HOLD, MELODY, REST
from livegroove.trainer.musib.recipes import DESIGNS
from livegroove.trainer.musib.training import size_of
from tests.support.musib import TINY

ENCODINGS = pytest.mark.parametrize("encoding", [MELODY, DRUMS], ids=["melody", "drums"])


def untrained(name, encoding):
    """With weights large enough that whatever it is shown changes what it plays."""
    torch.manual_seed(0)
    design = DESIGNS[name](encoding, **TINY[name]).eval().requires_grad_(False)
    for key, parameter in design.named_parameters():
        if parameter.ndim == 2 and "weight" in key:
            parameter.normal_(std=2 / parameter.shape[1] ** 0.5)
    if hasattr(design, "vae"):
        for key, parameter in design.vae.heads.named_parameters():
            parameter *= 0.3 if "weight" in key else 0  # or the latents' noise drowns their means
    return design


def contexts(encoding, seed, count=6):
    """A note on every third step, held for one more."""
    tokens = np.full((count, 16, encoding.steps), encoding.rest)
    tokens[..., :-1:3] = np.random.default_rng(seed).integers(1, 128, tokens[..., :-1:3].shape)
    tokens[..., 1::3] = encoding.hold
    return tokens


def with_another_gap(tokens, encoding):
    """Other notes in other places, after the last of the past has been held on."""
    other = tokens.copy()
    other[:, GAP] = np.roll(contexts(encoding, seed=1)[:, GAP], 1, axis=-1)
    other[:, GAP.start, 0] = encoding.hold
    return other


@ENCODINGS
@pytest.mark.parametrize("name", DESIGNS)
def test_the_leak_free_path_hears_both_sides_and_nothing_of_the_gap(name, encoding):
    design, tokens = untrained(name, encoding), contexts(encoding, seed=0)

    def filled(tokens):
        return protocol.leak_free_gaps(design, tokens, SAMPLED, seed=0)

    gaps = filled(tokens)
    assert gaps.shape == tokens[:, GAP].shape
    assert np.array_equal(filled(with_another_gap(tokens, encoding)), gaps)
    for side in (slice(GAP.start), slice(GAP.stop, None)):
        changed = tokens.copy()
        changed[:, side] = contexts(encoding, seed=2)[:, side]
        assert not np.array_equal(filled(changed), gaps)


@pytest.mark.parametrize(
    ("name", "leaks"),
    [("Anticipation-RNN", True), ("InpaintNet", True), ("SketchNet", False), ("VLI", True)],
)
def test_the_published_path_sees_the_gap_in_all_but_sketchnet(name, leaks):
    design, tokens = untrained(name, MELODY), contexts(MELODY, seed=0)
    first, again, other = (
        protocol.published_gaps(design, each, seed=0)
        for each in (tokens, tokens, with_another_gap(tokens, MELODY))
    )
    assert np.array_equal(first, again)
    assert np.array_equal(first, other) != leaks


def test_as_published_vli_is_given_the_first_onset_and_no_more():
    design, tokens = untrained("VLI", MELODY), contexts(MELODY, seed=0)
    tokens[1:, GAP.start, :6] = REST
    gaps = protocol.published_gaps(design, tokens, seed=0)
    assert (gaps[:, 0] < HOLD).argmax(axis=1).tolist() == [0, 6, 6, 6, 6, 6]
    tokens[:, GAP.start + 1 : GAP.stop] = REST
    assert np.array_equal(protocol.published_gaps(design, tokens, seed=0), gaps)


def test_as_published_an_empty_bar_gets_middle_c_in_the_latent_designs():
    tokens = contexts(MELODY, seed=0)
    tokens[0, 7] = REST
    marked = untrained("SketchNet", MELODY).as_published(tokens)
    assert np.argwhere(marked != tokens).tolist() == [[0, 7, 0]]
    assert marked[0, 7, 0] == 60


@ENCODINGS
@pytest.mark.parametrize("name", ["Anticipation-RNN", "VLI"])
def test_running_free_agrees_with_the_pass_that_trains(name, encoding):
    """So the training pass shows no step its own answer, and decoding's caches are right."""
    design, tokens = untrained(name, encoding), torch.tensor(contexts(encoding, seed=0, count=1))
    costs = []

    def noting(logits):
        picked = from_nucleus(logits)
        costs.append(-logits.log_softmax(-1).gather(-1, picked[..., None]).item())
        return picked

    tokens[:, GAP] = design.fill(tokens[:, AROUND], Decoding(noting, noting))
    assert design.nll(tokens).item() == pytest.approx(sum(costs) / (4 * encoding.steps), rel=1e-4)


def test_the_bar_decoder_gives_the_same_logits_step_by_step_and_at_once():
    decoder, latent = untrained("InpaintNet", MELODY).vae.decoder, torch.randn(3, 8)
    logits, tokens = decoder(latent, GREEDY.token)
    assert torch.allclose(decoder.forced(latent, tokens), logits, atol=1e-4)


def test_the_nucleus_leaves_out_the_last_tenth():
    torch.manual_seed(0)
    drawn = SAMPLED.token(torch.tensor([0.04, 0.6, 0.01, 0.35]).log().expand(4000, -1))
    assert set(drawn.tolist()) == {1, 3}
    assert (drawn == 1).float().mean() == pytest.approx(0.6 / 0.95, abs=0.03)


def test_the_best_estimate_weighs_each_drum_over_all_the_sets():
    chance = torch.zeros(512)
    chance[[0b000, 0b001, 0b011, 0b101]] = torch.tensor([0.4, 0.2, 0.2, 0.2])
    assert likely_drums(chance.log()) == 0b001


def test_the_full_sizes_are_musibs():
    with torch.device("meta"):
        sizes = [size_of(design(MELODY)) / 1e6 for design in DESIGNS.values()]
    assert sizes == pytest.approx([2, 18 + 41, 78 + 79, 94], rel=0.04)
