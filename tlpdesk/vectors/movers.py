"""Word Mover's Distance: how far one text's words must travel to become another's."""

from bisect import insort
from typing import Any

import numpy as np
from scipy import sparse

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.vectors.representations import Counts, NotOffered, Representation
from tlpdesk.vectors.rows import unit_rows
from tlpdesk.vectors.texts import Bags

MOST_WORDS = 200
# Each distance is a linear programme. Past this many cells of them, the search stops at its best.
_MOST_CELLS = 300_000
_CELLS_OF_OVERHEAD = 1000


def distance(costs: Any, supply: Any, demand: Any) -> float:
    """The cheapest way to move the weights of the rows onto those of the columns."""
    from scipy.optimize import linprog

    height, width = costs.shape
    cells = np.arange(costs.size)
    places = np.r_[cells // width, height + cells % width], np.r_[cells, cells]
    sums = sparse.csr_matrix((np.ones(2 * costs.size), places))
    totals = np.r_[supply / supply.sum(), demand / demand.sum()]
    # The last sum follows from the others, and rounding could make it contradict them.
    return float(linprog(costs.ravel(), A_eq=sums[:-1], b_eq=totals[:-1]).fun)


def nearest_by_moving(own: Representation, query: Bags, count: int) -> list[tuple[int, float]]:
    """Rows of passages with their distances. Sending each word to its nearest costs no more than
    the true distance, so passages are tried in that order until none can beat those in hand."""
    if isinstance(own, Counts):
        raise NotOffered(
            _("Word Mover's Distance needs word vectors, and {name} only counts words.").format(
                name=own.title
            )
        )
    texts = own.texts
    asked = np.flatnonzero(own.covers(query.words))
    if not 0 < len(asked) <= MOST_WORDS:
        raise UserError(
            _("Word Mover's Distance takes a sentence of 1 to {n} different known words.").format(
                n=MOST_WORDS
            )
        )
    known = [row for row, word in enumerate(own.vocabulary) if word in texts.index]
    supply = query.counts.toarray()[0, asked].astype(float)
    cosines = own.candidates[known] @ unit_rows(own.words([query.words[at] for at in asked])).T
    costs = np.sqrt(
        np.maximum(2 - 2 * (cosines.toarray() if sparse.issparse(cosines) else cosines), 0)
    ).T
    counts = texts.passages.counts[:, texts.numbers(own.vocabulary[row] for row in known)]
    rows = texts.distinct[np.diff(counts.indptr)[texts.distinct] > 0]
    counts = counts[rows].astype(float)
    outward = sum(
        share * np.minimum.reduceat(cost[counts.indices], counts.indptr[:-1])
        for share, cost in zip(supply / supply.sum(), costs, strict=True)
    )
    bounds = np.maximum(outward, counts @ costs.min(axis=0) / (counts @ np.ones(len(known))))
    found: list[tuple[float, int]] = []
    spent = 0
    for at in np.argsort(bounds, kind="stable") if count > 0 else ():
        if len(found) >= count and (
            bounds[at] >= found[count - 1][0] - 1e-6 or spent > _MOST_CELLS
        ):
            break
        passage = counts[at]
        own_costs = costs[:, passage.indices]
        insort(found, (distance(own_costs, supply, passage.data), int(rows[at])))
        spent += own_costs.size + _CELLS_OF_OVERHEAD
    return [(row, far) for far, row in found[:count]]
