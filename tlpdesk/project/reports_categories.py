"""The categories of the rows in a failure report: given, or else predicted."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.categories import CLASSIFIER, by_set, filled_in, set_of, value_of
from tlpdesk.corpus.scheme import Kind
from tlpdesk.i18n import _
from tlpdesk.project.categories import last_training
from tlpdesk.reports.ledger import CategorySet
from tlpdesk.store import categories
from tlpdesk.store.codec import Codec, parse
from tlpdesk.store.database import Connection

# A passage's categories, each with its confidence if it is predicted.
Sure = Sequence[tuple[str, float | None]]


def _set_names(codec: Codec) -> list[str]:
    return list(by_set(name for kind, name in codec.ids if kind is Kind.CATEGORY))


class Sorter:
    def __init__(self, db: Connection, codec: Codec) -> None:
        self._db, self._codec = db, codec

    @cached_property
    def _worked_since_training(self) -> dict[str, set[int]]:
        trained = filter(None, (last_training(self._db, name) for name in _set_names(self._codec)))
        return {own.set: categories.worked_since(self._db, own.last_revision) for own in trained}

    def categories(self, pk: int, state: str, body: str | None, guesses: Mapping[str, str]) -> Sure:
        """They hold before a passage is finished, as when they came from a column. Finishing it
        with none of a set overrules what was predicted until then."""
        named = self._codec.name
        own = named(parse(body)).categories if body and '"categories":' in body else ()
        sure = named(parse(guesses[CLASSIFIER])).sureness() if CLASSIFIER in guesses else {}
        if sure and state == State.DONE:
            worked = self._worked_since_training
            sure = {n: s for n, s in sure.items() if pk not in worked.get(set_of(n), ())}
        return tuple((name, None if name in own else sure[name]) for name in filled_in(own, sure))


def sets_of(
    codec: Codec, count: int, rows: Sequence[int], held: Sequence[Sure]
) -> dict[str, CategorySet]:
    """For `count` rows, given each passage's row and categories."""
    sets = {name: CategorySet([()] * count, [None] * count) for name in _set_names(codec)}
    for row, own in zip(rows, held, strict=True):
        for name, sure in own:
            found = sets[set_of(name)]
            found.values[row] = tuple(sorted({*found.values[row], value_of(name)}))
            if sure is not None:
                found.confidences[row] = min(sure, found.confidences[row] or sure)
    return {name or _("Categories"): own for name, own in sets.items()}
