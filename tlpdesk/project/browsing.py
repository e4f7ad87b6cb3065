"""Finds passages, and gives them as the user sees them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.passage import Passage, Query, Tally
from tlpdesk.corpus.scheme import labels_used
from tlpdesk.errors import ConflictError, UserError
from tlpdesk.i18n import _
from tlpdesk.project.gate import Gate, Write
from tlpdesk.project.labels import unknown_label
from tlpdesk.store import documents, journal, passages, predictions
from tlpdesk.store.codec import Codec
from tlpdesk.store.database import Connection, stamps
from tlpdesk.store.passages import PassageRow, View

EVERYTHING = Query()
_OPEN = (State.TODO, State.DRAFT)
_NUMBER = re.compile(r"\s*[-+]?\d[\d,]*(?:\.\d*)?\s*")


def passage_row(db: Connection, view: View, pk: int) -> PassageRow:
    if found := passages.get_passages(db, view, [pk]):
        return found[0]
    raise UserError(
        _("That passage is no longer here: it was removed, split, joined or reassigned.")
    )


def as_passage(codec: Codec, row: PassageRow) -> Passage:
    annotation = codec.decode(row.body, row.start)
    state = annotation.state
    if state is State.DISPUTED:
        annotation = replace(annotation, state=State.DRAFT if annotation.spans else State.TODO)
    meta = msgspec.json.decode(row.meta)
    return Passage(
        row.pk,
        row.document,
        row.start,
        row.end,
        row.text,
        row.heading,
        meta,
        state,
        annotation,
        row.source,
        row.page,
        row.row,
    )


def checked_row(write: Write, passage: Passage, new: Annotation) -> tuple[PassageRow, Annotation]:
    """The passage's row and present annotation, if `new` is sound and may take its place."""
    new.check(len(passage.text))
    codec = write.codec
    for kind, name in labels_used(new):
        if (kind, name) not in codec.ids:
            raise unknown_label(codec, name, kind)
    row = passage_row(write.db, write.gate.standing(write.db).view, passage.id)
    now = as_passage(codec, row)
    current = now.annotation
    # While a passage is disputed, whether gold is a draft or skipped does not show.
    known = [
        replace(a, state=current.state) if now.state is State.DISPUTED else a
        for a in (passage.annotation, new)
    ]
    if current not in known:
        raise ConflictError(
            _("This passage was changed after you read it, so your change was not saved.")
        )
    return row, current


class Passages:
    """Iterate it to read every passage in order, as the user sees it."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    @contextmanager
    def _read(self) -> Iterator[tuple[Connection, View, Codec]]:
        with self._gate.database.read() as db:
            yield db, self._gate.standing(db).view, self._gate.codec(db)

    def __iter__(self) -> Iterator[Passage]:
        return self.find()

    def __getitem__(self, id: int) -> Passage:
        with self._read() as (db, view, codec):
            return as_passage(codec, passage_row(db, view, id))

    def get(self, ids: Sequence[int]) -> list[Passage]:
        """In the order asked for, less those that are gone."""
        with self._read() as (db, view, codec):
            return [as_passage(codec, row) for row in passages.get_passages(db, view, ids)]

    def find(self, query: Query = EVERYTHING) -> Iterator[Passage]:
        ids = self.ids(query)
        for start in range(0, len(ids), 2000):
            yield from self.get(ids[start : start + 2000])

    def ids(self, query: Query = EVERYTHING) -> Sequence[int]:
        with self._read() as (db, view, codec):
            if query.sort != "meta":
                return passages.matching_pks(db, view, query, codec)
            keys = {
                row.pk: sort_key(msgspec.json.decode(row.meta).get(query.column))
                for row in passages.matching_rows(db, view, query, codec)
            }
        filled = [pk for pk, key in keys.items() if key]
        filled.sort(key=keys.__getitem__, reverse=query.descending)
        return filled + [pk for pk, key in keys.items() if not key]

    def around(self, id: int, before: int, after: int) -> list[Passage]:
        """The passage with its neighbours, in order. Empty if it is gone."""
        with self._read() as (db, view, codec):
            pks = [*passages.beside(db, view, id, before, backwards=True)[::-1], id]
            rows = passages.get_passages(db, view, pks + passages.beside(db, view, id, after))
        return [as_passage(codec, row) for row in rows] if any(row.pk == id for row in rows) else []

    def first(self) -> list[int]:
        with self._read() as (db, view, _codec):
            return passages.beside(db, view, None, 1)

    def successor(self, id: int) -> list[int]:
        """The passage, if any, that took the place of one that was split or joined."""
        with self._read() as (db, view, _codec):
            return [row.pk for row in passages.get_passages(db, view, passages.successor(db, id))]

    def open_after(self, id: int | None, count: int = 1) -> list[int]:
        """The next passages that need work, going round to the start at the end."""
        with self._read() as (db, view, _codec):
            found = passages.beside(db, view, id, count, states=_OPEN)
            if id and len(found) < count:
                found += passages.beside(db, view, None, count, states=_OPEN)
        return [pk for pk in dict.fromkeys(found) if pk != id][:count]

    def touched_since(self, version: int) -> tuple[int, list[int]]:
        """The project's version now, and the passages that have come, gone or changed in any way
        since that one. `get` leaves out those that are gone. Changes to the scheme or the terms
        touch no passage."""
        with self._gate.database.read() as db:
            return stamps(db).version, journal.touched_since(db, version)

    def tally(self) -> Tally:
        with self._read() as (db, view, codec):
            return passages.tally(db, view, codec)

    def sources(self) -> dict[str, list[str]]:
        """The imported files by name, each with its metadata columns."""
        with self._gate.database.read() as db:
            return documents.source_columns(db)

    def whole_files(self) -> list[str]:
        """The ids of the documents that are each a file, such as a standard."""
        with self._gate.database.read() as db:
            return documents.named_as_files(db)

    def predictors(self) -> list[str]:
        """The models that have predictions stored here."""
        with self._gate.database.read() as db:
            return list(predictions.prediction_models(db))

    def predictions(self, passage: Passage) -> dict[str, Annotation]:
        """What each model has stored for this passage."""
        with self._read() as (db, _view, codec):
            bodies = predictions.get_predictions(db, [passage.id])[passage.id]
        return {model: codec.decode(body, passage.start) for model, body in bodies.items()}


def sort_key(value: object) -> tuple[bool, float, str] | tuple[()]:
    """Numbers sort by size, before text. Blanks have no key, and come last either way."""
    text = "" if value is None else str(value).strip()
    if _NUMBER.fullmatch(text):
        return False, float(text.replace(",", "")), ""
    return (True, 0, text.casefold()) if text else ()
