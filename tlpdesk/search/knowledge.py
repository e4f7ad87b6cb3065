"""What ranking learns of a collection. Each part is learnt when it is first needed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from tlpdesk.corpus.lexicon import Term
from tlpdesk.errors import UserError
from tlpdesk.progress import Progress
from tlpdesk.search.collection import Collection
from tlpdesk.search.expansion import Thesaurus
from tlpdesk.search.spellings import Spellings
from tlpdesk.search.topics import Topics
from tlpdesk.vectors.training import train_vectors
from tlpdesk.vectors.words import WordVectors

_WORDS_FOR_VECTORS = 500_000
# Topics and vectors are learnt again once this share of the passages has come or gone.
_DRIFT = 0.1


class Knowledge:
    def __init__(self, collection: Collection, terms: Sequence[Term]) -> None:
        self.collection, self.terms = collection, terms
        self._learnt_from = collection.live
        self._thesaurus: Thesaurus | None = None
        self._spellings = Spellings()
        self._topics: Topics | None = None
        self._vectors: list[WordVectors] | None = None

    def follow(self, collection: Collection) -> None:
        """Move on to a later state of the same index."""
        old, new = self._learnt_from, collection.live
        changed = (old != new[: len(old)]).sum() + new[len(old) :].sum()
        if changed > _DRIFT * old.sum():
            self._learnt_from, self._topics, self._vectors = new, None, None
        self.collection = collection

    def use_terms(self, terms: Sequence[Term]) -> None:
        self.terms, self._thesaurus = terms, None

    def prepare(self) -> None:
        """Learn now what a search with the defaults would wait for."""
        self.thesaurus()
        self.spellings().prepare()
        self.topics()

    def thesaurus(self) -> Thesaurus:
        self._thesaurus = self._thesaurus or Thesaurus(self.terms, self.collection.index.analyser)
        return self._thesaurus

    def spellings(self) -> Spellings:
        self._spellings.follow(self.collection)
        return self._spellings

    def topics(self) -> Topics:
        self._topics = self._topics or Topics(self.collection)
        return self._topics

    def vectors(self, progress: Progress) -> WordVectors | None:
        """None where there is too little text."""
        if self._vectors is None:
            collection = self.collection
            values, offsets = collection.sequences.take(collection.sample(_WORDS_FOR_VECTORS))
            words = list(map(collection.index.words.__getitem__, values.tolist()))
            sentences = [words[start:end] for start, end in pairwise(offsets.tolist())]
            self._vectors = []
            with suppress(UserError):
                self._vectors = [train_vectors(sentences, progress=progress)]
        return self._vectors[0] if self._vectors else None
