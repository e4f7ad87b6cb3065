"""Arithmetic on rows of vectors, which are sparse for a bag of words and dense otherwise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tlpdesk.vectors.words import Matrix, unit

Rows = Any

_DENSE_DIMENSIONS = 100


def _dots(left: Rows, right: Rows) -> Matrix:
    products = left.multiply(right) if sparse.issparse(left) else left * right
    return np.asarray(products.sum(axis=1), np.float32).ravel()


def lengths(rows: Rows) -> Matrix:
    return np.sqrt(_dots(rows, rows))


def cosines(left: Rows, right: Rows) -> Matrix:
    """Of each row with the same row of the other."""
    return _dots(unit_rows(left), unit_rows(right))


def unit_rows(rows: Rows) -> Rows:
    if not sparse.issparse(rows):
        return unit(rows)
    sizes = lengths(rows)
    return sparse.csr_matrix(sparse.diags(1 / np.where(sizes > 0, sizes, 1)) @ rows)


def side_by_side(parts: Sequence[Rows]) -> Rows:
    """Each part counts equally, whatever its scale and its number of dimensions."""
    parts = [unit_rows(part) for part in parts]
    if any(map(sparse.issparse, parts)):
        return unit_rows(sparse.hstack(list(map(sparse.csr_matrix, parts)), format="csr"))
    return unit(np.hstack(parts))


def blend(rows: Rows, weights: Sequence[float]) -> Matrix:
    """One dense vector: the weighted sum of the rows' directions."""
    return np.asarray(unit_rows(rows).T @ np.asarray(weights, np.float32))


def dense(rows: Rows) -> Matrix:
    """Sparse rows are reduced to their main directions, which depend on the rows given."""
    if not sparse.issparse(rows):
        return np.asarray(rows, np.float32)
    rows = unit_rows(rows)[:, np.unique(rows.indices)]
    if rows.shape[1] <= _DENSE_DIMENSIONS:
        padding = np.zeros((rows.shape[0], max(2 - rows.shape[1], 0)))
        return np.hstack([rows.toarray(), padding], dtype=np.float32)
    from sklearn.utils.extmath import randomized_svd

    _left, _sizes, right = randomized_svd(rows, _DENSE_DIMENSIONS, n_iter=3, random_state=0)
    return np.asarray(rows @ right.T, np.float32)


def best(scores: Matrix, count: int) -> NDArray[np.intp]:
    """Where the highest scores are, in order. Minus infinity rules a place out."""
    order = np.argsort(-scores, kind="stable")[: max(count, 0)]
    return order[np.isfinite(scores[order])]


def nearest(cosines: Matrix, count: int) -> NDArray[np.intp]:
    """`best`, where exactly zero means nothing in common, or no vector, and so no answer."""
    return best(np.where(cosines == 0, -np.inf, cosines), count)


def evenly(total: int, most: int) -> NDArray[np.intp]:
    """At most so many of the numbers below `total`, as the same random sample every time."""
    return np.sort(np.random.default_rng(0).permutation(total)[:most])


def membership(groups: Sequence[Any], total: int) -> Any:
    """The sparse matrix that gives each group's mean, of `total` rows that the groups number."""
    sizes = np.array(list(map(len, groups)))
    cells = np.repeat(1 / sizes, sizes), np.concatenate(groups), np.r_[0, sizes.cumsum()]
    return sparse.csr_matrix(cells, shape=(len(groups), total), dtype=np.float32)
