"""Asking the system to run a thread on time."""

import ctypes
import os
import sys
from contextlib import suppress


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
