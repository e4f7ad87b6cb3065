"""Who is assigned which passages, and how far each has come."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from tlpdesk.corpus.annotation import State
from tlpdesk.store.database import Connection, chunks, insert_rows, long_column, restamp
from tlpdesk.store.documents import LIVE
from tlpdesk.store.schema import annotations, assignments, passages

# A passage's pk and a person's id.
Assignment = tuple[int, str]

_a = assignments.c
_OWN = (annotations.c.passage == _a.passage) & (annotations.c.layer == _a.person)
_WITH_STATE = assignments.join(passages).outerjoin(annotations, _OWN)
_STATE: sa.ColumnElement[str] = sa.func.coalesce(annotations.c.state, sa.literal_column("'todo'"))


def is_shared_out(db: Connection) -> bool:
    return db.scalar(sa.select(_a.passage).limit(1)) is not None


def assignees(db: Connection, pks: Sequence[int]) -> dict[int, set[str]]:
    found: dict[int, set[str]] = defaultdict(set)
    for chunk in chunks(pks):
        for passage, person in db.execute(
            sa.select(_a.passage, _a.person).where(_a.passage.in_(chunk))
        ):
            found[passage].add(person)
    return found


def set_assigned(db: Connection, pairs: Sequence[Assignment], assigned: bool) -> list[Assignment]:
    """Give those that changed."""
    now = assignees(db, list({passage for passage, _person in pairs}))
    changed = [pair for pair in dict.fromkeys(pairs) if (pair[1] in now[pair[0]]) != assigned]
    if changed and assigned:
        insert_rows(db, assignments, ((person, passage) for passage, person in changed))
    elif changed:
        which = (_a.passage == sa.bindparam("p"), _a.person == sa.bindparam("who"))
        db.execute(
            sa.delete(assignments).where(*which), [{"p": p, "who": who} for p, who in changed]
        )
    if changed:
        restamp(db, "team_stamp")
    return changed


def share_of(db: Connection, person: str | None, *, unfinished: bool = False) -> Sequence[int]:
    """The passages assigned to one person, or to anyone, in order."""
    query = sa.select(_a.passage).select_from(_WITH_STATE).where(LIVE)
    if person:
        query = query.where(_a.person == person)
    if unfinished:
        query = query.where(_STATE.not_in([State.DONE.value]))
    return long_column(db, query.order_by(passages.c.document, passages.c.start))


def workloads(db: Connection) -> dict[str, dict[State, int]]:
    """For each person, their assigned passages by the state of their own work."""
    query = sa.select(_a.person, _STATE, sa.func.count()).select_from(_WITH_STATE).where(LIVE)
    found: dict[str, dict[State, int]] = defaultdict(dict)
    for person, state, count in db.execute(query.group_by(_a.person, _STATE)):
        found[person][State(state)] = count
    return found


def finished_counts(db: Connection) -> dict[str, int]:
    """How many passages each layer has finished, assigned or not."""
    query = sa.select(annotations.c.layer, sa.func.count()).join(passages).where(LIVE)
    done = query.where(annotations.c.state == State.DONE.value).group_by(annotations.c.layer)
    return dict(db.execute(done).all())
