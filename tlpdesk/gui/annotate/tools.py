"""The buttons beneath the passage. Those for a span take the others' place while one is
selected."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import column, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.hand import NOTHING, Hand
from tlpdesk.gui.theme import XL, XS, L
from tlpdesk.gui.threads import Task
from tlpdesk.i18n import _, ngettext


class Tools(QWidget):
    def __init__(self, desk: Desk, hand: Hand, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._hand, self._shown = desk, hand, 0
        tool = partial(command_button, actions)
        self.finish = tool("finish", "", role="primary")
        self.finish.setFixedWidth(190)
        self.twins = tool("finish_identical", "", role="link")
        self.twins.hide()
        self._delete = tool("delete", _("Delete"), icon="remove")
        self._everywhere = tool("occurrences", _("Everywhere"), icon="search")
        on_span = [
            tool("relate", _("Link"), icon="link"),
            tool("negate", _("Negate"), icon="negate"),
        ]
        self._on_span = panel(row(*on_span, self._everywhere, self._delete, gap=2))
        self._on_span.hide()
        self._on_passage = panel(
            row(
                tool("note", _("Note"), icon="note"),
                tool("question", _("Ask"), icon="review"),
                tool("toggle_words", _("Words"), icon="words"),
                tool("toggle_tags", _("BIO"), icon="tags"),
                gap=2,
            )
        )
        above = panel(row(None, self.twins))
        above.setFixedHeight(24)
        buttons = row(
            tool("back", _("Back"), icon="back"),
            tool("term", _("Term"), icon="terms"),
            self._on_passage,
            self._on_span,
            None,
            tool("skip", _("Skip"), icon="skip"),
            XS,
            self.finish,
            gap=2,
        )
        self.setLayout(column(above, buttons, gap=XS, margins=(L, 0, XL, L)))
        self._timer = QTimer(self, singleShot=True, interval=200)
        self._timer.timeout.connect(self._count_twins)
        hand.changed.connect(self._show_hand)
        hand.selected.connect(self._show_selection)
        desk.changed.connect(lambda: self._timer.start())

    def _show_hand(self) -> None:
        hand = self._hand
        if hand.passage.id != self._shown:
            self._shown = hand.passage.id
            self.twins.hide()
            self._timer.start()
        title = _("Next") if hand.passage.state is State.DONE else _("Finish")
        if count := len([*hand.suggestions, *hand.linker.suggestions, *hand.suggested_categories]):
            title = ngettext("Accept {n} and finish", "Accept {n} and finish", count).format(
                n=count
            )
        self.finish.setText(f"{title}  ↵")
        self._show_selection()

    def _show_selection(self) -> None:
        hand = self._hand
        span, link = hand.span, hand.linker.selected
        suggested = span in hand.suggestions or link in hand.linker.suggestions
        self._delete.setText(" " + (_("Reject") if suggested else _("Delete")))
        self._everywhere.setEnabled(span is not None)
        # Both at once, even for a moment, would widen the window for good.
        (self._on_passage if span or link else self._on_span).hide()
        (self._on_span if span or link else self._on_passage).show()

    def _count_twins(self) -> None:
        passage = self._hand.passage

        def counted(ids: list[int]) -> None:
            if self._hand.passage.id == passage.id:
                words = ngettext(
                    "Finish it with {n:,} identical passage",
                    "Finish it with {n:,} identical passages",
                    len(ids),
                )
                self.twins.setText(words.format(n=len(ids)) + "  (Shift+Enter)")
                self.twins.setVisible(bool(ids))

        if passage is not NOTHING:
            find = partial(self._desk.project.occurrences.identical, passage)
            self._desk.reader.submit("twins", Task(find, counted, lambda _why: None))
