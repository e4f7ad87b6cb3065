"""Pages laid out as units, with their spans counted in units and every stretch as a key."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tlpdesk.suggest.notebook import Mark, Page
from tlpdesk.taggers.arrays import Flags, Indexes, Keys, ranges
from tlpdesk.taggers.keys import Substrings, combine
from tlpdesk.taggers.units import Script, Units

# The most units in a span that is learnt or suggested.
WIDEST = 48


class Cells(NamedTuple):
    """Every stretch of up to some number of units. Those that unit `i` opens are numbered from
    `origins[i]`, shortest first."""

    origins: Indexes
    first: Indexes
    last: Indexes

    @classmethod
    def of(cls, room: Indexes, reach: int) -> "Cells":
        """`room` says how many units each one's text has from it on."""
        sizes, units = np.minimum(room, reach), np.arange(len(room))
        return cls(np.append(0, np.cumsum(sizes)), np.repeat(units, sizes), ranges(units, sizes))

    def at(self, first: Indexes, last: Indexes) -> Indexes:
        numbers: Indexes = self.origins[first] + last - first
        return numbers


@lru_cache(256)
def page_cells(count: int, reach: int) -> Cells:
    return Cells.of(np.arange(count, 0, -1), reach)


class Marks(NamedTuple):
    first: Indexes
    last: Indexes
    labels: Indexes

    def between(self, start: int, stop: int) -> tuple["Marks", slice]:
        """Those that open in these units, counted from `start`, and their places among all."""
        own = slice(*self.first.searchsorted((start, stop)))
        return Marks(self.first[own] - start, self.last[own] - start, self.labels[own]), own


_NO_MARKS = Marks(*np.empty((3, 0), np.intp))


def singulars(units: Units) -> Keys:
    """The units' keys, without the s that ends an English plural."""
    ends, letters = units.ends, units.folded
    long = (units.scripts == Script.LETTER) & (ends - units.starts > 3)
    plural = long & (letters[ends - 1] == ord("s")) & (letters[ends - 2] != ord("s"))
    return units.substrings(units.starts, ends - plural)


class Sheet:
    """`outer` says which of the spans lie in no other, and `inside` which edges between units
    lie inside a span."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self.units = Units([page.text for page in pages])
        self.keys: Keys = combine(singulars(self.units), 1, 1)
        self._substrings = Substrings(self.keys)
        self.spans = self.locate([page.spans for page in pages])
        self.rejected = self.locate([page.rejected for page in pages])
        first, last, _labels = self.spans
        self.outer: Flags = np.zeros(len(first), bool)
        self.inside: Flags = np.zeros(len(self.units) + 1, bool)
        reached = -1
        for number, (start, end) in enumerate(zip(first.tolist(), last.tolist(), strict=True)):
            if start > reached:
                self.outer[number] = self.inside[start + 1 : end + 1] = True
                reached = end

    def strings(self, first: Indexes, last: Indexes) -> Keys:
        """Equal for stretches that differ only in case, width, spaces, plurals or which digits."""
        return self._substrings(first, last + 1)

    def locate(self, marks: Sequence[Sequence[Mark]]) -> Marks:
        """In text order, longest first. A span that ends inside a unit takes all of that unit.
        One that is blank, too wide or runs off its page is left out."""
        if not any(marks):
            return _NO_MARKS
        units = self.units
        flat = np.array([mark for own in marks for mark in own], np.intp).reshape(-1, 3)
        owners = np.repeat(np.arange(len(marks)), [len(own) for own in marks])
        origins = units.origins[owners]
        first = np.searchsorted(units.ends, origins + flat[:, 0], "right")
        last = np.searchsorted(units.starts, origins + flat[:, 1]) - 1
        fits = origins + flat[:, 1] < units.origins[owners + 1]
        kept = np.flatnonzero((first <= last) & (last - first < WIDEST) & fits)
        kept = kept[np.lexsort((-last[kept], first[kept]))]
        return Marks(first[kept], last[kept], flat[kept, 2])
