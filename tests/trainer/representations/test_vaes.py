import pytest
import torch

from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import Bar
from livegroove.trainer.fit import Schedule, fit
from livegroove.trainer.representations.forms import EVENTS, FLEXIBLE
from livegroove.trainer.representations.layers import Convolution, Doubling, count_weights
from livegroove.trainer.representations.rivals import FULL, SMALL, Rival
from livegroove.trainer.representations.vaes import Choice, Convolutional, Recurrent, Sizes
from livegroove.trainer.scores.metrics import onset_f1
from livegroove.trainer.scores.windows import Window

FLAM = [(0, Piece.KICK, 100), (0.2, Piece.SNARE, 30), (0.3, Piece.SNARE, 110)]
WINDOWS = [
    Window("", "", Groove(Hits.of(hits), (Bar(bpm=120),) * 2))
    for hits in (FLAM, [(0.25, Piece.RIDE, 60)])
]


def encoded(form):
    return torch.stack([torch.from_numpy(form.encode(window.groove)) for window in WINDOWS])


@pytest.mark.parametrize(
    ("design", "form"), [(Recurrent, FLEXIBLE), (Recurrent, EVENTS), (Convolutional, FLEXIBLE)]
)
def test_a_vae_learns_to_rebuild_two_windows_from_their_latents_alone(design, form):
    torch.manual_seed(0)
    vae, batch = design(form, Sizes(24, 16, 32, 32)), encoded(form)
    fit(vae, lambda _: vae.loss(batch), Schedule(150, 0.03, 0), watch=lambda _: None)
    rival = Rival("", form, vae, torch.device("cpu"))
    rebuilt = rival.play(rival.latents(WINDOWS), Choice())
    assert [onset_f1(w.groove, h).value for w, h in zip(WINDOWS, rebuilt, strict=True)] == [1, 1]


def test_an_event_lists_latent_and_error_do_not_depend_on_its_padding():
    vae, batch = Recurrent(EVENTS, Sizes(8, 8, 8, 8)), encoded(EVENTS)
    latents = vae.mean(batch)
    assert torch.allclose(latents[1:], vae.mean(batch[1:]), atol=1e-5)
    apart = vae.error(latents[:1], batch[:1]) + vae.error(latents[1:], batch[1:])
    assert torch.allclose(vae.error(latents, batch), apart)


def test_the_layers_are_torchs_strided_and_transposed_convolutions():
    torch.manual_seed(0)
    steps = torch.randn(2, 8, 3)
    halving, doubling = Convolution(3, 5, (-1, 0, 1, 2), stride=2), Doubling(3, 5)
    kernel = halving.weight.view(5, 4, 3).transpose(1, 2)
    expected = torch.conv1d(steps.mT, kernel, halving.bias, stride=2, padding=1)
    assert torch.allclose(halving(steps), expected.mT, atol=1e-5)
    kernel = doubling.weight.view(2, 5, 2, 3).flip(2).permute(3, 1, 2, 0).flatten(2)
    expected = torch.conv_transpose1d(steps.mT, kernel, stride=2, padding=1)
    assert torch.allclose(doubling(steps) - doubling(0 * steps), expected.mT, atol=1e-5)


@pytest.mark.parametrize("budget", [SMALL, FULL])
def test_the_two_designs_have_about_as_many_weights(budget):
    with torch.device("meta"):
        vaes = [design(FLEXIBLE, budget.sizes) for design in (Recurrent, Convolutional)]
    assert count_weights(vaes[0]) == pytest.approx(count_weights(vaes[1]), rel=0.05)
