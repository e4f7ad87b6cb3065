"""Reads a text as routing compares it: whatever its case, width, word endings and aliases."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from Stemmer import Stemmer

from tlpdesk.corpus.annotation import Range, Span, covered
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.reports.routing_values import LONGEST_ENTRY
from tlpdesk.text.characters import fold
from tlpdesk.text.matching import Matcher, longest_first
from tlpdesk.text.words import Cutter, plain_words
from tlpdesk.vectors.recipe import STOP_WORDS

_UNIT = regex.compile(r"\p{Han}|\p{N}+|[[\p{L}\p{M}]--\p{Han}]+", regex.V1)
# What may stand within a phrase. Other marks end it.
_JOINS = regex.compile(r"\s*|[-/.'’_&#]|\.\s|\s?[/&]\s?")
_stem = lru_cache(1 << 16)(Stemmer("english", 0).stemWord)
_STOP_WORDS = frozenset(STOP_WORDS)

Place = tuple[int, int, str]


class Unit(NamedTuple):
    """A Han character, a number or a run of letters. An entry may start at one that `opens`, and
    end at one that `closes`. It is `joined` unless a mark parts it from the one before."""

    start: int
    end: int
    stem: str
    opens: bool
    closes: bool
    joined: bool

    @property
    def sequel(self) -> str:
        """What it adds to the key of the units before it."""
        return f" {self.stem}" if self.joined else f" , {self.stem}"


class Reading(NamedTuple):
    """`entities` include the terms. `streams` has the units as they are written and, if the text
    has an alias, once more with the term in its place."""

    text: str
    entities: list[Span]
    words: Sequence[Range]
    streams: list[list[Unit]]

    def names(self) -> list[Range]:
        """The entities, and every word that says something, within them too."""
        found = [(span.start, span.end) for span in self.entities]
        inner = [(at + a, at + b) for at, end in found for a, b in plain_words(self.text[at:end])]
        everything = dict.fromkeys([*found, *inner, *self.words])
        return [(start, end) for start, end in everything if _is_telling(self.text[start:end])]

    def key(self, start: int, end: int) -> str:
        """What a stretch is compared by. It is empty if a mark breaks the stretch."""
        units = self.streams[-1]
        first = bisect_left(units, start, key=lambda unit: unit.start)
        inside = units[first : bisect_left(units, end, key=lambda unit: unit.start)]
        is_whole = all(unit.joined for unit in inside[1:])
        return " ".join(unit.stem for unit in inside) if is_whole else ""


def _stems(text: str) -> list[str]:
    return list(map(_stem, _UNIT.findall(fold(text))))


class Reader:
    """An entry must be whole words of the text, or lie within an entity or a term: 性能 is found in
    the entity 疲劳性能, but 车间 is not found in 列车间隔."""

    def __init__(self, lexicon: Lexicon, cut: Cutter = plain_words) -> None:
        self._cut = cut
        self._terms = Matcher(
            {text: term for term in lexicon.terms for text in (*term.aliases, term.text)}
        )

    def key(self, entry: str) -> str:
        return "".join(unit.sequel for unit in self.read(entry).streams[-1]).lstrip(" ,")

    def read(self, text: str, entities: Sequence[Span] = ()) -> Reading:
        words, folded = self._cut(text), fold(text)
        starts, ends = {start for start, _end in words}, {end for _start, end in words}
        terms = longest_first(
            found for found in self._terms.find_all(text) if found[0] in starts and found[1] in ends
        )
        known = {(span.start, span.end) for span in entities}
        spans = [
            *entities,
            *(Span(a, b, t.label or "") for a, b, t in terms if (a, b) not in known),
        ]
        for start, end in covered((span.start, span.end) for span in spans):
            starts.update(range(start, end))
            ends.update(range(start + 1, end + 1))
        units: list[Unit] = []
        reached = 0
        for match in _UNIT.finditer(folded):
            start, end = match.span()
            joined = start == reached or bool(_JOINS.fullmatch(folded, reached, start))
            opens, closes = start in starts, end in ends or folded.startswith(("'s", "’s"), end)
            units.append(Unit(start, end, _stem(match[0]), opens, closes, joined))
            reached = end
        aliases = [(a, b, term.text) for a, b, term in terms if folded[a:b] != fold(term.text)]
        streams = [units, _replaced(units, aliases)] if aliases else [units]
        return Reading(text, spans, words, streams)


def _replaced(units: list[Unit], aliases: Iterable[Place]) -> list[Unit]:
    made: list[Unit] = []
    reached = 0
    for start, end, term in aliases:
        first = bisect_left(units, start, key=lambda unit: unit.start)
        made += units[reached:first]
        joined = first < len(units) and units[first].joined
        for at, stem in enumerate(_stems(term)):
            made.append(Unit(start, end, stem, True, True, joined or at > 0))
        reached = bisect_left(units, end, key=lambda unit: unit.start)
    return made + units[reached:]


class Finder:
    """Finds every place of these keys in a reading."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        self._beginnings = {
            key[:at] for key in self._keys for at, mark in enumerate(key) if mark == " "
        }

    def __call__(self, reading: Reading) -> set[Place]:
        return {place for units in reading.streams for place in self._within(units)}

    def _within(self, units: list[Unit]) -> Iterator[Place]:
        for at, first in enumerate(units):
            key, last = first.stem, at
            while first.opens:
                if units[last].closes and key in self._keys:
                    yield first.start, units[last].end, key
                last += 1
                if key not in self._beginnings or last == len(units):
                    break
                key += units[last].sequel


def _is_telling(word: str) -> bool:
    """A number, or a word such as "the", is not."""
    return any(map(str.isalpha, word)) and fold(word) not in _STOP_WORDS


class Spellings:
    """The commonest way in which each key is written."""

    def __init__(self) -> None:
        self._uses: dict[str, Counter[str]] = defaultdict(Counter)

    def note(self, reading: Reading, start: int, end: int) -> str:
        """Give the stretch's key, which is empty if it could not be an entry."""
        written = " ".join(reading.text[start:end].split())
        if key := reading.key(start, end) if len(written) <= LONGEST_ENTRY else "":
            # Capitals that shout or start a sentence are no part of a spelling.
            is_chance = reading.text.isascii() and (reading.text.isupper() or written.istitle())
            self._uses[key][fold(written) if is_chance else written] += 1
        return key

    def commonest(self) -> dict[str, str]:
        return {key: own.most_common(1)[0][0] for key, own in self._uses.items()}
