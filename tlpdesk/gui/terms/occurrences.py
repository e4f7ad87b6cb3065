"""The occurrences of what is in hand, each in its context and a double click from its passage."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from tlpdesk.gui import theme
from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import Line, button, column, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.layout import face
from tlpdesk.gui.search.rows import PADDING, TEXT_SIZE, paint_mark
from tlpdesk.gui.tables import Index, Table
from tlpdesk.gui.theme import XS
from tlpdesk.i18n import _, ngettext
from tlpdesk.search.listing import flat
from tlpdesk.terms.proposals import Occurrence, Occurrences

_NONE = Occurrences(0, [], [])
# The matches stand under each other, this far across the line.
_ACROSS = 0.4


class _InContext(QStyledItemDelegate):
    lines: Sequence[Occurrence] = ()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, font, colours = self.lines[index.row()], face(TEXT_SIZE), theme.colours()
        view, metrics = option.widget, font.metrics
        if isinstance(view, Table) and view.hasFocus() and view.currentIndex() == index:
            painter.fillRect(option.rect, colours.soft)
        box = QRectF(option.rect).adjusted(PADDING, 5, -PADDING, -6)
        left, baseline = box.left() + _ACROSS * box.width(), box.center().y() + TEXT_SIZE * 0.37
        before = metrics.elidedText(
            flat(line.before), Qt.TextElideMode.ElideLeft, left - box.left()
        )
        rest = flat(line.text + line.after)
        rest = metrics.elidedText(rest, Qt.TextElideMode.ElideRight, box.right() - left)
        painter.save()
        painter.setFont(font.font)
        painter.setPen(QColor(colours.text))
        width = min(metrics.horizontalAdvance(line.text), box.right() - left)
        paint_mark(painter, QRectF(left, box.top(), width, box.height()), True)
        painter.drawText(QPointF(left - metrics.horizontalAdvance(before), baseline), before)
        painter.drawText(QPointF(left, baseline), rest)
        painter.restore()


class OccurrencesPane(QWidget):
    def __init__(self, desk: Desk, service: Service) -> None:
        super().__init__()
        self._desk, self._service = desk, service
        self._asked: tuple[str, ...] = ()
        self.found = _NONE
        self.table, self.summary = Table(_("Occurrences")), Line()
        self._painter = _InContext(self.table)
        self.table.setItemDelegate(self._painter)
        self.table.horizontalHeader().hide()
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.annotate = button(_("Annotate these"), lambda: self._open(0), role="link")
        self.where = Line()
        top = row((self.summary, 1), self.annotate)
        self.setLayout(column(top, (self.table, 1), self.where, gap=XS))
        self.table.selectionModel().currentRowChanged.connect(self._locate)
        self.table.doubleClicked.connect(lambda index: self._open(index.row()))
        self.table.installEventFilter(self)
        self._present((), _NONE)

    def follow(self, *spellings: str) -> None:
        """The lines of something else never stay in view while these are being found."""
        if spellings != self._asked:
            self._asked = spellings
            self._present((), _NONE)
        if spellings:
            self._service.call(
                self, "occurrences", *spellings, done=lambda found: self._hear(spellings, found)
            )

    def _hear(self, spellings: tuple[str, ...], found: Occurrences) -> None:
        if spellings == self._asked and (found != self.found or not found.count):
            self._present(spellings, found)

    def _present(self, spellings: tuple[str, ...], found: Occurrences) -> None:
        self.found, self._painter.lines = found, found.lines
        rows = [[line.before + line.text + line.after] for line in found.lines]
        self.table.fill([""], rows, least=1)
        self.table.scrollToTop()
        self.where.set_text("")
        words = ngettext("{n:,} occurrence of {texts}", "{n:,} occurrences of {texts}", found.count)
        texts = ", ".join(spellings)
        self.summary.set_text(words.format(n=found.count, texts=texts) if spellings else "")
        self.annotate.setEnabled(bool(found.lines))

    def _locate(self) -> None:
        at = self.table.currentIndex().row()
        found = self._desk.passages([self.found.lines[at].passage]) if at >= 0 else []
        self.where.set_text(found[0].whereabouts if found else "")

    def _open(self, at: int) -> None:
        if 0 <= at < len(self.found.lines):
            self._desk.visit.emit(self.found.lines[at].passage, self.found.passages)

    def eventFilter(self, watched: object, event: object) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QKeyEvent.Type.KeyPress:
            return False
        if entered := event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.table.currentIndex().row())
        return entered
