"""What training a set of categories gave: its scores, each with the passages behind it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from tlpdesk.corpus.categories import value_of
from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.scores import Score, percent
from tlpdesk.i18n import _
from tlpdesk.vectors.spec import Spec


class Classification(Struct, frozen=True):
    """The scores are cross-validated. `accuracy` counts passages whose categories are all right,
    and `baseline` is that of always giving the commonest answer. `missed` and `extra` hold the ids
    of the passages that each category was wrongly left off, or put on. `spec` is the
    representation unless that is the default. `last_passage` and `last_revision` were the
    project's newest."""

    set: str
    representation: str
    labelled: int
    accuracy: float
    baseline: float
    scores: dict[str, Score]
    missed: dict[str, list[int]]
    extra: dict[str, list[int]]
    filled: int = 0
    spec: Spec | None = None
    last_passage: int = 0
    last_revision: int = 0

    @classmethod
    def of(
        cls,
        name: str,
        representation: str,
        truths: Mapping[int, Collection[str]],
        guesses: Sequence[Collection[str]],
    ) -> "Classification":
        right: Counter[str] = Counter()
        missed: dict[str, list[int]] = defaultdict(list)
        extra: dict[str, list[int]] = defaultdict(list)
        exact = 0
        for (id_, truth), guess in zip(truths.items(), guesses, strict=True):
            exact += set(truth) == set(guess)
            for category in {*truth, *guess}:
                if category in truth and category in guess:
                    right[category] += 1
                else:
                    (missed if category in truth else extra)[category].append(id_)
        scores = {
            own: Score(right[own], right[own] + len(extra[own]), right[own] + len(missed[own]))
            for own in sorted({*right, *missed, *extra})
        }
        count = len(truths)
        baseline = Counter(map(frozenset, truths.values())).most_common(1)[0][1] / count
        return cls(
            name, representation, count, exact / count, baseline, scores, dict(missed), dict(extra)
        )

    def __str__(self) -> str:
        words = _(
            "Right on {accuracy}% of {n:,} labelled passages, each judged by a model that had not "
            "seen its text. The commonest answer alone is right on {baseline}%."
        )
        if self.accuracy <= self.baseline:
            words += " " + _("So the text does not tell them apart yet: trust no prediction.")
        return words.format(
            accuracy=percent(self.accuracy), n=self.labelled, baseline=percent(self.baseline)
        )


class Holders(Struct, frozen=True):
    """The ids of the passages that have a category. The predicted have their confidences, the
    least first."""

    labelled: list[int]
    predicted: dict[int, float]


def category_grid(holders: Mapping[str, Holders], result: Classification | None) -> Grid[int]:
    header = [_("Category"), _("Labelled"), _("Predicted")]
    grid = Grid[int]("", header + [_("Precision"), _("Recall"), _("F1")] * bool(result))
    for name, own in sorted(holders.items(), key=lambda item: -len(item[1].labelled)):
        cells = [value_of(name), f"{len(own.labelled):,}", f"{len(own.predicted):,}"]
        behind = [own.labelled, own.labelled, list(own.predicted)]
        if result:
            score = result.scores.get(name, Score())
            cells += map(percent, (score.precision, score.recall, score.f1))
            extra, missed = result.extra.get(name, []), result.missed.get(name, [])
            behind += extra, missed, extra + missed
        grid.evidence |= {(len(grid.rows), at): ids for at, ids in enumerate(behind)}
        grid.add(cells)
    return grid
