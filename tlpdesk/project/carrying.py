"""Carries work from an older edition of a document onto the unchanged passages of the newer."""

import msgspec

from tlpdesk.corpus import editions
from tlpdesk.corpus.record import Record
from tlpdesk.project.gate import Draft, Write
from tlpdesk.store import annotations, rows
from tlpdesk.store.codec import EMPTY_BODY, parse, to_json
from tlpdesk.store.database import Connection
from tlpdesk.store.documents import Stored

# The setting that holds, for each document that was revised under another id, that id.
SUCCESSORS = "successors"


def successors(setting: str | None) -> dict[str, str]:
    return msgspec.json.decode(setting or "{}", type=dict[str, str])


def stored_successors(db: Connection) -> dict[str, str]:
    return successors(rows.get_setting(db, SUCCESSORS))


def note_successor(write: Write, old: str, new: str) -> None:
    """Earlier editions lead straight to the newest."""
    earlier = stored_successors(write.db).items()
    known = {id_: new if own == old else own for id_, own in earlier if id_ != new}
    write.set(SUCCESSORS, to_json(known | {old: new}))


def moved(write: Write, body: str, old: int, new: int, before: str, after: str) -> str | None:
    """A stored annotation of the text `before`, which starts at `old`, for `after` at `new`."""
    found = editions.renumbered(write.codec.forward(parse(body)).shifted(-old), before, after)
    return to_json(found.shifted(new)) if found else None


def carry_late(write: Write, old: Stored, new: Stored) -> int:
    """For work that was done on the old edition in another copy. A layer that has been edited on
    the new one stays as it is. Gives how many annotations were carried."""
    edition = Record(new.id, new.text, tuple(place.part() for place in new.places))
    ranges = [(place.start, place.end) for place in old.places]
    heads = annotations.heads(write.db, [place.pk for place in (*old.places, *new.places)])
    drafts = []
    for before, after in editions.kept_passages(old.text, ranges, edition):
        was, now = old.places[before], new.places[after]
        where = was.start, now.start, old.text[was.start : was.end], new.text[now.start : now.end]
        for layer, head in heads[was.pk].items():
            own = heads[now.pk].get(layer)
            present, body = own.body if own else EMPTY_BODY, moved(write, head.body, *where)
            if body and body != present:
                history = annotations.with_ancestors(write.db, [head]).values()
                if present in (EMPTY_BODY, *(moved(write, own.body, *where) for own in history)):
                    drafts.append(Draft(now.pk, layer, head.origin, body))
    write.revise(drafts)
    return len(drafts)
