"""What it is worth that a passage holds a word: by BM25, or by a smoothed language model."""

import numpy as np

from tlpdesk.search.collection import Collection, Postings
from tlpdesk.search.request import Model, Scores

# Tuned on Cranfield's odd queries, with and without documents cut to their titles.
_K1, _B = 1.2, 0.7
# The collection's share in Jelinek-Mercer smoothing.
_LAMBDA = 0.7


def gains(
    model: Model, collection: Collection, found: Postings, spread: int, occurrences: float
) -> Scores:
    """For each of the rows. `spread` passages hold the word, `occurrences` times in all."""
    lengths = np.maximum(collection.lengths[found.rows], 1)
    if model == "lm":
        odds = (1 - _LAMBDA) / _LAMBDA * collection.total / max(occurrences, 1)
        return np.asarray(np.log1p(odds * found.counts / lengths))
    damping = _K1 * (1 - _B) + _K1 * _B * collection.passages / collection.total * lengths
    return collection.idf(spread) * (_K1 + 1) * found.counts / (found.counts + damping)
