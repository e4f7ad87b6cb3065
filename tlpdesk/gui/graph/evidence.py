"""The passages that state a fact, and the verdict on one that a model extracted."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from tlpdesk.corpus.annotation import Relation
from tlpdesk.graph import wording
from tlpdesk.graph.context import excerpt
from tlpdesk.graph.values import Evidence, Fact
from tlpdesk.gui.controls import Line, button, column, panel, row, scroller, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import MARGIN, PassageView
from tlpdesk.gui.theme import XS, M, S
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.text.characters import HAN
from tlpdesk.text.words import plain_words

_TEXT_SIZE = 15
_AROUND, _LONGEST_LEAD_IN, _TALLEST = 26, 160, 420


class _Quote(PassageView):
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(self.wanted_height(_TALLEST))
        super().resizeEvent(event)


def wrapped(words: str = "", role: str = "") -> QLabel:
    """A long word must not widen the panel."""
    made = text(words, role, wrap=True)
    made.setMinimumWidth(1)
    return made


class EvidencePanel(QWidget):
    def __init__(self, desk: Desk, back: Callable[[], object], more: Callable[[], object]) -> None:
        super().__init__()
        self._desk, self._back, self._more = desk, back, more
        self.fact: Fact | None = None
        self.listed: Sequence[Evidence] = ()
        self.title, self.standing = wrapped(role="strong"), Line()
        graph = desk.project.graph
        self.confirm = button(
            _("Confirm"),
            partial(self._judge, lambda f: graph.confirm(f, self.listed)),
            icon="done",
            tip="Y",
        )
        self.reject = button(_("Reject"), partial(self._judge, graph.reject), icon="close", tip="N")
        self.reopen = button(_("Take back the verdict"), partial(self._judge, graph.reopen))
        self.reach = wrapped(
            _("A verdict holds for this fact in all the other passages too."), "muted"
        )
        self.cards = scroller(_("Passages"))
        self.cards.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusProxy(self.cards)
        returning = button(_("Back to the facts"), back, icon="back", role="flat")
        verdicts = row(self.confirm, self.reject, self.reopen, None)
        heading = column(
            self.title, self.standing, verdicts, self.reach, gap=XS, margins=(S, 0, S, 0)
        )
        self.setLayout(column(row(returning, None), heading, (self.cards, 1)))

    def _judge(self, verdict: Callable[[Fact], Change]) -> None:
        if self.fact:
            self._desk.write_undoably(partial(verdict, self.fact))

    def present(self, fact: Fact, listed: Sequence[Evidence], has_more: bool) -> None:
        same = self.fact is not None and (self.fact.key, self.fact.within) == (
            fact.key,
            fact.within,
        )
        unchanged, self.fact = same and listed == self.listed, fact
        self.title.setText(str(fact)[:300])
        self.standing.set_text(wording.support(fact))
        decides, pending = self._desk.standing.decides, fact.status == "unconfirmed"
        self.confirm.setVisible(decides and pending)
        self.reject.setVisible(decides and pending)
        self.reach.setVisible(decides and pending and bool(fact.within))
        self.reopen.setVisible(decides and bool(fact.verdicts))
        if unchanged:
            return
        self.listed = listed
        cards: list[QWidget] = [self._card(fact, one) for one in listed]
        if has_more:
            cards.append(button(_("Show more"), self._more))
        scrolled = self.cards.verticalScrollBar().value() * same
        if old := self.cards.takeWidget():
            old.deleteLater()
        self.cards.setWidget(panel(column(*cards, None)))
        self.cards.verticalScrollBar().setValue(scrolled)

    def _card(self, fact: Fact, whole: Evidence) -> QWidget:
        one = excerpt(whole, _AROUND * (1 if HAN.search(whole.text) else 2))
        place = "  ›  ".join(
            filter(None, (one.source, one.heading if one.passage else one.document))
        )
        top = row(MARGIN, (Line(place), 1), gap=0)
        parts: list[QWidget] = []
        if not one.confirmed and one.confidence is not None:
            top.addWidget(text(wording.percent(one.confidence) + " ", "muted"))
        if one.passage and one.head and one.tail:
            ids = [other.passage for other in self.listed if other.passage]
            visit = partial(self._desk.visit.emit, one.passage, ids)
            top.addWidget(button(_("Open"), visit, role="link", tip=_("Open the passage")))
            link = Relation(0, 1, fact.relation, negated=fact.negated)
            words, spans = plain_words(one.text), (one.head, one.tail)
            parts.append(view := _Quote(_TEXT_SIZE))
            view.set_scene(
                Scene(one.text, words, spans, labels=self._desk.labels, relations=[link])
            )
        lead_in = one.lead_in[-_LONGEST_LEAD_IN:]
        lead_in = "…" * (lead_in != one.lead_in) + lead_in
        if prose := lead_in if one.passage else one.text[:600]:
            parts.insert(0, label := wrapped(prose, "muted" if one.passage else ""))
            label.setContentsMargins(MARGIN, 0, MARGIN, 0)
        return panel(column(top, *parts, gap=2, margins=(XS, S, XS, M - XS)), "card")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._back()
        else:
            super().keyPressEvent(event)
