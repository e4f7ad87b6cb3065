"""The departments beside the tasks, and the dialogs that change them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from tlpdesk.errors import UserError
from tlpdesk.gui import files
from tlpdesk.gui.controls import (
    Dialog,
    button,
    column,
    field,
    labelled,
    literal,
    menu_button,
    row,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.reports import routing_service
from tlpdesk.gui.reports.failures_dialogs import Ticks
from tlpdesk.gui.tables import Table
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _
from tlpdesk.reports.routing_values import (
    MOST_POINTS,
    Department,
    Rules,
    parse_entries,
    typed_entries,
)

_NEW = Department("")


class DepartmentDialog(Dialog):
    """It stays open, with what was typed, until that is saved. `old` is None for a new one."""

    def __init__(self, parent: QWidget, desk: Desk, old: str | None, shown: Department) -> None:
        super().__init__(parent, _("Department"))
        self._desk, self._old = desk, old
        self.name, self.entries = field(_("Name")), QPlainTextEdit(tabChangesFocus=True)
        self.threshold = QSpinBox(minimum=1, maximum=MOST_POINTS, value=shown.threshold)
        self.threshold.setAccessibleName(_("Threshold"))
        self.entries.setAccessibleName(_("Dictionary"))
        self.name.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.name.setText(shown.name)
        self.entries.setPlainText(typed_entries(shown.entries))
        self.error = text(role="error", wrap=True)
        self.error.hide()
        advice = _(
            "One word or phrase a line. Each counts 1 point, unless you give it more, as in: "
            "crack = 2. A task needs as many points as the threshold."
        )
        top = row((labelled(self.name), 1), labelled(self.threshold), gap=M)
        below = text(advice, "muted", wrap=True), self.error
        self.save = self.lay_out(top, (labelled(self.entries), 1), *below, confirm=_("Save"))
        self.resize(460, 560)
        (self.entries if old else self.name).setFocus()

    def accept(self) -> None:
        try:
            entries = parse_entries(self.entries.toPlainText())
        except UserError as error:
            self._refuse(str(error))
            return
        new = Department(" ".join(self.name.text().split()), self.threshold.value(), entries)
        self.setEnabled(False)
        work = partial(self._desk.project.routing.edit, self._old, new)
        self._desk.write(work, lambda _change: self._saved(), self._refuse)

    def reject(self) -> None:
        if self.isEnabled():
            super().reject()

    def _saved(self) -> None:
        super().accept()

    def _refuse(self, reason: str) -> None:
        self.setEnabled(True)
        self.error.setText(reason)
        self.error.show()


def _ask_labels(parent: QWidget, desk: Desk, then: Callable[[list[str]], object]) -> None:
    dialog, names = Dialog(parent, _("Propose dictionaries")), list(desk.labels)
    listed = Ticks(_("Labels"), names, names)
    about = _(
        "Tick the labels that stand for a department. Each gets a dictionary of its entities and "
        "their words, which you can then edit. They replace the present departments."
    )
    dialog.lay_out(text(about, wrap=True), listed, confirm=_("Propose"))
    dialog.setFixedWidth(460)
    dialog.accepted.connect(lambda: then([names[at] for at in listed.ticked()]))
    dialog.open()


class Departments(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(330)
        self._desk, self._routing, self.rules = desk, desk.project.routing, Rules()
        self.table, self.entries = Table(_("Departments")), Table(_("Dictionary"))
        for table in (self.table, self.entries):
            table.setProperty("role", "bare")
            table.verticalHeader().setDefaultSectionSize(28)
        self.several = QCheckBox(_("Name all that reach their threshold"))
        self.several.setToolTip(_("Otherwise only the one that is furthest past it is named"))
        self.edit = button(_("Edit…"), self._edit)
        self.remove = button("", self._remove, icon="remove", tip=_("Remove this department"))
        add = button("", self._add_new, icon="add", tip=_("Add a department"))
        self.sources, self.columns = QMenu(self), QMenu(_("Learn from a column"), self)
        self.sources.addMenu(self.columns)
        self._proposing = self.sources.addAction(_("Propose from the labels…"), self.propose)
        importing = self.sources.addAction(_("Import…"), self._import)
        self.sources.addAction(_("Export…"), self._export)
        more = button(_("Dictionaries") + "  ")
        more.setMenu(self.sources)
        actions = row(self.edit, add, self.remove, None, more)
        self.setLayout(column(self.table, actions, self.several, (self.entries, 1), margins=M))
        self._deciding = self.edit, add, self.remove, self.several, self.columns, importing
        self.table.selectionModel().currentRowChanged.connect(self._show_entries)
        self.table.doubleClicked.connect(self.edit.click)
        self.entries.doubleClicked.connect(self.edit.click)
        self.several.clicked.connect(lambda on: desk.write(partial(self._routing.set_several, on)))

    def starters(self) -> list[QPushButton]:
        """The ways to a first department."""
        learn = button(_("Learn from a column") + "  ", role="primary")
        learn.setMenu(self.columns)
        ways = {_("Type a dictionary…"): self._add_new, _("Import a table…"): self._import}
        own = menu_button(_("Your own"), "", ways)
        return [learn, button(_("Propose from labels…"), self.propose), own]

    def present(self, rules: Rules, columns: list[str]) -> None:
        decides = self._desk.standing.decides
        for control in self._deciding:
            control.setEnabled(decides)
        self._proposing.setEnabled(decides)
        self.columns.clear()
        for name in columns:
            self.columns.addAction(literal(name), partial(self._learn, name))
        if not columns:
            self.columns.addAction(_("The documents have no other columns")).setEnabled(False)
        self.several.setChecked(rules.several)
        if rules.departments != self.rules.departments:
            added = len(rules.departments) == len(self.rules.departments) + 1
            at = len(rules.departments) if added else self.table.currentIndex().row()
            self.rules = rules
            rows = [[d.name, f"{len(d.entries):,}", str(d.threshold)] for d in rules.departments]
            self.table.fill([_("Department"), _("Entries"), _("Threshold")], rows, least=90)
            self.table.fit_rows(6)
            self.table.selectRow(max(0, min(at, len(rows) - 1)))
            self._show_entries()

    def select(self, name: str) -> None:
        for at, own in enumerate(self.rules.departments):
            if own.name == name:
                self.table.selectRow(at)

    def _current(self) -> Department:
        index = self.table.currentIndex()
        return self.rules.departments[index.row()] if index.isValid() else _NEW

    def _show_entries(self) -> None:
        rows = [[entry, str(points)] for entry, points in self._current().entries.items()]
        self.entries.fill([_("Entry"), _("Points")], rows, least=90)

    def _add_new(self) -> None:
        self.add(_NEW)

    def add(self, shown: Department) -> None:
        DepartmentDialog(self.window(), self._desk, None, shown).open()

    def _edit(self) -> None:
        DepartmentDialog(self.window(), self._desk, self._current().name, self._current()).open()

    def _remove(self) -> None:
        self._desk.write_undoably(partial(self._routing.edit, self._current().name, None))

    def _learn(self, name: str) -> None:
        desk, title = self._desk, _("Learning the dictionaries")
        desk.start("routing", title, routing_service.learn, name, done=desk.offer_undo)

    def propose(self) -> None:
        def start(labels: list[str]) -> None:
            title = _("Proposing dictionaries")
            desk.start("routing", title, routing_service.propose, labels, done=desk.offer_undo)

        desk = self._desk
        if desk.labels:
            _ask_labels(self.window(), desk, start)
        else:
            desk.say(_("Label some passages or terms first."))

    def _import(self) -> None:
        def take(path: Path) -> None:
            self._desk.write_undoably(partial(self._routing.import_rules, path))

        kinds = _("Tables") + " (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"
        files.choose_file(self, _("Import"), self._desk.project.location.folder, kinds, take)

    def _export(self) -> None:
        def write(path: Path) -> None:
            said = _("Saved {name}.").format(name=path.name)
            desk.read(path, partial(self._routing.export_rules, path), lambda _none: desk.say(said))

        desk, place = self._desk, self._desk.project.location
        files.choose_target(
            self, _("Export"), place.folder / f"{place.name}-dictionaries.xlsx", write
        )
