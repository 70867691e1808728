"""The model thread's work on one beat."""

from dataclasses import dataclass, replace

from livegroove.live import modes
from livegroove.live.asks import Answer, Ask, Verbs
from livegroove.live.chart import Slot
from livegroove.live.modes import Moment, PlayedBar


@dataclass(frozen=True)
class Job:
    """It shares nothing that changes, so it runs without the jam's lock."""

    slot: Slot
    moment: Moment
    steady: Answer  # these two are the beat as it stands
    fill: Answer | None
    settled: bool  # a loop or a hold has chosen the groove here
    fill_bar: PlayedBar | None  # in a fill: the bar so far, with the fill's earlier beats

    def run(self, verbs: Verbs) -> tuple[Answer, Answer | None]:
        now = replace(self.moment, verbs=verbs)
        if ask := self.steady.ask if self.settled else modes.choose(now):
            steady = self._answer(ask, verbs, self.steady)
        else:
            steady = self.steady if self.settled else Answer(listening=True)
        if self.fill_bar is None:
            return steady, None
        fill = modes.fill(replace(now, bar=self.fill_bar), ask)
        return steady, self._answer(fill, verbs, self.fill)

    def _answer(self, ask: Ask, verbs: Verbs, last: Answer | None) -> Answer:
        if ask.verb == "humanize" and not ask.written:
            return Answer(ask=ask)
        return ask.answer(verbs, self.moment.controls, last)
