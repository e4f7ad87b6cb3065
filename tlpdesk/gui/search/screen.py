"""The Search screen: a query, its filters, and its hits."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from tlpdesk.gui.commands import bind, command_button, key_name
from tlpdesk.gui.controls import (
    Line,
    button,
    column,
    empty_state,
    field,
    meter,
    panel,
    row,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.search import exchange, service
from tlpdesk.gui.search.chips import Chips
from tlpdesk.gui.search.options import FilterBar, RankingOptions
from tlpdesk.gui.search.results import Results
from tlpdesk.gui.theme import XL, XS, L, S
from tlpdesk.i18n import _, ngettext
from tlpdesk.search.listing import summary
from tlpdesk.search.request import Filter, Hits, Mode, Request

Asked = tuple[Request, Filter]

_MODES: dict[Mode, tuple[str, str]] = {
    "ranked": (_("Ranked"), _("The best passages first, also those that say it differently")),
    "exact": (_("Exact"), _("These very characters, also inside words")),
    "phrase": (_("Phrase"), _("These whole words in this order, whatever punctuation parts them")),
    "regex": (_("Regex"), _("A regular expression, such as P-\\d+")),
}
# An expression is tried on one passage after another, so its first hits are known early.
_READ_IN_ORDER = ("regex", "document", False)
_TYPING_MS = 200
# Quicker work than this shows no progress, which would only flicker.
_PATIENCE_MS = 300


def _tip(about: str, key: str) -> str:
    return f"{about} ({key_name(f'search_{key}')})"


class SearchScreen(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._service = desk, desk.service(service.Searcher)
        self._without: list[str] = []
        self._shown: Asked | None = None
        self.query = field(_("A word, a part number or a whole paragraph"), search=True)
        self.query.installEventFilter(self)
        self.modes = {
            mode: button(name, role="flat", tip=_tip(about, "mode"))
            for mode, (name, about) in _MODES.items()
        }
        self._modes = QButtonGroup(self)
        for each in self.modes.values():
            each.setCheckable(True)
            self._modes.addButton(each)
        self.modes["ranked"].setChecked(True)
        tip = _tip(_("How to rank, and what to add to the query"), "options")
        self.unfold = button(_("Options"), icon="settings", role="flat", tip=tip)
        self.unfold.setCheckable(True)
        self.filters, self.options, self.chips = FilterBar(), RankingOptions(), Chips()
        self.results, self.summary, self._meter = Results(desk), Line(), meter(160)
        self.restore = button("", self._restore, role="link")
        self.cancel = button(_("Cancel"), self._cancel, role="link")
        self.export = button(_("Export hits…"), self._export, icon="export")
        tip = _tip(_("Make the hits the work queue, or just the selected ones"), "annotate")
        self.annotate = button("", self.results.annotate, icon="annotate", tip=tip)
        self.measure = button(_("Measure methods…"), self._measure, icon="models", role="flat")
        self.problem = text(role="warning", wrap=True)
        self._lay_out(shared)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._connect()

    def _lay_out(self, shared: Mapping[str, QAction]) -> None:
        self._start = empty_state(
            "search",
            _("Find passages, however they say it"),
            _(
                "A ranked search also finds other spellings and related passages. Exact, phrase "
                "and regex list every match in its context."
            ),
        )
        advice = _("Try fewer words or a ranked search, or clear a filter.")
        self._nothing = empty_state("search", _("Nothing was found"), advice)
        self._pages = QStackedWidget()
        for page in (self._start, self._nothing, self.results):
            self._pages.addWidget(page)
        modes = row(*self.modes.values(), gap=2)
        footer = (self._meter, (self.summary, 1), self.cancel, self.restore)
        self._work = panel(
            column(
                row(text(_("Search"), "title"), S, (self.query, 1), modes, XS, self.unfold),
                self.filters,
                self.options,
                self.chips,
                self.problem,
                (self._pages, 1),
                row(*footer, self.measure, self.export, self.annotate),
                margins=(XL, L, XL, L),
            )
        )
        self._empty = empty_state(
            "search",
            _("There is nothing to search yet"),
            _("Import some documents first."),
            command_button(shared, "import", _("Import…"), icon="import", role="primary"),
        )
        self.addWidget(self._work)
        self.addWidget(self._empty)
        self.setFocusProxy(self.query)
        for widget in (self.options, self._meter, self.cancel):
            widget.hide()
        self._present(None, Hits())

    def _connect(self) -> None:
        self._typing.timeout.connect(self.search)
        self._patience.timeout.connect(self._show_progress)
        self._service.changed.connect(self._watch)
        self.query.textChanged.connect(self._retype)
        self._modes.buttonToggled.connect(lambda _button, on: self._change_mode() if on else None)
        self.unfold.toggled.connect(self.options.setVisible)
        for changed in (self.filters.changed, self.options.changed):
            changed.connect(lambda: self._typing.start())
        self.filters.column_chosen.connect(
            lambda name: self._service.call(
                "values", "values", name, done=self.filters.offer_values
            )
        )
        self.chips.removed.connect(self._leave_out)
        self.results.resorted.connect(self.search)
        self.results.table.selectionModel().selectionChanged.connect(self._count_queue)
        self._desk.changed.connect(self.refresh)
        self._desk.saved.connect(self.refresh)
        handlers: dict[str, Callable[[], object]] = {
            "mode": self._next_mode,
            "sort": self.results.sort_next,
            "annotate": self.annotate.click,
            "options": self.unfold.click,
        }
        bind(self, {f"search_{name}": handler for name, handler in handlers.items()})

    @property
    def mode(self) -> Mode:
        return next(mode for mode, each in self.modes.items() if each.isChecked())

    def request(self) -> Request:
        options = self.options
        return Request(
            self.query.text(),
            self.mode,
            options.model.currentData(),
            options.expand(),
            tuple(self._without),
            options.threshold.value(),
            *self.results.order,
        )

    def search(self) -> None:
        self._typing.stop()
        asked = self.request(), self.filters.filter()
        if not asked[0].text.strip():
            # This also supersedes a search that is under way, and starts the indexing.
            self._service.call("find", "wake", done=lambda _nothing: None)
            self._present(None, Hits())
        elif (self.mode, *self.results.order) == _READ_IN_ORDER and asked != self._shown:
            self._ask("glance", asked, self._glance)
        else:
            self._ask("find", asked, self._present)

    def _ask(self, method: str, asked: Asked, done: Callable[[Asked, Hits], None]) -> None:
        self._service.call("find", method, *asked, done=partial(done, asked), failed=self._refuse)

    def _glance(self, asked: Asked, first: Hits) -> None:
        """These are not all the hits, so they are neither counted, exported nor annotated."""
        if len(first):
            self._present(asked, first)
            self._summary = _("Searching") + "…"
            self.summary.set_text(self._summary)
            for each in (self.export, self.annotate):
                each.setEnabled(False)
            self._count_queue()
        self._ask("find", asked, self._present)

    def refresh(self) -> None:
        """Follow a change to the project."""
        if not self.isVisible():
            return
        project, standing = self._desk.project, self._desk.standing

        def read() -> tuple[list[str], dict[str, list[str]]]:
            people = [standing.person] if standing.blind else project.team
            return [person.name for person in people if person.id], project.passages.sources()

        def offer(found: tuple[list[str], dict[str, list[str]]]) -> None:
            self.filters.offer(sorted(self._desk.labels), *found)
            self.setCurrentWidget(self._work if found[1] else self._empty)
            if found[1]:
                self.search()

        self._desk.read(self, read, offer)

    def _present(self, asked: Asked | None, hits: Hits, problem: str = "") -> None:
        same, self._shown = asked == self._shown, asked
        self.results.present(hits, asked[0].text if asked else "", same_search=same)
        self._pages.setCurrentWidget(
            self.results if len(hits) else self._nothing if asked else self._start
        )
        self.chips.present(hits.clues)
        self.problem.setText(problem or hits.notice)
        self.problem.setVisible(bool(problem or hits.notice))
        self._summary = summary(hits) if len(hits) else ""
        self.summary.set_text(self._summary)
        count = len(self._without)
        words = ngettext("Restore {n} removed word", "Restore {n} removed words", count)
        self.restore.setText(words.format(n=count))
        self.restore.setVisible(bool(count) and self.mode == "ranked")
        for each in (self.export, self.annotate):
            each.setEnabled(len(hits) > 0)
        self._count_queue()

    def _refuse(self, reason: str) -> None:
        self._present(None, Hits(), reason)

    def _cancel(self) -> None:
        self._service.cancel()
        self._refuse(_("The search was cancelled. Press Enter to try again."))

    def _watch(self) -> None:
        if not self._service.busy:
            self._patience.stop()
        if not self._service.busy or self._meter.isVisible():
            self._show_progress()
        elif not self._patience.isActive():
            self._patience.start()

    def _show_progress(self) -> None:
        update, busy = self._service.update, self._service.busy and bool(self.query.text().strip())
        self._meter.setVisible(busy)
        self.cancel.setVisible(busy)
        self._meter.setRange(0, 0 if update.fraction is None else 100)
        self._meter.setValue(int(100 * (update.fraction or 0)))
        self.summary.set_text((update.message or _("Searching")) + "…" if busy else self._summary)

    def _retype(self) -> None:
        self._without = []
        self._typing.start()

    def _next_mode(self) -> None:
        modes = list(self.modes)
        self.modes[modes[(modes.index(self.mode) + 1) % len(modes)]].setChecked(True)

    def _change_mode(self) -> None:
        self.unfold.setEnabled(self.mode == "ranked")
        self.unfold.setChecked(self.unfold.isChecked() and self.unfold.isEnabled())
        self.search()

    def _leave_out(self, word: str) -> None:
        self._without = list(dict.fromkeys([*self._without, word]))
        self.search()

    def _restore(self) -> None:
        self._without = []
        self.search()

    def _export(self) -> None:
        exchange.export_hits(self, self._desk, self.results.rows.hits)

    def _measure(self) -> None:
        exchange.measure_methods(self, self._desk, self.options.threshold.value())

    def _count_queue(self) -> None:
        count = self.results.queue_length() if self.annotate.isEnabled() else 0
        words = ngettext("Annotate {n:,} passage", "Annotate {n:,} passages", count)
        self.annotate.setText(" " + (words.format(n=count) if count else _("Annotate these")))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In the box, Enter searches at once, and Down moves to the hits."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.search()
                return True
            if event.key() == Qt.Key.Key_Down and self.results.isVisible():
                self.results.table.setFocus()
                return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.query.setFocus()
            self.query.selectAll()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
