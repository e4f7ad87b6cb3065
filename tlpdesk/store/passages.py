"""Queries for passages. None of them reads more rows than the screen that asks will show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.passage import Query, Tally
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.store.codec import Codec
from tlpdesk.store.database import Connection, chunks, long_column
from tlpdesk.store.documents import LIVE
from tlpdesk.store.schema import (
    annotations,
    assignments,
    documents,
    mentions,
    passages,
    revisions,
    sources,
)

Select = sa.Select[*tuple[Any, ...]]


class PassageRow(NamedTuple):
    pk: int
    document: str
    start: int
    end: int
    text: str
    heading: str
    meta: str
    body: str | None
    source: str
    page: int
    row: int


_p = passages.c
_ORDER = (_p.document, _p.start)
_PLACE = sa.select(*_ORDER).where(_p.pk == sa.bindparam("pk"))


class View:
    """The passages as one layer sees them. Gold sees what is settled. An annotator sees their own
    work and nobody else's, and with `share_only` just the passages assigned to them."""

    def __init__(self, layer: str, share_only: bool) -> None:
        self.layer = layer
        self.tables: sa.FromClause = passages
        self.state: sa.ColumnElement[str] = _p.state
        self.body: sa.ColumnElement[str] = _p.settled
        if share_only:
            mine = (assignments.c.passage == _p.pk) & (assignments.c.person == layer)
            self.tables = self.tables.join(assignments, mine)
        if layer != GOLD:
            own = (annotations.c.passage == _p.pk) & (annotations.c.layer == layer)
            head = revisions.c.pk == annotations.c.revision
            self.tables = self.tables.outerjoin(annotations, own).outerjoin(revisions, head)
            self.state = sa.func.coalesce(annotations.c.state, sa.literal_column("'todo'"))
            self.body = revisions.c.body
        self.with_documents = self.tables.join(documents, documents.c.pk == _p.document)
        columns = (_p.pk, documents.c.id, _p.start, _p.end, _p.text, _p.heading)
        self.rows: Select = (
            sa.select(*columns, documents.c.meta, self.body, sources.c.name, _p.page, _p.row)
            .select_from(self.with_documents.join(sources, sources.c.pk == documents.c.source))
            .where(LIVE)
        )
        self.by_pk = self.rows.where(_p.pk.in_(sa.bindparam("pks", expanding=True)))


view_of = cache(View)
CORPUS = view_of(GOLD, False)


def get_passages(db: Connection, view: View, pks: Sequence[int]) -> list[PassageRow]:
    """In the order asked for, less those that are gone."""
    found = {
        row[0]: PassageRow._make(row)
        for chunk in chunks(pks)
        for row in db.execute(view.by_pk, {"pks": chunk}).all()
    }
    return [found[pk] for pk in pks if pk in found]


@cache
def _beside(view: View, backwards: bool, by_state: bool) -> Select:
    here, place = sa.tuple_(*_ORDER), sa.tuple_(sa.bindparam("d"), sa.bindparam("s"))
    query = sa.select(*_ORDER, _p.pk).select_from(view.tables)
    query = query.where(LIVE, here < place if backwards else here > place)
    if by_state:
        query = query.where(view.state == sa.bindparam("state"))
    order = [column.desc() for column in _ORDER] if backwards else _ORDER
    return query.order_by(*order).limit(sa.bindparam("n"))


def beside(
    db: Connection,
    view: View,
    pk: int | None,
    count: int,
    *,
    backwards: bool = False,
    states: Sequence[State] = (),
) -> list[int]:
    """The nearest passages after this one (or from the start), perhaps only in some states."""
    document, start = (db.execute(_PLACE, {"pk": pk}).first() if pk else None) or (0, 0)
    query = _beside(view, backwards, bool(states))
    # One indexed query for each state is far quicker than one for all of them.
    found = [
        tuple(row)
        for state in states or [State.TODO]
        for row in db.execute(query, {"d": document, "s": start, "n": count, "state": state.value})
    ]
    return [row[2] for row in sorted(found, reverse=backwards)[:count]]


def successor(db: Connection, pk: int) -> list[int]:
    """The passage that now holds the place where a split or joined one started."""
    document, start = db.execute(_PLACE, {"pk": pk}).first() or (0, 0)
    query = sa.select(_p.pk).where(LIVE, _p.document == document, _p.start <= start)
    return list(db.scalars(query.order_by(_p.start.desc()).limit(1)))


