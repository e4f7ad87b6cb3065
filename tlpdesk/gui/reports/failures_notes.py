"""The lines above the charts: what the report covers, what it asks, and what it leaves out."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tlpdesk.gui.controls import Line, button, column, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.reports import failures_work as work
from tlpdesk.gui.theme import XS
from tlpdesk.i18n import _, ngettext
from tlpdesk.reports import wording
from tlpdesk.reports.values import Failures, Offer, Pick, Question

Links = dict[str, Callable[[], object]]


class Notes(QWidget):
    """`answered` gives a column and its style, and `picked` the rows that a line is about."""

    answered = Signal(str, str)
    picked = Signal(object)
    label = Signal()
    settle = Signal()
    merge_forms = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lines = desk, QWidget()
        self._layout = column(self._lines)
        self.setLayout(self._layout)

    def present(self, report: Failures, offer: Offer) -> None:
        desk, setup = self._desk, report.setup
        tags = (desk.standing.decides or desk.standing.is_pack) and setup.predictions
        tags = tags and work.TAGGING not in desk.jobs.running
        train = partial(work.tag, desk, train=True)
        links: Links = {_("Rows in no bar"): partial(self.picked.emit, Pick(uncovered=True))}
        if not desk.standing.read_only and (report.coverage.predicted or report.coverage.untagged):
            links[_("Label more")] = self.label.emit
        if tags and desk.chosen:
            links[_("Train again and tag")] = train
        lines = [self._line(wording.coverage(report), links, "text")]
        links = {_("Change…"): self.settle.emit}
        if (alike := len(offer.forms + offer.shortenings)) and desk.standing.decides:
            words = _("Merge names ({n:,})…").format(n=alike)
            links = {words: self.merge_forms.emit, **links}
        lines.append(self._line(f"{wording.filters(setup)}  {wording.basis(setup)}".strip(), links))
        for note in report.notes:
            show = partial(self.picked.emit, note.rows)
            lines.append(self._line(note.text, {_("Show"): show} if note.rows else {}, "warning"))
        if report.coverage.untagged and setup.predictions:
            links = {_("Train and tag"): train} if tags else {}
            if tags and desk.chosen:
                links = {_("Tag them"): partial(work.tag, desk, train=False)}
            lines.append(self._warning(wording.untagged(report), links))
        lines += (self._question(asked) for asked in report.questions if asked.cells)
        old, self._lines = self._lines, panel(column(*lines, gap=0))
        self._layout.replaceWidget(old, self._lines)
        old.hide()
        self._lines.show()
        old.deleteLater()

    @staticmethod
    def _line(words: str, links: Links, colour: str = "muted") -> QWidget:
        buttons = (button(title, action, role="link") for title, action in links.items())
        return panel(row((Line(words, colour), 1), *buttons))

    def _question(self, asked: Question) -> QWidget:
        waiting = ngettext(
            "Until you say, {n:,} such cell is left out.",
            "Until you say, {n:,} such cells are left out.",
            asked.cells,
        )
        answers: Links = {
            words: partial(self.answered.emit, asked.column, style)
            for style, words in asked.choices.items()
        }
        return self._warning(f"{asked} {waiting.format(n=asked.cells)}", answers)

    @staticmethod
    def _warning(words: str, links: Links) -> QWidget:
        buttons = (button(title, action) for title, action in links.items())
        return panel(row((text(words, "warning", wrap=True), 1), *buttons, margins=(0, XS, 0, 0)))
