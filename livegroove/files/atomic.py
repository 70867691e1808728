"""The one way that livegroove writes a file."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from livegroove.errors import LivegrooveError

# Windows will not replace a file that is open, even for a moment, by a reader or a scanner.
BUSY_WAITS_S = (0.01, 0.03, 0.1, 0.3) if sys.platform == "win32" else ()


def write_atomically(path: Path, content: bytes | str) -> None:
    """Afterwards `path` holds all of `content` or is as it was, even after Ctrl-C or a crash.

    Text is written as UTF-8. Missing folders are made, and a link's target is what is replaced.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        if target.exists() and not target.is_file():
            raise LivegrooveError(f"{path} is not an ordinary file; choose another name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise LivegrooveError(f"{path} is read-only; choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)
        for wait_s in BUSY_WAITS_S:
            with suppress(PermissionError):
                draft.replace(target)
                return
            time.sleep(wait_s)
        draft.replace(target)
    except OSError as error:
        raise LivegrooveError(
            f"Could not write {path} ({error.strerror}); choose another place."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
