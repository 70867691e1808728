"""One device in a Live Set. Its script is asked on a thread of its own; all else is the host's."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from livegroove.controls import Value
from livegroove.errors import LivegrooveError
from livegroove.live.asks import manner_of
from livegroove.live.timeline import Timeline
from livegroove.ports.device_clips import ClipVerbs
from livegroove.ports.device_panel import PanelMirror
from livegroove.ports.device_playback import Playback
from livegroove.ports.device_protocol import BUTTONS, CLIP_BUTTONS, EAR, Send
from livegroove.ports.device_script import Script
from livegroove.ports.device_song import Reading, read_kit, read_song
from livegroove.ports.device_table import TableMirror
from livegroove.rhythm.maps import DrumMap
from livegroove.rhythm.meter import Bar
from livegroove.stage.band import Band
from livegroove.stage.snapshot import Status

READ_CLIPS_S, READ_LOOP_S, READ_KIT_S = 0.15, 0.4, 2.0
PONG_S = 0.1
PRINTED_BARS = 8


class Instance:
    def __init__(self, band: Band, token: int, send: Send) -> None:
        self.session = random.randrange(1, 2**24)
        self.linked = False  # whether the device has emptied its tables for this session
        self.playback: Playback | None = None  # an ear has none
        self.table, self.script = TableMirror(send), Script(send)
        self._band, self._token, self._send = band, token, send
        self._panel = PanelMirror(send)
        self._values: dict[str, Value] = {}
        self._name = "Live"
        self._rack: DrumMap | None = None
        self._thru = True
        self._tables_state: tuple[Timeline, int] | None = None  # what they were last made from
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="device script")
        self._errands: dict[str, tuple[Future[Any], Callable[[Any], None]]] = {}
        self._pong_s = self._read_song_s = self._read_kit_s = 0.0  # when each is next due

    @property
    def is_ear(self) -> bool:
        return bool(self._values.get(EAR.name))

    @property
    def busy(self) -> bool:
        return not all(errand.done() for errand, _ in self._errands.values())

    def greet(self, session: float) -> None:
        self.linked = session == self.session
        if self.linked:
            self._panel.resend()
        else:
            self.table.emptied()
            self._send("welcome", [self.session])

    def hear_panel(self, numbers: Sequence[float], now_s: float) -> None:
        moved = self._panel.hear(numbers)
        self._values |= moved
        if self.is_ear:
            self._leave()
        elif self.playback is None:
            self.playback = Playback(self._band.join(self._token, self._name), self._kit)
            self._read_kit_s = self._read_song_s = now_s
            moved = self._values
        if self.playback:
            for name in moved.keys() - {EAR.name}:
                self.playback.jam.set(name, moved[name], now_s)

    def hear_clock(self, numbers: Sequence[float], now_s: float) -> None:
        if self.playback and self.playback.follow(numbers, now_s):
            self._read_song_s = now_s

    def press(self, place: int, now_s: float) -> None:
        button = BUTTONS[place]
        if self.playback is None:
            say = partial(
                self.script.ask, "say", text="An ear plays nothing. Switch Ear off first."
            )
            self._run("clip", say, lambda _: None)
        elif button in CLIP_BUTTONS:
            self._run("clip", partial(self._edit_clip, button.does, self.playback), lambda _: None)
        else:
            self.playback.jam.do(button.does, now_s)

    def update(self, now_s: float) -> None:
        """Brings the device up to date."""
        if not self.linked:
            return
        self._collect()
        playback = self.playback
        thru = playback.thru if playback else True
        if thru != self._thru or now_s >= self._pong_s:
            self._thru, self._pong_s = thru, now_s + PONG_S
            self._send("pong", [int(thru)])
        if playback is None:
            self.table.update({}, now_s)
            return
        playback.kit = self._kit
        if (state := (playback.song, playback.jam.revision)) != self._tables_state:
            self._tables_state = state
            self.table.update(playback.tables(now_s), now_s, playback.rushing)
        self._panel.show(playback.jam.controls)
        if now_s >= self._read_kit_s and self._run(
            "kit", partial(read_kit, self.script), self._fit
        ):
            self._read_kit_s = now_s + READ_KIT_S
        read = partial(read_song, self.script, playback.humanizing, playback.song.running)
        if now_s >= self._read_song_s and self._run(
            "song", partial(read, playback.bar), self._read
        ):
            self._read_song_s = now_s + (READ_CLIPS_S if playback.humanizing else READ_LOOP_S)

    def close(self) -> None:
        self.script.close()
        self._worker.shutdown(wait=False, cancel_futures=True)
        self._leave()

    @property
    def _kit(self) -> DrumMap:
        return self._rack or self._band.kit_out

    def _leave(self) -> None:
        if self.playback:
            self._values |= {
                n: v for n, v in self.playback.jam.controls.items() if n in self._values
            }
            self.playback = None
            self._band.leave(self._token)

    def _run(self, kind: str, errand: Callable[[], Any], then: Callable[[Any], None]) -> bool:
        """Starts an errand, unless one of its kind is under way."""
        if starts := kind not in self._errands:
            self._errands[kind] = self._worker.submit(errand), then
        return starts

    def _collect(self) -> None:
        for kind, (errand, then) in list(self._errands.items()):
            if errand.done():
                del self._errands[kind]
                try:
                    then(errand.result())
                except Exception as error:  # whatever went wrong with a clip, the music goes on
                    self._band.notice(Status("device", f"{self._name}: {error}", ok=False))

    def _fit(self, track: tuple[str, DrumMap | None]) -> None:
        name, self._rack = track
        if name != self._name and self.playback:
            self._name = name
            self._band.rename(self._token, name)

    def _read(self, reading: Reading) -> None:
        if self.playback:
            self.playback.read(reading)

    def _edit_clip(self, verb: str, playback: Playback) -> None:
        controls = playback.jam.controls
        manner = manner_of(controls, seed=random.randrange(2**32))
        bar = Bar(playback.bar.meter, playback.song.bpm)
        self.script.ask("say", text="Working")
        line = "That failed. The app's window says why."
        try:
            clips = ClipVerbs(self.script, self._band.drummer, manner, playback.kit, bar)
            verbs: dict[str, Callable[[], str]] = {
                "humanize": lambda: clips.humanize(float(controls["humanize"])),
                "inpaint": clips.inpaint,
                "fill": lambda: clips.inpaint(fill=True),
                "generate": lambda: clips.generate(int(controls["phrase"])),
                "continue": clips.play_on,
                "print": lambda: clips.write(playback.jam.lately(PRINTED_BARS), "Printed"),
                "restore": clips.restore,
            }
            line = verbs[verb]()
        except LivegrooveError as error:
            line = str(error)
        finally:
            with suppress(LivegrooveError):
                self.script.ask("say", text=line)
