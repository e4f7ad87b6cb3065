"""Weighs a trained model's spans against the live learner's own, by how each has been doing."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from tlpdesk.corpus.annotation import SpanKey
from tlpdesk.suggest.candidates import Candidate, Candidates

# The model's share before any passage tells, and how many clear disagreements that counts for.
_FIRST_SHARE, _FIRST_WEIGHT = 0.7, 2.0
# What is left of the record after each passage, since the learner improves and models change.
_FADING = 0.97
_UNSEEN = Candidate(0.0)


class Trust(Struct):
    """The sums for the mixture of the two that would have had the least squared error."""

    gained: float = 0.0
    differed: float = 0.0

    @property
    def share(self) -> float:
        share = (self.gained + _FIRST_SHARE * _FIRST_WEIGHT) / (self.differed + _FIRST_WEIGHT)
        return min(max(share, 0), 1)

    def mix(self, own: Candidates, witnessed: Mapping[SpanKey, float]) -> Candidates:
        mixed, share = {}, self.share
        for key in {**own, **witnessed}:
            one = own.get(key, _UNSEEN)
            chance = one.chance + share * (witnessed.get(key, 0) - one.chance)
            mixed[key] = one._replace(chance=chance, witnessed=key in witnessed)
        return mixed

    def judge(
        self, own: Candidates, witnessed: Mapping[SpanKey, float], right: Collection[SpanKey]
    ) -> None:
        self.gained *= _FADING
        self.differed *= _FADING
        for key in {**own, **witnessed}:
            chance = own.get(key, _UNSEEN).chance
            gap = witnessed.get(key, 0) - chance
            self.gained += gap * ((key in right) - chance)
            self.differed += gap * gap
