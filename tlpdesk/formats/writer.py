"""A format that can be written: one row of the table of writers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from tlpdesk.corpus.record import Record
from tlpdesk.corpus.scheme import Label
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import is_stream, replace_files, replacing, unused_path
from tlpdesk.formats.tools.losses import Losses
from tlpdesk.i18n import _, ngettext
from tlpdesk.text.words import Cutter


class Unit(StrEnum):
    WORD = "word"
    CHARACTER = "character"


@dataclass(frozen=True)
class WriteOptions:
    """`cut` gives the words of a passage whose words nobody has corrected. `side` gives the side
    of the split that a finished passage's text is on, for a format that carries the split."""

    cut: Cutter
    by: Unit = Unit.WORD
    relations: bool = False
    scheme: Sequence[Label] = ()
    every_layer: bool = False
    side: Callable[[str], str] | None = None


@dataclass
class Written:
    documents: int = 0
    passages: int = 0
    notices: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        summary = ngettext("Exported {n:,} passage.", "Exported {n:,} passages.", self.passages)
        return "\n".join([summary.format(n=self.passages), *self.notices])


@dataclass
class Export:
    """An export under way. A writer leaves in `config` the tool's set-up, for a file of its own."""

    options: WriteOptions
    written: Written = field(default_factory=Written)
    lost: Losses = field(default_factory=Losses)
    config: bytes = b""

    def count(self, passages: int) -> None:
        self.written.documents += bool(passages)
        self.written.passages += passages

    def summary(self) -> Written:
        self.written.notices[:0] = self.lost.notices()
        return self.written


Files = Iterator[tuple[str, bytes]]


@dataclass(frozen=True)
class Writer:
    """`stream` writes one file, and `files` gives the names and contents of a folder or a zip.
    A format that has both writes one file if the target has one of its `suffixes`, or is a pipe.

    `layers` says that one file can hold every layer, and `tags` that it is a tag for each token.
    """

    name: str
    title: str
    about: str
    suffixes: tuple[str, ...] = ()
    stream: Callable[[Iterable[Record], BinaryIO, Export], None] | None = None
    files: Callable[[Iterable[Record], Export], Files] | None = None
    layers: bool = False
    tags: bool = False
    split: bool = False

    def write(self, records: Iterable[Record], out: BinaryIO, options: WriteOptions) -> Written:
        export = Export(options)
        self._write(records, out, export, zipped=not self.stream)
        return export.summary()

    def save(self, records: Iterable[Record], target: Path, options: WriteOptions) -> Written:
        export, suffix = Export(options), target.suffix.lower()
        is_one = self.stream and (not self.files or suffix in self.suffixes or is_stream(target))
        if options.every_layer and self.tags:
            raise UserError(_("Tags hold one layer at a time. Choose one, or export JSONL."))
        if options.every_layer and is_one and not self.layers:
            raise UserError(
                _(
                    "One {format} file holds one layer. Choose a layer, or name a .zip or a folder."
                ).format(format=self.title)
            )
        if self.files and not (is_one or suffix == ".zip" or is_stream(target)):
            replace_files(target, self.files(records, export))
            return export.summary()
        with replacing(target) as out:
            self._write(records, out, export, zipped=not is_one)
            out.flush()
            if export.config and not is_stream(target):
                path = target.with_name(f"{target.stem}.labelling.xml")
                if not (path.is_file() and path.read_bytes() == export.config):
                    path = unused_path(path)  # The user may have adapted the one that is there.
                with replacing(path) as beside:
                    beside.write(export.config)
                notice = _("Paste {name} into the project's labelling set-up, then import.")
                export.written.notices.append(notice.format(name=path.name))
        return export.summary()

    def _write(
        self, records: Iterable[Record], out: BinaryIO, export: Export, *, zipped: bool
    ) -> None:
        if zipped and self.files:
            with ZipFile(out, "w", ZIP_DEFLATED) as archive:
                for name, content in self.files(records, export):
                    archive.writestr(name, content)
        elif self.stream:
            self.stream(records, out, export)
