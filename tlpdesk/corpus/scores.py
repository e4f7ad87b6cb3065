"""Precision, recall and F1, as counts that add up. An undefined score is None."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, SpanKey

RelationKey = tuple[SpanKey, SpanKey, str]
Key = TypeVar("Key", SpanKey, RelationKey)


class Score(Struct, frozen=True):
    right: int = 0
    predicted: int = 0
    support: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.right + other.right,
            self.predicted + other.predicted,
            self.support + other.support,
        )

    @property
    def precision(self) -> float | None:
        return self.right / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return self.right / self.support if self.support else None

    @property
    def f1(self) -> float | None:
        total = self.predicted + self.support
        return 2 * self.right / total if total else None

    def as_dict(self) -> dict[str, float | None]:
        return {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "support": self.support,
        }


def relation_keys(annotation: Annotation) -> set[RelationKey]:
    spans = annotation.spans
    return {(spans[r.head].key, spans[r.tail].key, r.label) for r in annotation.relations}


def span_scores(pairs: Iterable[tuple[Annotation, Annotation]]) -> dict[str, Score]:
    """Exact-match scores per label over (gold, predicted) pairs. Nested gold spans count."""
    return _by_label(({s.key for s in a.spans}, {s.key for s in b.spans}) for a, b in pairs)


def relation_scores(pairs: Iterable[tuple[Annotation, Annotation]]) -> dict[str, Score]:
    """Strict scores per type: the direction, and both ends' offsets and labels, must match."""
    return _by_label((relation_keys(gold), relation_keys(guess)) for gold, guess in pairs)


def _by_label(pairs: Iterable[tuple[set[Key], set[Key]]]) -> dict[str, Score]:
    right: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    support: Counter[str] = Counter()
    for wanted, found in pairs:
        right.update(label for _, _, label in wanted & found)
        predicted.update(label for _, _, label in found)
        support.update(label for _, _, label in wanted)
    return {
        label: Score(right[label], predicted[label], support[label])
        for label in sorted(support | predicted)
    }


def word_score(pairs: Iterable[tuple[Annotation, Annotation]]) -> Score:
    """The exact-match score of the words over (gold, predicted) pairs."""
    words = ((set(gold.words or ()), set(guess.words or ())) for gold, guess in pairs)
    return total(Score(len(wanted & found), len(found), len(wanted)) for wanted, found in words)


def total(scores: Iterable[Score]) -> Score:
    return sum(scores, Score())


def percent(value: float | None) -> str:
    """A score as the window, the shell and the reports show it."""
    return "–" if value is None else f"{100 * value:.1f}"
