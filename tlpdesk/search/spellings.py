"""The collection's misspellings and abbreviations of a query's words, found with no dictionary of
the project's own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from tlpdesk.search.collection import Collection
from tlpdesk.search.request import Clue
from tlpdesk.terms.contrasts import are_two_words, contrast
from tlpdesk.terms.grammar import is_english
from tlpdesk.terms.spelling import squashed

# Tuned on MaintNorm's training work orders and on Cranfield's odd queries.
_WEIGHT, _MOST = 0.8, 8
_SHORTEST, _SHORTEST_FOR_A_SLIP, _LONG = 3, 4, 8
# A short unknown word may be jargon. It is a slip only for one this many times commoner.
_COMMONER = 3
# The dictionary has "cyl" as well as "pin". Such a word abbreviates one with neighbours this alike.
_SAME_COMPANY = 0.48


class Spellings:
    """It follows one index, whose words keep their numbers."""

    def __init__(self) -> None:
        self._seen = 0
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        self._marked: dict[str, list[str]] = defaultdict(list)

    def follow(self, collection: Collection) -> None:
        self._collection, words = collection, collection.index.words
        for word in words[self._seen : len(collection.spread)]:
            if word[0].isalpha() and word.isascii():
                if word.isalpha():
                    self._by_initial[word[0]].append(word)
                elif (letters := squashed(word)).isalpha():
                    self._marked[letters].append(word)
        self._seen = len(collection.spread)

    def prepare(self) -> None:
        """Load the English dictionary, if it will be needed."""
        if self._by_initial:
            is_english("word")

    def of(self, own: Sequence[Clue]) -> Iterator[Clue]:
        for clue in own:
            if clue.text.isascii() and clue.text.isalpha():
                typed, (stem,) = clue.text, clue.words
                found = self._others(typed, stem)
                # A word that was mistyped has the spellings of the one that was meant.
                for meant in () if self._spread(stem) else sorted(found):
                    found |= self._others(self._collection.spelling(meant), meant)
                present = sorted(filter(self._spread, found - {stem}))
                for word in sorted(present, key=self._spread, reverse=True)[:_MOST]:
                    text = self._collection.spelling(word)
                    other = Clue(text, (word,), _WEIGHT * clue.weight, "spellings", clue.words)
                    yield other if word.isalpha() else replace(other, by="code")

    def _others(self, typed: str, stem: str) -> set[str]:
        found = self._marked.get(typed, ()), self._slips(typed, stem)
        return self._abbreviations(typed, stem).union(*found)

    def _spread(self, word: str) -> int:
        number = self._collection.index.numbers.get(word)
        return 0 if number is None else int(self._collection.spread[number])

    def _slips(self, typed: str, stem: str) -> Iterator[str]:
        """A slip in an ending defeats the stemmer, so stems are compared with the word as well."""
        if len(typed) < _SHORTEST_FOR_A_SLIP:
            return
        most, words = 1 + (len(typed) >= _LONG), self._by_initial[typed[0]]
        near = {
            word
            for text in {typed, stem}
            for word, *_ in extract(text, words, scorer=OSA.distance, score_cutoff=most, limit=None)
            if word != stem and len(word) >= _SHORTEST and self._spread(word)
        }
        forms, own, meant = (typed, self._collection.spelling(stem)), self._spread(stem), []
        for word in near:
            other, theirs = self._collection.spelling(word), self._spread(word)
            edits = min(OSA.distance(other, form) for form in forms[: 1 + bool(own)])
            if edits > most or contrast(typed, other) or are_two_words(typed, other):
                continue
            # What passes with both in the dictionary is a British and an American spelling.
            commoner = 0 if edits == 1 and len(typed) >= _LONG else _COMMONER
            is_slip = edits == 1 and not is_english(other) and own >= commoner * theirs
            if is_slip or (is_english(typed) and is_english(other)):
                yield word
            elif not is_english(typed) and theirs >= commoner * own:
                meant.append((edits, -theirs, word))
        yield from (word for *_, word in sorted(meant)[:1])

    def _abbreviations(self, typed: str, stem: str) -> set[str]:
        """A beginning may stand for the commonest word that starts with it."""
        found = {
            short
            for size in range(_SHORTEST, len(stem) - 1)
            if self._spread(short := stem[:size]) and self._spelt_out(short) == stem
        }
        if len(typed) >= _SHORTEST and (long := self._spelt_out(stem)):
            found.add(long)
        return found

    def _spelt_out(self, short: str) -> str | None:
        collection, words = self._collection, self._by_initial[short[0]]
        longer = (word for word in words if word.startswith(short) and len(word) > len(short) + 1)
        long = max(longer, key=self._spread, default=None)
        if long is None or not is_english(collection.spelling(long)):
            return None
        if not is_english(collection.spelling(short)):
            return long
        one, other = collection.company(short), collection.company(long)
        shared = sum((count * other[word]) ** 0.5 for word, count in one.items())
        return long if shared > _SAME_COMPANY * (one.total() * other.total()) ** 0.5 else None
