"""Counts a corpus's words before and after a recipe, with its n-grams and keywords."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import accumulate, chain
from math import hypot, log, sqrt

from msgspec import Struct

from tlpdesk.corpus.grid import Grid
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.text.characters import HAN
from tlpdesk.vectors.recipe import STOP_WORDS, Tokenizer

LISTS = {
    "keywords": _("TF-IDF keywords"),
    "words": _("Commonest words"),
    "pairs": _("Pairs of words"),
    "triples": _("Runs of three words"),
}


class Summary(Struct, frozen=True):
    """`words_80` of the commonest words make 80% of use. A document with no words still counts.
    `sd_words` is the sample standard deviation."""

    documents: int
    vocabulary: int
    words_80: int
    mean_words: float
    sd_words: float


@dataclass
class Counts:
    """Uses of each word, and documents of each length."""

    words: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)

    def add(self, tokens: Sequence[str]) -> None:
        self.words.update(tokens)
        self.lengths[len(tokens)] += 1

    def frequencies(self) -> list[int]:
        return sorted(self.words.values(), reverse=True)

    def summary(self) -> Summary:
        documents, uses = self.lengths.total(), self.words.total()
        running = enumerate(accumulate(self.frequencies()), 1)
        words_80 = next((rank for rank, used in running if 5 * used >= 4 * uses), 0)
        mean = uses / documents if documents else 0.0
        squares = sum(n * (length - mean) ** 2 for length, n in self.lengths.items())
        deviation = sqrt(squares / (documents - 1)) if documents > 1 else 0.0
        return Summary(documents, len(self.words), words_80, mean, deviation)


class Phrase(Struct, frozen=True):
    """A word or an n-gram: as people read it, and as the recipe's tokens."""

    text: str
    tokens: tuple[str, ...]
    weight: float

    @property
    def figure(self) -> str:
        return f"{self.weight:,}" if isinstance(self.weight, int) else f"{self.weight:.4f}"


class Statistics:
    """A document is given as its passages. With `detail` their tokens are kept, which n-grams and
    keywords need. Without it, memory grows only with the vocabulary."""

    def __init__(
        self,
        documents: Iterable[Sequence[str]],
        tokenize: Tokenizer,
        progress: Progress = silent,
        *,
        detail: bool = True,
    ) -> None:
        self.before, self.after = Counts(), Counts()
        self._passages: list[list[str]] = []
        for number, texts in enumerate(documents, 1):
            passages = list(map(tokenize, texts))
            self.before.add(list(chain.from_iterable(map(tokenize.as_written, texts))))
            self.after.add(list(chain.from_iterable(passages)))
            if detail:
                self._passages += passages
            if number % 5000 == 0:
                progress(Update(None, _("Counted {n:,} documents").format(n=number)))
        self._real = tokenize.real_words()

    def grid(self) -> Grid[None]:
        grid = Grid[None](_("Before and after the recipe"), ["", _("Before"), _("After")])
        sides = self.before.summary(), self.after.summary()
        for name, title, form in (
            ("documents", _("Documents"), ","),
            ("vocabulary", _("Vocabulary"), ","),
            ("words_80", _("Words for 80% of use"), ","),
            ("mean_words", _("Mean length"), ",.2f"),
            ("sd_words", _("SD of length"), ",.2f"),
        ):
            grid.add([title, *(format(getattr(side, name), form) for side in sides)])
        return grid

    def ngrams(self, n: int, most: int) -> list[Phrase]:
        """The commonest runs of `n` tokens, weighted by their uses."""
        counts: Counter[tuple[str, ...]] = Counter()
        if n == 1:
            counts.update({(word,): uses for word, uses in self.after.words.most_common(most)})
        for tokens in self._passages if n > 1 else ():
            counts.update(_runs(tokens, n))
        return [self._phrase(*found) for found in counts.most_common(most)]

    def keywords(self, most: int) -> list[Phrase]:
        """The words with the highest mean TF-IDF, each passage's vector being of unit length.
        A stop word is never a keyword, even where the recipe counts it."""
        holders = Counter(word for tokens in self._passages for word in set(tokens))
        count, stop = len(self._passages), set(STOP_WORDS)
        idf = {
            word: log((1 + count) / n)
            for word, n in holders.items()
            if self._real.get(word, word).lower() not in stop and any(map(str.isalpha, word))
        }
        totals = dict.fromkeys(idf, 0.0)
        for tokens in self._passages:
            weights = {w: (1 + log(n)) * idf[w] for w, n in Counter(tokens).items() if w in idf}
            length = hypot(*weights.values()) * count
            for word, weight in weights.items():
                totals[word] += weight / length
        best = nlargest(most, totals, key=totals.__getitem__)
        return [self._phrase((word,), totals[word]) for word in best]

    def rows_with(self, phrase: Phrase) -> list[int]:
        """The passages that hold it, counted from 0 in the order given."""
        run = phrase.tokens
        return [
            row
            for row, tokens in enumerate(self._passages)
            if run[0] in tokens and run in _runs(tokens, len(run))
        ]

    def lists(self, most: int) -> dict[str, list[Phrase]]:
        """By the names in `LISTS`."""
        found = [self.keywords(most), *(self.ngrams(n, most) for n in (1, 2, 3))]
        return dict(zip(LISTS, found, strict=True))

    def _phrase(self, tokens: tuple[str, ...], weight: float) -> Phrase:
        words = [self._real.get(token, token) for token in tokens]
        return Phrase(("·" if all(map(HAN.search, words)) else " ").join(words), tokens, weight)


def _runs(tokens: list[str], n: int) -> Iterable[tuple[str, ...]]:
    return zip(*(tokens[skip:] for skip in range(n)), strict=False)
