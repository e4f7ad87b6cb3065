"""How alike two terms of any number of words are."""

from collections.abc import Sequence

from tlpdesk.vectors.words import WordVectors, unit


def similarity(vectors: WordVectors, one: Sequence[str], other: Sequence[str]) -> float:
    """The summed cosines of every pair of their words, divided by the number of words in each.

    Dividing by only one of the two lengths, or by their sum, would still favour long terms. A word
    with no vector counts, and adds nothing.
    """
    if not one or not other:
        return 0.0
    cosines = unit(vectors.rows(one)) @ unit(vectors.rows(other)).T
    return float(cosines.sum()) / (len(one) * len(other))
