from dataclasses import replace

import numpy as np
import pytest
import torch

from livegroove.drummer import verbs
from livegroove.drummer.cells import DRUMS, HIT, OFFSET, VELOCITY
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import load_drummer
from livegroove.rhythm.meter import Bar
from livegroove.trainer import fit
from livegroove.trainer.dataset import Performance
from livegroove.trainer.examples import Examples
from livegroove.trainer.export import export
from livegroove.trainer.losses import total_loss
from livegroove.trainer.network import Network, Sizes, feel
from livegroove.trainer.train import Recipe, train

CPU = torch.device("cpu")
TINY = Recipe(
    Sizes(cell=8, trunk=48, memory=8, latent=48),
    latent=fit.Schedule(4, 1e-2, 0),
    latent_beats=8,
    playing=fit.Schedule(20, 3e-2, 0, check_every=5),
    playing_steps=128,
)


@pytest.fixture(scope="module")
def performances(drummer):
    def played(seed, bars):
        groove = verbs.generate(drummer, (Bar(),) * bars, Manner(style="rock", seed=seed)).groove
        return Performance(str(seed), "model", "rock", bars == 1, groove)

    return [played(0, 12), played(1, 3), played(2, 1)]


@pytest.fixture(scope="module")
def trained(performances, tmp_path_factory):
    return train(performances, TINY, tmp_path_factory.mktemp("runs"), CPU)


def test_training_lowers_the_loss_and_ends_in_a_playable_model(trained, performances, tmp_path):
    batch = Examples(performances).batch(np.random.default_rng(0), 512)
    assert total_loss(trained, batch) < total_loss(Network(trained.sizes).eval(), batch) - 0.5
    export(trained, tmp_path / "tiny.groove")
    assert len(
        verbs.generate(load_drummer(tmp_path / "tiny.groove"), (Bar(),), Manner()).groove.hits
    )


def test_an_interrupted_run_ends_with_the_same_weights(
    trained, performances, tmp_path, monkeypatch
):
    batches = []

    def interrupted(network, batch):
        batches.append(batch)
        if len(batches) == 13:
            raise KeyboardInterrupt
        return total_loss(network, batch)

    monkeypatch.setattr("livegroove.trainer.train.total_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(performances, TINY, tmp_path, CPU)
    resumed = train(performances, TINY, tmp_path, CPU)
    assert len(batches) == 13 + 10
    torch.testing.assert_close(resumed.state_dict(), trained.state_dict(), rtol=0, atol=0)

    other = train(performances, replace(TINY, seed=1), tmp_path, CPU)
    assert not torch.equal(other.player.company, trained.player.company)


def test_what_is_asked_is_never_on_the_sheet(performances):
    examples = Examples(performances)
    for seed in range(100):
        batch = examples.batch(np.random.default_rng(seed), 256)
        window = batch.sheet[:, batch.places.steps, :DRUMS]
        assert batch.asked.any()
        for what in (HIT, VELOCITY, OFFSET):
            assert not window[batch.asked[..., what]][:, [what, what + 4]].any()


def test_drawing_a_feel_inverts_its_likelihood():
    torch.manual_seed(0)
    mixture, normal = 0.4 * torch.randn(200, feel.MIXTURE), torch.randn(200, 2).clamp(-1.5, 1.5)
    values = feel.draw(mixture, normal)
    below_top = values[:, 0] < 0.97
    _, again = feel.surprise(mixture, values)
    torch.testing.assert_close(again[below_top], normal[below_top], atol=0.05, rtol=0)


def test_the_copula_is_a_gaussians_density():
    torch.manual_seed(0)
    pull, normal = 0.9 * torch.rand(4, 1), torch.randn(4, 1)
    joint = torch.distributions.MultivariateNormal(
        torch.zeros(4), pull @ pull.T + torch.diag(1 - pull[:, 0] ** 2)
    )
    apart = torch.distributions.Normal(0, 1).log_prob(normal).sum()
    torch.testing.assert_close(
        feel.copula_surprise(pull, normal)[0], apart - joint.log_prob(normal[:, 0])
    )
