"""A small space of topics, in which texts lie close if their words tend to occur together."""

import numpy as np
from scipy.linalg import lu, qr
from scipy.sparse import csr_array

from tlpdesk.search.collection import Collection
from tlpdesk.vectors.words import Matrix, unit

_DIMENSIONS = 100
_PASSAGES_A_DIMENSION = 8
_SAMPLED_WORDS = 200_000
_MOST_WORDS = 15_000
_ROUNDS = 3


class Topics:
    """Latent semantic analysis of a sample. Cosines need only the space that the leading singular
    vectors span, which a few rounds of subspace iteration find."""

    def __init__(self, collection: Collection) -> None:
        sample = collection.profiles(collection.sample(_SAMPLED_WORDS))
        spread = np.bincount(sample.indices, minlength=sample.shape[1])
        shared = np.flatnonzero(spread > 1)
        words = shared[np.argsort(-spread[shared], kind="stable")[:_MOST_WORDS]]
        # Every other word, also one that comes later, has the last row, which is zero.
        self._rows = np.full(len(spread) + 1, len(words), np.int32)
        self._rows[words] = np.arange(len(words))
        size = min(_DIMENSIONS, min(sample.shape[0], 2 * len(words)) // _PASSAGES_A_DIMENSION)
        self._basis = np.zeros((len(words) + 1, size), np.float32)
        if size:
            known = sample[:, words]
            basis = np.random.default_rng(0).standard_normal((len(words), size), np.float32)
            for _round in range(_ROUNDS):
                basis = lu(known.T @ (known @ basis), permute_l=True)[0]
            self._basis[:-1] = qr(basis, mode="economic")[0]

    def place(self, profiles: csr_array) -> Matrix:
        """Vectors of length one, or zero for a text with no known word."""
        columns = self._rows.take(profiles.indices, mode="clip")
        shape = (profiles.shape[0], len(self._basis))
        return unit(csr_array((profiles.data, columns, profiles.indptr), shape) @ self._basis)
