"""The CRF tagger: one chain for the outer spans and, where the corpus nests, one for inner ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, Span
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.tags import flatten
from tlpdesk.progress import Progress, silent, stage
from tlpdesk.taggers.arrays import Floats, Indexes
from tlpdesk.taggers.base import Settings, Tagger, TrainingData
from tlpdesk.taggers.chain import Posterior
from tlpdesk.taggers.features import (
    Column,
    Context,
    Terms,
    affix_columns,
    as_keys,
    distances,
    padded,
    unit_columns,
    word_shapes,
)
from tlpdesk.taggers.keys import combine
from tlpdesk.taggers.linear import LinearCrf
from tlpdesk.taggers.pieces import short_examples, tag_in_pieces
from tlpdesk.taggers.registry import KINDS
from tlpdesk.taggers.tagset import CONFIDENCE_DIGITS, Runs, TagSet
from tlpdesk.taggers.units import Units

# A span is predicted if it is at least this likely. The best F1 lies below a half, where the best
# single path misses too much. Tuned by cross-validation on all the span corpora.
_LIKELY = 0.3
_REACH = 3
_DEEPEST = 3

_SETUP, _OUTER, _INNER = "crf.json", "outer.safetensors", "inner.safetensors"


class _Setup(Struct, frozen=True):
    labels: tuple[str, ...]
    lexicon: Lexicon


class CrfTagger(Tagger):
    def __init__(self, terms: Terms, outer: LinearCrf, inner: LinearCrf | None) -> None:
        self._terms, self._outer, self._inner = terms, outer, inner

    @classmethod
    def train(cls, data: TrainingData, settings: Settings, progress: Progress) -> Self:
        # Only training needs SciPy and CRFsuite, and tagging starts sooner without them.
        from tlpdesk.taggers.learning import learn

        terms = Terms(data.lexicon)
        tags = TagSet(TagSet.of_examples(data.train).labels, remembers=True)

        def fit(examples: list[Example], parents: list[str] | None, watch: Progress) -> LinearCrf:
            units = Units.of_examples(examples)
            gold = tags.encode(units, (example.annotation.spans for example in examples))
            columns = span_columns(units, terms, tags, parents)
            return learn(tags, columns, gold, units.bounds, settings.seed, watch)

        examples = list(short_examples(data.train))
        insides = [found for example in examples for found in _insides(example, _DEEPEST)]
        spans = sum(len(example.annotation.spans) for example in examples)
        nested = sum(len(flatten(inside.annotation.spans)) for _label, inside in insides)
        nests = KINDS["crf"].learns_nested(nested, spans)
        outer = fit(examples, None, stage(progress, 0, 0.7 if nests else 1))
        inner = None
        if nests:
            inner = fit([inside for _label, inside in insides], [p for p, _ in insides], silent)
        return cls(terms, outer, inner)

    def tag(self, texts: Sequence[str]) -> list[Annotation]:
        return tag_in_pieces(texts, len(self._outer.tags), self._tag)

    def _tag(self, texts: Sequence[str]) -> list[Annotation]:
        found = self._find(self._outer, texts, None)
        if self._inner is None:
            return found
        spans = [list(annotation.spans) for annotation in found]
        parents = [(index, span) for index, own in enumerate(spans) for span in own]
        for _depth in range(_DEEPEST):
            parents = parents and list(self._children(self._inner, texts, parents))
            for index, span in parents:
                spans[index].append(span)
        return [
            replace(annotation, spans=tuple(sorted(own, key=lambda s: (s.start, -s.end))))
            for annotation, own in zip(found, spans, strict=True)
        ]

    def _children(
        self, crf: LinearCrf, texts: Sequence[str], parents: Sequence[tuple[int, Span]]
    ) -> Iterator[tuple[int, Span]]:
        """The spans directly inside others, each with the number of its text."""
        pieces = [texts[index][span.start : span.end] for index, span in parents]
        found = self._find(crf, pieces, [span.label for _index, span in parents])
        for (index, parent), annotation in zip(parents, found, strict=True):
            for span in annotation.spans:
                start, end = parent.start + span.start, parent.start + span.end
                chance = round((span.confidence or 0) * (parent.confidence or 0), CONFIDENCE_DIGITS)
                if chance >= _LIKELY and (start, end) != (parent.start, parent.end):
                    yield index, Span(start, end, span.label, chance)

    def _find(
        self, crf: LinearCrf, texts: Sequence[str], parents: Sequence[str] | None
    ) -> list[Annotation]:
        units = Units(texts)
        emissions = crf.emissions(span_columns(units, self._terms, crf.tags, parents), len(units))
        runs, chances = Posterior(crf.chain, emissions, units.bounds).likely(_LIKELY)
        kept = _without_overlaps(runs, chances)
        return crf.tags.annotations(units, runs.select(kept), chances[kept])

    def dump(self) -> dict[str, bytes]:
        setup = _Setup(self._outer.tags.labels, self._terms.lexicon)
        members = {_SETUP: msgspec.json.encode(setup), _OUTER: self._outer.dump()}
        return members | ({_INNER: self._inner.dump()} if self._inner else {})

    @classmethod
    def load(cls, members: Mapping[str, bytes]) -> Self:
        setup = msgspec.json.decode(members[_SETUP], type=_Setup)
        terms, tags = Terms(setup.lexicon), TagSet(setup.labels, remembers=True)

        def read(name: str, parents: list[str] | None) -> LinearCrf:
            return LinearCrf.load(
                tags, members[name], span_columns(Units([]), terms, tags, parents)
            )

        return cls(terms, read(_OUTER, None), read(_INNER, []) if _INNER in members else None)


def span_columns(
    units: Units, terms: Terms, tags: TagSet, parents: Sequence[str] | None
) -> list[Column]:
    """Where the texts are spans themselves, `parents` has their labels."""
    context = Context(units)
    (words, classes), clauses = context.words(), context.clauses()
    spellings = context.spelling(words)
    word_at = np.append(words.of_unit, -1)
    before = word_at[context.near(-1)[words.first]][words.of_unit]
    after = word_at[context.near(1)[words.last]][words.of_unit]
    columns = [
        *unit_columns(context, _REACH),
        *affix_columns(context),
        *terms.columns(units),
        context.window(combine(classes, words.roles), -1, 1),
        Column(combine(classes, word_shapes(words))),
        Column(combine(spellings[words.of_unit], words.roles)),
        Column(padded(spellings), [before, after]),
        Column(distances(clauses.after)),
    ]
    if parents is not None:
        labels = as_keys(np.array([tags.labels.index(label) for label in parents], np.intp))
        place = context.texts
        columns += [
            Column(combine(labels[units.owners], place.roles)),
            Column(combine(distances(place.before), distances(place.after))),
            Column(combine(units.keys, place.roles)),
        ]
    return columns


def _insides(example: Example, depth: int) -> Iterator[tuple[str, Example]]:
    """The text of each outer span as an example of the spans within it, and so on inwards. Each
    comes with the label of the span."""
    spans = example.annotation.spans
    for parent in flatten(spans) if depth else ():
        within = tuple(
            span
            for span in spans
            if parent.start <= span.start
            and span.end <= parent.end
            and span.end - span.start < parent.end - parent.start
        )
        text = example.text[parent.start : parent.end]
        inside = Example(text, Annotation(spans=within).shifted(-parent.start))
        yield parent.label, inside
        if within:
            yield from _insides(inside, depth - 1)


def _without_overlaps(runs: Runs, chances: Floats) -> Indexes:
    """The runs to keep: of any that overlap, the most likely."""
    clashes = runs.first[1:] <= np.maximum.accumulate(runs.last)[:-1]
    contested = np.zeros(len(chances), bool)
    contested[1:] = clashes
    contested[:-1] |= clashes
    kept, rivals = ~contested, np.flatnonzero(contested)
    taken: set[int] = set()
    for rival in rivals[np.argsort(-chances[rivals], kind="stable")].tolist():
        units = range(runs.first[rival], runs.last[rival] + 1)
        if taken.isdisjoint(units):
            taken.update(units)
            kept[rival] = True
    return np.flatnonzero(kept)
