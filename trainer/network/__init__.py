"""The network: a latent and a prior, a listener that reads the sheet, a player that samples."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

from livegroove.trainer.network.latent import Latent
from livegroove.trainer.network.listener import Listener
from livegroove.trainer.network.player import Player
from livegroove.trainer.network.prior import Prior


@dataclass(frozen=True)
class Sizes:
    cell: int = 48
    trunk: int = 160
    memory: int = 128
    latent: int = 256
    characters: int = 1  # set from the data
    dropout: float = 0.14


class Network(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.latent = Latent(sizes.latent)
        self.listener = Listener(sizes.cell, sizes.trunk, sizes.dropout)
        self.player = Player(sizes.cell, sizes.memory, sizes.dropout)
        self.prior = Prior(sizes.characters, sizes.cell + sizes.trunk)

    def listen(self, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The listener on one sheet, with its features made ready for the player."""
        features, estimate, style_logits = self.listener(*inputs)
        return self.player.from_listener(features)[0], estimate[0], style_logits[0]

    def graphs(self) -> dict[str, Callable[..., tuple[Tensor, ...]]]:
        """What a runtime runs, under the names of GRAPHS."""
        return {
            "listen": self.listen,
            "play": self.player.play,
            "ornament": self.player.ornament,
            "encode": self.latent.encode,
            "decode": self.latent.decode,
        }
