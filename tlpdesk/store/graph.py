"""The bulk reads that the knowledge graph is built from."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from tlpdesk.corpus.annotation import State
from tlpdesk.store.database import Connection, chunks
from tlpdesk.store.documents import LIVE
from tlpdesk.store.passages import Select, View
from tlpdesk.store.schema import documents, passages, predictions, triple_files

# The keyed tables that hold what people have decided about the graph, and added to it.
TABLES = ("node_edits", "verdicts", "triple_files")

_p = passages.c
_BATCH = 5000


def batches(db: Connection, query: Select, pks: Sequence[int] | None) -> Iterator[Sequence[Any]]:
    if pks is None:
        yield from db.execute(query).partitions(_BATCH)
    for chunk in chunks(pks or ()):
        yield db.execute(query.where(_p.pk.in_(chunk))).all()


def stating(
    db: Connection, view: View, models: Sequence[str], pks: Sequence[int] | None = None
) -> Iterator[Sequence[tuple[int, int, str, str, str | None]]]:
    """Batches of each passage's pk, start, text, body and model: its finished annotation, with no
    model, or else the prediction of the first of `models` that has one."""
    columns, done = (_p.pk, _p.start, _p.text), view.state == State.DONE.value
    finished = sa.select(*columns, view.body, sa.null()).select_from(view.tables)
    yield from batches(db, finished.where(LIVE, done), pks)
    predicted = sa.select(*columns, predictions.c.body, predictions.c.model).select_from(
        view.tables.join(predictions, predictions.c.passage == _p.pk)
    )
    better = predictions.alias()
    for at, model in enumerate(models):
        query = predicted.where(LIVE, ~done, predictions.c.model == model)
        if at:
            outranked = sa.exists().where(
                better.c.passage == _p.pk, better.c.model.in_(models[:at])
            )
            query = query.where(~outranked)
        yield from batches(db, query, pks)


def metadata_of(
    db: Connection, view: View, pks: Sequence[int] | None
) -> Iterator[Sequence[tuple[int, str]]]:
    query = sa.select(_p.pk, documents.c.meta).select_from(view.with_documents).where(LIVE)
    return batches(db, query, pks)


def texts_before(db: Connection, pk: int, count: int) -> Sequence[str]:
    """The earlier passages of its document, the nearest first."""
    own = passages.alias()
    query = sa.select(_p.text).join_from(passages, own, own.c.document == _p.document)
    query = query.where(LIVE, own.c.pk == pk, _p.start < own.c.start)
    return db.scalars(query.order_by(_p.start.desc()).limit(count)).all()


def triple_file_names(db: Connection) -> dict[str, str]:
    query = sa.select(triple_files.c.key, triple_files.c.name).order_by(triple_files.c.key)
    return dict(db.execute(query).all())
