"""The Explore screen: compare representations of the project's text, and see them."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from tlpdesk.gui import files
from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import Line, button, column, empty_state, meter, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.drawer import Drawer
from tlpdesk.gui.explore.adding import add_representation
from tlpdesk.gui.explore.checklist import ChecklistTab
from tlpdesk.gui.explore.compare import CompareTab
from tlpdesk.gui.explore.map import MapTab
from tlpdesk.gui.explore.nearest import NearestTab
from tlpdesk.gui.explore.session import Saved, Session, Tab
from tlpdesk.gui.explore.subjects import SubjectsTab
from tlpdesk.gui.explore.words import WordsTab
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.i18n import _, pgettext
from tlpdesk.project.explore_service import Survey

# Work that ends sooner than this shows no meter, which would only flicker.
_PATIENCE_MS = 250


class ExploreScreen(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self.session = desk, Session(self, desk)
        session = self.session
        self._version = self._surveyed = -1
        self._summary, self._stopped = "", False
        self.compare, self.nearest = CompareTab(session), NearestTab(session)
        self.checklist, self.subjects = ChecklistTab(session), SubjectsTab(session)
        self.map, self.words = MapTab(session), WordsTab(session)
        self.tabs, self.drawer = QTabWidget(), Drawer(desk, relates=True)
        self._tabs: dict[str, Tab] = {
            _("Compare"): self.compare,
            _("Nearest"): self.nearest,
            _("Checklist"): self.checklist,
            _("Subjects"): self.subjects,
            _("Map"): self.map,
            pgettext("vocabulary", "Words"): self.words,
        }
        for title, tab in self._tabs.items():
            self.tabs.addTab(tab, title)
        self.status, self._meter = Line(), meter(100)
        self.cancel = button(_("Cancel"), self._cancel, role="link")
        self.resume = button(_("Carry on"), self._resume, role="link")
        self.report = button(_("Report…"), self._report, icon="export", tip=_("Export as HTML"))
        add = partial(add_representation, self, session)
        self.add = button(_("Add a representation…"), add, icon="add", role="primary")
        work = (self._meter, self.cancel, self.resume, (self.status, 1))
        heading = row(text(_("Explore"), "title"), L, *work, self.report, self.add)
        main = column(heading, (self.tabs, 1), margins=(XL, L, XL, M))
        self._page = panel(row((main, 1), self.drawer, gap=0))
        self._empty = empty_state(
            "explore",
            _("There is no text to explore yet"),
            _("Import documents. Then see which word vectors understand them, and at what cost."),
            command_button(shared, "import", _("Import…"), icon="import", role="primary"),
        )
        self.addWidget(self._page)
        self.addWidget(self._empty)
        self.setFocusProxy(self.tabs)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._late = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._late.timeout.connect(partial(self._show_work, late=True))
        for service in (session.vectors, session.words):
            service.changed.connect(self._show_work)
        session.listed.connect(self.drawer.present)
        session.unlisted.connect(self.drawer.put_away)
        self.drawer.related.connect(self._show_related)
        self.subjects.mapped.connect(self._show_clusters)
        self.tabs.currentChanged.connect(self._switch)
        desk.changed.connect(self.refresh)
        self._enable()
        self._show_work()

    def showEvent(self, event: QShowEvent) -> None:
        self._desk.after_writes(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            self._desk.read(self, partial(Saved.of, self._desk.project), self._take)

    def _take(self, saved: Saved) -> None:
        self._stopped &= saved.version == self._version
        self.session.saved, self._version = saved, saved.version
        self.setCurrentWidget(self._page if saved.has_text else self._empty)
        if saved.has_text:
            self._follow()

    def _follow(self) -> None:
        tab, asked = self.tabs.currentWidget(), self._version
        assert isinstance(tab, Tab)

        def surveyed(survey: Survey) -> None:
            self.session.survey, self._surveyed = survey, asked
            words = _("Documents: {documents:,}  ·  Words: {words:,}")
            self._summary = words.format(documents=survey.documents, words=survey.uses)
            self._follow()

        if self._version >= 0 and not self._stopped:
            if self._surveyed == self._version or not tab.needs_survey:
                tab.follow()
            else:
                self.session.vectors.call(self, "survey", done=surveyed, failed=self._give_up)
        self._enable()

    def _give_up(self, reason: str) -> None:
        self._stopped = True
        self._desk.fail(reason)
        self._show_work()

    def _enable(self) -> None:
        for part in (self.add, self.report, *(t for t in self._tabs.values() if t.needs_survey)):
            part.setEnabled(self._surveyed >= 0)

    def _switch(self) -> None:
        self.drawer.put_away()
        self._resume()

    def _show_work(self, *, late: bool = False) -> None:
        services = self.session.words, self.session.vectors
        busy = next((service for service in services if service.busy), None)
        working = busy is not None and (late or not self.cancel.isHidden())
        if busy is None:
            self._late.stop()
        elif not working and not self._late.isActive():
            self._late.start()
        self._meter.setVisible(working)
        self.cancel.setVisible(working)
        self.resume.setVisible(self._stopped and not working)
        if busy and working:
            fraction = busy.update.fraction
            self.status.set_text(busy.update.message or _("Working…"))
            self._meter.setRange(0, 0 if fraction is None else 100)
            self._meter.setValue(int(100 * (fraction or 0)))
        else:
            self.status.set_text(_("The work has stopped.") if self._stopped else self._summary)

    def _cancel(self) -> None:
        """Nothing starts again until the user carries on, changes tab or changes the project."""
        self._stopped = True
        for tab in self._tabs.values():
            tab.shown = None
        for service in (self.session.vectors, self.session.words):
            service.cancel()

    def _resume(self) -> None:
        self._stopped = False
        self._follow()
        self._show_work()

    def _show_related(self, document: str) -> None:
        self.nearest.choose("related", document)
        self.tabs.setCurrentWidget(self.nearest)
        self._resume()

    def _show_clusters(self) -> None:
        self.map.choose_clusters()
        self.tabs.setCurrentWidget(self.map)

    def _report(self) -> None:
        def write(path: Path) -> None:
            session, compare = self.session, self.compare
            pictures = self.map.pictures() | self.words.pictures()
            clusters = self.subjects.count.value() if session.clustering else None
            scored = compare.column.currentData() or self.subjects.column.currentData() or ""
            session.vectors.call(
                path,
                "report",
                *(path, session.saved.specs, scored, clusters, compare.pairs, pictures),
                done=self._desk.say,
            )

        proposed = self._desk.project.location.beside("-explore.html")
        files.choose_target(self, _("Export the comparison"), proposed, write)
