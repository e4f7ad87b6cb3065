"""Counts under 64-bit keys, in a hash table that whole arrays of keys go through at once."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tlpdesk.taggers.arrays import Indexes, Keys

Arrays = dict[str, NDArray[Any]]
Tallies = NDArray[np.int32]

_SCRAMBLE = np.uint64(0xBF58476D1CE4E5B9)
_FIRST_SIZE = 1 << 12


@njit(cache=True)
def _probe(table: Keys, keys: Keys, insert: bool, slots: Indexes) -> int:
    """Fills `slots`, with -1 for a key that is absent. Gives the number of keys inserted."""
    mask, inserted = len(table) - 1, 0
    for index in range(len(keys)):
        # An empty slot holds 0, so that key counts as 1.
        key = max(keys[index], np.uint64(1))
        slot = np.int64((key * _SCRAMBLE) >> np.uint64(32)) & mask
        while table[slot] != key and table[slot] != 0:
            slot = (slot + 1) & mask
        if insert and table[slot] == 0:
            table[slot] = key
            inserted += 1
        slots[index] = slot if table[slot] == key else -1
    return inserted


class Counts:
    """`values` has a row of `width` counts for each slot. Its last row, which -1 picks, stays 0."""

    def __init__(self, width: int) -> None:
        self._keys = np.zeros(_FIRST_SIZE, np.uint64)
        self.values: Tallies = np.zeros((_FIRST_SIZE + 1, width), np.int32)
        self.size = 0

    def find(self, keys: Keys) -> Indexes:
        slots = np.empty(keys.shape, np.intp)
        _probe(self._keys, keys.ravel(), False, slots.ravel())
        return slots

    def insert(self, keys: Keys) -> Indexes:
        """The keys' slots. Slots found earlier may have moved."""
        if 2 * (self.size + len(keys)) > len(self._keys):
            old_keys, old_values = self.items()
            size = 1 << (2 * (self.size + len(keys))).bit_length()
            self._keys, self.size = np.zeros(size, np.uint64), 0
            self.values = np.zeros((size + 1, self.values.shape[1]), np.int32)
            self.put(old_keys, old_values)
        slots = np.empty(len(keys), np.intp)
        self.size += _probe(self._keys, keys, True, slots)
        return slots

    def get(self, keys: Keys) -> Tallies:
        """The first count of each key."""
        counts: Tallies = self.values[self.find(keys), 0]
        return counts

    def add(self, keys: Keys, change: int) -> None:
        slots = self.insert(keys)
        np.add.at(self.values[:, 0], slots, np.int32(change))

    def put(self, keys: Keys, values: Tallies) -> None:
        slots = self.insert(keys)
        self.values[slots] = values

    def items(self) -> tuple[Keys, Tallies]:
        used = np.flatnonzero(self.values.any(1))
        return self._keys[used], self.values[used]
