"""What a query has found, as the network's own numbers, until it is worded as an answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tlpdesk.graph.network import Network, Scope
from tlpdesk.graph.nodes import Ids
from tlpdesk.graph.paths import LONGEST, paths
from tlpdesk.graph.values import Answer, Fact
from tlpdesk.i18n import _

_PATHS = 4


@dataclass
class Found:
    """`links` gives, for a node that was reached from a subject, the fact that led to it.
    `scopes` holds the facts that answer only in some of their passages."""

    facts: Ids = field(default_factory=lambda: np.empty(0, np.int64))
    subjects: Sequence[int] = ()
    links: dict[int, int] = field(default_factory=dict)
    reading: list[tuple[str, str]] = field(default_factory=list)
    answered: bool = True
    message: str = ""
    near: Sequence[int] = ()
    scopes: dict[int, Scope] = field(default_factory=dict)

    def add(self, facts: Ids, scope: Scope = ()) -> None:
        """Those that it has already keep their place and their scope."""
        facts = facts[~np.isin(facts, self.facts)]
        self.facts = np.append(self.facts, facts)
        if scope:
            self.scopes |= dict.fromkeys(facts.tolist(), scope)

    def fact(self, network: Network, id_: int) -> Fact:
        return network.fact(id_, self.scopes.get(id_, ()))

    def first(self, network: Network, limit: int | None) -> list[int]:
        """The first facts, each after those that link it to a subject."""
        listed: dict[int, None] = {}

        def add(fact: int) -> None:
            for end in (int(network.head[fact]), int(network.tail[fact])):
                if (link := self.links.get(end, fact)) != fact and link not in listed:
                    listed[link] = None
                    add(link)
            listed[fact] = None

        for fact in self.facts[:limit].tolist():
            if limit is None or len(listed) < limit:
                add(fact)
        return list(listed)

    def answer(self, network: Network, listed: list[int]) -> Answer:
        return Answer(
            tuple(self.fact(network, id_) for id_ in listed),
            len(listed) + int(np.count_nonzero(~np.isin(self.facts, listed))),
            tuple(map(network.node, self.subjects)),
            tuple(self.reading),
            self.answered,
            self.message,
            tuple(map(network.node, self.near)),
            tuple(np.flatnonzero(~np.isin(listed, self.facts)).tolist()),
        )


def about(network: Network, nodes: Sequence[int]) -> Found:
    found = Found(network.around(nodes), nodes)
    if not len(found.facts):
        found.answered = False
        found.message = _("“{name}” is in the text, but in no fact.").format(
            name=network.nodes.name(nodes[0])
        )
    return found


def matching(network: Network, head: str, relation: str, tail: str) -> Found:
    keep = network.typed([relation] if relation else network.types)
    for words, ends in ((head, network.head), (tail, network.tail)):
        if words.strip():
            keep &= network.nodes.holding(words)[ends]
    return Found(np.flatnonzero(keep))


def linking(network: Network, start: int, end: int) -> Found:
    chains = paths(network, start, end, _PATHS)
    facts = np.array(list(dict.fromkeys(fact for chain in chains for fact in chain)), np.int64)
    words = _("The shortest paths between them. Steps in each: {n}.")
    if not chains:
        words = _("No path of up to {n} facts links them.")
    steps = len(chains[0]) if chains else LONGEST
    return Found(facts, (start, end), answered=bool(chains), message=words.format(n=steps))
