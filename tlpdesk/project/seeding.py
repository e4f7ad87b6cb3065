"""Turns a partly filled column of the metadata into a set of categories."""

import re
from collections import Counter, defaultdict

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.categories import filled_in
from tlpdesk.corpus.passage import Query
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.errors import UserError
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.project.gate import Draft, Write
from tlpdesk.store import annotations, documents, passages
from tlpdesk.store.passages import CORPUS

MOST_VALUES = 200
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "-", "--", "—", "/", "?")
_BETWEEN = re.compile(r"[|;；]")


def set_name(column: str) -> str:
    return " ".join(column.replace("/", "-").split())


def find_column(names: list[str], asked: str) -> str:
    alike = (name for name in names if column_key(name) == column_key(asked))
    if (found := asked if asked in names else next(alike, None)) is None:
        message = _("There is no column called “{name}”. The columns are: {columns}.")
        raise UserError(message.format(name=asked, columns=", ".join(names) or _("none")))
    return found


def cell_values(cell: object) -> list[str]:
    pieces = cell if isinstance(cell, list) else _BETWEEN.split("" if cell is None else str(cell))
    values = (" ".join(str(piece).split()) for piece in pieces)
    return [value for value in values if column_key(value) not in _BLANKS]


def seed(write: Write, asked: str) -> str:
    """Give the set's name. What people have chosen in the set stays, and no passage is finished."""
    columns = [name for own in documents.source_columns(write.db).values() for name in own]
    column = find_column(list(dict.fromkeys(columns)), asked)
    rows = passages.matching_rows(write.db, CORPUS, Query(), write.codec)
    cells = [
        (row, own)
        for row in rows
        if (own := cell_values(msgspec.json.decode(row.meta).get(column)))
    ]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for _row, values in cells:
        for value in values:
            spellings[column_key(value)][value] += 1
    if not 0 < len(spellings) <= MOST_VALUES:
        message = _("“{name}” has {n:,} different values. Choose a column with from 1 to {most}.")
        raise UserError(message.format(name=column, n=len(spellings), most=MOST_VALUES))
    name = set_name(column)
    known = {
        column_key(own.name): own.name for own in write.codec.labels if own.kind is Kind.CATEGORY
    }
    names = {}
    for key, uses in sorted(spellings.items(), key=lambda item: -item[1].total()):
        written = f"{name}/{uses.most_common(1)[0][0]}"
        names[key] = known.get(column_key(written), written)
    write.add_labels(Label(own, kind=Kind.CATEGORY) for own in names.values())
    codec, drafts = write.codec, []
    heads = annotations.heads(write.db, [row.pk for row, _values in cells])
    for row, values in cells:
        wanted = dict.fromkeys(names[column_key(value)] for value in values)
        settled = codec.decode(row.body, row.start).categories
        if added := filled_in(settled, wanted)[len(settled) :]:
            head = heads[row.pk].get(GOLD)
            gold = codec.decode(head and head.body, row.start)
            body = codec.encode(replace(gold, categories=gold.categories + added), row.start)
            origin, basis = (head.origin, head.basis) if head else ("edit", None)
            drafts.append(Draft(row.pk, GOLD, origin, body, basis))
    write.revise(drafts)
    said = _("Passages that took a category from the column {name}: {n:,}.")
    write.change.notices.append(said.format(name=column, n=len(drafts)))
    return name
