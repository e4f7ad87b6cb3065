"""Looks into a run's outcomes: how sure its score is, what it confuses, and where it is weak."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation
from tlpdesk.corpus.scores import Score, span_scores, total
from tlpdesk.corpus.tags import TagScheme, flatten, split_at_edges, to_tags
from tlpdesk.models.run import Details, Outcome
from tlpdesk.text.characters import HAN, characters, fold
from tlpdesk.text.words import plain_words

_RESAMPLES = 1000

Slices = dict[str, tuple[Score, list[Outcome]]]


def bootstrap_interval(scores: Sequence[Score]) -> tuple[float, float] | None:
    """The 95% interval of F1, from resampling the passages that these scores are of."""
    import numpy as np

    if len(scores) < 2 or total(scores).f1 is None:
        return None
    counts = np.array([(2 * s.right, s.predicted + s.support) for s in scores])
    random = np.random.default_rng(0)
    sums = np.array(
        [counts[random.integers(len(counts), size=len(counts))].sum(0) for _ in range(_RESAMPLES)]
    )
    sums = sums[sums[:, 1] > 0]
    low, high = np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5])
    return float(low), float(high)


def confusion(outcomes: Sequence[Outcome]) -> dict[tuple[str, str], list[Outcome]]:
    """For each pair of gold and predicted BIO tags, the outcome of every token that has them.

    A token is a Chinese character, or a word of another script.
    """
    cells: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        text = outcome.text
        gold, predicted = flatten(outcome.gold.spans), flatten(outcome.predicted.spans)
        units = [
            (start + a, start + b)
            for start, end in plain_words(text)
            for a, b in (
                characters(text[start:end]) if HAN.match(text, start) else [(0, end - start)]
            )
        ]
        tokens = split_at_edges(units, gold + predicted)
        tags = (to_tags(tokens, spans, TagScheme.BIO) for spans in (gold, predicted))
        for wanted, found in zip(*tags, strict=True):
            cells[wanted, found].append(outcome)
    return cells


def _score(outcomes: Sequence[Outcome]) -> Score:
    return total(span_scores((o.gold, o.predicted) for o in outcomes).values())


def by_column(outcomes: Sequence[Outcome], column: str) -> Slices:
    """The scores for each value of a metadata column, the largest group first."""
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        value = outcome.meta.get(column)
        groups["" if value is None else str(value).strip()].append(outcome)
    ordered = sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    return {value: (_score(group), group) for value, group in ordered}


def by_novelty(details: Details, *, seen: bool) -> tuple[Score, list[Outcome]]:
    """The score over the spans whose text was, or was not, a span in training."""

    def kept(text: str, annotation: Annotation) -> Annotation:
        return annotation.map_spans(
            lambda _at, s: s if (fold(text[s.start : s.end]) in details.seen) == seen else None
        )

    pairs = [
        (o, replace(o, gold=kept(o.text, o.gold), predicted=kept(o.text, o.predicted)))
        for o in details.outcomes
    ]
    having = [whole for whole, part in pairs if part.gold.spans or part.predicted.spans]
    return _score([part for _whole, part in pairs]), having


def with_label(outcomes: Sequence[Outcome], label: str) -> list[Outcome]:
    return [o for o in outcomes if any(s.label == label for s in o.gold.spans + o.predicted.spans)]


def on_relations(outcomes: Sequence[Outcome], *, given_spans: bool) -> list[Outcome]:
    """The outcomes that have relations, to be judged on those."""
    judged = (
        replace(o, predicted=o.related if given_spans else o.predicted, on_relations=True)
        for o in outcomes
    )
    return [o for o in judged if o.gold.relations or o.predicted.relations]


def with_type(outcomes: Sequence[Outcome], name: str) -> list[Outcome]:
    return [
        o
        for o in outcomes
        if any(r.label == name for r in o.gold.relations + o.predicted.relations)
    ]
