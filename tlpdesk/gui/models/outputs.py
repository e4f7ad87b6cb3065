"""What leaves the Models screen as files: reports, the split, a model, and tagged text."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tlpdesk.formats.atomic import unused_path
from tlpdesk.formats.writers import Unit
from tlpdesk.gui import files
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents.reading import ReadingDialog, readable_files
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.models.run import Run
from tlpdesk.project.models import MODEL_SUFFIX
from tlpdesk.project.source import Source


class Outputs:
    def __init__(
        self, owner: QWidget, desk: Desk, pictures: Callable[[], dict[str, bytes]]
    ) -> None:
        self._owner, self._desk, self._pictures = owner, desk, pictures
        self._home = desk.project.location

    def _write(self, function: Callable[..., str], target: Path, *arguments: object) -> None:
        desk = self._desk
        desk.start(f"export {target}", _("Exporting"), function, target, *arguments, done=desk.say)

    def _to_file(self, title: str, ending: str, then: Callable[[Path], object]) -> None:
        files.choose_target(self._owner, title, self._home.beside(ending), then)

    def _to_folder(self, ending: str, then: Callable[[Path], object]) -> None:
        def chosen(parent: Path) -> None:
            then(unused_path(parent / self._home.beside(ending).name))

        files.choose_folder(
            self._owner, _("Where to make the new folder"), self._home.folder, chosen
        )

    def report(self) -> None:
        def write(path: Path) -> None:
            self._write(tasks.write_report, path, self._pictures(), True)

        self._to_file(_("Export the report"), "-models.html", write)

    def tables(self) -> None:
        self._to_folder(
            "-models", lambda path: self._write(tasks.write_report, path, self._pictures(), False)
        )

    def split(self) -> None:
        self._to_folder("-split", lambda path: self._write(tasks.export_split, path))

    def predictions(self, run: Run) -> None:
        if run.name not in self._desk.project.passages.predictors():
            self._desk.say(_("Press “Tag the project” first."))
            return
        self._to_file(
            _("Export the predictions"),
            f"-{run.kind}.jsonl",
            lambda path: self._write(tasks.export, path, "jsonl", run.name, Unit.WORD),
        )

    def model(self, run: Run) -> None:
        ending = f"-{run.kind}{MODEL_SUFFIX}"
        self._to_file(
            _("Save the model"), ending, lambda path: self._write(tasks.save_model, path, run)
        )

    def read_file(
        self, title: str, confirm: str, then: Callable[[Source], object], format: str | None = None
    ) -> None:
        """Choose a file from outside the project, and check how it is read."""

        def chosen(path: Path) -> None:
            dialog = ReadingDialog(self._owner, self._desk, title, confirm, [path], format)
            dialog.accepted.connect(lambda: then(Source(*dialog.files()[0])))
            dialog.open()

        files.choose_file(self._owner, title, self._home.folder, readable_files(), chosen)

    def tag_file(self, run: Run) -> None:
        desk = self._desk

        def read(source: Source) -> None:
            def tag(out: Path) -> None:
                desk.start(
                    f"tag {out}", _("Tagging"), tasks.tag_outside, run, source, out, done=desk.say
                )

            proposed = source.path.with_name(f"{source.path.stem}-tagged.jsonl")
            files.choose_target(self._owner, _("Save the tagged text"), proposed, tag)

        self.read_file(_("Tag a file with {run}").format(run=run.title), _("Tag…"), read)
