"""How facts come into the graph and leave it: extracting, importing and exporting."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting
from tlpdesk.formats.triples import FORMATS
from tlpdesk.graph.values import Filter, Pattern
from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, literal, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.graph import service
from tlpdesk.gui.graph.canvas import Canvas
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.models.run import Run

_TITLES = {"csv": "CSV", "graphml": "GraphML", "turtle": "Turtle", "neo4j": _("CSV for Neo4j")}


def _relates(run: Run) -> bool:
    """A run on too few passages to be scored gets the benefit of the doubt."""
    return bool(run.relations or (run.relation_ids and not (run.scores or run.segments)))


class Exchange:
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        canvas: Canvas,
        where: Callable[[], Filter],
        pattern: Callable[[], Pattern],
    ) -> None:
        self._parent, self._desk, self._canvas, self._where = parent, desk, canvas, where
        self._pattern = pattern
        self.menu = QMenu(parent)
        self.menu.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        menu, desk = self.menu, self._desk
        menu.clear()
        words = _("Export the facts as {format}…")
        if any(self._pattern()):
            words = _("Export the table's facts as {format}…")
        for name, title in _TITLES.items():
            menu.addAction(words.format(format=title), partial(self.export, name))
        menu.addSeparator()
        for name in ("png", "svg"):
            words = _("Save the picture as {format}…").format(format=name.upper())
            menu.addAction(words, partial(self.save_picture, name))
        if desk.standing.decides:
            menu.addSeparator()
            menu.addAction(_("Train a new CRF, and extract with it"), self._train)
            menu.addAction(_("Import triples from CSV…"), self.import_triples)
            for name in desk.project.graph.triple_files():
                remove = partial(
                    desk.write_undoably, partial(desk.project.graph.remove_triples, name)
                )
                menu.addAction(literal(_("Remove the triples of {name}").format(name=name)), remove)

    def _target(self, suffix: str, then: Callable[[Path], object]) -> None:
        location = self._desk.project.location
        proposed = location.folder / f"{location.name}-graph{suffix}"
        files.choose_target(self._parent, _("Export"), proposed, then)

    def export(self, format: str) -> None:
        def start(path: Path) -> None:
            arguments = path, format, self._where(), self._pattern()
            self._desk.start(
                "triples out", _("Exporting"), service.export, *arguments, done=self._desk.say
            )

        self._target(FORMATS[format], start)

    def save_picture(self, format: str) -> None:
        def save(path: Path) -> None:
            try:
                refuse_overwriting(path, self._desk.project.location.files)
                self._canvas.save(path)
            except UserError as error:
                self._desk.fail(str(error))
            else:
                self._desk.say(_("Wrote {path}.").format(path=path))

        self._target(f".{format}", save)

    def import_triples(self) -> None:
        desk = self._desk

        def start(path: Path) -> None:
            desk.start(
                "triples in", _("Importing"), service.import_triples, path, done=desk.offer_undo
            )

        folder = desk.project.location.folder
        files.choose_file(self._parent, _("Import triples"), folder, "*.csv *.tsv *.txt", start)

    def extract(self) -> None:
        """With the model in use, or else the latest. If none finds relations, offer to train."""
        desk = self._desk
        runs = (run for run in (desk.chosen, *desk.project.models) if run and _relates(run))
        if run := next(runs, None):
            self._extract_with(run)
        elif desk.tally and not desk.tally.of(State.DONE):
            desk.say(_("A model learns from finished passages. Label and link a few first."))
        else:
            dialog = Dialog(self._parent, _("Extract facts"))
            about = _(
                "No model finds relations yet. A CRF can learn from the finished passages now, "
                "and then read the others. What it finds is marked as unconfirmed."
            )
            dialog.lay_out(text(about, wrap=True), confirm=_("Train and extract"))
            dialog.setFixedWidth(460)
            dialog.accepted.connect(self._train)
            dialog.open()

    def _train(self) -> None:
        def trained(outcome: tuple[Run, bool]) -> None:
            self._extract_with(outcome[0])

        self._desk.start("train crf", _("Training"), tasks.train_and_use, "crf", None, done=trained)

    def _extract_with(self, run: Run) -> None:
        def done(summary: object) -> None:
            words = _("What it found is dashed until you confirm it.")
            if not _relates(run):
                words = _("It has seen too few relations to find many. Draw more, and try again.")
            self._desk.say(f"{summary} {words}")

        self._desk.start("tag", _("Extracting facts"), tasks.tag_project, run, done=done)
