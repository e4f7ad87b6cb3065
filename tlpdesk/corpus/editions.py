"""Finds what a newer edition of a document has kept of the older."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, Range
from tlpdesk.corpus.record import Part, Record

# A number with no dot or bracket may be a quantity, and counts as text.
_CLAUSE_NUMBER = re.compile(
    r"(?:(?:\d+|[A-Z])(?:\.\d+){2,}\.?\s*|(?:\d+|[A-Z])\.\d+\.?\s+(?=[A-Z][a-z]+ |[一-鿿]{4})"
    r"|[(（]?(?:\d{1,2}|[a-z])[)）]\s*|\d{1,2}\.\s+|第.{1,6}条\s*)?"
)
# The most passages that people are taken to have made of one, or joined into one.
_MOST_PIECES = 8


def _wording(text: str, start: int, end: int) -> tuple[int, str]:
    """The length of a passage's clause number, and its text after that."""
    number = _CLAUSE_NUMBER.match(text, start, end)
    at = number.end() if number and number.end() < end else start
    return at - start, text[at:end]


def with_boundaries(text: str, ranges: Sequence[Range], new: Record) -> Record:
    """The new edition, with the passages that people split or joined in the old cut as there."""
    olds = {_wording(text, *own)[1] for own in ranges}
    runs = {
        _wording(text, ranges[first][0], ranges[last][1])[1]: ranges[first : last + 1]
        for first in range(len(ranges))
        for last in range(first + 1, min(len(ranges), first + _MOST_PIECES))
    }
    parts: list[Part] = []
    at = 0
    while at < len(new.parts):
        part, at = new.parts[at], at + 1
        if (own := _wording(new.text, part.start, part.end)[1]) in olds:
            parts.append(part)
        elif run := runs.get(own):
            by = part.end - run[-1][1]
            cuts = [(part.start, run[0][1] + by), *((a + by, b + by) for a, b in run[1:])]
            fits = cuts[0][0] < cuts[0][1] and part.annotation == EMPTY
            parts += [replace(part, start=a, end=b) for a, b in cuts] if fits else [part]
        else:
            for count, last in enumerate(new.parts[at : at + _MOST_PIECES], 1):
                if last.annotation != EMPTY or part.annotation != EMPTY:
                    break
                if _wording(new.text, part.start, last.end)[1] in olds:
                    part, at = replace(part, end=last.end), at + count
                    break
            parts.append(part)
    return replace(new, parts=tuple(parts))


def kept_passages(text: str, ranges: Sequence[Range], new: Record) -> Iterator[tuple[int, int]]:
    """The old and the new index of each passage whose words are the same, wherever it now stands.
    Equal ones pair up in order."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for index, own in enumerate(ranges):
        waiting[_wording(text, *own)[1]].append(index)
    for index, part in enumerate(new.parts):
        if olds := waiting.get(_wording(new.text, part.start, part.end)[1]):
            yield olds.popleft(), index


def renumbered(annotation: Annotation, before: str, after: str) -> Annotation | None:
    """The annotation on the same words under another clause number. None if a span is on
    the number."""
    if before == after:
        return annotation
    lead = _wording(before, 0, len(before))[0]
    if any(span.start < lead for span in annotation.spans):
        return None
    words = annotation.words and tuple(word for word in annotation.words if word[0] >= lead)
    rejected = tuple(span for span in annotation.rejected if span.start >= lead)
    return replace(annotation, words=words or None, rejected=rejected).shifted(
        len(after) - len(before)
    )
