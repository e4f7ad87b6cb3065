"""The clues of a ranked search: the query's own words, and those that are added to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Term
from tlpdesk.search.collection import Collection
from tlpdesk.search.request import SHORT_QUERY, Clue, Numbers, Scores, Words
from tlpdesk.search.words import Analyser
from tlpdesk.terms.similarity import similarity
from tlpdesk.text.characters import fold
from tlpdesk.vectors.words import WordVectors, unit

# The weights were tuned on Cranfield's odd queries, Chinese abstracts and work orders.
_MOST_QUERY_WORDS, _MOST_WORDS_BY_TEXT = 48, 12
_REPEATS_SATURATE = 2.0
_BURSTINESS = 0.25
_ALIAS_WEIGHT, _MOST_ALIASES = 0.8, 60
_RELATIVE_WEIGHT, _MOST_RELATIVES = 0.3, 5
_NEIGHBOUR_WEIGHT, _MOST_NEIGHBOURS = 0.2, 3
_FEEDBACK_SHARE, _FEEDBACK_WORDS, _FEEDBACK_WITNESSES = 0.4, 16, 2
# People punctuate these as they please: P-101A, 10mm, L/H, o-ring, or 3375 in GB/T3375-1994.
_CODE = regex.compile(r"(?=.*[a-z])(?=.*[^a-z])[!-~]+|\d{3,}")


def query_clues(collection: Collection, text: str) -> list[Clue]:
    """The query's telling words. One that passages tend to repeat is what they are about, and
    weighs more than one that is only rare, such as "interested"."""
    tokens = list(collection.index.analyser.tokens(text))
    typed = {word: fold(text[start:end]) for word, start, end in reversed(tokens)}
    repeats = Counter(token.text for token in tokens)
    clues, worth = [], {}
    for word, count in repeats.items():
        weight = count * (1 + _REPEATS_SATURATE) / (count + _REPEATS_SATURATE)
        clue = Clue(typed[word], (word,), weight, "query")
        rows, counts = collection.postings(clue.words)
        # Each of these reads all the text, which a long query would have to do too often.
        if len(repeats) <= _MOST_WORDS_BY_TEXT and _CODE.fullmatch(word):
            rows, counts = collection.by_text(clue := replace(clue, by="code"))
        if len(repeats) <= SHORT_QUERY and not len(rows):
            rows, counts = collection.by_text(clue := replace(clue, by="part"))
        if len(rows):
            clue = replace(clue, weight=weight * float(counts.mean()) ** _BURSTINESS)
        clues.append(clue)
        worth[word] = clue.weight * float(collection.idf(len(rows))) if len(rows) else 0
    kept = set(sorted(worth, key=worth.__getitem__, reverse=True)[:_MOST_QUERY_WORDS])
    return [clue for clue in clues if clue.words[0] in kept]


class Thesaurus:
    """The project's terms, by the words of each of their spellings."""

    def __init__(self, terms: Sequence[Term], analyser: Analyser) -> None:
        self._analyser = analyser
        self._kin: dict[str, list[str]] = defaultdict(list)
        for term in terms:
            for broader in term.broader:
                self._kin[fold(term.text)].append(broader)
                self._kin[fold(broader)].append(term.text)
        known = {fold(term.text) for term in terms}
        unlisted = (Term(text) for text in self._kin if text not in known)
        self._terms: dict[Words, list[Term]] = defaultdict(list)
        for term in (*terms, *unlisted):
            if term.aliases or fold(term.text) in self._kin:
                for words in {analyser(text) for text in (term.text, *term.aliases)}:
                    self._terms[words].append(term)
        self._sizes = sorted({len(words) for words in self._terms} - {0}, reverse=True)

    def _named(self, query: Words) -> Iterator[tuple[Words, Term]]:
        runs = (query[at : at + n] for n in self._sizes for at in range(len(query) - n + 1))
        for words in dict.fromkeys(runs):
            yield from ((words, term) for term in self._terms.get(words, ()))

    def _clues(
        self, collection: Collection, query: Words, source: str, texts: Sequence[tuple[str, Words]]
    ) -> list[Clue]:
        """Those that are new to the query and occur somewhere, the commonest first."""
        clues = {
            words: Clue(text, words, 1, source, origin)
            for text, origin in reversed(texts)
            if not set(words := self._analyser(text)) <= set(query)
        }
        spread = {words: len(collection.postings(words).rows) for words in clues}
        found = (clue for clue in reversed(clues.values()) if spread[clue.words])
        return sorted(found, key=lambda clue: -spread[clue.words])

    def aliases(self, collection: Collection, query: Words) -> list[Clue]:
        texts = [
            (text, words)
            for words, term in self._named(query)
            for text in (term.text, *term.aliases)
        ]
        return [
            replace(clue, weight=_ALIAS_WEIGHT * len(clue.origin) ** 0.5)
            for clue in self._clues(collection, query, "aliases", texts)[:_MOST_ALIASES]
        ]

    def relatives(self, collection: Collection, query: Words) -> list[Clue]:
        """Every narrower and broader term, for `closest` to choose from."""
        texts = [
            (text, words)
            for words, term in self._named(query)
            for text in self._kin.get(fold(term.text), ())
        ]
        return self._clues(collection, query, "hierarchy", texts)


