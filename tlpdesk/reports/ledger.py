"""The rows of a project, with their cells and what was found in their text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray

from tlpdesk.corpus.people import name_key
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.reports.cells import Cell, Mask, Reading, read_column, tidy
from tlpdesk.reports.dates import date_meanings
from tlpdesk.reports.guessing import guess_columns, kinds_of
from tlpdesk.reports.numbers import number_meanings, units
from tlpdesk.reports.values import BLANK, MONTH, Setup

Texts = NDArray[np.object_]

# The text of a row that adds up others, and is no work order.
is_total = re.compile(
    r"(?i)\s*(?:(?:grand |sub-?)?totals?|[合总總小]\s*[计計])\s*[:：]?\s*"
).fullmatch


class CategorySet(NamedTuple):
    """Each row's values, and the least confidence of those that are predicted."""

    values: list[tuple[str, ...]]
    confidences: list[float | None]


@dataclass
class Ledger:
    """A row is a document, and is known by its place in `rows`.

    `rows` has its `document`, first `passage`, `file` and a hash of its `content`. It says whether
    the row is a `total`, and whether any of it is `untagged` or `predicted`. `findings` has a
    `row`, a `rank`, an `item` and a `detail`, once for each row, with the `passage` and whether it
    is `predicted`. `mentions` has a `row`, `label` and `name`. `columns` are the metadata, and
    `sets` the categories.
    """

    rows: pd.DataFrame
    findings: pd.DataFrame
    mentions: pd.DataFrame
    columns: Mapping[str, Sequence[Cell]]
    sets: Mapping[str, CategorySet]
    _read: dict[tuple[str, bool, str], Reading] = field(default_factory=dict)
    _values: dict[str, Texts] = field(default_factory=dict)
    _units: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def cells(self) -> dict[str, Sequence[Cell]]:
        """A set of categories takes the place of the column that it was seeded from."""
        joined = {name: list(map("; ".join, own.values)) for name, own in self.sets.items()}
        return {**self.columns, **joined}

    @cached_property
    def kinds(self) -> tuple[list[str], list[str]]:
        """The columns of numbers, and those of dates."""
        return kinds_of(self.columns)

    def fitted(self, setup: Setup) -> Setup:
        """Less the columns that are not there."""
        amount, date, asset, group = (
            name if not name or name == MONTH or name in self.cells else None
            for name in (setup.amount, setup.date, setup.asset, setup.group)
        )
        where = {name: value for name, value in setup.where.items() if name in self.cells}
        setup = replace(setup, amount=amount, date=date, asset=asset, group=group, where=where)
        if date or (date is None and self.kinds[1]):
            return setup
        return replace(setup, group=None if group == MONTH else group, since="", until="")

    def complete(self, setup: Setup) -> Setup:
        """With the guesses filled in."""
        setup = guess_columns(setup, list(self.cells), *self.kinds)
        grouped = "" if setup.group == MONTH else setup.group
        for name in (setup.amount, setup.date, setup.asset, grouped, *setup.where):
            if name and name not in self.cells:
                message = _("There is no column called “{name}”. The columns are: {columns}.")
                raise UserError(message.format(name=name, columns=", ".join(self.cells) or "–"))
        if not setup.date and (setup.group == MONTH or setup.since or setup.until):
            raise UserError(_("Months need a column of dates. Choose one (--date)."))
        paired = set(self.findings["rank"].unique())
        rank = setup.rank or (
            "problems" if "problems" in paired else "actions" if "actions" in paired else "items"
        )
        return replace(setup, rank=rank)

    def reading(self, setup: Setup, *, dates: bool) -> Reading:
        name = (setup.date if dates else setup.amount) or ""
        key = name, dates, setup.styles.get(name, "")
        if key not in self._read:
            cells = self.cells[name] if name else [""] * len(self.rows)
            meanings = date_meanings if dates else number_meanings
            self._read[key] = read_column(cells, meanings, key[2], self.rows["file"].tolist())
        return self._read[key]

    def units(self, name: str) -> list[str]:
        if name not in self._units:
            self._units[name] = units(self.cells[name])
        return self._units[name]

    def values(self, name: str) -> Texts:
        """A column's cells, with those that differ only in case and spacing spelt alike."""
        if name not in self._values:
            cells = pd.Series(self.cells[name], dtype=object)
            spelt: dict[str, str] = {}
            names = {
                cell: spelt.setdefault(value_key(cell), " ".join(str(cell).split()) or BLANK)
                for cell in cells.value_counts().index
            }
            self._values[name] = cells.map(names).to_numpy(object)
        return self._values[name]

    def choices(self, name: str) -> list[str]:
        """What a filter can ask for, once for each row that has it."""
        if name in self.sets:
            return [value for own in self.sets[name].values for value in own or (BLANK,)]
        return list(self.values(name))

    def placed_by_prediction(self, setup: Setup) -> Mask:
        """Which rows pass a filter, or are in their group, by a predicted category."""
        found = np.zeros(len(self.rows), bool)
        for name in self.sets.keys() & {setup.group, *setup.where}:
            found |= ~np.isnan(np.array(self.sets[name].confidences, float))
        return found

    def months(self, setup: Setup) -> Texts:
        codes, days = pd.factorize(self.reading(setup, dates=True).values)
        names = days.astype("datetime64[D]").astype("datetime64[M]").astype(str).tolist()
        return np.array([*names, BLANK], object)[codes]

    def wanted(self, setup: Setup) -> Mask:
        """Which rows pass the filters. A row with several categories passes for each."""
        kept = ~self.rows["total"].to_numpy(bool)
        for name, value in setup.where.items():
            values = self.values(name)
            key = "" if value == BLANK else value_key(value)
            same = [v for v in set(values) if (value_key(v) if v != BLANK else "") == key]
            passes = values == (same[0] if same else None)
            if name in self.sets:
                held = self.sets[name].values
                matching = {own for own in set(held) if key in map(value_key, own)}
                passes |= np.array([own in matching for own in held], bool) & bool(key)
            kept &= passes
        if setup.since or setup.until:
            months = self.months(setup)
            kept &= (months != BLANK) & (months >= setup.since) & (months <= (setup.until or "9"))
        return kept


def value_key(cell: Cell) -> str:
    return tidy(cell) or name_key(str(cell))
