"""Pulls word vectors towards their neighbours in a graph, while each stays near its original."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from tlpdesk.vectors.words import WordVectors, unit

_ROUNDS = 10


def retrofit(vectors: WordVectors, links: Iterable[tuple[str, str]]) -> WordVectors:
    """A linked word settles halfway between its original and the mean of its neighbours. One that
    had no vector takes that mean, and every other word keeps its direction."""
    pairs = sorted({pair for a, b in links if a != b for pair in ((a, b), (b, a))})
    new = sorted({a for a, _b in pairs} - vectors.index.keys())
    words = [*vectors.words, *new]
    index = {word: row for row, word in enumerate(words)}
    original = unit(np.vstack([vectors.matrix, vectors.rows(new)]))
    ends = [index[a] for a, _b in pairs], [index[b] for _a, b in pairs]
    graph = sparse.csr_matrix((np.ones(len(pairs), np.float32), ends), shape=(len(words),) * 2)
    linked = np.flatnonzero(np.diff(graph.indptr))
    graph, anchors, matrix = graph[linked], original[linked], original.copy()
    placed = np.asarray(original.any(axis=1), np.float32)
    anchored = placed[linked]
    for _round in range(_ROUNDS):
        neighbours = graph @ placed
        mean = graph @ matrix / np.maximum(neighbours, 1)[:, None]
        matrix[linked] = (anchors + mean) / np.maximum(anchored + (neighbours > 0), 1)[:, None]
        placed[linked] = anchored + neighbours > 0
    kept = np.flatnonzero((np.arange(len(words)) < len(vectors.words)) | (placed > 0))
    added = [words[row] for row in kept[len(vectors.words) :]]
    context = (
        None if vectors.context is None else np.pad(vectors.context, ((0, len(added)), (0, 0)))
    )
    return WordVectors(
        vectors.words + added, matrix[kept], context, vectors.subwords, vectors.guessed | {*added}
    )
