"""Each passage's words as numbers, which grows with the project and is kept in a file."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from tlpdesk.formats.atomic import replacing
from tlpdesk.search.request import Numbers
from tlpdesk.search.words import CHARACTER, RECIPE, Analyser

# Raise it when the same text would give other words.
_FORMAT = 3
# Text that came from a database cannot hold a lone surrogate, so this one marks where a text ends.
_BETWEEN = "\ud800"
_REMEMBERED = 300_000
_LONGEST_REMEMBERED = 24


class Ragged(NamedTuple):
    """Row `n` is `values[offsets[n] : offsets[n + 1]]`."""

    values: Numbers
    offsets: Numbers

    @classmethod
    def of(cls, values: Numbers, lengths: Numbers) -> Self:
        return cls(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @property
    def lengths(self) -> Numbers:
        return np.diff(self.offsets)

    def take(self, rows: Numbers) -> "Ragged":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        shifts = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        return Ragged.of(self.values[np.arange(len(shifts)) + shifts], lengths)

    def owners(self) -> Numbers:
        """The row of each value."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths)


class _Chunks(dict[str, tuple[int, ...]]):
    def __init__(self, work: Callable[[str], tuple[int, ...]]) -> None:
        self._work = work

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        numbers = self._work(chunk)
        if len(self) > _REMEMBERED:
            self.clear()
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = numbers
        return numbers


class Index:
    """A word keeps its number for good. `stale` are the rows that must be read again."""

    def __init__(self, analyser: Analyser) -> None:
        self.words: list[str] = []
        self.numbers: dict[str, int] = {}
        # Pairs of a word's number and the number of one of its parts.
        self.spelt: list[int] = []
        self.rows = 0
        self._sequences = Ragged(np.zeros(0, np.int32), np.zeros(1, np.int64))
        self._fresh: list[tuple[Numbers, Ragged]] = []
        self.stale: list[int] = []
        self.use(analyser)

    def use(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self._chunks = _Chunks(self._read_chunk)

    def missing(self, texts: Sequence[str]) -> int:
        return len(self.stale) + len(texts) - self.rows

    def read(self, texts: Sequence[str], characters: int) -> None:
        """Index about this much of what is missing."""
        rows: list[int] = []
        while characters > 0 and (self.stale or self.rows < len(texts)):
            if self.stale:
                rows.append(self.stale.pop())
            else:
                rows.append(self.rows)
                self.rows += 1
            characters -= len(texts[rows[-1]]) + 1
        chunks = f" {_BETWEEN} ".join([*(texts[row] for row in rows), ""]).split()
        found = np.fromiter(chain.from_iterable(map(self._chunks.__getitem__, chunks)), np.int32)
        lengths = np.diff(np.flatnonzero(found < 0), prepend=-1) - 1
        self._fresh.append((np.array(rows, np.int64), Ragged.of(found[found >= 0], lengths)))

    def _read_chunk(self, chunk: str) -> tuple[int, ...]:
        if chunk == _BETWEEN:
            return (-1,)
        return tuple(map(self._number, self.analyser.of_chunk(chunk)))

    def _number(self, word: str) -> int:
        if (number := self.numbers.get(word)) is None:
            self.numbers[word] = number = len(self.words)
            self.words.append(word)
            if word[0] != CHARACTER:
                for part in self.analyser.parts(word):
                    self.spelt += number, self._number(part)
        return number

    def sequences(self) -> Ragged:
        """Each row's words in order. It is the same object until a row changes."""
        if self._fresh:
            count = len(self._sequences.offsets) - 1
            newest = np.arange(self.rows)
            for rows, _read in self._fresh:
                newest[rows] = np.arange(count, count := count + len(rows))
            parts = [self._sequences, *(read for _rows, read in self._fresh)]
            values = np.concatenate([part.values for part in parts])
            lengths = np.concatenate([part.lengths for part in parts])
            self._sequences, self._fresh = Ragged.of(values, lengths).take(newest), []
        return self._sequences

    def save(self, path: Path, texts: Sequence[str], cutting: Sequence[str]) -> None:
        """`cutting` describes how Chinese was cut, and comes back from `load`."""
        sequences = self.sequences()
        with replacing(path) as out:
            np.savez(
                out,
                digest=_digest(texts[: self.rows]),
                words=_pack(self.words),
                cutting=_pack(cutting),
                spelt=np.array(self.spelt, np.int32),
                values=sequences.values,
                offsets=sequences.offsets,
            )

    def load(self, path: Path, texts: Sequence[str]) -> list[str] | None:
        """Take up the file, if it is whole and was made from the first of these very texts. A
        project can be replaced by a copy that has gone its own way, so nothing less will do."""
        try:
            with path.open("rb") as stream, np.load(stream) as file:
                sequences = Ragged(file["values"], file["offsets"])
                rows = len(sequences.offsets) - 1
                if not np.array_equal(file["digest"], _digest(texts[:rows])):
                    return None
                words, cutting, spelt = _unpack(file["words"]), file["cutting"], file["spelt"]
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None
        self.words, self.numbers = words, dict(zip(words, range(len(words)), strict=True))
        self.spelt, self.rows, self._sequences = spelt.tolist(), rows, sequences
        return _unpack(cutting)


def _digest(texts: Sequence[str]) -> Numbers:
    whole = _BETWEEN.join([repr((_FORMAT, RECIPE)), *texts])
    return np.frombuffer(blake2b(whole.encode(errors="surrogatepass")).digest(), np.uint8)


def _pack(strings: Sequence[str]) -> Numbers:
    return np.frombuffer("\n".join([*strings, ""]).encode(), np.uint8)


def _unpack(packed: Numbers) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
