"""The fast relation classifier: which of a passage's spans are linked, how, and which way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Self

import msgspec
import numpy as np
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, Relation
from tlpdesk.corpus.scheme import Label
from tlpdesk.taggers.arrays import Flags, Floats, Indexes
from tlpdesk.taggers.paircontext import context
from tlpdesk.taggers.paircourse import Course, Schema
from tlpdesk.taggers.pairfeatures import PairFeatures
from tlpdesk.taggers.pairs import Pairs, Spans
from tlpdesk.taggers.softmax import Softmax, chances_of
from tlpdesk.taggers.tagset import CONFIDENCE_DIGITS

_SCHEMA_MEMBER = "relations.json"
_FIRST_MEMBER = "relations-first.safetensors"
_SECOND_MEMBER = "relations-second.safetensors"

# Tuned by cross-validation on the work order and fault corpora: the least chance of a relation
# between given spans, and the least once the doubts about predicted spans are counted in.
_THRESHOLD = 0.5
_DOUBTED_THRESHOLD = 0.25
# Tuned on the validation set of the work orders: the share of the vote that goes to the encoder's
# opinion, and the doubted threshold for it, since it is surer of its spans than it should be.
_OPINION_SHARE = 0.5
_OPINION_THRESHOLD = 0.4
# Larger groups leave the processor's cache.
_CHARACTERS_AT_ONCE = 100_000
_PAIRS_AT_ONCE = 4096

# Another model's chances for these pairs, by class.
Opinion = Callable[[Pairs], Floats]


class Relater:
    """The first classifier judges each pair by itself. The second judges it again, knowing what
    the first made of the pairs around it."""

    def __init__(self, schema: Schema, first: Softmax, second: Softmax) -> None:
        self._schema = schema
        self._first = first
        self._second = second
        self.types = tuple(own.name for own in schema.types)

    @classmethod
    def train(
        cls, examples: Sequence[Example], seed: int = 0, scheme: Sequence[Label] = ()
    ) -> Self | None:
        """None if the examples have no relations that the scheme allows. The same examples and
        seed give the same."""
        if not (course := Course.of(examples, seed, scheme)):
            return None
        first, trust = course.teach(course.keys)
        around = context(course.pairs, course.guesses(first, trust))
        return cls(course.schema, first, course.teach(np.vstack([course.keys, around]))[0])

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
        pairs, allowed = self._schema.candidates(spans)
        votes = self._votes(pairs, allowed, opinion) if len(pairs) else allowed.astype(np.float32)
        classes, chances = votes[:, 1:].argmax(1), votes[:, 1:].max(1).astype(np.float64)
        kept = chances > _THRESHOLD
        if doubting:
            given = [s.confidence or 1 for e in spans.examples for s in e.annotation.spans]
            sure = np.array(given)[spans.given]
            chances *= sure[pairs.left] * sure[pairs.right]
            kept &= chances > (_OPINION_THRESHOLD if opinion else _DOUBTED_THRESHOLD)
        return self._annotations(pairs[kept], classes[kept], chances[kept])

    def _votes(self, pairs: Pairs, allowed: Flags, opinion: Opinion | None) -> Floats:
        features = PairFeatures(pairs.spans)
        first, second, other = np.zeros((3, *allowed.shape), np.float32)
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            own = slice(start, start + _PAIRS_AT_ONCE)
            keys = features(pairs[own])
            first[own], second[own] = self._first.scores(keys), self._second.scores(keys)
            if opinion:
                other[own] = opinion(pairs[own]) * allowed[own]
        second += self._second.scores(context(pairs, chances_of(first, allowed)))
        votes = chances_of(second, allowed)
        return votes + _OPINION_SHARE * (other - votes) if opinion else votes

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
            _SCHEMA_MEMBER: msgspec.json.encode(self._schema),
            _FIRST_MEMBER: self._first.dump(),
            _SECOND_MEMBER: self._second.dump(),
        }

    @classmethod
    def load(cls, members: Mapping[str, bytes]) -> Self:
        schema = msgspec.json.decode(members[_SCHEMA_MEMBER], type=Schema)
        stages = (members[name] for name in (_FIRST_MEMBER, _SECOND_MEMBER))
        return cls(schema, *(Softmax.load(stage, 2 * len(schema.types) + 1) for stage in stages))


def _groups(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    reached = np.cumsum([len(example.text) + 1 for example in examples]) // _CHARACTERS_AT_ONCE
    cuts = [0, *(np.flatnonzero(np.diff(reached)) + 1).tolist(), len(examples)]
    return (examples[start:stop] for start, stop in pairwise(cuts))
