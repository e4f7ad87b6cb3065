"""Reads each file of a folder, and of the folders in it, in its own format."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as changed

from tlpdesk.corpus.record import Record
from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.inputs import InputFile
from tlpdesk.i18n import _

_NAMES_LISTED = 5


def read_folder(
    folder: InputFile, read: Callable[[InputFile], Iterator[Record]]
) -> Iterator[Record]:
    """A file that cannot be read is left out whole, and named with the reason."""
    with file_errors(folder.path):
        paths = _visible_files(folder.path)
    named = folder.options.format not in (None, "folder")
    options = folder.options if named else replace(folder.options, format=None)
    refused: dict[str, list[str]] = defaultdict(list)
    records: list[Record] = []
    for path in paths:
        file = InputFile(path, options, folder=folder.path)
        try:
            records = list(read(file))
        except UserError as error:
            refused[str(error).removeprefix(str(path)).lstrip(":, ")].append(file.name)
            continue
        folder.notices += file.notices
        yield from (changed(record, source=file.name) for record in records)
    left = [
        _("Files left out: {n:,} ({names}). {reason}").format(
            n=len(names),
            names=", ".join(names[:_NAMES_LISTED] + ["…"] * (len(names) > _NAMES_LISTED)),
            reason=reason,
        )
        for reason, names in refused.items()
    ]
    if not records:
        raise folder.error("\n".join([_("No file in this folder can be read."), *left]))
    folder.notices[:0] = left


def _visible_files(folder: Path) -> list[Path]:
    """Less hidden ones, and the stand-ins that Office keeps beside an open file."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )
