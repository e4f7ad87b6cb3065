"""Finds the shortest chains of facts between two nodes, whichever way their arrows point."""

from itertools import pairwise

import numpy as np

from tlpdesk.graph.network import Network
from tlpdesk.graph.nodes import Ids

LONGEST = 6
# networkx is given only the strongest facts of each step, since two hubs may have thousands.
_PER_STEP = 200


def _steps(network: Network, start: int, end: int) -> list[Ids]:
    """The facts of each step of the shortest chains, from `end` back to `start`."""
    rings = [network.among([start])]
    seen = rings[0].copy()
    while not seen[end]:
        facts = network.touching(rings[-1])
        ring = np.zeros_like(seen)
        ring[network.head[facts]] = ring[network.tail[facts]] = True
        ring &= ~seen
        if len(rings) > LONGEST or not ring.any():
            return []
        rings.append(ring)
        seen |= ring
    steps, reached = [], network.among([end])
    for ring in reversed(rings[:-1]):
        steps.append(facts := network.between(reached, ring)[:_PER_STEP])
        reached = network.among(np.append(network.head[facts], network.tail[facts])) & ring
    return steps


def paths(network: Network, start: int, end: int, limit: int) -> list[list[int]]:
    """Of equally short chains, those through specific nodes come before those through hubs."""
    import networkx as nx

    graph = nx.Graph()
    # Weaker facts come first, so that the strongest between two nodes is the one that stays.
    for fact in (fact for step in _steps(network, start, end) for fact in step[::-1].tolist()):
        ends = int(network.head[fact]), int(network.tail[fact])
        cost = 100 + np.log(network.degree[list(ends)]).sum() - np.log(network.count[fact])
        graph.add_edge(*ends, fact=fact, weight=float(cost))
    found: list[list[int]] = []
    for chain in nx.shortest_simple_paths(graph, start, end, "weight") if graph else ():
        found.append([graph.edges[pair]["fact"] for pair in pairwise(chain)])
        if len(found) == limit:
            break
    return found
