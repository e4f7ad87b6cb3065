"""How the start of a file would be imported, for the user to check and adjust."""

from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.record import Part, Record
from tlpdesk.errors import OffsetsError, UserError
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.readers import find_reader, read_records
from tlpdesk.formats.rows import choose_columns, read_rows, table_records
from tlpdesk.formats.signatures import signature
from tlpdesk.i18n import _

_PASSAGES = 200


@dataclass
class Preview:
    """`options` has every choice filled in as far as reading got. `more` is true if the file
    goes on past `passages`, and `asks_offsets` if it matters how its offsets count."""

    options: ReadOptions
    columns: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    has_encoding: bool = True
    asks_offsets: bool = False
    passages: list[tuple[Record, Part]] = field(default_factory=list)
    more: bool = False
    notices: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def is_one_document(self) -> bool:
        return {record.line for record, _part in self.passages} == {0} and (
            self.options.format != "folder"
        )

    @property
    def annotated(self) -> bool:
        return any(part.annotation.state is not State.TODO for _record, part in self.passages)


def preview(path: Path, options: ReadOptions) -> Preview:
    made = Preview(options, asks_offsets=bool(options.offsets))
    try:
        file = InputFile(path, options)
        reader = find_reader(file)
        # A format that is named for a folder is that of each file in it.
        if not (options.format and path.is_dir()):
            made.options = replace(options, format=reader.name)
        made.has_encoding = not (reader.binary or path.is_dir() or signature(file) == "zip")
        if made.has_encoding:
            made.options = replace(made.options, encoding=file.encoding())
        if reader.read is read_rows:
            chosen = choose_columns(file)
            table, names = chosen.table, chosen.table.columns
            made.columns, made.sheets = names, list(table.sheet_names)
            made.options = replace(
                made.options,
                text_column=tuple(names[at] for at in chosen.text),
                id_column="" if chosen.id is None else names[chosen.id],
                sheet=table.sheet.name if table.sheet else None,
            )
            file.notices = made.notices  # Those so far are of choices, which the preview shows.
            records = table_records(chosen)
        else:
            records = read_records(InputFile(path, made.options, made.notices))
        found = list(islice(((r, part) for r in records for part in r.parts), _PASSAGES + 1))
        if not found:
            raise file.error(_("There is no text in this column. Choose another."))
        made.passages, made.more = found[:_PASSAGES], len(found) > _PASSAGES
    except UserError as error:
        made.error = str(error)
        made.asks_offsets |= isinstance(error, OffsetsError)
    return made
