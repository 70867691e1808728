"""Colours, type and icons."""

from functools import cache
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PyQt6.QtSvg import QSvgRenderer
from PyQt6.QtWidgets import QApplication

from livegroove.files.text_grid import ROWS, drum_label
from livegroove.rhythm.drums import Drum

NIGHT = "#0d0f13"
WELL = "#111419"
PANEL = "#181c23"
RAISED = "#242933"
HOVER = "#303643"
FAINT = "#596272"
MUTED = "#8f99aa"
TEXT = "#e9ecf2"
ACCENT = "#ffb454"
GOOD = "#5fd9a6"
BAD = "#ff7a70"

DRUM_COLOURS = {
    Drum.KICK: "#ff7666",
    Drum.SNARE: "#ffb454",
    Drum.CLOSED_HAT: "#4fd8c2",
    Drum.OPEN_HAT: "#62c4f5",
    Drum.LOW_TOM: "#e58be0",
    Drum.MID_TOM: "#bb94f7",
    Drum.HIGH_TOM: "#929ffc",
    Drum.CRASH: "#f2df7c",
    Drum.RIDE: "#b2e07c",
}

LANES = ROWS  # from the top

# SVG outlines on a 24 by 24 square.
ICONS = {
    "play": '<path fill="currentColor" d="M8 5.5v13l11-6.5z"/>',
    "stop": '<rect fill="currentColor" x="7" y="7" width="10" height="10" rx="1"/>',
    "undo": '<path d="M8.5 5.5l-4 4 4 4M5 9.5h9.5a4.75 4.75 0 0 1 0 9.5H10"/>',
    "redo": '<path d="M15.5 5.5l4 4-4 4M19 9.5H9.5a4.75 4.75 0 0 0 0 9.5H14"/>',
    "left": '<path d="M14.5 6.5L9 12l5.5 5.5"/>',
    "right": '<path d="M9.5 6.5L15 12l-5.5 5.5"/>',
    "down": '<path d="M7 10l5 5 5-5"/>',
    "lock": '<rect x="5.5" y="11" width="13" height="9" rx="2"/>'
    '<path d="M8.5 11V8a3.5 3.5 0 0 1 7 0v3"/>',
    "loop": '<path d="M17 3.5l3 3-3 3M4 12v-1.5a4 4 0 0 1 4-4h11.5'
    'M7 20.5l-3-3 3-3M20 12v1.5a4 4 0 0 1-4 4H4.5"/>',
    "export": '<path d="M12 15V4M8 7.5l4-4 4 4M5 13v5a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-5"/>',
    "stage": '<path d="M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5"/>',
    "setup": '<path d="M4 7.5h8M17 7.5h3M4 16.5h3M12 16.5h8"/>'
    '<circle cx="14.5" cy="7.5" r="2.5"/><circle cx="9.5" cy="16.5" r="2.5"/>',
    "menu": '<path d="M4.5 7h15M4.5 12h15M4.5 17h15"/>',
    "close": '<path d="M6.5 6.5l11 11M17.5 6.5l-11 11"/>',
    "mark": f'<path stroke-width="3" stroke="{DRUM_COLOURS[Drum.KICK]}" d="M3.5 4v16"/>'
    f'<path stroke-width="3" stroke="{DRUM_COLOURS[Drum.CLOSED_HAT]}" d="M9.8 10v4"/>'
    f'<path stroke-width="3" stroke="{ACCENT}" d="M15 6v12"/>'
    f'<path stroke-width="3" stroke="{DRUM_COLOURS[Drum.MID_TOM]}" d="M20.5 9v6"/>',
}
# The mark on a tile, with the margin and corners of macOS's own icons.
ICONS["app"] = (
    '<linearGradient id="shade" x1="0" y1="0" x2="0" y2="1">'
    f'<stop offset="0" stop-color="{HOVER}"/><stop offset="1" stop-color="{NIGHT}"/>'
    '</linearGradient><rect x="2.35" y="2.35" width="19.3" height="19.3" rx="4.3" stroke="none" '
    f'fill="url(#shade)"/><g transform="translate(4.8 4.8) scale(0.6)">{ICONS["mark"]}</g>'
)