def filtered(select: Select, view: View, query: Query, codec: Codec) -> Select:
    if query.text:
        select = select.where(
            _p.text.icontains(query.text, autoescape=True)
            | documents.c.id.istartswith(query.text, autoescape=True)
        )
    if query.state:
        select = select.where(view.state == query.state.value)
    if query.label:
        labelled = (
            mentions.c.layer == view.layer,
            mentions.c.label.in_(codec.ids_under(query.label)),
        )
        select = select.where(_p.pk.in_(sa.select(mentions.c.passage).where(*labelled)))
    if query.source:
        named = sa.select(sources.c.pk).where(sources.c.name == query.source).correlate(None)
        select = select.where(documents.c.source.in_(named))
    if query.noted:
        select = select.where(view.body.contains('"note":'))
    return select


def matching_pks(db: Connection, view: View, query: Query, codec: Codec) -> Sequence[int]:
    """The passages that pass the filters, sorted by anything but metadata."""
    needs_documents = query.text or query.source or query.sort == "document"
    select = sa.select(_p.pk).select_from(view.with_documents if needs_documents else view.tables)
    keys: dict[str, list[Any]] = {
        "state": [sa.case({state.value: at for at, state in enumerate(State)}, value=view.state)],
        "text": [sa.func.lower(_p.text)],
        "document": [sa.func.length(documents.c.id), documents.c.id],
    }
    order = [*keys.get(query.sort, []), *_ORDER]
    if query.descending:
        order = [column.desc() for column in order]
    return long_column(db, filtered(select.where(LIVE), view, query, codec).order_by(*order))


def matching_rows(db: Connection, view: View, query: Query, codec: Codec) -> Iterator[PassageRow]:
    """The passages that pass the filters, in document order, read as they are asked for."""
    result = db.execute(filtered(view.rows, view, query, codec).order_by(*_ORDER))
    for batch in result.partitions(2000):
        yield from map(PassageRow._make, batch)


def _rows_where(db: Connection, wanted: sa.ColumnElement[bool]) -> list[PassageRow]:
    return list(
        map(PassageRow._make, db.execute(CORPUS.rows.where(wanted).order_by(*_ORDER)).all())
    )


def corpus_rows(db: Connection, *, words: bool) -> list[PassageRow]:
    """The finished passages or, with `words`, those that may have corrected words."""
    return _rows_where(
        db, _p.settled.contains('"words":') if words else _p.state == State.DONE.value
    )


def annotators_rows(db: Connection, layer: str | None = None) -> list[PassageRow]:
    """The passages that one annotator, or any, has worked on."""
    whose = annotations.c.layer == layer if layer else annotations.c.layer != GOLD
    return _rows_where(db, _p.pk.in_(sa.select(annotations.c.passage).where(whose)))


_WAITING = _p.attention != sa.literal_column("''")


def waiting_rows(db: Connection) -> list[PassageRow]:
    """The passages that need a decision-maker."""
    return _rows_where(db, _WAITING)


def attention_of(db: Connection) -> dict[int, str]:
    return dict(db.execute(sa.select(_p.pk, _p.attention).where(LIVE, _WAITING)).all())


def tally(db: Connection, view: View, codec: Codec) -> Tally:
    states = sa.select(view.state, sa.func.count()).select_from(view.tables).where(LIVE)
    counts = {State(state): count for state, count in db.execute(states.group_by(view.state))}
    own = (LIVE, mentions.c.layer == view.layer)
    spans = sa.select(mentions.c.label, sa.func.count()).join(passages).where(*own)
    by_id = dict(db.execute(spans.group_by(mentions.c.label)).all())
    labels: Counter[str] = Counter()
    for name in set(codec.names.values()):
        ids = [id_ for id_ in by_id if codec.names.get(id_) == name]
        if len(ids) == 1:
            labels[name] = by_id[ids[0]]
        elif ids:
            # Labels that were merged may have marked the same stretch, which now counts once.
            places = sa.select(mentions.c.passage, mentions.c.start, mentions.c.end).distinct()
            distinct = places.join(passages).where(*own, mentions.c.label.in_(ids)).subquery()
            labels[name] = db.scalar(sa.select(sa.func.count()).select_from(distinct)) or 0
    waiting = db.scalar(sa.select(sa.func.count()).where(LIVE, _WAITING)) if view is CORPUS else 0
    return Tally(counts, dict(labels), waiting or 0)


def bodies_with(db: Connection, view: View, part: str) -> Iterator[str]:
    """The annotations that have any of this part, such as "relations"."""
    query = sa.select(view.body).select_from(view.tables)
    yield from db.scalars(query.where(LIVE, view.body.contains(f'"{part}":')))


def mention_texts(db: Connection, view: View, ids: Sequence[str], limit: int) -> list[str]:
    """The text of the latest spans that have one of these labels."""
    m = mentions.c
    piece = sa.func.substr(_p.text, m.start - _p.start + 1, m.end - m.start)
    query = sa.select(piece).join_from(mentions, passages).where(LIVE, m.layer == view.layer)
    latest = query.order_by(m.passage.desc()).limit(limit)
    return [text for id_ in ids for text in db.scalars(latest.where(m.label == id_))]
