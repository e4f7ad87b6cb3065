"""The stretches inside spans, with the features that say which are spans of their own."""

from typing import NamedTuple

import numpy as np

from tlpdesk.suggest.clues import AROUND, FIRST, LAST, LEADING, LENGTH, STRING, TRAILING, WORDS
from tlpdesk.suggest.hints import FAMILY, HINTS, Known
from tlpdesk.suggest.sheet import Cells
from tlpdesk.suggest.weights import Pointers, Rows, as_rows
from tlpdesk.taggers.arrays import Indexes, ranges
from tlpdesk.taggers.keys import combine

_GRADE, _STRENGTH, _SUFFIX = -HINTS, 1 - HINTS, 3 - HINTS
# Each feature joins a column of the stretch's own row with a column of its parent's. Of the last
# five, two point at the family of the stretch's string, and three at the parent's.
_ALONE = (LENGTH, STRING, WORDS, AROUND, LEADING, TRAILING, LAST, FIRST)
_PAIRS = [
    *((own, None) for own in _ALONE),
    *((LENGTH, parent) for parent in (LENGTH, STRING, LAST, FIRST, _GRADE)),
    (_GRADE, None),
    (_STRENGTH, None),
    (_SUFFIX, None),
    (LENGTH, None),
    (_STRENGTH, _SUFFIX),
]
_OWN = np.array([own for own, _parent in _PAIRS])
_PARENT = np.array([parent or 0 for _own, parent in _PAIRS])
_JOINED = np.array([parent is not None for _own, parent in _PAIRS])
_SALTS = np.arange(len(_PAIRS), dtype=np.int64) << 48
_POINTING, _BY_FAMILY = 5, -2


class Nest(NamedTuple):
    """For each stretch: its parent's place among the parents, its own cell, and its features."""

    parents: Indexes
    cells: Indexes
    rows: Rows
    pointers: Pointers


def nest(cells: Cells, rows: Rows, known: Known, parents: Indexes, families: Indexes) -> Nest:
    starts, ends = cells.first[parents], cells.last[parents]
    which = np.repeat(np.arange(len(parents)), ends - starts + 1)
    first = ranges(starts, ends - starts + 1)
    sizes = ends[which] - first + 1
    children, which = ranges(cells.origins[first], sizes), np.repeat(which, sizes)
    proper = children != parents[which]
    children, which = children[proper], which[proper]
    place = 2 * (cells.first[children] == starts[which]) + (cells.last[children] == ends[which])
    outer = (rows[parents[:, None], _PARENT] * _JOINED).astype(np.int64) << 24
    keys = rows[children[:, None], _OWN] + outer[which] + _SALTS + (place[:, None] << 56)
    keys[:, _BY_FAMILY] += families[which] << 24
    pointers = np.empty((len(children), _POINTING), np.int8)
    pointers[:, :2] = known[children, FAMILY, None]
    pointers[:, 2:] = families[which, None]
    return Nest(which, children, as_rows(combine(keys.view(np.uint64), 1)), pointers)