STYLE_SHEET = f"""
QFrame#panel {{ background: {PANEL}; border-radius: 10px; }}
QFrame#floating {{ background: {RAISED}; border-radius: 7px; }}
QFrame#floating QPushButton {{ min-height: 20px; padding: 0 9px; border-radius: 5px; }}
QFrame#learning {{ border: 2px dashed {ACCENT}; border-radius: 6px; }}
QAbstractSpinBox {{ min-height: 0; }}
QFrame#segments {{ background: {WELL}; border-radius: 8px; }}
QLabel#hint, QLabel#caption {{ color: {MUTED}; }}
QLabel#fault {{ color: {BAD}; }}
QPushButton, QComboBox, QAbstractSpinBox, QLineEdit {{
    background: {RAISED}; color: {TEXT}; border: 1px solid transparent; border-radius: 6px;
    padding: 0 11px; min-height: 28px; outline: none;
    selection-background-color: {ACCENT}; selection-color: {NIGHT};
}}
QPushButton#quiet, QPushButton#segment, QPushButton#switch {{
    background: transparent; color: {MUTED};
}}
QPushButton#quiet {{ padding: 0 7px; }}
QPushButton#switch {{ padding: 0; min-height: 0; border-radius: 4px; color: {FAINT}; }}
QPushButton:hover, QPushButton#quiet:hover, QPushButton#segment:hover, QPushButton#switch:hover,
QComboBox:hover, QAbstractSpinBox:hover {{ background: {HOVER}; color: {TEXT}; }}
QPushButton:checked, QPushButton:pressed, QPushButton#primary, QPushButton#switch:checked,
QPushButton#quiet:checked {{ background: {ACCENT}; color: {NIGHT}; }}
QPushButton#primary:hover {{ background: #ffc780; }}
QPushButton#segment:checked {{ background: {HOVER}; color: {ACCENT}; }}
QPushButton:focus, QComboBox:focus, QAbstractSpinBox:focus, QLineEdit:focus {{
    border-color: {MUTED};
}}
QPushButton:disabled, QPushButton#quiet:disabled, QPushButton#segment:disabled,
QComboBox:disabled, QAbstractSpinBox:disabled {{ color: {FAINT}; }}
QPushButton::menu-indicator {{ width: 0; }}
QComboBox {{ padding-right: 24px; combobox-popup: 0; }}
QComboBox::drop-down {{ border: none; width: 0; }}
QComboBox QAbstractItemView, QMenu {{
    background: {RAISED}; border: 1px solid {FAINT}; padding: 4px; outline: none;
}}
QComboBox QAbstractItemView::item {{ min-height: 24px; padding: 0 6px; }}
QMenu::item {{ padding: 6px 18px; border-radius: 4px; }}
QMenu::item:disabled {{ color: {FAINT}; }}
QMenu::item:selected, QAbstractItemView::item:selected {{ background: {HOVER}; color: {ACCENT}; }}
QMenu::separator {{ height: 1px; background: {HOVER}; margin: 4px 8px; }}
QListWidget, QScrollArea {{ background: transparent; border: none; outline: none; }}
QListWidget::item {{ padding: 5px; min-height: 22px; border-radius: 6px; }}
QScrollBar:vertical {{ background: transparent; width: 6px; }}
QScrollBar::handle:vertical {{ background: {HOVER}; border-radius: 3px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QToolTip {{ background: {RAISED}; color: {TEXT}; border: 1px solid {FAINT}; padding: 5px; }}
"""


def drum_name(drum: Drum) -> str:
    return drum_label(drum).capitalize()


def colour(name: str, opacity: float = 1.0) -> QColor:
    made = QColor(name)
    made.setAlphaF(opacity)
    return made


def font(size_px: int, bold: bool = False, spacing_px: float = 0.0) -> QFont:
    made = QFont("Inter")
    made.setPixelSize(size_px)
    made.setWeight(QFont.Weight.Bold if bold else QFont.Weight.Medium)
    made.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, spacing_px)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return made


def icon_image(name: str, ink: str, size_px: int = 96) -> QPixmap:
    svg = (
        f'<svg viewBox="0 0 24 24" color="{ink}" stroke="{ink}" fill="none" stroke-width="2" '
        f'stroke-linecap="round" stroke-linejoin="round">{ICONS[name]}</svg>'
    )
    image = QPixmap(size_px, size_px)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    return image


@cache
def icon(name: str, ink: str = TEXT) -> QIcon:
    made = QIcon(icon_image(name, ink))
    made.addPixmap(icon_image(name, NIGHT), QIcon.Mode.Normal, QIcon.State.On)
    made.addPixmap(icon_image(name, FAINT), QIcon.Mode.Disabled)
    return made


def dress(app: QApplication) -> None:
    """Give the whole application its look, the same on every system."""
    for path in (Path(__file__).parent / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    app.setStyle("Fusion")
    if hints := app.styleHints():
        hints.setColorScheme(Qt.ColorScheme.Dark)  # for the title bar and the file dialogs
    palette = QPalette(QColor(RAISED), QColor(NIGHT))
    role = QPalette.ColorRole
    for roles, name in (
        ((role.WindowText, role.Text, role.ButtonText), TEXT),
        ((role.Base,), WELL),
        ((role.PlaceholderText,), FAINT),
        ((role.Highlight, role.Accent), ACCENT),
        ((role.HighlightedText,), NIGHT),
    ):
        for each in roles:
            palette.setColor(each, QColor(name))
    app.setPalette(palette)
    app.setFont(font(13))
    app.setStyleSheet(STYLE_SHEET)
    app.setWindowIcon(QIcon(icon_image("app", ACCENT, 256)))
