# PyInstaller's recipe. build.py runs it in build/app, which holds the wheel and the icon.
# The app is a folder: as one file it would unpack itself at every launch.

import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ICON = str(Path("icon.png").resolve())
(WHEEL,) = Path("wheel").resolve().glob("*.whl")

# On Linux, a library of the build machine's would shadow the one that the user's sound server and
# drivers were made for. So only these come along: desktops lack them, or have other versions.
XCB = ("cursor", "icccm", "image", "keysyms", "render-util", "util")
CARRIED = ("atomic", "bz2", "crypto", "ffi", "ssl", *(f"xcb-{part}" for part in XCB))
# Qt's translations, its PDF reader, its GTK theme, and OpenGL in software
UNUSED = r"Qt6.translations|Qt6?Pdf|qpdf|qgtk3|opengl32sw"
# Windows loads one copy of these for the whole process, and Qt's may be older than others need.
VISUAL_C = r"(msvcp|vcruntime)140\w*\.dll"

found = Analysis(
    ["launch.py"],
    hiddenimports=[*collect_submodules("livegroove"), "_cffi_backend"],  # miniaudio's
    datas=[
        *collect_data_files("livegroove"),
        *copy_metadata("livegroove", recursive=True),  # the version, and every licence
        *copy_metadata("aalink"),
        (str(WHEEL), "."),  # the source, and the way to the `train` extra
    ],
    excludes=["tkinter", "setuptools", "pip"],
)
if sys.platform == "linux":
    found.exclude_system_libraries([f"lib{name}.so*" for name in CARRIED])


def newest(name, source):
    if sys.platform == "win32" and re.fullmatch(VISUAL_C, Path(name).name, re.IGNORECASE):
        return str(Path(os.environ["SYSTEMROOT"], "System32", Path(name).name))
    return source


files = [
    (name, newest(name, source), kind)
    for name, source, kind in found.binaries + found.datas
    if not re.search(UNUSED, name)
]

# Only on Windows must a program choose between having a console and having none.
consoles = {
    "win32": {"livegroove": False, "livegroove-cli": True},
    "darwin": {"livegroove": False},
}.get(sys.platform, {"livegroove": True})
modules = PYZ(found.pure)
programs = [
    EXE(
        modules,
        found.scripts,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else ICON,
        exclude_binaries=True,
        upx=False,
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="livegroove", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="livegroove.app",
        icon=ICON,
        bundle_identifier="app.livegroove",
        version=version("livegroove"),
        info_plist={
            "LSApplicationCategoryType": "public.app-category.music",
            "NSHighResolutionCapable": True,
            "NSLocalNetworkUsageDescription": "For Ableton Link, and OSC to other machines.",
        },
    )
