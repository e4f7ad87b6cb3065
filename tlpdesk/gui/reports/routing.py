"""The Routing tab: tasks beside the departments' dictionaries, and the corpus's topics."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from tlpdesk.gui.controls import button, column, empty_state, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.reports.routing_dictionaries import Departments
from tlpdesk.gui.reports.routing_tasks import TasksPage
from tlpdesk.gui.reports.routing_topics import TopicsPage
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.project.routing import Routing
from tlpdesk.reports.routing_values import Rules


def _read(routing: Routing) -> tuple[Rules, list[str], list[str]]:
    return routing.rules(), routing.columns(), routing.examples()


class RoutingTab(QWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._is_new = desk, True
        self.tasks, self.topics = TasksPage(desk), TopicsPage(desk)
        self.departments = Departments(desk)
        self.starters = self.departments.starters()
        self._empty = empty_state(
            "team",
            _("Send each task to the right department"),
            _(
                "Each department has a dictionary and a threshold. Learn them from a column that "
                "says who took past tasks, have them proposed from your labels, or type your own."
            ),
            *self.starters,
        )
        self._work = panel(row((self.tasks, 1), self.departments, gap=L))
        self._routing, self._pages = QStackedWidget(), QStackedWidget()
        for page in (QWidget(), self._empty, self._work):
            self._routing.addWidget(page)
        self.views = QButtonGroup(self)
        for at, (title, view) in enumerate(
            ((_("Tasks"), self._routing), (_("Topics"), self.topics))
        ):
            self.views.addButton(chip := button(title, role="chip"), at)
            chip.setCheckable(True)
            chip.setChecked(not at)
            self._pages.addWidget(view)
        self.setLayout(column(row(*self.views.buttons(), None), (self._pages, 1), gap=M))
        self.views.idClicked.connect(self._turn_to)
        self.tasks.chosen.connect(self.departments.select)
        self.topics.adopted.connect(self.departments.add)
        desk.changed.connect(self.refresh)

    def _turn_to(self, at: int) -> None:
        self._pages.setCurrentIndex(at)
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._desk.after_writes(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            self._desk.read(self, partial(_read, self._desk.project.routing), self._present)

    def _present(self, read: tuple[Rules, list[str], list[str]]) -> None:
        rules, columns, examples = read
        for starter in self.starters:
            starter.setEnabled(self._desk.standing.decides)
        self._routing.setCurrentWidget(self._work if rules.departments else self._empty)
        self.departments.present(rules, columns)
        self.tasks.score.setText(str(rules.trial or ""))
        self.tasks.score.setVisible(bool(rules.trial))
        if self._is_new:
            self._is_new = False
            self.tasks.tasks.setPlainText("\n".join(examples))
        self.tasks.route()
