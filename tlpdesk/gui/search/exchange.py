"""The Search screen's files: hits go out, and judged queries come in."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tlpdesk.corpus.grid import Grid
from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.grids import GridTable
from tlpdesk.gui.search import service
from tlpdesk.i18n import _
from tlpdesk.search.request import Hits


def export_hits(owner: QWidget, desk: Desk, hits: Hits) -> None:
    def write(path: Path) -> None:
        desk.start("export hits", _("Exporting"), service.export_hits, hits, path, done=desk.say)

    files.choose_target(owner, _("Export hits"), desk.project.location.beside("-hits.csv"), write)


def measure_methods(owner: QWidget, desk: Desk, threshold: float) -> None:
    def start(queries: Path, judgements: Path) -> None:
        asked, done = (queries, judgements, threshold), partial(_report, owner)
        desk.start("measure search", _("Measuring"), service.measure, *asked, done=done)

    def choose_judgements(queries: Path) -> None:
        title = _("Choose the relevance judgements (TREC qrels)")
        files.choose_file(owner, title, queries.parent, "", partial(start, queries))

    title = _("Choose the queries (TREC topics, JSONL, CSV, or one a line)")
    files.choose_file(owner, title, desk.project.location.folder, "", choose_judgements)


def _report(owner: QWidget, grid: Grid[None]) -> None:
    dialog, table = Dialog(owner, grid.title), GridTable(grid.title)
    table.present(grid)
    table.fit_rows(len(grid.rows))
    about = _(
        "Higher is better. MAP rewards relevant documents at the very top. PRES rewards finding "
        "them all, and early, within the first 100."
    )
    dialog.lay_out(text(grid.title, "title"), text(about, "muted", wrap=True), table)
    dialog.setFixedWidth(640)
    dialog.open()
