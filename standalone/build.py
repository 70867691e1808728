"""Builds the standalone app for this system, in dist/. It needs only Python 3.11 or 3.12.

python standalone/build.py [--check] [--archive]
"""

import argparse
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK, DIST = HERE.parent / "build" / "app", HERE.parent / "dist"
PYTHON = WORK / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
APP = DIST / ("livegroove.app" if sys.platform == "darwin" else "livegroove")
SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=WORK).returncode:
        sys.exit(status)


def install() -> str:
    """Put a fresh wheel in an environment with no torch, and give its version."""
    if not PYTHON.exists():
        venv.create(WORK / "venv", with_pip=True)
    for stale in (WORK / "wheel", WORK.parent / "lib"):  # setuptools keeps deleted files in lib
        shutil.rmtree(stale, ignore_errors=True)
    pip = (PYTHON, "-m", "pip", "--quiet", "--disable-pip-version-check")
    run(*pip, "wheel", "--no-deps", "--wheel-dir", "wheel", HERE.parent)
    (wheel,) = (WORK / "wheel").glob("*.whl")
    run(*pip, "install", "--force-reinstall", "--no-deps", wheel)
    run(*pip, "install", f"{wheel}[app]")
    return wheel.name.split("-")[1]


def archive(version: str) -> Path:
    """In the form that each system opens by a double click, with links and modes kept."""
    stem = DIST / f"livegroove-{version}-{SYSTEM}-{platform.machine().lower()}"
    if sys.platform == "darwin":
        run("ditto", "-c", "-k", "--keepParent", APP, f"{stem}.zip")
        return Path(f"{stem}.zip")
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(stem), kind, DIST, APP.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="then use the app as a musician would")
    parser.add_argument("--archive", action="store_true", help="then pack it as one file")
    options = parser.parse_args()
    if not (3, 11) <= sys.version_info < (3, 13):
        sys.exit("livegroove needs Python 3.11 or 3.12; run this with one of them.")
    version = install()
    run(PYTHON, HERE / "icon.py", "icon.png")
    places = ("--workpath", "pyinstaller", "--distpath", DIST)
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places, HERE / "app.spec")
    print(f"Built {APP}", flush=True)
    if options.check:
        run(PYTHON, HERE / "check.py", APP)
    if options.archive:
        print(f"Packed {archive(version)}")


if __name__ == "__main__":
    main()
