"""The counts that ranking needs, of the passages that are in sight."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tlpdesk.search.index import Index
from tlpdesk.search.request import Clue, Mask, Numbers, Scores, Words
from tlpdesk.search.texts import Texts
from tlpdesk.search.words import CHARACTER
from tlpdesk.text.characters import fold

# What a part of a word counts for beside the word. Tuned on Chinese abstracts.
PART_WEIGHT = 0.5
_KEPT_READINGS = 16
_PASSAGES_OF_COMPANY = 300
_PASSAGES_TO_SPELL_FROM = 9
_CHARACTERS_TO_SPELL_FROM = 20_000


class Postings(NamedTuple):
    """The rows that hold something, and how often each does."""

    rows: Numbers
    counts: Scores

    @classmethod
    def of(cls, occurrences: Numbers) -> "Postings":
        rows, counts = np.unique(occurrences, return_counts=True)
        return cls(rows, counts.astype(np.float32))


class Collection:
    def __init__(self, texts: Texts, index: Index, live: Mask) -> None:
        self.texts, self.index, self.live = texts, index, live
        self.sequences = values, offsets = index.sequences()
        size = len(index.words)
        weights = np.repeat(live, self.sequences.lengths).astype(np.float32)
        counts = csr_array((weights, values.copy(), offsets.copy()), (len(live), size))
        counts.sum_duplicates()
        counts.eliminate_zeros()
        self.is_character = np.zeros(size, np.bool_)
        if index.spelt:
            words, parts = np.array(index.spelt, np.int32).reshape(-1, 2).T
            spelling = csr_array((np.ones(len(words), np.float32), (words, parts)), (size,) * 2)
            counts += counts @ spelling
            parts = np.unique(parts)
            self.is_character[parts] = [index.words[part][0] == CHARACTER for part in parts]
        self._by_row, self._by_word = counts, counts.tocsc()
        self.lengths = (self.sequences.lengths * live).astype(np.float32)
        self.passages, self.total = int(live.sum()), max(float(self.lengths.sum()), 1.0)
        self.spread: Numbers = np.diff(self._by_word.indptr)
        # A word that only one passage holds makes it like no other.
        salience = self.idf(self.spread) * (self.spread > 1)
        self.salience = np.where(self.is_character, PART_WEIGHT * salience, salience)
        self._spellings: dict[str, str] = {}
        self._read: dict[tuple[str, bool], Postings] = {}

    def idf(self, spread: Numbers | int) -> Scores:
        """For what this many passages hold."""
        rest = np.maximum(self.passages - spread, 0)
        return np.asarray(np.log1p((rest + 0.5) / (spread + 0.5)), np.float32)

    def postings(self, words: Words) -> Postings:
        """Of one word, or of several in a row."""
        numbers = [self.index.numbers.get(word, -1) for word in words]
        if -1 in numbers:
            return Postings.of(np.zeros(0, np.int64))
        rarest = min(numbers, key=self.spread.__getitem__)
        own = slice(*self._by_word.indptr[rarest : rarest + 2])
        rows = self._by_word.indices[own]
        if len(words) == 1:
            return Postings(rows, self._by_word.data[own])
        read = self.sequences.take(rows)
        owners = read.owners()
        at = np.flatnonzero(read.values[: max(0, len(owners) - len(words) + 1)] == numbers[0])
        for offset, number in enumerate(numbers[1:], 1):
            at = at[(read.values[at + offset] == number) & (owners[at + offset] == owners[at])]
        return Postings.of(rows[owners[at]])

    def by_text(self, clue: Clue) -> Postings:
        """Whatever words the passages were cut into. One search asks several times."""
        key = clue.text, clue.by == "code"
        if key not in self._read:
            if len(self._read) >= _KEPT_READINGS:
                self._read.clear()
            rows = self.texts.rows_at(self.texts.find_clue(clue)[0])
            self._read[key] = Postings.of(rows[self.live[rows]])
        return self._read[key]

    def profiles(self, rows: Numbers) -> csr_array:
        """These passages' TF-IDF vectors, of length one."""
        found = self._by_row[rows]
        found.data = np.log1p(found.data) * self.salience[found.indices]
        found.eliminate_zeros()
        found.data /= np.repeat(np.sqrt(found.power(2).sum(axis=1)), np.diff(found.indptr))
        return found

    def company(self, word: str) -> Counter[tuple[int, int]]:
        """How often each word stands just before it (-1) or after it (1), in a sample."""
        rows = self.postings((word,)).rows
        read = self.sequences.take(rows[:: 1 + len(rows) // _PASSAGES_OF_COMPANY])
        owners, number = read.owners(), self.index.numbers.get(word, -1)
        near = (read.values[:-1] == number) | (read.values[1:] == number)
        at = np.flatnonzero(near & (owners[:-1] == owners[1:]))
        pairs = list(zip(read.values[at].tolist(), read.values[at + 1].tolist(), strict=True))
        before = ((-1, one) for one, other in pairs if other == number)
        return Counter([*before, *((1, other) for one, other in pairs if one == number)])

    def sample(self, words: int) -> Numbers:
        """Rows from all over the collection, with about this many words between them."""
        rows = np.flatnonzero(self.lengths)
        wanted = min(len(rows), max(1, int(len(rows) * words / self.total)))
        return np.sort(np.random.default_rng(0).choice(rows, wanted, replace=False))

    def spelling(self, word: str) -> str:
        """A stem is for matching. People are shown the shortest of the words behind it."""
        if word not in self._spellings:
            forms: list[str] = []
            if word.isascii() and word.isalpha():
                for row in self.postings((word,)).rows[:_PASSAGES_TO_SPELL_FROM]:
                    # A stem may end otherwise than its word, but starts the same.
                    chunks = fold(self.texts.strings[row][:_CHARACTERS_TO_SPELL_FROM]).split()
                    text = " ".join({chunk for chunk in chunks if word[:-2] in chunk})
                    tokens = self.index.analyser.tokens(text)
                    forms += (text[start:end] for stem, start, end in tokens if stem == word)
            shortest = min(forms, key=lambda form: (len(form), form), default=word)
            self._spellings[word] = shortest.removeprefix(CHARACTER)
        return self._spellings[word]
