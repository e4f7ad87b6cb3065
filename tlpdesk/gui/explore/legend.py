"""The map's legend: a list of the colours, and the same as part of an exported picture."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from tlpdesk.corpus.scheme import Label, free_colours
from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.explore.painting import Argb
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _
from tlpdesk.project.explore_map import Colouring

_NO_GROUP = "#a3abb8"
_LINE, _COLUMN = 22, 250


def _swatch(colour: str) -> QIcon:
    dot = QPixmap(32, 32)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(5, 5, 22, 22)
    made = QIcon(dot)
    made.addPixmap(dot, QIcon.Mode.Selected)
    return made


class Legend(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Legend"))
        self.setProperty("role", "bare")
        self.setFixedWidth(190)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def present(self, colouring: Colouring, labels: Mapping[str, Label]) -> Argb:
        """Give each point's colour. A group that is one of `labels` has that label's."""
        spare = (colour for colour in free_colours([]) if QColor(colour).hslSaturation() > 60)
        colours = [labels[g].colour if g in labels else next(spare) for g in colouring.groups]
        if colouring.blank:
            colours[-1] = _NO_GROUP
        self.clear()
        sizes = np.bincount(colouring.group_of, minlength=len(colours))
        for name, colour, size in zip(colouring.groups, colours, sizes, strict=True):
            item = QListWidgetItem(_swatch(colour), " ".join(name[:80].split()), self)
            item.setToolTip(tooltip(_("{name}\nPoints: {n:,}").format(name=name, n=size)))
        return np.array([QColor(c).rgba() for c in colours], np.uint32)[colouring.group_of]

    def beside(self, pictures: Sequence[QPixmap]) -> QImage:
        """The pictures in a row, and then the whole legend, however long."""
        sizes = [picture.deviceIndependentSize().toSize() for picture in pictures]
        height, ratio = sizes[0].height(), pictures[0].devicePixelRatio()
        lines = (height - 2 * M) // _LINE
        width = sum(size.width() + M for size in sizes) + ceil(self.count() / lines) * _COLUMN
        image = QImage(round(width * ratio), round(height * ratio), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(QColor(theme.colours().surface))
        with QPainter(image) as painter:
            left = 0
            for picture, size in zip(pictures, sizes, strict=True):
                painter.drawPixmap(left, 0, picture)
                left += size.width() + M
            painter.setFont(theme.font(13))
            painter.setPen(QColor(theme.colours().text))
            for at in range(self.count()):
                item, x, y = self.item(at), left + at // lines * _COLUMN, M + at % lines * _LINE
                item.icon().paint(painter, QRect(x, y + 3, 16, 16))
                box = QRect(x + _LINE, y, _COLUMN - _LINE - M, _LINE)
                cut = Qt.TextElideMode.ElideRight
                words = painter.fontMetrics().elidedText(item.text(), cut, box.width())
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, words)
        return image
