"""Finds the passages that have categories, given or predicted."""

from collections.abc import Sequence

import sqlalchemy as sa

from tlpdesk.corpus.categories import CLASSIFIER
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.store.database import Connection
from tlpdesk.store.documents import LIVE
from tlpdesk.store.passages import View
from tlpdesk.store.schema import annotations, passages, predictions


def latest_worked(db: Connection, view: View, most: int | None) -> Sequence[int]:
    """The passages with an annotation in this view, from the one that was saved last."""
    own = annotations.c
    query = sa.select(own.passage).group_by(own.passage).order_by(sa.func.max(own.revision).desc())
    if view.layer != GOLD:
        query = query.where(own.layer == view.layer)
    return db.scalars(query.limit(most)).all()


def worked_since(db: Connection, revision: int) -> set[int]:
    return set(
        db.scalars(sa.select(annotations.c.passage).where(annotations.c.revision > revision))
    )


def predicted(db: Connection) -> dict[int, str]:
    query = sa.select(predictions.c.passage, predictions.c.body).join(passages)
    return dict(db.execute(query.where(LIVE, predictions.c.model == CLASSIFIER)).all())
