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
from tlpdesk.gui.controls import Dialog, button, literal, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.graph import service
from tlpdesk.gui.graph.canvas import Canvas
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.models.run import Run

_TITLES = {"csv": "CSV", "graphml": "GraphML", "turtle": "Turtle", "neo4j": _("CSV for Neo4j")}


class Exchange:
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        canvas: Canvas,
        where: Callable[[], Filter],
        pattern: Callable[[], Pattern],
        show_extracted: Callable[[], object],
    ) -> None:
        self._parent, self._desk, self._canvas, self._where = parent, desk, canvas, where
        self._pattern, self._show_extracted = pattern, show_extracted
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
        """With the model in use, or else the latest. If none finds relations, or it has read the
        text before, offer to train."""
        desk = self._desk
        run = next(
            (own for own in (desk.chosen, *desk.project.models) if own and own.relates), None
        )
        unfinished = desk.tally and not desk.tally.of(State.DONE)
        if run and (unfinished or run.name not in desk.project.passages.predictors()):
            self._extract_with(run)
        elif unfinished:
            desk.say(_("A model learns from finished passages. Label and link a few first."))
        else:
            self._offer_training(run)

    def _offer_training(self, used: Run | None) -> None:
        dialog, again = Dialog(self._parent, _("Extract facts")), []
        about = _(
            "No model finds relations yet. A CRF can learn from the finished passages now, "
            "and then read the others. What it finds is marked as unconfirmed."
        )
        if used:
            about = _(
                "{run} has read this project before. Use it again for text added since, or train "
                "a new CRF that learns from your latest work. Your verdicts hold either way."
            ).format(run=used.title)
            again = [button(_("Use {run}").format(run=used.title), dialog.reject)]
            again[0].clicked.connect(lambda: self._extract_with(used))
        dialog.lay_out(text(about, wrap=True), confirm=_("Train and extract"), extra=again)
        dialog.setFixedWidth(460)
        dialog.accepted.connect(self._train)
        dialog.open()

    def _train(self) -> None:
        def trained(outcome: tuple[Run, bool]) -> None:
            self._extract_with(outcome[0])

        self._desk.start("train crf", _("Training"), tasks.train_and_use, "crf", None, done=trained)

    def _extract_with(self, run: Run) -> None:
        def done(summary: object) -> None:
            if run.relates:
                words = _("What it found is dashed until you confirm it.")
                self._desk.say(f"{summary} {words}", _("Show it"), self._show_extracted)
            else:
                words = _("It has seen too few relations to find many. Draw more, and try again.")
                self._desk.say(f"{summary} {words}")

        self._desk.start("tag", _("Extracting facts"), tasks.tag_project, run, done=done)
