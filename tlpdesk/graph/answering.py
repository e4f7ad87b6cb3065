"""Answers a question from the nodes, relation types and labels that were found in it."""

from collections.abc import Callable, Sequence

import numpy as np

from tlpdesk.graph import vocabulary
from tlpdesk.graph.found import Found, about, linking
from tlpdesk.graph.network import Network, Scope, in_turns
from tlpdesk.graph.nodes import Ids, Mask
from tlpdesk.graph.reading import Piece, Reader, leaves
from tlpdesk.graph.vocabulary import Role
from tlpdesk.i18n import _

LONGEST_QUESTION = 200
_HIERARCHY = frozenset({"part", "kind"})
_THING = frozenset({"thing"})
# The share of a relation's heads that makes a label a usual one there, and not a model's slip.
_USUAL = 0.2
_NEAR = 6


class Question:
    def __init__(self, network: Network, reader: Reader, text: str) -> None:
        self._network, self._reader, self._text = network, reader, " ".join(text.split())
        self._meanings: dict[int, str] = {}

    def found(self) -> Found:
        network, text = self._network, self._text
        if len(text) > LONGEST_QUESTION:
            refusal = _("A question can have at most {n} characters.")
            return Found(answered=False, message=refusal.format(n=LONGEST_QUESTION))
        whole = network.nodes.called(text)
        self._pieces = [Piece(0, len(text), tuple(whole))] if whole else self._reader.read(text)
        self._small = {piece.small for piece in self._pieces}
        names = [piece for piece in self._pieces if piece.nodes]
        asks = [piece for piece in self._pieces if piece.asks]
        unknown = [piece for piece in self._pieces if piece.unknown]
        self._allowed = np.ones(len(network.count), bool)
        if self._small & vocabulary.FORBIDDING:
            self._allowed = network.negated
        if len(names) > 2:
            found = self._among(names)
        elif len(names) > 1:
            found = self._connect(names[0], names[1], asks)
        elif names:
            found = self._follow(names[0], asks)
        else:
            found = Found() if unknown else self._survey(asks)
        found.subjects = self._subjects(names, found.facts)
        self._own_up(found, names, unknown)
        sought = [self._words(piece) for piece in (*names[:1], *unknown[:1])]
        near = (
            node
            for words in sought
            for node in (*self._reader.shortenings(words), *network.search(words, 2 * _NEAR))
        )
        found.near = [n for n in dict.fromkeys(near) if n not in found.subjects][:_NEAR]
        found.reading = [(self._words(p), said) for p in self._pieces if (said := self._said(p))]
        return found

    def _subjects(self, names: Sequence[Piece], facts: Ids) -> list[int]:
        """Of a name's forms, those that the answer uses, the weightiest first."""
        network = self._network
        used = np.zeros(len(network.degree), bool)
        used[network.head[facts]] = used[network.tail[facts]] = True
        forms = ([node for node in name.nodes if used[node]] or name.nodes for name in names)
        ranked = (node for own in forms for node in sorted(own, key=lambda n: -network.weight[n]))
        return list(dict.fromkeys(ranked))

    def _own_up(self, found: Found, names: Sequence[Piece], unknown: Sequence[Piece]) -> None:
        """Say what was not answered, and offer the next best."""
        network, words = self._network, "”, “".join(map(self._words, unknown))
        said = [_("The graph does not know “{words}”.").format(words=words)] * bool(unknown)
        if names and unknown and all(p.sense and "cause" in p.sense.ideas for p in unknown):
            scope = tuple(name.nodes for name in names)
            # A report that tells of a fault mostly goes on to tell what was behind it.
            if len(told := network.told_in(scope)):
                found.facts, found.links, found.scopes = told[:0], {}, {}
                found.add(told, scope)
                found.message = _("This is what the passages about it state.")
        if not len(found.facts):
            found.answered, found.facts = False, network.around(found.subjects)
            nothing = _("It has no answer.") if unknown else _("The graph has no answer to that.")
            found.message = found.message or nothing
            if len(found.facts):
                found.message += " " + _("This is what else it knows.")
        found.answered &= not unknown
        found.message = " ".join([*said, found.message]).strip()

    def _words(self, piece: Piece) -> str:
        return self._text[piece.start : piece.end]

    def _said(self, piece: Piece) -> str:
        if piece.nodes:
            words = _("the nearest node, {names}") if piece.guessed else _("the node {names}")
            return words.format(names=", ".join(map(self._network.nodes.name, piece.nodes)))
        if piece.small in vocabulary.FORBIDDING:
            return _("negated facts only")
        return self._meanings.get(piece.start, "")

    def _owner_is_named(self, ask: Piece, name: Piece) -> bool:
        """ "What is part of the pump" names the owner, and "what is the pump part of" does not."""
        at = self._pieces.index(ask)
        owned = at > 0 and self._pieces[at - 1].small in vocabulary.OWNING
        role = ask.sense.role if ask.sense else Role.NOUN
        before = name.start < ask.start
        # "齿轮是哪个设备的部件" says what the gear is, not what it has.
        if owned and before and self._pieces[self._pieces.index(name) + 1].small == "是":
            return False
        if role is Role.NOUN or owned or (before and not self._is_sentence(ask)):
            return True
        subject = before != bool(self._small & vocabulary.PASSIVE)
        return subject == (role is Role.FORWARD)

    def _is_sentence(self, ask: Piece) -> bool:
        """Mere keywords have no subject."""
        return len(self._pieces) > 2 or ask.end < len(self._text) or " " in self._words(ask)

    def _is_whole(self, name: Piece, ask: Piece, labelled: Mask) -> bool:
        """ "Parts" is a relation in "the parts of the pump", and a label in "which parts leak"."""
        network, label = self._network, self._network.nodes.label
        if labelled[name.nodes[0]] or not (ask.sense and ask.sense.ideas & _HIERARCHY):
            return bool(labelled[name.nodes[0]])
        alike = label[network.head[network.typed(ask.types)]] == label[name.nodes[0]]
        return bool(alike.any() and alike.mean() >= _USUAL)

    def _wanted(self, name: Piece, asks: Sequence[Piece]) -> tuple[Mask, Mask, Mask]:
        """The facts that may be followed from head to tail, those from tail to head, and the
        nodes where they may end."""
        network = self._network
        forward, backward = self._allowed.copy(), self._allowed.copy()
        ends = np.ones(len(network.degree), bool)
        typed = False
        # Verbs say how to go, so they are heard first, and a noun then says where to.
        for ask in sorted(asks, key=lambda a: bool(a.labels)):
            labelled = network.labelled(ask.labels)
            if ask.labels and (typed or not ask.types or not self._is_whole(name, ask, labelled)):
                ends &= labelled
                self._meanings[ask.start] = _("nodes labelled {names}").format(
                    names=leaves(ask.labels)
                )
            elif not typed:
                typed, owner = True, self._owner_is_named(ask, name)
                out = [t for t, heads in ask.types.items() if heads in (None, owner)]
                back = [t for t, heads in ask.types.items() if heads in (None, not owner)]
                forward &= network.typed(out)
                backward &= network.typed(back)
                node = network.nodes.name(name.nodes[0])
                ways = [f"{node} → {t} → ?" for t in out] + [f"? → {t} → {node}" for t in back]
                self._meanings[ask.start] = ", ".join(ways)
        return forward, backward, ends

    def _step(self, nodes: Mask, forward: Mask, backward: Mask, ends: Mask) -> Ids:
        network = self._network
        near = network.touching(nodes)
        head, tail = network.head[near], network.tail[near]
        out, back = nodes[head] & ends[tail], nodes[tail] & ends[head]
        return near.compress((out & forward[near]) | (back & backward[near]))

    def _reach(self, nodes: Mask, facts: Ids, links: dict[int, int]) -> Mask:
        """Add the facts' other ends to the nodes, noting the strongest fact that leads to each."""
        network = self._network
        far = np.where(nodes[network.head[facts]], network.tail[facts], network.head[facts])
        new = ~nodes[far]
        links |= dict(zip(far[new][::-1].tolist(), facts[new][::-1].tolist(), strict=True))
        return nodes | network.among(far)

    def _members(self, own: Mask, idea: str, links: dict[int, int]) -> Mask:
        """The nodes' kinds, or their parts."""
        network, types = self._network, self._reader.types_of(frozenset([idea]))
        down, up = (
            network.typed([t for t in types if types[t] is heads]) & ~network.negated
            for heads in (True, False)
        )
        return self._reach(own, self._step(own, down, up, ~own), links) & ~own

    def _further(self, name: Piece, step: Callable[[Mask], Ids], found: Found) -> None:
        """Add the facts of the node's kinds and parts. Every machine has a hose, so a part's fact
        counts only where its passage is about the whole too."""
        network, scope, direct = self._network, (name.nodes,), len(found.facts)
        own = network.among(name.nodes)
        parts, kinds = (self._members(own, idea, found.links) for idea in ("part", "kind"))
        found.add(step(kinds))
        found.add(network.within(step(parts & ~kinds), scope), scope)
        if len(found.facts) > direct:
            found.facts = in_turns(found.facts, (np.arange(len(found.facts)) >= direct) * 1)
            found.message = _("With the facts about its kinds and parts.")

    def _follow(self, name: Piece, asks: Sequence[Piece]) -> Found:
        network, own = self._network, self._network.among(name.nodes)
        if not asks:
            found = about(network, name.nodes)
            found.facts = found.facts[self._allowed[found.facts]]
            return found
        forward, backward, ends = self._wanted(name, asks)
        found, alike = Found(self._step(own, forward, backward, ends)), ends[name.nodes[0]]
        if not (alike and any(ask.sense and ask.sense.ideas & _HIERARCHY for ask in asks)):
            self._further(name, lambda of: self._step(of, forward, backward, ends & ~own), found)
        if len(found.facts) or alike:
            return found
        if len(labelled := self._step(own, self._allowed, self._allowed, ends)):
            message = _("No fact has that relation. These have the label that you asked for.")
            return Found(labelled, answered=False, message=message)
        links: dict[int, int] = {}
        around = self._reach(own, network.touching(own), links)
        further = self._step(around & ~own, forward, backward, ends & ~around)
        message = _("No fact says so directly. These are two steps away.")
        return Found(further, links=links, answered=False, message=message * bool(len(further)))

    def _third(self, first: Piece, second: Piece, asks: Sequence[Piece]) -> Found | None:
        """ "What was done about the leaking hose" and "where are the oil leaks" want a third node,
        linked to one of the two in a passage about the other."""
        network, found = self._network, Found()
        named = network.among([*first.nodes, *second.nodes])
        pairs = [(first, second), (second, first)]
        third = [a for a in asks if a.labels and not (network.labelled(a.labels) & named).any()]
        where = next((p for p in self._pieces if p.small in vocabulary.WHERE), None)
        if not third and where and (labels := self._reader.labels_of(_THING)):
            third = [Piece(where.start, where.end, labels=tuple(labels))]
            pairs = [p for p in pairs if network.nodes.label_of(p[0].nodes[0]) not in labels]
        if not third:
            return None
        forward, backward, ends = self._wanted(first, third)
        for name, beside in pairs:
            facts = self._step(network.among(name.nodes), forward, backward, ends & ~named)
            found.add(network.within(facts, (beside.nodes,)), (beside.nodes,))
        if not where:
            return found
        if not len(found.facts):
            return None
        # The named thing may itself be the place.
        direct = network.between(network.among(first.nodes), network.among(second.nodes))
        found.add(direct[self._allowed[direct]])
        return found

    def _among(self, names: Sequence[Piece]) -> Found:
        """Three names or more: what links them, in the passages about them all."""
        network, found = self._network, Found()
        scope: Scope = tuple(name.nodes for name in names)
        named = network.among([node for nodes in scope for node in nodes])
        facts = network.between(named, named)
        found.add(network.within(facts[self._allowed[facts]], scope), scope)
        return found

    def _connect(self, first: Piece, second: Piece, asks: Sequence[Piece]) -> Found:
        if found := self._third(first, second, asks):
            return found
        network = self._network
        one, other = network.among(first.nodes), network.among(second.nodes)
        found = Found(network.between(one, other))
        self._further(first, lambda of: network.between(of & ~other, other), found)
        self._further(second, lambda of: network.between(of & ~one, one), found)
        found.facts = found.facts[self._allowed[found.facts]]
        found.links = {n: fact for n, fact in found.links.items() if not (one[n] or other[n])}
        if not len(found.facts) and not (one & other).any():
            found = linking(network, first.nodes[0], second.nodes[0])
            if len(found.facts) and not len(network.between(one, other)):
                found.message = _("No fact links them directly.") + " " + found.message
        return found

    def _survey(self, asks: Sequence[Piece]) -> Found:
        """With no node named: the strongest facts of the kind that is asked for."""
        network, wanted = self._network, self._allowed.copy()
        for ask in asks:
            if ask.labels:
                labelled = network.labelled(ask.labels)
                wanted &= labelled[network.head] | labelled[network.tail]
                meaning = _("nodes labelled {names}").format(names=leaves(ask.labels))
            else:
                wanted &= network.typed(ask.types)
                meaning = _("the relation {names}").format(names=", ".join(ask.types))
            self._meanings[ask.start] = meaning
        asked = asks or self._small & vocabulary.FORBIDDING
        return Found(np.flatnonzero(wanted)) if asked else Found()
