"""Starting one of livegroove's own processes."""

import os
import subprocess
import sys


def child_command(module: str) -> list[str]:
    """The standalone app answers to this form too, and to no other of Python's."""
    return [sys.executable, "-P", "-m", module]


def start_child(module: str, stdin: int, **defaults: str) -> subprocess.Popen[bytes]:
    """Run a module with its output piped. `defaults` are variables that the user's own override.

    It has a process group of its own, so that it outlives a Ctrl-C or a kill of its parent's.
    """
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        child_command(module),
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("LIVEGROOVE_DEBUG") else subprocess.DEVNULL,
        env=defaults | dict(os.environ),
        start_new_session=True,
        creationflags=flags,
    )
