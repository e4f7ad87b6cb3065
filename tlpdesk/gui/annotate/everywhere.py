"""Label once, everywhere: a span's other occurrences in context, to tick and label together."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from tlpdesk.gui import theme
from tlpdesk.gui.controls import Dialog, Line, button, choice, row, text, tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import LEFT, RIGHT, ROOT, Index, Role, selected_rows, style_table
from tlpdesk.gui.theme import S
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.occurrences import MOST_OCCURRENCES, Found, Occurrence

_TICK, _CONTEXT, _CAVEAT = range(3)


class _Rows(QAbstractTableModel):
    found: list[Occurrence]
    ticked: set[int]

    def fill(self, found: list[Occurrence]) -> None:
        self.beginResetModel()
        self.found, self.ticked = found, {at for at, own in enumerate(found) if not own.caveat}
        self.endResetModel()

    def tick(self, rows: list[int] | range, on: bool) -> None:
        free = {at for at in rows if not self.found[at].locked}
        self.ticked = self.ticked | free if on else self.ticked - free
        self.dataChanged.emit(self.index(0, _TICK), self.index(len(self.found) - 1, _TICK))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.found)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 3

    def data(self, index: Index, role: int = 0) -> Any:
        own, column = self.found[index.row()], index.column()
        if role == Role.CheckStateRole and column == _TICK and not own.locked:
            return Qt.CheckState(2 * (index.row() in self.ticked))
        if role == Role.DisplayRole and column == _CAVEAT:
            return own.caveat
        if role == Role.ForegroundRole:
            return QColor(theme.colours().muted)
        if role in (Role.ToolTipRole, Role.AccessibleTextRole) and column == _CONTEXT:
            words = own.before + own.text + own.after
            return tooltip(words) if role == Role.ToolTipRole else words
        return None


class _InContext(QStyledItemDelegate):
    """The occurrences stand one above another, with their context running off to either side."""

    colour = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        assert isinstance(model, _Rows)
        own, colours, box = model.found[index.row()], theme.colours(), option.rect
        painter.save()
        painter.setFont(theme.font(15))
        metrics, elide = painter.fontMetrics(), Qt.TextElideMode
        width = min(metrics.horizontalAdvance(own.text[:80]) + S, box.width() // 2)
        side = (box.width() - width) // 2
        middle = box.adjusted(side, 4, -side, -4)
        painter.fillRect(middle, theme.tint(self.colour, 0.22))
        painter.setPen(QColor(colours.faint if own.locked else colours.text))
        for words, place, align, cut in (
            (own.before, box.adjusted(0, 0, -side - width - 2, 0), RIGHT, elide.ElideLeft),
            (own.text, middle, Qt.AlignmentFlag.AlignCenter, elide.ElideMiddle),
            (own.after, box.adjusted(side + width + 2, 0, 0, 0), LEFT, elide.ElideRight),
        ):
            shown = metrics.elidedText(words.replace("\n", " "), cut, place.width())
            painter.drawText(place, align | Qt.TextFlag.TextIncludeTrailingSpaces, shown)
        painter.restore()


class _Table(QTableView):
    spaced = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.spaced.emit()
        else:
            super().keyPressEvent(event)


class EverywhereDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, words: str, label: str) -> None:
        super().__init__(parent, _("Label it everywhere"))
        self._desk, self._words = desk, words
        self.rows, self.table = _Rows(self), _Table()
        self.rows.fill([])
        self.table.setModel(self.rows)
        self._context = _InContext(self)
        self.table.setItemDelegateForColumn(_CONTEXT, self._context)
        style_table(self.table, _("Occurrences"))
        header = self.table.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(_CONTEXT, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(_TICK, 40)
        self.table.setColumnWidth(_CAVEAT, 210)
        self.label = choice(_("Label"), ((name, name) for name in desk.labels))
        self.label.setCurrentIndex(self.label.findData(label))
        self.label.setMinimumWidth(180)
        self._summary = Line()
        title = _("Label “{text}” as").format(text=" ".join(words.split())[:40])
        self.confirm = self.lay_out(
            row(text(title, "title"), self.label, None),
            self._summary,
            (self.table, 1),
            confirm=_("Label"),
            extra=[
                button(_("Tick all"), partial(self._tick_all, True)),
                button(_("Tick none"), partial(self._tick_all, False)),
                text(_("Space ticks the selected rows."), "muted"),
            ],
        )
        self.resize(1000, 600)
        self.table.setFocus()
        self.table.clicked.connect(lambda index: self._toggle([index.row()]))
        self.table.spaced.connect(lambda: self._toggle(selected_rows(self.table)))
        self.rows.dataChanged.connect(self._count)
        self.label.activated.connect(self._search)
        self.accepted.connect(self._apply)
        self.finished.connect(lambda: desk.reader.forget(self))
        self._search()

    def _search(self) -> None:
        label = self.label.currentData()
        self._context.colour = self._desk.labels[label].colour
        self._summary.set_text(_("Looking…"))
        self.rows.fill([])
        self._count()
        self._desk.read(
            self, partial(self._desk.project.occurrences.find, self._words, label), self._show
        )

    def _show(self, found: Found) -> None:
        count = len(found.occurrences)
        self.rows.fill(found.occurrences)
        self.table.selectRow(0)
        words = ngettext(
            "{n:,} occurrence lacks this label.", "{n:,} occurrences lack this label.", count
        )
        if not found.complete:
            words = _("These are the first {most:,}. Label them, and come back for more.")
        elif not count:
            words = _("Every occurrence has this label already.")
        if len(self.rows.ticked) < count:
            words += " " + _("Those in doubt are not ticked.")
        self._summary.set_text(words.format(n=count, most=MOST_OCCURRENCES))
        self._count()

    def _toggle(self, rows: list[int]) -> None:
        self.rows.tick(rows, not self.rows.ticked.intersection(rows))

    def _tick_all(self, on: bool) -> None:
        self.rows.tick(range(len(self.rows.found)), on)

    def _count(self) -> None:
        self.confirm.setText(_("Label {n:,}").format(n=len(self.rows.ticked)))
        self.confirm.setEnabled(bool(self.rows.ticked))

    def _apply(self) -> None:
        chosen = [self.rows.found[at] for at in sorted(self.rows.ticked)]
        label = self._desk.project.occurrences.label
        self._desk.write_undoably(partial(label, chosen, self.label.currentData()))
