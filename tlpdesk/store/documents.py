"""Adds, finds, hides and restores documents and their passages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from msgspec.structs import astuple

from tlpdesk.corpus.annotation import EMPTY, Annotation, State
from tlpdesk.corpus.record import Part, Record
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import Connection, chunks, insert_rows, next_pk
from tlpdesk.store.schema import documents, passages, sources


class Hidden(IntEnum):
    """Why a passage is out of sight. Its revisions stay, for undo and for work that returns."""

    NO = 0
    DOCUMENT_REMOVED = 1
    SPLIT_OR_JOINED = 2


class Place(NamedTuple):
    pk: int
    start: int
    end: int
    heading: str = ""
    page: int = 0
    row: int = 0
    settled: str | None = None

    def part(self, annotation: Annotation = EMPTY) -> Part:
        return Part(self.start, self.end, annotation, self.heading, self.page, self.row)


class Stored(NamedTuple):
    pk: int
    id: str | int
    text: str
    meta: str
    source: int
    places: list[Place]


LIVE = passages.c.hidden == sa.literal_column("0")
_PLACE = [passages.c[name] for name in Place._fields]
_d = documents.c
_TODO = State.TODO.value
_ANY_DOCUMENTS = sa.select(_d.pk, _d.id, _d.numbered, _d.text, _d.meta, _d.source)
_DOCUMENTS = _ANY_DOCUMENTS.where(~_d.removed)


def _passage_row(pk: int, owner: int, text: str, part: Part, hidden: int) -> tuple[object, ...]:
    start, end, _annotation, heading, page, row = astuple(part)
    return pk, owner, start, end, text[start:end], heading, page, row, hidden, _TODO, "", ""


def add_documents(db: Connection, source: str, records: Sequence[Record]) -> list[tuple[int, int]]:
    """Give the pk of each document and of its first passage. The others follow on from it."""
    source_pk = next_pk(db, sources)
    columns = list({name: None for record in records for name in record.meta})
    insert_rows(db, sources, [(source_pk, source, to_json(columns))])
    passage_pk = next_pk(db, passages)
    document_rows, passage_rows, pks = [], [], []
    # Flags are numbers here, which the drivers bind much faster than booleans.
    for pk, record in enumerate(records, next_pk(db, documents)):
        text, numbered = record.text, int(isinstance(record.id, int))
        pks.append((pk, passage_pk))
        document_rows.append(
            (
                pk,
                str(record.id),
                numbered,
                source_pk,
                text,
                to_json(record.meta) if record.meta else "{}",
                0,
            )
        )
        for part in record.parts:
            passage_rows.append(_passage_row(passage_pk, pk, text, part, 0))
            passage_pk += 1
    insert_rows(db, documents, document_rows)
    insert_rows(db, passages, passage_rows)
    return pks


def places_for(db: Connection, document: Stored, parts: Sequence[Part]) -> list[int]:
    """The passage of each part. Where the document never had one, it is added out of sight."""
    own = sa.select(passages.c.start, passages.c.end, passages.c.pk)
    known = {(a, b): pk for a, b, pk in db.execute(own.where(passages.c.document == document.pk))}
    missing = [part for part in parts if (part.start, part.end) not in known]
    rows = []
    for pk, part in enumerate(missing, next_pk(db, passages)):
        known[part.start, part.end] = pk
        rows.append(_passage_row(pk, document.pk, document.text, part, int(Hidden.SPLIT_OR_JOINED)))
    insert_rows(db, passages, rows)
    return [known[part.start, part.end] for part in parts]


def _with_places(db: Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Stored]:
    rows = db.execute(query).all()
    if not rows:
        return []
    places: dict[int, list[Place]] = defaultdict(list)
    wanted = passages.c.document.in_([row[0] for row in rows])
    ordered = sa.select(passages.c.document, *_PLACE).order_by(
        passages.c.document, passages.c.start
    )
    for document, *place in db.execute(
        ordered.where(wanted, passages.c.hidden != int(Hidden.SPLIT_OR_JOINED))
    ).all():
        places[document].append(Place(*place))
    return [
        Stored(pk, int(id_) if numbered else id_, text, meta, source, places[pk])
        for pk, id_, numbered, text, meta, source in rows
    ]


def find_documents(
    db: Connection, ids: Sequence[str], *, removed: bool = False
) -> dict[str, Stored]:
    """The documents with these ids or, with `removed`, the last removed one that had each."""
    query = _ANY_DOCUMENTS.where(_d.removed == removed).order_by(_d.pk)
    if next_pk(db, documents) == 1:
        return {}
    return {
        str(document.id): document
        for chunk in chunks(ids)
        for document in _with_places(db, query.where(_d.id.in_(chunk)))
    }


def walk_documents(db: Connection, size: int = 2000) -> Iterator[list[Stored]]:
    """All the documents in order, a batch at a time."""
    query = _DOCUMENTS.order_by(documents.c.pk).limit(size)
    last = 0
    while batch := _with_places(db, query.where(documents.c.pk > last)):
        yield batch
        last = batch[-1].pk


def get_documents(db: Connection, pks: Sequence[int]) -> list[Stored]:
    query = _DOCUMENTS.order_by(_d.pk)
    return [
        found for chunk in chunks(pks) for found in _with_places(db, query.where(_d.pk.in_(chunk)))
    ]


def _rows_after(source: int) -> sa.ColumnElement[bool]:
    has_row = sa.exists().where(passages.c.document == _d.pk, passages.c.row > 0)
    return ~_d.removed & (_d.source > source) & (_d.id.startswith("row-") | has_row)


def count_rows(db: Connection) -> int:
    return db.scalar(sa.select(sa.func.count()).where(_rows_after(0))) or 0


def table_rows(db: Connection, after: int) -> dict[int, list[tuple[str, str, dict[str, Any]]]]:
    """For each file that is later than this one, the id, text and metadata of its rows."""
    query = sa.select(_d.source, _d.id, _d.text, _d.meta).where(_rows_after(after))
    found = defaultdict(list)
    for source, id_, text, meta in db.execute(query.order_by(_d.source, _d.pk)):
        found[source].append((id_, text, msgspec.json.decode(meta)))
    return found


def named_as_files(db: Connection) -> list[str]:
    query = sa.select(_d.id).where(~_d.removed, _d.id.in_(sa.select(sources.c.name)))
    return list(db.scalars(query.order_by(_d.id)))


def source_names(db: Connection) -> dict[int, str]:
    return dict(db.execute(sa.select(sources.c.pk, sources.c.name)).all())


def documents_of(db: Connection, passage_pks: Sequence[int]) -> set[int]:
    query = sa.select(passages.c.document)
    return {
        pk
        for chunk in chunks(passage_pks)
        for pk in db.scalars(query.where(passages.c.pk.in_(chunk)))
    }


def passages_of(db: Connection, pks: Sequence[int]) -> list[int]:
    query = sa.select(passages.c.pk)
    return [
        pk
        for chunk in chunks(pks)
        for pk in db.scalars(query.where(passages.c.document.in_(chunk)))
    ]


def passages_between(db: Connection, first: int, last: int) -> range:
    """The passages of documents that were just added, whose pks follow on from each other."""
    own = passages_of(db, [first, last])
    return range(min(own), max(own) + 1)


def meta_of(db: Connection, pks: Sequence[int]) -> dict[int, str]:
    query = sa.select(_d.pk, _d.meta)
    return {
        pk: meta for chunk in chunks(pks) for pk, meta in db.execute(query.where(_d.pk.in_(chunk)))
    }


def replace_meta(db: Connection, metas: Mapping[int, str]) -> dict[int, str]:
    """Give what was there, where it differed. Each file's list of columns follows."""
    before = {pk: old for pk, old in meta_of(db, list(metas)).items() if old != metas[pk]}
    if not before:
        return before
    change = sa.update(documents).where(_d.pk == sa.bindparam("d"))
    db.execute(change, [{"d": pk, "meta": metas[pk]} for pk in before])
    owners = sa.select(_d.source).distinct()
    for source in {
        s for chunk in chunks(list(before)) for s in db.scalars(owners.where(_d.pk.in_(chunk)))
    }:
        own = db.scalars(sa.select(_d.meta).where(_d.source == source).order_by(_d.pk))
        columns = list({name: None for meta in own for name in msgspec.json.decode(meta)})
        db.execute(
            sa.update(sources).where(sources.c.pk == source).values(meta_columns=to_json(columns))
        )
    return before


