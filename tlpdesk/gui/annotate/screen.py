"""The Annotate screen."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.passage import Passage, Query
from tlpdesk.corpus.people import Role
from tlpdesk.errors import StorageError
from tlpdesk.gui.annotate.everywhere import EverywhereDialog
from tlpdesk.gui.annotate.feed import Feed
from tlpdesk.gui.annotate.note import NoteKeeper
from tlpdesk.gui.annotate.route import Route
from tlpdesk.gui.annotate.side import SidePanel
from tlpdesk.gui.annotate.stage import AFTER, BEFORE, Stage
from tlpdesk.gui.annotate.tools import Tools
from tlpdesk.gui.commands import Handlers, bind, command_button
from tlpdesk.gui.controls import (
    Line,
    ask_text,
    button,
    choice,
    column,
    empty_state,
    field,
    meter,
    panel,
    row,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.editor import PassageEditor
from tlpdesk.gui.passage.hand import NOTHING
from tlpdesk.gui.passage.strip import CategoryStrip
from tlpdesk.gui.theme import XL, M
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.change import Change

_TEXT_SIZES = range(14, 42)


class AnnotateScreen(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction], place: int) -> None:
        super().__init__()
        self._desk, self._route, self._export = desk, Route(desk), shared["export"]
        self.editor = editor = PassageEditor(desk, desk.preferences.text_size)
        self.hand = editor.hand
        self.note = field(_("A note on this passage"))
        self.stage = Stage(editor, self.note)
        self._notes = NoteKeeper(self.note, editor, self.stage)
        self._before: list[Passage] = []
        self._after: list[Passage] = []
        self.commands = editor.commands | self._bind()
        editor.shows_tags = desk.preferences.show_tags
        self.commands["toggle_tags"].setChecked(editor.shows_tags)
        for id_ in ("split_passage", "join_passage", "pin"):
            self.commands[id_].setVisible(desk.standing.decides)
        self.commands["question"].setVisible(desk.standing.person.role is Role.ANNOTATOR)
        editor.extras = [self.commands["occurrences"]]
        actions = {**shared, **self.commands}
        self.side = SidePanel(desk, actions, self._label_clicked)
        self._lay_out(actions)
        self.setFocusProxy(editor)
        self.feed = Feed(self, desk, self.hand, self._route)
        self.hand.changed.connect(self._show_hand)
        self.hand.selected.connect(self._show_selection)
        self.stage.chosen.connect(self.show_passage)
        self.stage.stepped.connect(self._step)
        # Until the user has been at a passage, the first that needs work is the place to be.
        self._has_place = bool(place)
        desk.changed.connect(self._follow)
        desk.counted.connect(self._show_progress)
        desk.undone_on.connect(self._show_undone)
        self._show_nearest(place)

    def _bind(self) -> dict[str, QAction]:
        desk, hand = self._desk, self.hand
        local: Handlers = {
            "finish": self._finish,
            "finish_identical": self._finish_identical,
            "occurrences": self._label_everywhere,
            "skip": self._skip,
            "back": self._back,
            "previous": partial(self._step, -1),
            "next": partial(self._step, 1),
            "note": self._notes.edit,
            "reopen": self._reopen,
            "question": self._ask,
            "split_passage": self._split,
            "join_passage": lambda: desk.write_undoably(
                partial(desk.project.join_passage, hand.passage)
            ),
            "pin": lambda: desk.toggle_pin(hand.passage),
        }
        display: Handlers = {
            "toggle_tags": self._toggle_tags,
            "larger": partial(self._resize_text, 2),
            "smaller": partial(self._resize_text, -2),
        }
        return bind(self.editor, local, local=True) | bind(self, display)

    def _lay_out(self, actions: Mapping[str, QAction]) -> None:
        self._title, self._progress, self._meter = (
            Line(colour="text", bold=True),
            Line(),
            meter(120),
        )
        self._progress.alignment = Qt.AlignmentFlag.AlignRight
        self._progress.setFixedWidth(170)
        self._leave = button(_("Leave this list"), self._leave_list, role="link")
        self._leave.hide()
        self.tools = Tools(self._desk, self.hand, actions)
        self.order = choice(
            _("What comes next"), [(_("Next: in order"), False), (_("Next: most useful"), True)]
        )
        self.order.setCurrentIndex(self._desk.preferences.useful_first)
        self.order.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.order.setMinimumWidth(170)
        self.order.activated.connect(self._reorder)
        header = row(
            (self._title, 1),
            self._leave,
            self._progress,
            self._meter,
            self.order,
            margins=(XL, M, XL, 0),
        )
        self.categories = CategoryStrip(self._desk, self.editor)
        chips = row(self.categories, margins=(XL, 0, XL, 0))
        middle = column(header, (self.stage, 1), chips, self.tools, gap=0)
        self._work = panel(row((middle, 1), self.side, gap=0))
        for editing in (self.order, self.tools):
            editing.setVisible(not self._desk.standing.read_only)
        self._empty = empty_state(
            "annotate",
            _("Nothing to annotate yet"),
            _("No passages have been shared out to you. Ask your decision-maker.")
            if not self._desk.standing.decides
            else _(
                "Import a standard, an instruction or a table of work orders. You can also drop "
                "files here."
            ),
            command_button(actions, "import", _("Import…"), icon="import", role="primary"),
        )
        self.addWidget(self._empty)
        self.addWidget(self._work)

    def visit(self, id_: int, listed: Sequence[int] | None) -> None:
        self._route.follow(listed, id_)
        self._leave.setVisible(bool(listed))
        self.show_passage(id_)
        self._show_progress()

    def show_passage(self, id_: int, *, remember: bool = True) -> bool:
        """False if the passage is gone."""
        if id_ != self.hand.passage.id:
            self.save_note()
        found = list(
            map(self._desk.with_unsaved, self._desk.project.passages.around(id_, BEFORE, AFTER))
        )
        if not found:
            return False
        at = [passage.id for passage in found].index(id_)
        self._route.arrive(id_, self.hand.passage.id if remember else None)
        self._before, self._after = found[:at], found[at + 1 :]
        self.stage.set_neighbours(self._before, self._after)
        self.hand.take(found[at], self._desk.suggestions.get(id_))
        self.setCurrentWidget(self._work)
        if self._route.listed:
            self._show_progress()
        self.feed.fetch_soon()
        return True

    def _show_nearest(self, id_: int) -> None:
        """The passage itself, or what took its place, or else the first that needs work."""
        passages = self._desk.project.passages
        if id_ and self.show_passage(id_, remember=False):
            return
        found = (
            (passages.successor(id_) if id_ else [])
            or passages.open_after(None)
            or passages.first()
        )
        if not (found and self.show_passage(found[0], remember=False)):
            self.hand.take(NOTHING)
            self.setCurrentWidget(self._empty)

    def _follow(self, change: Change) -> None:
        if change.tables & {"labels", "runs", "settings", "documents"}:
            self.side.refresh()
        self._show_nearest(self.hand.passage.id if self._has_place or self.isVisible() else 0)
        if self.isVisible() and self.window().focusWidget() in (None, self._empty.focusWidget()):
            self.editor.setFocus()

    def _show_undone(self, id_: int) -> None:
        if self.isVisible():
            self.show_passage(id_)

    def _reorder(self) -> None:
        self._desk.preferences.useful_first = self.order.currentData()
        self.feed.fetch_soon()
        self.editor.setFocus()

    def _label_everywhere(self) -> None:
        desk, hand = self._desk, self.hand
        if span := hand.span or (hand.selection and hand.span_around(hand.selection)):
            words = hand.passage.text[span.start : span.end]
            desk.after_writes(lambda: EverywhereDialog(self, desk, words, span.label).open())
        else:
            desk.say(_("Select a span first."))

    def _show_hand(self) -> None:
        passage = self.hand.passage
        self._title.set_text(passage.whereabouts)
        self.stage.caption = "     ".join(f"{k}: {v}" for k, v in passage.meta.items() if v != "")
        if question := passage.annotation.question:
            self.stage.caption = _("You asked: {question}").format(question=question)
        self._show_selection()

    def _show_selection(self) -> None:
        if span := self.hand.span:
            self.side.explain(span.label)
        self.side.show_reason(self.hand.reason(span) if span else "")

    def _show_progress(self) -> None:
        route, tally = self._route, self._desk.tally
        done, count = (tally.of(State.DONE), tally.passages) if tally else (0, 0)
        words = _("{done:,} of {count:,} done")
        if route.listed:
            done, count, words = (
                route.position + 1,
                len(route.listed),
                _("{done:,} of {count:,} in the list"),
            )
        self._progress.set_text(words.format(done=done, count=count))
        self._meter.setRange(0, max(1, count))
        self._meter.setValue(done)

    def _label_clicked(self, name: str) -> None:
        self.side.explain(name)
        self.hand.label(name)
        self.editor.setFocus()

    def _finish(self) -> None:
        self.save_note()
        self.hand.save(self._finished(), _("Finish a passage"))
        self._advance()

    def _finished(self) -> Annotation:
        done, passage = self.hand.finished(), self.hand.passage
        is_picked = passage.id in self._route.picked and passage.state is not State.DONE
        return replace(done, picked=True) if is_picked else done

    def _finish_identical(self) -> None:
        def done(change: Change) -> None:
            self._desk.offer_undo(change)
            if self.hand.passage.id == passage.id:
                self._advance()

        self.save_note()
        passage, finish = self.hand.passage, self._desk.project.occurrences.finish_identical
        self._desk.write(partial(finish, passage, self._finished()), done)

    def _skip(self) -> None:
        self.save_note()
        if self.hand.passage.state is not State.DONE:
            self.hand.set_state(State.SKIPPED, _("Skip a passage"))
        self._advance()

    def _advance(self) -> None:
        route = self._route
        while ahead := route.advance(self.hand.passage.id):
            if self.show_passage(ahead[0]) or not route.listed:
                return
            route.position += 1
        if route.listed:
            self._desk.say(_("That was the last of the list."))
            self._leave_list()
        else:
            self._desk.after_writes(self._say_all_done)

    def _say_all_done(self) -> None:
        desk = self._desk
        if skipped := desk.project.passages.ids(Query(state=State.SKIPPED)):
            words = ngettext(
                "{n:,} skipped passage is left.", "{n:,} skipped passages are left.", len(skipped)
            )
            desk.say(
                words.format(n=len(skipped)), _("Show"), lambda: self.visit(skipped[0], skipped)
            )
        elif not desk.standing.decides:
            desk.say(_("Your share is finished. The Team screen says what to do with it."))
        else:
            desk.say(_("No passage is left to do."), _("Export…"), self._export.trigger)

    def _leave_list(self) -> None:
        self.visit(self.hand.passage.id, None)

    def _back(self) -> None:
        while id_ := self._route.back():
            if self.show_passage(id_, remember=False):
                return
        self._step(-1, remember=False)

    def _step(self, by: int, *, remember: bool = True) -> None:
        if self.hand.passage is not NOTHING and (
            beside := self._after[:1] if by > 0 else self._before[-1:]
        ):
            self.show_passage(beside[0].id, remember=remember)

    def _reopen(self) -> None:
        passage = self.hand.passage
        draft = replace(passage.annotation, state=State.DRAFT)
        self._desk.write(
            partial(self._desk.project.annotate, passage, draft, _("Reopen a passage"))
        )

    def _ask(self) -> None:
        def asked(question: str) -> None:
            self.hand.save(replace(self.hand.annotation, question=question), _("Ask a question"))

        about = _("It goes to the decision-maker with this passage. The answer comes under Review.")
        ask_text(self, _("Your question"), about, self.hand.annotation.question, asked)

    def _split(self) -> None:
        at = self.hand.selection[0] if self.hand.selection else 0
        self._desk.write_undoably(partial(self._desk.project.split_passage, self.hand.passage, at))

    def save_note(self) -> None:
        self._notes.save()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.editor.setFocus()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        if self.hand.passage is not NOTHING and not self.note.hasFocus():
            # With the server away, the passage in hand stays as it is.
            with suppress(StorageError):
                self.show_passage(self.hand.passage.id, remember=False)

    def hideEvent(self, event: QHideEvent) -> None:
        self._has_place = self.hand.passage is not NOTHING

    def _toggle_tags(self) -> None:
        self._desk.preferences.show_tags = self.editor.shows_tags = not self.editor.shows_tags
        self.editor.redraw()

    def _resize_text(self, by: int) -> None:
        if (size := self.editor.text_size + by) in _TEXT_SIZES:
            self._desk.preferences.text_size = self.editor.text_size = size
            self.editor.redraw()
