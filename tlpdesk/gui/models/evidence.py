"""The passages behind a number: gold above the model's labels, with gold open to correction."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec.structs import replace as with_fields
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from tlpdesk.corpus import editing
from tlpdesk.corpus.annotation import Annotation
from tlpdesk.corpus.linking import Link, change_links, links_of
from tlpdesk.gui.commands import bind
from tlpdesk.gui.controls import Line, button, column, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.editor import PassageEditor
from tlpdesk.gui.passage.hand import NOTHING
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import MARGIN, PassageView
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import XL, L, M, S
from tlpdesk.i18n import _
from tlpdesk.models.run import Outcome

_TEXT_SIZE = 19


class Evidence(QWidget):
    def __init__(self, desk: Desk, back: Callable[[], object]) -> None:
        super().__init__()
        self._desk, self._back = desk, back
        self._outcomes: list[Outcome] = []
        self._title, self.table = Line(colour="text", bold=True), Table(_("Passages"))
        self.gold, self.predicted = PassageEditor(desk, _TEXT_SIZE), PassageView(_TEXT_SIZE)
        self._gold_title, self._model_title = text(role="section"), text(role="section")
        self.adopt = button(_("The model is right"), self._adopt, icon="done")
        self._pin = button("", lambda: desk.toggle_pin(self.gold.hand.passage))
        self._open = button(_("Open in Annotate"), self._visit, icon="annotate")
        cards = [
            (panel(column(row(MARGIN, title, gap=0), (view, 1), margins=(M, M, M, S)), "card"), 1)
            for title, view in ((self._gold_title, self.gold), (self._model_title, self.predicted))
        ]
        self.where = Line()
        self.missed, self.extra = Line(colour="danger"), Line(colour="danger")
        self.table.setFixedWidth(340)
        buttons = row(self._open, self._pin, None, self.adopt)
        sides = column(*cards, column(self.where, self.missed, self.extra, gap=0), buttons, gap=M)
        self.setLayout(
            column(
                row(button(_("Back to the scores"), back, icon="back"), S, (self._title, 1)),
                (row(self.table, (sides, 1), gap=M), 1),
                gap=M,
                margins=(XL, L, XL, L),
            )
        )
        self.table.selectionModel().currentRowChanged.connect(self._take)
        self.gold.hand.changed.connect(self._compare)
        desk.changed.connect(self._take)
        bind(self, {"pin": self._pin.click})

    def present(self, title: str, model: str, outcomes: Sequence[Outcome], label: str) -> None:
        """Mistakes come first, judged on one label if it is given, and by gold as it is now."""
        now = {p.id: p.annotation for p in self._desk.passages([o.passage for o in outcomes])}
        current = (with_fields(o, gold=now.get(o.passage, o.gold)) for o in outcomes)
        self._outcomes = sorted(current, key=lambda outcome: outcome.is_right(label))
        self._title.set_text(title)
        self._model_title.setText(_("Predicted by {run}").format(run=model))
        marks = {True: Cell("✓", colour="success"), False: Cell("✗", colour="danger")}
        self.table.fill(
            ["", _("Passage")],
            [[marks[o.is_right(label)], o.text] for o in self._outcomes],
            words=2,
            wide=1,
            least=80,
        )
        self.table.selectRow(0)
        self.table.setFocus()

    def _outcome(self) -> Outcome | None:
        index = self.table.currentIndex()
        return self._outcomes[index.row()] if index.isValid() else None

    def _take(self) -> None:
        if outcome := self._outcome():
            found = self._desk.passages([outcome.passage])
            self.gold.hand.take(found[0] if found else NOTHING)
            pinned = outcome.passage in self._desk.project.models.pinned()
            self._pin.setText(_("Unpin this check") if pinned else _("Pin as a check"))

    def _guess(self, outcome: Outcome) -> Annotation:
        """Its relations are left out unless it is they that are judged."""
        types = self._desk.relation_types if outcome.on_relations else {}
        relations = tuple(r for r in outcome.predicted.relations if r.label in types)
        return with_fields(outcome.predicted, relations=relations).map_spans(
            lambda _at, s: s if s.label in self._desk.labels else None
        )

    def _differences(self, outcome: Outcome) -> tuple[list[Link], list[Link]]:
        """The relations that the model missed, and those that only it has."""
        if not outcome.on_relations or self.gold.hand.passage is NOTHING:
            return [], []
        gold, guess = (
            {link.key: link for link in links_of(own.spans, own.relations)}
            for own in (self.gold.hand.annotation, self._guess(outcome))
        )
        missed = [link for key, link in gold.items() if key not in guess]
        return missed, [link for key, link in guess.items() if key not in gold]

    def _compare(self) -> None:
        if (outcome := self._outcome()) is None:
            return
        hand = self.gold.hand
        there = hand.passage is not NOTHING
        self._gold_title.setText(
            _("Gold, as it is now. Select and press a label's key, or right-click, to fix it.")
            if there
            else _("This passage is no longer in the project.")
        )
        self.where.set_text(hand.passage.whereabouts)
        guess = self._guess(outcome)
        guessed = guess.spans
        differing = {s.key for s in guessed} ^ {s.key for s in hand.annotation.spans}
        flagged = frozenset(s for s in (*guessed, *hand.annotation.spans) if s.key in differing)
        self.gold.set_scene(replace(self.gold.scene, flagged=flagged))
        words = hand.words if there else self._desk.cut(outcome.text)
        scene = Scene(outcome.text, words, guessed, labels=self._desk.labels, flagged=flagged)
        self.predicted.set_scene(replace(scene, relations=guess.relations))
        missed, extra = self._differences(outcome)
        for line, title, links in (
            (self.missed, _("Missed: {relations}"), missed),
            (self.extra, _("Not in gold: {relations}"), extra),
        ):
            line.set_text(title.format(relations=_in_words(outcome.text, links)))
            line.setVisible(bool(links))
        self.adopt.setEnabled(there and bool(differing or missed or extra))
        self._pin.setEnabled(there)
        self._open.setEnabled(there)

    def _adopt(self) -> None:
        if outcome := self._outcome():
            hand, guessed = self.gold.hand, self._guess(outcome).spans
            keys = {span.key for span in guessed}
            kept = hand.annotation.map_spans(lambda _at, span: span if span.key in keys else None)
            taken = change_links(editing.accept(kept, guessed), *self._differences(outcome))
            hand.save(taken, _("Take the model's labels"))

    def _visit(self) -> None:
        self._desk.visit.emit(
            self.gold.hand.passage.id, [outcome.passage for outcome in self._outcomes]
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._back()
        else:
            super().keyPressEvent(event)


def _in_words(passage: str, links: Sequence[Link]) -> str:
    return ";  ".join(
        f"{passage[slice(*link.head[:2])]} → {link.label} → {passage[slice(*link.tail[:2])]}"
        for link in links
    )
