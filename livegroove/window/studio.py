"""Working on a loop while it plays: every edit makes a take, which the engine is handed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PyQt6.QtCore import QObject, pyqtSignal

from livegroove.controls import Value, Values
from livegroove.rhythm.drums import Drum
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hit
from livegroove.stage.snapshot import Snapshot
from livegroove.window import edits, rewrites
from livegroove.window.link import Link
from livegroove.window.memory import Corner, Memory
from livegroove.window.page import Page, live_page
from livegroove.window.takes import KeptTake
from livegroove.window.worker import Worker

MOST_CORNER_BARS = 8


@dataclass
class Bend:
    groove: Groove  # before the knobs were turned
    values: Values  # likewise
    latest: Groove


class Studio(QObject):
    changed = pyqtSignal()

    def __init__(self, link: Link, memory: Memory) -> None:
        super().__init__()
        self.link, self.memory, self.takes = link, memory, memory.takes
        self.worker = Worker()
        self.worker.failed.connect(lambda text: link.said.emit(text, False))
        self.worker.idle.connect(self._start_next)
        self._next: Callable[[], None] | None = None
        self._bend: Bend | None = None
        link.updated.connect(self._follow_engine)
        link.turned.connect(self._follow_knob)

    @property
    def loop(self) -> Groove | None:
        """What is going round, or None while the drummer plays freely."""
        return self.takes.sounding if self.memory.looping else None

    def ring(self) -> Page:
        """The bars of the jam that are on show while there is no loop."""
        return live_page(self.link.lately, self.link.present, self.memory.bars_shown)

    def capture(self) -> Groove:
        """The loop. If there is none, the bars on show become it, and the drummer fills gaps."""
        if self.loop:
            return self.loop
        page = self.ring()
        self.takes.start("Captured" if len(page.groove.hits) else "Generated", page.groove)
        self._sound()
        if page.unplayed:
            how = rewrites.manner(self.link.values)
            job = partial(rewrites.completed, page.groove, page.unplayed, how)
            self._run(job, self.takes.amend_original)
        return page.groove

    def release(self) -> None:
        """Let the drummer play freely again. The takes stay."""
        self.memory.looping, self._next = False, None
        self.link.remote.loop(None)
        self.changed.emit()

    def open(self, name: str, groove: Groove) -> None:
        self.takes.start(name, groove)
        present = self.link.present
        self._sound(present.serial if present and self.link.lately.playing else None)

    def choose(self, take: KeptTake) -> None:
        self.takes.choose(take)
        self._sound()

    def undo(self) -> None:
        if self.takes.can_undo:
            self.takes.undo()
            self._sound()

    def redo(self) -> None:
        if self.takes.undone:
            self.takes.redo()
            self._sound()

    def compare(self) -> None:
        if self.loop:
            self.takes.comparing = not self.takes.comparing
            self._sound()

    def toggle_lock(self, drum: Drum) -> None:
        self.memory.locks ^= {drum}
        self.changed.emit()

    def add_hit(self, beat: float, drum: Drum) -> None:
        if self._unlocked(frozenset({drum})):
            self._edit(edits.with_hit_added(self.capture(), beat, drum))

    def replace_hit(self, old: Hit, new: Hit | None) -> Hit | None:
        """Change or delete a hit, and return what then stands in its place."""
        if not all(self._unlocked(frozenset({hit.piece.drum})) for hit in (old, new) if hit):
            return old
        groove = self.capture()
        if old not in list(groove.hits):  # another take arrived while it was held
            return None
        groove = edits.with_hit_replaced(groove, old, new)
        self._edit(groove)
        return new and list(groove.hits)[-1]

    def clear(self, region: Region) -> None:
        if drums := self._unlocked(region.drums):
            self._edit(edits.cleared(self.capture(), replace(region, drums=drums)))

    def rewrite(self, region: Region, fill: bool = False) -> None:
        job = partial(rewrites.rewritten, how=rewrites.manner(self.link.values), fill=fill)
        self._work_on(region, "Fill" if fill else "Rewrite", job)

    def humanize(self, region: Region) -> None:
        how, timing = rewrites.manner(self.link.values), float(self.link.values["humanize"])
        self._work_on(region, "Humanize", partial(rewrites.humanized, how=how, timing=timing))

    def vary(self) -> None:
        def start() -> None:
            job = partial(rewrites.varied, self.capture(), rewrites.manner(self.link.values))
            self._run(job, lambda new: self.takes.derive("Variation", self._with_locks(new)))

        self.capture()
        self._soon(start)

    def store(self, corner: int) -> None:
        """Put the loop, or else the bars on show, in a corner of the morph pad."""
        self.capture()
        self._soon(lambda: self._store(corner))

    def morph(self, x: float, y: float) -> None:
        self.memory.point = x, y
        self.capture()
        self._soon(self._morph)

    def _store(self, corner: int) -> None:
        groove, take = self.capture(), self.takes.trail[-1]
        groove = groove.excerpt(0, min(len(groove.bars), MOST_CORNER_BARS))
        self.memory.corners[corner] = f"Take {take.number}", groove
        self.changed.emit()

    def _morph(self) -> None:
        """Empty corners are filled first: the top left with the loop, the rest with new ones."""
        memory, loop = self.memory, self.capture()
        if memory.corners[0] is None and len(loop.hits):
            self._store(0)
        corners = [corner for corner in memory.corners if corner]
        if len(corners) < len(memory.corners):
            like = corners[0][1] if corners else loop
            how = rewrites.manner(self.link.values)
            self.worker.run(partial(rewrites.stocked, [*memory.corners], like, how), self._stock)
        else:
            weights = edits.corner_weights(*memory.point)
            self._run(partial(rewrites.morphed, corners, weights), self._keep_morph)

    def _stock(self, corners: list[Corner]) -> None:
        self.memory.corners = [*corners]
        self._next = self._next or self._morph
        self.changed.emit()

    def _keep_morph(self, groove: Groove) -> None:
        groove, current = self._with_locks(groove), self.takes.trail[-1]
        stored = f"Take {current.number}" in [corner[0] for corner in self.memory.corners if corner]
        if current.name == "Morph" and current is self.takes.listed[-1] and not stored:
            self.takes.amend(groove)
        else:
            self.takes.derive("Morph", groove)

    def _follow_knob(self, name: str, before: Value) -> None:
        """On a loop, a run of turns makes one take, bent from the loop as it was before them."""
        if self.loop and name in rewrites.BENDING_KNOBS:
            if self._bend is None or self._bend.latest is not self.loop:
                self._bend = Bend(self.loop, {**self.link.values, name: before}, self.loop)
            self._soon(partial(self._start_bend, self._bend))
        elif self.loop and name in rewrites.WRITING_KNOBS:
            self.link.said.emit("The loop stays as it is: this shapes the next rewrite.", True)

    def _start_bend(self, bend: Bend) -> None:
        def keep(groove: Groove) -> None:
            first, bend.latest = bend.latest is bend.groove, self._with_locks(groove)
            if first:
                self.takes.derive("Knobs", bend.latest)
            else:
                self.takes.amend(bend.latest)

        if bend.latest is self.loop:
            self._run(partial(rewrites.bent, bend.groove, bend.values, {**self.link.values}), keep)

    def _work_on(self, region: Region, name: str, job: Callable[[Groove, Region], Groove]) -> None:
        def start() -> None:
            work = partial(job, self.capture(), replace(region, drums=drums))
            self._run(work, partial(self.takes.derive, name))

        if drums := self._unlocked(region.drums):
            self.capture()
            self._soon(start)

    def _soon(self, start: Callable[[], None]) -> None:
        """Start now, or when the worker is free. Only the latest wish waits."""
        self._next = start
        self._start_next()

    def _start_next(self) -> None:
        if self._next and not self.worker.jobs:
            start, self._next = self._next, None
            start()

    def _run(self, job: Callable[[], Groove], keep: Callable[[Groove], None]) -> None:
        """A result is dropped if the user has since undone, edited or let go of the loop."""
        loop = self.loop

        def finish(groove: Groove) -> None:
            if self.loop is loop:
                keep(groove)
                self._sound()

        self.worker.run(job, finish)

    def _edit(self, groove: Groove) -> None:
        self.takes.derive("Edit", groove, fold=True)
        self._sound()

    def _unlocked(self, drums: frozenset[Drum]) -> frozenset[Drum]:
        if drums <= self.memory.locks:
            self.link.said.emit("That drum is locked; click its padlock to change it.", False)
        return drums - self.memory.locks

    def _with_locks(self, groove: Groove) -> Groove:
        return edits.with_drums_of(groove, self.capture(), self.memory.locks)

    def _sound(self, first_serial: int | None = None) -> None:
        """Hand the sounding take to the engine. A new loop lines up with the ring on show."""
        jam, present = self.link.lately, self.link.present
        if first_serial is None and present and jam.playing and not self.memory.looping:
            first_serial = present.serial - present.number % self.memory.bars_shown
        self.memory.looping = True
        self.link.remote.loop(self.loop, first_serial)
        self.changed.emit()

    def _follow_engine(self, new: Snapshot, old: Snapshot) -> None:
        if not (new.connected and self.loop):
            return
        first = old.engine_pid is None  # this window is new, though the engine may have played on
        was_on = new.jam.playing if first else old.jam.looping
        if (was_on and not new.jam.looping) or (not first and new.shown != old.shown):
            self.memory.looping, self._next = False, None
            self.changed.emit()
        elif first:
            self.link.remote.loop(self.loop)
