"""The fast relation classifier: which of a passage's spans are linked, how, and which way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, Relation
from tlpdesk.taggers.arrays import Flags, Floats, Indexes
from tlpdesk.taggers.pairfeatures import PairFeatures, family
from tlpdesk.taggers.pairs import LONGEST_REACH, Pairs, Spans, relation_types
from tlpdesk.taggers.softmax import Softmax
from tlpdesk.taggers.tagset import CONFIDENCE_DIGITS

_SHAPE_MEMBER = "relations.json"
_WEIGHTS_MEMBER = "relations.safetensors"

# Tuned by cross-validation on the work order and fault corpora: the least chance of a relation
# between given spans, and the least once the doubts about predicted spans are counted in.
_THRESHOLD = 0.4
_DOUBTED_THRESHOLD = 0.2
# The share of the vote that goes to a second opinion.
_SECOND_SHARE = 0.5
# Larger groups leave the processor's cache.
_CHARACTERS_AT_ONCE = 100_000
_PAIRS_AT_ONCE = 4096
# Training on more pairs than this takes a sample of the passages.
_MOST_PAIRS = 300_000

# Another model's chances for these pairs, by class.
Opinion = Callable[[Pairs], Floats]


class _Type(Struct, frozen=True):
    """A relation type, with the families of the labels that it had at each end in training."""

    name: str
    heads: tuple[str, ...]
    tails: tuple[str, ...]


class _Shape(Struct, frozen=True):
    types: Annotated[tuple[_Type, ...], Meta(min_length=1)]
    reach: Annotated[int, Meta(gt=0, le=LONGEST_REACH)]

    @classmethod
    def of(cls, spans: Spans, names: Sequence[str]) -> Self:
        ends: dict[str, tuple[set[str], set[str]]] = {name: (set(), set()) for name in names}
        for annotation in (example.annotation for example in spans.examples):
            for relation in annotation.relations:
                if relation.head != relation.tail:
                    heads, tails = ends[relation.label]
                    heads.add(family(annotation.spans[relation.head].label))
                    tails.add(family(annotation.spans[relation.tail].label))
        types = (_Type(name, (*sorted(h),), (*sorted(t),)) for name, (h, t) in ends.items())
        return cls(tuple(types), spans.reach(names))

    def candidates(self, spans: Spans) -> tuple[Pairs, Flags]:
        """The pairs within reach that some type could link, and the classes open to each."""
        sides = [side for own in self.types for side in (own.heads, own.tails)]
        as_left = np.array([[family(name) in side for side in sides] for name in spans.names], bool)
        as_left = as_left.reshape(len(spans.names), len(sides))
        as_right = as_left[:, np.arange(len(sides)) ^ 1]
        pairs = spans.pairs(self.reach)
        allowed = as_left[spans.labels[pairs.left]] & as_right[spans.labels[pairs.right]]
        possible = allowed.any(1)
        return pairs[possible], np.insert(allowed[possible], 0, True, 1)


class _Drawn:
    """Judges which passages have had their relations drawn.

    A finished passage with none either has none or was never looked at for them. The first grows
    likelier as the classifier comes to expect none there, and as such passages turn out to be the
    rule. Only so far does the passage teach that its spans are unrelated.
    """

    def __init__(self, pairs: Pairs) -> None:
        examples = pairs.spans.examples
        self._owners = pairs.spans.owners[pairs.left]
        self._bare = np.array([not example.annotation.relations for example in examples])
        self._counted = np.unique(self._owners)
        self.chances: Floats = (~self._bare).astype(np.float32)

    def __call__(self, right: Floats) -> Floats:
        logs = np.bincount(self._owners, np.log(right + 1e-9), len(self._bare))
        share = (self.chances[self._counted].sum() + 1) / (len(self._counted) + 2)
        drawn_and_empty = share * np.exp(logs)
        self.chances[self._bare] = (drawn_and_empty / (drawn_and_empty + 1 - share))[self._bare]
        return self.chances[self._owners]


class Relater:
    def __init__(self, shape: _Shape, classifier: Softmax) -> None:
        self._shape = shape
        self._classifier = classifier
        self.types = tuple(own.name for own in shape.types)

    @classmethod
    def train(cls, examples: Sequence[Example], seed: int = 0) -> Self | None:
        """None if the examples have no relations. The same examples and seed give the same."""
        learnt = _learn(examples, seed)
        return cls(*learnt[:2]) if learnt else None

    def relate(
        self, examples: Sequence[Example], *, doubting: bool = False, opinion: Opinion | None = None
    ) -> list[Annotation]:
        """Each example's annotation, with predicted relations in place of its own.

        With `doubting`, the spans are predictions too, and a relation's confidence is the chance
        that it and both its ends are right. An `opinion` is asked about the examples' spans as
        one batch.
        """
        related = []
        for group in [examples] if opinion else _groups(examples):
            related += self._relate(Spans(group), doubting, opinion)
        return related

    def _relate(self, spans: Spans, doubting: bool, opinion: Opinion | None) -> list[Annotation]:
        pairs, allowed = self._shape.candidates(spans)
        classes, chances = np.zeros(len(pairs), np.intp), np.zeros(len(pairs))
        features = PairFeatures(spans) if len(pairs) else None
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            assert features
            own = slice(start, start + _PAIRS_AT_ONCE)
            votes = self._classifier.chances(features(pairs[own]), allowed[own])
            if opinion:
                votes += _SECOND_SHARE * (opinion(pairs[own]) * allowed[own] - votes)
            classes[own], chances[own] = votes[:, 1:].argmax(1), votes[:, 1:].max(1)
        kept = chances > _THRESHOLD
        if doubting:
            given = [s.confidence or 1 for e in spans.examples for s in e.annotation.spans]
            sure = np.array(given)[spans.given]
            chances *= sure[pairs.left] * sure[pairs.right]
            kept &= chances > _DOUBTED_THRESHOLD
        return self._annotations(pairs[kept], classes[kept], chances[kept])

    def _annotations(self, pairs: Pairs, classes: Indexes, chances: np.ndarray) -> list[Annotation]:
        spans = pairs.spans
        kinds, backwards = np.divmod(classes, 2)
        places = spans.given - spans.bounds[spans.owners]
        heads = places[np.where(backwards, pairs.right, pairs.left)].tolist()
        tails = places[np.where(backwards, pairs.left, pairs.right)].tolist()
        labels = np.array(self.types, object)[kinds].tolist()
        confidences = chances.round(CONFIDENCE_DIGITS).tolist()
        relations = tuple(map(Relation, heads, tails, labels, confidences))
        cuts = pairwise(np.searchsorted(pairs.left, spans.bounds).tolist())
        return [
            replace(example.annotation, relations=relations[start:stop])
            for example, (start, stop) in zip(spans.examples, cuts, strict=True)
        ]

    def dump(self) -> dict[str, bytes]:
        """Members for a model file. Nothing is pickled."""
        return {
            _SHAPE_MEMBER: msgspec.json.encode(self._shape),
            _WEIGHTS_MEMBER: self._classifier.dump(),
        }

    @classmethod
    def load(cls, members: Mapping[str, bytes]) -> Self:
        shape = msgspec.json.decode(members[_SHAPE_MEMBER], type=_Shape)
        return cls(shape, Softmax.load(members[_WEIGHTS_MEMBER], 2 * len(shape.types) + 1))


def drawn(examples: Sequence[Example]) -> Flags:
    """Whether each example has had its relations drawn, be they none, as far as can be told."""
    learnt = _learn(examples, 0)
    return learnt[2].chances > 0.5 if learnt else np.zeros(len(examples), bool)


def _learn(examples: Sequence[Example], seed: int) -> tuple[_Shape, Softmax, _Drawn] | None:
    if not (types := relation_types(examples)):
        return None
    spans = Spans(examples)
    shape = _Shape.of(spans, types)
    pairs, allowed = shape.candidates(spans)
    if not len(pairs):
        return None
    taught = _sample(pairs, seed)
    pairs, allowed = pairs[taught], allowed[taught]
    keys, trust = PairFeatures(spans)(pairs), _Drawn(pairs)
    return shape, Softmax.train(keys, allowed, pairs.classes(types), seed, trust), trust


def _sample(pairs: Pairs, seed: int) -> Indexes:
    """The pairs of whole passages, up to the limit. Those with relations come first."""
    examples = pairs.spans.examples
    turns = np.random.default_rng(seed % 2**64).random(len(examples))
    turns += [not example.annotation.relations for example in examples]
    return np.sort(np.argsort(turns[pairs.spans.owners[pairs.left]], kind="stable")[:_MOST_PAIRS])


def _groups(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    reached = np.cumsum([len(example.text) + 1 for example in examples]) // _CHARACTERS_AT_ONCE
    cuts = [0, *(np.flatnonzero(np.diff(reached)) + 1).tolist(), len(examples)]
    return (examples[start:stop] for start, stop in pairwise(cuts))
