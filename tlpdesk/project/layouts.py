"""Remembers how a project's tables were read, for their newer exports and for writing them back."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.preview import preview
from tlpdesk.formats.readers import find_reader
from tlpdesk.formats.rows import choose_columns, read_rows
from tlpdesk.project.gate import Gate, Write
from tlpdesk.reports.original import Layout
from tlpdesk.store import rows
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import Connection

_SETTING = "table layouts"
_MOST = 8


def layout_of(file: InputFile, meta: Collection[str]) -> list[Layout]:
    """One, if the file is a table. `meta` are the columns that its rows kept as metadata, which
    tell its id column without reading every row again."""
    file = replace(file, notices=[], options=replace(file.options, id_column=""))
    if find_reader(file).read is not read_rows:
        return []
    chosen = choose_columns(file)
    names, sheet = chosen.table.columns, chosen.table.sheet
    text = tuple(names[at] for at in chosen.text)
    ids = (n for at, n in enumerate(names, 1) if n not in (*text, *meta, f"#{at}"))
    return [Layout(tuple(names), text, next(ids, ""), sheet.name if sheet else None)]


def _stored(db: Connection) -> list[Layout]:
    return msgspec.json.decode(rows.get_setting(db, _SETTING) or "[]", type=list[Layout])


def kept_layouts(gate: Gate) -> list[Layout]:
    """In the order in which they were first used."""
    with gate.database.read() as db:
        return _stored(db)


def keep_layouts(write: Write, new: Sequence[Layout]) -> None:
    """A table that was read in another way before is now known by this one."""
    if new:
        latest = list({own.columns: own for own in (*_stored(write.db), *new)}.values())
        write.set(_SETTING, to_json(latest[:1] + latest[1:][-_MOST:]))


def recalled(layouts: Sequence[Layout], path: Path, options: ReadOptions) -> ReadOptions:
    """With the choices of the latest table that this file fits, where none is given."""
    for own in reversed(layouts):
        id_column = own.id if options.id_column is None else options.id_column
        chosen = replace(options, text_column=options.text_column or own.text, id_column=id_column)
        for sheet in dict.fromkeys((options.sheet or own.sheet, options.sheet)):
            found = preview(path, tried := replace(chosen, sheet=sheet))
            if found.columns and not found.error:
                return tried
    return options
