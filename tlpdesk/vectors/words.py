"""A table of word vectors, and the arithmetic that every kind of them shares."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def unit(matrix: Matrix) -> Matrix:
    """Rows of length one. A row of zeros, which stands for an unknown word, stays as it is."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.where(lengths > 0, lengths, 1), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Subwords:
    """fastText's vectors for runs of letters, from which an unseen word's vector is made."""

    matrix: Matrix
    shortest: int
    longest: int

    def vector(self, word: str) -> Matrix:
        from gensim.models.fasttext import ft_ngram_hashes

        rows = self.matrix[ft_ngram_hashes(word, self.shortest, self.longest, len(self.matrix))]
        return np.asarray(rows.sum(axis=0) / max(len(rows), 1), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class WordVectors:
    """One row of `matrix` for each of `words`.

    `context` holds the vectors that the same words have as each other's context, where training
    left any. `guessed` are the words that have a vector only through their spelling.
    """

    words: list[str]
    matrix: Matrix
    context: Matrix | None = None
    subwords: Subwords | None = None
    guessed: frozenset[str] = frozenset()

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @property
    def dimensions(self) -> int:
        return int(self.matrix.shape[1])

    def rows(self, words: Iterable[str]) -> Matrix:
        """The vectors of these words, with zeros for one that has none."""
        words = list(words)
        at = np.array([self.index.get(word, -1) for word in words], dtype=np.intp)
        found = np.zeros((len(words), self.dimensions), np.float32)
        found[at >= 0] = self.matrix[at[at >= 0]]
        if self.subwords:
            for row in np.flatnonzero(at < 0):
                found[row] = self.subwords.vector(words[row])
        return found
