"""The Checklist tab: saved probes, and which representations pass them."""

from PySide6.QtWidgets import QSpinBox, QStackedWidget, QWidget

from tlpdesk.gui.controls import (
    Dialog,
    Line,
    button,
    column,
    empty_state,
    field,
    labelled,
    panel,
    row,
    text,
)
from tlpdesk.gui.explore.questions import PROBE_KINDS, QUESTIONS
from tlpdesk.gui.explore.session import Session, SideBySide, Tab, wide_choice
from tlpdesk.gui.tables import Cell
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _
from tlpdesk.project.explore_report import Comparison, passed
from tlpdesk.vectors.results import Probe, split_words

_MARKS = {True: ("✓ ", "success"), False: ("✗ ", "danger"), None: ("", "muted")}


class ProbeDialog(Dialog):
    def __init__(self, parent: QWidget, probe: Probe) -> None:
        super().__init__(parent, _("A probe for the checklist"))
        self.kind = wide_choice(_("Question"), 21, {k: QUESTIONS[k].title for k in PROBE_KINDS})
        self.kind.setCurrentIndex(PROBE_KINDS.index(probe.kind))
        self.text, self.expected = field(_("Word or sentence")), field(_("Expected answers"))
        self.text.setText(probe.text)
        self.expected.setText(", ".join(probe.expected))
        self.expected.setPlaceholderText(_("Parted by commas"))
        self.within = QSpinBox(minimum=1, maximum=100, value=probe.within)
        self.within.setAccessibleName(_("Among the first"))
        about = _(
            "It passes if any expected answer is found. For a sentence, expect words that the "
            "right passage contains, or its document's id."
        )
        confirm = self.lay_out(
            text(self.windowTitle(), "title"),
            row(labelled(self.kind), (labelled(self.text), 1)),
            row((labelled(self.expected), 1), labelled(self.within)),
            text(about, "muted", wrap=True),
            confirm=_("Save"),
        )
        confirm.setEnabled(bool(probe.text))
        self.text.textChanged.connect(lambda typed: confirm.setEnabled(bool(typed.strip())))
        (self.expected if probe.text else self.text).setFocus()
        self.setFixedWidth(560)

    def probe(self) -> Probe:
        expected = tuple(split_words(self.expected.text(), phrases=True))
        kind = self.kind.currentData()
        return Probe(self.text.text().strip(), expected, kind, self.within.value())


def edit_probe(parent: QWidget, session: Session, probe: Probe) -> None:
    """The edited probe takes this one's place in the checklist, or else joins it."""
    dialog, explore = ProbeDialog(parent, probe), session.desk.project.explore

    def save() -> None:
        new = dialog.probe()
        session.save(
            lambda: explore.set_probes(
                [*(new if p == probe else p for p in explore.probes()), new]
            ),
            _("The probe is in the checklist."),
        )

    dialog.accepted.connect(save)
    dialog.open()


class ChecklistTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._probes: list[Probe] = []
        self.table, self.summary = SideBySide(_("Probes")), Line()
        self.add = button(_("Add a probe…"), self._add, icon="add")
        self.edit = button(_("Edit…"), self._edit)
        self.remove = button(_("Remove"), self._remove, icon="remove", role="flat")
        actions = row(self.add, self.edit, self.remove, M, (self.summary, 1))
        self._filled = panel(column(actions, self.table))
        self._empty = empty_state(
            "done",
            _("Test the vectors on what you know"),
            _(
                "List words of your trade with the neighbours that you expect, such as “cyl” and "
                "“cylinder”. Each representation then passes or fails each of them."
            ),
            button(_("Add a probe…"), self._add, icon="add"),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self._filled)
        self.setLayout(column(self._stack, margins=(0, M, 0, 0)))
        self.table.doubleClicked.connect(self._edit)

    def refresh(self) -> None:
        saved = self.session.saved
        self._stack.setCurrentWidget(self._filled if saved.probes else self._empty)
        if saved.probes:
            self.session.ask(self, "compare", done=self._present)

    def _present(self, comparison: Comparison) -> None:
        grid, scores = comparison.checklist(), comparison.scores
        self._probes = [v.probe for v in max((own.verdicts for own in scores), key=len)]
        rows: list[list[Cell]] = []
        for at, (name, *cells) in enumerate(grid.rows):
            rows.append([Cell(name, tip=QUESTIONS[self._probes[at].kind].title + "\n" + name)])
            for own, cell in zip(scores, cells, strict=True):
                mark, colour = _MARKS[own.verdicts[at].passed if own.verdicts else None]
                rows[-1].append(Cell(mark + cell, colour=colour, tip=" ".join(own.notes) or cell))
        chosen = min(max(self.table.currentIndex().row(), 0), len(rows) - 1)
        self.table.fill(grid.header, rows, words=grid.words, wide=None)
        self.table.share_width()
        self.table.selectRow(chosen)
        totals = (f"{own.spec.title} {passed(own.verdicts)}" for own in scores if own.verdicts)
        self.summary.set_text(_("Passed: {totals}").format(totals="   ·   ".join(totals)))

    def _chosen(self) -> list[Probe]:
        index = self.table.currentIndex()
        return [self._probes[index.row()]] if index.isValid() else []

    def _add(self) -> None:
        edit_probe(self, self.session, Probe(""))

    def _edit(self) -> None:
        for probe in self._chosen():
            edit_probe(self, self.session, probe)

    def _remove(self) -> None:
        gone, explore = self._chosen(), self.session.desk.project.explore
        self.session.save(
            lambda: explore.set_probes(probe for probe in explore.probes() if probe not in gone),
            _("Removed the probe."),
        )
