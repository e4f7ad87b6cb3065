"""The bulk reads that a failure report is built from."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from tlpdesk.corpus.annotation import State
from tlpdesk.store.database import Connection, chunks
from tlpdesk.store.documents import LIVE
from tlpdesk.store.graph import batches
from tlpdesk.store.passages import View
from tlpdesk.store.schema import documents, passages, predictions

_p, _d, _g = passages.c, documents.c, predictions.c


def report_rows(
    db: Connection, view: View, pks: Sequence[int] | None
) -> Iterator[Sequence[tuple[int, int, int, str, str, str | None, int, str]]]:
    """Batches of each passage's pk, document, start, text, state and body, with its document's
    source and metadata."""
    columns = _p.pk, _p.document, _p.start, _p.text, view.state, view.body, _d.source, _d.meta
    return batches(db, sa.select(*columns).select_from(view.with_documents).where(LIVE), pks)


def untagged(db: Connection, model: str) -> Sequence[tuple[int, int, str]]:
    """The pk, start and text of the unfinished passages that this model has not predicted."""
    tagged = sa.exists().where(_g.passage == _p.pk, _g.model == model)
    query = sa.select(_p.pk, _p.start, _p.text).where(LIVE, _p.state != State.DONE.value, ~tagged)
    return [(pk, start, text) for pk, start, text in db.execute(query.order_by(_p.pk))]


def texts_of(db: Connection, pks: Sequence[int]) -> list[tuple[str, str]]:
    """The id and the text of these documents."""
    query = sa.select(_d.pk, _d.id, _d.text)
    found = {
        pk: (id_, text)
        for chunk in chunks(pks)
        for pk, id_, text in db.execute(query.where(_d.pk.in_(chunk)))
    }
    return [found[pk] for pk in pks]
