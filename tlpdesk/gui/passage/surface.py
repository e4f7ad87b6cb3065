"""Where the lines, spans and arcs of a passage lie in its widget, and what is under a point."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from tlpdesk.corpus.annotation import Range, Span
from tlpdesk.corpus.linking import Link, links_of
from tlpdesk.gui.passage import arcs
from tlpdesk.gui.passage.layout import Layout, face
from tlpdesk.gui.passage.scene import LANE, Arc, Mark, Row, Scene, stack
from tlpdesk.i18n import _

MARGIN = 8
_TAG_HEIGHT = 17
# The same for every token, so that labelling one moves none.
_TAG_WIDTH = 48.0
NAME_SIZE = 12
# Kept free whether or not the scroll bar shows, so that its coming never rewraps the text.
_SCROLL_BAR = 12
_SHORTEST_ROW = 40
GUTTER = 124


def _lanes(marks: Iterable[Mark]) -> int:
    return 1 + max((mark.lane for mark in marks), default=0)


class Surface(QAbstractScrollArea):
    """It scrolls by lines, and stacks and paints only those in sight."""

    reshaped = Signal()

    def __init__(self, text_size: int) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(_("Passage"))
        self.viewport().setAutoFillBackground(False)
        self.text_size = text_size
        self.scene = Scene()
        self.selection: Range | None = None
        self.selected: Span | None = None
        self.selected_link: Link | None = None
        self._links: list[tuple[Link, bool]] = []
        self.shows_words = False
        self.caret: int | None = None
        self._layout: tuple[object, Layout] | None = None
        self._rows: list[Row] | None = None

    def set_scene(self, scene: Scene) -> None:
        if scene.text != self.scene.text:
            self.verticalScrollBar().setValue(0)
        self.scene = scene
        self._links = [(link, False) for link in links_of(scene.spans, scene.relations)]
        self._links += ((link, True) for link in scene.proposed)
        self._invalidate()
        self.reshaped.emit()

    def select(
        self, selection: Range | None, span: Span | None = None, show: int | None = None
    ) -> None:
        """`show` is the offset to scroll into sight."""
        self.selection, self.selected = selection, span
        if any(row.crowded_out for row in self._rows or ()):
            self._rows = None
        if show is not None:
            line, bar = self.text_layout().line_of(show), self.verticalScrollBar()
            bar.setValue(min(line, max(bar.value(), self._first_line_to_show(line))))
        self.viewport().update()

    @property
    def text_height(self) -> float:
        return round(self.text_size * 1.42)

    @property
    def _left(self) -> int:
        return MARGIN + GUTTER * bool(self.scene.versions)

    def text_layout(self) -> Layout:
        scene, width = self.scene, self._width()
        key = (scene.text, scene.words, scene.tags, self.text_size, width)
        if self._layout is None or self._layout[0] != key:
            room = dict.fromkeys((unit for unit, _tag in scene.tags), _TAG_WIDTH)
            self._layout = key, Layout(scene.text, scene.words, face(self.text_size), width, room)
        return self._layout[1]

    def wanted_height(self, most: int) -> int:
        """The height that shows everything, up to `most`."""
        lines = range(min(len(self.text_layout().starts), most // _SHORTEST_ROW + 1))
        return min(most, int(self._stack(lines)[-1].bottom) + 2)

    def rows(self) -> list[Row]:
        if self._rows is None:
            first, count = self.verticalScrollBar().value(), len(self.text_layout().starts)
            last = min(count, first + self.height() // _SHORTEST_ROW + 1)
            self._rows = self._stack(range(min(first, count - 1), last))
        return self._rows

    def row_at(self, point: QPointF) -> Row:
        return next((row for row in self.rows() if point.y() < row.bottom), self.rows()[-1])

    def character_at(self, point: QPointF) -> int:
        return self.text_layout().character_at(self.row_at(point).line, point.x() - self._left)

    def mark_at(self, point: QPointF) -> Mark | None:
        """The span whose bar or name is under the point."""
        row, x = self.row_at(point), point.x() - self._left
        lane = (point.y() - row.lanes_top) // LANE
        return next(
            (
                mark
                for mark in row.marks
                if mark.lane == lane
                and min(mark.left, mark.name_left) <= x <= max(mark.right, mark.name_right)
            ),
            None,
        )

    def arc_at(self, point: QPointF) -> Arc | None:
        """The relation whose name or level stretch is under the point."""
        row, x = self.row_at(point), point.x() - self._left
        lane = (point.y() - row.lanes_top) // LANE
        return next((a for a in row.arcs if a.level == lane and a.low <= x <= a.high), None)

    def boxes(self, start: int, end: int) -> list[QRectF]:
        """The rectangles around a range of the text, one for each line of it in sight."""
        layout = self.text_layout()
        return [
            self._box(row, *layout.extent(row.start, max(start, row.start), min(end, row.end)))
            for row in self.rows()
            if row.start < end and start < row.end
        ]

    def _box(self, row: Row, left: float, right: float) -> QRectF:
        return QRectF(self._left + left - 2, row.text_top, right - left + 4, self.text_height)

    def _width(self) -> int:
        return max(60, self.width() - MARGIN - self._left - _SCROLL_BAR)

    def _stack(self, lines: range) -> list[Row]:
        layout, scene = self.text_layout(), self.scene
        low, high = layout.line(lines[0])[0], layout.line(lines[-1])[1]
        near = [
            (span, suggested)
            for spans, suggested in ((scene.spans, False), (scene.suggestions, True))
            for span in spans
            if span.start < high and low < span.end
        ]
        links = [item for item in self._links if any(low <= end[0] < high for end in item[0].ends)]
        rows, top = [], 0.0
        for line in lines:
            start, end = layout.line(line)
            marks, hung, left_out, depth = self._band((start, end), near, links, 0)
            lanes_top = top + 6 + self.text_height + (_TAG_HEIGHT if scene.tags else 0)
            bands = [depth]
            for index, (_name, spans) in enumerate(
                scene.versions if self._differs(start, end) else ()
            ):
                theirs = scene.version_links[index] if scene.version_links else ()
                own, own_arcs, _left_out, depth = self._band(
                    (start, end), [(s, False) for s in spans], [(k, False) for k in theirs], depth
                )
                marks += (replace(mark, version=index) for mark in own)
                hung += own_arcs
                bands.append(depth)
            bottom = lanes_top + LANE * depth + (14 if scene.versions else 2 + 4 * bool(hung))
            rows.append(
                Row(line, start, end, top, top + 6, lanes_top, bottom, marks, bands, hung, left_out)
            )
            top = bottom
        return rows

    def _differs(self, start: int, end: int) -> bool:
        """A line on which nothing differs needs no bands."""
        scene = self.scene
        places = [span.key for span in scene.flagged]
        places += (key for own in scene.version_links for link in own for key in link.ends)
        return not places or any(key[0] < end and start < key[1] for key in places)

    def _band(
        self,
        line: Range,
        spans: Sequence[tuple[Span, bool]],
        links: Sequence[tuple[Link, bool]],
        first: int,
    ) -> tuple[list[Mark], list[Arc], int, int]:
        """One line's marks and arcs from the lane `first` down, how many arcs were left out, and
        the next free lane."""
        scene, small, width = self.scene, face(NAME_SIZE), self._width()
        marks = stack(self.text_layout(), line, spans, scene, small, width)
        below = first + _lanes(marks)
        marks = [replace(mark, lane=mark.lane + first) for mark in marks] if first else marks
        if not links:
            return marks, [], 0, below
        starting = {mark.span.key: mark for mark in marks if mark.span.start >= line[0]}
        hung, left_out = arcs.hang(scene.text, links, starting, small, width, self._is_wanted)
        levels = arcs.MOST_LEVELS + 1 if left_out else max((a.level + 1 for a in hung), default=0)
        return marks, [replace(a, level=a.level + below) for a in hung], left_out, below + levels

    def _is_wanted(self, link: Link) -> bool:
        return link == self.selected_link or bool(self.selected and self.selected.key in link.ends)

    def _first_line_to_show(self, line: int) -> int:
        rows = self._stack(range(max(0, line - self.height() // _SHORTEST_ROW), line + 1))
        return next((row.line for row in rows if rows[-1].bottom - row.top <= self.height()), line)

    def _invalidate(self) -> None:
        self._rows = None
        lines = len(self.text_layout().starts)
        bar = self.verticalScrollBar()
        bar.setRange(0, self._first_line_to_show(lines - 1) if lines > 1 else 0)
        bar.setPageStep(max(1, lines - bar.maximum()))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._invalidate()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._rows = None
        self.viewport().update()
