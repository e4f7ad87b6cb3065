"""Settles passages without a decision-maker: by unanimity, by majority or by reliability."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TypeVar

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range, Relation, Span, SpanKey, State
from tlpdesk.corpus.categories import filled_in
from tlpdesk.progress import Progress, silent
from tlpdesk.review.case import Case

T = TypeVar("T", bound=Hashable)

# A relation as its head, its tail and its label.
_Link = tuple[SpanKey, SpanKey, str]
# Each voter's weight, and everything that they chose.
_Votes = Sequence[tuple[float, Iterable[T]]]


class Method(StrEnum):
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"
    WEIGHTED = "weighted"


def adjudicate(
    cases: Sequence[Case], method: Method, progress: Progress = silent
) -> dict[int, Annotation]:
    """A finished annotation, by passage, for each case that someone has finished, that nobody has
    ruled on, and that the method can settle. Rulings only inform the weighted method."""
    finished = [case for case in cases if case.finished]
    waiting = [case for case in finished if case.gold.state is not State.DONE]
    if method == Method.WEIGHTED and waiting:
        from tlpdesk.review.reliability import estimate

        found = estimate(finished, progress)
        return {c.passage: _weighted(c, found.spans[c.passage], found.trust) for c in waiting}
    # Two who differ are a tie. In a team that mostly works in pairs that is for a person to break,
    # but where passages usually get more votes, it only means that the span has no majority.
    votes = [len(case.finished) for case in finished if len(case.finished) > 1]
    least = 2 if 2 * sum(count > 2 for count in votes) > len(votes) else 3
    return {
        case.passage: _majority(case)
        for case in waiting
        if len({own.claims() for own in case.finished.values()}) == 1
        or (method == Method.MAJORITY and len(case.finished) >= least)
    }


class _Ballot:
    """One person's spans and relations, each with whether it is negated. `moved` gives the settled
    span that stands for each of theirs; any other is dropped with its relations."""

    def __init__(
        self,
        own: Annotation,
        moved: Mapping[SpanKey, SpanKey],
        precision: float = 1,
        recall: float = 1,
    ) -> None:
        self.precision, self.recall = precision, recall
        self.weight = 2 / (1 / precision + 1 / recall)
        self.categories = own.categories
        self.spans = {moved[span.key]: span for span in own.spans if span.key in moved}
        self.links: dict[_Link, bool] = {}
        for relation in own.relations:
            head, tail = own.spans[relation.head].key, own.spans[relation.tail].key
            if head in moved and tail in moved:
                self.links[moved[head], moved[tail], relation.label] = relation.negated


def _majority(case: Case) -> Annotation:
    layers = case.finished.values()
    kept = {key: key for key in _carried([(1, [s.key for s in own.spans]) for own in layers])}
    ballots = [_Ballot(own, kept) for own in layers]
    links = _carried([(1, ballot.links) for ballot in ballots])
    return _settled(case, ballots, kept, links, _carried([(1, b.categories) for b in ballots]))


def _weighted(
    case: Case, spans: Sequence[SpanKey], trust: Mapping[str, tuple[float, float]]
) -> Annotation:
    """Only those who marked both ends have a say on a relation: first on whether the two are
    linked at all, where a link counts by precision and its absence by recall, and then on how."""
    ballots = [
        _Ballot(own, _counterparts(own, spans), *trust[name])
        for name, own in sorted(case.finished.items())
    ]
    drawn: dict[frozenset[SpanKey], dict[_Ballot, list[_Link]]] = defaultdict(dict)
    for ballot in ballots:
        for link in ballot.links:
            drawn[frozenset(link[:2])].setdefault(ballot, []).append(link)
    links: list[_Link] = []
    for ends, theirs in drawn.items():
        against = (b for b in ballots if b not in theirs and ends <= b.spans.keys())
        if sum(b.precision for b in theirs) >= sum(b.recall for b in against):
            links += _decided([(ballot.weight, own) for ballot, own in theirs.items()])
    categories = _decided([(ballot.weight, ballot.categories) for ballot in ballots])
    return _settled(case, ballots, spans, links, categories)


def _counterparts(own: Annotation, settled: Sequence[SpanKey]) -> dict[SpanKey, SpanKey]:
    """The settled span for each of a person's: itself, or the one that overruled its label or
    its edges, so that their relations and negations still count."""
    keys = {span.key for span in own.spans}
    moved = {key: key for key in settled if key in keys}
    others = sorted(key for key in settled if key not in keys)
    longest = max((end - start for start, end, _label in others), default=0)
    near = (
        (abs(old[0] - new[0]) + abs(old[1] - new[1]), old, new)
        for old in keys - moved.keys()
        for new in others[bisect_left(others, (old[0] - longest,)) : bisect_left(others, (old[1],))]
        if old[0] < new[1]
    )
    taken = set()
    for _distance, old, new in sorted(near):
        if old not in moved and new not in taken:
            moved[old] = new
            taken.add(new)
    return moved


def _carried(votes: _Votes[T]) -> list[T]:
    """The choices that have more than half of the weight."""
    support: dict[T, float] = defaultdict(float)
    for weight, choices in votes:
        for choice in dict.fromkeys(choices):
            support[choice] += weight
    whole = sum(weight for weight, _choices in votes)
    return [choice for choice, weight in support.items() if 2 * weight > whole]


def _decided(votes: _Votes[T]) -> list[T]:
    """What is carried or, if all chose something and nothing is, the most reliable's choice."""
    if (carried := _carried(votes)) or not all(choices for _weight, choices in votes):
        return carried
    return list(dict.fromkeys(max(votes, key=lambda vote: vote[0])[1]))


def _settled(
    case: Case,
    ballots: Sequence[_Ballot],
    keys: Iterable[SpanKey],
    links: Iterable[_Link],
    categories: Iterable[str],
) -> Annotation:
    """Negation is voted on by those who have the span or relation. A span that everyone who has
    it took from a suggestion stays marked as suggested. Categories that came from a column hold in
    each set where none is carried."""
    spans = []
    for key in sorted(keys):
        theirs = [(ballot.weight, ballot.spans[key]) for ballot in ballots if key in ballot.spans]
        negated = True in _carried([(weight, [span.negated]) for weight, span in theirs])
        suggested = {span.suggested for _weight, span in theirs} == {True}
        spans.append(Span(*key, negated=negated, suggested=suggested))
    places = {span.key: at for at, span in enumerate(spans)}
    relations = []
    for link in sorted(links):
        negated = True in _carried(
            [(b.weight, [b.links[link]]) for b in ballots if link in b.links]
        )
        relations.append(Relation(places[link[0]], places[link[1]], link[2], negated=negated))
    return replace(
        case.gold,
        state=State.DONE,
        spans=tuple(spans),
        relations=tuple(relations),
        words=case.gold.words or _words(case),
        categories=filled_in(sorted(categories), case.gold.categories),
    )


def _words(case: Case) -> tuple[Range, ...] | None:
    """The words that most of those who corrected them share. As in the corpus, a person who left
    them alone has cast no vote, and the passage need not be finished."""
    cuts = _carried([(1, [own.words]) for own in case.layers.values() if own.words])
    return cuts[0] if cuts else None
