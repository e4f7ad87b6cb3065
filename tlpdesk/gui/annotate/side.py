"""The Annotate screen's side panel: the labels, the guideline in hand, and how suggestions fare."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QListWidgetItem, QScrollArea

from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import Line, column, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.labels import LabelList
from tlpdesk.gui.theme import XS, L, M, S
from tlpdesk.gui.threads import Task
from tlpdesk.i18n import _
from tlpdesk.project.suggestions import Acceptance
from tlpdesk.text.characters import fold

_TALLEST_LIST = 300


class SidePanel(QFrame):
    def __init__(
        self, desk: Desk, actions: Mapping[str, QAction], clicked: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(272)
        self._desk = desk
        self._explained = ""
        self.labels = LabelList()
        self.labels.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.labels.itemClicked.connect(lambda item: clicked(item.text()))
        self.labels.itemEntered.connect(self._hover)
        self._name = Line(colour="text", bold=True)
        self.guideline, self._examples = text(wrap=True), text(role="muted", wrap=True)
        guide = QScrollArea(widgetResizable=True)
        guide.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        guide.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        guide.setWidget(
            panel(column(self._name, self.guideline, self._examples, None, margins=(6, 0, 6, 0)))
        )
        self.reason, self.record = text(wrap=True), text(role="muted", wrap=True)
        self.record.setMinimumHeight(56)
        self.record.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reason.hide()
        switches = command_button(actions, "suggestions", _("Options"), role="link")
        self._acceptance = Acceptance(0, 0)
        self._rate_timer = QTimer(self, singleShot=True, interval=300)
        self._rate_timer.timeout.connect(self._measure)
        links = (
            command_button(actions, "pick", _("Find"), role="link"),
            command_button(actions, "scheme", _("Edit"), role="link"),
        )
        self.setLayout(
            column(
                row(6, text(_("Labels"), "section"), None, *links, gap=0),
                self.labels,
                S,
                row(6, text(_("Guideline"), "section"), gap=0),
                (guide, 1),
                row(6, text(_("Suggestions"), "section"), None, switches, gap=0),
                column(self.reason, self.record, margins=(6, 0, 6, 0)),
                gap=XS,
                margins=(M - 2, L, M - 2, L),
            )
        )
        desk.counted.connect(self._count)
        desk.suggestions.arrived.connect(self._show_record)
        self.refresh()

    def refresh(self) -> None:
        labels = self._desk.labels
        self.labels.fill(sorted(labels.values(), key=lambda label: not label.key))
        heights = map(self.labels.sizeHintForRow, range(min(len(labels), 12)))
        self.labels.setFixedHeight(min(_TALLEST_LIST, sum(heights) + 2))
        explained, self._explained = self._explained, "\0"
        self.explain(explained if explained in labels else next(iter(labels), ""))
        self._count()

    def explain(self, name: str) -> None:
        """Show a label's guideline, and what it has been given to."""
        if name == self._explained:
            return
        self._explained, desk = name, self._desk
        self.labels.set_current(name)
        label = desk.labels.get(name)
        self._name.set_text(label.leaf if label else _("No labels yet"))
        missing = (
            _("No guideline yet. Write one under Edit.") if label else _("Add some under Edit.")
        )
        if not desk.standing.decides:
            missing = _("No guideline yet.") if label else ""
        self.guideline.setText((label and label.guideline) or missing)
        self._examples.clear()
        desk.read("examples", lambda: desk.project.labels.examples(name), self._show_examples)

    def _show_examples(self, examples: list[str]) -> None:
        if examples:
            spellings: dict[str, str] = {}
            for example in examples:
                spellings.setdefault(fold(example), example[:30])
            shown = " · ".join(spellings.values())
            self._examples.setText(_("For example: {examples}").format(examples=shown))

    def _hover(self, item: QListWidgetItem) -> None:
        self.explain(item.text())

    def _count(self) -> None:
        if tally := self._desk.tally:
            self.labels.set_counts(tally.labels)
        self._rate_timer.start()
        self._show_record()

    def show_reason(self, reason: str) -> None:
        self.reason.setText(_("Why: {reason}").format(reason=reason))
        self.reason.setVisible(bool(reason))

    def _measure(self) -> None:
        def measured(acceptance: Acceptance) -> None:
            self._acceptance = acceptance
            self._show_record()

        task = Task(self._desk.project.suggestions.acceptance, measured, lambda _why: None)
        self._desk.reader.submit("acceptance", task)

    def _why_none(self) -> str:
        suggestions = self._desk.suggestions
        if self._desk.standing.read_only:
            return self._desk.standing.why_read_only
        if not suggestions.enabled:
            return _("They are switched off in this project.")
        if suggestions.is_broken:
            return _("They have stopped. Close the project and open it again.")
        return "" if suggestions.is_ready else _("Getting ready… You can start without them.")

    def _show_record(self) -> None:
        desk, (accepted, shown) = self._desk, self._acceptance
        if why_none := self._why_none():
            self.record.setText(why_none)
            return
        words = _("They learn from each passage that you finish.")
        if shown:
            words = _("You accepted {share:.0%} of the last {n:,}.")
            words = words.format(share=accepted / shown, n=shown)
        if desk.chosen:
            words += "\n" + _("{run} helps.").format(run=desk.chosen.title)
        self.record.setText(words)
