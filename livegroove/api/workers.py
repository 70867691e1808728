"""Spreading work over processes.

multiprocessing's Pool waits for ever on a worker that is killed, and ProcessPoolExecutor then
fails every job. With a pipe for each worker, a death costs one job and is seen at once.
"""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import Any, TypeVar

from livegroove.errors import LivegrooveError

Job = TypeVar("Job")
Done = TypeVar("Done")


def spread(
    work: Callable[[Job], Done], jobs: Sequence[Job], processes: int
) -> Generator[tuple[Job, Done | None], None, None]:
    """Each job with its result as it finishes, or with None if the process doing it died."""
    waiting = list(reversed(jobs))
    with _workers(work, min(processes, len(jobs))) as idle:
        busy: dict[Any, Job] = {}
        while waiting or busy:
            while waiting and idle:
                pipe = idle.pop()
                busy[pipe] = waiting.pop()
                with suppress(OSError):  # a death is found below
                    pipe.send(busy[pipe])
            if not busy:
                raise LivegrooveError("Every worker process was stopped; run it again.")
            ready: list[Any] = wait(list(busy))
            for pipe in ready:
                try:
                    result = pipe.recv()
                    idle.append(pipe)
                except (EOFError, OSError):
                    result = None
                if isinstance(result, Exception):
                    raise result
                yield busy.pop(pipe), result


@contextmanager
def _workers(work: Callable[[Any], object], count: int) -> Iterator[list[Any]]:
    """A pipe to each of `count` processes, which end with the block."""
    context = multiprocessing.get_context("spawn")
    pipes, started = [], []
    try:
        with _deaf_to_ctrl_c():
            for _ in range(count):
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(work, theirs), daemon=True)
                process.start()
                theirs.close()
                pipes.append(ours)
                started.append(process)
        yield list(pipes)
    finally:
        for process in started:
            process.terminate()
        for process, pipe in zip(started, pipes, strict=True):
            pipe.close()
            process.join()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. Workers inherit ignoring it, and are ended by us."""
    in_charge = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_charge else None
    try:
        yield
    finally:
        if before is not None:
            signal.signal(signal.SIGINT, before)


def _serve(work: Callable[[Any], object], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a half-written file is removed
    try:
        while True:
            job = pipe.recv()
            try:
                result = work(job)
            except Exception as error:  # for the caller to raise
                result = error
            pipe.send(result)
    except (EOFError, OSError):  # the caller has gone
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
