"""Finds passages by their text, and says whose work is on them."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from tlpdesk.corpus.annotation import State
from tlpdesk.store.database import Connection
from tlpdesk.store.documents import LIVE
from tlpdesk.store.passages import View
from tlpdesk.store.schema import passages

_p = passages.c


def holding(db: Connection, view: View, patterns: Iterable[str]) -> Sequence[int]:
    """The passages that match one of these LIKE patterns."""
    # SQLite's LIKE ignores case by itself, and lower() would triple its time.
    like = _p.text.like if db.dialect.name == "sqlite" else _p.text.ilike
    query = sa.select(_p.pk).select_from(view.tables).where(LIVE, sa.or_(*map(like, patterns)))
    return db.scalars(query.order_by(_p.pk)).all()


def open_twins(db: Connection, view: View, pk: int, text: str) -> Sequence[int]:
    """The other passages with exactly this text that still need work."""
    # Without the concatenation SQLite walks the index of states, which is slower than the table.
    is_open = view.state.concat("").in_([State.TODO.value, State.DRAFT.value])
    query = sa.select(_p.pk).select_from(view.tables)
    return db.scalars(
        query.where(_p.text == text, LIVE, _p.pk != pk, is_open).order_by(_p.pk)
    ).all()
