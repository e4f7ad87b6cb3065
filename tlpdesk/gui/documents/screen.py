"""The Documents screen: every passage with its state, to filter, sort, open and remove."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTableView

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.passage import Query
from tlpdesk.gui import theme
from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import (
    Line,
    button,
    choice,
    column,
    empty_state,
    field,
    meter,
    panel,
    row,
    set_options,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents.rows import (
    DOCUMENT,
    FIXED_COLUMNS,
    STATE,
    TEXT,
    PassageRows,
    TextDelegate,
)
from tlpdesk.gui.tables import selected_rows, style_table
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.browsing import EVERYTHING

_NOTED = "noted"
_MOST_META_COLUMNS = 40
_NARROWEST_TEXT = 400


class DocumentsScreen(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk = desk
        self._sort = EVERYTHING
        self.search = field(_("Find text or a document id"), search=True)
        states = [(name, state.value) for state, (name, *_look) in theme.STATES.items()]
        self.state = choice(_("State"), [(_("Any state"), ""), *states, (_("With a note"), _NOTED)])
        self.label, self.source = choice(_("Label")), choice(_("File"))
        self.order = choice(_("Order"))
        self.rows = PassageRows(self, desk)
        self.table = self._make_table()
        self.order.activated.connect(
            lambda: self.table.horizontalHeader().setSortIndicator(
                self.order.currentData(), Qt.SortOrder.AscendingOrder
            )
        )
        self._summary, self._meter, self._count = Line(), meter(160), Line()
        self._annotate = button(_("Annotate these"), self._annotate_listed, icon="annotate")
        self.remove = button(_("Remove documents"), self._remove, icon="remove")
        importing = command_button(shared, "import", _("Import…"), icon="import", role="primary")
        exporting = command_button(shared, "export", _("Export…"), icon="export", role="")
        self._listing = panel(
            column(
                row(
                    text(_("Documents"), "title"),
                    L,
                    self._meter,
                    (self._summary, 1),
                    exporting,
                    importing,
                ),
                row(
                    (self.search, 3),
                    (self.state, 1),
                    (self.label, 1),
                    (self.source, 1),
                    (self.order, 1),
                ),
                (self.table, 1),
                row((self._count, 1), self.remove, self._annotate),
                gap=M,
                margins=(XL, L, XL, L),
            )
        )
        self._empty = empty_state(
            "documents",
            _("Start with your documents"),
            _(
                "Drop files or a folder here: Word, PDF, spreadsheets, text, or another tool's "
                "labels. You will see a preview first."
            ),
            command_button(shared, "import", _("Import…"), icon="import", role="primary"),
        )
        self.remove.setVisible(desk.standing.decides)
        self.addWidget(self._listing)
        self.addWidget(self._empty)
        self.setFocusProxy(self.table)
        self._timer = QTimer(self, singleShot=True, interval=150)
        self._timer.timeout.connect(self.refresh)
        self.search.textChanged.connect(lambda: self._timer.start())
        for box in (self.state, self.label, self.source):
            box.currentIndexChanged.connect(self.refresh)
        desk.changed.connect(self.refresh)
        desk.saved.connect(lambda: self._timer.start() if self.isVisible() else None)
        desk.counted.connect(self._show_progress)
        self._show_progress()

    def _make_table(self) -> QTableView:
        table = QTableView()
        table.setModel(self.rows)
        style_table(table, _("Passages"))
        table.setItemDelegateForColumn(TEXT, TextDelegate(table))
        header = table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort_by)
        table.doubleClicked.connect(self._open)
        table.selectionModel().selectionChanged.connect(self._show_count)
        return table

    def _query(self) -> Query:
        state = self.state.currentData()
        return replace(
            self._sort,
            text=self.search.text().strip(),
            state=State(state) if state and state != _NOTED else None,
            noted=state == _NOTED,
            label=self.label.currentData() or None,
            source=self.source.currentData() or None,
        )

    def _sort_by(self, section: int, order: Qt.SortOrder) -> None:
        descending = order == Qt.SortOrder.DescendingOrder
        if section >= len(FIXED_COLUMNS):
            name = self.rows.meta_columns[section - len(FIXED_COLUMNS)]
            self._sort = Query(sort="meta", column=name, descending=descending)
        else:
            fixed = {
                STATE: Query(sort="state"),
                TEXT: Query(sort="text"),
                DOCUMENT: Query(sort="document"),
            }
            self._sort = (
                replace(fixed[section], descending=descending) if section >= 0 else EVERYTHING
            )
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        self._desk.read(self, self._desk.project.passages.sources, self._list)

    def _list(self, sources: dict[str, list[str]]) -> None:
        passages = self._desk.project.passages
        was_empty = self.currentWidget() is self._empty
        self.setCurrentWidget(self._listing if sources else self._empty)
        if was_empty and sources and self.isVisible():
            self.table.setFocus()
        set_options(self.source, [(_("Any file"), ""), *((name, name) for name in sources)])
        labels = sorted(self._desk.labels)
        set_options(self.label, [(_("Any label"), ""), *((name, name) for name in labels)])
        query = self._query()
        shown = [sources[query.source]] if query.source else sources.values()
        columns = list({name: None for names in shown for name in names})[:_MOST_META_COLUMNS]
        self._desk.read(self, lambda: passages.ids(query), lambda ids: self._show(ids, columns))

    def _show(self, ids: Sequence[int], columns: list[str]) -> None:
        resized = columns != self.rows.meta_columns or not self.rows.ids
        one_file = self.source.count() == 2 or bool(self.source.currentData())
        resized, self.rows.one_file = resized or one_file != self.rows.one_file, one_file
        self.rows.show(ids, columns)
        orders = [
            (_("By {column}").format(column=name), at)
            for at, name in enumerate([*FIXED_COLUMNS, *columns])
        ]
        set_options(
            self.order,
            [(_("As imported"), -1), *orders],
            self.table.horizontalHeader().sortIndicatorSection(),
        )
        if resized:
            for index in range(DOCUMENT, self.rows.columnCount()):
                self.table.resizeColumnToContents(index)
                widest = 300 if index == DOCUMENT else 200
                self.table.setColumnWidth(index, min(widest, self.table.columnWidth(index) + 16))
            self.table.setColumnWidth(STATE, 108)
        self._spread()
        self._show_count()

    def _spread(self) -> None:
        others = self.table.horizontalHeader().length() - self.table.columnWidth(TEXT)
        self.table.setColumnWidth(TEXT, max(_NARROWEST_TEXT, self.table.width() - others - 16))

    def _show_count(self) -> None:
        count = len(self.rows.ids)
        words = ngettext("{n:,} passage listed", "{n:,} passages listed", count).format(n=count)
        if not count and (tally := self._desk.tally) and not tally.passages:
            words = _("No passages have been shared out to you yet.")
        elif not count:
            words = _("No passage matches. Clear a filter.")
        self._count.set_text(words)
        self._annotate.setEnabled(count > 0)
        self.remove.setEnabled(self.table.selectionModel().hasSelection())

    def _show_progress(self) -> None:
        self._show_count()
        if tally := self._desk.tally:
            self._meter.setRange(0, max(1, tally.passages))
            self._meter.setValue(tally.of(State.DONE))
            parts = [
                _("{done:,} of {count:,} done").format(
                    done=tally.of(State.DONE), count=tally.passages
                )
            ]
            for state in (State.DRAFT, State.SKIPPED, State.DISPUTED):
                if tally.of(state):
                    parts.append(f"{theme.STATES[state][0]} {tally.of(state):,}")
            self._summary.set_text("  ·  ".join(parts))

    def _open(self, index: QModelIndex) -> None:
        """From a filtered or sorted list, Enter then walks through that list."""
        listed = None if self._query() == EVERYTHING else self.rows.ids
        self._desk.visit.emit(self.rows.ids[index.row()], listed)

    def _annotate_listed(self) -> None:
        if self._query() != EVERYTHING:
            self._desk.visit.emit(self.rows.ids[0], self.rows.ids)
        else:
            self._desk.visit.emit(
                (self._desk.project.passages.open_after(None) or self.rows.ids)[0], None
            )

    def _remove(self) -> None:
        if self._desk.standing.decides and (
            ids := [self.rows.ids[index] for index in selected_rows(self.table)]
        ):
            self._desk.write_undoably(lambda: self._desk.project.remove_documents(of_passages=ids))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = self.table.currentIndex()
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Delete):
            super().keyPressEvent(event)
        elif not self.table.hasFocus():
            self.table.setFocus()
            self.table.selectRow(0)
        elif event.key() == Qt.Key.Key_Delete:
            self._remove()
        elif here.isValid():
            self._open(here)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()
