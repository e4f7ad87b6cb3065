"""Shows what the corpus is about, as topics that lead to their passages."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox, QWidget

from tlpdesk.gui.controls import button, column, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.drawer import Drawer
from tlpdesk.gui.reports import routing_service
from tlpdesk.gui.tables import Table
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.reports.routing_values import Department
from tlpdesk.reports.topics import MOST_TOPICS, USUAL_TOPICS, Topic, Topics


class TopicsPage(QWidget):
    """`adopted` carries a topic as the start of a department."""

    adopted = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._topics = desk, tuple[Topic, ...]()
        self.count = QSpinBox(minimum=2, maximum=MOST_TOPICS, value=USUAL_TOPICS)
        self.count.setAccessibleName(_("Number of topics"))
        self.summary, self.table = text(role="muted", wrap=True), Table(_("Topics"))
        self.drawer = Drawer(desk)
        self.adopt = button(_("Make it a department…"), self._adopt, icon="add")
        self.adopt.setEnabled(False)
        find = button(_("Find topics"), self._find, role="primary")
        top = row(text(_("Number of topics")), self.count, find, None, self.adopt)
        main = column(top, (self.table, 1), self.summary, gap=M)
        self.setLayout(row((main, 1), self.drawer, gap=L))
        self.table.opened.connect(self._open)

    def showEvent(self, event: QShowEvent) -> None:
        if not (self._topics or event.spontaneous()):
            self._find()

    def _find(self) -> None:
        work, count = routing_service.topics, self.count.value()
        self._desk.start("topics", _("Finding topics"), work, count, done=self._present)

    def _present(self, found: Topics) -> None:
        self._topics = found.topics
        rows = [[" · ".join(own.entries), f"{len(own.passages):,}"] for own in found.topics]
        self.table.fill([_("Topic"), _("Passages")], rows, least=200)
        self.summary.setText(f"{found} " + _("Click one to see its passages."))
        self.adopt.setEnabled(False)
        self.drawer.put_away()

    def _open(self, at: int) -> None:
        topic = self._topics[at]
        self.adopt.setEnabled(self._desk.standing.decides)
        self.drawer.present(" · ".join(topic.entries[:3]), topic.passages, {})

    def _adopt(self) -> None:
        entries = self._topics[self.table.currentIndex().row()].entries
        self.adopted.emit(Department(entries[0], 2, dict.fromkeys(entries, 1)))
