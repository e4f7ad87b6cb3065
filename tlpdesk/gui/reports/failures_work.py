"""The long work that the What fails tab starts: importing, tagging and exporting."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.gui import files
from tlpdesk.gui.background import Service
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents.importing import ImportDialog
from tlpdesk.gui.documents.reading import readable_files
from tlpdesk.gui.reports import failures_service as service
from tlpdesk.i18n import _
from tlpdesk.reports.values import Setup

TAGGING = "tag what is new"


class _NewerDialog(ImportDialog):
    def read_as(self, options: list[ReadOptions]) -> None:
        for index, own in enumerate(options):
            self._read(index, own)
        self.open()


def tag(desk: Desk, *, train: bool) -> None:
    title = _("Training and tagging") if train else _("Tagging")
    desk.start(TAGGING, title, service.tag, train, done=desk.say)


def import_newer(parent: QWidget, desk: Desk, served: Service) -> None:
    """The report follows by itself, as it does any change."""

    def imported() -> None:
        # It ends in silence, so that the import's own summary and its Undo stay in sight.
        if desk.chosen:
            desk.start(TAGGING, _("Tagging"), service.tag, False, done=lambda _words: None)

    def chosen(paths: list[Path]) -> None:
        def ask(options: list[ReadOptions]) -> None:
            _NewerDialog(parent, desk, paths, imported).read_as(options)

        served.call("newer", "all_as_before", paths, done=ask)

    folder = desk.project.location.folder
    files.choose_files(parent, _("Add a newer export"), folder, readable_files(), chosen)


def export(parent: QWidget, desk: Desk, setup: Setup, suffix: str, *, rows: bool) -> None:
    def chosen(path: Path) -> None:
        start = partial(desk.start, f"export {path}", _("Exporting"), service.export)
        start(path, setup, rows, done=desk.say)

    proposed = desk.project.location.beside(("-rows" if rows else "-failures") + suffix)
    title = _("Export the rows") if rows else _("Export the report")
    files.choose_target(parent, title, proposed, chosen)
