"""The Team screen: people and their progress, packs, and how well they agree."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.people import Role
from tlpdesk.gui.commands import Handlers, command_button
from tlpdesk.gui.controls import Item, Line, button, column, menu_button, retitle, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.grids import GridTable
from tlpdesk.gui.team import packs
from tlpdesk.gui.team.dialogs import PersonDialog, ServerDialog, ShareDialog
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.gui.threads import Task
from tlpdesk.i18n import _
from tlpdesk.project.team import Workload, progress_grid

_PEOPLE_IN_SIGHT = 5


class TeamScreen(QWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._team = desk, desk.project.team
        self.loads: list[Workload] = []
        self._measuring = self._stale = False
        self.people, self._summary = GridTable(_("People")), Line()
        self.agreement, self.advice = QTabWidget(), text(role="muted", wrap=True)
        self.merge = command_button(shared, "merge", _("Merge packs…"), icon="import", role="")
        self.share = command_button(shared, "share", _("Share out…"), icon="team", role="primary")
        header, *parts = self._for_decider() if desk.standing.decides else self._for_annotator()
        title = row(text(_("Team"), "title"), L, (self._summary, 1), header)
        self.setLayout(column(title, self.people, *parts, gap=M, margins=(XL, L, XL, L)))
        self.setFocusProxy(self.people)
        desk.changed.connect(self.refresh)

    def _for_decider(self) -> list[Item]:
        desk = self._desk
        self.add = button(_("Add a person…"), lambda: PersonDialog(self, desk).open(), icon="add")
        self.pack = button(
            _("Pack their share…"),
            lambda: packs.write_pack(self, desk, self._chosen().person.name),
            icon="export",
        )
        self.pack_all = button(
            _("Pack everyone's…"),
            lambda: packs.write_packs(
                self, desk, [load.person.name for load in self.loads if load.assigned]
            ),
        )
        self.reassign = button(
            _("Reassign what is left…"),
            lambda: ShareDialog(self, desk, self._chosen().left, self._chosen().person).open(),
        )
        self._edit = button(
            _("Edit…"), lambda: PersonDialog(self, desk, self._chosen().person).open()
        )
        copies: Handlers = {
            _("A read-only copy, for someone who only looks…"): partial(
                packs.write_pack, self, desk, None
            ),
            _("The whole project, to a file…"): partial(packs.copy_to_file, self, desk),
            _("The whole project, to a server…"): lambda: ServerDialog(
                self, _("Copy to an empty database"), _("Copy"), partial(packs.copy_to, desk)
            ).open(),
        }
        self.people.selectionModel().currentRowChanged.connect(self._enable)
        return [
            row(menu_button(_("Copy"), "export", copies), self.merge, self.add, self.share),
            row(self.pack, self.pack_all, self.reassign, self._edit, None),
            self.advice,
            (self.agreement, 1),
        ]

    def _for_annotator(self) -> list[Item]:
        if not self._desk.standing.is_pack:
            self.advice.setText(
                _("Your work is saved straight into the team's project. There is nothing to send.")
            )
            return [row(), self.advice, None]
        self.advice.setText(
            _(
                "This is your own copy. Whenever you like, save a copy and send it to your "
                "decision-maker. When they send you a newer pack, merge it here: it brings new "
                "work and their rulings, and keeps your edits."
            )
        )
        retitle(self.merge, _("Merge a newer pack…"))
        self.send = button(
            _("Save a copy to send…"),
            partial(packs.copy_to_file, self, self._desk),
            icon="export",
            role="primary",
        )
        return [row(self.merge, self.send), self.advice, None]

    def _chosen(self) -> Workload:
        return self.loads[self.people.currentIndex().row()]

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        decides, team = self._desk.standing.decides, self._team
        self._desk.read(
            self,
            lambda: (team.progress(), len(team.unassigned()) if decides else 0),
            self._show_people,
        )
        if decides:
            self._measure()

    def _show_people(self, found: tuple[list[Workload], int]) -> None:
        loads, unassigned = found
        if loads != self.loads:
            added = [
                at
                for at, load in enumerate(loads)
                if load.person not in [old.person for old in self.loads]
            ]
            place, self.loads = added[0] if added else self.people.currentIndex().row(), loads
            self.people.present(progress_grid(loads))
            self.people.fit_rows(_PEOPLE_IN_SIGHT)
            self.people.selectRow(min(place, len(loads) - 1))
        if self._desk.standing.decides:
            self._summary.set_text(_("Passages still to share out: {n:,}").format(n=unassigned))
            self._enable()

    def _enable(self) -> None:
        load = self._chosen() if self.people.currentIndex().isValid() else None
        self.pack.setEnabled(
            bool(
                load
                and load.person.role is Role.ANNOTATOR
                and (self._desk.standing.shared_out or load.finished)
            )
        )
        self.reassign.setEnabled(bool(load and load.left))
        self.pack_all.setEnabled(any(each.assigned for each in self.loads))
        self._edit.setEnabled(load is not None)

    def _measure(self) -> None:
        """One measurement at a time, or a busy team would supersede each before it ended."""
        review = self._desk.project.review

        def measure() -> list[Grid[int]]:
            result = review.agreement()
            return [grid for grid in result.grids() if grid.rows] if result.passages else []

        def failed(reason: str) -> None:
            self._measuring = False
            self._desk.fail(reason)

        self._stale = self._measuring
        if not self._measuring:
            self._measuring = True
            self._desk.reader.submit("agreement", Task(measure, self._show_agreement, failed))

    def _next_step(self) -> str:
        if self._desk.project.location.is_server:
            return ""
        return _("Next, give each their pack, and merge the packs when they come back.") + "\n"

    def _show_agreement(self, grids: list[Grid[int]]) -> None:
        tabs, self._measuring = self.agreement, False
        while tabs.count() > len(grids):
            page = tabs.widget(tabs.count() - 1)
            tabs.removeTab(tabs.count() - 1)
            if page:
                page.deleteLater()
        for index, grid in enumerate(grids):
            if not isinstance(table := tabs.widget(index), GridTable):
                table = GridTable(grid.title)
                table.asked.connect(lambda title, ids, _name: self._desk.review.emit(title, ids))
                tabs.addTab(table, "")
            tabs.setTabText(index, grid.title)
            if table.grid != grid:
                table.present(grid)
        self.advice.setText(
            _(
                "Agreement, on the passages that both of a pair have finished. Click a row to see "
                "where they differ. A dash means undefined."
            )
            if grids
            else self._next_step()
            + _(
                "Agreement shows here once two people have finished the same passage, and it has "
                "been merged."
            )
            if self._desk.standing.shared_out
            else _(
                "Add people and share out the passages. Then give each their pack, or copy the "
                "project to a server. Agreement shows here once two have finished the same "
                "passage."
            )
        )
        if self._stale:
            self._measure()
