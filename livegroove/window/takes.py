"""The history of takes: undo, redo, and A/B against the original. No Qt."""

from dataclasses import dataclass, field, replace

from livegroove.rhythm.groove import Groove

MOST_TAKES = 50
MOST_UNDOS = 200


@dataclass(frozen=True, eq=False)
class KeptTake:
    number: int
    name: str
    groove: Groove
    original: Groove  # the capture or file that it descends from


@dataclass
class Takes:
    listed: list[KeptTake] = field(default_factory=list)  # oldest first
    trail: list[KeptTake] = field(default_factory=list)  # each take that has been current, in turn
    undone: list[KeptTake] = field(default_factory=list)
    comparing: bool = False  # whether the original sounds in place of the current take

    @property
    def current(self) -> KeptTake | None:
        return self.trail[-1] if self.trail else None

    @property
    def sounding(self) -> Groove | None:
        if self.current is None:
            return None
        return self.current.original if self.comparing else self.current.groove

    @property
    def can_undo(self) -> bool:
        return len(self.trail) > 1

    def start(self, name: str, groove: Groove) -> None:
        """Add a take that is its own original."""
        self.choose(KeptTake(self._next_number(), name, groove, groove))

    def derive(self, name: str, groove: Groove, fold: bool = False) -> None:
        """Add a take made from the current one.

        With `fold`, a run of takes of one name, such as edits by hand, has one row in the list,
        though each can still be undone.
        """
        parent = self.current
        if parent is None:
            self.start(name, groove)
            return
        folds = fold and parent.name == name and parent is self.listed[-1]
        number = parent.number if folds else self._next_number()
        self.choose(KeptTake(number, name, groove, parent.original))

    def amend(self, groove: Groove) -> None:
        """Change the current take, with no step to undo: it is still being shaped."""
        self.trail[-1] = replace(self.trail[-1], groove=groove)
        self.undone.clear()
        self._arrive()

    def amend_original(self, groove: Groove) -> None:
        self.trail[-1] = replace(self.trail[-1], original=groove)
        self.amend(groove)

    def choose(self, take: KeptTake) -> None:
        if take is not self.current:
            self.trail = [*self.trail[-MOST_UNDOS:], take]
            self.undone.clear()
        self._arrive()

    def undo(self) -> None:
        if self.can_undo:
            self.undone.append(self.trail.pop())
            self._arrive()

    def redo(self) -> None:
        if self.undone:
            self.trail.append(self.undone.pop())
            self._arrive()

    def _arrive(self) -> None:
        """Give the current take its row, at the cost of the oldest other one if need be."""
        self.comparing = False
        take = self.trail[-1]
        others = [other for other in self.listed if other.number != take.number]
        self.listed = sorted([*others[1 - MOST_TAKES :], take], key=lambda kept: kept.number)

    def _next_number(self) -> int:
        return self.listed[-1].number + 1 if self.listed else 1
