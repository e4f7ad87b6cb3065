"""The pairs of spans that a relation could link, as flat arrays, and the class of each.

A pair is unordered: its left span is the one that starts first, or the longer of two that start
together. Class 0 is "no relation". Type `n` has class `2 * n + 1` where the left span is the head,
and `2 * n + 2` where the right one is.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from tlpdesk.corpus.annotation import Example
from tlpdesk.taggers.arrays import Flags, Indexes, ranges
from tlpdesk.taggers.units import Units

# How many spans apart a pair may be: far enough for nearly every relation in training, within
# limits that keep the pairs of a passage in proportion to its spans.
LONGEST_REACH = 24
_SHORTEST_REACH = 6
_REACHED_SHARE = 0.998


class Lie(IntEnum):
    """How the right span lies against the left."""

    APART = 0
    CROSSING = 1
    WITHIN = 2
    AT_START = 3
    AT_END = 4
    SAME = 5


class Spans:
    """The spans of all the examples, in text order. Offsets are those of `Units`.

    `given[i]` is span `i`'s place when the examples' spans are laid end to end as they came, and
    `labels` index `names`.
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        spans = [span for example in examples for span in example.annotation.spans]
        counts = np.array([len(e.annotation.spans) for e in examples], np.intp)
        sizes = np.array([len(e.text) + 1 for e in examples], np.intp)
        self.bounds: Indexes = np.append(0, np.cumsum(counts))
        self.owners: Indexes = np.repeat(np.arange(len(examples)), counts)
        origins = (np.cumsum(sizes) - sizes)[self.owners]
        starts = np.array([span.start for span in spans], np.intp) + origins
        ends = np.array([span.end for span in spans], np.intp) + origins
        self.names = sorted({span.label for span in spans})
        numbers = {name: number for number, name in enumerate(self.names)}
        labels = np.array([numbers[span.label] for span in spans], np.intp)
        self.given: Indexes = np.lexsort((labels, -ends, starts))
        self.starts: Indexes = starts[self.given]
        self.ends: Indexes = ends[self.given]
        self.labels: Indexes = labels[self.given]

    def __len__(self) -> int:
        return len(self.given)

    @cached_property
    def inner(self) -> Flags:
        """Whether each span lies within another."""
        inner: Flags = self.ends <= np.maximum.accumulate(np.append(0, self.ends))[:-1]
        return inner

    @cached_property
    def home(self) -> Indexes:
        """The outer span that each span is, or lies in, counting only outer ones."""
        return np.cumsum(~self.inner) - 1

    def touched(self, units: Units) -> tuple[Indexes, Indexes]:
        """The first and last unit that each span touches. With only white space, first > last."""
        first = np.searchsorted(units.ends, self.starts, "right")
        return first, np.searchsorted(units.starts, self.ends) - 1

    def links(self, types: Sequence[str]) -> tuple[Indexes, Indexes, Indexes]:
        """The left span, the right span and the class of each relation in the examples."""
        numbers = {name: number for number, name in enumerate(types)}
        rows = [
            (origin + relation.head, origin + relation.tail, numbers[relation.label])
            for example, origin in zip(self.examples, self.bounds.tolist(), strict=False)
            for relation in example.annotation.relations
            if relation.head != relation.tail
        ]
        heads, tails, kinds = np.array(rows, np.intp).reshape(-1, 3).T
        places = np.argsort(self.given)
        heads, tails = places[heads], places[tails]
        return np.minimum(heads, tails), np.maximum(heads, tails), 2 * kinds + 1 + (heads > tails)

    def reach(self, types: Sequence[str]) -> int:
        """The reach that suits the examples' relations."""
        left, right, _ = self.links(types)
        needed = np.quantile(np.append(right - left, 0), _REACHED_SHARE, method="higher")
        return int(np.clip(needed, _SHORTEST_REACH, LONGEST_REACH))

    def pairs(self, reach: int) -> "Pairs":
        """Each span with the next `reach` of its passage."""
        everything = np.arange(len(self))
        counts = np.minimum(self.bounds[self.owners + 1] - everything - 1, reach)
        return Pairs(self, np.repeat(everything, counts), ranges(everything + 1, counts))


class Pairs:
    """`left` and `right` index `spans`, and are in that order."""

    def __init__(self, spans: Spans, left: Indexes, right: Indexes) -> None:
        self.spans = spans
        self.left = left
        self.right = right

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, which: Flags | Indexes | slice) -> "Pairs":
        return Pairs(self.spans, self.left[which], self.right[which])

    def lies(self) -> Indexes:
        starts, ends, left, right = self.spans.starts, self.spans.ends, self.left, self.right
        nested = Lie.WITHIN + (starts[left] == starts[right]) + 2 * (ends[left] == ends[right])
        return np.where(ends[right] <= ends[left], nested, starts[right] < ends[left])

    def classes(self, types: Sequence[str]) -> Indexes:
        """The class of each pair in the examples. Of two relations on one pair, the last counts."""
        left, right, classes = self.spans.links(types)
        table = np.zeros((len(self.spans), LONGEST_REACH + 2), np.intp)
        table[left, np.minimum(right - left, LONGEST_REACH + 1)] = classes
        own: Indexes = table[self.left, self.right - self.left]
        return own


def relation_types(examples: Iterable[Example]) -> tuple[str, ...]:
    relations = (relation for e in examples for relation in e.annotation.relations)
    return tuple(sorted({r.label for r in relations if r.head != r.tail}))
