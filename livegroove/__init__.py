"""A drummer for Ableton Live and for the stage.

    import livegroove

    beat = livegroove.humanize("beat.mid", amount=0.8, seed=1)
    livegroove.inpaint(beat, "filled.mid", bars=4, beats="3-4", fill=True)

The verbs and their options are those of the command line. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from livegroove.api.clip import Clip, read
    from livegroove.api.folders import batch
    from livegroove.api.new import generate, morph
    from livegroove.api.report import inspect
    from livegroove.api.tools import convert, render
    from livegroove.api.verbs import continue_, drumify, humanize, inpaint, vary
    from livegroove.errors import LivegrooveError
    from livegroove.trainer.adapting.verb import train

__all__ = [
    "Clip",
    "LivegrooveError",
    "batch",
    "continue_",
    "convert",
    "drumify",
    "generate",
    "humanize",
    "inpaint",
    "inspect",
    "morph",
    "read",
    "render",
    "train",
    "vary",
]

_HOMES = {
    "api.clip": ("Clip", "read"),
    "api.folders": ("batch",),
    "api.new": ("generate", "morph"),
    "api.report": ("inspect",),
    "api.tools": ("convert", "render"),
    "api.verbs": ("continue_", "drumify", "humanize", "inpaint", "vary"),
    "errors": ("LivegrooveError",),
    "trainer.adapting.verb": ("train",),
}

if not TYPE_CHECKING:  # so that a type checker still reports a mistyped name

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
