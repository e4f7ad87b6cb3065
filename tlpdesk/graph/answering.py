"""Answers a question from the nodes, relation types and labels that were found in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from tlpdesk.graph import vocabulary
from tlpdesk.graph.network import Network, in_turns
from tlpdesk.graph.nodes import Ids, Mask
from tlpdesk.graph.paths import LONGEST, paths
from tlpdesk.graph.reading import Piece, Reader, leaves
from tlpdesk.graph.values import Answer
from tlpdesk.graph.vocabulary import Role
from tlpdesk.i18n import _

LONGEST_QUESTION = 200
_HIERARCHY = frozenset({"part", "kind"})
_PATHS = 4
_NEAR = 6
_NOTHING = np.empty(0, np.int64)


@dataclass
class Found:
    """`links` gives, for a node that was reached from a subject, the fact that led to it."""

    facts: Ids = field(default_factory=lambda: _NOTHING)
    subjects: Sequence[int] = ()
    links: dict[int, int] = field(default_factory=dict)
    reading: list[tuple[str, str]] = field(default_factory=list)
    answered: bool = True
    message: str = ""
    near: Sequence[int] = ()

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
            tuple(map(network.fact, listed)),
            len(listed) + int(np.count_nonzero(~np.isin(self.facts, listed))),
            tuple(map(network.node, self.subjects)),
            tuple(self.reading),
            self.answered,
            self.message,
            tuple(map(network.node, self.near)),
        )


def about(network: Network, nodes: Sequence[int]) -> Found:
    found = Found(network.around(nodes), nodes)
    if not len(found.facts):
        found.answered = False
        found.message = _("“{name}” is in the text, but in no fact.").format(
            name=network.nodes.name(nodes[0])
        )
    return found


def linking(network: Network, start: int, end: int) -> Found:
    chains = paths(network, start, end, _PATHS)
    facts = np.array(list(dict.fromkeys(fact for chain in chains for fact in chain)), np.int64)
    words = _("The shortest paths between them. Steps in each: {n}.")
    if not chains:
        words = _("No path of up to {n} facts links them.")
    steps = len(chains[0]) if chains else LONGEST
    return Found(facts, (start, end), answered=bool(chains), message=words.format(n=steps))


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
        unknown = [self._words(piece) for piece in self._pieces if piece.unknown]
        self._allowed = np.ones(len(network.count), bool)
        if self._small & vocabulary.FORBIDDING:
            self._allowed = network.negated
        if len(names) > 1:
            found = self._connect(names, asks)
        elif names:
            found = self._follow(names[0], asks)
        else:
            found = Found() if unknown else self._survey(asks)
        found.subjects = list(dict.fromkeys(node for piece in names for node in piece.nodes))
        if not len(found.facts):
            found.answered, found.facts = False, network.around(found.subjects)
            found.message = found.message or _("The graph has no answer to that.")
            if len(found.facts):
                found.message += " " + _("This is what else it knows.")
        if unknown:
            words = _("The graph does not know “{words}”.").format(words="”, “".join(unknown))
            found.message = f"{words} {found.message}".strip()
            found.answered &= bool(asks) or len(names) > 1
        sought = [self._words(piece) for piece in names[:1]] + unknown[:1]
        near = (node for words in sought for node in network.search(words, 2 * _NEAR))
        found.near = [n for n in dict.fromkeys(near) if n not in found.subjects][:_NEAR]
        found.reading = [(self._words(p), said) for p in self._pieces if (said := self._said(p))]
        return found

    def _words(self, piece: Piece) -> str:
        return self._text[piece.start : piece.end]

    def _said(self, piece: Piece) -> str:
        if piece.nodes:
            words = _("the nearest node, {names}") if piece.guessed else _("the node {names}")
            return words.format(names=", ".join(map(self._network.nodes.name, piece.nodes)))
        if piece.small:
            return _("negated facts only") if piece.small in vocabulary.FORBIDDING else ""
        return _("not known") if piece.unknown else self._meanings.get(piece.start, "")

    def _owner_is_named(self, ask: Piece, name: Piece) -> bool:
        """ "What is part of the pump" names the owner, and "what is the pump part of" does not."""
        at = self._pieces.index(ask)
        owned = at > 0 and self._pieces[at - 1].small in vocabulary.OWNING
        role = ask.sense.role if ask.sense else Role.NOUN
        before = name.start < ask.start
        if role is Role.NOUN or owned or (before and not self._is_sentence(ask)):
            return True
        subject = before != bool(self._small & vocabulary.PASSIVE)
        return subject == (role is Role.FORWARD)

    def _is_sentence(self, ask: Piece) -> bool:
        """Mere keywords have no subject."""
        return len(self._pieces) > 2 or ask.end < len(self._text) or " " in self._words(ask)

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
            if ask.labels and (typed or not ask.types or not labelled[name.nodes[0]]):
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
        return near[(out & forward[near]) | (back & backward[near])]

    def _reach(self, nodes: Mask, facts: Ids, links: dict[int, int]) -> Mask:
        """Add the facts' other ends to the nodes, noting the strongest fact that leads to each."""
        network = self._network
        far = np.where(nodes[network.head[facts]], network.tail[facts], network.head[facts])
        new = ~nodes[far]
        links |= dict(zip(far[new][::-1].tolist(), facts[new][::-1].tolist(), strict=True))
        return nodes | network.among(far)

    def _family(self, nodes: Iterable[int], links: dict[int, int]) -> Mask:
        """The nodes with their kinds and their parts. Parts of parts are left out: a "hose" is
        part of so much that its faults say little about any one whole."""
        network, family = self._network, self._network.among(list(nodes))
        types = self._reader.types_of(_HIERARCHY)
        down, up = (
            network.typed([t for t in types if types[t] is heads]) & ~network.negated
            for heads in (True, False)
        )
        return self._reach(family, self._step(family, down, up, ~family), links)

    def _follow(self, name: Piece, asks: Sequence[Piece]) -> Found:
        network, own = self._network, self._network.among(name.nodes)
        if not asks:
            found = about(network, name.nodes)
            found.facts = found.facts[self._allowed[found.facts]]
            return found
        forward, backward, ends = self._wanted(name, asks)
        found = Found(self._step(own, forward, backward, ends))
        if any(ask.sense and ask.sense.ideas & _HIERARCHY for ask in asks) and ends[name.nodes[0]]:
            return found
        family = self._family(name.nodes, found.links)
        further = self._step(family & ~own, forward, backward, ends & ~family)
        further = further[~np.isin(further, found.facts)]
        if len(further):
            facts = np.append(found.facts, further)
            found.facts = in_turns(facts, (np.arange(len(facts)) >= len(found.facts)).astype(int))
            found.message = _("Facts about its parts and kinds are included.")
        elif not len(found.facts) and not ends.all() and not ends[name.nodes[0]]:
            found.links = {}
            around = self._reach(own, network.touching(own), found.links)
            found.facts = self._step(around & ~own, forward, backward, ends & ~around)
            if len(found.facts):
                found.message = _("No fact says so directly. These are two steps away.")
        return found

    def _connect(self, names: Sequence[Piece], asks: Sequence[Piece]) -> Found:
        network, found = self._network, Found()
        first, second = names[0], names[-1]
        one, other = network.among(first.nodes), network.among(second.nodes)
        # "What was done about the leaking hose" wants a third node, linked to both.
        third = [
            a for a in asks if a.labels and not (network.labelled(a.labels) & (one | other)).any()
        ]
        if third:
            wanted = self._wanted(first, third)
            reached = [self._reach(own, self._step(own, *wanted), {}) for own in (one, other)]
            shared = reached[0] & reached[1] & ~one & ~other
            found.facts = network.between(shared, one | other)
            return found
        direct = network.between(one, other)
        families = [self._family(piece.nodes, found.links) for piece in (first, second)]
        further = network.between(families[0] & ~other, families[1] & ~one)
        found.facts = np.append(direct, further[~np.isin(further, direct)])
        found.facts = found.facts[self._allowed[found.facts]]
        found.links = {n: fact for n, fact in found.links.items() if not (one[n] or other[n])}
        if len(found.facts) > len(direct):
            found.message = _("Facts about their parts and kinds are included.")
        if not len(found.facts) and first.nodes[0] != second.nodes[0]:
            found = linking(network, first.nodes[0], second.nodes[0])
            if len(found.facts) and not len(direct):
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
        return Found(np.flatnonzero(wanted) if asked else _NOTHING)
