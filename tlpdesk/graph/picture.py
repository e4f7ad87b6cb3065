"""Chooses the few facts that a picture can show legibly."""

from collections import Counter
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.graph.found import Found
from tlpdesk.graph.network import Network
from tlpdesk.graph.values import Answer, Fact, Node, Summary

# About as many facts as a laptop's screen holds at full size, and how many more each asking adds.
FIRST, MORE = 16, 8
MOST = 150
_MAIN_NODES, _EACH = 6, 3


class Focus(Struct, frozen=True):
    """What is being looked at: a question, one node, the paths between two, or else the overview.
    `steps` are what was then done to the picture: a node's key, and whether it was expanded or
    collapsed."""

    question: str = ""
    nodes: tuple[str, ...] = ()
    steps: tuple[tuple[str, bool], ...] = ()
    pinned: tuple[str, ...] = ()

    def expanding(self, key: str) -> Self:
        return replace(self, steps=(*self.steps, (key, True)))

    def collapsing(self, key: str) -> Self:
        return replace(self, steps=(*self.steps, (key, False)))


class Picture(Struct, frozen=True):
    """`hidden` counts each node's facts that are not drawn."""

    answer: Answer
    nodes: tuple[Node, ...]
    facts: tuple[Fact, ...]
    hidden: dict[str, int]
    summary: Summary


def overview(network: Network) -> Found:
    """The best connected nodes, each with its strongest facts."""
    degree, size = network.degree, min(_MAIN_NODES, len(network.degree))
    best = np.sort(np.argpartition(-degree, size - 1)[:size]) if size else degree
    main = [
        node for node in best[np.argsort(-degree[best], kind="stable")].tolist() if degree[node]
    ]
    facts: list[int] = []
    for node in main:
        own = network.touching(network.among([node]))
        facts += own[~np.isin(own, facts)][:_EACH].tolist()
    # A small graph has room for more.
    facts += [fact for fact in range(min(FIRST, len(network.count))) if fact not in facts]
    return Found(np.array(facts[: _MAIN_NODES * _EACH], np.int64))


def draw(network: Network, focus: Focus, found: Found, answer: Answer) -> Picture:
    def ends(fact: int) -> tuple[int, int]:
        return int(network.head[fact]), int(network.tail[fact])

    def known(keys: tuple[str, ...]) -> list[int]:
        return [node for key in keys if (node := network.nodes.by_key(key)) is not None]

    facts = dict.fromkeys(found.first(network, FIRST if found.subjects else _MAIN_NODES * _EACH))
    linked = {end for fact in facts for end in ends(fact)} or found.subjects
    kept = [*(node for node in found.subjects if node in linked), *known(focus.pinned)]
    for key, expands in focus.steps:
        shown = {*kept, *(end for fact in facts for end in ends(fact))}
        for node in (node for node in known((key,)) if node in shown):
            if expands:
                # More of a question's subject means more of the answer first.
                own = found.facts[
                    (network.head[found.facts] == node) | (network.tail[found.facts] == node)
                ]
                own = np.append(own[:MOST], network.around([node])[: MOST + MORE])
                fresh = [fact for fact in dict.fromkeys(own.tolist()) if fact not in facts]
                facts |= dict.fromkeys(fresh[: min(MORE, MOST - len(facts))])
            else:
                # What is linked to anything else stays.
                elsewhere = (ends(fact) for fact in facts if node not in ends(fact))
                staying = {node, *kept, *(end for pair in elsewhere for end in pair)}
                facts = {fact: None for fact in facts if staying.issuperset(ends(fact))}
                kept.append(node)
    nodes = dict.fromkeys([*kept, *(end for fact in facts for end in ends(fact))])
    if pinned := known(focus.pinned):
        links = network.between(network.among(pinned), network.among(nodes))
        facts |= dict.fromkeys(links[:FIRST].tolist())
    drawn = Counter(end for fact in facts for end in ends(fact))
    return Picture(
        answer,
        tuple(map(network.node, nodes)),
        tuple(found.fact(network, fact) for fact in facts),
        {network.nodes.keys[node]: int(network.degree[node]) - drawn[node] for node in nodes},
        network.summary,
    )
