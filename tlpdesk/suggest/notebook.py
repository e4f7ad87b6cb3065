"""The finished passages as the live learner keeps them: short pages, with numbered labels."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import accumulate

import msgspec
import numpy as np
from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, Example, Span
from tlpdesk.taggers.arrays import Indexes
from tlpdesk.taggers.pieces import LONGEST_PIECE, short_examples

# Start, end and the number of the label.
Mark = tuple[int, int, int]

# Time and memory grow with the families, so all that come after this many share the last.
MOST_FAMILIES = 22
# In characters. A longer span is not kept whole on one page.
_LONGEST_SPAN = 400


class Page(Struct, array_like=True, gc=False, eq=False):
    """A passage, or a piece of a long one. The memory has counted the occurrences here of its
    first `counted` strings. `met` says that the weights have been trained on it, and `size` counts
    its units."""

    text: str
    spans: tuple[Mark, ...] = ()
    rejected: tuple[Mark, ...] = ()
    counted: int = 0
    met: bool = False
    size: int = 0


class Labels(Struct):
    """A family is what the weights tell apart: a top-level label, with all those below it.
    Families count from 1, in the order of `roots`. `spans` counts each label's spans."""

    names: list[str] = []
    families: list[int] = []
    spans: list[int] = []
    roots: list[str] = []

    def number(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
            self.families.append(self.family(name))
            self.spans.append(0)
        return self.names.index(name)

    def family(self, name: str) -> int:
        root = name.partition("/")[0]
        if root not in self.roots and len(self.roots) < MOST_FAMILIES:
            self.roots.append(root)
        return self.roots.index(root) + 1 if root in self.roots else MOST_FAMILIES

    def rename(self, names: Sequence[str | None]) -> bool:
        """Gives each label its new name, unless labels are joined, dropped or regrouped."""
        renamed = Labels()
        for name in filter(None, names):
            renamed.number(name)
        if renamed.families != self.families:
            return False
        self.names, self.roots = renamed.names, renamed.roots
        return True

    def count(self, pages: Iterable[Page], change: int) -> None:
        for label, count in Counter(mark[2] for page in pages for mark in page.spans).items():
            self.spans[label] += change * count

    def members(self, family: int) -> Indexes:
        """The family's labels that have spans."""
        return np.flatnonzero((np.array(self.families) == family) & (np.array(self.spans) > 0))


def cut(text: str, spans: Sequence[Span] = ()) -> list[str]:
    """The text in pages, with no cut inside a span of ordinary length."""
    if len(text) <= LONGEST_PIECE:
        return [text]
    ordinary = tuple(span for span in spans if span.end - span.start <= _LONGEST_SPAN)
    return [piece.text for piece in short_examples([Example(text, Annotation(spans=ordinary))])]


def paginate(example: Example, labels: Labels) -> list[Page]:
    """A span goes on the page where it starts."""
    texts = cut(example.text, example.annotation.spans)
    starts = [0, *accumulate(map(len, texts[:-1]))]

    def shared(spans: Sequence[Span]) -> list[tuple[Mark, ...]]:
        marks: list[list[Mark]] = [[] for _text in texts]
        for start, end, label in sorted({span.key for span in spans}):
            page = bisect_right(starts, start) - 1
            marks[page].append((start - starts[page], end - starts[page], labels.number(label)))
        return list(map(tuple, marks))

    found = example.annotation
    return list(map(Page, texts, shared(found.spans), shared(found.rejected)))


def digest(example: Example) -> int:
    """Equal for examples that teach the same. It fits a signed 64-bit integer."""
    found = example.annotation
    marks = [sorted({span.key for span in own}) for own in (found.spans, found.rejected)]
    taught = msgspec.msgpack.encode(marks) + example.text.encode(errors="surrogatepass")
    return int.from_bytes(blake2b(taught, digest_size=7).digest())


def example_of(pages: Sequence[Page], names: Sequence[str | None]) -> Example:
    """What the pages were made from, with these names for the labels. None drops a label."""
    spans: list[Span] = []
    rejected: list[Span] = []
    at = 0
    for page in pages:
        for found, marks in ((spans, page.spans), (rejected, page.rejected)):
            found += [Span(at + a, at + b, name) for a, b, label in marks if (name := names[label])]
        at += len(page.text)
    text = "".join([page.text for page in pages])
    return Example(text, Annotation(spans=tuple(spans), rejected=tuple(rejected)))
