"""Asking the system to run a thread, and its process, on time."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

NICENESS = 10  # a tenth of a busy core; any nicer, and a busy machine would starve it


def ask_for_real_time() -> bool:
    """Put the calling thread ahead of ordinary work, and say whether the system allowed it."""
    with suppress(OSError):
        if sys.platform == "linux":
            os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(5))
            return True
        if sys.platform == "darwin":
            user_interactive = 0x21
            return not ctypes.CDLL(None).pthread_set_qos_class_self_np(user_interactive, 0)
        if sys.platform == "win32":
            this_thread, time_critical = ctypes.c_void_p(-2), 15
            return bool(ctypes.windll.kernel32.SetThreadPriority(this_thread, time_critical))
    return False


def stay_alert() -> None:
    """Keep this process at full speed. macOS and Windows slow one that has no window in front."""
    if sys.platform == "darwin":
        import appnope

        appnope.nope()
    elif sys.platform == "win32":
        ctypes.windll.winmm.timeBeginPeriod(1)
        this_process, power_throttling = ctypes.c_void_p(-1), 4
        speed, timers = 0x1, 0x4  # only Windows 11 knows the second, and 10 refuses it
        for throttles in (speed, speed | timers):
            state = (ctypes.c_uint32 * 3)(1, throttles, 0)  # version, which to set, which are on
            ctypes.windll.kernel32.SetProcessInformation(
                this_process, power_throttling, state, ctypes.sizeof(state)
            )


def give_way() -> None:
    """Put this process, and the threads that it goes on to start, behind ordinary work."""
    with suppress(OSError):
        if sys.platform == "win32":
            this_process, below_normal = ctypes.c_void_p(-1), 0x4000
            ctypes.windll.kernel32.SetPriorityClass(this_process, below_normal)
        else:
            os.nice(NICENESS)
        # Linux may share the CPU between sessions first, whatever the niceness within each.
        if sys.platform == "linux" and os.getsid(0) == os.getpid():
            Path("/proc/self/autogroup").write_text(str(NICENESS))
