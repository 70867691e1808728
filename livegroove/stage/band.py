"""Every jam in the engine, the model thread that serves them, and what there is to report."""

import random
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore
from time import perf_counter

from livegroove.controls import DEFAULTS, Values
from livegroove.drummer.manner import Manner
from livegroove.drummer.model import Drummer
from livegroove.errors import LivegrooveError
from livegroove.files.models import load_model
from livegroove.files.presets import load_preset, preset_names
from livegroove.live.asks import Verbs
from livegroove.live.jam import Jam
from livegroove.rhythm.groove import Groove, Region
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.rhythm.meter import Bar
from livegroove.stage.snapshot import Status
from livegroove.stage.threads import Worker

DEVICE_LEAD_S = 0.06
NOTICE_S = 8.0
STALLED_S = 1.0
STALLED = Status("model", "The model is running late, so the last bar is repeating.", ok=False)


def ready_drummer(model: str = "", device: str = "cpu") -> Drummer:
    """A drummer that has already played, so that its first real beat is as quick as any."""
    drummer = load_model(model, device)
    Verbs.of(drummer).inpaint(Groove(Hits.of(), (Bar(),)), Region(0, 1), Manner())
    return drummer


class Band:
    def __init__(
        self,
        drummer: Drummer,
        controls: Values = DEFAULTS,
        seed: int | None = None,
        wake: Callable[[], None] = lambda: None,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        """`wake` is called whenever the engine's own jam has changed."""
        self.drummer, self.verbs = drummer, Verbs.of(drummer)
        self.kit_out = GENERAL_MIDI
        self.make_way: Callable[[], None] = lambda: None  # called before each turn of the model
        self.preset: int | None = None
        self.shown_id: int | None = None
        # These three are replaced whole, so that any thread may read them.
        self.names: Mapping[int, str] = {}
        self._devices: Mapping[int, Jam] = {}
        self._reports: Mapping[str, tuple[Status, float]] = {}  # by topic, with when each lapses
        self._clock = clock
        self._random = random.Random(seed)
        self._busy_since_s = float("inf")
        self._model = Worker("model", self.serve, self.report_error)
        self._disk = ThreadPoolExecutor(1, "disk")
        self._errands = BoundedSemaphore(8)

        def wake_both() -> None:
            wake()
            self._model.wake()

        self.own = Jam(controls, self._random.getrandbits(32), wake=wake_both)

    def start(self) -> None:
        self.serve()  # the first bar is ready before anything can ask for it
        self._model.start()

    def close(self) -> None:
        self._model.close()
        self._disk.shutdown()

    def use(self, drummer: Drummer) -> None:
        self.drummer, self.verbs = drummer, Verbs.of(drummer)

    @property
    def shown(self) -> Jam:
        """The jam that the window, OSC and learnt controls work."""
        return self.own if self.shown_id is None else self._devices.get(self.shown_id, self.own)

    def join(self, id: int, name: str) -> Jam:
        seed = self._random.getrandbits(32)
        jam = Jam(DEFAULTS, seed, DEVICE_LEAD_S, hosted=True, wake=self._model.wake)
        self._devices, self.names = {**self._devices, id: jam}, {**self.names, id: name}
        if self.shown_id is None and not self.own.playing:
            self.shown_id = id
        self._model.wake()
        return jam

    def rename(self, id: int, name: str) -> None:
        if id in self.names:
            self.names = {**self.names, id: name}

    def show(self, id: int | None) -> None:
        self.shown_id = id if id in self._devices else None

    def leave(self, id: int) -> None:
        self._devices = {other: jam for other, jam in self._devices.items() if other != id}
        self.names = {other: name for other, name in self.names.items() if other != id}
        if self.shown_id == id:
            self.shown_id = next(iter(self._devices), None)

    def do(self, jam: Jam, action: str, number: int | None = None) -> None:
        """Any action. Those that need the disk are done on a thread of their own."""
        if action == "keep":
            self.on_disk("keep", lambda: self._keep(jam))
        elif action in ("preset", "next_preset", "previous_preset"):
            self.on_disk("preset", lambda: self._recall(jam, action, number))
        else:
            jam.do(action, self._clock())

    def on_disk(self, topic: str, errand: Callable[[], object]) -> None:
        def run() -> None:
            try:
                errand()
            except LivegrooveError as error:
                self.notice(Status(topic, str(error), ok=False))
            except Exception as error:
                self.report_error(error)
            finally:
                self._errands.release()

        if self._errands.acquire(blocking=False):
            self._disk.submit(run)

    def report(self, status: Status, for_s: float = float("inf")) -> None:
        """Show a line in place of the last on its topic. With no text, only clear that."""
        self._reports = {**self._reports, status.topic: (status, self._clock() + for_s)}

    def notice(self, status: Status) -> None:
        self.report(status, NOTICE_S)

    def report_error(self, error: Exception) -> None:
        self.notice(Status("engine", f"The engine recovered from {error!r:.200}.", ok=False))

    @property
    def status(self) -> list[Status]:
        now_s = self._clock()
        lines = [line for line, until_s in self._reports.values() if line.text and now_s < until_s]
        return [STALLED, *lines] if now_s - self._busy_since_s > STALLED_S else lines

    def serve(self) -> float:
        """The model thread's work: a beat for each jam in turn, until none is owed."""
        while any([self._answer(jam) for jam in (self.own, *self._devices.values())]):  # noqa: C419
            pass
        return float("inf")

    def _answer(self, jam: Jam) -> bool:
        self.make_way()
        now_s = self._clock()
        if (job := jam.next_job(now_s)) is None:
            return False
        self._busy_since_s = now_s
        try:
            jam.accept(job, job.run(self.verbs), self._clock())
        except Exception as error:
            cause = error if isinstance(error, LivegrooveError) else f"{error!r:.200}"
            text = f"The model failed, so the last bar is repeating: {cause}"
            self.notice(Status("model", text, ok=False))
        finally:
            self._busy_since_s = float("inf")
        return True

    def _keep(self, jam: Jam) -> None:
        from livegroove.stage.keep import keep, new_path

        path = new_path()
        keep(jam.tape(), path, self.kit_out)
        self.notice(Status("keep", f"Kept as {path}"))

    def _recall(self, jam: Jam, action: str, number: int | None) -> None:
        names = preset_names()
        if action != "preset":
            number = (self.preset or 0) + (1 if action == "next_preset" else -1)
            number = max(min(number, len(names)), 1)
        if number is None or not 1 <= number <= len(names):
            raise LivegrooveError(f"There is no preset {number or 0}; there are {len(names)}.")
        self.preset = number  # even if it is damaged, so that a footswitch can step past it
        jam.recall(load_preset(names[number - 1]), self._clock())
        self.notice(Status("preset", f"Preset {number}: {names[number - 1]}"))
