"""The Compare tab: what each representation costs, covers and scores, and what that means."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex

from tlpdesk.corpus.grid import Grid
from tlpdesk.gui import files
from tlpdesk.gui.controls import Line, button, column, literal, panel, row, text
from tlpdesk.gui.explore.session import Session, SideBySide, Tab, offer_columns, wide_choice
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import XS, L, M
from tlpdesk.i18n import _
from tlpdesk.project.explore_advice import advice
from tlpdesk.project.explore_report import Comparison, Scores
from tlpdesk.vectors.spec import Spec

_MISSING_LISTED = 2000


class CompareTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scores: list[Scores] = []
        self.pairs: Path | None = None
        self.grid = Grid[int]("", ())
        self._missing: list[str] = []
        self._at = 0
        self._tests: object = None
        self.advice = text(_("Reading the text, and training vectors on it…"), wrap=True)
        self.column = wide_choice(_("The column to predict"), 16)
        tip = _("A file with two words and a similarity score on each line")
        self.choose_pairs = button(_("Word pairs…"), self._choose_pairs, tip=tip)
        self._drop_pairs = button("", self._use_pairs, icon="close", role="flat", tip=_("No pairs"))
        self.table = SideBySide(_("Representations side by side"), cells=True)
        self.missing = Table(_("Words without a vector"))
        for table in (self.table, self.missing):
            table.verticalHeader().setDefaultSectionSize(26)
        self._name, self.notes = Line(colour="text", bold=True), text(role="muted", wrap=True)
        self.export = button(_("Export…"), self._export, icon="export", tip=_("Save its vectors"))
        self.remove = button(_("Remove"), self._remove, icon="remove", role="flat")
        actions = row(self.export, None, self.remove)
        side = panel(column(self._name, self.notes, (self.missing, 1), actions, gap=XS))
        side.setFixedWidth(250)
        tests = (text(_("Test by predicting"), "muted"), self.column, self.choose_pairs)
        self.setLayout(
            column(
                panel(column(self.advice, margins=(L, M, L, M)), "card"),
                (row((column(row(*tests, self._drop_pairs, None), self.table), 1), side, gap=L), 1),
                gap=M,
                margins=(0, M, 0, 0),
            )
        )
        self._drop_pairs.hide()
        self.column.activated.connect(self.refresh)
        self.table.selectionModel().currentColumnChanged.connect(self._show_chosen)
        self.table.horizontalHeader().sectionClicked.connect(self._choose)
        self.table.opened.connect(self._list_evidence)
        self.missing.opened.connect(lambda at, _across: session.list_word(self._missing[at]))

    def refresh(self) -> None:
        offer_columns(self.column, self.session.survey.predictable)
        # The scores of two different tests must never share a row.
        if self._tests != (tests := (self.column.currentData(), self.pairs)):
            self._tests = tests
            for own in self.scores:
                own.classification = own.correlation = None
        self._measure(self.session.saved.specs, [])

    def _measure(self, specs: list[Spec], found: list[Scores]) -> None:
        """One at a time, so that each shows when it is ready. Older figures stay until then."""
        older = {own.spec: own for own in self.scores}
        self._present(found + [older.get(spec, Scores(spec, [])) for spec in specs[len(found) :]])
        if len(found) == len(specs):
            self.advice.setText("\n".join(advice(found, bool(self.session.survey.predictable))))
        else:
            self.session.vectors.call(
                self,
                "scores",
                *(specs[len(found)], self.column.currentData(), self.pairs),
                done=lambda own: self._measure(specs, [*found, own]),
                failed=self._refuse,
            )

    def _refuse(self, reason: str) -> None:
        self.session.desk.fail(reason)
        if self.pairs:
            self._use_pairs()

    def _present(self, scores: list[Scores]) -> None:
        chosen = self._chosen() if len(scores) == len(self.scores) else None
        specs = [own.spec for own in scores]
        bars = self.table.horizontalScrollBar(), self.table.verticalScrollBar()
        scrolled = {bar: bar.value() for bar in bars}
        comparison = Comparison(scores)
        self.scores, self.grid = scores, comparison.overview()
        self.grid.rows += comparison.neighbours().rows
        rows = [
            [
                Cell(
                    cell, colour="accent" if self.grid.evidence.get((at, across)) else "", tip=cell
                )
                for across, cell in enumerate(cells)
            ]
            for at, cells in enumerate(self.grid.rows)
        ]
        self.table.fill(self.grid.header, rows, words=len(self.grid.header), wide=None)
        self.table.share_width()
        self._choose(
            specs.index(chosen.spec) + 1 if chosen and chosen.spec in specs else len(specs)
        )
        for bar, value in scrolled.items():
            bar.setValue(value)

    def _choose(self, across: int) -> None:
        self._at = max(across, 1) - 1
        self.table.setCurrentIndex(self.table.model().index(0, across))
        self._show_chosen(QModelIndex())

    def _chosen(self) -> Scores | None:
        return self.scores[self._at] if self.scores else None

    def _show_chosen(self, index: QModelIndex) -> None:
        if index.column() > 0:
            self._at = index.column() - 1
        own = self._chosen()
        self.export.setEnabled(bool(own and own.cost))
        self.remove.setEnabled(bool(own))
        self._name.set_text(own.spec.title if own else "")
        notes = list(own.notes) if own else []
        if own and own.cost and own.cost.settings:
            notes.insert(0, _("Made with: {settings}").format(settings=own.cost.settings))
        self.notes.setText("\n".join(notes)[:700])
        self.notes.setVisible(bool(self.notes.text()))
        coverage = own.coverage if own else None
        terms = coverage.missing_terms[:_MISSING_LISTED] if coverage else []
        words = coverage.missing_words[:_MISSING_LISTED] if coverage else []
        listed = sorted((dict(words) | dict(terms)).items(), key=lambda found: -found[1])
        self._missing, named = [word for word, _uses in listed], dict(terms)
        rows = [
            [_("{word} (a term)").format(word=word) if word in named else word, f"{uses:,}"]
            for word, uses in listed
        ]
        title = _("Not in its vocabulary") if rows or not coverage else _("No word is missing")
        self.missing.fill([title, _("Uses")], rows, least=80)

    def _list_evidence(self, at: int, across: int) -> None:
        if ids := self.grid.evidence.get((at, across)):
            title = _("Predicted wrongly by {name}").format(name=self.grid.header[across])
            self.session.list_passages(title, ids)

    def _choose_pairs(self) -> None:
        folder = self.session.desk.project.location.folder
        files.choose_file(self, _("Word pairs with scores"), folder, "", self._use_pairs)

    def _use_pairs(self, path: Path | None = None) -> None:
        self.pairs = path
        self.choose_pairs.setText(literal(path.name[-24:]) if path else _("Word pairs…"))
        self._drop_pairs.setVisible(path is not None)
        self.refresh()

    def _export(self) -> None:
        own, desk = self._chosen(), self.session.desk

        def write(spec: Spec, path: Path) -> None:
            def done(count: int) -> None:
                desk.say(_("Wrote {n:,} word vectors to {path}.").format(n=count, path=path))

            self.session.ask(path, "export", spec, path, done=done)

        if own:
            proposed = desk.project.location.beside(f"-{own.spec.kind}.txt")
            files.choose_target(self, _("Export word vectors"), proposed, partial(write, own.spec))

    def _remove(self) -> None:
        own, desk = self._chosen(), self.session.desk
        kept = [spec for spec in self.session.saved.specs if own and spec != own.spec]
        if own and kept:
            work = partial(desk.project.explore.set_representations, kept)
            self.session.save(work, _("Removed {name}.").format(name=own.spec.title))
        else:
            desk.say(_("Add another representation before you remove the last one."))
