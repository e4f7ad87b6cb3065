"""What the relation classifier is taught: which pairs may be linked, and which examples count."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct

from tlpdesk.corpus.annotation import Example
from tlpdesk.corpus.scheme import Kind, Label, is_under
from tlpdesk.taggers.arrays import Flags, Floats, Indexes, Keys
from tlpdesk.taggers.pairfeatures import PairFeatures, family
from tlpdesk.taggers.pairs import LONGEST_REACH, Pairs, Spans, relation_types
from tlpdesk.taggers.softmax import Softmax, chances_of

# Training on more pairs than this takes a sample of the passages.
_MOST_PAIRS = 300_000
_FOLDS = 3


class _End(Struct, frozen=True):
    """The families of the labels that stood at one end of a type in training, and the labels to
    which the scheme restricts that end, if any."""

    families: tuple[str, ...]
    within: tuple[str, ...]

    def takes(self, label: str) -> bool:
        return family(label) in self.families and (
            not self.within or any(is_under(label, parent) for parent in self.within)
        )


class _Type(Struct, frozen=True):
    name: str
    head: _End
    tail: _End


class Schema(Struct, frozen=True):
    types: Annotated[tuple[_Type, ...], Meta(min_length=1)]
    reach: Annotated[int, Meta(gt=0, le=LONGEST_REACH)]

    @classmethod
    def of(cls, spans: Spans, names: Sequence[str], scheme: Sequence[Label]) -> Self:
        ends: dict[str, tuple[set[str], set[str]]] = {name: (set(), set()) for name in names}
        for annotation in (example.annotation for example in spans.examples):
            for relation in annotation.relations:
                if relation.head != relation.tail:
                    heads, tails = ends[relation.label]
                    heads.add(family(annotation.spans[relation.head].label))
                    tails.add(family(annotation.spans[relation.tail].label))
        rules = {label.name: label for label in scheme if label.kind is Kind.RELATION}
        types = []
        for name, (heads, tails) in ends.items():
            rule = rules.get(name, Label(name))
            head, tail = _End((*sorted(heads),), rule.heads), _End((*sorted(tails),), rule.tails)
            types.append(_Type(name, head, tail))
        return cls(tuple(types), spans.reach(names))

    def candidates(self, spans: Spans) -> tuple[Pairs, Flags]:
        """The pairs within reach that some type could link, and the classes open to each."""
        sides = [side for own in self.types for side in (own.head, own.tail)]
        as_left = np.array([[side.takes(name) for side in sides] for name in spans.names], bool)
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


class Course:
    """The pairs to learn from, with their features, their classes and those open to them."""

    def __init__(
        self, schema: Schema, pairs: Pairs, allowed: Flags, classes: Indexes, seed: int
    ) -> None:
        self.schema = schema
        self.pairs = pairs
        self.keys = PairFeatures(pairs.spans)(pairs)
        self._allowed = allowed
        self._classes = classes
        self._seed = seed

    @classmethod
    def of(cls, examples: Sequence[Example], seed: int, scheme: Sequence[Label]) -> Self | None:
        if not (types := relation_types(examples)):
            return None
        spans = Spans(examples)
        schema = Schema.of(spans, types, scheme)
        pairs, allowed = schema.candidates(spans)
        classes = pairs.classes(types)
        # A relation that was drawn before the scheme ruled it out teaches nothing.
        lawful = np.flatnonzero(allowed[np.arange(len(pairs)), classes])
        if not classes[lawful].any():
            return None
        taught = lawful[_sample(pairs[lawful], seed)]
        return cls(schema, pairs[taught], allowed[taught], classes[taught], seed)

    def teach(self, keys: Keys) -> tuple[Softmax, Floats]:
        """A classifier, and for each example the chance that its relations have been drawn."""
        trust = _Drawn(self.pairs)
        return Softmax.train(keys, self._allowed, self._classes, self._seed, trust), trust.chances

    def guesses(self, taught: Softmax, drawn: Floats) -> Floats:
        """Each pair's chances from a classifier that never saw its passage, which errs as it will
        on new text. `taught` stands in where no other passage is left to learn from."""
        owners = self.pairs.spans.owners[self.pairs.left]
        folds = np.unique(owners, return_inverse=True)[1] % _FOLDS

        def without(held: Flags) -> Softmax:
            if not self._classes[~held].any():
                return taught
            rest = self.keys[:, ~held], self._allowed[~held], self._classes[~held]
            return Softmax.train(*rest, self._seed, lambda _right: drawn[owners[~held]])

        scores = np.zeros(self._allowed.shape, np.float32)
        for held in (folds == fold for fold in np.unique(folds)):
            scores[held] = without(held).scores(self.keys[:, held])
        return chances_of(scores, self._allowed)


def drawn(examples: Sequence[Example]) -> Flags:
    """Whether each example has had its relations drawn, be they none, as far as can be told."""
    course = Course.of(examples, 0, ())
    return course.teach(course.keys)[1] > 0.5 if course else np.zeros(len(examples), bool)


def _sample(pairs: Pairs, seed: int) -> Indexes:
    """The pairs of whole passages, up to the limit. Those with relations come first."""
    examples = pairs.spans.examples
    turns = np.random.default_rng(seed % 2**64).random(len(examples))
    turns += [not example.annotation.relations for example in examples]
    return np.sort(np.argsort(turns[pairs.spans.owners[pairs.left]], kind="stable")[:_MOST_PAIRS])
