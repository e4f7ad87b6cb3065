"""Puts a table's rows in a form that stays the same when a spreadsheet saves them again."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.formats.table import column_key
from tlpdesk.reports.cells import Meanings
from tlpdesk.reports.dates import as_date, date_meanings
from tlpdesk.reports.numbers import number_meanings

_NUMBER_COLUMN = re.compile(
    r"^id$|order|\bwo(?:num)?\b|aufnr|ticket|notification|\bjob\b|单号|工单"
)
_DATE = re.compile(r"\w{1,9}[-/.年 ]\w{1,9}[-/.月 ,]+\d{1,4}")
_TIME = re.compile(r"(\d{1,2}):(\d\d)")
_DIGIT = re.compile(r"\d")
_LONGEST_VALUE = 40
_SAMPLE = 200

# A row's id, text and metadata.
Raw = tuple[str, str, Mapping[str, Any]]


class Day(NamedTuple):
    """`key` is the same whichever of day and month comes first. `readings` has the days that the
    cell can mean, which is one unless its whole column is ambiguous."""

    key: tuple[int, ...]
    readings: tuple[float, ...]

    def agrees(self, other: "Day") -> bool:
        few, many = sorted((self.readings, other.readings), key=len)
        return self.key == other.key and (few == many or (len(few) == 1 and few[0] in many))


class Row(NamedTuple):
    """`number` is its own id or its order number. `cells` goes by `column_key`, and is "" where
    blank. `days` has those that are dates."""

    raw: Raw
    text: str
    number: str
    cells: dict[str, object]
    days: dict[str, Day]


def comparable(raws: Sequence[Raw]) -> list[Row]:
    """The rows of one file, since a column is written in one style."""
    cells: dict[str, list[object]] = {}
    days: dict[str, list[Day | None]] = {}
    numbers: list[str] = []
    for name in {name: None for _id, _text, meta in raws for name in meta}:
        key, typed = column_key(name), [str(raw[2].get(name, "")).strip() for raw in raws]
        filled = [cell for cell in typed[:: len(typed) // _SAMPLE + 1] if cell]
        if 2 * sum(bool(_DATE.match(c) and _as_date(c)) for c in filled) > len(filled):
            read = {cell: _day(cell, own) for cell, own in _readings(typed, _as_date).items()}
            days[key] = list(map(read.get, typed))
            cells[key] = [day.key if day else c for day, c in zip(days[key], typed, strict=True)]
            continue
        if not numbers and _NUMBER_COLUMN.search(key) and _numbers_rows(typed):
            numbers = typed
        amounts = _readings(typed, _as_amount)
        plain = {c: f"{amounts[c][0]:.15g}" if c in amounts else _plain(c) for c in set(typed)}
        cells[key] = list(map(plain.__getitem__, typed))
    return [
        Row(
            raw,
            " ".join(raw[1].split()),
            _plain((numbers[at] if numbers else "") if is_row_hash(raw[0]) else raw[0]),
            {key: own[at] for key, own in cells.items()},
            {key: day for key, own in days.items() if (day := own[at])},
        )
        for at, raw in enumerate(raws)
    ]


def _plain(cell: str) -> str:
    return cell.lstrip("0") or "0" if cell.isdecimal() else cell


def _as_date(cell: str) -> Meanings:
    return date_meanings(cell.lower()) if len(cell) <= _LONGEST_VALUE else {}


def _as_amount(cell: str) -> Meanings:
    is_short = len(cell) <= _LONGEST_VALUE
    return number_meanings(cell.lower()) if is_short and not cell.isdecimal() else {}


def _readings(
    cells: Iterable[str], read: Callable[[str], Meanings]
) -> dict[str, tuple[float, ...]]:
    """What each cell means in those of its styles that fit most of the column."""
    meanings = {cell: own for cell in set(cells) if (own := read(cell))}
    fits = Counter(style for own in meanings.values() for style in own)
    found = {}
    for cell, own in meanings.items():
        best = max(map(fits.__getitem__, own))
        found[cell] = tuple({value: None for style, value in own.items() if fits[style] == best})
    return found


def _day(cell: str, readings: tuple[float, ...]) -> Day:
    day, time = as_date(readings[0]), _TIME.search(cell)
    # A spreadsheet drops the seconds, and may count the hours to twelve.
    minutes = int(time[1]) % 12 * 60 + int(time[2]) if time else 0
    return Day((day.year, *sorted((day.month, day.day)), minutes), readings)


def _numbers_rows(cells: Sequence[str]) -> bool:
    """An order may have several rows, but an order's type has very many."""
    return 3 * len({cell for cell in set(cells) if _DIGIT.search(cell)}) > 2 * len(cells)
