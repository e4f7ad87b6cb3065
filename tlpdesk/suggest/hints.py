"""Turns what is remembered of a passage's strings into features of every span."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tlpdesk.suggest.weights import ABSENT, Pointers, Rows, as_row
from tlpdesk.taggers.arrays import Flags, Indexes

# The columns of what is known of a span's string: its commonest family and the next, a grade for
# all its counts, a strength from 1 to 3, and its term's family plus 1. All are 0 if unknown.
FAMILY, RIVAL, GRADE, STRENGTH, TERM = range(5)
Known = NDArray[np.int32]
HINTS = 16


# Without the signature it is compiled once for each constant that it is called with.
@njit("int32(int64, int64, int64, int64)", cache=True)
def _row(kind: int, first: int, second: int, third: int) -> np.int32:
    key = np.uint64(((kind * 4099 + first) * 4099 + second) * 4099 + third)
    key *= np.uint64(0x9E3779B97F4A7C15)
    return np.int32(as_row(key ^ (key >> np.uint64(29))))


@njit(cache=True)
def fill_hints(
    known: Known, origins: Indexes, pauses: Flags, rows: Rows, pointers: Pointers
) -> None:
    """Writes the last HINTS columns of `rows`, and the families that they point at."""
    count, base = len(origins) - 1, rows.shape[1] - HINTS
    # At each edge between units: the longest trusted string that starts there and that ends there,
    # as 4 times its family plus its strength; the strongest that it cuts; and if it cuts a term.
    edges = np.zeros((6, count + 2), np.int64)
    starting, ending, cutting, in_term = edges[0], edges[1], edges[2], edges[3]
    # The families of the nearest trusted strings.
    ahead, behind = edges[4], edges[5]
    for first in range(count):
        for cell in range(origins[first], origins[first + 1]):
            end, strength = first + 1 + cell - origins[first], known[cell, STRENGTH]
            if strength > 1:
                starting[first] = 4 * known[cell, FAMILY] + strength
                ending[end] = ending[end] or starting[first]
            if strength or known[cell, TERM]:
                for edge in range(first + 1, end):
                    cutting[edge] = max(cutting[edge], strength)
                    in_term[edge] |= known[cell, TERM] > 0
    for edge in range(count + 1):
        back = count - edge
        ahead[back] = starting[back] // 4 or ahead[back + 1]
        behind[edge] = ending[edge] // 4 or behind[edge - 1]

    # The families of the surest strings, as bits: before each edge in its clause, after it in its
    # clause, and after it on the page.
    sets = np.zeros((3, count + 2), np.int64)
    for edge in range(1, count + 1):
        back = count - edge
        later = (starting[back] % 4 == 3) << (starting[back] // 4 % 12)
        earlier = (ending[edge] % 4 == 3) << (ending[edge] // 4 % 12)
        sets[0, edge] = earlier | (0 if pauses[edge - 1] else sets[0, edge - 1])
        sets[1, back] = later | (0 if pauses[back] else sets[1, back + 1])
        sets[2, back] = later | sets[2, back + 1]

    # For each end, the longest known string that ends there and starts after `first`.
    suffixes = np.zeros((count + 1, 2), np.int64)
    for first in range(count - 1, -1, -1):
        prefix = prefix_end = 0
        for cell in range(origins[first], origins[first + 1]):
            end, strength = first + 1 + cell - origins[first], known[cell, STRENGTH]
            suffix, suffix_start = suffixes[end, 0], suffixes[end, 1]
            family, term = known[cell, FAMILY], known[cell, TERM]
            cuts = 4 * cutting[first] + cutting[end]
            meet = min(max(suffix_start - prefix_end, -1), 2) + 1 if prefix and suffix else 4
            rows[cell, base] = _row(0, known[cell, GRADE], 0, 0) if strength else ABSENT
            rows[cell, base + 1] = _row(1, strength, min(end - first, 4), cuts)
            rows[cell, base + 2] = _row(2, strength, 0, 0) if known[cell, RIVAL] else ABSENT
            rows[cell, base + 3] = _row(
                3, strength, suffix % 4, min(suffix_start - first, 3) if suffix else 0
            )
            rows[cell, base + 4] = _row(
                4, strength, prefix % 4, min(end - prefix_end, 3) if prefix else 0
            )
            rows[cell, base + 5] = _row(5, prefix // 4, suffix // 4, 2 * meet + (strength > 0))
            rows[cell, base + 6] = _row(6, ending[first], 0, 0)
            rows[cell, base + 7] = _row(7, starting[end], 0, 0)
            rows[cell, base + 8] = _row(8, behind[first], ahead[end], 0)
            rows[cell, base + 9] = _row(9, family, ending[first] // 4, starting[end] // 4)
            rows[cell, base + 10] = _row(10, family, strength, 0) if strength else ABSENT
            rows[cell, base + 12] = _row(12, sets[0, first], 0, 0)
            rows[cell, base + 13] = _row(13, sets[1, end], 0, 0)
            rows[cell, base + 14] = _row(14, sets[0, first], sets[1, end], 0)
            rows[cell, base + 15] = _row(15, sets[2, end], 0, 0)
            terms = 4 * min(term, 2) + 2 * in_term[first] + in_term[end]
            rows[cell, base + 11] = _row(11, terms, 0, 0) if terms else ABSENT
            pointers[cell, 0] = pointers[cell, 1] = family
            pointers[cell, 2] = known[cell, RIVAL]
            pointers[cell, 3] = suffix // 4
            pointers[cell, 4] = prefix // 4
            pointers[cell, 11] = max(term - 1, 0)
            if strength:
                prefix, prefix_end = 4 * family + strength, end
                suffixes[end, 0], suffixes[end, 1] = prefix, first
