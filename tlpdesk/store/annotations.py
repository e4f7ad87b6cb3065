"""Revisions, and which of them are each layer's newest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import sqlalchemy as sa

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.people import Person
from tlpdesk.store.codec import parse
from tlpdesk.store.database import Connection, chunks, insert_rows, next_pk
from tlpdesk.store.schema import annotations, forks, passages, revisions


class Revision(NamedTuple):
    pk: int
    id: str
    parent: str | None
    closes: str
    passage: int
    layer: str
    author: str
    origin: str
    basis: str
    body: str

    @property
    def ancestors(self) -> list[str]:
        """The revisions that it directly supersedes."""
        return [self.parent, *self.closes.split()] if self.parent else self.closes.split()


# By passage and layer: the head, and after it the newest revision of each fork.
Tips = dict[int, dict[str, list[Revision]]]
Heads = dict[int, dict[str, Revision]]

_RECENT_REVISIONS = 20_000

_PKS: sa.BindParameter[Sequence[int]] = sa.bindparam("pks", expanding=True)
_HEADS, _FORKS = (
    sa.select(revisions)
    .join(table, table.c.revision == revisions.c.pk)
    .where(table.c.passage.in_(_PKS))
    .order_by(revisions.c.pk if table is annotations else revisions.c.id)
    for table in (annotations, forks)
)
_CLEAR_HEAD, _CLEAR_FORKS = (
    sa.delete(table).where(table.c.passage == sa.bindparam("p"), table.c.layer == sa.bindparam("l"))
    for table in (annotations, forks)
)


def _fetch(db: Connection, query: sa.Executable, pks: Sequence[object]) -> Iterable[Revision]:
    for chunk in chunks(pks):
        yield from map(Revision._make, db.execute(query, {"pks": chunk}).all())


def heads(db: Connection, pks: Sequence[int]) -> Heads:
    found: Heads = defaultdict(dict)
    for revision in _fetch(db, _HEADS, pks):
        found[revision.passage][revision.layer] = revision
    return found


def tips(db: Connection, pks: Sequence[int]) -> Tips:
    found: Tips = defaultdict(dict)
    for query in (_HEADS, _FORKS):
        for revision in _fetch(db, query, pks if query is _HEADS else list(found)):
            found[revision.passage].setdefault(revision.layer, []).append(revision)
    return found


def move_tips(
    db: Connection, moves: Iterable[tuple[int, str, list[Revision], list[Revision]]]
) -> None:
    """Each move is a passage, a layer, its tips until now, and its new ones."""
    moves = list(moves)
    for statement, least in ((_CLEAR_HEAD, 1), (_CLEAR_FORKS, 2)):
        if stale := [{"p": pk, "l": layer} for pk, layer, old, _new in moves if len(old) >= least]:
            db.execute(statement, stale)
    firsts = (new[0] for *_key, new in moves if new)
    insert_rows(
        db, annotations, ((r.passage, r.layer, r.pk, parse(r.body).state.value) for r in firsts)
    )
    insert_rows(db, forks, ((r.passage, r.layer, r.pk) for *_key, new in moves for r in new[1:]))


def add_revisions(db: Connection, added: Iterable[Revision]) -> None:
    insert_rows(db, revisions, added)


def last_revision(db: Connection) -> int:
    return next_pk(db, revisions) - 1


def by_pk(db: Connection, pks: Sequence[int]) -> dict[int, Revision]:
    query = sa.select(revisions).where(revisions.c.pk.in_(_PKS))
    return {revision.pk: revision for revision in _fetch(db, query, pks)}


def by_id(db: Connection, ids: Sequence[str]) -> dict[str, Revision]:
    query = sa.select(revisions).where(revisions.c.id.in_(sa.bindparam("pks", expanding=True)))
    return {revision.id: revision for revision in _fetch(db, query, ids)}


def with_ancestors(db: Connection, newest: Iterable[Revision]) -> dict[str, Revision]:
    """These revisions and all that came before them, by id."""
    found: dict[str, Revision] = {}
    generation = {revision.id: revision for revision in newest}
    while generation:
        found |= generation
        generation = by_id(
            db, list({a for r in generation.values() for a in r.ancestors if a not in found})
        )
    return found


def since(db: Connection, after: int) -> list[Revision]:
    query = sa.select(revisions).where(revisions.c.pk > after)
    return list(map(Revision._make, db.execute(query)))


def with_words(db: Connection, layer: str) -> Iterable[tuple[int, int, str, str]]:
    """The pk, start, text and body of each passage whose words this layer has corrected."""
    query = (
        sa.select(passages.c.pk, passages.c.start, passages.c.text, revisions.c.body)
        .join_from(annotations, revisions, annotations.c.revision == revisions.c.pk)
        .join(passages, passages.c.pk == annotations.c.passage)
        .where(annotations.c.layer == layer, passages.c.hidden == 0)
        .where(revisions.c.body.contains('"words":'))
    )
    return db.execute(query).all()


def layers_in_use(db: Connection) -> set[str]:
    return set(db.scalars(sa.select(annotations.c.layer).distinct()))


def latest_finished(db: Connection, person: Person, count: int) -> Sequence[str]:
    """The bodies of the passages that a person has most lately finished by hand. Of identical
    ones in a row, which are finished together, only the first is given."""
    r, a = revisions.c, annotations.c
    recent = r.pk > last_revision(db) - _RECENT_REVISIONS
    is_head = (a.passage == r.passage) & (a.layer == r.layer) & (a.revision == r.pk)
    finished = sa.exists().where(is_head, a.state == State.DONE.value)
    query = sa.select(passages.c.text, r.body).join_from(revisions, passages)
    query = query.where(recent, r.author == person.id, r.origin == "edit", finished)
    with db.execute(query.order_by(r.pk.desc())) as found:
        runs = islice(groupby(found, lambda row: row.text), count)
        return [list(run)[-1].body for _text, run in runs]
