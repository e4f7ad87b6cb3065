"""The facts that pass a filter, as columns that one quick pass can query."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from math import isnan
from typing import Any

import numpy as np

from tlpdesk.corpus.scheme import is_under
from tlpdesk.graph.edits import Verdict
from tlpdesk.graph.nodes import Ids, Mask, Nodes
from tlpdesk.graph.statements import Rows
from tlpdesk.graph.values import Fact, FactKey, Filter, Node, Status, Summary

# The confidence that ranks a prediction which states none.
_UNSURE = 0.5
# For up to this many nodes, comparing is quicker than looking up.
_FEW = 4
_REMEMBERED = 4
# The passages that have a fact about a node from each group. With no groups, every passage.
Scope = tuple[tuple[int, ...], ...]


class Network:
    """Facts are numbered strongest first, so that any selection of them is already in order.
    A statement adds its confidence to its fact's strength, and a confirmed one adds 1.

    `passages` are those that pass the filter's `meta`, if it has any.
    """

    def __init__(
        self,
        nodes: Nodes,
        types: Sequence[str],
        rows: Rows,
        verdicts: Mapping[str, Verdict],
        wanted: Filter,
        passages: Collection[int] = (),
    ) -> None:
        self.nodes, self.types, self._rows, self._wanted = nodes, types, rows, wanted
        self._scopes: dict[Scope, Mask] = {}
        self._type_ids = {name: id_ for id_, name in enumerate(types)}
        head, tail = nodes.of_form[rows["head"]], nodes.of_form[rows["tail"]]
        codes = self._code(head.astype(np.int64), rows["relation"], tail, rows["negated"])
        self._verdicts: dict[int, list[str]] = defaultdict(list)
        judged: dict[bool, list[int]] = {True: [], False: []}
        for id_, v in verdicts.items():
            if (code := self._code_of((v.head, v.relation, v.tail, v.negated))) is not None:
                self._verdicts[code].append(id_)
                judged[v.holds].append(code)
        confirmed = rows["confirmed"] | np.isin(codes, judged[True])
        rejected = np.isin(codes, judged[False]) & ~confirmed
        keep = (head != tail) & (rejected == (wanted.status == "rejected"))
        keep &= confirmed | ~(rows["confidence"] < np.float32(wanted.confidence))
        if wanted.status == "confirmed":
            keep &= confirmed
        if wanted.status == "unconfirmed":
            keep &= ~np.isin(codes, codes[confirmed])
        if wanted.labels:
            labelled = self.labelled(wanted.labels)
            keep &= labelled[head] | labelled[tail]
        if wanted.relations:
            keep &= self._typed(wanted.relations)[rows["relation"]]
        if wanted.meta:
            keep &= np.isin(rows["source"], list(passages))
        self._gather(np.flatnonzero(keep), codes, confirmed)

    def _code(self, head: Any, relation: Any, tail: Any, negated: Any) -> Any:
        """One number for a fact, or an array of them."""
        return ((head * len(self.nodes.keys) + tail) * len(self.types) + relation) * 2 + negated

    def _code_of(self, key: FactKey) -> int | None:
        parts = self.nodes.by_key(key[0]), self._type_ids.get(key[1]), self.nodes.by_key(key[2])
        return None if None in parts else int(self._code(*parts, key[3]))

    def _gather(self, kept: Ids, codes: Ids, confirmed: Mask) -> None:
        rows, size = self._rows, len(self.nodes.keys)
        kept = kept[np.lexsort((rows["source"][kept], codes[kept]))]
        # A passage counts once, however often it repeats a fact.
        opens = np.diff(codes[kept], prepend=-1) != 0
        fresh = opens | (np.diff(rows["source"][kept], prepend=0) != 0)
        starts = np.flatnonzero(opens)
        count = np.add.reduceat(rows["count"][kept] * fresh, starts, dtype=np.int64)
        sure = np.logical_or.reduceat(confirmed[kept], starts)
        confidence = np.fmax.reduceat(rows["confidence"][kept], starts)
        belief = np.where(confirmed[kept], 1, np.nan_to_num(rows["confidence"][kept], nan=_UNSURE))
        worth = rows["count"][kept] * belief * fresh
        order = np.argsort(-np.add.reduceat(worth, starts), kind="stable")
        self.count, self.confirmed, self._confidence = count[order], sure[order], confidence[order]
        firsts = kept[starts[order]]
        self.head, self.tail = (self.nodes.of_form[rows[end][firsts]] for end in ("head", "tail"))
        self.relation, self.negated = rows["relation"][firsts], rows["negated"][firsts]
        self._codes, self._stated, self._worth = codes[firsts], kept[fresh], worth[fresh]
        # Imported triples and terms have no passage, and all take the place of passage 0.
        self._passage = np.maximum(0, rows["source"][self._stated])
        bounds = np.append(np.flatnonzero(opens[fresh]), len(self._stated))
        self._starts, self._ends = bounds[:-1][order], bounds[1:][order]
        self.degree = np.bincount(np.append(self.head, self.tail), minlength=size)
        self.weight = self.degree + self.nodes.mentions
        self.summary = Summary(
            int(np.count_nonzero(self.degree)),
            len(order),
            int(np.count_nonzero(~sure)),
            tuple(sorted(filter(None, self.nodes.label_names))),
            tuple(sorted(self.types)),
        )

    def labelled(self, labels: Iterable[str]) -> Mask:
        """Which nodes have one of these labels, or one below it."""
        parents = list(labels)
        fits = [
            any(is_under(name, parent) for parent in parents) for name in self.nodes.label_names
        ]
        return np.array(fits, bool)[self.nodes.label]

    def _typed(self, names: Collection[str]) -> Mask:
        return np.array([name in names for name in self.types], bool)

    def typed(self, names: Collection[str]) -> Mask:
        """Which facts have one of these relation types."""
        return self._typed(names).take(self.relation)

    def among(self, nodes: Collection[int] | Ids) -> Mask:
        found = np.zeros(len(self.degree), bool)
        found[np.fromiter(nodes, np.int64)] = True
        return found

    def touching(self, nodes: Mask) -> Ids:
        if not 0 < np.count_nonzero(nodes) <= _FEW:
            return np.flatnonzero(nodes.take(self.head) | nodes.take(self.tail))
        ends = (
            end == int(node) for node in np.flatnonzero(nodes) for end in (self.head, self.tail)
        )
        return np.flatnonzero(reduce(np.logical_or, ends))

    def between(self, some: Mask, others: Mask) -> Ids:
        near = self.touching(some)
        head, tail = self.head[near], self.tail[near]
        return near.compress((some[head] & others[tail]) | (some[tail] & others[head]))

    def around(self, nodes: Collection[int]) -> Ids:
        """Their facts, strongest first within each relation type and direction. The types take
        turns, so that a hub's commonest does not crowd out the rest."""
        own = self.among(nodes)
        facts = self.touching(own)
        return in_turns(facts, self.relation[facts] * 2 + own[self.head[facts]])

    def _places(self, facts: Ids) -> tuple[Ids, Ids]:
        """Each place where one of the facts is stated: the fact's index here, and the place's."""
        sizes = self._ends[facts] - self._starts[facts]
        owners = np.repeat(np.arange(len(facts)), sizes)
        shifts = self._starts[facts] - (np.cumsum(sizes) - sizes)
        return owners, np.arange(len(owners)) + shifts[owners]

    def _passages(self, scope: Scope) -> Mask:
        """What has no passage cannot be told apart, and so is in every scope."""
        if scope not in self._scopes:
            each = np.zeros((len(scope), self._passage.max(initial=0) + 1), bool)
            for own, nodes in zip(each, scope, strict=True):
                own[self._passage[self._places(self.touching(self.among(nodes)))[1]]] = True
                own[0] = True
            self._scopes = dict(list(self._scopes.items())[-_REMEMBERED:])
            self._scopes[scope] = np.logical_and.reduce(each)
        return self._scopes[scope]

    def within(self, facts: Ids, scope: Scope) -> Ids:
        """Those that are stated in the scope, the strongest there first."""
        owners, places = self._places(facts)
        inside = self._passages(scope)[self._passage[places]]
        worth = np.bincount(owners[inside], self._worth[places[inside]], len(facts))
        stated = np.unique(owners[inside])
        return facts.take(stated[np.argsort(-worth[stated], kind="stable")])

    def told_in(self, scope: Scope) -> Ids:
        """All that the scope's passages state."""
        inside = self._passages(scope)[self._passage] & (self._passage > 0)
        before = np.append(0, np.cumsum(inside))
        return self.within(np.flatnonzero(before[self._ends] > before[self._starts]), scope)

    def _statements(self, fact: int, scope: Scope) -> Ids:
        own = slice(self._starts[fact], self._ends[fact])
        found: Ids = self._stated[own]
        return found.compress(self._passages(scope)[self._passage[own]]) if scope else found

    def stated(self, fact: int, limit: int | None, scope: Scope = ()) -> Rows:
        """One statement for each place: people's, and then the model's surest."""
        own, rows = self._statements(fact, scope), self._rows
        if len(own) > 1:
            rank = np.where(rows["confirmed"][own], 2 + (rows["source"][own] > 0), 0)
            own = own[np.argsort(-(rank + np.nan_to_num(rows["confidence"][own])), kind="stable")]
        return np.asarray(rows[own[:limit]])

    def locate(self, fact: Fact) -> tuple[int, Scope] | None:
        """Where a fact from an earlier answer now is, if it still stands."""
        code = self._code_of(fact.key)
        found = np.flatnonzero(self._codes == (-1 if code is None else code))
        groups = ((self.nodes.by_key(node.key) for node in group) for group in fact.within)
        scope = tuple(tuple(node for node in group if node is not None) for group in groups)
        stands = len(found) and len(self._statements(found[0], scope))
        return (int(found[0]), scope) if stands else None

    def node(self, id_: int) -> Node:
        nodes = self.nodes
        counts = int(nodes.mentions[id_]), int(self.degree[id_])
        return Node(nodes.keys[id_], nodes.name(id_), nodes.label_of(id_), *counts)

    def fact(self, id_: int, scope: Scope = ()) -> Fact:
        confidence = float(self._confidence[id_])
        status: Status = "rejected" if self._wanted.status == "rejected" else "unconfirmed"
        return Fact(
            self.node(self.head[id_]),
            self.types[self.relation[id_]],
            self.node(self.tail[id_]),
            bool(self.negated[id_]),
            int(self._rows["count"][self._statements(id_, scope)].sum()),
            "confirmed" if self.confirmed[id_] else status,
            None if isnan(confidence) else round(confidence, 4),
            tuple(self._verdicts.get(int(self._codes[id_]), ())),
            tuple(tuple(map(self.node, group)) for group in scope),
        )

    def search(self, text: str, limit: int) -> list[int]:
        """The nodes whose names complete the text, and then those that it may misspell. Failing
        both, those that are anything like it."""
        found = self.nodes.completing(text, self.weight, limit)
        if len(found) < limit and not self.nodes.called(text):
            found += self.nodes.misspelt(text, self.weight)
        return list(dict.fromkeys(found or self.nodes.resembling(text, self.weight)))[:limit]


def in_turns(facts: Ids, groups: Ids) -> Ids:
    """The groups take turns, each keeping its own order. Larger ones get more, but not all."""
    sizes = np.bincount(groups)
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(facts))
    ranks[order] = np.arange(len(facts)) - (np.cumsum(sizes) - sizes)[groups[order]]
    return facts[np.argsort(ranks / np.sqrt(sizes[groups]), kind="stable")]
