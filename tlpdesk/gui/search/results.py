"""The hits, with the chosen one's passage and its labels beneath them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from tlpdesk.corpus.annotation import Range
from tlpdesk.gui.controls import Line, column, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import MARGIN, PassageView
from tlpdesk.gui.search import rows
from tlpdesk.gui.search.rows import AFTER, BEFORE, DOCUMENT, MATCH, HitDelegate, HitRows
from tlpdesk.gui.tables import selected_rows, style_table
from tlpdesk.gui.theme import XS, M, S
from tlpdesk.i18n import _
from tlpdesk.search.request import Hits, Order

_ORDERS: dict[int, Order] = {BEFORE: "left", MATCH: "match", AFTER: "right", DOCUMENT: "document"}
_TEXT_SIZE, _PASSAGE_HEIGHT = 17, 88
_STATE_WIDTH, _DOCUMENT_WIDTH = 104, 230


class MarkedView(PassageView):
    def __init__(self) -> None:
        super().__init__(_TEXT_SIZE)
        self.marks: dict[Range, bool] = {}

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            for mark, own in self.marks.items():
                for box in self.boxes(*mark):
                    rows.paint_mark(painter, box.adjusted(1, 0, -1, -2), own)
        super().paintEvent(event)


class Results(QWidget):
    resorted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.rows, self.table = HitRows(self, desk), QTableView()
        self.table.setModel(self.rows)
        style_table(self.table, _("Hits"))
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        delegate = HitDelegate(self.table)
        for at in (BEFORE, MATCH, AFTER):
            self.table.setItemDelegateForColumn(at, delegate)
        self._head = head = self.table.horizontalHeader()
        head.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        head.setSortIndicator(DOCUMENT, Qt.SortOrder.AscendingOrder)
        head.sortIndicatorChanged.connect(self._sort)
        self.passage, self._where = MarkedView(), Line()
        self.passage.setFixedHeight(_PASSAGE_HEIGHT)
        title = row(MARGIN, (self._where, 1), gap=0)
        card = panel(column(title, self.passage, gap=0, margins=(M, S, M, XS)), "card")
        self.setLayout(column((self.table, 1), card))
        self.table.doubleClicked.connect(lambda: self.open())
        self.table.selectionModel().currentRowChanged.connect(self._show_passage)

    @property
    def order(self) -> tuple[Order, bool]:
        descending = self._head.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return _ORDERS[self._head.sortIndicatorSection()], descending

    def sort_next(self) -> None:
        columns = list(_ORDERS)
        following = columns[(columns.index(self._head.sortIndicatorSection()) + 1) % len(columns)]
        self._head.setSortIndicator(following, Qt.SortOrder.AscendingOrder)

    def _sort(self, section: int) -> None:
        if section in _ORDERS:
            self.resorted.emit()
        else:
            self._head.setSortIndicator(DOCUMENT, Qt.SortOrder.AscendingOrder)

    def present(self, hits: Hits, query: str, *, same_search: bool) -> None:
        """The same search, run again after a change, keeps its place."""
        place = max(0, min(self.table.currentIndex().row(), len(hits) - 1)) if same_search else 0
        self.rows.present(hits, query)
        self._head.setSortIndicatorShown(hits.is_concordance)
        self._head.setSectionsClickable(hits.is_concordance)
        for at in (BEFORE, AFTER):
            self.table.setColumnHidden(at, not hits.is_concordance)
        self._spread()
        if self.table.currentIndex().row() != place:
            self.table.setCurrentIndex(self.rows.index(place, MATCH))
        self._show_passage()

    def open(self) -> None:
        """Annotate from the chosen hit on, with the hits as the work queue."""
        if (at := self.table.currentIndex().row()) >= 0:
            hits = self.rows.hits
            self._desk.visit.emit(self.rows.ids[at], hits.ids(related=hits.is_related(at)))

    def annotate(self) -> None:
        """The selected hits, if there are several, or else all that match."""
        if ids := self._selected() or self.rows.hits.ids(related=False):
            self._desk.visit.emit(ids[0], ids)

    def queue_length(self) -> int:
        hits = self.rows.hits
        return len(self._selected()) or hits.holding or hits.distinct

    def _selected(self) -> list[int]:
        chosen = sorted(selected_rows(self.table))
        return list(dict.fromkeys(self.rows.ids[at] for at in chosen)) if len(chosen) > 1 else []

    def _show_passage(self) -> None:
        at = self.table.currentIndex().row()
        if at < 0 or (passage := self.rows.passage(at)) is None:
            self._where.set_text("")
            self.passage.marks = {}
            self.passage.set_scene(Scene())
            return
        where = [passage.whereabouts, *rows.facts(passage)]
        self._where.set_text("     ".join(filter(None, where)))
        annotation, desk = passage.annotation, self._desk
        self.passage.marks = marks = self.rows.marks(at, passage)
        words = annotation.words or desk.cut(passage.text)
        self.passage.set_scene(Scene(passage.text, words, annotation.spans, labels=desk.labels))
        self.passage.select(None, show=next((mark[0] for mark in marks if marks[mark]), 0))

    def _spread(self) -> None:
        room = self.width() - _STATE_WIDTH - _DOCUMENT_WIDTH - 16
        match = rows.MATCH_WIDTH if self.rows.hits.is_concordance else room
        side = (room - rows.MATCH_WIDTH) // 2
        for at, width in enumerate((side, match, side, _STATE_WIDTH, _DOCUMENT_WIDTH)):
            self.table.setColumnWidth(at, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._spread()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.open()
        else:
            super().keyPressEvent(event)
