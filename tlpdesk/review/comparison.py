"""Compares two people's work, passage by passage, in counts that add up."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from enum import StrEnum

from tlpdesk.corpus.annotation import Annotation, SpanKey
from tlpdesk.corpus.scores import Score
from tlpdesk.review.coefficients import cohen_kappa

# Every span over a token, each as its label and whether it begins there.
Tag = frozenset[tuple[str, bool]]
_OUTSIDE: Tag = frozenset()


class Measure(StrEnum):
    """What an F1 is taken over. The values are the keys of `agree --json`."""

    SPANS = "f1"
    SUGGESTED = "suggested_f1"
    UNAIDED = "unaided_f1"
    OVERLAP = "overlap_f1"
    RELATIONS = "relation_f1"
    WORDS = "word_f1"
    CATEGORIES = "category_f1"
    NEGATION = "negation_f1"


class Version:
    """A finished annotation in the form that is compared. `tokens` are the tokens' starts."""

    def __init__(self, annotation: Annotation, tokens: Sequence[int]) -> None:
        spans = annotation.spans
        self.spans = frozenset(span.key for span in spans)
        unaided = frozenset(span.key for span in spans if not span.suggested)
        self.by_origin = {Measure.SUGGESTED: self.spans - unaided, Measure.UNAIDED: unaided}
        self.by_label: dict[str, set[SpanKey]] = {}
        self.tags = [_OUTSIDE] * len(tokens)
        for key in self.spans:
            start, end, label = key
            self.by_label.setdefault(label, set()).add(key)
            first = bisect_left(tokens, start)
            for at in range(first, bisect_left(tokens, end)):
                self.tags[at] |= {(label, at == first)}
        links = [((spans[r.head].key, spans[r.tail].key, r.label), r) for r in annotation.relations]
        self.others: dict[Measure, frozenset[Hashable]] = {
            Measure.RELATIONS: frozenset(link for link, _relation in links),
            Measure.CATEGORIES: frozenset(annotation.categories),
            Measure.NEGATION: frozenset(
                [span.key for span in spans if span.negated]
                + [link for link, relation in links if relation.negated]
            ),
        }


class Count:
    """What two sides share and what each has, and the passages where they differ."""

    def __init__(self) -> None:
        self.shared = self.first = self.second = 0
        self.differing: list[int] = []

    def add(self, passage: int, shared: int, first: int, second: int) -> None:
        self.shared += shared
        self.first += first
        self.second += second
        if 2 * shared < first + second:
            self.differing.append(passage)

    @property
    def score(self) -> Score:
        """With the second side as the truth."""
        return Score(self.shared, self.first, self.second)


class Comparison:
    """Two sides over all the passages that they have in common."""

    def __init__(self) -> None:
        self.passages = 0
        self.labels: dict[tuple[Measure, str], Count] = defaultdict(Count)
        self._others: dict[Measure, Count] = defaultdict(Count)
        self._tags: Counter[tuple[Tag, Tag]] = Counter()

    def add(self, passage: int, one: Version, other: Version) -> None:
        self.passages += 1
        self._tags.update(zip(one.tags, other.tags, strict=True))
        for label in one.by_label.keys() | other.by_label.keys():
            first, second = one.by_label.get(label, set()), other.by_label.get(label, set())
            shared = touching = len(first & second)
            if shared < len(first) and shared < len(second):
                touching = _overlapping(first, second)
            self.labels[Measure.SPANS, label].add(passage, shared, len(first), len(second))
            self.labels[Measure.OVERLAP, label].add(passage, touching, len(first), len(second))
        for measure, own in one.by_origin.items():
            # A span is confirmed however the other person came by it, so the two parts average
            # out to the span F1.
            theirs = other.by_origin[measure]
            confirmed, marked = (
                len(own & other.spans) + len(theirs & one.spans),
                len(own) + len(theirs),
            )
            self._others[measure].add(passage, confirmed, marked, marked)
        for measure, items in one.others.items():
            if items or other.others[measure]:
                self.add_sets(passage, measure, items, other.others[measure])

    def add_sets(
        self, passage: int, measure: Measure, one: frozenset[Hashable], other: frozenset[Hashable]
    ) -> None:
        self._others[measure].add(passage, len(one & other), len(one), len(other))

    def counts(self, measure: Measure) -> list[Count]:
        by_label = [count for (own, _label), count in self.labels.items() if own is measure]
        return by_label or [self._others[measure]]

    @property
    def kappa(self) -> float | None:
        return cohen_kappa(self._tags)


def _overlapping(first: Iterable[SpanKey], second: Iterable[SpanKey]) -> int:
    """The most pairs of overlapping spans, with no span in two. Taking the earliest end first
    reaches that number, so it is the same from either side."""
    free = sorted((end, start) for start, end, _label in second)
    pairs = 0
    for end, start in sorted((end, start) for start, end, _label in first):
        later = range(bisect_left(free, (start + 1,)), len(free))
        if (at := next((at for at in later if free[at][1] < end), None)) is not None:
            del free[at]
            pairs += 1
    return pairs
