"""Which passages each version of the project touched, so that whatever is derived from them (the
graph, the search index, the live learner) can catch up without reading everything again."""

from collections.abc import Iterable

import sqlalchemy as sa

from tlpdesk.store.database import Connection, insert_rows
from tlpdesk.store.schema import journal


def note_touched(db: Connection, version: int, pks: Iterable[int]) -> None:
    runs: list[list[int]] = []
    for pk in sorted(pks):
        if runs and runs[-1][1] == pk - 1:
            runs[-1][1] = pk
        else:
            runs.append([pk, pk])
    insert_rows(db, journal, ((version, first, last) for first, last in runs))


def touched_since(db: Connection, version: int) -> list[int]:
    query = sa.select(journal.c.first, journal.c.last).where(journal.c.version > version)
    found: set[int] = set()
    for first, last in db.execute(query):
        found.update(range(first, last + 1))
    return sorted(found)
