"""Each lane's name, with its lock, mute and solo."""

from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from livegroove.controls import mute_name
from livegroove.rhythm.drums import ALL_DRUMS, Drum
from livegroove.window import theme
from livegroove.window.bound import adopt
from livegroove.window.drawing import RULER_PX
from livegroove.window.parts import STRETCH, Button, Label, column, panel, row
from livegroove.window.studio import Studio


class Lanes(QWidget):
    """The engine knows only mutes. A solo mutes the rest, and puts the mutes back when it ends."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self.link, self.memory = studio, studio.link, studio.memory
        self.locks: dict[Drum, Button] = {}
        self.mutes: dict[Drum, Button] = {}
        self.solos: dict[Drum, Button] = {}
        layout = column(RULER_PX, spacing=0)
        for drum in theme.LANES:
            lane = panel(self._lane(drum), "")
            lane.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            layout.addWidget(lane, 1)
        self.setLayout(layout)
        self.setFixedWidth(164)
        for drum in Drum:
            self.link.watch(mute_name(drum), lambda _: self._light())
        self.link.updated.connect(self._end_overruled_solo)
        studio.changed.connect(self._light)

    def _lane(self, drum: Drum) -> QBoxLayout:
        name, studio = theme.drum_name(drum), self.studio
        tip = "Lock: rewrites, variations, morphs and edits leave this drum as it is."
        lock = Button(f"Lock {name}", tip, lambda: studio.toggle_lock(drum), "lock", "switch")
        lock.setIcon(theme.icon("lock", theme.FAINT))
        lock.setIconSize(QSize(13, 13))
        mute = Button("M", "", lambda: self.toggle_mute(drum), look="switch")
        adopt(self.link, mute, mute_name(drum))
        solo = Button(
            "S", "Solo: hear only this drum.", lambda: self.toggle_solo(drum), "", "switch"
        )
        solo.setAccessibleName(f"Solo {name}")
        self.locks[drum], self.mutes[drum], self.solos[drum] = lock, mute, solo
        for button in (lock, mute, solo):
            button.setFixedSize(20, 20)
            button.setFont(theme.font(10, bold=True))
        chip = QWidget()
        chip.setFixedSize(4, 14)
        chip.setStyleSheet(f"background: {theme.DRUM_COLOURS[drum]}; border-radius: 2px;")
        return row(4, chip, 6, Label(name), STRETCH, lock, mute, solo, spacing=1)

    def toggle_mute(self, drum: Drum) -> None:
        if self.memory.solos:
            self.memory.mutes_before_solo ^= {drum}
            self.studio.changed.emit()
        else:
            self.link.set(mute_name(drum), drum not in self.link.mutes)

    def toggle_solo(self, drum: Drum) -> None:
        memory = self.memory
        if not memory.solos:
            memory.mutes_before_solo = self.link.mutes
        memory.solos ^= {drum}
        wanted = ALL_DRUMS - memory.solos if memory.solos else memory.mutes_before_solo
        for each in wanted ^ self.link.mutes:
            self.link.set(mute_name(each), each in wanted)
        self.studio.changed.emit()

    def _end_overruled_solo(self) -> None:
        """A preset or a controller has set the mutes."""
        solos = self.memory.solos
        if solos and self.link.snapshot.connected and self.link.mutes != ALL_DRUMS - solos:
            self.memory.solos = frozenset()
            self.studio.changed.emit()

    def _light(self) -> None:
        memory = self.memory
        mutes = memory.mutes_before_solo if memory.solos else self.link.mutes
        for drum in Drum:
            self.locks[drum].light(drum in memory.locks)
            self.mutes[drum].light(drum in mutes)
            self.solos[drum].light(drum in memory.solos)
