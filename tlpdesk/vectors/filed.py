"""The representation that a file of pretrained word vectors gives."""

from collections.abc import Collection, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress
from tlpdesk.text.characters import fold
from tlpdesk.text.words import plain_words
from tlpdesk.vectors.files import read_vectors
from tlpdesk.vectors.representations import Table
from tlpdesk.vectors.results import Cost
from tlpdesk.vectors.texts import Texts
from tlpdesk.vectors.words import WordVectors, unit

# Besides the corpus's words, so many of the file's commonest are kept. They show what it takes a
# word to mean: "pail" beside "bucket".
GENERAL_WORDS = 30_000


def read_for(texts: Texts, path: Path, progress: Progress) -> WordVectors:
    """The corpus's words and the terms, and then the file's commonest words."""
    own = list(dict.fromkeys([*texts.commonest(), *map(fold, chain.from_iterable(texts.terms))]))
    vectors = _read(path, own, GENERAL_WORDS, progress)
    if not vectors.index.keys() & texts.index.keys():
        raise UserError(
            _("{path} has none of this text's words. Choose vectors for its language.").format(
                path=path
            )
        )
    return vectors


def _read(path: Path, own: Collection[str], first: int, progress: Progress) -> WordVectors:
    """A term that the file lacks gets the mean of its words, if it has them all."""
    parts = {word: [word[a:b] for a, b in plain_words(word)] for word in own}
    found = read_vectors(path, {*own, *chain(*parts.values())}, first=first, progress=progress)
    rows = {word: found.matrix[found.index[word]] for word in own if word in found.index}
    built = {
        word: unit(found.rows(pieces)).mean(axis=0)
        for word, pieces in parts.items()
        if word not in rows and pieces and all(piece in found.index for piece in pieces)
    }
    rows |= built
    general = [word for word in found.words[:first] if word not in parts]
    # The first words of a file in alphabetical order, as Numberbatch is, are not its commonest.
    if sum(a < b for a, b in pairwise(general)) < 0.9 * len(general):
        seen = set(map(fold, rows))
        for word in general:
            if fold(word) not in seen and any(map(str.isalpha, word)):
                seen.add(fold(word))
                rows[word] = found.matrix[found.index[word]]
    matrix = np.array(list(rows.values()), np.float32).reshape(-1, found.dimensions)
    return WordVectors(list(rows), matrix, guessed=found.guessed | {*built})


class Filed(Table):
    """The file is read again for a word that someone asks about and that was not kept."""

    def __init__(
        self,
        texts: Texts,
        title: str,
        built: tuple[WordVectors, Cost],
        path: Path,
        progress: Progress,
    ) -> None:
        super().__init__(texts, title, *built)
        self._path, self._progress = path, progress
        self._sought = {*texts.words, *self.vocabulary}
        self._kept = self.vectors

    def table(self) -> WordVectors:
        return self._kept

    def look_up(self, words: Sequence[str]) -> None:
        if wanted := sorted(set(words) - self._sought):
            old, new = self.vectors, _read(self._path, wanted, 0, self._progress)
            matrix = np.vstack([old.matrix, new.matrix])
            guessed = old.guessed | new.guessed
            self.vectors = WordVectors(old.words + new.words, matrix, guessed=guessed)
            self._sought.update(wanted)
