"""The picture as a widget: zooming, panning, dragging, and choosing by mouse or by arrow keys."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import (
    QBuffer,
    QEasingCurve,
    QPoint,
    QPointF,
    QRectF,
    QSizeF,
    Qt,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from tlpdesk.formats.atomic import replacing
from tlpdesk.graph import wording
from tlpdesk.graph.values import Fact, Node
from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.graph.drawing import Drawing, paint_legend
from tlpdesk.i18n import _

_LEAST, _MOST = 0.25, 3.0
# Smaller than this, labels are hard to read, so a picture is panned rather than fitted unasked.
_LEGIBLE = 0.75
_FOOT = 36
_WAYS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Canvas(QWidget):
    """`chosen` gives a Node, a Fact or None, `opened` a Node, and `moved` a dragged node's key."""

    chosen = Signal(object)
    opened = Signal(object)
    moved = Signal(str)
    menu_asked = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleName(_("Picture of the graph"))
        self.setMinimumSize(380, 240)
        self.drawing: Drawing | None = None
        self.selected: Node | Fact | None = None
        self.pinned: Collection[str] = ()
        self.centre, self.scale = QPointF(), 1.0
        self._press: tuple[QPointF, Node | Fact | None] | None = None
        self._dragging = False
        # The view as it was last fitted. Once the user has moved it, resizing leaves it alone.
        self._fitted: tuple[QPointF, float] | None = None
        self.glide = QVariantAnimation(self, duration=220)
        self.glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.glide.valueChanged.connect(self._look)

    @property
    def room(self) -> tuple[float, float]:
        return self.width() - 24, self.height() - _FOOT - 24

    def transform(self) -> QTransform:
        moved = QTransform.fromTranslate(self.width() / 2, (self.height() - _FOOT) / 2)
        return moved.scale(self.scale, self.scale).translate(-self.centre.x(), -self.centre.y())

    def present(self, drawing: Drawing, *, fresh: bool) -> None:
        """The view moves only as far as it must to show what is new, and then smoothly."""
        before, self.drawing = self.drawing, drawing
        new = QRectF()
        for key in drawing.boxes.keys() - (before.boxes if before else {}):
            new = new.united(drawing.boxes[key])
        if fresh:
            self.fit(_LEGIBLE, smoothly=False)
        elif new and not self._sight().contains(new):
            self.fit(min(self.scale, _LEGIBLE), new)
        self.update()

    def fit(
        self, least: float = _LEAST, wanted: QRectF | None = None, *, smoothly: bool = True
    ) -> None:
        if not self.drawing or not self.drawing.boxes:
            return
        whole = self.drawing.bounds()
        width, height = self.width(), self.height() - _FOOT
        scale = max(least, min(1.15, width / whole.width(), height / whole.height()))
        sight = QRectF(0, 0, width / scale, height / scale)
        sight.moveCenter(whole.center())
        sight = _including(sight, wanted) if wanted else sight
        self._fitted = sight.center(), self.width() / sight.width()
        self._go(sight, smoothly)

    def zoom(self, by: float, about: QPointF | None = None) -> None:
        self.glide.stop()
        scale = min(_MOST, max(_LEAST, self.scale * by))
        fixed = self.centre if about is None else self._inside(about)
        self.centre, self.scale = fixed + (self.centre - fixed) * (self.scale / scale), scale
        self.update()

    def select(self, what: Node | Fact | None) -> None:
        self.selected = what
        if isinstance(what, Node) and self.drawing and (box := self.drawing.boxes.get(what.key)):
            self._go(_including(self._sight(), box), True)
        self.update()

    def _sight(self) -> QRectF:
        return self.transform().inverted()[0].mapRect(QRectF(self.rect().adjusted(0, 0, 0, -_FOOT)))

    def _go(self, sight: QRectF, smoothly: bool) -> None:
        self.glide.stop()
        if not smoothly:
            self._look(sight)
        elif sight != self._sight():
            self.glide.blockSignals(True)
            self.glide.setStartValue(self._sight())
            self.glide.setEndValue(sight)
            self.glide.blockSignals(False)
            self.glide.start()

    def _look(self, sight: QRectF) -> None:
        self.centre, self.scale = sight.center(), self.width() / sight.width()
        self.update()

    def _inside(self, point: QPointF) -> QPointF:
        return self.transform().inverted()[0].map(point)

    def at(self, point: QPointF) -> Node | Fact | None:
        if not self.drawing:
            return None
        inside, arrows = self._inside(point), self.drawing.arrows
        for key, box in self.drawing.boxes.items():
            if box.contains(inside):
                return self.drawing.nodes[key]
        stroker = QPainterPathStroker(QPen(Qt.GlobalColor.black, 10 / self.scale))
        captioned = (a.fact for a in arrows if a.fits and a.caption.contains(inside))
        lined = (a.fact for a in arrows if stroker.createStroke(a.path).contains(inside))
        return next(captioned, None) or next(lined, None)

    def save(self, path: Path) -> None:
        """The whole picture, as SVG or else as PNG at twice the screen's size."""
        assert self.drawing
        whole, buffer = self.drawing.bounds().adjusted(-8, -8, 8, _FOOT), QBuffer()
        size = whole.size().expandedTo(QSizeF(400, 100)).toSize()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device: QSvgGenerator | QImage
        if path.suffix.lower() == ".svg":
            device = QSvgGenerator()
            device.setOutputDevice(buffer)
            device.setSize(size)
            device.setViewBox(QRectF(QPointF(), size))
            device.setResolution(96)
        else:
            device = QImage(size * 2, QImage.Format.Format_RGB32)
            device.setDevicePixelRatio(2)
        with QPainter(device) as painter:
            painter.fillRect(QRectF(QPointF(), size), theme.colours().surface)
            paint_legend(painter, QPointF(16, size.height() - _FOOT / 2))
            painter.translate(-whole.topLeft())
            self.drawing.paint(painter)
        if isinstance(device, QImage):
            device.save(buffer, "PNG")  # type: ignore[call-overload]
        with replacing(path) as out:
            out.write(buffer.data().data())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_legend(painter, QPointF(14, self.height() - _FOOT / 2))
            painter.setClipRect(self.rect().adjusted(0, 0, 0, -_FOOT))
            painter.setTransform(self.transform())
            if self.drawing:
                self.drawing.paint(painter, self.selected, self.pinned)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted == (self.centre, self.scale):
            self.fit(min(self.scale, _LEGIBLE), smoothly=False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._press, self._dragging = (event.position(), self.at(event.position())), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._press:
            under = self.at(event.position())
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if under else Qt.CursorShape.ArrowCursor
            )
            words = (
                under.name
                if isinstance(under, Node)
                else under and f"{under}\n{wording.support(under)}"
            )
            self.setToolTip(tooltip(words) if words else "")
            return
        start, held = self._press
        way = event.position() - start
        if self._dragging or way.manhattanLength() >= QApplication.startDragDistance():
            self.glide.stop()
            self._press, self._dragging, way = (event.position(), held), True, way / self.scale
            if isinstance(held, Node) and (now := self.drawing) and held.key in now.places:
                x, y = now.places[held.key]
                places = now.places | {held.key: (x + way.x(), y + way.y())}
                self.drawing = Drawing(now.picture, places, now.colours)
            else:
                self.centre -= way
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        if press and not self._dragging:
            self.chosen.emit(press[1])
        elif press and isinstance(press[1], Node):
            self.moved.emit(press[1].key)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if isinstance(under := self.at(event.position()), Node):
            self.opened.emit(under)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.chosen.emit(self.at(QPointF(event.pos())))
        if isinstance(self.selected, Node):
            self.menu_asked.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _WAYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.centre += QPointF(*_WAYS[key]) * (60 / self.scale)
            self.update()
        elif key in _WAYS:
            self._step(*_WAYS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(self.selected, Node):
            self.opened.emit(self.selected)
        elif key == Qt.Key.Key_Escape:
            self.chosen.emit(None)
        else:
            super().keyPressEvent(event)

    def _step(self, across: int, down: int) -> None:
        """To the nearest node that way, or to the first if none is in hand."""
        if not self.drawing or not (places := self.drawing.places):
            return
        here = places.get(self.selected.key) if isinstance(self.selected, Node) else None
        costs = {next(iter(self.drawing.nodes)): 0.0} if here is None else {}
        for key, (x, y) in places.items():
            if here and (ahead := (x - here[0]) * across + (y - here[1]) * down) > 0:
                costs[key] = ahead + 2 * abs((x - here[0]) * down + (y - here[1]) * across)
        if costs:
            self.chosen.emit(self.drawing.nodes[min(costs, key=costs.__getitem__)])


def _including(sight: QRectF, box: QRectF) -> QRectF:
    """The sight, moved as little as will take in the box."""
    across = max(0, box.right() + 8 - sight.right()) + min(0, box.left() - 8 - sight.left())
    down = max(0, box.bottom() + 8 - sight.bottom()) + min(0, box.top() - 8 - sight.top())
    return sight.translated(across, down)
