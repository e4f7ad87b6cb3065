"""Turns a partly filled column of the metadata into a set of categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.categories import filled_in, set_of
from tlpdesk.corpus.passage import Query
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.errors import UserError
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.project.gate import Draft, Write
from tlpdesk.store import annotations, documents, passages, rows
from tlpdesk.store.codec import EMPTY_BODY, to_json
from tlpdesk.store.database import Connection
from tlpdesk.store.passages import CORPUS, PassageRow

MOST_VALUES = 200
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "-", "--", "—", "/", "?")
_BETWEEN = re.compile(r"[|;；]")
_PERHAPS_BETWEEN = re.compile(r" ?[,，、+&] ?")
# The origin of gold that holds nothing but what columns gave it.
_COLUMN = "column"
# For each column that was seeded from, the id of each value's category, by the value's key.
_SETTING = "seeded columns"
_Ids = dict[str, str]


def set_name(column: str) -> str:
    return " ".join(column.replace("/", "-").split())


def column_names(db: Connection) -> list[str]:
    return list(
        dict.fromkeys(name for own in documents.source_columns(db).values() for name in own)
    )


def find_column(names: list[str], asked: str) -> str:
    alike = (name for name in names if column_key(name) == column_key(asked))
    if (found := asked if asked in names else next(alike, None)) is None:
        message = _("There is no column called “{name}”. The columns are: {columns}.")
        raise UserError(message.format(name=asked, columns=", ".join(names) or _("none")))
    return found


def _values(cell: object) -> list[str]:
    pieces = cell if isinstance(cell, list) else _BETWEEN.split("" if cell is None else str(cell))
    values = (" ".join(str(piece).split()) for piece in pieces)
    return [value for value in values if column_key(value) not in _BLANKS]


def column_values(cells: Iterable[object], known: Iterable[str] = ()) -> list[list[str]]:
    """Each cell's values. A comma parts values only where each also stands alone, in the column or
    among the `known` keys: "Leak, Wear" may be two, but "Pump, main" is one."""
    found = list(map(_values, cells))
    distinct = {value for values in found for value in values}
    alone, parted = {*map(column_key, distinct), *known}, {}
    for value in distinct:
        parts = _PERHAPS_BETWEEN.split(value)
        parted[value] = parts if alone.issuperset(map(column_key, parts)) else [value]
    return [[part for value in values for part in parted[value]] for values in found]


def _seeded(write: Write) -> dict[str, _Ids]:
    return msgspec.json.decode(rows.get_setting(write.db, _SETTING) or "{}", type=dict[str, _Ids])


def seed(write: Write, asked: str) -> None:
    """What people have chosen in the set stays, and no passage is finished."""
    column = find_column(column_names(write.db), asked)
    earlier = _seeded(write).get(column, {})
    ids = {key: id_ for key, id_ in earlier.items() if id_ in write.codec.names}
    every = list(passages.matching_rows(write.db, CORPUS, Query(), write.codec))
    count = _take(write, column, ids, every, fills_work=True)
    said = _("Passages that took a category from the column {name}: {n:,}.")
    write.change.notices.append(said.format(name=column, n=count))


def follow_columns(write: Write) -> None:
    """After an import: new rows, and those whose cell has changed, take their categories too. A
    value keeps to its category through renaming and merging, and a deleted one stays deleted."""
    for column, ids in _seeded(write).items():
        if write.touched and not write.codec.names.keys().isdisjoint(ids.values()):
            touched = passages.get_passages(write.db, CORPUS, sorted(write.touched))
            try:
                _take(write, column, ids, touched, fills_work=False)
            except UserError as refusal:
                write.change.notices.append(str(refusal))


def _take(
    write: Write, column: str, ids: _Ids, among: Sequence[PassageRow], *, fills_work: bool
) -> int:
    """Give how many passages changed. With `fills_work`, also those that a person has worked on
    take a category, where they have none of the set."""
    metas = ((row, msgspec.json.decode(row.meta)) for row in among)
    cells = [(row, meta[column]) for row, meta in metas if column in meta]
    if not (cells or fills_work):
        return 0
    values = column_values((cell for _row, cell in cells), ids)
    ids = _add_categories(write, column, ids, Counter(value for own in values for value in own))
    codec, drafts = write.codec, []
    names = {key: codec.names[id_] for key, id_ in ids.items() if id_ in codec.names}
    sets = set(map(set_of, names.values()))
    heads = annotations.heads(write.db, [row.pk for row, _cell in cells])
    for (row, _cell), own in zip(cells, values, strict=True):
        wanted = dict.fromkeys(names[key] for key in map(column_key, own) if key in names)
        head = heads[row.pk].get(GOLD)
        gold = codec.decode(head and head.body, row.start)
        if not head or head.origin == _COLUMN or head.body == EMPTY_BODY:
            kept = (name for name in gold.categories if set_of(name) not in sets)
            new, origin, basis = (*kept, *wanted), _COLUMN, None
        elif fills_work:
            new, origin, basis = filled_in(gold.categories, wanted), head.origin, head.basis
        else:
            continue
        if set(new) != set(gold.categories):
            body = codec.encode(replace(gold, categories=new), row.start)
            drafts.append(Draft(row.pk, GOLD, origin, body, basis))
    write.revise(drafts)
    return len(drafts)


def _add_categories(write: Write, column: str, ids: _Ids, uses: Counter[str]) -> _Ids:
    """Each new value gets one, in its commonest spelling. The commonest get the keys."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value, count in uses.items():
        spellings[column_key(value)][value] = count
    if not 0 < (size := len(spellings.keys() | ids.keys())) <= MOST_VALUES:
        message = _("“{name}” has {n:,} different values. Choose a column with from 1 to {most}.")
        raise UserError(message.format(name=column, n=size, most=MOST_VALUES))
    known = {
        column_key(own.name): own.name for own in write.codec.labels if own.kind is Kind.CATEGORY
    }
    names = {}
    for key, own in sorted(spellings.items(), key=lambda item: -item[1].total()):
        if key not in ids:
            written = f"{set_name(column)}/{own.most_common(1)[0][0]}"
            names[key] = known.get(column_key(written), written)
    write.add_labels(Label(name, kind=Kind.CATEGORY) for name in names.values())
    ids = ids | {key: write.codec.ids[Kind.CATEGORY, name] for key, name in names.items()}
    write.set(_SETTING, to_json(_seeded(write) | {column: ids}))
    return ids
