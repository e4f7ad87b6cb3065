"""A word cloud, in which a word's area follows its weight and a click leads to its passages."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tlpdesk.gui import theme
from tlpdesk.i18n import _

_MOST, _SMALLEST, _LARGEST = 120, 11, 42
# A spiral from the middle to the corners, in halves of the width and the height.
_TURNS = np.sqrt(np.linspace(0, 1, 2500))
_SPIRAL = 1.3 * _TURNS[:, None] * np.column_stack((np.cos(_TURNS * 190), np.sin(_TURNS * 190)))


class Cloud(QWidget):
    """`opened` gives a word's place in the list. The table beside it does the same by keyboard."""

    opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Word cloud"))
        self.setMouseTracking(True)
        self._words: Sequence[tuple[str, float]] = ()
        self._placed: tuple[QSize, list[tuple[int, int, QRect]]] | None = None

    def present(self, words: Sequence[tuple[str, float]]) -> None:
        """Heaviest first."""
        self._words, self._placed = [(word[:40], weight) for word, weight in words[:_MOST]], None
        self.update()

    def placed(self) -> list[tuple[int, int, QRect]]:
        """Each word that fits: its place in the list, its type size and its box."""
        if self._placed is None or self._placed[0] != self.size():
            self._placed = self.size(), self._lay_out()
        return self._placed[1]

    def _lay_out(self) -> list[tuple[int, int, QRect]]:
        room = np.array([self.width(), self.height()])
        centres, placed = ((_SPIRAL + 1) * room / 2).astype(np.int16), []
        taken = np.zeros((0, 4), np.int16)
        largest = min(_LARGEST, self.width() // 10, self.height() // 5)
        for at, (word, weight) in enumerate(self._words):
            size = max(_SMALLEST, round(largest * sqrt(weight / self._words[0][1])))
            width = QFontMetrics(theme.font(size, bold=True)).horizontalAdvance(word) + 8
            height = round(size * 1.25)
            left, top = centres[:, 0] - width // 2, centres[:, 1] - height // 2
            right, bottom = left + width, top + height
            free = (left >= 0) & (top >= 0) & (right <= room[0]) & (bottom <= room[1])
            lefts, tops, rights, bottoms = taken.T[:, :, None]
            free &= ~((left < rights) & (right > lefts) & (top < bottoms) & (bottom > tops)).any(0)
            if free.any():
                spot = free.argmax()
                taken = np.vstack((taken, [[left[spot], top[spot], right[spot], bottom[spot]]]))
                placed.append((at, size, QRect(int(left[spot]), int(top[spot]), width, height)))
        return placed

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextDontClip.value
        with QPainter(self) as painter:
            for at, size, box in self.placed():
                painter.setFont(theme.font(size, bold=at < 25))
                shade = colours.accent if at < 8 else colours.text if at < 25 else colours.muted
                painter.setPen(QColor(shade))
                painter.drawText(box, flags, self._words[at][0])

    def _under(self, event: QMouseEvent) -> int | None:
        place = event.position().toPoint()
        return next((at for at, _size, box in self.placed() if box.contains(place)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        off = self._under(event) is None
        self.setCursor(shapes.ArrowCursor if off else shapes.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (at := self._under(event)) is not None:
            self.opened.emit(at)
