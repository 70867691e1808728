"""Saves the window's own icon at full size, for PyInstaller to convert: python icon.py OUT.png"""

import sys

from PyQt6.QtGui import QGuiApplication

from livegroove.window import theme

if __name__ == "__main__":
    app = QGuiApplication(["icon", "-platform", "offscreen"])
    sys.exit(not theme.icon_image("app", theme.ACCENT, 1024).save(sys.argv[1]))
