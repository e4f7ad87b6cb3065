"""Draws the application's icon in the format that a system wants."""

from importlib import resources
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SOURCE = Path(str(resources.files("tlpdesk.resources") / "icons" / "tlpdesk.svg"))
# The largest that each format holds.
_SIDES = {".ico": 256, ".icns": 1024}


def draw(target: Path) -> str:
    side = _SIDES[target.suffix]
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter)
    if not image.save(str(target)):
        raise OSError(f"{target} could not be written")
    return str(target)
