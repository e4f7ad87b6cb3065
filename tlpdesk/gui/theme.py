"""The look: light and dark colours, the spacing scale, fonts and icons."""

from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.i18n import _

XS, S, M, L, XL = 4, 8, 12, 16, 24
SIDEBAR = 168

_FAMILIES = ["Segoe UI", "Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC", "Noto Sans"]


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    surface: str
    hover: str
    soft: str
    rule: str
    line: str
    edge: str
    faint: str
    muted: str
    text: str
    accent: str
    primary: str
    success: str
    warning: str
    caution: str
    danger: str


LIGHT = Colours(
    *("#f7f8fa", "#f0f2f5", "#ffffff", "#e8ebf0", "#e0eafd", "#f0f2f5", "#e0e3e9", "#cbd0d9"),
    *("#8a93a3", "#5b6474", "#1b2029", "#1d56d6", "#2563eb"),
    *("#18794e", "#a35c00", "#fdf3d9", "#c62a2f"),
)
DARK = Colours(
    *("#16181d", "#1b1e24", "#22262e", "#2c313b", "#263654", "#292d36", "#30353f", "#414855"),
    *("#737d8e", "#a1aab9", "#e8ebf0", "#7fb0ff", "#2f6be6"),
    *("#52c98b", "#f0b44c", "#3a311b", "#ff8a8e"),
)

# Each state's name, icon and colour.
STATES = {
    State.TODO: (_("To do"), "todo", "faint"),
    State.DRAFT: (_("Draft"), "draft", "accent"),
    State.SKIPPED: (_("Skipped"), "skip", "warning"),
    State.DONE: (_("Done"), "done", "success"),
    State.DISPUTED: (_("Disputed"), "warning", "danger"),
}


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(name: str) -> None:
    """`name` is "light", "dark" or "system"."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), chosen.text),
        ((role.Base, role.AlternateBase, role.ToolTipBase), chosen.surface),
        ((role.Highlight, role.Accent), chosen.primary),
        ((role.HighlightedText,), "#ffffff"),
        ((role.PlaceholderText,), chosen.faint),
        ((role.Link,), chosen.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setFont(font(13))
    folder = resources.files("tlpdesk.resources")
    sheet = Template((folder / "theme.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(chosen), icons=Path(str(folder), "icons").as_posix()))
    for widget in app.allWidgets():
        restyle_icon(widget)


def font(pixels: int, *, bold: bool = False) -> QFont:
    made = QFont()
    made.setFamilies(_FAMILIES)
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def icon(name: str, colour: str = "muted") -> QIcon:
    """`colour` names one of the theme's colours, or is one itself."""
    return _icon(name, getattr(colours(), colour, colour))


@cache
def _icon(name: str, colour: str) -> QIcon:
    source = (resources.files("tlpdesk.resources") / "icons" / f"{name}.svg").read_bytes()
    renderer = QSvgRenderer(QByteArray(source.replace(b"currentColor", colour.encode())))
    made = QIcon()
    for size in (16, 18, 32, 36, 64, 128):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        made.addPixmap(pixmap)
        made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made


def set_icon(widget: QWidget, name: str, colour: str = "muted") -> None:
    """Give a button an icon that follows the theme."""
    widget.setProperty("themed_icon", [name, colour])
    restyle_icon(widget)


def restyle_icon(widget: QWidget) -> None:
    if wanted := widget.property("themed_icon"):
        widget.setProperty("icon", icon(*wanted))


def tint(colour: str, alpha: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


@lru_cache(1024)
def ink(colour: str, theme: Colours) -> QColor:
    """A label's colour, made dark or light enough to read as small text."""
    made = QColor(colour)
    hue, saturation, lightness = made.hslHueF(), made.hslSaturationF(), made.lightnessF()
    lightness = max(lightness, 0.7) if theme is DARK else min(lightness, 0.36)
    return QColor.fromHslF(hue, min(saturation, 0.85), lightness)
