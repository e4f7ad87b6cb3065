"""The Terms screen: the project's dictionary, and the word corrections that apply everywhere."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTableView, QWidget

from tlpdesk.corpus.lexicon import Term, WordRule
from tlpdesk.gui import files
from tlpdesk.gui.controls import Line, button, column, empty_state, field, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import Table, selected_rows
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold


class TermsScreen(QWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._terms = desk, desk.project.terms
        self._listed: list[Term | WordRule] = []
        self.search = field(_("Find a term, or type a new one and press Enter"), search=True)
        self.table = Table(_("Terms"))
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self._summary, self._pages = Line(), QStackedWidget()
        self._remove = button(_("Remove"), self._remove_selected, icon="remove")
        self._pages.addWidget(self.table)
        self._pages.addWidget(
            empty_state(
                "terms",
                _("Teach it your jargon"),
                _(
                    "A term is always cut as one word, and helps the models. Select words while "
                    "annotating and press T, or import a word list."
                ),
                button(_("Import a word list…"), self._choose_list, icon="import", role="primary"),
            )
        )
        self.importing = button(_("Import a word list…"), self._choose_list, icon="import")
        self.setLayout(
            column(
                row(text(_("Terms"), "title"), L, (self._summary, 1), self.importing),
                row((self.search, 1), button(_("Add"), self._add, icon="add"), self._remove),
                (self._pages, 1),
                gap=M,
                margins=(XL, L, XL, L),
            )
        )
        for editing in self.findChildren(QPushButton) if desk.standing.read_only else ():
            editing.hide()
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(self._add)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        desk.changed.connect(self.refresh)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        lexicon, wanted = self._terms.lexicon(), fold(self.search.text().strip())
        everything: list[Term | WordRule] = [*lexicon.rules, *lexicon.terms]
        self._listed = [entry for entry in everything if wanted in fold(entry.text)]
        header = [_("Text"), _("Kind"), _("Label"), _("Aliases")]
        self.table.fill(header, list(map(_cells, self._listed)), words=4, wide=3)
        self._pages.setCurrentIndex(0 if everything else 1)
        summary = _("Terms: {terms:,}  ·  Word corrections: {rules:,}")
        self._summary.set_text(summary.format(terms=len(lexicon.terms), rules=len(lexicon.rules)))
        self._enable()

    def _enable(self) -> None:
        self._remove.setEnabled(self.table.selectionModel().hasSelection())

    def _add(self) -> None:
        if words := self.search.text().strip():
            self.search.clear()
            self._desk.write_undoably(partial(self._terms.add, words))
        self.search.setFocus()

    def _remove_selected(self) -> None:
        chosen = [self._listed[index] for index in selected_rows(self.table)]
        terms = [entry.text for entry in chosen if isinstance(entry, Term)]
        rules = [entry.text for entry in chosen if isinstance(entry, WordRule)]
        self._desk.write_undoably(partial(self._terms.remove, *terms, rules=rules))

    def _choose_list(self) -> None:
        def chosen(path: Path) -> None:
            self._desk.write_undoably(partial(self._terms.import_list, path))

        kinds = f"{_('Word lists')} (*.txt *.csv *.tsv *.dic *.dict);;{_('All files')} (*)"
        files.choose_file(
            self, _("Import a word list"), self._desk.project.location.folder, kinds, chosen
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete and self._remove.isEnabled():
            self._remove_selected()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


def _cells(entry: Term | WordRule) -> list[str]:
    if isinstance(entry, WordRule):
        return [" | ".join(entry.pieces), _("Word correction"), "", ""]
    return [entry.text, _("Term"), entry.label or "", "; ".join(entry.aliases)]
