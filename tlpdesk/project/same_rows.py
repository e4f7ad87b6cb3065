"""Finds which rows of a newer export are rows that the project has under another id."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.project.row_cells import Raw, Row, comparable

# Columns that change while a work order stays the same one, and the counter of an export's rows.
_CHANGING = re.compile(
    r"cost|amount|price|total|hours|hrs|labou?r|qty|quantity|duration|downtime|status|state"
    r"|finish|clos|complet|\bend|updated|modified|changed|export|^(?:no\.?|#\d*|row|line)$"
    r"|费|成本|金额|价|工时|数量|时长|状态|完成|完工|结束|更新|导出|序号"
)
# The share of the smaller of two files that is in both, if they may be exports of one table, and
# if they surely are. Tables repeat some rows by chance.
_MAYBE, _SURELY = 0.1, 0.3

# An older row, and the newer.
Pair = tuple[Raw, Raw]
# From a row and the columns that both tables have, what its twin must share. None passes it over.
_Columns = tuple[str, ...]
_Key = Callable[[Row, _Columns], Hashable]


@dataclass
class Twins:
    """Only the user can say whether a `doubtful` pair is one row. One that is merely `alike` has
    too little to suggest it."""

    same: list[Pair] = field(default_factory=list)
    doubtful: list[Pair] = field(default_factory=list)
    alike: list[Pair] = field(default_factory=list)


class KnownRows:
    """The project's rows, indexed once for all the files of an import."""

    def __init__(self) -> None:
        self._files: list[list[Row]] = []
        self._by_id: dict[str, tuple[int, Row]] = {}
        self._by_clue: dict[Hashable, list[Row]] = defaultdict(list)

    def add_file(self, raws: Sequence[Raw]) -> None:
        rows = comparable(raws)
        for row in rows:
            self._by_id[row.raw[0]] = len(self._files), row
            for clue in _clues(row):
                self._by_clue[clue].append(row)
        self._files.append(rows)

    def twins(self, raws: Sequence[Raw], known: Collection[str]) -> Twins:
        """`raws` are all the rows of one file, and `known` the ids that need no looking for."""
        search = _Search([row for row in comparable(raws) if row.raw[0] not in known], known)
        clues = {clue: None for row in search.new for clue in _clues(row)}
        search.offer([old for clue in clues for old in self._by_clue.get(clue, ())])
        found = Twins(
            search.pair(lambda row, _shared: row.number and (row.number, row.text), _no_other_day)
            + search.pair(_whole, _same_table)
        )
        ids = [*known, *(old[0] for old, _new in found.same)]
        if overlapping := self._files_with(ids, len(raws), _MAYBE):
            search.offer([row for file in overlapping for row in self._files[file]])
            found.same += search.pair(lambda row, _shared: row.number and (row.number, row.text))
            completed = search.pair(_steady, lambda a, b: _same_day(a, b) and _same_table(a, b))
            completed += search.pair(_text_and_day, _filled_in)
            is_sure = self._files_with(ids, len(raws), _SURELY)
            (found.same if is_sure else found.doubtful).extend(completed)
            found.doubtful += (
                search.pair(lambda row, _shared: row.number)
                + search.pair(_text_and_day, _same_day)
                + search.pair(_steady, _no_other_day)
                + search.pair(_without_text, _same_day)
            )
            return found
        found.doubtful = search.pair(lambda row, _shared: row.number, _same_day)
        alike = search.pair(_steady, _same_day)
        if self._files_with([old[0] for old, _new in alike], len(raws), _SURELY):
            found.doubtful += alike
        else:
            found.alike = alike
        return found

    def _files_with(self, ids: Sequence[str], size: int, share: float) -> list[int]:
        counts = Counter(self._by_id[id_][0] for id_ in ids if id_ in self._by_id)
        return [
            file
            for file, count in sorted(counts.items())
            if counts.total() >= share * size or count >= share * len(self._files[file])
        ]


class _Search:
    """Pairs the new rows with the older ones that their file lacks, each at most once."""

    def __init__(self, new: list[Row], present: Collection[str]) -> None:
        self.new = new
        self._seen = set(present)
        self._gone: dict[_Columns, dict[str, Row]] = defaultdict(dict)

    def offer(self, olds: Sequence[Row]) -> None:
        for old in olds:
            if old.raw[0] not in self._seen:
                self._seen.add(old.raw[0])
                self._gone[tuple(old.cells)][old.raw[0]] = old

    def pair(self, key: _Key, check: Callable[[Row, Row], bool] | None = None) -> list[Pair]:
        pairs: list[Pair] = []
        for columns, gone in self._gone.items():
            if not (gone and self.new):
                continue
            shared = tuple(name for name in columns if name in self.new[0].cells)
            waiting: dict[Hashable, dict[str, deque[Row]]] = defaultdict(dict)
            for old in gone.values():
                if own := key(old, shared):
                    waiting[own].setdefault(old.number, deque()).append(old)
            left = []
            for row in self.new:
                olds = _with_number(waiting.get(key(row, shared), {}), row.number)
                if olds and (check is None or check(olds[0], row)):
                    pairs.append((gone.pop(olds.popleft().raw[0]).raw, row.raw))
                else:
                    left.append(row)
            self.new = left
        return pairs


def _with_number(waiting: dict[str, deque[Row]], number: str) -> deque[Row] | None:
    """Rows with different numbers are different rows, whatever else they share."""
    if number:
        return waiting.get(number) or waiting.get("")
    while waiting and not waiting[last := next(reversed(waiting))]:
        del waiting[last]
    return waiting[last] if waiting else None


def _clues(row: Row) -> Iterator[Hashable]:
    if row.number:
        yield row.number
    for key in {day.key for day in row.days.values()} or [()]:
        yield row.text, key


def _whole(row: Row, shared: _Columns) -> Hashable:
    return (row.text, *map(row.cells.get, shared)) if shared else None


@cache
def _steady_columns(names: _Columns) -> list[str]:
    return [name for name in names if not _CHANGING.search(name)]


def _steady(row: Row, shared: _Columns) -> Hashable:
    return (row.text, *map(row.cells.get, _steady_columns(shared))) if shared else None


def _without_text(row: Row, shared: _Columns) -> Hashable:
    return tuple(map(row.cells.get, _steady_columns(shared)))


def _text_and_day(row: Row, shared: _Columns) -> Hashable:
    return next(((row.text, row.days[name].key) for name in shared if name in row.days), None)


def _agreements(old: Row, new: Row) -> list[bool]:
    return [day.agrees(new.days[name]) for name, day in old.days.items() if name in new.days]


def _same_day(old: Row, new: Row) -> bool:
    return any(_agreements(old, new))


def _no_other_day(old: Row, new: Row) -> bool:
    return any(_agreements(old, new) or [True])


def _same_table(old: Row, new: Row) -> bool:
    """Columns may have been added or, where a date tells rows apart, dropped. If both, the one
    that tells these two apart may only have been renamed."""
    if old.cells.keys() <= new.cells.keys():
        return _no_other_day(old, new)
    has_id = not is_row_hash(new.raw[0])
    return new.cells.keys() <= old.cells.keys() and (_no_other_day if has_id else _same_day)(
        old, new
    )


def _filled_in(old: Row, new: Row) -> bool:
    names = _steady_columns(tuple(old.cells))
    return _same_day(old, new) and all(old.cells[n] in ("", new.cells.get(n)) for n in names)
