"""What search reads: every passage's text, and which passages pass a filter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.passage import Query
from tlpdesk.corpus.people import Person
from tlpdesk.store.codec import Codec
from tlpdesk.store.database import Connection, chunks, next_pk
from tlpdesk.store.documents import LIVE
from tlpdesk.store.passages import Select, View, filtered
from tlpdesk.store.schema import annotations, documents, passages, revisions

_BATCH = 50_000
_p = passages.c


class Batch(NamedTuple):
    """Columns. `fraction` is how much of all that was asked for has now been read."""

    pks: Sequence[int]
    documents: Sequence[int]
    starts: Sequence[int]
    texts: Sequence[str]
    fraction: float


def texts_from(db: Connection, first: int) -> Iterator[Batch]:
    """Hidden passages too, since undo may bring them back. No passage's text ever changes."""
    end = next_pk(db, passages)
    query = sa.select(_p.pk, _p.document, _p.start, _p.text).order_by(_p.pk)
    for low in range(first, end, _BATCH):
        # The driver's own tuples: wrapping a million rows takes longer than reading them.
        with db.execute(query.where(_p.pk >= low, _p.pk < low + _BATCH)) as result:
            rows = result.cursor.fetchall()
        if rows:
            pks, owners, starts, texts = zip(*rows, strict=True)
            yield Batch(pks, owners, starts, texts, (pks[-1] + 1 - first) / (end - first))


def _among(select: Select, pks: Sequence[int] | None) -> list[Select]:
    return [select] if pks is None else [select.where(_p.pk.in_(some)) for some in chunks(pks)]


def passing(
    db: Connection,
    view: View,
    codec: Codec,
    query: Query,
    person: Person | None,
    among: Sequence[int] | None,
) -> NDArray[np.int64]:
    """The pks that pass. With a `person`, only the passages where that person's work is the newest
    of its layer."""
    # One string of them all is far quicker than a row for each.
    joined = sa.func.aggregate_strings(sa.cast(_p.pk, sa.Text), " ")
    select = filtered(sa.select(joined).select_from(view.tables).where(LIVE), view, query, codec)
    if person:
        own, head = annotations.alias(), revisions.alias()
        worked = sa.select(own.c.passage).join(head, head.c.pk == own.c.revision)
        theirs = (own.c.layer == person.id) | (head.c.author == person.id)
        in_view = own.c.layer == view.layer
        select = select.where(
            _p.pk.in_(worked.where(in_view, theirs, own.c.state != State.TODO.value))
        )
    found = " ".join(filter(None, map(db.scalar, _among(select, among))))
    return np.fromstring(found, np.int64, sep=" ")


def metadata(db: Connection, among: Sequence[int] | None) -> Iterator[tuple[int, str]]:
    """Each passage's pk, with its document's metadata."""
    for select in _among(sa.select(_p.pk, documents.c.meta).join(documents), among):
        for batch in db.execute(select).partitions(_BATCH):
            yield from ((pk, meta) for pk, meta in batch)


def document_ids(db: Connection) -> dict[int, str]:
    return dict(db.execute(sa.select(documents.c.pk, documents.c.id)).all())
