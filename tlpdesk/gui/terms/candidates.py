"""The Candidates tab: accept, label or dismiss each mined phrase, with its occurrences in view."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QTableView, QWidget

from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import button, column, empty_state, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.labels import LabelList
from tlpdesk.gui.passage.picker import LabelPicker
from tlpdesk.gui.terms.queue import Queue, keyed
from tlpdesk.gui.theme import XS, L
from tlpdesk.i18n import _
from tlpdesk.terms.proposals import Candidate


class CandidatesTab(Queue[Candidate]):
    def __init__(self, desk: Desk, service: Service, importing: QWidget) -> None:
        super().__init__(desk, service, "candidates", _("Candidate"))
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.accept = button(keyed(_("Accept"), "accept"), self._accept, role="primary")
        self.dismiss = button(keyed(_("Dismiss"), "dismiss"), self._dismiss)
        self.dismissed = QCheckBox(_("Show the dismissed instead"))
        self.dismissed.toggled.connect(self._switch)
        self.labels = LabelList()
        self.labels.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.labels.itemClicked.connect(lambda item: self._accept(item.text()))
        find = button(keyed(_("Find"), "label"), self._pick, role="link")
        title = row(6, text(_("Accept as"), "section"), None, find, gap=0)
        self._side = panel(column(title, (self.labels, 1), gap=XS))
        self._side.setFixedWidth(176)
        self._lay_out(
            column(
                row((self.title, 1), self.dismiss, self.accept),
                (row((self.occurrences, 1), self._side, gap=L), 1),
            ),
            empty_state(
                "terms",
                _("Nothing to look at here"),
                _(
                    "A candidate is a phrase that recurs in different passages. Import more text "
                    "to get more, or type your own terms into the Dictionary."
                ),
                importing,
            ),
            self.dismissed,
        )
        keys = {"accept": self.accept, "dismiss": self.dismiss, "label": find}
        self._bind({f"terms_{name}": own.click for name, own in keys.items()})
        for editing in (self.accept, self.dismiss) if desk.standing.read_only else ():
            editing.hide()

    def refresh(self) -> None:
        self.labels.fill(sorted(self._desk.labels.values(), key=lambda label: not label.key))
        self.labels.setCurrentRow(-1)
        self._side.setVisible(bool(self._desk.labels) and not self._desk.standing.read_only)
        super().refresh()

    def _switch(self, dismissed: bool) -> None:
        self._method, self._all = "dismissed" if dismissed else "candidates", None
        self._left.clear()
        self.dismiss.setEnabled(not dismissed)
        self._fill()
        self.refresh()

    def _show_current(self) -> None:
        texts = [self.current.text] if self.current else []
        self.title.set_text("".join(texts))
        self.occurrences.follow(*texts)

    def _press(self, key: str) -> None:
        if label := next((each for each in self._desk.labels.values() if each.key == key), None):
            self._accept(label.name)

    def _pick(self) -> None:
        picker = LabelPicker(self, self._desk, self._accept)
        picker.pop_up(self.title.mapToGlobal(self.title.rect().bottomLeft()))

    def _accept(self, label: str | None = None) -> None:
        chosen, mining = self.chosen(), self._desk.project.mining
        self._settle(chosen, partial(mining.accept, *(each.text for each in chosen), label=label))

    def _dismiss(self) -> None:
        chosen, mining = self.chosen(), self._desk.project.mining
        self._settle(chosen, partial(mining.dismiss, *(each.text for each in chosen)))
