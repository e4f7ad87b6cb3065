"""The rows of the Documents table. It holds only ids, and reads passages a page at a time."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tlpdesk.corpus.passage import Passage, whereabouts
from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.layout import face
from tlpdesk.gui.tables import LEFT, ROOT, Index, Role
from tlpdesk.i18n import _

STATE, TEXT, DOCUMENT = range(3)
FIXED_COLUMNS = (_("State"), _("Passage"), _("Where"))

_PAGE = 100
_KEPT_PAGES = 20
_SHOWN = 300


class PassageRows(QAbstractTableModel):
    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self.desk = desk
        self.ids: Sequence[int] = ()
        self.meta_columns: list[str] = []
        self.one_file = False
        self._pages: dict[int, dict[int, Passage]] = {}

    def show(self, ids: Sequence[int], meta_columns: list[str]) -> None:
        self._pages = {}
        if (ids, meta_columns) != (self.ids, self.meta_columns):
            self.beginResetModel()
            self.ids, self.meta_columns = ids, meta_columns
            self.endResetModel()
        elif ids:
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(ids) - 1, self.columnCount() - 1)
            )

    def passage(self, row: int) -> Passage | None:
        page = row // _PAGE
        if page not in self._pages:
            if len(self._pages) > _KEPT_PAGES:
                self._pages = {}
            found = self.desk.passages(self.ids[page * _PAGE : (page + 1) * _PAGE])
            self._pages[page] = {passage.id: passage for passage in found}
        return self._pages[page].get(self.ids[row])

    def _where(self, passage: Passage) -> str:
        """The name of the only file would fill the column, and say nothing."""
        if not self.one_file:
            return passage.whereabouts
        document = "" if passage.document == passage.source else passage.document
        return whereabouts("", document, passage.page, passage.row, passage.heading)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.ids)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(FIXED_COLUMNS) + len(self.meta_columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return [*FIXED_COLUMNS, *self.meta_columns][section]
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        wanted = (Role.DisplayRole, Role.ToolTipRole, Role.DecorationRole, Role.ForegroundRole)
        if role not in wanted or (passage := self.passage(index.row())) is None:
            return None
        column, (state, icon, colour) = index.column(), theme.STATES[passage.state]
        if role == Role.DecorationRole:
            return theme.icon(icon, colour) if column == STATE else None
        if role == Role.ForegroundRole:
            return None if column == TEXT else QColor(theme.colours().muted)
        if column < len(FIXED_COLUMNS):
            words = (state, passage.text, self._where(passage))[column]
        else:
            value = passage.meta.get(self.meta_columns[column - len(FIXED_COLUMNS)])
            words = "" if value is None else str(value)
        if role == Role.DisplayRole:
            return words[:_SHOWN].replace("\n", " ")
        if column == TEXT and passage.annotation.note:
            words = _("Note: {note}").format(note=passage.annotation.note) + "\n\n" + words
        return tooltip(words) if len(words) > 16 else None


class TextDelegate(QStyledItemDelegate):
    """A passage on one line, with its spans marked in their colours."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        assert isinstance(model, PassageRows)
        colours, font = theme.colours(), face(14)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours.soft)
        painter.fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), colours.rule)
        if (passage := model.passage(index.row())) is None:
            return
        box = QRectF(option.rect).adjusted(10, 5, -10, -6)
        if passage.annotation.note:
            box.adjust(0, 0, -20, 0)
            theme.icon("note", "accent").paint(
                painter, int(box.right()) + 4, int(box.top()) + 3, 16, 16
            )
        flat = passage.text[:_SHOWN].translate({9: " ", 10: " ", 13: " "})
        shown = font.metrics.elidedText(flat, Qt.TextElideMode.ElideRight, box.width())
        for span in passage.annotation.spans:
            if span.start < len(shown) - (shown != flat) and (
                label := model.desk.labels.get(span.label)
            ):
                left, right = (
                    font.metrics.horizontalAdvance(shown[:at]) for at in (span.start, span.end)
                )
                mark = QRectF(box.left() + left, box.top(), right - left - 1, box.height())
                painter.fillRect(mark, theme.tint(label.colour, 0.17))
                painter.fillRect(mark.adjusted(0, mark.height() - 2, 0, 0), label.colour)
        painter.save()
        painter.setFont(font.font)
        painter.setPen(QColor(colours.text))
        painter.drawText(box, LEFT | Qt.TextFlag.TextSingleLine, shown)
        painter.restore()
