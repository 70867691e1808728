"""Keeps a device's panel and the app's controls in step, both ways."""

from collections.abc import Sequence

from livegroove.controls import Value, Values
from livegroove.ports.device_protocol import PARAMETERS, Send


class PanelMirror:
    """A parameter has one turn under way at most, so its echo is never taken for the player."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._shown: dict[int, float] = {}
        self._turning: dict[int, float] = {}

    def hear(self, numbers: Sequence[float]) -> dict[str, Value]:
        """The controls that were moved in Live. At first that is all of them: the Set rules."""
        shown = [round(number, 2) for number in numbers]
        values = [each.from_live(number) for each, number in zip(PARAMETERS, shown, strict=True)]
        moved = {}
        for place, number in enumerate(shown):
            if number != self._shown.get(place) and number != self._turning.pop(place, None):
                moved[PARAMETERS[place].control.name] = values[place]
        self._shown = dict(enumerate(shown))
        return moved

    def show(self, controls: Values) -> None:
        for place, number in self._shown.items():
            value = controls.get(PARAMETERS[place].control.name)
            if value is None or place in self._turning:
                continue
            if (wanted := PARAMETERS[place].to_live(value)) != number:
                self._turning[place] = wanted
                self._send("turn", [place, wanted])

    def resend(self) -> None:
        for place, wanted in self._turning.items():
            self._send("turn", [place, wanted])
