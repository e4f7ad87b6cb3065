"""How far annotators agree, with each other and with gold. An undefined figure is None."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, pairwise
from statistics import fmean
from typing import Any

from tlpdesk.corpus.annotation import Range, State
from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.corpus.scores import Score, percent, total
from tlpdesk.i18n import _
from tlpdesk.review.case import Case
from tlpdesk.review.coefficients import fleiss_kappa, krippendorff_alpha
from tlpdesk.review.comparison import Comparison, Count, Measure, Tag, Version
from tlpdesk.text.characters import fold

_MOST_DISPUTES = 50
_TITLES = {
    Measure.SPANS: _("Span F1"),
    Measure.SUGGESTED: _("Suggested F1"),
    Measure.UNAIDED: _("Unaided F1"),
    Measure.OVERLAP: _("Overlap F1"),
    Measure.RELATIONS: _("Relation F1"),
    Measure.WORDS: _("Word F1"),
    Measure.CATEGORIES: _("Category F1"),
    Measure.NEGATION: _("Negation F1"),
}
_SPAN_MEASURES = (Measure.SPANS, Measure.OVERLAP)
_ORIGINS = {
    Measure.SUGGESTED: _("Span F1, on spans accepted from suggestions"),
    Measure.UNAIDED: _("Span F1, on spans marked unaided"),
}


@dataclass(frozen=True)
class Figure:
    """An F1, and the passages that keep it below 1."""

    f1: float | None
    differing: tuple[int, ...]


@dataclass(frozen=True)
class Pair:
    """Two people over the `passages` that both finished. Scores take `second` as the truth."""

    first: str
    second: str
    passages: int
    scores: dict[Measure, Score]
    kappa: float | None
    differing: tuple[int, ...]

    @property
    def f1(self) -> float | None:
        return self.scores[Measure.SPANS].f1

    def as_dict(self) -> dict[str, Any]:
        scores = {measure.value: score.f1 for measure, score in self.scores.items()}
        return {"passages": self.passages, **scores, "cohen_kappa": self.kappa}


@dataclass(frozen=True)
class LabelAgreement:
    """`spans` counts the distinct spans that anyone gave the label."""

    exact: Figure
    overlap: Figure
    spans: int


@dataclass(frozen=True)
class Disputed:
    """Two labels given to the same stretch, or one term, and at how many places."""

    names: tuple[str, ...]
    count: int
    passages: tuple[int, ...]


@dataclass(frozen=True)
class Agreement:
    """`passages` counts those that at least two annotators finished. The F1s and Cohen's kappa are
    means over the pairs for which they are defined."""

    passages: int
    figures: dict[Measure, Figure]
    cohen_kappa: float | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    labels: dict[str, LabelAgreement]
    pairs: tuple[Pair, ...]
    against_gold: tuple[Pair, ...]
    disputed_labels: tuple[Disputed, ...]
    disputed_terms: tuple[Disputed, ...]

    @property
    def f1(self) -> float | None:
        return self.figures[Measure.SPANS].f1

    @property
    def overlap_f1(self) -> float | None:
        return self.figures[Measure.OVERLAP].f1

    def as_dict(self) -> dict[str, Any]:
        return {
            **{measure.value: figure.f1 for measure, figure in self.figures.items()},
            "passages": self.passages,
            "cohen_kappa": self.cohen_kappa,
            "fleiss_kappa": self.fleiss_kappa,
            "krippendorff_alpha": self.krippendorff_alpha,
            "labels": {
                name: {"f1": own.exact.f1, "overlap_f1": own.overlap.f1, "spans": own.spans}
                for name, own in self.labels.items()
            },
            "pairs": [{"annotators": [p.first, p.second], **p.as_dict()} for p in self.pairs],
            "against_gold": {
                pair.first: pair.as_dict() | pair.scores[Measure.SPANS].as_dict()
                for pair in self.against_gold
            },
            "disputed_labels": [
                {"labels": list(own.names), "count": own.count} for own in self.disputed_labels
            ],
            "disputed_terms": [
                {"term": own.names[0], "count": own.count} for own in self.disputed_terms
            ],
        }

    def grids(self) -> list[Grid[int]]:
        """The headline, and then those of the other tables that have rows."""
        labels = Grid[int](
            _("By label"), [_("Label"), *(_TITLES[m] for m in _SPAN_MEASURES), _("Spans")]
        )
        for name, own in self.labels.items():
            cells = [name, percent(own.exact.f1), percent(own.overlap.f1), f"{own.spans:,}"]
            labels.add(cells, list(own.exact.differing))
        others = [
            labels,
            _pairs_grid(self.pairs, gold=False),
            _pairs_grid(self.against_gold, gold=True),
            _disputed_grid(_("Disputed labels"), _("Labels"), self.disputed_labels),
            _disputed_grid(_("Disputed terms"), _("Term"), self.disputed_terms),
        ]
        return [self._headline(), *(grid for grid in others if grid.rows)]

    def _headline(self) -> Grid[int]:
        grid = Grid[int](_("Agreement"), [_("Measure"), _("Value")])
        defined = {measure for measure, figure in self.figures.items() if figure.f1 is not None}
        for measure in _shown(defined | {Measure.RELATIONS, Measure.WORDS}):
            figure = self.figures[measure]
            grid.add([(_TITLES | _ORIGINS)[measure], percent(figure.f1)], list(figure.differing))
        for title, value in (
            (_("Cohen's kappa, by token"), self.cohen_kappa),
            (_("Fleiss' kappa, by token"), self.fleiss_kappa),
            (_("Krippendorff's alpha, by token"), self.krippendorff_alpha),
        ):
            grid.add([title, _coefficient(value)], list(self.figures[Measure.SPANS].differing))
        grid.add([_("Passages finished by two or more"), f"{self.passages:,}"])
        return grid


def _coefficient(value: float | None) -> str:
    """Kappas are read on their own scale, from -1 to 1."""
    return percent(None) if value is None else f"{value:z.3f}"


def _shown(wanted: set[Measure]) -> list[Measure]:
    """Until someone accepts a suggestion, the split by origin would only repeat the span F1."""
    split = set(_ORIGINS) if Measure.SUGGESTED in wanted else set()
    shown = (wanted - set(_ORIGINS)) | split | set(_SPAN_MEASURES)
    return [measure for measure in Measure if measure in shown]


def _pairs_grid(pairs: Sequence[Pair], *, gold: bool) -> Grid[int]:
    used = _shown({m for pair in pairs for m, own in pair.scores.items() if own.f1 is not None})
    last = [_("Precision"), _("Recall")] if gold else [_("Cohen's kappa")]
    grid = Grid[int](
        _("Against gold") if gold else _("By pair"),
        [_("Annotator") if gold else _("Pair"), *(_TITLES[m] for m in used), *last, _("Passages")],
    )
    for pair in pairs:
        spans = pair.scores[Measure.SPANS]
        cells = [pair.first if gold else f"{pair.first} / {pair.second}"]
        cells += (percent(pair.scores[measure].f1) for measure in used)
        cells += (
            map(percent, (spans.precision, spans.recall)) if gold else [_coefficient(pair.kappa)]
        )
        grid.add([*cells, f"{pair.passages:,}"], list(pair.differing))
    return grid


def _disputed_grid(title: str, column: str, disputes: Iterable[Disputed]) -> Grid[int]:
    grid = Grid[int](title, [column, _("Disputes")])
    for own in disputes:
        grid.add([" ↔ ".join(own.names), f"{own.count:,}"], list(own.passages))
    return grid


def agreement(cases: Sequence[Case]) -> Agreement:
    pairs: dict[tuple[str, str], Comparison] = defaultdict(Comparison)
    with_gold: dict[tuple[str, str], Comparison] = defaultdict(Comparison)
    ratings: Counter[tuple[Tag, ...]] = Counter()
    spans: Counter[str] = Counter()
    label_pairs: dict[tuple[str, ...], list[int]] = defaultdict(list)
    terms: dict[tuple[str, ...], list[int]] = defaultdict(list)
    passages = 0
    cases = [c for c in cases if len(c.layers) + (c.gold.state is State.DONE) > 1]
    for case, tokens in zip(cases, _tokens(cases), strict=True):
        versions = {name: Version(own, tokens) for name, own in sorted(case.finished.items())}
        for (first, one), (second, other) in combinations(versions.items(), 2):
            pairs[first, second].add(case.passage, one, other)
        cuts = {name: frozenset(own.words) for name, own in case.layers.items() if own.words}
        for first, second in combinations(sorted(cuts), 2):
            pairs[first, second].add_sets(case.passage, Measure.WORDS, cuts[first], cuts[second])
        if case.gold.state is State.DONE:
            gold = Version(case.gold, tokens)
            for name, version in versions.items():
                with_gold[name, GOLD].add(case.passage, version, gold)
            for name in cuts if case.gold.words else ():
                words = frozenset(case.gold.words or ())
                with_gold[name, GOLD].add_sets(case.passage, Measure.WORDS, cuts[name], words)
        if len(versions) < 2:
            continue
        passages += 1
        ratings.update(zip(*(version.tags for version in versions.values()), strict=True))
        spans.update(key[2] for key in frozenset().union(*(v.spans for v in versions.values())))
        for (start, end), rivals in _disputes([*versions.values()]):
            terms[(" ".join(fold(case.text[start:end]).split()),)].append(case.passage)
            for names in rivals:
                label_pairs[names].append(case.passage)

    def label_figure(measure: Measure, label: str) -> Figure:
        key = measure, label
        return _figure([[own.labels[key]] for own in pairs.values() if key in own.labels])

    return Agreement(
        passages,
        {measure: _figure([own.counts(measure) for own in pairs.values()]) for measure in Measure},
        _mean(own.kappa for own in pairs.values()),
        fleiss_kappa(ratings),
        krippendorff_alpha(ratings),
        {
            label: LabelAgreement(
                label_figure(Measure.SPANS, label), label_figure(Measure.OVERLAP, label), count
            )
            for label, count in sorted(spans.items(), key=lambda item: (-item[1], item[0]))
        },
        _pairs(pairs),
        _pairs(with_gold),
        _most_disputed(label_pairs),
        _most_disputed(terms),
    )


def _tokens(cases: Sequence[Case]) -> Iterator[list[int]]:
    """Where each case's tokens start. They are cut at the edges of every annotator's spans, so
    that no difference hides inside a token."""
    from tlpdesk.taggers.units import Units

    edges = (
        [
            (span.start, span.end)
            for own in (*case.finished.values(), case.gold)
            for span in own.spans
        ]
        for case in cases
    )
    units = Units([case.text for case in cases], edges)
    starts = (units.starts - units.origins[units.owners]).tolist()
    return (starts[first:last] for first, last in pairwise(units.bounds.tolist()))


def _disputes(versions: Sequence[Version]) -> Iterator[tuple[Range, set[tuple[str, ...]]]]:
    """Each stretch that not all label alike, with the pairs of labels given for one another."""
    keys = [version.spans for version in versions]
    contested = frozenset().union(*keys) - keys[0].intersection(*keys)
    places: dict[Range, list[str]] = defaultdict(list)
    for start, end, label in sorted(contested):
        places[start, end].append(label)
    for place, labels in places.items():
        rivals: set[tuple[str, ...]] = set()
        for names in combinations(labels, 2):
            choices = {tuple((*place, label) in own for label in names) for own in keys}
            if {(True, False), (False, True)} <= choices:
                rivals.add(names)
        yield place, rivals


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _differing(counts: Iterable[Count]) -> tuple[int, ...]:
    return tuple(sorted({passage for count in counts for passage in count.differing}))


def _score(counts: Iterable[Count]) -> Score:
    return total(count.score for count in counts)


def _figure(by_pair: Sequence[Sequence[Count]]) -> Figure:
    f1 = _mean(_score(counts).f1 for counts in by_pair)
    return Figure(f1, _differing(chain.from_iterable(by_pair)))


def _pairs(comparisons: Mapping[tuple[str, str], Comparison]) -> tuple[Pair, ...]:
    pairs = []
    for names, own in sorted(comparisons.items()):
        counts = {measure: own.counts(measure) for measure in Measure}
        scores = {measure: _score(counts[measure]) for measure in Measure}
        differing = _differing(chain.from_iterable(counts.values()))
        pairs.append(Pair(*names, own.passages, scores, own.kappa, differing))
    return tuple(pairs)


def _most_disputed(places: Mapping[tuple[str, ...], list[int]]) -> tuple[Disputed, ...]:
    ranked = sorted(places.items(), key=lambda item: (-len(item[1]), item[0]))
    return tuple(
        Disputed(names, len(passages), tuple(sorted(set(passages))))
        for names, passages in ranked[:_MOST_DISPUTES]
    )
