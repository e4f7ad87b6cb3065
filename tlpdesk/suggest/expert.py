"""One set of weights: it scores every span of a page, and learns from the page's labels."""

from typing import NamedTuple

import numpy as np

from tlpdesk.suggest import lattice
from tlpdesk.suggest.counts import Arrays
from tlpdesk.suggest.dense import Dense
from tlpdesk.suggest.encoding import Vectors
from tlpdesk.suggest.nesting import Nest
from tlpdesk.suggest.notebook import MOST_FAMILIES
from tlpdesk.suggest.sheet import Cells
from tlpdesk.suggest.weights import Pointers, Rows, Weights
from tlpdesk.taggers.arrays import Flags, Floats, Indexes

# Tuned on later stretches of the work order and résumé corpora, and building code validation.
# The scores that a span starts from: any, and one inside another.
_BIAS, _INNER_BIAS = -3.0, -2.0
_MOVE_RATE = 0.3
# In training, a right span has to win by this much.
_MARGIN = 1.0
# The share of the hashed features that a step drops: alone, and beside an encoder's vectors.
_DROPPED, _DROPPED_WITH_VECTORS = 0.4, 0.6
# An encoder also scores a unit for opening and for closing an inner span.
_OPENS_INNER, _CLOSES_INNER = lattice.ROLES, lattice.ROLES + 1


class View(NamedTuple):
    """A page as features. `size` is the number of families plus 1."""

    cells: Cells
    pauses: Flags
    unit_rows: Rows
    span_rows: Rows
    pointers: Pointers
    size: int


class Inner(NamedTuple):
    """Those of a nest's stretches that are spans, and their families."""

    nest: Nest
    places: Indexes
    families: Indexes


class Truth(NamedTuple):
    """The cells and families of the outer spans, and how often each move is made between them."""

    cells: Indexes
    families: Indexes
    moves: Floats
    inner: Inner | None


class Expert:
    """`inputs` is the width of the encoder's vectors, or 0 to do without."""

    def __init__(self, inputs: int = 0) -> None:
        self.weights = Weights(_DROPPED_WITH_VECTORS if inputs else _DROPPED)
        self.dense = Dense(inputs, _CLOSES_INNER + 1, self.weights.width) if inputs else None
        # The scores of the moves, and the sums of their squared errors.
        size = MOST_FAMILIES + 1
        self._moves: Floats = np.zeros((2, lattice.GAPS, size, size), np.float32)

    def widen(self, width: int) -> None:
        self.weights.widen(width)
        if self.dense:
            self.dense.widen(width)

    def moves(self, size: int) -> Floats:
        return self._moves[0, :, :size, :size]

    def listen(self, vectors: Vectors | None) -> Floats | None:
        """What the encoder's vectors say of each unit, to pass on as `heard`."""
        if self.dense is None or vectors is None:
            return None
        return self.dense.score(self.dense.inputs(vectors, None), averaged=True)

    def score(self, view: View, heard: Floats | None, *, thinned: bool = False) -> Floats:
        units = self.weights.score(view.unit_rows, None, lattice.ROLES, thinned)
        units[:, lattice.OPENS] += _BIAS
        if heard is not None:
            units += heard[:, : lattice.ROLES]
        scores = self.weights.score(view.span_rows, view.pointers, 1, thinned)[:, 0]
        lattice.add_units(scores, view.cells.origins, units)
        return scores

    def score_inner(
        self, view: View, nest: Nest, heard: Floats | None, *, thinned: bool = False
    ) -> Floats:
        scores = self.weights.score(nest.rows, nest.pointers, 1, thinned)[:, 0]
        scores += _INNER_BIAS
        if heard is not None:
            scores += heard[view.cells.first[nest.cells], _OPENS_INNER]
            scores += heard[view.cells.last[nest.cells], _CLOSES_INNER]
        return scores

    def train(self, view: View, truth: Truth, vectors: Vectors | None, seed: int) -> None:
        weights, dense, inputs, heard = self.weights, self.dense, None, None
        if dense and vectors is not None:
            inputs = dense.inputs(vectors, seed)
            heard = dense.score(inputs, averaged=False)
        view = view._replace(
            unit_rows=weights.thin(view.unit_rows, seed),
            span_rows=weights.thin(view.span_rows, seed),
        )
        errors = self.score(view, heard, thinned=True)
        errors[truth.cells, truth.families] -= _MARGIN
        moved = lattice.to_chances(errors, view.cells.origins, view.pauses, self.moves(view.size))
        errors[truth.cells, 0] -= 1
        errors[truth.cells, truth.families] -= 1
        weights.update(view.span_rows, view.pointers, errors[:, None])
        unit_errors = np.zeros((len(view.pauses), lattice.ROLES, weights.width), np.float32)
        lattice.share_out(errors, view.cells.origins, unit_errors)
        weights.update(view.unit_rows, None, unit_errors)
        moved -= truth.moves
        moves, squares = self._moves[:, :, : view.size, : view.size]
        squares += moved * moved
        moves -= _MOVE_RATE * moved / np.sqrt(1 + squares)
        inner_errors = self._train_inner(view, truth.inner, heard, seed) if truth.inner else None
        if dense and inputs is not None:
            unit_errors = np.pad(unit_errors, ((0, 0), (0, 2), (0, 0)))
            if truth.inner and inner_errors is not None:
                cells = truth.inner.nest.cells
                np.add.at(unit_errors[:, _OPENS_INNER], view.cells.first[cells], inner_errors)
                np.add.at(unit_errors[:, _CLOSES_INNER], view.cells.last[cells], inner_errors)
            dense.update(inputs, unit_errors)

    def _train_inner(self, view: View, inner: Inner, heard: Floats | None, seed: int) -> Floats:
        nest = inner.nest._replace(rows=self.weights.thin(inner.nest.rows, seed))
        scores = self.score_inner(view, nest, heard, thinned=True)
        scores[inner.places, inner.families] -= _MARGIN
        errors = inner_chances(scores, view.size)
        errors[inner.places, 0] -= 1
        errors[inner.places, inner.families] -= 1
        self.weights.update(nest.rows, nest.pointers, errors[:, None])
        return errors

    def dump(self) -> Arrays:
        dense = self.dense.dump() if self.dense else {}
        return {**self.weights.dump(), **dense, "moves": self._moves}

    def restore(self, arrays: Arrays) -> None:
        self.weights.restore(arrays)
        self._moves[:] = arrays["moves"]
        if self.dense:
            self.dense.restore(arrays)


def inner_chances(scores: Floats, size: int) -> Floats:
    """Each stretch by itself has one of the families or none. Column 0 gets their sum."""
    odds = np.exp(np.minimum(scores[:, 1:size], 30))
    chances = np.zeros_like(scores)
    chances[:, 1:size] = odds / (1 + odds.sum(1, keepdims=True))
    chances[:, 0] = chances.sum(1)
    return chances
