"""The one interface of all representations, with those made from counts and from word vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.vectors.recipe import Token
from tlpdesk.vectors.results import Cost
from tlpdesk.vectors.rows import Rows, dense, lengths, side_by_side, unit_rows
from tlpdesk.vectors.texts import Bags, Texts, Weighting
from tlpdesk.vectors.words import Matrix, WordVectors, unit

# So many words on either side stand for a word's sense where its own vector never varies.
_CONTEXT_WORDS = 5
# A long vector marks a telling word, or just a rare one. This far from keeping the lengths (0) to
# levelling them (1) clustered best, on one half each of 2,000 abstracts and 22,399 titles.
_LENGTH_POWER = 0.35


class NotOffered(UserError):
    """The question is sound, but this kind of representation cannot answer it."""


class Representation(ABC):
    """Gives words and texts vectors. What it knows nothing of gets a row of zeros."""

    def __init__(self, texts: Texts, title: str) -> None:
        self.texts = texts
        self.title = title
        self._passages: dict[Weighting, Rows] = {}

    @property
    @abstractmethod
    def vocabulary(self) -> list[str]:
        """The words that may be given as answers."""

    @abstractmethod
    def cost(self) -> Cost: ...

    @abstractmethod
    def words(self, words: Sequence[str]) -> Rows: ...

    @abstractmethod
    def embed(self, bags: Bags, weighting: Weighting) -> Rows:
        """A vector for each text. `weighting` matters where that is made from its words'."""

    def covers(self, words: Sequence[str]) -> list[bool]:
        """Which words get a vector."""
        return list(map(bool, lengths(self.words(words))))

    def knows(self, words: Sequence[str]) -> list[bool]:
        """Which words have a vector of their own, rather than none or a guess."""
        return self.covers(words)

    def look_up(self, words: Sequence[str]) -> None:  # noqa: B027
        """Fetch vectors for words that were left in a file because the corpus lacks them."""

    def context_scores(self, vector: Matrix) -> Matrix:
        """How well each word of the vocabulary goes with a word that has this vector."""
        raise NotOffered(
            _(
                "{name} has no context vectors. Ask for words used alike, or use vectors trained "
                "on this text."
            ).format(name=self.title)
        )

    def fill(self, sentence: str, count: int) -> list[tuple[str, float]]:
        raise NotOffered(
            _("{name} cannot fill in a blank. Use a BERT model.").format(name=self.title)
        )

    def in_context(self, places: Sequence[tuple[str, list[Token], int]]) -> Rows:
        """A vector for one token of each text, given as the text, its tokens and the number."""
        around = [
            " ".join(
                text[token.start : token.end]
                for token in tokens[max(at - _CONTEXT_WORDS, 0) : at + _CONTEXT_WORDS + 1]
                if token.text != tokens[at].text
            )
            for text, tokens, at in places
        ]
        return self.embed(self.texts.bags(around), "tfidf")

    def table(self) -> WordVectors:
        return WordVectors(self.vocabulary, dense(self.words(self.vocabulary)))

    @cached_property
    def candidates(self) -> Rows:
        """The vocabulary's vectors, of length one."""
        return unit_rows(self.words(self.vocabulary))

    @cached_property
    def documents(self) -> Rows:
        """Of length one."""
        return unit_rows(self.embed(self.texts.documents, "rank"))

    def passages(self, weighting: Weighting = "tfidf") -> Rows:
        """Of length one."""
        if weighting not in self._passages:
            self._passages[weighting] = unit_rows(self.embed(self.texts.passages, weighting))
        return self._passages[weighting]


