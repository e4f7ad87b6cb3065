"""Gives every span of a page a chance for every family, and learns from a page's labels.

One expert sees the text and the memory. With an encoder, a second one sees its vectors too, and
their scores are pooled. The first stands in wherever vectors would take too long.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tlpdesk.suggest import lattice
from tlpdesk.suggest.clues import fill_span_rows
from tlpdesk.suggest.counts import Arrays
from tlpdesk.suggest.encoding import Encoder, Vectors
from tlpdesk.suggest.expert import Expert, Inner, Truth, View, inner_chances
from tlpdesk.suggest.hints import FAMILY, HINTS, STRENGTH, TERM, Known, fill_hints
from tlpdesk.suggest.lessons import Lesson
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.nesting import nest
from tlpdesk.suggest.sheet import Cells, page_cells
from tlpdesk.suggest.weights import ROWS, Rows, width_for
from tlpdesk.taggers.arrays import Floats, Indexes

# A span less likely than this is no candidate.
FAINT = 0.01
# Rehearsal makes scores too sure, so they are scaled down: the first expert's when it is alone,
# and then each one's in the pool. Tuned with the constants of `expert`.
_ALONE, _PLAIN, _ENCODED = 0.85, 0.25, 0.47
# After a bulk, the encoder's expert has its full say once it has caught up or had this many steps.
_RIPE = 1000
# Until the weights have learnt how far to trust the memory, a string gets a score by its strength.
# Half of that is left after this many steps.
_STRING_PRIORS, _PRIOR_STEPS = np.array([0, 0, 4.5, 5], np.float32), 30


class Chances(NamedTuple):
    """Spans of one page, each with a chance for every family."""

    first: Indexes
    last: Indexes
    families: Floats


class Model:
    def __init__(self, encoder: Encoder | None) -> None:
        self.encoder = encoder
        self._experts = [Expert(), Expert(encoder.width)] if encoder else [Expert()]
        # How many pages have shown each feature.
        self._uses = np.zeros(ROWS, np.int32)
        self._steps = 0

    def predict(self, lesson: Lesson, memory: Memory, *, encoded: bool) -> Chances:
        view, known = self._view(lesson, memory, None)
        cells, size = view.cells, view.size
        hits, fading = (
            np.flatnonzero(known[:, STRENGTH]),
            _PRIOR_STEPS / (_PRIOR_STEPS + self._steps),
        )
        pool = self._pool(
            self.encoder.vectors(lesson.page.text) if self.encoder and encoded else None
        )
        chances = np.add.reduce([share * one.score(view, heard) for share, one, heard in pool])
        chances[hits, known[hits, FAMILY]] += fading * _STRING_PRIORS[known[hits, STRENGTH]]
        moves = np.add.reduce([share * one.moves(size) for share, one, _heard in pool])
        lattice.to_chances(chances, cells.origins, view.pauses, moves)
        if memory.nested:
            parents, families = np.nonzero(chances[:, 1:] > 2 * FAINT)
            inside = nest(cells, view.span_rows, known, parents, families + 1)
            scores = [share * one.score_inner(view, inside, heard) for share, one, heard in pool]
            inner = inner_chances(np.add.reduce(scores) / _ALONE, size)
            np.add.at(
                chances, inside.cells, inner * chances[parents, families + 1][inside.parents, None]
            )
        kept = np.flatnonzero(chances[:, 0] > FAINT)
        return Chances(cells.first[kept], cells.last[kept], chances[kept, :size])

    def _pool(self, vectors: Vectors | None) -> list[tuple[float, Expert, Floats | None]]:
        plain, other = self._experts[0], self._experts[-1]
        if vectors is None or other.dense is None:
            return [(_ALONE, plain, None)]
        ripe = min(other.dense.steps / min(self._steps + 1, _RIPE), 1)
        shared = _ALONE + ripe * (_PLAIN - _ALONE)
        return [(shared, plain, None), (ripe * _ENCODED, other, other.listen(vectors))]

    def train(self, lesson: Lesson, memory: Memory, seed: int) -> None:
        """One step on a page that the memory has counted. It uses the encoder's vectors only if
        they are ready."""
        cells, outer, text = lesson.cells(memory), lesson.outer, lesson.page.text
        first, last, labels = lesson.spans
        gold, families = cells.at(first, last), np.array(memory.labels.families, np.intp)[labels]
        own = np.full(len(cells.first), -1)
        own[gold[::-1]] = (2 * families + ~outer)[::-1]
        view, known = self._view(lesson, memory, own)
        if not lesson.page.met:
            self._uses[_own_rows(lesson, view.span_rows[gold, :-HINTS])] += 1
        gold, families, inner = gold[outer], families[outer], None
        if memory.nested and (last > first).any():
            inside = nest(cells, view.span_rows, known, gold, families)
            places = np.flatnonzero(own[inside.cells] >= 0)
            inner = Inner(inside, places, own[inside.cells[places]] // 2)
        moves = lattice.moves_made(
            cells.first[gold], cells.last[gold], families, view.pauses, view.size
        )
        truth = Truth(gold, families, moves, inner)
        self._experts[0].train(view, truth, None, seed)
        if self.encoder and self.encoder.has(text):
            self._experts[1].train(view, truth, self.encoder.vectors(text), seed // 2)
        self._steps += 1

    def release(self, lesson: Lesson) -> None:
        """A page is gone. The features that no other has shown start afresh."""
        first, last, _labels = lesson.spans
        cells = page_cells(len(lesson), int((last - first).max(initial=0)) + 1)
        rows = _own_rows(lesson, _span_rows(lesson, cells)[cells.at(first, last), :-HINTS])
        self._uses[rows] -= 1
        for expert in self._experts:
            expert.weights.clear(rows[self._uses[rows] == 0])

    def dump(self) -> dict[str, Arrays]:
        rows = np.flatnonzero(self._uses).astype(np.int32)
        own: Arrays = {"rows": rows, "uses": self._uses[rows], "steps": np.array([self._steps])}
        return {"model": own} | {str(at): one.dump() for at, one in enumerate(self._experts)}

    def restore(self, parts: Mapping[str, Arrays]) -> None:
        own = parts["model"]
        self._uses[own["rows"]], self._steps = own["uses"], int(own["steps"][0])
        for at, expert in enumerate(self._experts):
            expert.restore(parts[str(at)])

    def _view(self, lesson: Lesson, memory: Memory, own: Indexes | None) -> tuple[View, Known]:
        cells, labels = lesson.cells(memory), memory.labels
        size = len(labels.roots) + 1
        if (width := width_for(size)) > self._experts[0].weights.width:
            for expert in self._experts:
                expert.widen(width)
        known = memory.recall(lesson.sheet, cells, lesson.start, own)
        first, last, named = lesson.terms
        if len(first):
            known[cells.at(first, last), TERM] = np.array([*labels.families, 0])[named] + 1
        rows, pointers = _span_rows(lesson, cells), np.zeros((len(known), HINTS), np.int8)
        fill_hints(known, cells.origins, lesson.clues.pauses, rows, pointers)
        return View(cells, lesson.clues.pauses, lesson.clues.rows, rows, pointers, size), known


def _span_rows(lesson: Lesson, cells: Cells) -> Rows:
    """The last HINTS columns are left to be filled."""
    rows = np.empty((len(cells.first), lesson.clues.parts.shape[2] + HINTS), np.int32)
    fill_span_rows(lesson.clues.parts, cells.origins, rows)
    return rows


def _own_rows(lesson: Lesson, span_rows: Rows) -> Rows:
    units = lesson.clues.rows[lesson.clues.rows >= 0]
    return np.append(units[:, None] + np.arange(lattice.ROLES, dtype=np.int32), span_rows)
