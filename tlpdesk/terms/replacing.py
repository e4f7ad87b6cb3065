"""Rewrites documents with each alias replaced by its term. Spans stay on their words."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Span, covered
from tlpdesk.corpus.lexicon import Term
from tlpdesk.corpus.record import Part, Record
from tlpdesk.terms.dictionary import main_spellings
from tlpdesk.text.characters import fold
from tlpdesk.text.matching import Matcher, longest_first
from tlpdesk.text.words import Cutter

# A stretch of a text, and what takes its place.
Edit = tuple[int, int, str]
_WORD = regex.compile(r"\S+")


class Replacer:
    """It counts the aliases `replaced`, and those `kept` because a span ends inside them."""

    def __init__(self, terms: Iterable[Term], cut: Cutter) -> None:
        main = main_spellings(terms)
        self._matcher = Matcher({key: "" if fold(t) == key else t for key, t in main.items()})
        self._cut = cut
        self.replaced = self.kept = 0

    def __call__(self, record: Record) -> Record:
        edits = [
            (part.start + start, part.start + end, new)
            for part in record.parts
            for start, end, new in self._edits(record.text_of(part), part.annotation)
        ]
        if not edits:
            return record
        pieces, reached = list[str](), 0
        for start, end, new in edits:
            pieces += record.text[reached:start], new
            reached = end
        moves = _Moves(edits)
        parts = tuple(map(moves.part, record.parts))
        return replace(record, text="".join(pieces) + record.text[reached:], parts=parts)

    def _edits(self, text: str, annotation: Annotation) -> Iterator[Edit]:
        """Only whole words are replaced: not 合金 in 铝合金, nor an alias within a longer term."""
        matches = self._matcher.find_all(text)
        if not any(new for _start, _end, new in matches):
            return
        bounds = {at for word in annotation.words or self._cut(text) for at in word}
        edges = {at for span in annotation.spans for at in (span.start, span.end)}
        for start, end, term in longest_first(m for m in matches if {m[0], m[1]} <= bounds):
            if not term:
                continue
            new = term.upper() if text.isupper() and text.isascii() else term
            if text[start:end].istitle() and term.islower() and end - start > 1:
                new = new[0].upper() + new[1:]
            for edits in ([(start, end, new)], _word_by_word(text, start, end, new)):
                if edits and all(edges.isdisjoint(range(a + 1, b)) for a, b, _new in edits):
                    self.replaced += 1
                    yield from edits
                    break
            else:
                self.kept += 1


def _word_by_word(text: str, start: int, end: int, new: str) -> list[Edit]:
    """As "hyd cyl" gives "hydraulic cylinder", so that a span on "cyl" has a word to go to."""
    old, words = list(_WORD.finditer(text, start, end)), new.split()
    if [fold(match[0][0]) for match in old] != [fold(word[0]) for word in words]:
        return []
    return [(*match.span(), word) for match, word in zip(old, words, strict=True)]


class _Moves:
    """Where the edits take each offset of a document. One inside an edit goes to its edge."""

    def __init__(self, edits: list[Edit]) -> None:
        self._edits, self._ends = edits, [end for _start, end, _new in edits]
        self._growth = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]

    def _at(self, offset: int, *, is_end: bool = False) -> int:
        passed = bisect_right(self._ends, offset)
        if passed < len(self._edits) and (edit := self._edits[passed])[0] < offset:
            return edit[0] + self._growth[passed] + (len(edit[2]) if is_end else 0)
        return offset + self._growth[passed]

    def part(self, part: Part) -> Part:
        def moved(span: Span) -> Span:
            return replace(span, start=self._at(span.start), end=self._at(span.end, is_end=True))

        old, start = part.annotation.shifted(part.start), self._at(part.start)
        words = covered((self._at(a), self._at(b, is_end=True)) for a, b in old.words or ())
        new = replace(
            old,
            spans=tuple(map(moved, old.spans)),
            rejected=tuple(map(moved, old.rejected)),
            unlinked=(),
            words=tuple(words) or None,
        )
        return replace(part, start=start, end=self._at(part.end), annotation=new.shifted(-start))