class Counts(Representation):
    """A text is its words' weights, and a word is its weight in each passage."""

    def __init__(self, texts: Texts, title: str, weighting: Weighting) -> None:
        super().__init__(texts, title)
        self._weighting = weighting
        self._columns = sparse.csr_matrix(unit_rows(texts.weights(texts.passages, weighting)).T)
        self.seconds = 0.0

    @cached_property
    def vocabulary(self) -> list[str]:
        # A word that is used once would seem to mean the same as each word of its passage.
        return self.texts.commonest(int((self.texts.uses > 1).sum()) or None)

    def cost(self) -> Cost:
        own = self._columns
        memory = own.data.nbytes + own.indices.nbytes + own.indptr.nbytes
        return Cost(self.seconds, memory, 0, own.shape[0], own.shape[0])

    def _selector(self, words: Sequence[str]) -> Any:
        numbers = self.texts.numbers(words)
        rows = np.flatnonzero(numbers >= 0)
        cells = np.ones(len(rows), np.float32), (rows, numbers[rows])
        return sparse.csr_matrix(cells, shape=(len(words), len(self.texts.words)))

    def words(self, words: Sequence[str]) -> Rows:
        return self._selector(words) @ self._columns

    def embed(self, bags: Bags, weighting: Weighting) -> Rows:
        return self.texts.weights(bags, self._weighting) @ self._selector(bags.words)

    def context_scores(self, vector: Matrix) -> Matrix:
        """Sharing passages is all that it knows of words."""
        return np.asarray(self.candidates @ vector)


class Table(Representation):
    """A text is the weighted average of its words' vectors, less what all texts share."""

    def __init__(self, texts: Texts, title: str, vectors: WordVectors, cost: Cost) -> None:
        super().__init__(texts, title)
        self.vectors = vectors
        self._cost = cost

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.vectors.words

    def cost(self) -> Cost:
        return self._cost

    def table(self) -> WordVectors:
        return self.vectors

    def words(self, words: Sequence[str]) -> Rows:
        return self.vectors.rows(words)

    def knows(self, words: Sequence[str]) -> list[bool]:
        return [word in self.vectors.index and word not in self.vectors.guessed for word in words]

    @cached_property
    def _common(self) -> Matrix:
        """The direction that all the corpus's words share, which tells no text from another."""
        return unit(self.texts.uses.astype(np.float32) @ unit(self.words(self.texts.words)))

    def _averages(self, bags: Bags, weighting: Weighting) -> Matrix:
        rows = self.words(bags.words)
        rows -= np.outer(rows @ self._common, self._common)
        rows /= np.maximum(lengths(rows), 1e-9)[:, None] ** _LENGTH_POWER
        return unit(self.texts.weights(bags, weighting) @ rows)

    @cached_property
    def _centre(self) -> Matrix:
        averages = self._averages(self.texts.passages, "tfidf")
        return np.asarray(averages.sum(axis=0) / (averages.any(axis=1).sum() + 1), np.float32)

    def embed(self, bags: Bags, weighting: Weighting) -> Rows:
        if weighting == "counts":
            return bags.counts @ self.words(bags.words)
        averages = self._averages(bags, weighting)
        return (averages - self._centre) * averages.any(axis=1, keepdims=True)

    def context_scores(self, vector: Matrix) -> Matrix:
        if self.vectors.context is None:
            return super().context_scores(vector)
        return unit(self.vectors.context) @ vector


class Concatenation(Representation):
    """Its parts' vectors side by side. It knows a word if any part does."""

    def __init__(self, texts: Texts, title: str, parts: Sequence[Representation]) -> None:
        super().__init__(texts, title)
        self._parts = parts

    @cached_property
    def vocabulary(self) -> list[str]:
        offered = {word for part in self._parts for word in part.vocabulary}
        return [word for word in self.texts.commonest() if word in offered]

    def cost(self) -> Cost:
        costs = [part.cost() for part in self._parts]
        return Cost(
            sum(cost.seconds for cost in costs),
            sum(cost.memory for cost in costs),
            sum(cost.size for cost in costs),
            max(cost.words for cost in costs),
            sum(cost.dimensions for cost in costs),
        )

    def words(self, words: Sequence[str]) -> Rows:
        return side_by_side([part.words(words) for part in self._parts])

    def knows(self, words: Sequence[str]) -> list[bool]:
        return list(map(any, zip(*(part.knows(words) for part in self._parts), strict=True)))

    def covers(self, words: Sequence[str]) -> list[bool]:
        return list(map(any, zip(*(part.covers(words) for part in self._parts), strict=True)))

    def look_up(self, words: Sequence[str]) -> None:
        for part in self._parts:
            part.look_up(words)

    def embed(self, bags: Bags, weighting: Weighting) -> Rows:
        return side_by_side([part.embed(bags, weighting) for part in self._parts])

    def in_context(self, places: Sequence[tuple[str, list[Token], int]]) -> Rows:
        return side_by_side([part.in_context(places) for part in self._parts])
