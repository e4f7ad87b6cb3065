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
_DROPPED = 0.3
# An error smaller than this teaches nothing.
_SLIGHT = 0.01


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
def _update(
    table: Floats,
    squares: Floats,
    rows: Rows,
    pointers: Pointers,
    errors: Floats,
    rate: float,
    floor: float,
    slight: float,
    tied: float,
) -> None:
    items, run, width = errors.shape
    first_hint = rows.shape[1] - pointers.shape[1]
    for item in range(items):
        for part in range(run):
            square = np.float32(0)
            for column in range(width - 1):
                square += errors[item, part, column] ** 2
            if square < slight * slight:
                continue
            for feature in range(rows.shape[1]):
                if rows[item, feature] == ABSENT:
                    continue
                row = rows[item, feature] + part
                squares[row] += square
                step = np.float32(rate / math.sqrt(floor + squares[row]))
                for column in range(width - 1):
                    table[row, column] -= step * errors[item, part, column]
                if feature >= first_hint and pointers[item, feature - first_hint]:
                    family = pointers[item, feature - first_hint]
                    table[row, width - 1] -= tied * step * errors[item, part, family]


class Weights:
    """`rows` has a row of features for each item. `pointers` covers its last columns."""

    def __init__(self, width: int) -> None:
        self.table: Floats = np.zeros((ROWS, width), np.float32)
        self.squares: Floats = np.zeros(ROWS, np.float32)
        # How many passages have shown each feature.
        self.uses = np.zeros(ROWS, np.int32)

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def widen(self, width: int) -> None:
        self.table = np.insert(self.table, [-1] * (width - self.width), 0, axis=1)

    def release(self, rows: Rows) -> None:
        """A passage with these features is gone. Those that no other has shown start afresh."""
        self.uses[rows] -= 1
        unused = rows[self.uses[rows] <= 0]
        self.uses[unused] = self.table[unused] = self.squares[unused] = 0

    def dump(self) -> Arrays:
        rows = np.flatnonzero((self.squares > 0) | (self.uses > 0)).astype(np.int32)
        return {
            "rows": rows,
            "table": self.table[rows],
            "squares": self.squares[rows],
            "uses": self.uses[rows],
        }

    def restore(self, arrays: Arrays) -> None:
        rows = arrays["rows"]
        self.table = np.zeros((ROWS, arrays["table"].shape[1]), np.float32)
        self.table[rows], self.squares[rows] = arrays["table"], arrays["squares"]
        self.uses[rows] = arrays["uses"]

    def thin(self, rows: Rows, seed: int) -> None:
        """Drops features in place, as a new passage would lack some."""
        _thin(rows, _DROPPED, seed)

    def score(self, rows: Rows, pointers: Pointers, run: int, thinned: bool) -> Floats:
        scores = np.zeros((len(rows), run, self.width), np.float32)
        _score(self.table, rows, pointers, 1.0 if thinned else 1 - _DROPPED, scores)
        return scores

    def update(self, rows: Rows, pointers: Pointers, errors: Floats) -> None:
        """`errors` is chance less truth, in the shape of the scores."""
        _update(self.table, self.squares, rows, pointers, errors, _RATE, _FLOOR, _SLIGHT, _POINTED)
