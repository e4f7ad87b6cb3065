"""The Terms screen: mine the jargon, unify its spellings, and keep the dictionary."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from tlpdesk.formats.wordlist import LIST_WRITERS
from tlpdesk.gui import files
from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import Line, button, column, menu_button, meter, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.terms import service
from tlpdesk.gui.terms.candidates import CandidatesTab
from tlpdesk.gui.terms.dictionary import DictionaryTab
from tlpdesk.gui.terms.groups import GroupsTab, hierarchy_tab, variants_tab
from tlpdesk.gui.theme import XL, L
from tlpdesk.i18n import _
from tlpdesk.terms.proposals import Coverage

# Work that ends sooner than this shows no meter, which would only flicker.
_PATIENCE_MS = 400


class TermsScreen(QWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._service = desk, desk.service(service.mining)
        self._coverage, self._stopped = "", False
        more = command_button(shared, "import", _("Import text…"), icon="import", role="primary")
        self.candidates = CandidatesTab(desk, self._service, more)
        self.variants = variants_tab(desk, self._service)
        self.hierarchy = hierarchy_tab(desk, self._service)
        self.dictionary = DictionaryTab(desk, self._service, self._choose_list)
        self._tabs: dict[str, CandidatesTab | GroupsTab | DictionaryTab] = {
            _("Candidates"): self.candidates,
            _("Variants"): self.variants,
            _("Hierarchy"): self.hierarchy,
            _("Dictionary"): self.dictionary,
        }
        self.tabs = QTabWidget()
        for name, tab in self._tabs.items():
            self.tabs.addTab(tab, name)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.status, self._meter = Line(), meter(100)
        self.cancel = button(_("Cancel"), self._cancel, role="link")
        self.resume = button(_("Carry on"), self._resume, role="link")
        self.importing = button(_("Import terms…"), self._choose_list, icon="import")
        exports = {
            _("The dictionary, as {format}…").format(format=writer.title): partial(
                self._export, name
            )
            for name, writer in LIST_WRITERS.items()
        }
        for name in ("CSV", "JSONL"):
            words = _("The corpus with aliases replaced, as {format}…").format(format=name)
            exports[words] = partial(self._export_corpus, name.lower())
        self.exporting = menu_button(_("Export"), "export", exports)
        work = (self._meter, self.cancel, self.resume, (self.status, 1))
        title = row(text(_("Terms"), "title"), L, *work, self.importing, self.exporting)
        self.setLayout(column(title, (self.tabs, 1), margins=(XL, L, XL, L)))
        if desk.standing.read_only:
            self.importing.hide()
        self._late = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._late.timeout.connect(partial(self._show_work, late=True))
        self._service.changed.connect(self._show_work)
        self.tabs.currentChanged.connect(self._switch)
        desk.changed.connect(self.refresh)
        self.setFocusProxy(self.candidates)
        self._show_work()

    @property
    def _tab(self) -> CandidatesTab | GroupsTab | DictionaryTab:
        return list(self._tabs.values())[self.tabs.currentIndex()]

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if not self._stopped or self._tab is self.dictionary:
            self._tab.refresh()
        if not self._stopped:
            self._service.call("coverage", "coverage", done=self._cover)

    def _cover(self, coverage: Coverage) -> None:
        self._coverage = str(coverage) if coverage.total else _("There is no text to mine yet.")

    def _switch(self) -> None:
        self.setFocusProxy(self._tab)
        if not self.tabs.tabBar().hasFocus():
            self._tab.setFocus()
        self.refresh()

    def _show_work(self, *, late: bool = False) -> None:
        busy, update = self._service.busy, self._service.update
        if not busy:
            self._late.stop()
        elif not self._late.isActive() and not late:
            self._late.start()
        shown = busy and (late or self._meter.isVisible())
        self._meter.setVisible(shown)
        self.cancel.setVisible(shown)
        self.resume.setVisible(self._stopped and not shown)
        self._meter.setRange(0, 0 if update.fraction is None else 100)
        self._meter.setValue(int(100 * (update.fraction or 0)))
        resting = _("Mining was cancelled.") if self._stopped else self._coverage
        self.status.set_text((update.message or _("Mining")) + "…" if shown else resting)

    def _cancel(self) -> None:
        self._stopped = True
        self._service.cancel()

    def _resume(self) -> None:
        self._stopped = False
        self.refresh()

    def _choose_list(self) -> None:
        desk = self._desk

        def chosen(path: Path) -> None:
            desk.write_undoably(partial(desk.project.terms.import_list, path))
            self.tabs.setCurrentWidget(self.dictionary)

        kinds = f"{_('Word lists')} (*.txt *.csv *.tsv *.dic *.dict);;{_('All files')} (*)"
        title = _("Import a word list, a jieba dictionary or a Nestor vocabulary")
        files.choose_file(self, title, desk.project.location.folder, kinds, chosen)

    def _export(self, format: str) -> None:
        desk = self._desk

        def chosen(path: Path) -> None:
            work = partial(desk.project.terms.export_list, path, format)
            desk.after_writes(lambda: desk.read(path, work, desk.say))

        name = "-terms" if format == "csv" else f"-{format}"
        proposed = desk.project.location.beside(name + LIST_WRITERS[format].suffix)
        files.choose_target(self, _("Export the dictionary"), proposed, chosen)

    def _export_corpus(self, suffix: str) -> None:
        desk = self._desk

        def chosen(path: Path) -> None:
            desk.start(f"export {path}", _("Exporting"), service.export_corpus, path, done=desk.say)

        proposed = desk.project.location.beside(f"-unified.{suffix}")
        files.choose_target(self, _("Export the corpus, with aliases replaced"), proposed, chosen)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
