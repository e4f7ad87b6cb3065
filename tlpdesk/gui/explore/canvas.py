"""One picture of the map: pan, zoom, hover, click and lasso."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygon,
)
from PySide6.QtWidgets import QToolTip

from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.explore.painting import Argb, Indices, Pixels, dots, inside, place_labels
from tlpdesk.gui.theme import M, S

NONE: Indices = np.zeros(0, np.intp)
_NOWHERE: Pixels = np.zeros((0, 2), np.float32)
_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_PANS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, 1),
    _Key.Key_Down: (0, -1),
}
_ZOOMS = {_Key.Key_Plus: 0.7, _Key.Key_Equal: 0.7, _Key.Key_Minus: 1 / 0.7}
# A dot's radius, by how many are in sight.
_RADII = ((300, 4.2), (1500, 3.2), (6000, 2.3), (25_000, 1.5), (np.inf, 1.0))
_REACH = 10  # pixels within which the pointer is on a dot
_LABELS_TRIED, _LABEL_WIDTH = 400, 170


@dataclass
class Marks:
    """What the pictures of one map share. Points come most important first, and earn their labels
    in that order. `found` are the matches of a search."""

    names: Sequence[str] = ()
    groups: Sequence[str] = ()
    group_of: Indices = field(default_factory=lambda: NONE)
    colours: Argb = field(default_factory=lambda: np.zeros(0, np.uint32))
    selected: Indices = field(default_factory=lambda: NONE)
    found: Indices = field(default_factory=lambda: NONE)

    def describe(self, at: int) -> str:
        group = self.groups[self.group_of[at]] if self.groups else ""
        return f"{self.names[at][:400]}\n{group}".strip()


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """`picked` gives points, and whether they join the selection. A point that has no vector here
    has NaN for its place."""

    picked = Signal(object, bool)

    def __init__(self, name: str) -> None:
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.marks, self.title, self.note, self._lassoing = Marks(), "", "", False
        self.places = _NOWHERE
        self.labels: list[tuple[int, QRect]] = []
        self.box = pg.ViewBox(enableMenu=False)
        self.setCentralItem(self.box)
        self._outline: list[QPoint] = []
        self._pressed: QPoint | None = None
        self._moved = False
        self._sizes: dict[str, tuple[str, QSize]] = {}
        self.setFont(theme.font(12))
        self.setMinimumSize(200, 160)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.box.sigTransformChanged.connect(self.redraw)
        self.box.sigResized.connect(self._follow)
        self.box.sigRangeChangedManually.connect(self._note_move)

    def show_places(self, places: Pixels) -> None:
        """The view follows them, until the user moves it."""
        self.places = np.asfortranarray(places)  # which NumPy moves several times as fast
        self._follow()

    def clear(self) -> None:
        self.places, self.labels, self.note, self._sizes = _NOWHERE, [], "", {}
        self.fit()

    def set_lassoing(self, lassoing: bool) -> None:
        self._lassoing, shapes = lassoing, Qt.CursorShape
        self.viewport().setCursor(shapes.CrossCursor if lassoing else shapes.ArrowCursor)

    def fit(self) -> None:
        self._moved = False
        self._follow()

    def zoom(self, factor: float) -> None:
        self._moved = True
        self.box.scaleBy((factor, factor))

    def bring_into_view(self, at: int) -> None:
        hidden = at < len(self.places) and at not in self._in_sight(self.pixels())
        if hidden and np.isfinite(place := self.places[at]).all():
            centre = self.box.viewRect().center()
            self.box.translateBy((float(place[0]) - centre.x(), float(place[1]) - centre.y()))

    def redraw(self) -> None:
        self.viewport().update()

    def _note_move(self) -> None:
        self._moved = True

    def _follow(self) -> None:
        placed = self.places[np.isfinite(self.places[:, 0])]
        if len(placed) and not self._moved:
            low, high = placed.min(axis=0) - 0.01, placed.max(axis=0) + 0.01
            # The lowest points stay clear of a note that takes several lines.
            lines = self.fontMetrics().horizontalAdvance(self.note) // (self.width() - 2 * M)
            share = min(lines * self.fontMetrics().height() / self.height(), 0.3)
            low[1] -= (high[1] - low[1]) * share / (1 - share)
            across, up = np.column_stack((low, high)).tolist()
            self.box.setRange(xRange=across, yRange=up, padding=0.09)
        self.redraw()

    def pixels(self) -> Pixels:
        (left, right), (bottom, top) = self.box.viewRange()
        scale = self.width() / (right - left), self.height() / (bottom - top)
        found: Pixels = (self.places - np.array((left, top), "f4")) * np.array(scale, "f4")
        return found

    def _in_sight(self, pixels: Pixels) -> Indices:
        x, y = pixels.T
        return np.flatnonzero((x >= 0) & (x < self.width()) & (y >= 0) & (y < self.height()))

    def point_at(self, place: QPoint) -> int | None:
        x, y = self.pixels().T
        distances = np.nan_to_num(np.hypot(x - place.x(), y - place.y()), nan=np.inf)
        if len(distances) and distances.min() <= 3:
            return int(distances.argmin())
        named = (at for at, box in self.labels if box.contains(place))
        near = int(distances.argmin()) if len(distances) and distances.min() <= _REACH else None
        return next(named, near)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.box.prepareForPaint()
        colours = theme.colours()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            if len(self.places) == len(self.marks.names):
                self._paint_points(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_caption(painter, self.title, Qt.AlignmentFlag.AlignTop, bold=True)
            self._paint_caption(painter, self.note, Qt.AlignmentFlag.AlignBottom)
            if self._outline:
                painter.setPen(QPen(QColor(colours.accent), 1.5, Qt.PenStyle.DashLine))
                painter.setBrush(theme.tint(colours.accent, 0.1))
                painter.drawPolygon(QPolygon(self._outline))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.line))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def _paint_points(self, painter: QPainter) -> None:
        marks, colours, pixels = self.marks, theme.colours(), self.pixels()
        seen = self._in_sight(pixels)
        radius = next(radius for most, radius in _RADII if len(seen) <= most)
        marked = np.zeros(len(pixels), bool)
        marked[marks.selected] = marked[marks.found] = True
        lit = seen[marked[seen]]
        ratio, shades = self.devicePixelRatioF(), marks.colours[seen[::-1]]
        if marked.any():
            shades = shades & np.uint32(0xFFFFFF) | np.uint32(0x50000000)
        layers = [(pixels.T.take(seen[::-1], axis=1).T * ratio, shades, radius * ratio)]
        if len(lit) <= _LABELS_TRIED:
            ring = np.full(len(lit), QColor(colours.text).rgba(), np.uint32)
            layers.append((pixels[lit] * ratio, ring, (radius + 1.5) * ratio))
        layers.append((pixels[lit] * ratio, marks.colours[lit], radius * ratio))
        image = dots(self.size() * ratio, layers)
        image.setDevicePixelRatio(ratio)
        painter.drawImage(0, 0, image)

        order = np.concatenate((lit, seen[~marked[seen]]))[:_LABELS_TRIED]
        wanted = (
            (at, x, y, self._label(at)[1])
            for at, (x, y) in zip(order.tolist(), pixels[order].astype(int).tolist(), strict=True)
        )
        self.labels = list(place_labels(self.size(), wanted, int(radius) + 3))
        backing, faded = theme.tint(colours.surface, 0.72), bool(marked.any())
        for at, box in self.labels:
            painter.fillRect(box, backing)
            painter.setPen(QColor(colours.faint if faded and not marked[at] else colours.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self._label(at)[0])

    def _label(self, at: int) -> tuple[str, QSize]:
        name = self.marks.names[at]
        if name not in self._sizes:
            metrics, flat = self.fontMetrics(), " ".join(name[:80].split())
            words = metrics.elidedText(flat, Qt.TextElideMode.ElideRight, _LABEL_WIDTH)
            self._sizes[name] = words, QSize(metrics.horizontalAdvance(words) + 4, 16)
        return self._sizes[name]

    def _paint_caption(
        self, painter: QPainter, words: str, side: Qt.AlignmentFlag, *, bold: bool = False
    ) -> None:
        if words:
            colours, flags = theme.colours(), side.value | Qt.TextFlag.TextWordWrap.value
            painter.setFont(theme.font(13 if bold else 12, bold=bold))
            box = painter.boundingRect(self.rect().adjusted(M, S, -M, -S), flags, words)
            painter.fillRect(box.adjusted(-4, -2, 4, 2), theme.tint(colours.surface, 0.92))
            painter.setPen(QColor(colours.text if bold else colours.muted))
            painter.drawText(box, flags, words)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            QToolTip.hideText()
        return bool(super().viewportEvent(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position().toPoint()
            if self._lassoing or event.modifiers() & _Modifier.ShiftModifier:
                self._outline = [self._pressed]
                return
        super().mousePressEvent(event)
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if self._outline:
            if (place - self._outline[-1]).manhattanLength() > 3:
                self._outline.append(place)
                self.redraw()
            return
        at = None if event.buttons() else self.point_at(place)
        words = "" if at is None else tooltip(self.marks.describe(at))
        QToolTip.showText(event.globalPosition().toPoint(), words, self)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outline, pressed, place = self._outline, self._pressed, event.position().toPoint()
        self._outline, self._pressed = [], None
        adding = bool(event.modifiers() & _Modifier.ControlModifier)
        if not outline:
            super().mouseReleaseEvent(event)
        event.accept()
        if len(outline) > 2:
            self.picked.emit(inside(self.pixels(), ((p.x(), p.y()) for p in outline)), adding)
        elif pressed is not None and (place - pressed).manhattanLength() <= 3:
            at = self.point_at(place)
            self.picked.emit(NONE if at is None else np.array([at]), adding)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if key in _PANS:
            self._moved, sight = True, np.ptp(self.box.viewRange(), axis=1)
            self.box.translateBy((sight * _PANS[key] / 8).tolist())
        elif key in _ZOOMS:
            self.zoom(_ZOOMS[key])
        elif key in (_Key.Key_0, _Key.Key_Home):
            self.fit()
        elif key == _Key.Key_A and event.modifiers() & _Modifier.ControlModifier:
            self.picked.emit(self._in_sight(self.pixels()), False)
        elif key == _Key.Key_Escape:
            self.picked.emit(NONE, False)
        else:
            event.ignore()
