"""The middle of the window: the groove, its lanes and the tools that work on it."""

from collections.abc import Callable

from PyQt6.QtCore import QRect
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QFrame

from livegroove.rhythm.groove import Region
from livegroove.window import theme
from livegroove.window.groove_editor import GrooveEditor
from livegroove.window.lanes import Lanes
from livegroove.window.legend import Legend
from livegroove.window.page import gist, live_page, loop_page, playhead_beat
from livegroove.window.parts import Button, Label, Segments, column, describe, panel, row
from livegroove.window.shortcuts import KEYS, bind
from livegroove.window.studio import Studio

PAGE_SIZES = (2, 4, 8)


class GroovePanel(QFrame):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.studio, self.link, self.memory = studio, studio.link, studio.memory
        self.view = GrooveEditor(studio.replace_hit)
        self.lanes = Lanes(studio)
        self.hint = Label(look="hint", elide=True)
        self.sizes = Segments((size, str(size), f"Show {size} bars.") for size in PAGE_SIZES)
        self.tools: dict[str, Button] = {}
        self._first_bar = 0  # of a loop longer than the page
        self._following, self._playing = True, False
        self._shown: tuple[object, ...] = ()

        tool = self._tool
        toolbar = row(
            tool("loop", "Loop", "Loops the bars on show, to work on them.", self.toggle_loop),
            8,
            self.hint,
            Legend(),
            8,
            tool("earlier", "Earlier bars", "Shows earlier bars.", lambda: self.turn(-1), "left"),
            tool("later", "Later bars", "Shows later bars.", lambda: self.turn(1), "right"),
            tool("vary", "Vary", "Plays the loop a little differently.", studio.vary),
            tool("compare", "A/B", "Compares this take with its original.", studio.compare),
            tool("undo", "Undo", "Undo", studio.undo, "undo"),
            tool("redo", "Redo", "Redo", studio.redo, "redo"),
            8,
            self.sizes,
            Label("bars", "hint"),
        )
        toolbar.setStretchFactor(self.hint, 1)
        self.setLayout(column(toolbar, row(self.lanes, self.view), spacing=2, margin=10))
        self.tools["loop"].setIcon(theme.icon("loop"))
        self.tools["loop"].setText(" Loop")
        self.floating = self._floating_tools()

        bind(self, "select_all", self.view.select_all)
        self.sizes.chosen.connect(self._show_bars)
        self.view.selected.connect(self._selected)
        self.view.hit_added.connect(studio.add_hit)
        studio.changed.connect(self._light)
        self._light()

    def _tool(
        self, name: str, label: str, tip: str, act: Callable[[], object], icon: str = ""
    ) -> Button:
        button = self.tools[name] = Button(label, tip, act, icon, "quiet" if icon else "")
        describe(button, label, tip, KEYS.get(name, ""))
        if name in KEYS:
            bind(self, name, act)
        return button

    def _floating_tools(self) -> QFrame:
        tool, studio = self._tool, self.studio
        buttons = (
            tool("rewrite", "Rewrite", "Writes other notes here, new each time.", self.rewrite),
            tool("write_fill", "Fill", "Writes a fill here.", lambda: self.rewrite(fill=True)),
            tool("humanize", "Humanize", "Keeps these notes, and plays them afresh.",
                 lambda: studio.humanize(self._region())),
            tool("delete", "Clear", "Deletes these hits.", self.delete),
        )  # fmt: skip
        for button in buttons:
            button.setFont(theme.font(12))
        buttons[0].setObjectName("primary")
        floating = panel(row(*buttons, spacing=0, margin=2), "floating")
        floating.setParent(self)
        floating.hide()
        return floating

    def toggle_loop(self) -> None:
        if self.studio.loop:
            self.studio.release()
        else:
            self.studio.capture()

    def rewrite(self, fill: bool = False) -> None:
        self.studio.rewrite(self._region(), fill)

    def delete(self) -> None:
        if self.view.selection:
            self.studio.clear(self.view.selection)
        else:
            self.view.change_picked(None)

    def turn(self, pages: int) -> None:
        """Leave the playhead, until it comes to the page turned to."""
        self._first_bar += pages * self.memory.bars_shown
        self._following = False
        self.view.select(None)

    def frame(self) -> None:
        jam, present, beat = self.link.lately, self.link.present, self.link.beat
        loop, size = self.studio.loop, self.memory.bars_shown
        started, self._playing = jam.playing and not self._playing, jam.playing
        self._following |= started
        if loop:
            if jam.playing and present and present.loop_bar is not None:
                playing_bar = present.loop_bar - present.loop_bar % size
                self._following |= playing_bar == self._first_bar
                if self._following and not self.view.in_use:
                    self._first_bar = playing_bar
            last_bar = len(loop.bars) - 1
            self._first_bar = min(max(self._first_bar, 0), last_bar) // size * size
        if (shown := (gist(jam), present, self._first_bar)) != self._shown:
            self._shown = shown
            first = self._first_bar
            page = loop_page(jam, loop, first, size) if loop else live_page(jam, present, size)
            self.view.show_page(page)
            self.view.show_state(self.link.mutes, self._invitation())
            self.hint.setText(self._hint())
        playhead = playhead_beat(self.view.page, present, beat) if jam.playing else None
        self.view.show_playhead(playhead)

    def _invitation(self) -> str:
        jam = self.link.snapshot.jam
        if self.studio.loop:
            return "Drag over beats and press Rewrite, or double-click to add hits"
        if not jam.playing:
            return "Press Space to play"
        return "Listening: play the pads or your controller" if jam.doing == "listening" else ""

    def _hint(self) -> str:
        take, page = self.studio.takes.current, self.view.page
        if not (take and page.looped):
            return "Drag over any beats and drums to rewrite them"
        if self.studio.takes.comparing:
            return f"The original of take {take.number}"
        bars = len(page.groove.bars)
        where = f", bars {page.first_bar + 1} to {page.end_bar} of {bars}"
        return f"Take {take.number}{where if bars > len(page.numbers) else ''}"

    def _region(self) -> Region:
        """The selection, or else all that is on show."""
        return self.view.selection or Region(self.view.page.start_beat, self.view.page.end_beat)

    def _show_bars(self, size: int) -> None:
        self.memory.bars_shown = size
        self.view.select(None)
        self.studio.changed.emit()

    def _selected(self, region: Region | None) -> None:
        if region:
            self.studio.capture()
        self.floating.setVisible(region is not None and not self.view.dragging)
        self._place_floating()

    def _place_floating(self) -> None:
        """On the ruler above the selection, where it hides no hit."""
        if self.view.selection:
            box = self.view.scale.box(self.view.selection).toRect().translated(self.view.pos())
            place = QRect(box.topLeft(), self.floating.sizeHint())
            place.moveCenter(box.center())
            place.moveTop(self.view.y() + 2)
            place.moveRight(min(place.right(), self.view.geometry().right()))
            place.moveLeft(max(place.left(), self.view.x()))
            self.floating.setGeometry(place)
            self.floating.raise_()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._place_floating()

    def _light(self) -> None:
        loop, takes, tools = self.studio.loop, self.studio.takes, self.tools
        tools["loop"].light(loop is not None)
        tools["compare"].light(takes.comparing and loop is not None)
        tools["compare"].setEnabled(loop is not None)
        tools["undo"].setEnabled(takes.can_undo)
        tools["redo"].setEnabled(bool(takes.undone))
        for name in ("earlier", "later"):
            tools[name].setVisible(loop is not None and len(loop.bars) > self.memory.bars_shown)
        self.sizes.show_value(self.memory.bars_shown)
        selection, picked = self.view.selection, self.view.picked
        if loop is None or (selection and selection.end_beat > loop.length_beats):
            self.view.select(None)
        elif picked and picked not in list(loop.hits):
            self.view.select(selection)
        self._shown = ()
