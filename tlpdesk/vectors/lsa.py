"""Word vectors from counts alone: latent semantic analysis of the passages."""

import numpy as np

from tlpdesk.vectors.rows import unit_rows
from tlpdesk.vectors.spec import Settings
from tlpdesk.vectors.texts import Texts
from tlpdesk.vectors.training import require_enough
from tlpdesk.vectors.words import WordVectors


def lsa_vectors(texts: Texts, settings: Settings) -> WordVectors:
    from sklearn.utils.extmath import randomized_svd

    words = texts.commonest(int((texts.uses >= (settings.min_count or 1)).sum()))
    require_enough(int(texts.uses.sum()), len(words))
    weights = unit_rows(texts.weights(texts.passages, "tfidf")[:, texts.numbers(words)])
    _left, sizes, right = randomized_svd(
        weights, settings.dimensions, n_iter=4, random_state=settings.seed
    )
    return WordVectors(words, np.ascontiguousarray(right.T * sizes, np.float32))
