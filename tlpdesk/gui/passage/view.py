"""The one widget that draws a passage: words, stacked spans, suggestions, arcs and tags."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from tlpdesk.corpus.annotation import Range
from tlpdesk.corpus.tags import OUTSIDE
from tlpdesk.gui import theme
from tlpdesk.gui.passage import arcs
from tlpdesk.gui.passage.layout import face
from tlpdesk.gui.passage.scene import LANE, Arc, Mark, Row, short_tag
from tlpdesk.gui.passage.surface import GUTTER, MARGIN, NAME_SIZE, Surface
from tlpdesk.i18n import _

__all__ = ["MARGIN", "PassageView"]

# With more relations than this, those that are not the selected span's step back.
_DENSE = 3


class PassageView(Surface):
    def paintEvent(self, event: QPaintEvent) -> None:
        colours, layout = theme.colours(), self.text_layout()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            rows = [row for row in self.rows() if row.top < self.height()]
            if self.shows_words:
                painter.setBrush(QColor(colours.hover))
                for word in self._within(self.scene.words, rows[0].start, rows[-1].end):
                    for box in self.boxes(*word):
                        painter.drawRoundedRect(box, 4, 4)
            for row in rows:
                if len(row.bands) > 1:
                    self._paint_bands(painter, row, colours)
                self._paint_arcs(painter, row, colours)
                for mark in reversed(row.marks):
                    self._paint_mark(painter, row, mark, colours)
            self._paint_selection(painter, colours)
            painter.setFont(face(self.text_size).font)
            painter.setPen(QColor(colours.text))
            for row in rows:
                baseline = row.text_top + self.text_height / 2 + self.text_size * 0.37
                for x, piece in layout.pieces(row.start, row.end):
                    painter.drawText(QPointF(self._left + x, baseline), piece)
            if self.scene.tags:
                self._paint_tags(painter, rows, colours)

    @staticmethod
    def _within(units: Iterable[Range], start: int, end: int) -> list[Range]:
        return [unit for unit in units if unit[0] < end and start < unit[1]]

    def _colour(self, label: str, colours: theme.Colours) -> str:
        known = self.scene.labels.get(label)
        return known.colour if known else colours.faint

    def _paint_bands(self, painter: QPainter, row: Row, colours: theme.Colours) -> None:
        small = face(NAME_SIZE, bold=True)
        painter.setFont(small.font)
        names = [self.scene.caption, *(name for name, _spans in self.scene.versions)]
        for index, (name, (first, last)) in enumerate(
            zip(names, pairwise([0, *row.bands]), strict=False)
        ):
            band = QRectF(0, row.lanes_top + first * LANE, self.width(), (last - first) * LANE)
            if index % 2:
                painter.fillRect(band, colours.rule)
            painter.setPen(QColor(colours.muted if index else colours.accent))
            shown = small.metrics.elidedText(name, Qt.TextElideMode.ElideRight, GUTTER - MARGIN)
            painter.drawText(QPointF(MARGIN, band.top() + 16), shown)

    def _paint_arcs(self, painter: QPainter, row: Row, colours: theme.Colours) -> None:
        origin = QPointF(self._left, row.lanes_top)
        narrowed = len(self._links) > _DENSE and bool(self.selected or self.selected_link)
        painter.setFont(face(NAME_SIZE).font)
        for strong in (False, True):
            own = [
                self._as_shown(arc)
                for arc in row.arcs
                if any(map(self._is_wanted, arc.links)) == strong
            ]
            painter.setOpacity(0.45 if narrowed and not strong else 1)
            for arc in own:
                arcs.paint_line(painter, arc, origin, colours, strong=strong)
            for arc in own:
                chosen = self.selected_link in arc.links
                arcs.paint_name(painter, arc, origin, colours, strong=strong, chosen=chosen)
        if row.crowded_out:
            more = _("{n:,} more relations on this line. Select a span to see its own.")
            painter.setPen(QColor(colours.muted))
            at = origin + QPointF(0, row.bands[0] * LANE - 4)
            painter.drawText(at, more.format(n=row.crowded_out))

    def _as_shown(self, arc: Arc) -> Arc:
        """A shared arc names only the selected relation, since that alone is what keys change."""
        link = self.selected_link
        if not (link and arc.others and link in arc.links):
            return arc
        return arcs.narrowed(arc, link, self.scene.text, face(NAME_SIZE))

    def _paint_mark(self, painter: QPainter, row: Row, mark: Mark, colours: theme.Colours) -> None:
        colour, link = self._colour(mark.span.label, colours), self.selected_link
        chosen = mark.span == self.selected or bool(link and mark.span.key in link.ends)
        box = self._box(row, mark.left, mark.right)
        pen = QPen(QColor(colour), 1.4)
        if mark.suggested:
            pen.setDashPattern([3, 2.5])
        painter.setPen(pen if mark.suggested else Qt.PenStyle.NoPen)
        strength = 0.05 if mark.suggested else 0.26 if colours is theme.DARK else 0.16
        painter.setBrush(theme.tint(colour, strength))
        top = row.lanes_top + mark.lane * LANE
        differs = mark.span in self.scene.flagged
        if mark.version is None:
            painter.drawRoundedRect(box, 4, 4)
        elif differs:
            painter.drawRect(QRectF(box.left(), top + 2, box.width(), LANE - 2))
        # In a version, what all agree on steps back.
        painter.setOpacity(1 if mark.version is None or differs else 0.7)
        if mark.lane or not mark.suggested:
            pen.setWidthF(1.4 if mark.suggested else 2.5)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLine(
                QPointF(box.left() + 2, top + 2.5), QPointF(box.right() - 2, top + 2.5)
            )
        chip = QRectF(
            self._left + mark.name_left - 2, top + 5, mark.name_right - mark.name_left, 16
        )
        ink = theme.ink(colour, colours)
        if chosen:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawRoundedRect(chip, 4, 4)
        painter.setFont(face(NAME_SIZE).font)
        painter.setPen(QColor(colours.surface) if chosen else ink)
        painter.drawText(QPointF(chip.left() + (4 if chosen else 2), chip.bottom() - 4), mark.name)
        painter.setOpacity(1)

    def _paint_selection(self, painter: QPainter, colours: theme.Colours) -> None:
        if self.caret is not None:
            for box in self.boxes(self.caret, self.caret + 1):
                painter.fillRect(
                    QRectF(box.left(), box.top() - 4, 2, box.height() + 8), colours.accent
                )
        if not self.selection or not (boxes := self.boxes(*self.selection)):
            return
        span = self.selected
        ink = (
            theme.ink(self._colour(span.label, colours), colours)
            if span
            else QColor(colours.accent)
        )
        pen = QPen(ink, 2)
        if span and span in self.scene.suggestions:
            pen.setDashPattern([2.5, 2])
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush if span else theme.tint(colours.accent, 0.16))
        for box in boxes:
            painter.drawRoundedRect(box, 4, 4)
        if span:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            for x, box in ((boxes[0].left(), boxes[0]), (boxes[-1].right(), boxes[-1])):
                painter.drawRoundedRect(QRectF(x - 2.5, box.center().y() - 8, 5, 16), 2.5, 2.5)

    def _paint_tags(self, painter: QPainter, rows: list[Row], colours: theme.Colours) -> None:
        tags, layout = self.scene.tags, self.text_layout()
        painter.setFont(face(NAME_SIZE - 1).font)
        for row in rows:
            first, last = (
                bisect_left(tags, at, key=lambda t: t[0][0]) for at in (row.start, row.end)
            )
            for (start, _end), tag in tags[first:last]:
                colour = colours.faint if tag == OUTSIDE else self._colour(tag[2:], colours)
                painter.setPen(theme.ink(colour, colours))
                left = layout.extent(row.start, start, start + 1)[0]
                painter.drawText(QPointF(self._left + left, row.lanes_top - 4), short_tag(tag))
