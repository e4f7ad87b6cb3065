"""Scores every span of a page for every family, and learns from a page's labels."""

from typing import NamedTuple

import numpy as np

from tlpdesk.suggest import lattice
from tlpdesk.suggest.clues import fill_span_rows
from tlpdesk.suggest.counts import Arrays
from tlpdesk.suggest.hints import FAMILY, HINTS, STRENGTH, TERM, Known, fill_hints
from tlpdesk.suggest.lessons import Lesson
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.notebook import MOST_FAMILIES, Labels
from tlpdesk.suggest.sheet import Cells, page_cells
from tlpdesk.suggest.weights import Pointers, Rows, Weights, as_rows
from tlpdesk.taggers.arrays import Floats, Indexes, ranges
from tlpdesk.taggers.keys import combine

# The scores that spans start from: any, one inside another, a term, and by its string's strength.
_BIAS, _INNER_BIAS, _TERM_PRIOR = -3.0, -2.0, 5.0
_STRING_PRIORS = np.array([0, 0, 4, 5], np.float32)
_MOVE_RATE = 0.3
# A span less likely than this is no candidate.
FAINT = 0.01


class Chances(NamedTuple):
    """Spans of one page, each with a chance for every family."""

    first: Indexes
    last: Indexes
    families: Floats


