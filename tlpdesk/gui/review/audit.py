"""The Review screen's second tab: the queue of likely mistakes, each with its fix."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.passage import Query
from tlpdesk.gui.commands import bind, command_button
from tlpdesk.gui.controls import button, choice, column, empty_state, panel, row, set_options
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.review.finding import FindingCard
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.project.audit import Finding, audit_job
from tlpdesk.project.change import Change
from tlpdesk.suggest.audit_fix import Action

_SLOT = "audit"
HINTS = {
    "audit_fix": _("fix"),
    "audit_dismiss": _("dismiss"),
    "pass": _("later"),
    "audit_edit": _("edit"),
    "audit_elsewhere": _("other occurrences"),
}
_KINDS = {
    Action.ADD: _("Missing"),
    Action.DELETE: _("Extra"),
    Action.RELABEL: _("Label"),
    Action.RESIZE: _("Boundary"),
}


class AuditPage(QWidget):
    """`findings` are the last audit's, or None before the first. `open` are those that still
    stand, so that an undo brings one back. `counted` says that they have changed."""

    counted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._audit = desk, desk.project.audit
        self.findings: list[Finding] | None = None
        self.open: list[Finding] = []
        self.listed: list[Finding] = []
        self.card, self.kind, self.table = FindingCard(desk), choice(_("Kind")), Table(_("Queue"))
        self.table.horizontalHeader().hide()
        self.begin = button(_("Look for mistakes"), self.start, icon="search", role="primary")
        self.again = button(_("Audit again"), self.start, icon="search")
        self._retry = button(_("Audit again"), self.start, icon="search", role="primary")
        self._cancel = button(_("Cancel"), partial(desk.jobs.cancel, _SLOT))
        self._pages = QStackedWidget()
        for page in (self._queue_page(), *self._empty_pages()):
            self._pages.addWidget(page)
        self.setLayout(column(self._pages))
        self.kind.activated.connect(lambda: self._list(None))
        self.table.selectionModel().currentRowChanged.connect(self._present)
        desk.changed.connect(self.refresh)
        desk.saved.connect(self.refresh)
        desk.jobs.changed.connect(self._turn_page)
        self._turn_page()

    def _queue_page(self) -> QWidget:
        handlers: dict[str, Callable[[], object]] = {
            "fix": partial(self._settle, self._audit.fix),
            "dismiss": partial(self._settle, self._audit.dismiss),
            "edit": self._edit,
            "elsewhere": self._show_elsewhere,
        }
        bind(self.table, {f"audit_{name}": own for name, own in handlers.items()}, local=True)
        steps = {"pass": partial(self._step, 1), "return": partial(self._step, -1)}
        later = command_button(bind(self.table, steps, local=True), "pass", _("Later"), icon="skip")
        self.fix = button(_("Fix it  ↵"), handlers["fix"], role="primary")
        self.dismiss = button(
            _("Dismiss (X)"),
            handlers["dismiss"],
            tip=_("It is right as it is. No later audit will question it."),
        )
        edit = button(_("Edit (E)"), self._edit, icon="annotate", role="flat")
        elsewhere = button(
            _("Other occurrences (O)"), self._show_elsewhere, icon="search", role="flat"
        )
        left = panel(column(self.kind, (self.table, 1), gap=M))
        left.setFixedWidth(290)
        buttons = row(edit, elsewhere, None, later, self.dismiss, self.fix)
        return panel(row(left, (column((self.card, 1), buttons, gap=M), 1), gap=L))

    def _empty_pages(self) -> list[QWidget]:
        about = _(
            "The audit goes through the finished passages for labels that look missing, wrong or "
            "cut short, and proposes a fix for each. It changes nothing by itself."
        )
        wait = _("Carry on working if you like. The findings will be here when it ends.")
        more = _(
            "It finds little in a few dozen passages, and learns from each one that is finished or "
            "fixed. Audit again later on."
        )
        return [
            empty_state("search", _("Check the finished work"), about, self.begin),
            empty_state("search", _("Looking for mistakes…"), wait, self._cancel),
            empty_state("done", _("No likely mistakes"), more, self._retry),
        ]

    @property
    def current(self) -> Finding | None:
        at = self.table.currentIndex().row()
        return self.listed[at] if 0 <= at < len(self.listed) else None

    def start(self) -> None:
        def found(findings: list[Finding]) -> None:
            self.findings = findings
            self._read()
            if not self.isVisible():
                words = _("The audit has ended. Likely mistakes on the Review screen: {n:,}.")
                self._desk.say(words.format(n=len(findings)))

        self._desk.start(_SLOT, _("Auditing"), audit_job, done=found)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._read()

    def _read(self) -> None:
        if self.findings is not None:
            self._desk.read(self, partial(self._audit.still_open, self.findings), self._fill)

    def _fill(self, still_open: list[Finding]) -> None:
        if self._desk.waiting:  # It may still list what was just settled, so it is read again.
            self._desk.after_writes(self._read)
            return
        known = set(map(id, self.open))
        returned = next((finding for finding in still_open if id(finding) not in known), None)
        self.open = still_open
        self._list(returned or self.current)

    def _list(self, wanted: Finding | None) -> None:
        """Select that finding or, where it has gone, what now stands in its place."""
        counts = Counter(finding.fix.action for finding in self.open)
        options = [(_("All kinds ({n:,})").format(n=len(self.open)), "")]
        options += ((f"{name} ({counts[k]:,})", k.value) for k, name in _KINDS.items() if counts[k])
        set_options(self.kind, options)
        place = max(0, self.table.currentIndex().row()) if wanted else 0
        listed = [f for f in self.open if self.kind.currentData() in ("", f.fix.action)]
        if listed != self.listed:
            self.listed = listed
            self.table.fill(["", ""], list(map(_cells, listed)), wide=0, least=80)
        place = next((at for at, finding in enumerate(listed) if finding is wanted), place)
        self.table.selectRow(min(place, len(listed) - 1))
        self._present()
        self._turn_page()
        self.counted.emit()

    def _turn_page(self) -> None:
        running = _SLOT in self._desk.jobs.running
        page = 0 if self.listed else 2 if running else 1 if self.findings is None else 3
        self.again.setEnabled(not running)
        # Enter must not cancel the audit that it has just begun.
        self.setFocusProxy([self.table, self.begin, self._pages, self._retry][page])
        if page != self._pages.currentIndex():
            self._pages.setCurrentIndex(page)
            if self.isVisible():
                self.setFocus()

    def _present(self) -> None:
        if finding := self.current:
            self.card.present(finding)

    def _step(self, by: int) -> None:
        if self.listed:
            self.table.selectRow((self.table.currentIndex().row() + by) % len(self.listed))

    def _settle(self, settle: Callable[[Finding], Change]) -> None:
        """Move on at once, without waiting for the write."""

        def refused(why: str) -> None:
            self._desk.fail(why)
            self._read()

        if finding := self.current:
            self._desk.write(partial(settle, finding), failed=refused)
            self.open = [other for other in self.open if other is not finding]
            self._list(finding)
            self.setFocus()

    def _edit(self) -> None:
        if finding := self.current:
            self._desk.visit.emit(finding.passage.id, None)

    def _show_elsewhere(self) -> None:
        if not (finding := self.current):
            return
        start, end, _label = finding.fix.spans[-1]
        query = Query(text=finding.passage.text[start:end], state=State.DONE)

        def found(ids: list[int]) -> None:
            if others := [id_ for id_ in ids if id_ != finding.passage.id]:
                self._desk.visit.emit(others[0], others)
            else:
                self._desk.say(_("It occurs in no other finished passage."))

        self._desk.read("occurrences", partial(self._desk.project.passages.ids, query), found)


def _cells(finding: Finding) -> list[str | Cell]:
    start, end = finding.fix.reach
    return [
        Cell(finding.passage.text[start:end], tip=str(finding)),
        Cell(_KINDS[finding.fix.action], colour="muted"),
    ]
