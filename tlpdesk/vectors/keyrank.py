"""posIdfRank: ranks each text's words by their co-occurrence graph, their position and IDF."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tlpdesk.vectors.words import Matrix

_WINDOW = 3
_DAMPING = 0.5
_POSITION_POWER = 0.25
_ROUNDS = 10


def keyword_ranks(ids: NDArray[np.intp], starts: NDArray[np.intp], idf: Matrix) -> Any:
    """A sparse row for each text, which sums to one.

    It is PageRank on the text's words, linked where they stand near each other. The walk prefers
    rare words, and restarts at rare words that come early. All the texts' graphs form one sparse
    matrix, so they are ranked together.
    """
    shape = len(starts) - 1, len(idf)
    text_of_token = np.repeat(np.arange(shape[0]), np.diff(starts))
    keys, node_of_token = np.unique(text_of_token * shape[1] + ids, return_inverse=True)
    text, word = np.divmod(keys, max(shape[1], 1))

    def shares(values: Any) -> Any:
        return values / np.bincount(text, values, shape[0])[text]

    rarity = idf[word]
    earliness = (np.arange(len(ids)) - starts[text_of_token] + 1.0) ** -_POSITION_POWER
    restart = shares(np.bincount(node_of_token, earliness, len(keys)) * rarity)
    ends = []
    for gap in range(1, _WINDOW):
        left, right = node_of_token[:-gap], node_of_token[gap:]
        linked = (text_of_token[:-gap] == text_of_token[gap:]) & (left != right)
        ends.append(np.stack([left[linked], right[linked]]))
    pairs = np.hstack(ends)
    links = sparse.csr_matrix((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(keys),) * 2)
    links += links.T
    outflow = np.maximum(links @ rarity, 1e-12)
    rank = restart
    for _round in range(_ROUNDS):
        rank = (1 - _DAMPING) * restart + _DAMPING * rarity * (links @ (rank / outflow))
    return sparse.csr_matrix((shares(rank).astype(np.float32), (text, word)), shape=shape)