def closest(relatives: Sequence[Clue], query: Words, vectors: WordVectors | None) -> list[Clue]:
    """The few that are most like the query or, with no vectors to tell, the commonest."""
    likeness = [similarity(vectors, query, clue.words) if vectors else 1 for clue in relatives]
    best = sorted(zip(likeness, relatives, strict=True), key=lambda pair: -pair[0])
    return [replace(clue, weight=_RELATIVE_WEIGHT) for _like, clue in best[:_MOST_RELATIVES]]


def neighbours(
    collection: Collection, own: Sequence[Clue], vectors: WordVectors, threshold: float
) -> list[Clue]:
    """The words whose vectors lie near those of the query's, each weighted by its cosine."""
    words = [clue.words[0] for clue in own]
    cosines = unit(vectors.rows(words)) @ unit(vectors.matrix).T
    cosines[:, [vectors.index[word] for word in words if word in vectors.index]] = 0
    found = []
    for clue, own_cosines in zip(own, cosines, strict=True):
        for at in np.argsort(-own_cosines)[:_MOST_NEIGHBOURS]:
            if own_cosines[at] >= threshold:
                word, weight = vectors.words[at], _NEIGHBOUR_WEIGHT * float(own_cosines[at])
                found.append(
                    Clue(collection.spelling(word), (word,), weight, "vectors", clue.words)
                )
    return found


def feedback(collection: Collection, best: Numbers, trust: Scores, total: float) -> list[Clue]:
    """The words that the best passages share and that weigh most in them. `total` is the weight
    of the query."""
    profiles = collection.profiles(best)
    numbers, columns = np.unique(profiles.indices, return_inverse=True)
    weights = np.bincount(columns, profiles.data * np.repeat(trust, np.diff(profiles.indptr)))
    known = map(collection.index.words.__getitem__, numbers.tolist())
    is_word = np.fromiter((any(map(str.isalpha, word)) for word in known), np.bool_)
    shared = np.bincount(columns) >= min(_FEEDBACK_WITNESSES, len(best))
    weights = weights * (is_word & shared & ~collection.is_character[numbers])
    top = [at for at in np.argsort(-weights, kind="stable")[:_FEEDBACK_WORDS] if weights[at] > 0]
    words = [collection.index.words[numbers[at]] for at in top]
    return [
        Clue(collection.spelling(word), (word,), float(weight), "feedback")
        for word, weight in zip(
            words, _FEEDBACK_SHARE * total * weights[top] / (weights[top].sum() or 1), strict=True
        )
    ]
