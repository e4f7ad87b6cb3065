"""A training run as the project keeps it."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from tlpdesk.corpus.annotation import EMPTY, Annotation
from tlpdesk.corpus.scores import Score, relation_keys, total
from tlpdesk.taggers.base import Settings
from tlpdesk.taggers.registry import KINDS

# The one entry in a segmenter's scores.
WORDS = "words"


class Outcome(Struct, frozen=True):
    """A model's prediction for a passage that it did not learn from, or for a pinned one.

    `related` is gold's spans with the relations that the model finds between them. With
    `on_relations` it is the relations that are right or wrong, rather than the spans.
    """

    passage: int
    text: str
    meta: dict[str, Any]
    gold: Annotation
    predicted: Annotation
    related: Annotation = EMPTY
    on_relations: bool = False

    @property
    def right(self) -> bool:
        return self.is_right("")

    def is_right(self, label: str) -> bool:
        """As far as one label goes or, with none, altogether."""
        wrong = (
            relation_keys(self.gold) ^ relation_keys(self.predicted)
            if self.on_relations
            else {s.key for s in self.gold.spans} ^ {s.key for s in self.predicted.spans}
        )
        return not any(label in ("", key[-1]) for key in wrong)


class Share(Struct, frozen=True, array_like=True):
    part: int
    whole: int

    @property
    def fraction(self) -> float | None:
        return self.part / self.whole if self.whole else None


class Details(Struct, frozen=True):
    """`seen` holds the test spans' folded texts that were spans in training, or terms."""

    outcomes: list[Outcome]
    checks: list[Outcome]
    seen: frozenset[str]


class Run(Struct, frozen=True, kw_only=True):
    """The scores are those of the test side, and are empty where the corpus was too small to
    spare one. With `refitted`, the kept model was afterwards trained again on every side.

    `test_set` is equal for runs that were scored on the same passages and labels. `label_ids` and
    `relation_ids` let the model's labels follow later renames and merges. `relations` are scored
    end to end, and `given_spans` between gold's spans. `speed` is in characters a second.
    `validation` is the F1 on the validation side, and `home` the project that trained it.
    `picked` counts the test passages that were labelled as "most useful first".
    """

    id: str
    number: int = 0
    home: str = ""
    kind: str
    name: str
    created: str
    settings: Settings
    label_ids: dict[str, str]
    relation_ids: dict[str, str] = {}
    trained_on: int
    tested_on: int
    picked: int = 0
    test_set: str
    refitted: bool
    scores: dict[str, Score]
    relations: dict[str, Score] = {}
    given_spans: dict[str, Score] = {}
    interval: tuple[float, float] | None
    baseline: Score | None = None
    seconds: float
    speed: float
    size: int
    losses: list[float]
    validation: float | None
    robustness: dict[str, Share]
    checks: Share

    @property
    def score(self) -> Score:
        return total(self.scores.values())

    def relation_scores(self, *, given_spans: bool = False) -> dict[str, Score]:
        return self.given_spans if given_spans else self.relations

    @property
    def segments(self) -> bool:
        return KINDS[self.kind].segments

    @property
    def relates(self) -> bool:
        """A run on too few passages to be scored gets the benefit of the doubt."""
        return bool(self.relations or (self.relation_ids and not (self.scores or self.segments)))

    @property
    def title(self) -> str:
        return f"{KINDS[self.kind].title} #{self.number}"


class CurvePoint(Struct, frozen=True, array_like=True):
    """`picked` is the share of the scoring passages that were labelled as "most useful first"."""

    passages: int
    f1: float
    picked: Share = Share(0, 0)


def best_of(runs: Iterable[Run]) -> Run:
    """By the validation side, so that the test scores stay fair. The CRF wins a tie, as when there
    is too little to score on."""
    return max(runs, key=lambda run: (run.validation or 0, run.kind == "crf"))
