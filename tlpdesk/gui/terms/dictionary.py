"""The Dictionary tab: the project's terms, and the word corrections that apply everywhere."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTableView, QWidget

from tlpdesk.corpus.lexicon import Term, WordRule
from tlpdesk.formats.wordlist import join_list, split_list
from tlpdesk.gui.background import Service
from tlpdesk.gui.commands import bind
from tlpdesk.gui.controls import (
    Dialog,
    Line,
    button,
    choice,
    column,
    empty_state,
    field,
    labelled,
    panel,
    row,
    set_options,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import Table, selected_rows
from tlpdesk.gui.terms.occurrences import OccurrencesPane
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.terms.dictionary import Dictionary
from tlpdesk.text.characters import fold

Entry = Term | WordRule
# Filling the table takes the window's own time. The box above it finds the rest.
_MOST_LISTED = 5000


class TermDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, term: Term) -> None:
        super().__init__(parent, _("Edit the term"))
        self._desk, self._old = desk, term.text
        self.text, self.label = field(_("Term")), choice(_("Label"))
        self.aliases, self.broader = field(_("Aliases")), field(_("Broader terms"))
        self.text.setText(term.text)
        labels = [(_("No label"), ""), *((name, name) for name in desk.labels)]
        set_options(self.label, labels, term.label or "")
        for box, texts in ((self.aliases, term.aliases), (self.broader, term.broader)):
            box.setText(join_list(texts, "; "))
            box.setPlaceholderText(_("Parted by semicolons"))
        about = _("Another term that you name as an alias is merged into this one.")
        self.problem = text(role="error", wrap=True)
        self.lay_out(
            text(self.windowTitle(), "title"),
            row((labelled(self.text), 2), (labelled(self.label), 1)),
            labelled(self.aliases),
            labelled(self.broader),
            text(about, "muted", wrap=True),
            self.problem,
            confirm=_("Save"),
        )
        self.setFixedWidth(560)
        self._is_open = True
        self.finished.connect(lambda: setattr(self, "_is_open", False))

    def accept(self) -> None:
        """It stays open, with what was typed, if the project refuses that."""
        desk, lists = self._desk, (split_list(box.text()) for box in (self.aliases, self.broader))
        term = Term(self.text.text(), self.label.currentData() or None, *lists)

        def done(change: Change) -> None:
            if self._is_open:
                self.done(Dialog.DialogCode.Accepted)
            desk.offer_undo(change)

        def failed(reason: str) -> None:
            (self.problem.setText if self._is_open else desk.fail)(reason)

        desk.write(partial(desk.project.terms.edit, self._old, term), done, failed)


class DictionaryTab(QWidget):
    def __init__(self, desk: Desk, service: Service, choose_list: Callable[[], object]) -> None:
        super().__init__()
        self._desk, self._terms = desk, desk.project.terms
        self._listed: list[Entry] = []
        self._added = ""
        self.search = field(_("Find a term, or type a new one and press Enter"), search=True)
        self.table, self.occurrences = Table(_("Terms")), OccurrencesPane(desk, service)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.summary, self._pages = Line(), QStackedWidget()
        self.edit = button(
            _("Edit…"), self._edit, tip=_("Its label, aliases and broader terms (Enter)")
        )
        self._remove = button(_("Remove"), self._remove_selected, icon="remove")
        self._pages.addWidget(panel(column((self.table, 3), (self.occurrences, 2))))
        self._pages.addWidget(
            empty_state(
                "terms",
                _("Teach it your jargon"),
                _(
                    "A term is always cut as one word, and helps the models. Accept candidates, "
                    "select words while annotating and press T, or import a word list."
                ),
                button(_("Import a word list…"), choose_list, icon="import", role="primary"),
            )
        )
        add = button(_("Add"), self._add, icon="add")
        self.summary.alignment = Qt.AlignmentFlag.AlignRight
        top = row((self.search, 3), add, (self.summary, 3), self.edit, self._remove)
        self.setLayout(column(top, (self._pages, 1), margins=(0, M, 0, 0)))
        for editing in self.findChildren(QPushButton) if desk.standing.read_only else ():
            editing.hide()
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(self._add)
        self.table.selectionModel().selectionChanged.connect(self._follow)
        self.table.doubleClicked.connect(self._edit)
        keys = {"terms_accept": self._edit, "terms_dismiss": self._remove_selected}
        bind(self.table, keys, local=True)
        self.search.installEventFilter(self)

    def refresh(self) -> None:
        lexicon, wanted = self._terms.lexicon(), fold(self.search.text().strip())
        everything: list[Entry] = [*lexicon.rules, *lexicon.terms]
        found = [e for e in everything if not wanted or wanted in fold("\n".join(_spellings(e)))]
        if (listed := found[:_MOST_LISTED]) != self._listed or not listed:
            chosen = {self._added} if self._added else {entry.text for entry in self._chosen()}
            self._listed = listed
            header = [_("Text"), _("Kind"), _("Label"), _("Broader terms"), _("Aliases")]
            self.table.fill(header, list(map(_cells, listed)), words=5, wide=4, least=160)
            if places := [at for at, entry in enumerate(listed) if entry.text in chosen]:
                self.table.selectRow(places[0])
            self._added = ""
        self._pages.setCurrentIndex(0 if everything else 1)
        words = _("Terms: {terms:,}  ·  Word corrections: {rules:,}")
        summary = words.format(terms=len(lexicon.terms), rules=len(lexicon.rules))
        if len(found) > _MOST_LISTED:
            summary += "  ·  " + _("The first {n:,} are listed").format(n=_MOST_LISTED)
        self.summary.set_text(summary + "  ")
        self._follow()

    def _chosen(self) -> list[Entry]:
        return [self._listed[index] for index in selected_rows(self.table)]

    def _follow(self) -> None:
        chosen = self._chosen()
        self._remove.setEnabled(bool(chosen))
        self.edit.setEnabled(len(chosen) == 1 and isinstance(chosen[0], Term))
        self.occurrences.follow(*(_spellings(chosen[0]) if len(chosen) == 1 else ()))
        if len(chosen) != 1:
            self.occurrences.summary.set_text(_("Select a term to see where it occurs."))

    def _add(self) -> None:
        """A spelling that is in already is found instead."""
        self.search.setFocus()
        term = Dictionary(self._terms).find(self.search.text())
        if term in self._listed:
            self._go_to(self._listed.index(term))
        elif term.text and not self._desk.standing.read_only:
            self.search.clear()
            self._added = term.text
            self._desk.write_undoably(partial(self._terms.add, term.text))

    def _go_to(self, at: int) -> None:
        if self._listed:
            self.table.selectRow(at)
            self.table.setFocus()

    def _edit(self) -> None:
        for entry in self._chosen() if self.edit.isEnabled() and self.edit.isVisible() else ():
            if isinstance(entry, Term):
                TermDialog(self, self._desk, entry).open()

    def _remove_selected(self) -> None:
        if chosen := self._chosen():
            terms = [entry.text for entry in chosen if isinstance(entry, Term)]
            rules = [entry.text for entry in chosen if isinstance(entry, WordRule)]
            self._desk.write_undoably(partial(self._terms.remove, *terms, rules=rules))

    def eventFilter(self, watched: object, event: object) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QKeyEvent.Type.KeyPress:
            return False
        if leaves := event.key() == Qt.Key.Key_Down:
            self._go_to(min(selected_rows(self.table), default=0))
        return leaves


def _spellings(entry: Entry) -> tuple[str, ...]:
    return (entry.text, *entry.aliases) if isinstance(entry, Term) else (entry.text,)


def _cells(entry: Entry) -> list[str]:
    if isinstance(entry, WordRule):
        return [" | ".join(entry.pieces), _("Word correction"), "", "", ""]
    lists = map("; ".join, (entry.broader, entry.aliases))
    return [entry.text, _("Term"), entry.label or "", *lists]
