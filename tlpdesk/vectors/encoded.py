"""The representation that a pretrained encoder gives: it reads whole texts, as they were typed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from tlpdesk.i18n import _
from tlpdesk.progress import Progress
from tlpdesk.vectors.cache import Cache
from tlpdesk.vectors.recipe import Token
from tlpdesk.vectors.representations import Representation
from tlpdesk.vectors.results import Cost
from tlpdesk.vectors.rows import Rows
from tlpdesk.vectors.texts import Bags, Texts, Weighting
from tlpdesk.vectors.words import Matrix, WordVectors, unit

# Each word is a pass through the model, so only the commonest can be a word's neighbours.
MOST_WORDS = 10_000


class Encoder(Protocol):
    memory: int
    size: int
    pooling: str

    def texts(self, texts: Sequence[str], progress: Progress) -> Matrix: ...
    def spans(self, places: Sequence[tuple[str, int, int]], progress: Progress) -> Matrix: ...
    def whole(self, words: Sequence[str]) -> list[bool]: ...
    def fill(self, sentence: str, count: int) -> list[tuple[str, float]]: ...


class Encoded(Representation):
    """A word is a one-word sentence, and a document the mean of its passages. The model opens,
    and the passages and the vocabulary are encoded, only when a question needs them."""

    def __init__(
        self,
        texts: Texts,
        title: str,
        encoder: Callable[[], Encoder],
        key: object,
        cache: Cache,
        progress: Progress,
    ) -> None:
        super().__init__(texts, title)
        self._encoder, self._key, self._cache, self._progress = encoder, key, cache, progress

    def _encode(self, texts: Sequence[str]) -> Matrix:
        return self._encoder().texts(texts, self._progress)

    def _kept(self, texts: Sequence[str]) -> tuple[WordVectors, Cost]:
        key = self._key, texts
        return self._cache.get(key, lambda: WordVectors([], self._encode(texts)), self._encoder)

    @cached_property
    def _of_passages(self) -> tuple[WordVectors, Cost]:
        return self._kept(self.texts.passages.raw)

    @cached_property
    def _of_words(self) -> WordVectors:
        return WordVectors(self.vocabulary, self._kept(self.vocabulary)[0].matrix)

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.texts.commonest(MOST_WORDS)

    def cost(self) -> Cost:
        encoder = self._encoder()
        own = self._of_passages[1]
        memory = encoder.memory + own.memory
        words = len(self.vocabulary)
        settings = _("{modes} pooling").format(modes=encoder.pooling)
        return Cost(own.seconds, memory, encoder.size, words, own.dimensions, settings)

    def words(self, words: Sequence[str]) -> Rows:
        rows = self._of_words.rows(words)
        if others := [at for at, word in enumerate(words) if word not in self._of_words.index]:
            rows[others] = self._encode([words[at] for at in others])
        return rows

    def knows(self, words: Sequence[str]) -> list[bool]:
        return self._encoder().whole(words)

    def covers(self, words: Sequence[str]) -> list[bool]:
        return [True] * len(words)

    def embed(self, bags: Bags, weighting: Weighting) -> Rows:
        if bags is self.texts.passages:
            return self._of_passages[0].matrix
        if bags is self.texts.documents:
            sizes = np.array([[len(text)] for text in self.texts.passages.raw], np.float32)
            weighted = unit(self._of_passages[0].matrix) * sizes
            return np.add.reduceat(weighted, self.texts.firsts[:-1])
        return self._encode(bags.raw)

    def fill(self, sentence: str, count: int) -> list[tuple[str, float]]:
        return self._encoder().fill(sentence, count)

    def in_context(self, places: Sequence[tuple[str, list[Token], int]]) -> Rows:
        spans = [(text, tokens[at].start, tokens[at].end) for text, tokens, at in places]
        return self._encoder().spans(spans, self._progress)