def set_removed(db: Connection, pks: Sequence[int], removed: bool) -> list[int]:
    """Give those that changed. One is not restored while another document has its id."""
    twin = documents.alias()
    query = sa.select(documents.c.pk).where(documents.c.removed != removed)
    if not removed:
        query = query.where(~sa.exists().where(twin.c.id == documents.c.id, ~twin.c.removed))
    old, new = (Hidden.NO, Hidden.DOCUMENT_REMOVED)[:: 1 if removed else -1]
    changed: list[int] = []
    for chunk in chunks(pks):
        found = db.scalars(query.where(documents.c.pk.in_(chunk))).all()
        db.execute(sa.update(documents).where(documents.c.pk.in_(found)).values(removed=removed))
        db.execute(
            sa.update(passages)
            .where(passages.c.document.in_(found), passages.c.hidden == int(old))
            .values(hidden=int(new))
        )
        changed += found
    return changed


def swap_passages(db: Connection, old: Sequence[int], new: Sequence[int]) -> None:
    for pks, hidden in ((old, Hidden.SPLIT_OR_JOINED), (new, Hidden.NO)):
        db.execute(sa.update(passages).where(passages.c.pk.in_(pks)).values(hidden=int(hidden)))


def hidden_as(db: Connection, pks: Sequence[int]) -> dict[int, Hidden]:
    query = sa.select(passages.c.pk, passages.c.hidden)
    return {
        pk: Hidden(hidden)
        for chunk in chunks(pks)
        for pk, hidden in db.execute(query.where(passages.c.pk.in_(chunk)))
    }


def source_columns(db: Connection) -> dict[str, list[str]]:
    """The names of the files that still have documents here, each with its metadata columns."""
    in_use = sa.exists().where(documents.c.source == sources.c.pk, ~documents.c.removed)
    query = sa.select(sources.c.name, sources.c.meta_columns).where(in_use).order_by(sources.c.pk)
    found: dict[str, list[str]] = {}
    for name, columns in db.execute(query):
        found[name] = list(dict.fromkeys(found.get(name, []) + msgspec.json.decode(columns)))
    return found
