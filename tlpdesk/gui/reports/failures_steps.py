"""What the What fails tab shows until there is something to rank: the way there."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton

from tlpdesk.corpus.annotation import State
from tlpdesk.gui.controls import button, column, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.reports import failures_work as work
from tlpdesk.gui.theme import XL, XS, L, M
from tlpdesk.i18n import _
from tlpdesk.reports.values import Failures

ENOUGH = 50


class Steps(QFrame):
    def __init__(
        self,
        desk: Desk,
        shared: Mapping[str, QAction],
        settle: Callable[[], object],
        label: Callable[[], object],
    ) -> None:
        super().__init__()
        self._desk, self._trains = desk, True
        starter = desk.project.labels.add_scheme
        self.importing = button(_("Import…"), shared["import"].trigger, icon="import")
        self.scheme = button(
            _("Add these labels"), lambda: desk.write(lambda: starter("maintenance"))
        )
        self.roles = button(_("Choose…"), settle)
        self.annotate = button(_("Annotate"), label, icon="annotate")
        terms = button(_("Terms"), shared["terms"].trigger, icon="terms")
        self.tag = button(
            _("Train and tag"), lambda: work.tag(desk, train=self._trains), role="primary"
        )
        self._notes = [text(role="muted", wrap=True) for _step in range(4)]
        steps: list[tuple[str, list[QPushButton]]] = [
            (_("Import the work orders"), [self.importing]),
            (_("Have labels for items, problems and actions"), [self.roles, self.scheme]),
            (_("Label a few rows"), [terms, self.annotate]),
            (_("Let a model read the rest"), [self.tag]),
        ]
        self._marks = [text(role="title") for _step in steps]
        lines = []
        for mark, note, (title, buttons) in zip(self._marks, self._notes, steps, strict=True):
            mark.setFixedWidth(XL)
            lines.append(
                row(mark, (column(text(title, "strong"), note, gap=XS), 1), *buttons, gap=M)
            )
        heading = text(_("Find out what fails, how often and at what cost"), "title")
        card = panel(column(heading, *lines, gap=L + XS, margins=XL), "card")
        card.setFixedWidth(760)
        self.setLayout(column(None, row(None, card, None), XL, None))

    def present(self, report: Failures) -> None:
        desk, setup, rows = self._desk, report.setup, report.coverage.rows
        done, decides = desk.tally.of(State.DONE) if desk.tally else 0, desk.standing.decides
        self._notes[0].setText(
            _("Rows in the project: {n:,}.").format(n=rows)
            if rows
            else _("A CSV or Excel file with their text, and perhaps an asset, a date and a cost.")
        )
        self._notes[1].setText(
            ", ".join((*(setup.items or ()), *(setup.problems or ()), *(setup.actions or ())))
            if setup.items
            else _("The maintenance scheme has Item, Problem and Action.")
        )
        self._notes[2].setText(
            _(
                "About {enough} to {twice} varied rows give a first report. Accepting the "
                "commonest terms first makes it quicker. Finished so far: {n:,}."
            ).format(enough=ENOUGH, twice=2 * ENOUGH, n=done)
        )
        self._notes[3].setText(
            _("What it finds is kept apart from your labels, and marked as predicted.")
            if decides or desk.standing.is_pack
            else _("A decision-maker does this. Here only your own finished rows count.")
        )
        reached = rows > 0, bool(setup.items), done >= ENOUGH, False
        for number, (mark, is_done) in enumerate(zip(self._marks, reached, strict=True), 1):
            mark.setText("✓" if is_done else str(number))
        self.importing.setVisible(decides)
        self.scheme.setVisible(decides and not setup.items)
        self.roles.setVisible(bool(desk.labels))
        busy = work.TAGGING in desk.jobs.running
        self._trains = not (desk.chosen and report.coverage.untagged)
        self.tag.setText(_("Train and tag") if self._trains else _("Tag the rows"))
        self.tag.setVisible(decides or desk.standing.is_pack)
        self.tag.setEnabled(bool(rows and (done or not self._trains)) and not busy)
