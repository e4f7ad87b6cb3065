"""The text to be mined, as one array of words, and the phrases that recur in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from tlpdesk.errors import UserError
from tlpdesk.progress import Progress, silent
from tlpdesk.terms.grammar import is_content, joined
from tlpdesk.text.characters import HAN, fold
from tlpdesk.text.words import Cutter, plain_words
from tlpdesk.vectors.training import train_vectors
from tlpdesk.vectors.words import WordVectors, unit

Numbers = NDArray[np.intp]

# No word is white space, so these cannot be mistaken for one.
END, GAP = "\n", " "
MOST_WORDS = 5
_MOST_PHRASES = 6_000
# The vectors only have to tell near words from far ones, which a short training does.
_WORDS_TO_SEE = 1_200_000
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}/-]*")
_USUALLY = 0.8
# Work orders leave out their articles. Text that keeps them shortens and misspells far less.
_PROSE_ARTICLES = 0.04


@dataclass(frozen=True, eq=False)
class Phrase:
    """`starts` and `ends` are places in `Wording.ids`."""

    words: tuple[str, ...]
    starts: Numbers
    ends: Numbers


class Wording:
    """A text that is repeated counts once, so that a standing order does not pass for jargon."""

    def __init__(self, texts: Iterable[str], cutter: Cutter = plain_words) -> None:
        self._cutter = cutter
        self._of_chunk = cache(self._cut_chunk)
        self._written = {fold(text): text for text in texts}
        self.texts = list(self._written)
        self.index = index = {END: 0, GAP: 1}
        ids = [0]
        for text in self.texts:
            ids += [index.setdefault(word, len(index)) for word in self.cut(text)]
            ids.append(0)
        self._of_chunk.cache_clear()
        self.ids: Numbers = np.array(ids, np.intp)
        self.words = list(index)
        self.counts: Numbers = np.bincount(self.ids, minlength=len(index))
        self.content: NDArray[np.bool_] = np.array(list(map(is_content, index)))

    def cut(self, folded: str) -> list[str]:
        """The words and marks. A space beside Chinese is a GAP, which no term crosses."""
        words: list[str] = []
        for chunk in folded.split():
            if words and not folded.isascii() and HAN.search(words[-1][-1] + chunk[0]):
                words.append(GAP)
            words += self._of_chunk(chunk) if chunk.isascii() else self._cut_chunk(chunk)
        return words

    def _cut_chunk(self, chunk: str) -> list[str]:
        """Unlike the segmenter, this keeps "non-return" and "w/shop" whole."""
        words: list[str] = []
        for start, end in (self._cutter if HAN.search(chunk) else plain_words)(chunk):
            word = chunk[start:end]
            if len(words) > 1 and _is_one_word(words[-2], words[-1], word):
                words[-2:] = [words[-2] + words[-1] + word]
            else:
                words.append(word)
        return words

    def count(self, word: str) -> int:
        return int(self.counts[self.index[word]]) if word in self.index else 0

    @cached_property
    def is_prose(self) -> bool:
        articles = sum(map(self.count, ("the", "a", "an", "的")))
        words = self.counts[[word[0].isalpha() for word in self.words]].sum()
        return bool(articles > _PROSE_ARTICLES * words)

    @cached_property
    def acronyms(self) -> dict[str, bool]:
        """Whether each word is usually written with several capitals: "EDTA" is, and "Ar" is not.
        English passages all in capitals say nothing, and a word of those alone is left out."""
        mixed = (text for text in self._written.values() if not text.isupper() or HAN.search(text))
        uses, capitals = Counter[str](), Counter[str]()
        for word, count in Counter(_LATIN_WORD.findall("\n".join(mixed))).items():
            uses[fold(word)] += count
            capitals[fold(word)] += count * (sum(map(str.isupper, word)) > 1)
        return {word: capitals[word] > _USUALLY * count for word, count in uses.items()}

    @cached_property
    def _by_word(self) -> tuple[Numbers, Numbers]:
        return np.argsort(self.ids, kind="stable"), np.cumsum(self.counts)

    def find(self, words: Sequence[str]) -> Phrase:
        """Where these words stand in a row."""
        starts: Numbers = np.zeros(0, np.intp)
        if words and all(word in self.index for word in words):
            ids = [self.index[word] for word in words]
            rarest = int(self.counts[ids].argmin())
            places, ends = self._by_word
            last = ends[ids[rarest]]
            starts = places[last - self.counts[ids[rarest]] : last] - rarest
            for offset, id_ in enumerate(ids):
                starts = starts[self.ids.take(starts + offset, mode="clip") == id_]
        return Phrase(tuple(words), starts, starts + len(words))

    def uses(self, text: str) -> int:
        """Of a word or a phrase."""
        return len((self.phrases.get(text) or self.find(self.cut(text))).starts)

    @cached_property
    def phrases(self) -> dict[str, Phrase]:
        """The commonest runs of two or more content words, by their text. The segmenter may cut
        the same text in several ways, and then the commonest way gives the words."""
        found: dict[str, Phrase] = {}
        runs = sorted(self._runs(), key=lambda run: -len(run[1]))[:_MOST_PHRASES]
        for length, starts in runs:
            words = tuple(self.words[id_] for id_ in self.ids[starts[0] : starts[0] + length])
            text, ends = joined(words), starts + length
            if other := found.get(text):
                words = other.words
                starts, ends = np.append(other.starts, starts), np.append(other.ends, ends)
            found[text] = Phrase(words, starts, ends)
        return found

    def _runs(self) -> Iterator[tuple[int, Numbers]]:
        """Each recurring run grows by a word at a time. "of" may stand inside one."""
        ids, inside = self.ids, self.content.copy()
        if "of" in self.index:
            inside[self.index["of"]] = True
        starts = np.flatnonzero(self.content[ids])
        kinds = ids[starts]
        for length in range(2, MOST_WORDS + 1):
            last = ids[starts + length - 1]
            going = inside[last]
            keys = kinds[going] * len(self.words) + last[going]
            _keys, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
            recurs = counts[kinds] > 1
            starts, kinds = starts[going][recurs], kinds[recurs]
            counts[counts < 2] = 0
            grouped, ends = starts[np.argsort(kinds, kind="stable")], np.cumsum(counts)
            for kind in np.argsort(-counts, kind="stable")[:_MOST_PHRASES]:
                own = grouped[ends[kind] - counts[kind] : ends[kind]]
                if len(own) and self.content[ids[own[0] + length - 1]]:
                    yield length, own

    def train(self, progress: Progress = silent) -> WordVectors | None:
        """Vectors of the words, or None if the text is too small for any."""
        is_word = np.array([word == END or word[0].isalpha() for word in self.words])
        kept = np.array(self.words, object)[self.ids[is_word[self.ids]]]
        sentences = [text.split("\t") for text in "\t".join(kept).split(END)]
        try:
            vectors = train_vectors(
                [words[1:-1] for words in sentences],
                dimensions=50,
                window=3,
                epochs=min(max(_WORDS_TO_SEE // len(kept), 2), 30),
                min_count=1 if len(kept) < 100_000 else 2,
                progress=progress,
            )
        except UserError:
            return None
        # On little text all vectors lean the same way, and every cosine would be high.
        directions = unit(vectors.matrix)
        return WordVectors(vectors.words, unit(directions - directions.mean(axis=0)))


def _is_one_word(before: str, mark: str, after: str) -> bool:
    if not (mark == "-" or (mark == "/" and len(before) == 1)):
        return False
    return all(end.isalpha() and not HAN.match(end) for end in (before[-1], after[0]))
