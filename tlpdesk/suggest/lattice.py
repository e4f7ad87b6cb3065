"""The chance of every span and family in a passage, by a semi-Markov forward and backward pass.

The state between two units is the family of the last span (0 if there was none) and what has come
since: nothing, some units, or units with a pause among them.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tlpdesk.taggers.arrays import Flags, Floats, Indexes

TOUCHING, APART, PAUSED = range(3)
GAPS = 3
# What a unit scores for: opening a span, lying in it, and closing it.
OPENS, WITHIN, CLOSES = range(3)
ROLES = 3

# Scores past these logarithms count as impossible, and as certain.
_NEGLIGIBLE, _OVERWHELMING = -30.0, 200.0


def to_chances(spans: Floats, origins: Indexes, pauses: Flags, moves: Floats) -> Floats:
    """Turns the spans' scores into chances, in place, and gives how often each move is expected.

    Column 0 gets the sum over the families. `moves[gap, a, b]` is the score for family b after
    family a, where a b of 0 ends the passage.
    """
    used = np.zeros(moves.shape, np.float32)
    _marginals(spans, origins, pauses, np.exp(moves, dtype=np.float64, order="C"), used)
    spans[:, moves.shape[1] :] = 0
    return used


def moves_made(
    first: Indexes, last: Indexes, families: Indexes, pauses: Flags, size: int
) -> Floats:
    """How often each move is made by these spans, which are in order and do not overlap."""
    made, paused, reached, before = np.zeros((GAPS, size, size), np.float32), pauses.tolist(), 0, 0
    spans = zip(first.tolist(), last.tolist(), families.tolist(), strict=True)
    for start, end, family in (*spans, (len(paused), 0, 0)):
        gap = TOUCHING if start == reached else PAUSED if any(paused[reached:start]) else APART
        made[gap, before, family] += 1
        reached, before = end + 1, family
    return made


@njit(cache=True, fastmath=True)
def add_units(spans: Floats, origins: Indexes, units: Floats) -> None:
    """Adds to each span's scores those of its units. Unit `i` opens the spans from `origins[i]`."""
    inside = np.empty(spans.shape[1], np.float32)
    for first in range(len(units)):
        for family in range(len(inside)):
            inside[family] = units[first, OPENS, family]
        for cell in range(origins[first], origins[first + 1]):
            last = first + cell - origins[first]
            for family in range(len(inside)):
                inside[family] += units[last, WITHIN, family]
                spans[cell, family] += inside[family] + units[last, CLOSES, family]


@njit(cache=True, fastmath=True)
def share_out(spans: Floats, origins: Indexes, units: Floats) -> None:
    """The reverse of `add_units`: adds to each unit's roles what its spans hold."""
    inside = np.empty(spans.shape[1], np.float32)
    for first in range(len(units)):
        for family in range(len(inside)):
            inside[family] = 0
        for cell in range(origins[first + 1] - 1, origins[first] - 1, -1):
            last = first + cell - origins[first]
            for family in range(len(inside)):
                inside[family] += spans[cell, family]
                units[last, WITHIN, family] += inside[family]
                units[last, CLOSES, family] += spans[cell, family]
        for family in range(len(inside)):
            units[first, OPENS, family] += inside[family]


@njit(cache=True, fastmath=True, error_model="numpy")
def _marginals(
    spans: Floats, origins: Indexes, pauses: Flags, moves: NDArray[np.float64], used: Floats
) -> None:
    count, size, reach = len(pauses), moves.shape[1], origins[1]
    # Each position's states add up to 1, and `scales` has the logarithm of what they stand for.
    states = np.zeros((count + 1, GAPS, size))
    opening = np.zeros((count + 1, size))
    scales = np.zeros(count + 1)
    terms = np.zeros((len(spans), size))
    states[0, TOUCHING, 0] = 1.0
    totals = np.zeros(count + 1)
    for at in range(count + 1):
        for gap in range(GAPS):
            for before in range(size):
                for family in range(size):
                    opening[at, family] += states[at, gap, before] * moves[gap, before, family]
        if at == count:
            break
        total = 1.0
        for first in range(max(0, at + 1 - reach), at + 1):
            cell = origins[first] + at - first
            for family in range(1, size):
                score = spans[cell, family] + scales[first] - scales[at]
                if score > _NEGLIGIBLE:
                    term = opening[first, family] * math.exp(min(score, _OVERWHELMING))
                    terms[cell, family] = term
                    states[at + 1, TOUCHING, family] += term
                    total += term
        for family in range(size):
            states[at + 1, TOUCHING, family] /= total
            for gap in range(GAPS):
                after = PAUSED if pauses[at] or gap == PAUSED else APART
                states[at + 1, after, family] += states[at, gap, family] / total
        totals[at + 1] = total
        scales[at + 1] = scales[at] + math.log(total)

    # Backwards, `pulls` is a state's chance over its forward value, and `opened` a span's chance.
    pulls = np.zeros((count + 1, GAPS, size))
    opened = np.zeros((count + 1, size))
    opened[count, 0] = 1.0
    for at in range(count, -1, -1):
        if at < count:
            for cell in range(origins[at], origins[at + 1]):
                end = at + 1 + cell - origins[at]
                total = 0.0
                for family in range(1, size):
                    chance = terms[cell, family] * pulls[end, TOUCHING, family] / totals[end]
                    spans[cell, family] = chance
                    opened[at, family] += chance
                    total += chance
                spans[cell, 0] = total
        for family in range(size):
            opened[at, family] /= opening[at, family]
        for gap in range(GAPS):
            for before in range(size):
                pull = 0.0
                if at < count:
                    after = PAUSED if pauses[at] or gap == PAUSED else APART
                    pull = pulls[at + 1, after, before] / totals[at + 1]
                for family in range(size):
                    part = moves[gap, before, family] * opened[at, family]
                    used[gap, before, family] += part * states[at, gap, before]
                    pull += part
                pulls[at, gap, before] = pull
