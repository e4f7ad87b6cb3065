"""A user's table put together again from its documents, so that columns can be added to it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec import Struct

from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.formats.sheets import Cell
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _

# Three decimals may be thousands, and stay text.
_NEGATIVE = re.compile(r"-(?:0|[1-9][0-9]{0,11})(?:\.[0-9]{1,2})?")


class Layout(Struct, frozen=True):
    """How a table was read: its header, and which columns were the text and the id."""

    columns: tuple[str, ...]
    text: tuple[str, ...]
    id: str
    sheet: str | None


def _cell(value: object) -> str | int | float:
    """A value of the metadata, which may be any JSON."""
    if type(value) is str or type(value) is int or type(value) is float:
        return value
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return "" if value is None else str(value)


def columns_of(metas: Sequence[Mapping[str, Any]]) -> dict[str, list[str | int | float]]:
    """Exports that spell a heading in another case or spacing still have one column."""
    columns: dict[str, list[str | int | float]] = {}
    spelt: dict[str, str] = {}
    for name in dict.fromkeys(chain.from_iterable(metas)):
        cells = [_cell(meta.get(name)) for meta in metas]
        first = spelt.setdefault(column_key(name), name)
        if first == name or any(name in meta and first in meta for meta in metas):
            columns[name] = cells
        else:
            columns[first] = [
                a if b == "" else b for a, b in zip(columns[first], cells, strict=True)
            ]
    return columns


def _as_typed(cell: Cell) -> Cell:
    """A negative number is not a formula, and must not be guarded as one."""
    if isinstance(cell, str) and cell[:1] == "-" and _NEGATIVE.fullmatch(cell):
        return float(cell) if "." in cell else int(cell)
    return cell


class Original:
    """The columns have the names and the order of the first of `layouts`. Joined text columns stay
    one, in the place of the first."""

    def __init__(
        self,
        layouts: Sequence[Layout],
        documents: Sequence[tuple[str, str]],
        columns: Mapping[str, Sequence[Cell]],
    ) -> None:
        """`documents` has each row's id and text."""
        layout = layouts[0] if layouts else Layout((), ("text",), "", None)
        self._columns: dict[str, Sequence[Cell]] = {
            name: list(map(_as_typed, cells)) for name, cells in columns.items()
        }
        places = {name: at for at, name in enumerate(layout.columns)}
        if not all(is_row_hash(id_) for id_, _text in documents):
            ids = ["" if is_row_hash(id_) else id_ for id_, _text in documents]
            places[self.add(layout.id or "id", ids)] = places.get(layout.id, -2)
        texts = [text for _id, text in documents]
        places[self.add(" + ".join(layout.text), texts)] = places.get(layout.text[0], -1)
        ordered = sorted(self._columns, key=lambda name: places.get(name, len(layout.columns)))
        self._columns = {name: self._columns[name] for name in ordered}

    def add(self, name: str, cells: Sequence[Cell]) -> str:
        """Give the name that it got, since none of the user's is overwritten."""
        while name in self._columns:
            name = _("{name} (added)").format(name=name)
        self._columns[name] = cells
        return name

    def rows(self, wanted: Iterable[int] | None = None) -> Iterator[Sequence[Cell]]:
        """The header, and all the rows or those at these places."""
        yield list(self._columns)
        rows = list(zip(*self._columns.values(), strict=True))
        yield from rows if wanted is None else (rows[at] for at in wanted)
