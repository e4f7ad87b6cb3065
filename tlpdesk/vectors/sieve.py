"""Decides which words of a vector file are kept, and under which spelling."""

from collections.abc import Callable, Collection

import numpy as np

from tlpdesk.text.characters import fold
from tlpdesk.vectors.words import Matrix, WordVectors

_CONCEPTS = ("/c/en/", "/c/zh/")
_REPORT_EVERY = 20_000


def _key(word: str) -> str:
    return (word.lower() if word.isascii() else fold(word)).replace("_", " ")


def _bare(word: str) -> str | None:
    """ConceptNet names the language of each word. None is a word of another language."""
    if word.startswith("/c/"):
        return word[len("/c/en/") :] if word.startswith(_CONCEPTS) else None
    return word


class Sieve:
    """Call `may_want` once for each word of the file, and `offer` those that it lets through."""

    def __init__(
        self, wanted: Collection[str] | None, first: int, report: Callable[[], None]
    ) -> None:
        self.report = report
        self._all = wanted is None
        self._first = first
        self._seen = 0
        self._spellings: dict[str, list[str]] = {}
        for word in sorted(set(wanted or ())):
            self._spellings.setdefault(_key(word), []).append(word)
        # A phrase may be written with spaces, and then only its first word is seen at a glance.
        self._heads = {*self._spellings, *(key.partition(" ")[0] for key in self._spellings)}
        self._rows: dict[str, Matrix] = {}
        self._exact: set[str] = set()

    def may_want(self, word: str) -> bool:
        self._seen += 1
        if self._seen % _REPORT_EVERY == 0:
            self.report()
        if self._all or self._first > 0:
            return True
        bare = _bare(word)
        return bare is not None and _key(bare) in self._heads

    def offer(self, word: str, row: Matrix) -> None:
        if not (bare := _bare(word)):
            return
        self._first -= 1
        names = self._spellings.get(_key(bare)) or ([bare] if self._all or self._first >= 0 else [])
        for name in names:
            # The exact spelling wins, and otherwise the earliest, which is the commonest.
            if name not in self._rows or (name == bare and name not in self._exact):
                self._rows[name] = row
            if name == bare:
                self._exact.add(name)

    def missing(self) -> list[str]:
        return [w for words in self._spellings.values() for w in words if w not in self._rows]

    def kept(self) -> dict[str, Matrix]:
        return self._rows

    def vectors(self, dimensions: int) -> WordVectors:
        matrix = np.array(list(self._rows.values()), np.float32).reshape(-1, dimensions)
        return WordVectors(list(self._rows), matrix)
