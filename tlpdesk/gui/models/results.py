"""The tabs under the list of runs: one run's scores from every side, and the split."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from tlpdesk.corpus.grid import Grid
from tlpdesk.gui.controls import Item, Line, choice, column, panel, row, set_options, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.grids import GridTable
from tlpdesk.gui.models.plots import Curves
from tlpdesk.gui.theme import XL, M, S
from tlpdesk.i18n import _, pgettext
from tlpdesk.models import grids
from tlpdesk.models.advice import run_notice
from tlpdesk.models.run import Details, Outcome, Run

NO_DETAILS = Details([], [], frozenset())


class Results(QTabWidget):
    """A tab's tables are worked out off the window's thread, when it is shown."""

    asked = Signal(str, object, str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._run: Run | None = None
        self._runs: Sequence[Run] = ()
        self._details = NO_DETAILS
        self.labels, self.breakdown = GridTable(_("Scores by label")), GridTable(_("Breakdown"))
        self.confusion = GridTable(_("Confusion"), matrix=True)
        self.robustness, self.checks = (
            GridTable(_("Harmless changes")),
            GridTable(_("Pinned checks")),
        )
        self.confusions, self.settings = GridTable(_("Most confused")), GridTable(_("Settings"))
        self.split, self.curves = GridTable(pgettext("of the corpus", "Split")), Curves(desk)
        self.relations = GridTable(_("Relations"))
        ways = ((title, given) for given, title in grids.RELATION_TITLES.items())
        self.given_spans = choice(_("How relations are scored"), ways)
        self.given_spans.setMinimumWidth(260)
        self.column = choice(_("Break down by"))
        self.column.setMinimumWidth(220)
        self._about = Line()
        self.notice = Line(colour="warning")
        pinning = _(
            "Pin a passage with Ctrl+P, and new models are checked on it without learning it."
        )
        self._add(_("By label"), self._about, self.labels)
        strict = Line(_("Type, direction and both spans must match. Click a row for its passages."))
        self._relating = self._add(
            _("Relations"), row(self.given_spans, (strict, 1), gap=M), self.relations
        )
        self._add(
            _("Confusion"),
            Line(_("Tokens by tag. Click a cell to see its passages.")),
            row((self.confusions, 2), (self.confusion, 5), gap=M),
        )
        self._add(
            _("Breakdown"),
            row(text(_("Break down by"), "muted"), self.column, None),
            self.breakdown,
        )
        self._add(
            _("Checks"),
            row(
                (
                    column(
                        Line(_("Predictions that survive a harmless change of the text.")),
                        self.robustness,
                    ),
                    1,
                ),
                (column(Line(pinning), self.checks), 1),
                gap=XL,
            ),
        )
        self.addTab(self.curves, _("Curves"))
        stable = _(
            "8:1:1, balanced by label. Equal texts stay together, and a passage never changes "
            "sides."
        )
        self._add(_("Settings"), self.settings)
        self._add(pgettext("of the corpus", "Split"), Line(stable), self.split)
        tables = (self.labels, self.confusion, self.confusions, self.breakdown, self.checks)
        for table in (*tables, self.relations):
            table.asked.connect(self.asked)
        self.currentChanged.connect(self._fill)
        for box in (self.column, self.given_spans):
            box.currentIndexChanged.connect(self._fill)

    def _add(self, title: str, *items: Item) -> int:
        return self.addTab(panel(column(*items, margins=(0, S, 0, 0))), title)

    def present(self, run: Run | None, runs: Sequence[Run], details: Details) -> None:
        self._run, self._runs, self._details = run, runs, details
        columns = ((name, name) for name in grids.meta_columns(details))
        set_options(self.column, [(_("Seen and unseen spans"), ""), *columns])
        if run is None:
            about = _("Train a model to see its scores.")
        elif not run.scores:
            about = _("{run} learnt from so few passages that none could be spared to score it.")
        elif run.refitted:
            about = _("{run} on the test side. It was then trained again on every passage.")
        else:
            about = _("{run} on the test side. Click a row to see its passages.")
        for about_spans in range(self._relating + 1, self._relating + 4):
            self.setTabEnabled(about_spans, not (run and run.segments))
        self.setTabVisible(self._relating, bool(run and run.relations))
        self.notice.set_text(run_notice(run) if run else "")
        self.notice.setVisible(bool(self.notice.text))
        self._about.set_text(about.format(run=run and run.title))
        self._fill()

    def _fill(self) -> None:
        run, runs, details = self._run, self._runs, self._details
        project = self._desk.project
        by = self.column.currentData() or None
        given = bool(self.given_spans.currentData())
        makers: dict[GridTable, Callable[[Run], Grid[Outcome]]] = {
            self.labels: lambda run: grids.labels_grid(run, details, grids.rivals(run, runs)),
            self.relations: lambda run: grids.relations_grid(
                run, details, grids.rivals(run, runs), given_spans=given
            ),
            self.confusion: lambda _run: grids.confusion_grid(details),
            self.breakdown: lambda _run: grids.breakdown_grid(details, by),
            self.robustness: grids.robustness_grid,
            self.confusions: lambda _run: grids.confusions_grid(details),
            self.settings: lambda _run: grids.settings_grid(runs),
            self.checks: lambda _run: grids.checks_grid(
                details,
                {p.id: p.text for p in project.passages.get(sorted(project.models.pinned()))},
            ),
        }
        for table, make in makers.items():
            if run is None:
                table.present(Grid("", ()))
            elif self.currentWidget().isAncestorOf(table):
                self._desk.read(table, partial(make, run), table.present)
