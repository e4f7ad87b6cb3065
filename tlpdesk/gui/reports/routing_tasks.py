"""Routes tasks as they are typed or pasted, or from a file, and shows the words that decided."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.scheme import Label
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.gui import files, theme
from tlpdesk.gui.controls import Line, column, menu_button, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents.reading import ReadingDialog, readable_files
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import PassageView
from tlpdesk.gui.reports import routing_service
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import XS, M, S
from tlpdesk.i18n import _
from tlpdesk.project.routing_files import summary
from tlpdesk.reports.routing_values import Route

_PAUSE_MS, _MOST_TASKS, _BANDS = 250, 2000, 3


def _scene(route: Route) -> Scene:
    """A band of clues for each department that is named, and for the nearest rivals."""
    bands = [
        (own.department, [Span(c.start, c.end, f"+{c.points}", None, c.negated) for c in own.clues])
        for own in route.counts[: max(len(route.departments), _BANDS)]
    ]
    labels = {s.label: Label(s.label, theme.colours().primary) for _name, own in bands for s in own}
    if len(bands) < 2:
        return Scene(route.text, spans=bands[0][1] if bands else (), labels=labels)
    (caption, spans), *rest = bands
    return Scene(route.text, (), spans, (), labels, caption=caption, versions=rest)


def _cells(route: Route) -> list[str | Cell]:
    named = route.counts[: len(route.departments)]
    verdict = Cell(route.verdict, bold=bool(named), colour="" if named else "warning")
    words = Cell("; ".join(map(route.words, named)), colour="muted", tip="\n".join(route.reasons))
    return [route.text, verdict, words]


class TasksPage(QWidget):
    """`chosen` names the strongest department of the task that the user has picked."""

    chosen = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._service = desk, desk.service(routing_service.Served)
        self.routes: list[Route] = []
        self.tasks = QPlainTextEdit(tabChangesFocus=True)
        self.tasks.setAccessibleName(_("Tasks"))
        self.tasks.setPlaceholderText(_("Type or paste task descriptions, one a line"))
        self.tasks.setFixedHeight(76)
        self.table, self.view = Table(_("Where each task goes")), PassageView(16)
        self.view.setFixedHeight(100)
        self.counts, self.entities, self.summary = Line(colour="text"), Line(), Line()
        self.score = text(role="muted", wrap=True)
        ways = {
            _("A file of tasks…"): self._choose_file,
            _("This project's documents…"): lambda: self._route_file(None, None),
        }
        self.files = menu_button(_("Route a file"), "export", ways)
        lines = column(self.counts, self.entities, gap=0, margins=(S, 0, S, XS))
        self._card = panel(column(self.view, lines, gap=0, margins=XS), "card")
        self._card.hide()
        below = row((self.summary, 1), self.files)
        self.setLayout(column(self.tasks, below, (self.table, 1), self._card, self.score, gap=M))
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self.route)
        self.tasks.textChanged.connect(self._timer.start)
        self.table.selectionModel().currentRowChanged.connect(self._explain)
        self.table.opened.connect(self._pick)

    def route(self) -> None:
        self._timer.stop()
        tasks = list(filter(None, map(str.strip, self.tasks.toPlainText().splitlines())))
        if self.isVisible():
            if not self.routes:
                self.summary.set_text(_("Routing…") if tasks else "")
            done = partial(self._present, len(tasks))
            self._service.call(self, "route", tasks[:_MOST_TASKS], done=done, failed=self._refuse)

    def _refuse(self, reason: str) -> None:
        self._present(0, [])
        self.summary.set_text(reason)

    def _present(self, asked: int, routes: list[Route]) -> None:
        old = {route.text for route in self.routes}
        new = (at for at, route in enumerate(routes) if route.text not in old)
        at = next(new, max(0, min(self.table.currentIndex().row(), len(routes) - 1)))
        self.routes = routes
        header = [_("Task"), _("Goes to"), _("Words that decided")]
        self.table.fill(header, list(map(_cells, routes)), words=3, least=160)
        self.table.setColumnWidth(2, min(self.table.columnWidth(2), self.table.width() // 3))
        self.table.setColumnWidth(1, min(self.table.columnWidth(1), self.table.width() // 4))
        others = self.table.columnWidth(1) + self.table.columnWidth(2)
        self.table.setColumnWidth(0, self.table.viewport().width() - others)
        words = summary(routes) if routes else ""
        if asked > len(routes):
            words = _("Only the first {n:,} are shown. Route a file for more.").format(
                n=len(routes)
            )
        self.summary.set_text(words)
        self.table.selectRow(at)
        self._explain()

    def _explain(self) -> None:
        index = self.table.currentIndex()
        self._card.setVisible(index.isValid())
        if not index.isValid():
            return
        route = self.routes[index.row()]
        self.view.set_scene(_scene(route))
        words = _("{department} has {points}, needs {threshold}")
        counts = (
            words.format(department=own.department, points=own.points, threshold=own.threshold)
            for own in route.counts
        )
        self.counts.set_text("   ·   ".join(counts) or route.reasons[0])
        found = ", ".join(dict.fromkeys(route.text[s.start : s.end] for s in route.entities))
        self.entities.set_text(_("Entities and terms: {names}").format(names=found or _("none")))

    def _pick(self, at: int) -> None:
        for count in self.routes[at].counts[:1]:
            self.chosen.emit(count.department)

    def _choose_file(self) -> None:
        def preview(path: Path) -> None:
            dialog = ReadingDialog(self, self._desk, title, _("Route…"), [path], "lines")
            dialog.accepted.connect(lambda: self._route_file(*dialog.files()[0]))
            dialog.open()

        title, folder = _("Route a file"), self._desk.project.location.folder
        files.choose_file(self, title, folder, readable_files(), preview)

    def _route_file(self, path: Path | None, options: ReadOptions | None) -> None:
        def start(out: Path) -> None:
            work = routing_service.route_file
            desk.start("route a file", _("Routing"), work, path, options, out, done=desk.say)

        desk, place = self._desk, self._desk.project.location
        folder, name = (path.parent, path.stem) if path else (place.folder, place.name)
        files.choose_target(self, _("Save the result"), folder / f"{name}-routed.xlsx", start)
