"""The What fails tab: items, problems and actions, ranked by count or by cost."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from tlpdesk.gui.controls import (
    Line,
    button,
    choice,
    column,
    field,
    menu_button,
    panel,
    row,
    set_options,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.reports import failures_work as work
from tlpdesk.gui.reports.failures_charts import Pareto
from tlpdesk.gui.reports.failures_dialogs import SetupDialog, ask_forms, ask_merge
from tlpdesk.gui.reports.failures_notes import Notes
from tlpdesk.gui.reports.failures_rows import RowsPanel
from tlpdesk.gui.reports.failures_service import Served
from tlpdesk.gui.reports.failures_steps import ENOUGH, Steps
from tlpdesk.gui.theme import XL, M
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.reports import wording
from tlpdesk.reports.values import MONTH, RANKS, Events, Failures, Offer, Pick, Setup

_LISTED_GROUPS = 2000
# The first entries of the list of groups.
_EACH, _WHOLE = 0, 1


class FailuresTab(QWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._service = desk, desk.service(Served)
        self._shown: tuple[Setup, Failures, Offer] | None = None
        # The user's changes that the project does not hold: not yet, or not by their right.
        self._changed: Setup | None = None
        # The one group to show, or none for the whole. None shows a card for each.
        self._only: list[str] | None = None
        self.pick: Pick | None = None
        self.rank = choice(_("What to rank"), [(title, rank) for rank, title in RANKS.items()])
        self.by, self.group, self.only = (choice(n) for n in (_("By"), _("Group by"), _("Show")))
        self.search = field(_("Find an item"), search=True)
        self.newer = button(
            _("Add newer export…"),
            partial(work.import_newer, self, desk, self._service),
            icon="import",
            tip=_("Import it, tag what is new and refresh the report"),
        )
        if not desk.standing.decides:
            self.newer.hide()
        exports = {
            _("The report, as a workbook…"): partial(self._export, ".xlsx", rows=False),
            _("The report, as a web page…"): partial(self._export, ".html", rows=False),
            _("The rows with their labels, as a workbook…"): partial(self._export, ".xlsx"),
            _("The rows with their labels, as CSV…"): partial(self._export, ".csv"),
        }
        self.export = menu_button(_("Export"), "export", exports)
        self.notes, self.chart, self.rows = Notes(desk), Pareto(), RowsPanel(desk)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.chart)
        self.steps = Steps(desk, shared, self._settle, self._label)
        self.status = Line(_("Reading the rows…"))
        self.status.alignment = Qt.AlignmentFlag.AlignHCenter
        tools = row(
            *((self.rank, 3), text(_("by"), "muted"), (self.by, 2)),
            *(text(_("per"), "muted"), (self.group, 2), (self.only, 2)),
            (self.search, 3),
        )
        self.corner = panel(row(self.newer, self.export))
        self.corner.hide()
        self._report = panel(column(tools, self.notes, (row((self._scroll, 1), self.rows), 1)))
        self._pages = QStackedWidget()
        for page in (panel(column(None, self.status, None)), self.steps, self._report):
            self._pages.addWidget(page)
        self.setLayout(column(self._pages))
        self.setFocusProxy(self.chart)
        self.rank.setMinimumContentsLength(14)
        self._connect()

    def _connect(self) -> None:
        self.rank.activated.connect(lambda: self._change(rank=self.rank.currentData()))
        self.group.activated.connect(lambda: self._change(group=self.group.currentData()))
        self.search.textChanged.connect(self.refresh)
        self.by.activated.connect(self._change_measure)
        self.only.activated.connect(
            lambda at: self._open(
                None if at == _EACH else [self.only.currentData()] * (at > _WHOLE)
            )
        )
        self.chart.opened.connect(lambda group: self._open([] if group is None else [group]))
        self.chart.picked.connect(self.show_rows)
        self.chart.moved.connect(self._keep_in_sight)
        self.notes.picked.connect(self.show_rows)
        self.notes.answered.connect(
            lambda name, style: self._change(styles=self._setup.styles | {name: style})
        )
        self.notes.label.connect(self._label)
        self.notes.settle.connect(self._settle)
        self.notes.merge_forms.connect(self._ask_forms)
        self.rows.closed.connect(partial(self.show_rows, None))
        self.rows.merge.clicked.connect(self._ask_merge)
        self.rows.trend.picked.connect(
            lambda month: self.show_rows(self.pick and replace(self.pick, month=month))
        )
        self._service.changed.connect(self._show_work)
        self._desk.changed.connect(self.refresh)
        self._desk.jobs.changed.connect(self._show_notes)
        self._desk.counted.connect(self._show_steps)

    @property
    def _setup(self) -> Setup:
        return self._changed or (self._shown[0] if self._shown else Setup())

    def showEvent(self, event: QShowEvent) -> None:
        self._desk.after_writes(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            asked = self._changed, self._desk.standing.decides, self._only, self.search.text()
            self._service.call("view", "view", *asked, done=self._show, failed=self._fail)

    def _fail(self, reason: str) -> None:
        self._changed = None
        self.status.set_text(reason)
        self._desk.fail(reason)

    def _show_work(self) -> None:
        if self._service.update.message:
            self.status.set_text(self._service.update.message + "…")

    def _show(self, shown: tuple[Setup, Failures, Offer]) -> None:
        self._shown, (setup, report, offer) = shown, shown
        self._changed = None if self._desk.standing.decides else setup
        used = report.setup
        if self._only and self._only[0] not in report.groups:
            self._open(None)
            return
        sums = dict.fromkeys(filter(None, (used.amount, *offer.numbers)))
        measure = "" if wording.is_counted(used) else used.amount
        set_options(self.by, [(_("Count"), ""), *((name, name) for name in sums)], measure)
        self.rank.setCurrentIndex(self.rank.findData(used.rank))
        columns = [(name, name) for name in offer.columns if name not in (used.amount, used.date)]
        groups = [(_("Whole project"), ""), *[(_("Month"), MONTH)] * bool(used.date), *columns]
        set_options(self.group, groups, used.group)
        listed = dict.fromkeys([*report.groups[:_LISTED_GROUPS], *(self._only or ())])
        fixed = [(_("Side by side"), _EACH), (_("All together"), _WHOLE)]
        only = _EACH if self._only is None else self._only[0] if self._only else _WHOLE
        set_options(
            self.only, [*fixed, *((wording.value_name(name), name) for name in listed)], only
        )
        self.only.setEnabled(bool(report.groups))
        cards = report.rankings if self._only else [report.whole, *report.rankings]
        self.chart.present(used, cards, self.pick)
        read = report.coverage.rows - report.coverage.untagged
        has_enough = offer.has_items and (read >= ENOUGH or read >= report.coverage.untagged)
        is_ready = used.items and (has_enough or wording.filters(used))
        self._pages.setCurrentWidget(self._report if is_ready else self.steps)
        self.corner.setVisible(bool(is_ready))
        self._show_notes()
        self.show_rows(self.pick or (Pick(cards[0].group) if len(cards) == 1 else None))

    def _show_notes(self) -> None:
        if self._shown and self.isVisible():
            self.notes.present(*self._shown[1:])
            self._show_steps()

    def _show_steps(self) -> None:
        if self._shown:
            self.steps.present(self._shown[1])

    def _change(self, **changes: Any) -> None:
        self._apply(replace(self._setup, **changes))

    def _change_measure(self) -> None:
        name = self.by.currentData()
        self._change(by_count=not name, amount=name or self._setup.amount)

    def _apply(self, setup: Setup) -> None:
        old, self._changed = self._setup, setup
        if (old.group, old.asset) != (setup.group, setup.asset):
            self._only = None
        if replace(old, by_count=setup.by_count) != setup:
            self.pick = None
        self.refresh()

    def _open(self, only: list[str] | None) -> None:
        self._only, self.pick = only, None
        self._scroll.verticalScrollBar().setValue(0)
        self.refresh()

    def show_rows(self, pick: Pick | None) -> None:
        def arrived(events: Events) -> None:
            if pick and self.pick == pick and self._shown:
                was_hidden = self.rows.isHidden()
                self.rows.present(self._shown[1].setup, pick, events)
                if was_hidden:
                    # The cards move to make room.
                    QTimer.singleShot(0, self, self._keep_in_sight)

        self.pick = pick
        self.chart.mark(pick and replace(pick, month=""))
        if pick:
            self._service.call("events", "events", pick, self._setup, done=arrived)
        else:
            self.rows.hide()

    def _keep_in_sight(self) -> None:
        if place := self.chart.current:
            self._scroll.ensureVisible(0, round(self.chart.box(place).center().y()), 0, XL + M)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self._only is not None and not (self.pick and self.pick.item):
            self._open(None)
        else:
            self.show_rows(None)

    def _settle(self) -> None:
        if self._shown:
            SetupDialog(self, self._service, self._shown, self._apply).open()

    def _label(self) -> None:
        def visit(ids: list[int]) -> None:
            if ids:
                self._desk.visit.emit(ids[0], ids)
            else:
                self._desk.say(_("No row is left to label."))

        self._service.call("label", "worth_labelling", self._setup, done=visit)

    def _export(self, suffix: str, *, rows: bool = True) -> None:
        work.export(self, self._desk, self._setup, suffix, rows=rows)

    def _ask_forms(self) -> None:
        if self._shown:
            ask_forms(self, self._shown[2], self._merge)

    def _ask_merge(self) -> None:
        if pick := self.pick:
            ask = partial(ask_merge, self, pick, then=self._merge)
            self._service.call("names", "names", self._setup, done=ask)

    def _merge(self, groups: list[list[str]]) -> None:
        def merged(change: Change) -> None:
            self.pick = None
            self._desk.look_for_changes()
            self._desk.offer_undo(change)

        self._service.call(object(), "merge", groups, self._setup, done=merged)
