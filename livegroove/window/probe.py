"""Starts Qt and leaves. `doctor` runs this in a process of its own, since Qt aborts if it fails."""

import ctypes
import os
import sys


def main() -> None:
    from PyQt6.QtCore import QLibraryInfo
    from PyQt6.QtWidgets import QApplication

    if sys.platform == "linux" and not {"QT_QPA_PLATFORM", "WAYLAND_DISPLAY"} & set(os.environ):
        # Qt blames the wrong library. Loading its plug-in by hand names the right one.
        plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
        ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    QApplication([])


if __name__ == "__main__":
    main()
