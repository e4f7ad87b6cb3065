"""A corpus as representations see it: passages and documents as runs of numbered words."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import json
from numpy.typing import NDArray
from scipy import sparse

from tlpdesk.errors import UserError
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.text.characters import fold
from tlpdesk.vectors.keyrank import keyword_ranks
from tlpdesk.vectors.recipe import Token, Tokenizer
from tlpdesk.vectors.words import Matrix

Weighting = Literal["counts", "tfidf", "rank"]
Integers = NDArray[np.intp]


def wording(text: str) -> str:
    """The same for texts that differ only in case, width, spacing or a last full stop."""
    return " ".join(fold(text).split()).rstrip(".。 ")


class Piece(NamedTuple):
    """A passage. Those of one document follow each other."""

    id: int
    document: str
    text: str
    meta: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Bags:
    """Text n is the `words` numbered `ids[starts[n] : starts[n + 1]]`, and was `raw[n]`."""

    words: list[str]
    ids: Integers
    starts: Integers
    raw: Sequence[str] = ()

    @classmethod
    def of(cls, tokens: Sequence[Sequence[str]], raw: Sequence[str] = ()) -> "Bags":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(tokens)), np.intp)
        return cls(list(numbers), ids, np.cumsum([0, *map(len, tokens)]), raw)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Any:
        """A sparse row for each text, with a column for each word."""
        cells = np.ones(len(self.ids), np.float32), self.ids, self.starts
        counts = sparse.csr_matrix(cells, shape=(len(self), len(self.words)), copy=True)
        counts.sum_duplicates()
        return counts

    @cached_property
    def damped(self) -> Any:
        """The counts, where each further use of a word adds less."""
        damped = self.counts.copy()
        damped.data = 1 + np.log(damped.data)
        return damped

    def tokens(self) -> list[list[str]]:
        flat = [self.words[id_] for id_ in self.ids.tolist()]
        return [flat[start:end] for start, end in pairwise(self.starts.tolist())]


class Texts:
    """`terms` are the spellings in the project's dictionary, each term with its aliases.

    A stem is known by the word that it most often came from, so every word here can be shown.
    """

    def __init__(
        self,
        pieces: Sequence[Piece],
        tokenizer: Tokenizer,
        terms: Sequence[Sequence[str]] = (),
        progress: Progress = silent,
    ) -> None:
        self.pieces = list(pieces)
        self.tokenizer = tokenizer
        self.terms = terms
        tokens = []
        for row, piece in enumerate(pieces):
            if row % 2000 == 0:
                progress(Update(row / len(pieces), _("Cutting the text into words")))
            tokens.append(tokenizer(piece.text))
        self._real = tokenizer.real_words()
        stems = Bags.of(tokens)
        self.words = [self._real.get(word, word) for word in stems.words]
        self.index = {word: number for number, word in enumerate(self.words)}
        self.uses = np.bincount(stems.ids, minlength=len(self.words))
        self.passages = Bags(self.words, stems.ids, stems.starts, [p.text for p in pieces])
        firsts = [
            row
            for row, piece in enumerate(pieces)
            if not row or piece.document != pieces[row - 1].document
        ]
        # Document n has the passages from firsts[n] up to firsts[n + 1].
        self.firsts = np.array([*firsts, len(pieces)])
        self.document_ids = [pieces[row].document for row in firsts]
        self.documents = Bags(self.words, stems.ids, stems.starts[self.firsts])

    @cached_property
    def digest(self) -> str:
        """The same wherever the passages have the same words."""
        digest = hashlib.blake2b(json.encode([self.words, self.terms]))
        for numbers in (self.passages.ids, self.passages.starts, self.firsts):
            digest.update(numbers.tobytes())
        return digest.hexdigest()

    def tokens(self, text: str) -> list[str]:
        return [self._real.get(token, token) for token in self.tokenizer(text)]

    def spans(self, text: str) -> list[Token]:
        found = self.tokenizer.spans(text)
        return [token._replace(text=self._real.get(token.text, token.text)) for token in found]

    def key(self, word: str) -> str:
        """What a word that someone typed is called here."""
        spelling = " ".join(word.split())
        if spelling in self.index:
            return spelling
        tokens = self.tokens(spelling)
        return tokens[0] if len(tokens) == 1 else fold(spelling)

    def bags(self, texts: Sequence[str]) -> Bags:
        return Bags.of([self.tokens(text) for text in texts], texts)

    def numbers(self, words: Iterable[str]) -> Integers:
        """Each word's number, or -1."""
        return np.array([self.index.get(word, -1) for word in words], np.intp)

    def uses_of(self, word: str) -> int:
        return int(self.uses[self.index[word]]) if word in self.index else 0

    @cached_property
    def shared_words(self) -> int:
        """How many words are in more than one passage."""
        return int((np.bincount(self.passages.counts.indices) > 1).sum())

    @cached_property
    def distinct(self) -> Integers:
        """The rows of the passages whose text has not come before."""
        first = {wording(p.text): row for row, p in reversed(list(enumerate(self.pieces)))}
        return np.sort(np.fromiter(first.values(), np.intp))

    def commonest(self, most: int | None = None) -> list[str]:
        return [self.words[number] for number in np.argsort(-self.uses, kind="stable")[:most]]

    @cached_property
    def _idf(self) -> Matrix:
        """By passages, since a project may be one long standard. The last is an unseen word's."""
        having = np.bincount(self.passages.counts.indices, minlength=len(self.words) + 1)
        return np.asarray(np.log((len(self.passages) + 2) / (having + 1)), np.float32)

    def idf(self, words: Sequence[str]) -> Matrix:
        return self._idf[:-1] if words is self.words else self._idf[self.numbers(words)]

    @cached_property
    def keywords(self) -> Any:
        """Each document's words, weighted by posIdfRank."""
        return keyword_ranks(self.documents.ids, self.documents.starts, self.idf(self.words))

    def weights(self, bags: Bags, weighting: Weighting) -> Any:
        """A sparse row for each text, with a column for each of its `words`."""
        if weighting == "counts":
            return bags.counts
        if weighting == "rank" and bags is self.documents:
            return self.keywords
        if weighting == "rank":
            return keyword_ranks(bags.ids, bags.starts, self.idf(bags.words))
        return bags.damped @ sparse.diags(self.idf(bags.words))

    def rows_with(self, word: str) -> list[int]:
        """The rows of the passages that use the word."""
        places = np.flatnonzero(self.passages.ids == self.index.get(word, -1))
        rows: list[int] = np.unique(self.passages.starts.searchsorted(places, "right") - 1).tolist()
        return rows

    def passages_of(self, documents: Iterable[int]) -> list[int]:
        """The passage ids of the documents in these rows."""
        firsts = self.firsts.tolist()
        return [p.id for row in documents for p in self.pieces[firsts[row] : firsts[row + 1]]]

    def document_row(self, id_: str) -> int:
        try:
            return self.document_ids.index(str(id_))
        except ValueError:
            raise UserError(_("There is no document with the id “{id}”.").format(id=id_)) from None

    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for piece in self.pieces for name in piece.meta))

    def column(self, name: str) -> list[Any]:
        """Each document's value in a column of the metadata, or None."""
        columns = self.columns()
        alike = [name] if name in columns else []
        alike += (column for column in columns if column_key(column) == column_key(name))
        if not alike:
            raise UserError(
                _("There is no column called “{name}”. The columns are: {columns}.").format(
                    name=name, columns=", ".join(columns) or _("none")
                )
            )
        return [self.pieces[row].meta.get(alike[0]) for row in self.firsts[:-1].tolist()]

    def classes(self, name: str) -> list[str]:
        """A column as text, with "" for a blank."""
        return ["" if value is None else str(value).strip() for value in self.column(name)]
