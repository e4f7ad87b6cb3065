"""The Review screen: a decision-maker's disputes or an annotator's rulings, and the audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QShowEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar, QWidget

from tlpdesk.errors import UserError
from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import (
    Item,
    Line,
    button,
    choice,
    column,
    empty_state,
    menu_button,
    panel,
    row,
    set_options,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.review.audit import HINTS, AuditPage
from tlpdesk.gui.review.bench import Bench, Feedback
from tlpdesk.gui.review.wording import REASONS
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.project.dossier import Entry

_LISTED = "listed"
_DISPUTES, _AUDIT = range(2)
_SWITCH_KEY = "Ctrl+Tab"
_HINTS = {
    "A, B": _("take a version"),
    "next_span accept": _("take one"),
    "nothing": _("none"),
    "reason": _("reason"),
    "rule": _("rule"),
}


class ReviewScreen(QWidget):
    """`hinted` says that `hints`, the keys for the status bar, may have changed."""

    hinted = Signal()

    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._review = desk, desk.project.review
        self._queue: list[Entry] = []
        self._listed: tuple[str, list[Entry]] = "", []
        self.entries: list[Entry] = []
        self._current = 0
        decides = desk.standing.decides
        self.bench = Bench(desk) if decides else Feedback(desk)
        self.kind, self.table, self._summary = choice(_("Kind")), Table(_("Queue")), Line()
        self.table.horizontalHeader().hide()
        self.hide_names = QCheckBox(_("Hide names"))
        self.spot_check = button(
            _("Spot-check"),
            self._draw_sample,
            icon="search",
            tip=_(
                "Two people can agree on a mistake. Check a random sample of what they agree on."
            ),
        )
        votes = {
            _("Where all agree"): partial(self._vote, "unanimous"),
            _("By majority"): partial(self._vote, "majority"),
            _("By each person's reliability, and a model of the text"): partial(
                self._vote, "weighted"
            ),
        }
        tools: list[Item] = [
            self.hide_names,
            M,
            self.spot_check,
            menu_button(_("Settle by vote"), "review", votes),
        ]
        left = panel(column(self.kind, (self.table, 1), gap=M))
        left.setFixedWidth(290)
        self._pages = QStackedWidget()
        self._pages.addWidget(panel(row(left, (self.bench, 1), gap=L)))
        self._pages.addWidget(self._empty_state(shared))
        self.audit, self.tabs = AuditPage(desk), QTabBar(drawBase=False, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.addTab(_("Disputes") if decides else _("Rulings"))
        self.tabs.addTab(_("Audit"))
        self._tools, self._parts = panel(row(*tools)), QStackedWidget()
        self._parts.addWidget(self._pages)
        self._parts.addWidget(self.audit)
        title = text(_("Review"), "title")
        header = row(title, L, self.tabs, L, (self._summary, 1), self._tools, self.audit.again)
        self.setLayout(column(header, (self._parts, 1), gap=M, margins=(XL, L, XL, L)))
        # One person alone has no disputes.
        alone = decides and not (desk.standing.shared_out or desk.project.passages.tally().waiting)
        self.tabs.setCurrentIndex(_AUDIT if alone else _DISPUTES)
        self._turn()
        self.tabs.currentChanged.connect(self._turn)
        self.audit.counted.connect(self._sum_up)
        switch = QAction(self, shortcut=QKeySequence(_SWITCH_KEY))
        switch.triggered.connect(lambda: self.tabs.setCurrentIndex(1 - self.tabs.currentIndex()))
        self.addAction(switch)
        self.kind.activated.connect(self._filter)
        self.table.selectionModel().currentRowChanged.connect(self._follow_table)
        if isinstance(self.bench, Bench):
            self.table.opened.connect(lambda: self.bench.setFocus())
            self.hide_names.toggled.connect(self._toggle_names)
            self.bench.stepped.connect(self._step)
            self.bench.ruled.connect(self._drop)
        desk.changed.connect(self.refresh)
        desk.undone_on.connect(self._return_to)

    def _empty_state(self, shared: Mapping[str, QAction]) -> QWidget:
        if self._desk.standing.decides:
            advice = _(
                "Passages come here when annotators finish them differently, ask a question, or "
                "change one after your ruling."
            )
            return empty_state(
                "done",
                _("Nothing to review"),
                advice,
                command_button(shared, "team", _("Team"), icon="team", role="primary"),
            )
        advice = _(
            "When the decision-maker overrules you or answers your question, it shows here with "
            "the reason."
        )
        return empty_state(
            "done",
            _("No rulings against you"),
            advice,
            command_button(shared, "annotate", _("Annotate"), icon="annotate", role="primary"),
        )

    @property
    def _auditing(self) -> bool:
        return self.tabs.currentIndex() == _AUDIT

    @property
    def hints(self) -> dict[str, str]:
        if self._auditing:
            return HINTS if self.audit.listed else {}
        return _HINTS if self._desk.standing.decides and self._queue else {}

    def _turn(self) -> None:
        decides = self._desk.standing.decides
        self._parts.setCurrentIndex(self.tabs.currentIndex())
        self._tools.setVisible(decides and not self._auditing)
        self.setFocusProxy(self.audit if self._auditing else self.bench if decides else self.table)
        self._sum_up()
        self.setFocus()

    def _sum_up(self) -> None:
        if self._auditing:
            count, words = len(self.audit.open), _("Likely mistakes: {n:,}")
        elif self._desk.standing.decides:
            count, words = len(self._queue), _("Waiting for you: {n:,}")
        else:
            count, words = len(self._queue), _("Rulings for you to see: {n:,}")
        self._summary.set_text("" if self._auditing and not count else words.format(n=count))
        self.audit.again.setVisible(self._auditing and bool(count))
        if self.isVisible():
            self.hinted.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            load = self._review.queue if self._desk.standing.decides else self._review.overruled
            self._desk.read(self, load, self._fill)

    def show_list(self, title: str, ids: Sequence[int]) -> None:
        self._set_list(title, [Entry(p.id, p.text) for p in self._desk.project.passages.get(ids)])

    def _set_list(self, title: str, entries: list[Entry]) -> None:
        self._listed, self._current = (title, entries), 0
        self.tabs.setCurrentIndex(_DISPUTES)
        self._offer_kinds(_LISTED)
        self._filter()

    def _draw_sample(self) -> None:
        def drawn(entries: list[Entry]) -> None:
            if entries:
                self._set_list(_("Spot-check"), entries)
            else:
                self._desk.say(_("There is no agreed passage without a ruling to check."))

        self._desk.read("spot-check", self._review.spot_check, drawn)

    def _vote(self, method: str) -> None:
        self._desk.start("vote", _("Voting"), tasks.adjudicate, method, done=self._desk.offer_undo)

    def _fill(self, queue: list[Entry]) -> None:
        if self._desk.waiting:  # It may still list what was just ruled on, so it is read again.
            self._desk.after_writes(self.refresh)
            return
        self._queue = queue
        self._sum_up()
        self._offer_kinds(None)
        self._filter()

    def _offer_kinds(self, current: str | None) -> None:
        counts = Counter(reason for entry in self._queue for reason in entry.reasons)
        options = [(_("All kinds ({n:,})").format(n=len(self._queue)), "")]
        options += (
            (f"{name} ({counts[key]:,})", str(key)) for key, name in REASONS.items() if counts[key]
        )
        title, listed = self._listed
        set_options(
            self.kind, options + [(f"{title} ({len(listed):,})", _LISTED)] * bool(listed), current
        )

    def _filter(self) -> None:
        kind, place = self.kind.currentData(), max(0, self.table.currentIndex().row())
        entries = (
            self._listed[1]
            if kind == _LISTED
            else [e for e in self._queue if not kind or kind in e.reasons]
        )
        self._pages.setCurrentIndex(0 if entries else 1)
        if entries != self.entries:
            self.entries = entries
            rows: list[list[str | Cell]] = [
                [
                    Cell(entry.text, tip=entry.text),
                    Cell(REASONS[entry.reasons[0]] if entry.reasons else "", colour="muted"),
                ]
                for entry in entries
            ]
            self.table.fill(["", ""], rows, wide=0, least=80)
        ids = [entry.passage for entry in entries]
        if not ids:
            self._current = 0
            if isinstance(self.bench, Bench):
                self.bench.clear()
            return
        at = (
            ids.index(self._current)
            if self._current in ids
            else min(place, len(ids) - 1) * bool(self._current)
        )
        self._current = ids[at]
        self.table.selectRow(at)
        self._present()
        if (
            not self._auditing
            and self.window().focusWidget() is not getattr(self.bench, "reason", None)
            and not self.table.hasFocus()
        ):
            self.setFocus()

    def _follow_table(self) -> None:
        index = self.table.currentIndex()
        if index.isValid() and self.entries[index.row()].passage != self._current:
            self._current = self.entries[index.row()].passage
            self._present()

    def _present(self) -> None:
        try:
            self.bench.present(self._review.dossier(self._current))
        except UserError as error:
            self._desk.fail(str(error))

    def _step(self, by: int) -> None:
        if self.entries:
            self.table.selectRow((self.table.currentIndex().row() + by) % len(self.entries))

    def _drop(self, id_: int) -> None:
        """Move on at once, without waiting for the ruling to be written."""
        self._queue = [entry for entry in self._queue if entry.passage != id_]
        self._listed = self._listed[0], [entry for entry in self._listed[1] if entry.passage != id_]
        self._offer_kinds(None)
        self._filter()

    def _return_to(self, id_: int) -> None:
        self._current = id_

    def _toggle_names(self, hidden: bool) -> None:
        if isinstance(self.bench, Bench):
            self.bench.named = not hidden
        self._filter()
