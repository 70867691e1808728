"""The live engine's timing, launch, memory and CPU. For Linux, whose kernel stamps each packet.

A hit's lateness is the kernel's stamp on its OSC packet, less its deadline. QTimer is measured the
same way at the same time, from inside the real window.
"""

import argparse
import os
import random
import re
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient

from livegroove.controls import DEFAULTS, MODES
from livegroove.files.settings import update_settings
from livegroove.ports.osc import hit_packet
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import GENERAL_MIDI
from livegroove.stage.remote import Remote

SO_TIMESTAMPNS = 35
EIGHTHS = (Piece.KICK, Piece.CLOSED_HAT, Piece.SNARE, Piece.CLOSED_HAT)


class Receiver:
    def __init__(self) -> None:
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.socket.setblocking(False)
        self.port = self.socket.getsockname()[1]

    def drain(self) -> Iterator[tuple[float, float]]:
        """Each waiting hit's beat, and when it was sent, by time.perf_counter."""
        while True:
            try:
                packet, [(*_, stamp)], *_ = self.socket.recvmsg(256, 64)
            except BlockingIOError:
                return
            seconds, nanoseconds = struct.unpack("ll", stamp)
            clocks_apart_s = max(time.perf_counter() - time.time() for _ in range(3))
            yield OscMessage(packet).params[2], seconds + nanoseconds / 1e9 + clocks_apart_s


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def wait_for(condition: Callable[[], object]) -> None:
    deadline_s = time.perf_counter() + 60
    while not condition():
        assert time.perf_counter() < deadline_s, "the engine did not answer"
        time.sleep(0.005)


def spread(late_s: list[float]) -> tuple[str, float]:
    p99_s = quantiles(late_s, n=100, method="inclusive")[-1]
    figures = (1000 * figure for figure in (median(late_s), p99_s, max(late_s)))
    return "p50 {:.2f}, p99 {:.2f}, max {:.2f} ms".format(*figures) + f" ({len(late_s)})", p99_s


def window_with_qtimer(port: int) -> None:
    """The real window, and in it the usual way of timing notes in a Qt app."""
    from PyQt6.QtCore import Qt, QTimer
    from PyQt6.QtWidgets import QApplication

    from livegroove.window import theme
    from livegroove.window.main_window import MainWindow

    app, out = QApplication([]), socket.socket(type=socket.SOCK_DGRAM)
    theme.dress(app)
    window = MainWindow(Remote())
    window.resize(1280, 720)
    window.show()
    start_s = time.perf_counter()

    def send_at(due_s: float) -> None:
        def send() -> None:
            out.sendto(packet, ("127.0.0.1", port))
            send_at(due_s + random.uniform(0.02, 0.06))

        packet = hit_packet(36, 100, due_s - start_s)
        wait_ms = max(0, round(1000 * (due_s - time.perf_counter())))
        QTimer.singleShot(wait_ms, Qt.TimerType.PreciseTimer, send)

    print(start_s, flush=True)
    send_at(start_s + 1)
    app.exec()


@contextmanager
def started(*command: str) -> Iterator[subprocess.Popen[str]]:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *command], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def lateness(hits: Receiver, seconds: float) -> None:
    ticks, remote = Receiver(), Remote()
    try:
        wait_for(lambda: remote.snapshot.connected)
        with started(__file__, "--window", str(ticks.port)) as window:
            start_s = float(window.stdout.readline())
            remote.set("tempo", 300)
            remote.do("play")
            wait_for(lambda: remote.snapshot.jam.playing)
            time.sleep(1)
            timeline, ours_s, qt_s = remote.snapshot.jam.timeline, [], []
            list(hits.drain()), list(ticks.drain())
            end_s = time.perf_counter() + seconds
            while time.perf_counter() < end_s:
                remote.set("density", random.uniform(0.5, 0.9))  # the model plans a bar again
                time.sleep(0.02)
                ours_s += [sent_s - timeline.time_at(beat) for beat, sent_s in hits.drain()]
                qt_s += [abs(sent_s - start_s - due_s) for due_s, sent_s in ticks.drain()]
            missed = remote.snapshot.timing.repeated_beats
            remote.do("stop")
    finally:
        remote.close()
    (ours, ours_p99_s), (qt, qt_p99_s) = spread(ours_s), spread(qt_s)
    row("Lateness of a hit, window painting and model busy", ours, "p99 1 ms")
    row("The same from a QTimer in the window", qt, "")
    row("Our p99 over QTimer's", f"{ours_p99_s / qt_p99_s:.2f}", "0.33")
    row("Beats missed at 300 BPM meanwhile", str(missed), "0")


def launch(hits: Receiver) -> None:
    times_s = []
    for _ in range(3):
        list(hits.drain())
        start_s = time.perf_counter()
        with started("-m", "livegroove", "serve", "--play", "--seed", "1"):
            first: list[tuple[float, float]] = []
            wait_for(lambda first=first: first.extend(hits.drain()) or first)
        times_s.append(first[0][1] - start_s)
    row("Launch to first hit, median of 3", f"{median(times_s):.2f} s", "1 s")


