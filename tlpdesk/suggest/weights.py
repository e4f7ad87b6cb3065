"""A table of hashed weights, trained by AdaGrad with dropout.

A row has a weight for any span (column 0), one for each family, and in its last column one for
whichever family the feature points at, so that trust in a hint carries over to new labels.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tlpdesk.suggest.counts import Arrays
from tlpdesk.taggers.arrays import Floats, Keys

Rows = NDArray[np.int32]
Pointers = NDArray[np.int8]

_BITS = 20
_SCRAMBLE = np.uint64(0xBF58476D1CE4E5B9)
_SHIFT = np.uint64(64 - _BITS)
# A feature takes up to this many rows in a run.
_SPARE = 3
ROWS = (1 << _BITS) + _SPARE
ABSENT = -1

_RATE, _FLOOR = 0.1, 0.05
# How much faster the weight for a pointed-at family moves.
_POINTED = 2.0
_FIRST_WIDTH = 8
# An error smaller than this teaches nothing.
_SLIGHT = 0.01


def width_for(size: int) -> int:
    """The columns of a table for `size` less 1 families. Some are spare, as widening is slow."""
    return max(_FIRST_WIDTH, size // 4 * 4 + 4)


def as_rows(keys: Keys) -> Rows:
    return ((keys * _SCRAMBLE) >> _SHIFT).astype(np.int32)


@njit(cache=True, inline="always")
def as_row(key: np.uint64) -> np.int32:
    return np.int32((key * _SCRAMBLE) >> _SHIFT)


@njit(cache=True)
def _thin(rows: Rows, share: float, seed: int) -> None:
    flat, limit = rows.ravel(), np.uint32(share * 65536)
    for index in range(len(flat)):
        luck = np.uint32(np.uint32(flat[index] ^ seed) * np.uint32(0x9E3779B1))
        luck = np.uint32(np.uint32(luck ^ (luck >> np.uint32(15))) * np.uint32(0x85EBCA6B))
        flat[index] |= -np.int32(np.uint32(luck >> np.uint32(16)) < limit)


@njit(cache=True, fastmath=True)
def _score(table: Floats, rows: Rows, pointers: Pointers, scale: float, scores: Floats) -> None:
    items, run, width = scores.shape
    flat, out, first_hint = table.ravel(), scores.ravel(), rows.shape[1] - pointers.shape[1]
    size = np.uint64(run * width)
    for item in range(items):
        to = np.uint64(item) * size
        for feature in range(rows.shape[1]):
            row = rows[item, feature]
            if row != ABSENT:
                start = np.uint64(row * width)
                for column in range(size):
                    out[to + column] += flat[start + column]
                if feature >= first_hint and pointers[item, feature - first_hint]:
                    scores[item, 0, pointers[item, feature - first_hint]] += table[row, width - 1]
        for part in range(run):
            shared = scores[item, part, 0]
            for column in range(width):
                scores[item, part, column] = (scores[item, part, column] + shared) * scale


@njit(cache=True, fastmath=True)
def _update(table: Floats, squares: Floats, rows: Rows, pointers: Pointers, errors: Floats) -> None:
    items, run, width = errors.shape
    first_hint = rows.shape[1] - pointers.shape[1]
    for item in range(items):
        for part in range(run):
            square = np.float32(0)
            for column in range(width - 1):
                square += errors[item, part, column] ** 2
            if square < _SLIGHT * _SLIGHT:
                continue
            for feature in range(rows.shape[1]):
                if rows[item, feature] == ABSENT:
                    continue
                row = rows[item, feature] + part
                squares[row] += square
                step = np.float32(_RATE / math.sqrt(_FLOOR + squares[row]))
                for column in range(width - 1):
                    table[row, column] -= step * errors[item, part, column]
                if feature >= first_hint and pointers[item, feature - first_hint]:
                    family = pointers[item, feature - first_hint]
                    table[row, width - 1] -= _POINTED * step * errors[item, part, family]


class Weights:
    """`rows` has a row of features for each item, and `pointers` covers its last columns. Each
    feature stands for `run` rows of the table. Training drops the share `dropped` of them."""

    def __init__(self, dropped: float) -> None:
        self._table: Floats = np.zeros((ROWS, _FIRST_WIDTH), np.float32)
        self._squares: Floats = np.zeros(ROWS, np.float32)
        self._dropped = dropped

    @property
    def width(self) -> int:
        return int(self._table.shape[1])

    def widen(self, width: int) -> None:
        used, wider = np.flatnonzero(self._squares), np.zeros((ROWS, width), np.float32)
        wider[used] = np.insert(self._table[used], [-1] * (width - self.width), 0, axis=1)
        self._table = wider

    def clear(self, rows: Rows) -> None:
        self._table[rows] = self._squares[rows] = 0

    def thin(self, rows: Rows, seed: int) -> Rows:
        """Without some features, as a new passage would lack some."""
        kept = rows.copy()
        _thin(kept, self._dropped, seed)
        return kept

    def score(self, rows: Rows, pointers: Pointers | None, run: int, thinned: bool) -> Floats:
        scores = np.zeros((len(rows), run, self.width), np.float32)
        scale = 1.0 if thinned else 1 - self._dropped
        _score(self._table, rows, _or_none(pointers, rows), scale, scores)
        return scores

    def update(self, rows: Rows, pointers: Pointers | None, errors: Floats) -> None:
        """`errors` is chance less truth, in the shape of the scores."""
        _update(self._table, self._squares, rows, _or_none(pointers, rows), errors)

    def dump(self) -> Arrays:
        rows = np.flatnonzero(self._squares).astype(np.int32)
        return {"rows": rows, "table": self._table[rows], "squares": self._squares[rows]}

    def restore(self, arrays: Arrays) -> None:
        rows = arrays["rows"]
        self._table = np.zeros((ROWS, arrays["table"].shape[1]), np.float32)
        self._table[rows], self._squares[rows] = arrays["table"], arrays["squares"]


def _or_none(pointers: Pointers | None, rows: Rows) -> Pointers:
    return np.empty((len(rows), 0), np.int8) if pointers is None else pointers
