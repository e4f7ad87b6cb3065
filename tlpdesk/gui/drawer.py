"""The passages behind whatever was last clicked, beside the screen."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from tlpdesk.corpus.annotation import Range
from tlpdesk.corpus.passage import Passage
from tlpdesk.gui.controls import Line, button, column, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import PassageView
from tlpdesk.gui.tables import Table
from tlpdesk.gui.theme import XS, M
from tlpdesk.i18n import _, ngettext

_LISTED, _LEAD = 500, 12


class Drawer(QFrame):
    """With `relates`, `related` asks for the documents like the one with this id."""

    related = Signal(str)

    def __init__(self, desk: Desk, *, relates: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(320)
        self._desk = desk
        self.ids: Sequence[int] = ()
        self._passages: list[Passage] = []
        self._ranges: Mapping[int, Range] = {}
        self.title, self.count, self.where = Line(colour="text", bold=True), Line(), Line()
        self.table, self.view = Table(_("Passages")), PassageView(14)
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(28)
        tip = _("Work through these passages, starting at the selected one")
        self.annotate = button(_("Annotate these"), self._visit, icon="annotate", tip=tip)
        self.alike = button(_("Related"), self._relate, tip=_("Find documents like this one"))
        close = button("", self.hide, icon="close", role="flat", tip=_("Close (Esc)"))
        self.setLayout(
            column(
                row((column(self.title, self.count, gap=0), 1), close),
                (self.table, 3),
                (panel(column(self.view, margins=XS), "card"), 2),
                self.where,
                row((self.annotate, 1), self.alike),
                margins=M,
            )
        )
        self.alike.setVisible(relates)
        self.table.selectionModel().currentRowChanged.connect(self._show_passage)
        self.table.doubleClicked.connect(self._visit)
        self.hide()

    def present(
        self,
        title: str,
        ids: Sequence[int],
        ranges: Mapping[int, Range],
        confidences: Mapping[int, float] | None = None,
    ) -> None:
        def show(passages: list[Passage]) -> None:
            self.ids, self._ranges, self._passages = ids, ranges, passages
            words = ngettext("{n:,} passage", "{n:,} passages", len(ids))
            if len(ids) > _LISTED:
                words = _("{n:,} passages. The first {listed} are listed.")
            self.title.set_text(title)
            self.count.set_text(words.format(n=len(ids), listed=_LISTED))
            self.show()
            lines = [[self._line(passage)] for passage in passages]
            if confidences and all(passage.id in confidences for passage in passages):
                lines = [[self._line(own), f"{confidences[own.id]:.0%}"] for own in passages]
            self.table.fill([""] * max(map(len, lines), default=1), lines, least=80)
            self.table.selectRow(0)
            self._show_passage()

        self._desk.read(self, partial(self._desk.project.passages.get, ids[:_LISTED]), show)

    def _line(self, passage: Passage) -> str:
        """It starts just before the place that was asked about."""
        start = self._ranges.get(passage.id, (0, 0))[0] - _LEAD
        return "…" + passage.text[start:] if start > 0 else passage.text

    def put_away(self) -> None:
        self._desk.reader.forget(self)
        self.hide()

    def _current(self) -> Passage | None:
        index = self.table.currentIndex()
        return self._passages[index.row()] if index.isValid() else None

    def _show_passage(self) -> None:
        passage = self._current()
        self.annotate.setEnabled(passage is not None)
        self.alike.setEnabled(passage is not None)
        self.where.set_text(passage.whereabouts if passage else "")
        if passage is None:
            self.view.set_scene(Scene())
            return
        spans, place = passage.annotation.spans, self._ranges.get(passage.id)
        words = passage.annotation.words or self._desk.cut(passage.text)
        self.view.set_scene(Scene(passage.text, words, spans, labels=self._desk.labels))
        self.view.select(place, show=place[0] if place else 0)

    def _visit(self) -> None:
        if passage := self._current():
            self._desk.visit.emit(passage.id, list(self.ids))

    def _relate(self) -> None:
        if passage := self._current():
            self.related.emit(passage.document)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            super().keyPressEvent(event)
