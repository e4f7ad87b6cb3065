"""The Categories tab: train a classifier for a set, see its scores, and fill in the blanks."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget

from tlpdesk.corpus.categories import value_of
from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.scheme import Kind
from tlpdesk.gui import files
from tlpdesk.gui.controls import (
    button,
    choice,
    column,
    empty_state,
    labelled,
    literal,
    panel,
    row,
    set_options,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.drawer import Drawer
from tlpdesk.gui.scheme import SchemeDialog
from tlpdesk.gui.tables import Table
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.project.categories import WORDING
from tlpdesk.project.change import Change
from tlpdesk.project.project import Project
from tlpdesk.project.seeding import set_name
from tlpdesk.reports.classification import Classification, Holders, category_grid
from tlpdesk.vectors.spec import Spec

_ENOUGH = 20
# What lies behind each column of the table.
_BEHIND = (
    *[_("Labelled {name}")] * 2,
    _("Predicted {name}, least sure first"),
    _("Wrongly taken for {name}"),
    _("{name}, but missed"),
    _("Mistakes about {name}"),
)


class _Shown(NamedTuple):
    sets: list[str]
    name: str
    holders: dict[str, Holders]
    result: Classification | None
    columns: list[str]
    representations: list[Spec]


def _read(project: Project, name: str | None) -> _Shown:
    categories = project.categories
    sets = list(categories.sets())
    name = name if name in sets else next(iter(sets), "")
    result = categories.result(name)
    holders = categories.holders(name)
    return _Shown(
        sets, name, holders, result, categories.columns(), project.explore.representations()
    )


class CategoriesTab(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._grid = desk, Grid[int]("", ())
        self._wanted: str | None = None
        self._holders: dict[str, Holders] = {}
        self.set, self.representation = choice(_("Set")), choice(_("Learn from"))
        for box in (self.set, self.representation):
            box.setMinimumWidth(190)
        self.train = button(_("Train and fill in"), self._train, icon="train", role="primary")
        self.export = button(_("Export…"), self._export, icon="export")
        self.columns = QMenu(self)
        self.summary, self.table = text(wrap=True), Table(_("Categories"), cells=True)
        self.drawer = Drawer(desk)
        self._seeders = [self._from_column(), self._from_column(role="primary")]
        edit = button(_("Edit…"), self._edit)
        self.corner = panel(row(self.export, self.train))
        actions = row(self._seeders[0], edit, None)
        top = row(labelled(self.set), labelled(self.representation), (column(None, actions), 1))
        main = column(top, self.summary, (self.table, 1), gap=M)
        self._page = panel(row((main, 1), self.drawer, gap=L))
        by_hand = button(_("Add them to the scheme…"), self._edit)
        self._empty = empty_state(
            "tags",
            _("Sort records into categories"),
            _(
                "Such as failure mode or priority. Take them from a partly filled column, or label "
                "a few passages by key. A classifier then fills in the rest."
            ),
            self._seeders[1],
            by_hand,
        )
        for page in (self._page, self._empty):
            self.addWidget(page)
        for deciding in (*self._seeders, edit, by_hand, self.train):
            deciding.setEnabled(desk.standing.decides)
        self.set.activated.connect(lambda: self._choose(self.set.currentData()))
        self.table.opened.connect(self._open)
        desk.changed.connect(self.refresh)

    def _from_column(self, role: str = "") -> QPushButton:
        made = button(_("From a column") + "  ", icon="add", role=role)
        made.setMenu(self.columns)
        return made

    def showEvent(self, event: QShowEvent) -> None:
        self._desk.after_writes(self.refresh)

    def _choose(self, name: str) -> None:
        self._wanted = name
        self.drawer.put_away()
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._desk.read(self, partial(_read, self._desk.project, self._wanted), self._show)

    def _show(self, shown: _Shown) -> None:
        self.setCurrentWidget(self._page if shown.sets else self._empty)
        set_options(self.set, [(own or _("Categories"), own) for own in shown.sets], shown.name)
        offered = [(spec.title, spec) for spec in shown.representations]
        set_options(self.representation, [(WORDING, None), *offered])
        self.columns.clear()
        for name in shown.columns:
            self.columns.addAction(literal(name), partial(self._seed, name))
        if not shown.columns:
            self.columns.addAction(_("The documents have no other columns")).setEnabled(False)
        self.corner.setVisible(bool(shown.sets))
        self._holders = {value_of(name): own for name, own in shown.holders.items()}
        self._grid = category_grid(shown.holders, shown.result)
        self.table.fill(self._grid.header, self._grid.rows)
        words = _("Label some passages on the Annotate screen, then train to fill in the others.")
        if sum(len(own.labelled) for own in shown.holders.values()) >= _ENOUGH:
            words = _("Train, to see how well these can be told apart and to fill in the blanks.")
        if shown.result:
            words = f"{shown.result} " + _("Click a number to see its passages.")
        self.summary.setText(words)

    def _open(self, at: int, across: int) -> None:
        name, ids = self._grid.rows[at][0], self._grid.evidence[at, across]
        sure = self._holders[name].predicted
        self.drawer.present(_BEHIND[across].format(name=name), ids, {}, sure)

    def _edit(self) -> None:
        SchemeDialog(self, self._desk, Kind.CATEGORY).open()

    def _seed(self, name: str) -> None:
        def seeded(change: Change) -> None:
            self._desk.offer_undo(change)
            self._choose(set_name(name))

        self._desk.start("categories", _("Taking categories"), tasks.seed, name, done=seeded)

    def _train(self) -> None:
        def trained(result: Classification) -> None:
            self._desk.say(_("Blanks filled in: {n:,}.").format(n=result.filled))

        chosen = self.set.currentData(), self.representation.currentData()
        self._desk.start("categories", _("Classifying"), tasks.classify, *chosen, done=trained)

    def _export(self) -> None:
        def write(path: Path) -> None:
            task = tasks.export_categories
            desk.start("export categories", _("Exporting"), task, path, name, done=desk.say)

        desk, name = self._desk, self.set.currentData()
        place = desk.project.location
        files.choose_target(self, _("Export"), place.beside("-categories.xlsx"), write)
