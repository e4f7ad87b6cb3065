"""A drag that starts on a span: whether it links two spans, and the line that shows it."""

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from tlpdesk.corpus.annotation import Span
from tlpdesk.gui import theme
from tlpdesk.gui.passage.arcs import paint_arrowhead
from tlpdesk.gui.passage.surface import Surface


class Tether:
    """A drag links if it starts on a name, or goes from within one span to another. One that starts
    at a span's edge selects, so that spans can still be nested.

    All that depends on where it began is worked out at once, since the text may scroll.
    """

    def __init__(self, view: Surface, origin: QPointF, head: Span, *, has_types: bool) -> None:
        self._view, self.head, self._has_types = view, head, has_types
        self.tail: Span | None = None
        self.links = False
        row = view.row_at(origin)
        self._line, self._origin = row.line, origin - QPointF(0, row.top)
        self._point = origin
        self._on_name = view.mark_at(origin) is not None
        self._at_edge = {way: self._is_at_edge(origin, forwards=way) for way in (False, True)}

    def _is_at_edge(self, origin: QPointF, *, forwards: bool) -> bool:
        view, head = self._view, self.head

        def widened(box: QRectF) -> QRectF:
            return box.adjusted(0, 0, max(0, 0.6 * view.text_size - box.width()), 0)

        edge = head.start if forwards else head.end - 1
        return any(
            widened(box).contains(origin)
            and (head.end - head.start > 1 or (origin.x() < box.center().x() - 3) == forwards)
            for box in view.boxes(edge, edge + 1)
        )

    def reach(self, point: QPointF, span: Span | None) -> None:
        """`span` is the one under the point."""
        view, head = self._view, self.head
        self._point, self.tail = point, None if span == head else span
        at = view.character_at(point)
        start, end = (span.start, span.end) if span else (at, at + 1)
        leaves = (start >= head.end or end <= head.start) and not self._at_edge[start >= head.end]
        if self.tail:
            aimed = leaves or view.mark_at(point) is not None
        else:  # No span that overlaps this one is meant so far away.
            aimed = leaves and abs(view.row_at(point).line - self._line) > 1
        self.links = self._on_name or (self._has_types and aimed)

    def paint(self) -> None:
        rows = self._view.rows()
        beyond = -self._origin.y() if self._line < rows[0].line else self._view.height()
        top = next((row.top for row in rows if row.line == self._line), beyond)
        line = QLineF(self._origin + QPointF(0, top), self._point)
        if self.links and line.length():
            ink = QColor(theme.colours().accent)
            with QPainter(self._view.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(ink, 1.8))
                painter.drawLine(line)
                along = (line.p2() - line.p1()) / line.length()
                paint_arrowhead(painter, line.p2() + along * 3, along, ink)
