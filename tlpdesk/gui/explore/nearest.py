"""The Nearest tab: one question, and each representation's answers in a column of its own."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame

from tlpdesk.gui.controls import (
    Line,
    button,
    column,
    field,
    panel,
    row,
    scroller,
    set_options,
    text,
)
from tlpdesk.gui.explore.checklist import edit_probe
from tlpdesk.gui.explore.questions import MATCHINGS, PROBE_KINDS, QUESTIONS, example
from tlpdesk.gui.explore.session import Session, Tab, wide_choice
from tlpdesk.gui.tables import Table
from tlpdesk.gui.theme import XS, M
from tlpdesk.i18n import _, pgettext
from tlpdesk.vectors.results import Hit, Neighbour, Probe, Subject, split_words
from tlpdesk.vectors.spec import Spec

Found = Neighbour | Hit | Subject
_ANSWERS = 20
_FOR_WORDS, _FOR_TEXTS = 205, 265  # a column's least width


class Answers(QFrame):
    """One representation's column: its answers, or why it has none."""

    def __init__(self, session: Session, spec: Spec) -> None:
        super().__init__()
        self._session, self.spec = session, spec
        self.found: Sequence[Found] = ()
        self.table, self.message = Table(spec.title), text(role="muted", wrap=True)
        self.table.verticalHeader().setDefaultSectionSize(28)
        self._instead = panel(column(self.message, None, margins=M), "card")
        title = Line(spec.title, "text", bold=True)
        self.setLayout(column(title, (self.table, 1), (self._instead, 1), gap=XS))
        self.setMinimumWidth(_FOR_WORDS)
        self.table.opened.connect(self._open)
        self.say("")

    def say(self, words: str) -> None:
        self.found = ()
        self.message.setText(words[:600])
        self.table.hide()
        self._instead.show()

    def present(self, score: str, found: Sequence[Found]) -> None:
        if not found:
            self.say(_("It found nothing near."))
            return
        self.found, rows, header = found, [], [_("Text"), score]
        for own in found:
            if isinstance(own, Neighbour):
                header = [_("Word"), _("Uses"), score]
                rows.append([own.word, f"{own.uses:,}", f"{own.score:.2f}"])
            elif isinstance(own, Subject):
                header = [_("Subject"), _("Documents"), score]
                rows.append([own.name, f"{own.documents:,}", f"{own.score:.2f}"])
            else:
                rows.append([own.text, f"{own.score:.2f}"])
        self.setMinimumWidth(_FOR_TEXTS if isinstance(found[0], Hit) else _FOR_WORDS)
        self._instead.hide()
        self.table.show()
        self.table.fill(header, rows, least=60)

    def _open(self, at: int) -> None:
        own = self.found[at]
        if isinstance(own, Neighbour):
            self._session.list_word(own.word)
        elif isinstance(own, Subject):
            self._session.list_passages(own.name, own.passages)
        else:
            hits = (hit for hit in (*self.found[at:], *self.found[:at]) if isinstance(hit, Hit))
            title = _("Found by {name}").format(name=self.spec.title)
            self._session.list_passages(title, [hit.passage for hit in hits])


class NearestTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.columns: list[Answers] = []
        self._typed: dict[str, str] = {}
        titles = {name: question.title for name, question in QUESTIONS.items()}
        self.kind, self.query = (
            wide_choice(_("Question"), 21, titles),
            field(_("What to ask about")),
        )
        self.how = wide_choice(_("How texts are compared"), 19, MATCHINGS)
        self.column = wide_choice(_("The column that names subjects or people"), 12)
        tip = _("Keep this question, with the answers that you expect, in the Checklist")
        self.save = button(_("Add to the checklist…"), self._save, role="link", tip=tip)
        self.about, self._row, area = Line(), row(gap=M), scroller(_("Nearest"))
        area.setWidget(panel(self._row))
        asking = (
            self.kind,
            (self.query, 1),
            self.how,
            self.column,
            button(pgettext("the vectors", "Ask"), self._ask),
        )
        below = row((self.about, 1), self.save)
        self.setLayout(column(row(*asking), below, area, margins=(0, M, 0, 0)))
        self.query.returnPressed.connect(self._ask)
        self.kind.activated.connect(self.refresh)
        for box in (self.how, self.column):
            box.activated.connect(self._ask)
        self.how.hide()
        self.column.hide()

    def choose(self, kind: str, typed: str) -> None:
        """The question to ask when the tab is next in sight."""
        self.kind.setCurrentIndex(self.kind.findData(kind))
        self._typed[QUESTIONS[kind].takes], self.shown = typed, None

    def refresh(self) -> None:
        session, kind = self.session, self.kind.currentData()
        if [own.spec for own in self.columns] != session.saved.specs:
            for own in self.columns:
                own.hide()
            kept = {own.spec: own for own in self.findChildren(Answers)}
            self.columns = [kept.get(s) or Answers(session, s) for s in session.saved.specs]
            for own in self.columns:
                self._row.addWidget(own, 1)
                own.show()
        survey, takes = session.survey, QUESTIONS[kind].takes
        names = dict.fromkeys([*survey.categories, *survey.columns])
        set_options(self.column, [(name, name) for name in names])
        self.how.setVisible(kind == "sentence")
        self.column.setVisible(kind == "subjects")
        self.save.setVisible(kind in PROBE_KINDS)
        self.query.setText(self._typed.get(takes) or example(takes, survey))
        self.query.setCursorPosition(0)
        self._ask()

    def _ask(self) -> None:
        kind, typed, how = (
            self.kind.currentData(),
            self.query.text().strip(),
            self.how.currentData(),
        )
        question, session = QUESTIONS[kind], self.session
        self._typed[question.takes] = typed
        self.about.set_text(question.about)
        given: list[object] = [typed, _ANSWERS]
        score = _("Chance") if kind == "blank" else _("Cosine")
        if kind == "analogy":
            if len(words := split_words(typed)) != 3:
                session.desk.say(_("Type three words, parted by commas."))
                return
            given = [*words, _ANSWERS]
        elif kind == "context":
            given.append("context")
        elif kind == "sentence":
            given, score = [*given, how], _("Distance") if how == "wmd" else score
        elif kind == "subjects":
            given.insert(1, self.column.currentData() or "")
        if question.takes == "document":
            said = partial(self._describe, kind)
            session.vectors.call(self, "describe", typed, done=said, failed=lambda _why: None)
        for own in self.columns:
            own.say("…")
            done = partial(own.present, score)
            session.ask(own, question.method, own.spec, *given, done=done, failed=own.say)

    def _describe(self, kind: str, words: str) -> None:
        if kind == self.kind.currentData():
            self.about.set_text(words)

    def _save(self) -> None:
        edit_probe(
            self, self.session, Probe(self.query.text().strip(), (), self.kind.currentData())
        )
