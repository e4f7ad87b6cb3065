"""Reads each file of a folder, and of the folders in it, in its own format."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from msgspec.structs import replace as changed

from tlpdesk.corpus.record import Record
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools.bundles import listing
from tlpdesk.i18n import _

_NAMES_LISTED = 5


def read_folder(
    folder: InputFile, read: Callable[[InputFile], Iterator[Record]]
) -> Iterator[Record]:
    """A file that cannot be read is left out whole, and named with the reason."""
    paths = [folder.path / name for name in listing(folder)]
    named = folder.options.format not in (None, "folder")
    options = folder.options if named else replace(folder.options, format=None)
    refused: dict[str, list[str]] = defaultdict(list)
    records: list[Record] = []
    files = [InputFile(path, options, folder=folder.path) for path in paths]
    if not named and (marked := [path for path in paths if path.suffix == ".ann"]):
        # Annotations, their texts and their annotators' folders make sense only together.
        texts = {own for path in marked for own in (path.with_suffix(".txt"), path.with_suffix(""))}
        files = [f for f in files if f.path not in texts and f.path.suffix not in (".ann", ".conf")]
        files.append(InputFile(folder.path, options, folder=folder.path.parent))
    for file in files:
        try:
            records = list(read(file))
        except UserError as error:
            refused[str(error).removeprefix(str(file.path)).lstrip(":, ")].append(file.name)
            continue
        folder.notices += file.notices
        source = "" if file.path == folder.path else file.name
        yield from (changed(record, source=source) for record in records)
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
