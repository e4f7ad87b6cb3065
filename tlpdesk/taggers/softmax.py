"""A linear classifier over rows of keys, trained by AdaGrad with dropout."""

from collections.abc import Callable
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tlpdesk.taggers.arrays import Flags, Floats, Indexes, Keys, StoredArrays, dump_arrays
from tlpdesk.taggers.keys import Vocabulary

# Tuned by cross-validation on the relations of the work order and fault corpora.
_RATE = 0.2
_DROPOUT = 0.5
_BATCHES = 40
_BATCH_SIZES = (16, 1024)
# Enough epochs to see this many cases, within these limits.
_CASES_SEEN = 150_000
_EPOCHS = (4, 20)
# Keys times classes. Beyond it the rarest keys are left out, so that memory stays bounded.
_MOST_WEIGHTS = 20_000_000
# A key whose weights all stay below this is not kept.
_NEGLIGIBLE = 0.01


def chances_of(scores: Floats, allowed: Flags) -> Floats:
    """`allowed` has a row for each case, of the classes that it may have."""
    scores = np.where(allowed, scores, -np.inf)
    chances: Floats = np.exp(scores - scores.max(1, keepdims=True))
    chances /= chances.sum(1, keepdims=True)
    return chances


def _matrix(rows: Indexes, columns: int) -> csr_array:
    """`rows` has a row per feature and a column per case. The result has a row per case."""
    bounds = np.arange(rows.shape[1] + 1) * len(rows)
    return csr_array(
        (np.ones(rows.size, np.float32), rows.T.ravel(), bounds), (len(bounds) - 1, columns)
    )


class Softmax:
    """`weights` has a row per key and a column per class. Its last row, for unknown keys, is 0."""

    def __init__(self, vocabulary: Vocabulary, weights: Floats) -> None:
        self._vocabulary = vocabulary
        self._weights = weights

    def scores(self, keys: Keys) -> Floats:
        """`keys` has a column per case. The scores for some rows add up with those for the rest."""
        rows = self._vocabulary.find(keys.ravel()).reshape(keys.shape)
        scores: Floats = _matrix(rows, len(self._weights)) @ self._weights
        return scores

    @classmethod
    def train(
        cls, keys: Keys, allowed: Flags, gold: Indexes, seed: int, trust: Callable[[Floats], Floats]
    ) -> Self:
        """Before each epoch, `trust` gives each case its weight, from the chance that its class
        had in the last."""
        random = np.random.default_rng(seed % 2**64)
        distinct, counts = np.unique(keys, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[: _MOST_WEIGHTS // allowed.shape[1]]
        vocabulary = Vocabulary(distinct[commonest])
        rows = vocabulary.find(keys.ravel()).reshape(keys.shape)
        size = int(np.clip(len(gold) // _BATCHES, *_BATCH_SIZES))
        batches = []
        for cases in np.array_split(random.permutation(len(gold)), -(-len(gold) // size)):
            used, own = np.unique(rows[:, cases], return_inverse=True)
            batches.append((cases, used, _matrix(own, len(used))))
        weights = np.zeros((len(vocabulary) + 1, allowed.shape[1]), np.float32)
        squares = np.full(len(weights), 1, np.float32)
        right = np.zeros(len(gold), np.float32)
        epochs = int(np.clip(_CASES_SEEN // len(gold), *_EPOCHS))
        for epoch in range(epochs):
            trusted = trust(right)
            for step, index in enumerate(random.permutation(len(batches)).tolist()):
                cases, used, features = batches[index]
                pace = min(1, 2 - 2 * (epoch + step / len(batches)) / epochs)
                features.data[:] = random.random(len(features.data), np.float32) >= _DROPOUT
                in_use = weights.take(used, 0)
                errors = chances_of(features @ in_use, allowed[cases])
                wanted = np.arange(len(cases)), gold[cases]
                right[cases] = errors[wanted]
                errors[wanted] -= 1
                slopes = features.T @ (errors * trusted[cases, None])
                squares[used] += np.einsum("ij,ij->i", slopes, slopes)
                slopes *= (pace * _RATE / np.sqrt(squares[used]))[:, None]
                weights[used] = np.subtract(in_use, slopes, out=in_use)
                weights[-1] = 0
        weights *= 1 - _DROPOUT
        kept = np.append(np.abs(weights[:-1]).max(1) >= _NEGLIGIBLE, True)
        return cls(Vocabulary(vocabulary.keys[kept[:-1]]), weights[kept])

    def dump(self) -> bytes:
        return dump_arrays({"keys": self._vocabulary.keys, "weights": self._weights})

    @classmethod
    def load(cls, member: bytes, classes: int) -> Self:
        stored = StoredArrays(member)
        vocabulary = Vocabulary(stored.get("keys", np.uint64, None))
        return cls(vocabulary, stored.get("weights", np.float32, len(vocabulary) + 1, classes))