def usage(pid: int) -> tuple[float, float]:
    """Resident megabytes and CPU seconds of a process and its children, less JACK's own memory."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    sizes = re.findall(r"Rss(?:Anon|File):\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    megabytes = sum(map(int, sizes)) * 1024 / 1e6
    cpu_s = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for more_megabytes, more_s in map(usage, map(int, children.read_text().split())):
            megabytes, cpu_s = megabytes + more_megabytes, cpu_s + more_s
    return megabytes, cpu_s


def soak(hits: Receiver, seconds: float) -> None:
    """The five modes in turn at 120 BPM, with a player on OSC, and then a few beats at 40."""
    remote = Remote()
    try:
        wait_for(lambda: remote.snapshot.connected)
        [port] = [
            s.text.split(":")[1].strip(".") for s in remote.snapshot.status if s.topic == "osc"
        ]
        player, pid = SimpleUDPClient("127.0.0.1", int(port)), remote.snapshot.engine_pid
        list(hits.drain())
        remote.do("play")
        wait_for(lambda: remote.snapshot.jam.playing)
        timeline, eighths = remote.snapshot.jam.timeline, round(4 * seconds)
        turn, late_s, samples = min(eighths // len(MODES), 256), [], []
        for eighth in range(eighths):
            time.sleep(max(0.0, timeline.time_at(eighth / 2) - time.perf_counter()))
            mode = MODES[eighth // turn % len(MODES)]
            if eighth % turn == 0:
                remote.set("mode", mode)
            if mode != "trade" or eighth // 32 % 2:
                note = GENERAL_MIDI.note(EIGHTHS[eighth % 4]), random.randint(70, 110)
                player.send_message("/livegroove/note", note)
            late_s += [sent_s - timeline.time_at(beat) for beat, sent_s in hits.drain()]
            if eighth in (eighths // 4, eighths - 1):
                samples.append((*usage(pid), time.perf_counter()))
        remote.set("mode", "generate")
        remote.set("tempo", 40)
        time.sleep(4.5)
        missed = remote.snapshot.timing.repeated_beats
    finally:
        remote.close()
    (first_mb, first_cpu_s, first_s), (last_mb, last_cpu_s, last_s) = samples
    tenth = len(late_s) // 10
    drift_ms = 1000 * (median(late_s[-tenth:]) - median(late_s[:tenth]))
    row(f"Lateness in a soak of {seconds:g} s", spread(late_s)[0], "p99 1 ms")
    row("Drift, its last tenth against its first", f"{drift_ms:+.2f} ms", "None")
    row("Beats missed, at 120 and then 40 BPM", str(missed), "0")
    memory = f"{first_mb:.0f} MB, {last_mb:.0f} MB"
    row("Engine and MIDI driver, a quarter in and at the end", memory, "150 MB, flat")
    row("Share of a core", f"{(last_cpu_s - first_cpu_s) / (last_s - first_s):.1%}", "5%")


def next_beat() -> None:
    """In one thread, from a knob or a note to the next beat's being ready to send."""
    import torch
    from model import CELLS, STEPS, GrooVae

    from livegroove.live.asks import Verbs
    from livegroove.live.jam import Jam
    from livegroove.stage.band import ready_drummer

    torch.set_num_threads(1)
    verbs, baseline, grid = Verbs.of(ready_drummer()), GrooVae().eval(), torch.rand(STEPS, CELLS)

    def timed(work: Callable[..., object], *arguments: object) -> float:
        start_s = time.perf_counter()
        work(*arguments)
        return time.perf_counter() - start_s

    def plan(jam: Jam, now_s: float) -> bool:
        if job := jam.next_job(now_s):
            jam.accept(job, job.run(verbs), now_s)
        return job is not None

    def respond(jam: Jam, change: str, beat: int, now_s: float) -> None:
        if change == "note":
            # A note that was foreseen exactly would not reach the model.
            jam.hear(now_s - random.uniform(0, 0.02), EIGHTHS[beat % 3], random.randint(70, 110))
        else:
            jam.set(change, random.random(), now_s)
        assert plan(jam, now_s)

    knobs = [("generate", "intensity"), ("generate", "density")]
    for mode, change in knobs + [(mode, "note") for mode in MODES[1:4]]:
        jam, times_s = Jam({**DEFAULTS, "mode": mode, "fills": 0}), []
        jam.do("play", 0.0)
        for beat in range(120):
            if change == "note":
                jam.hear(jam.timeline.time_at(beat), EIGHTHS[2 * beat % 4], 90)
            now_s = jam.timeline.time_at(beat + 0.75)  # a note matters once the next beat is near
            while plan(jam, now_s):
                pass
            times_s.append(timed(respond, jam, change, beat, now_s))
        ours_s, base_s = median(times_s[40:]), median(timed(baseline, grid) for _ in range(20))
        figure = f"{1000 * ours_s:.2f} ms, {ours_s / base_s:.2f} x GrooVAE's shape"
        row(f"A new {change} to the next beat ready, {mode}", figure, "0.1 x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=12, help="of the lateness test")
    parser.add_argument("--soak", type=float, default=20, help="seconds; 3600 for the full run")
    parser.add_argument("--window", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.window:
        window_with_qtimer(args.window)
        return
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "LIVEGROOVE_DEVICE_PORT": "0"}
    hits = Receiver()
    row("Measure", "Result", "Target")
    row("---", "---", "---")
    for measure, arguments in ((launch, ()), (lateness, (args.seconds,)), (soak, (args.soak,))):
        with TemporaryDirectory() as os.environ["LIVEGROOVE_HOME"]:
            update_settings(audio="off", osc_port=0, osc_out=f"127.0.0.1:{hits.port}")
            measure(hits, *arguments)
    next_beat()


if __name__ == "__main__":
    main()