class Model:
    def __init__(self) -> None:
        self.weights = Weights(8)
        self.moves: Floats = np.zeros(
            (2, lattice.GAPS, MOST_FAMILIES + 1, MOST_FAMILIES + 1), np.float32
        )
        self._size = 1
        self.random = np.random.default_rng(0)

    def predict(self, lesson: Lesson, memory: Memory) -> Chances:
        cells = lesson.cells(memory)
        known = memory.recall(lesson.sheet, cells, lesson.start, None)
        rows, pointers = self._span_rows(lesson, cells, known, memory.labels)
        scores = self._scores(lesson, cells, known, lesson.clues.rows, rows, pointers, False)
        self._marginals(lesson, cells, scores)
        size = self._size
        chances = scores[:, :size]
        if memory.nested:
            parents, families = np.nonzero(chances[:, 1:] > 2 * FAINT)
            which, children, inner_rows, inner_pointers = _nest(
                cells, rows, known, parents, families + 1
            )
            inner = self._inner_chances(inner_rows, inner_pointers, False)[:, 0, :size]
            np.add.at(chances, children, inner * chances[parents, families + 1][which, None])
        kept = np.flatnonzero(chances[:, 0] > FAINT)
        return Chances(cells.first[kept], cells.last[kept], chances[kept])

    def train(self, lesson: Lesson, memory: Memory) -> None:
        """One step on a page that the memory has counted."""
        cells, sheet = lesson.cells(memory), lesson.sheet
        first, last, labels = sheet.spans
        gold, families = cells.at(first, last), np.array(memory.labels.families, np.intp)[labels]
        own = np.full(len(cells.first), -1)
        own[gold[::-1]] = (2 * families + ~sheet.outer)[::-1]
        known = memory.recall(sheet, cells, 0, own)
        rows, pointers = self._span_rows(lesson, cells, known, memory.labels)
        if not lesson.page.met:
            self.weights.uses[_own_rows(lesson, rows[gold, :-HINTS])] += 1
        gold, families = gold[sheet.outer], families[sheet.outer]
        seed = int(self.random.integers(1 << 30))
        if memory.nested:
            _which, children, inner_rows, inner_pointers = _nest(cells, rows, known, gold, families)
            self.weights.thin(inner_rows, seed)
            errors = self._inner_chances(inner_rows, inner_pointers, True)
            inner = np.flatnonzero(own[children] >= 0)
            errors[inner, 0, 0] -= 1
            errors[inner, 0, own[children[inner]] // 2] -= 1
            self.weights.update(inner_rows, inner_pointers, errors)
        unit_rows = lesson.clues.rows.copy()
        self.weights.thin(unit_rows, seed)
        self.weights.thin(rows, seed)
        errors = self._scores(lesson, cells, known, unit_rows, rows, pointers, True)
        moved = self._marginals(lesson, cells, errors)
        errors[gold, 0] -= 1
        errors[gold, families] -= 1
        self.weights.update(rows, pointers, errors[:, None])
        unit_errors = np.zeros((len(lesson), lattice.ROLES, self.weights.width), np.float32)
        lattice.share_out(errors, cells.origins, unit_errors)
        self.weights.update(unit_rows, _no_pointers(len(lesson)), unit_errors)
        pauses, reached, before = lesson.clues.pauses, 0, 0
        outer = zip(
            cells.first[gold].tolist(), cells.last[gold].tolist(), families.tolist(), strict=True
        )
        for start, end, family in (*outer, (len(lesson), 0, 0)):
            gap = (
                lattice.TOUCHING
                if start == reached
                else lattice.APART + int(pauses[reached:start].any())
            )
            moved[gap, before, family] -= 1
            reached, before = end + 1, family
        moves, squares = self.moves[:, :, : moved.shape[1], : moved.shape[1]]
        squares += moved * moved
        moves -= _MOVE_RATE * moved / np.sqrt(1 + squares)

    def dump(self) -> Arrays:
        return {**self.weights.dump(), "moves": self.moves}

    def restore(self, arrays: Arrays) -> None:
        self.weights.restore(arrays)
        self.moves[:] = arrays["moves"]

    def release(self, lesson: Lesson) -> None:
        """Drops what only this page has taught."""
        first, last, _labels = lesson.sheet.spans
        cells = page_cells(len(lesson), int((last - first).max(initial=0)) + 1)
        rows = np.empty((len(cells.first), lesson.clues.parts.shape[2]), np.int32)
        fill_span_rows(lesson.clues.parts, cells.origins, rows)
        self.weights.release(_own_rows(lesson, rows[cells.at(first, last)]))

    def _span_rows(
        self, lesson: Lesson, cells: Cells, known: Known, labels: Labels
    ) -> tuple[Rows, Pointers]:
        self._size = len(labels.roots) + 1
        if (size := self._size + 1) > self.weights.width:
            self.weights.widen(-(-size // 4) * 4)
        first, last, named = lesson.terms
        known[cells.at(first, last), TERM] = np.array([*labels.families, 0])[named] + 1
        parts = lesson.clues.parts
        rows = np.empty((len(known), parts.shape[2] + HINTS), np.int32)
        pointers = np.zeros((len(known), HINTS), np.int8)
        fill_span_rows(parts, cells.origins, rows)
        fill_hints(known, cells.origins, rows, pointers)
        return rows, pointers

    def _scores(
        self,
        lesson: Lesson,
        cells: Cells,
        known: Known,
        unit_rows: Rows,
        rows: Rows,
        pointers: Pointers,
        thinned: bool,
    ) -> Floats:
        units = self.weights.score(unit_rows, _no_pointers(len(lesson)), lattice.ROLES, thinned)
        units[:, lattice.OPENS] += _BIAS
        scores = self.weights.score(rows, pointers, 1, thinned)[:, 0]
        hits, terms = np.flatnonzero(known[:, STRENGTH]), np.flatnonzero(known[:, TERM] > 1)
        scores[hits, known[hits, FAMILY]] += _STRING_PRIORS[known[hits, STRENGTH]]
        scores[terms, known[terms, TERM] - 1] += _TERM_PRIOR
        lattice.add_units(scores, cells.origins, units)
        return scores

    def _marginals(self, lesson: Lesson, cells: Cells, scores: Floats) -> Floats:
        size = self._size
        moves = np.exp(self.moves[0, :, :size, :size], dtype=np.float64)
        used = np.zeros(moves.shape, np.float32)
        lattice.marginals(scores, cells.origins, lesson.clues.pauses, moves, used)
        scores[:, size:] = 0
        return used

    def _inner_chances(self, rows: Rows, pointers: Pointers, thinned: bool) -> Floats:
        size = self._size
        scores = self.weights.score(rows, pointers, 1, thinned)
        odds = np.exp(np.minimum(scores[:, 0, 1:size] + _INNER_BIAS, 30))
        scores[:] = 0
        scores[:, 0, 1:size] = odds / (1 + odds.sum(1, keepdims=True))
        scores[:, 0, 0] = scores[:, 0].sum(1)
        return scores


def _own_rows(lesson: Lesson, span_rows: Rows) -> Rows:
    units = lesson.clues.rows[lesson.clues.rows >= 0]
    return np.append(units[:, None] + np.arange(lattice.ROLES, dtype=np.int32), span_rows)


def _no_pointers(count: int) -> Pointers:
    return np.empty((count, 0), np.int8)


def _nest(
    cells: Cells, rows: Rows, known: Known, parents: Indexes, families: Indexes
) -> tuple[Indexes, Indexes, Rows, Pointers]:
    """Every stretch inside each parent: the parent's place, its own cell, and its features."""
    starts, ends = cells.first[parents], cells.last[parents]
    which = np.repeat(np.arange(len(parents)), ends - starts + 1)
    first = ranges(starts, ends - starts + 1)
    sizes = ends[which] - first + 1
    children, which = ranges(cells.origins[first], sizes), np.repeat(which, sizes)
    proper = children != parents[which]
    children, which = children[proper], which[proper]
    place = 2 * (cells.first[children] == starts[which]) + (cells.last[children] == ends[which])
    own, parent = rows[children], rows[parents[which]]
    hint = rows.shape[1] - HINTS
    columns = [
        own[:, [0, 1, 2, 4, 8, 9, 10, 13, 14]],
        parent[:, [1, 13, 14, hint]] * 7 + own[:, :1] + (1 << 22),
        parent[:, :1] + own[:, :1],
        own[:, [hint, hint + 1, hint + 3]],
        families[which, None],
        parent[:, hint + 3 : hint + 4] * 3 + own[:, hint + 1 : hint + 2],
    ]
    keys = np.concatenate(columns, 1).astype(np.uint64)
    keys = combine(
        keys, np.arange(keys.shape[1], dtype=np.uint64), place.astype(np.uint64)[:, None], 1
    )
    pointers = np.zeros((len(children), 5), np.int8)
    pointers[:, :2] = known[children, FAMILY, None]
    pointers[:, 2:] = families[which, None]
    return which, children, as_rows(keys), pointers
