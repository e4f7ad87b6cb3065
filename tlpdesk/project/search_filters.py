"""Which passages a search may list. Each answer is kept, and follows the journal."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice

import msgspec
import numpy as np

from tlpdesk.corpus.passage import Query
from tlpdesk.corpus.scheme import is_under
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project.browsing import sort_key
from tlpdesk.project.gate import Gate
from tlpdesk.project.labels import unknown_label
from tlpdesk.project.standing import named_person
from tlpdesk.search.conditions import meets
from tlpdesk.search.request import Filter, Mask, Numbers
from tlpdesk.store import documents, journal, search
from tlpdesk.store.database import Connection, stamps
from tlpdesk.store.passages import view_of

_KEPT_ANSWERS = 12
# Past this many touched passages, asking about them all is quicker.
_FEW = 20_000


class Filters:
    """`size` is always the number of rows that the search holds."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._answers: dict[Hashable, tuple[int, Numbers]] = {}
        self._values: dict[str, dict[str, int]] = {}
        self._verdicts: dict[tuple[str, str], Mask] = {}

    def allowed(self, db: Connection, where: Filter, size: int) -> Mask:
        standing, codec, now = self._gate.standing(db), self._gate.codec(db), stamps(db)
        view, person = standing.view, None
        if where.annotator:
            person = named_person(db, where.annotator)
            if person.id != standing.person.id:
                standing.require_sight()
                view = view_of(person.layer, False)
        if where.label and not any(is_under(label.name, where.label) for label in codec.labels):
            raise unknown_label(codec, where.label)
        query = Query(state=where.state, label=where.label or None)

        def read(found: Numbers, among: Sequence[int] | None) -> None:
            found[search.passing(db, view, codec, query, person, among)] = 1

        key = (view, query, person, now.scheme if where.label or where.state else "")
        allowed = self._follow(db, key, size, np.int8, read).astype(np.bool_)
        verdicts = {}
        for column, condition in where.meta:
            codes = self._column(db, column, size)
            known = self._verdicts.get((column, condition), np.zeros(0, np.bool_))
            new = map(meets(condition), islice(self._values[column], len(known), None))
            verdicts[column, condition] = known = np.append(known, np.fromiter(new, np.bool_))
            allowed &= known[codes]
        self._verdicts = verdicts or self._verdicts
        return allowed

    def commonest(self, db: Connection, column: str, size: int, most: int) -> list[str]:
        counts = np.bincount(self._column(db, column, size)[self.allowed(db, Filter(), size)])
        values = list(self._values[column])
        found = (values[at] for at in np.argsort(-counts)[:most] if at and counts[at])
        return sorted(found, key=sort_key)

    def _column(self, db: Connection, column: str, size: int) -> Numbers:
        """Each row's value, as its number in `_values`."""
        if column not in self._values:
            known = {name: 1 for names in documents.source_columns(db).values() for name in names}
            if column not in known:
                raise UserError(
                    _("The metadata has no column “{name}”. Its columns are: {names}.").format(
                        name=column, names=", ".join(known) or "–"
                    )
                )
        values = self._values.setdefault(column, {"": 0})

        def read(found: Numbers, among: Sequence[int] | None) -> None:
            for pk, meta in search.metadata(db, among):
                value = msgspec.json.decode(meta).get(column)
                found[pk] = values.setdefault("" if value is None else str(value), len(values))

        return self._follow(db, column, size, np.int32, read)

    def _follow(
        self,
        db: Connection,
        key: Hashable,
        size: int,
        kind: type[np.int8 | np.int32],
        read: Callable[[Numbers, Sequence[int] | None], None],
    ) -> Numbers:
        """`read` fills in the rows that it is given, or all of them, which start as zero."""
        version, found = self._answers.pop(key, (None, np.zeros(0, kind)))
        now = stamps(db).version
        if version != now:
            touched = None if version is None else journal.touched_since(db, version)
            if touched is None or len(touched) > _FEW:
                read(found := np.zeros(size, kind), None)
            else:
                found = np.pad(found, (0, size - len(found)))
                found[touched] = 0
                read(found, touched)
        self._answers[key] = now, found
        if len(self._answers) > _KEPT_ANSWERS:
            del self._answers[next(iter(self._answers))]
        return found
