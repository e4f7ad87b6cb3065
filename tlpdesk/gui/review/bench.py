"""The right side of the Review screen: one passage, its versions, and the means to rule on it."""

import zlib
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from tlpdesk.corpus.annotation import Annotation
from tlpdesk.gui.commands import Handlers, bind, command_button
from tlpdesk.gui.controls import button, column, field, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.hand import NOTHING
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.strip import CategoryStrip
from tlpdesk.gui.passage.view import PassageView
from tlpdesk.gui.review import wording
from tlpdesk.gui.review.card import TEXT_SIZE, Card
from tlpdesk.gui.review.ruling import VERSION_KEYS, RulingEditor
from tlpdesk.gui.theme import M, S
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.change import Change
from tlpdesk.project.dossier import Dossier
from tlpdesk.review import disputes

_TAKE_BUTTONS = 5
_NOTHING_KEY = "X"


class Feedback(Card):
    """For an annotator: the ruling above their own version, and the reason."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, PassageView(TEXT_SIZE))
        self._id = 0
        visit = button(
            _("Open in Annotate"), lambda: desk.visit.emit(self._id, None), icon="annotate"
        )
        self.setLayout(column((self.card, 1), row(None, visit), gap=M))

    def present(self, dossier: Dossier) -> None:
        passage, self._id = dossier.passage, dossier.passage.id
        own = passage.annotation
        gold = dossier.ruling.annotation if dossier.ruling else own
        ruled = dossier.ruling is not None
        found = disputes.differences([gold, own])
        flagged = frozenset(span for d in found for option in d.options for span in option)
        words = gold.words or own.words or self._desk.cut(passage.text)
        bands = [(_("Yours"), own.spans)] * ruled
        self.view.set_scene(
            Scene(
                passage.text,
                words,
                gold.spans,
                (),
                self._desk.labels,
                (),
                flagged,
                _("Ruling"),
                bands,
                gold.relations,
                version_links=disputes.unshared_links([own, gold])[: len(bands)],
            )
        )
        lines = wording.difference_lines(passage.text, [_("Ruling"), _("Yours")], [gold, own])
        self.describe(passage, wording.story(dossier, named=True), lines)


class Bench(Card):
    """`stepped` asks for the passage that many places on in the queue, and `ruled` gives the id
    of one that has just been ruled on."""

    stepped = Signal(int)
    ruled = Signal(int)

    def __init__(self, desk: Desk) -> None:
        self.editor = editor = RulingEditor(desk, TEXT_SIZE)
        super().__init__(desk, editor)
        self.hand, self.named = editor.hand, True
        self.dossier: Dossier | None = None
        self._typed: dict[int, str] = {}
        handlers: Handlers = {
            "rule": lambda: (
                self._answer() if self._only_answers else self._rule(self.hand.annotation)
            ),
            "nothing": lambda: self._rule(self.hand.completed(disputes.agreed(self.hand.versions))),
            "reason": lambda: self.reason.setFocus(),
            "identical": lambda: self.everywhere.setChecked(
                self.everywhere.isVisible() and not self.everywhere.isChecked()
            ),
            "example": lambda: self.example.toggle(),
            "pass": partial(self.stepped.emit, 1),
            "return": partial(self.stepped.emit, -1),
        }
        actions = bind(editor, handlers, local=True)
        self.reason = field(_("The reason or the answer, which the annotators will see (N)"))
        self.everywhere, self.example = (
            QCheckBox(),
            QCheckBox(_("Keep as an example in the guideline")),
        )
        self.takes = [button("", partial(self._take, index)) for index in range(_TAKE_BUTTONS)]
        self.confirm = command_button(actions, "rule", _("Rule as shown  ↵"), role="primary")
        self._nothing = command_button(actions, "nothing", _("None (X)"), role="")
        for box in (self.everywhere, self.example):
            box.clicked.connect(editor.setFocus)
        self._only_answers = False
        self.categories = CategoryStrip(desk, editor)
        self.answer = button(_("Only answer"), self._answer)
        later = command_button(actions, "pass", _("Later"), icon="skip")
        self.setLayout(
            column(
                (self.card, 1),
                self.categories,
                self.reason,
                row(self.example, S, self.everywhere, None),
                row(*self.takes, self._nothing, None, later, self.answer, self.confirm),
                gap=M,
            )
        )
        # Shown all at once, they would widen the window for good.
        for optional in (*self.takes, self.answer, self.everywhere):
            optional.hide()
        self.setFocusProxy(editor)
        self.reason.returnPressed.connect(editor.setFocus)
        editor.taken.connect(self._take)

    def present(self, dossier: Dossier) -> None:
        desk, passage = self._desk, self._desk.with_unsaved(dossier.passage)
        if arrived := passage.id != self.hand.passage.id:
            self._typed[self.hand.passage.id] = self.reason.text()
            given = dossier.history[0].annotation.note if dossier.history else ""
            self.reason.setText(self._typed.pop(passage.id, "") or given)
            self.everywhere.setChecked(False)
            self.everywhere.hide()
            self.example.setChecked(False)
        self.dossier = dossier
        unfinished = {_("{name} (draft)").format(name=n): own for n, own in dossier.drafts.items()}
        groups = wording.grouped(dossier.versions | unfinished)
        asked = bool(dossier.questions.keys() - dossier.answers.keys())
        # With nothing finished there is nothing to rule on, so Enter only answers.
        self._only_answers = asked and not dossier.versions
        self.answer.setVisible(asked and not self._only_answers)
        self.confirm.setText(_("Answer  ↵") if self._only_answers else _("Rule as shown  ↵"))
        if not self.named:  # In the order of their names, the letters would give them away.
            groups.sort(key=lambda group: zlib.crc32(repr((passage.id, group[1])).encode()))
        keys = [*VERSION_KEYS, *["·"] * len(groups)]
        counted = [f"× {len(names)}" if len(names) > 1 else "" for names, _version in groups]
        people = (
            [
                ", ".join(names)
                if len("".join(names)) < 12 or len(names) == 1
                else f"{names[0][:9]} +{len(names) - 1}"
                for names, _version in groups
            ]
            if self.named
            else counted
        )
        self.editor.names = [
            f"{key}  {who}".strip() for key, who in zip(keys, people, strict=False)
        ]
        versions = [version for _names, version in groups]
        self.categories.reserved = VERSION_KEYS[: len(versions)] + _NOTHING_KEY
        self.hand.open(passage, versions)
        for index, take in enumerate(self.takes):
            take.setVisible(index < len(groups) and (len(groups) > 1 or dossier.ruling is not None))
            key = VERSION_KEYS[index]
            take.setText(_("Take {key}").format(key=key) if len(groups) < 4 or not index else key)
        self._nothing.setVisible(len(groups) > 1)
        lines = wording.difference_lines(passage.text, keys[: len(groups)], versions)
        self.describe(passage, wording.story(dossier, named=self.named), lines)
        places = [span.key for span in self.hand.disputed]
        places += (end for own in self.hand.version_links for link in own for end in link.ends)
        if arrived and places:
            for place in (max(places), min(places)):  # All of them, if there is room.
                self.editor.select(None, show=place[0])
        desk.read(self, partial(desk.project.review.identical, dossier), self._offer_identical)

    def clear(self) -> None:
        self.dossier = None
        self._desk.reader.forget(self)
        self.hand.open(NOTHING, ())

    def _offer_identical(self, count: int) -> None:
        words = ngettext(
            "Apply to {n:,} identical dispute", "Apply to {n:,} identical disputes", count
        )
        self.everywhere.setText(words.format(n=count))
        self.everywhere.setVisible(count > 0)

    def _take(self, index: int) -> None:
        version = self.hand.completed(self.hand.versions[index])
        self._rule(replace(version, words=version.words or self.hand.annotation.words))

    def _answer(self) -> None:
        if not self.reason.text().strip():
            self._desk.say(_("Type the answer first."))
            self.reason.setFocus()
        elif self.dossier:
            self._desk.write(
                partial(self._desk.project.review.answer, self.dossier, self.reason.text())
            )
            self.reason.clear()
            self.ruled.emit(self.dossier.passage.id)

    def _rule(self, annotation: Annotation) -> None:
        if self.dossier is None:
            return
        desk, passage = self._desk, self.hand.stored
        options = {"everywhere": self.everywhere.isChecked(), "example": self.example.isChecked()}

        def done(change: Change) -> None:
            if change.notices:
                desk.offer_undo(change)

        def refused(why: str) -> None:
            desk.fail(why)
            desk.announce(Change(passages={passage.id}))

        rule = partial(
            desk.project.review.rule, passage, annotation, self.reason.text(), seen=self.dossier
        )
        desk.write(partial(rule, **options), done, refused)
        self.editor.setFocus()
        self.ruled.emit(passage.id)
