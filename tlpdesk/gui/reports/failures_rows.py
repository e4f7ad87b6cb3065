"""The rows behind a bar, with their trend and the mean time between them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tlpdesk.gui.controls import Line, button, column, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.reports.failures_trend import Trend
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import XS, M
from tlpdesk.i18n import _
from tlpdesk.reports import wording
from tlpdesk.reports.numbers import shown
from tlpdesk.reports.values import Events, Pick, Row, Setup, pair_name


class RowsPanel(QFrame):
    closed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(440)
        self._desk = desk
        self.events: Events | None = None
        self.title, self.totals = Line(colour="text", bold=True), Line()
        self.gap, self._listing, self.where = text(wrap=True), Line(), Line()
        self.trend, self.table = Trend(), Table(_("Rows"))
        self.table.verticalHeader().setDefaultSectionSize(26)
        tip = _("Work through these rows, starting at the selected one")
        self.annotate = button(_("Annotate these"), self._visit, icon="annotate", tip=tip)
        self.merge = button(_("Merge with…"), tip=_("Count it together with another name"))
        self.close_button = button(
            "", self.closed.emit, icon="close", role="flat", tip=_("Close (Esc)")
        )
        self.setLayout(
            column(
                row((column(self.title, self.totals, gap=0), 1), self.close_button),
                *(self.gap, self.trend, (self.table, 1), self.where, self._listing),
                row((self.annotate, 1), self.merge),
                gap=XS + 2,
                margins=M,
            )
        )
        self.table.selectionModel().currentRowChanged.connect(self._locate)
        self.table.doubleClicked.connect(self._visit)
        self.hide()

    def present(self, setup: Setup, pick: Pick, events: Events) -> None:
        self.events = events
        if pick.unreadable:
            title = _("Rows whose {name} is unreadable or blank").format(name=pick.unreadable)
        elif pick.repeated:
            title = _("Rows that are there more than once")
        elif pick.uncovered:
            title = _("Rows that are in no bar")
        else:
            title = pair_name(pick.item, pick.detail) or wording.group_title(setup, pick.group)
        self.title.set_text(title)
        within = wording.group_title(setup, pick.group) if pick.item else ""
        parts = within, pick.month, wording.totals(setup, events)
        self.totals.set_text("  ·  ".join(filter(None, parts)))
        self.gap.setText(wording.gap(events))
        self.gap.setVisible(
            bool(setup.date) and not (pick.unreadable or pick.uncovered or pick.repeated)
        )
        self.trend.present(setup, () if pick.unreadable else events.trend, pick.month)
        first, last = pick.unreadable or setup.date, "" if pick.unreadable else setup.amount

        def cells(own: Row) -> list[str | Cell]:
            words = Cell(own.text, colour="muted" if own.predicted else "", tip=own.text)
            return [*[own.cell or own.date] * bool(first), words, *[shown(own.amount)] * bool(last)]

        header = [*[first or ""] * bool(first), _("Text"), *[last or ""] * bool(last)]
        lines = list(map(cells, events.listed))
        self.table.fill(header, lines, words=1 + bool(first), wide=int(bool(first)), least=100)
        self.table.selectRow(0)
        said = [_("Predicted, in grey: {n:,}.").format(n=events.predicted)] * bool(events.predicted)
        said += [_("The first {n:,} are listed.").format(n=len(lines))] * (len(lines) < events.rows)
        self._listing.set_text(" ".join(said))
        self._listing.setVisible(bool(said))
        self.annotate.setEnabled(bool(lines))
        self.merge.setVisible(bool(pick.item) and self._desk.standing.decides)
        self.show()

    def _locate(self) -> None:
        at = self.table.currentIndex().row()
        found = self._desk.passages(self.events.passages[at : at + 1]) if self.events else []
        self.where.set_text(found[0].whereabouts if found else "")

    def _visit(self) -> None:
        if self.events and self.events.listed and self.isVisible():
            at = max(0, self.table.currentIndex().row())
            self._desk.visit.emit(self.events.passages[at], self.events.passages)
