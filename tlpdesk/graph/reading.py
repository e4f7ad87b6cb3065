"""Reads a question: which of its words name nodes, and which ask for a relation or a label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import regex
from Stemmer import Stemmer

from tlpdesk.corpus.scheme import Label
from tlpdesk.graph import vocabulary
from tlpdesk.graph.network import Network
from tlpdesk.graph.normal import normal
from tlpdesk.graph.vocabulary import SENSES, Role, Sense
from tlpdesk.text.words import plain_words

_UNIT = regex.compile(r"\p{Han}|[[\p{L}\p{N}\p{M}]--\p{Han}]+|\S", regex.V1)
_CAMEL = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|_")
_LEADING_HAN = regex.compile(r"\p{Han}+(?=\s)")
_LONGEST_NAME = 24
# A clipped word keeps three letters and loses four, as "cyl" does and "pin" for "pinion" does not.
_KEPT, _LOST = 3, 4
_ENDINGS = ("", "e", "ing", "ed", "age", "ment", "ion")
_SMALL = vocabulary.ASKING | vocabulary.PASSIVE | vocabulary.OWNING | vocabulary.FILLERS


@dataclass(frozen=True)
class Piece:
    """A stretch of the question. `types` says of each whether its head is the owner, or None
    where that is not known. A piece with no meaning at all is an unknown word."""

    start: int
    end: int
    nodes: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()
    types: Mapping[str, bool | None] = field(default_factory=dict)
    sense: Sense | None = None
    small: str = ""
    guessed: bool = False

    @property
    def asks(self) -> bool:
        return bool(self.labels or self.types)

    @property
    def unknown(self) -> bool:
        return not (self.nodes or self.asks or self.small)


def _phrases(text: str) -> Iterator[tuple[int, int]]:
    units = [match.span() for match in _UNIT.finditer(text)]
    for at, (start, _end) in enumerate(units):
        yield from ((start, end) for _start, end in units[at : at + _LONGEST_NAME])


def _clipped(name: str) -> Iterator[str]:
    """How a work order may shorten a name of two or three words: "air con", "hyd hose"."""
    words = name.lower().split()
    if 1 < len(words) <= 3 and all(w.isascii() and w.isalpha() and w not in _SMALL for w in words):
        ways = ([w, *(w[:n] for n in range(_KEPT, min(len(w), 16) - _LOST + 1))] for w in words)
        yield from map(" ".join, product(*ways))


def _sense_of(name: str) -> Sense | None:
    """A name is about its last known word, as "部件故障" is about faults."""
    text = _CAMEL.sub(" ", name)
    known = [(end, -start) for start, end in _phrases(text) if normal(text[start:end]) in SENSES]
    if not known:
        return None
    end, start = max(known)
    sense = SENSES[normal(text[-start:end])]
    passive = normal(text[end:]) in vocabulary.PASSIVE or text[:1] in vocabulary.PASSIVE
    turned = Role.FORWARD if sense.role is Role.INVERSE else Role.INVERSE
    return replace(sense, role=turned) if passive else sense


class Reader:
    """`guidelines` may open with a label's name in Chinese, which then names it too."""

    def __init__(self, network: Network, guidelines: Mapping[str, str]) -> None:
        self._network, self._stem = network, Stemmer("english").stemWord
        nodes = network.nodes
        self.senses = {name: sense for name in network.types if (sense := _sense_of(name))}
        self._named_types = {normal(name): name for name in network.types}
        self._named_labels: dict[str, list[str]] = {}
        self._ideas: dict[str, set[str]] = {}
        for label in network.summary.labels:
            names = [label, *label.split("/"), *_LEADING_HAN.findall(guidelines.get(label, ""))[:1]]
            for name in dict.fromkeys(map(normal, names)):
                self._named_labels.setdefault(name, []).append(label)
            senses = filter(None, map(_sense_of, names))
            self._ideas[label] = {idea for sense in senses for idea in sense.ideas}
        for idea, names_ in vocabulary.TYPICAL.items():
            for node in (node for name in names_ for node in nodes.called(name)):
                self._ideas.get(nodes.label_of(node), set()).add(idea)

    def types_of(self, ideas: frozenset[str]) -> dict[str, bool | None]:
        found = ((name, s) for name, s in self.senses.items() if s.ideas & ideas)
        return {name: sense.role is not Role.INVERSE for name, sense in found}

    def labels_of(self, ideas: frozenset[str]) -> list[str]:
        return [name for name, own in self._ideas.items() if own & ideas]

    def shortenings(self, name: str) -> list[int]:
        """The nodes that may stand for it. Initials say too little for a question to take them."""
        initials = "/".join(word[0] for word in name.split())
        forms = (*_clipped(name), *[initials] * ("/" in initials))
        return [node for form in forms for node in self._network.nodes.called(form)]

    def read(self, text: str) -> list[Piece]:
        pieces = self._with_unknown(text, self._longest(text))
        for piece in [piece for piece in pieces if piece.unknown and not piece.sense][:3]:
            pieces = self._guess(text, pieces, piece) if piece in pieces else pieces
        # "fault" may be a node as well as a kind of node. It is the node only when no other is.
        asking = any(piece.small in vocabulary.ASKING for piece in pieces)
        certain = any(piece.nodes and not piece.asks for piece in pieces)
        both = [piece for piece in pieces if piece.nodes and piece.asks]
        several = sum(piece.asks for piece in pieces) > 1
        subject = both[-1 if asking else 0] if both and several and not certain else None
        return [
            replace(p, labels=(), types={})
            if p is subject
            else replace(p, nodes=())
            if p.asks
            else p
            for p in pieces
        ]

    def _meaning(self, text: str, start: int, end: int) -> Piece | None:
        words = text[start:end]
        key = normal(words)
        sense, labels = SENSES.get(key), self._named_labels.get(key, [])
        types: dict[str, bool | None] = {}
        if sense:
            types = self.types_of(sense.ideas)
        if sense and (sense.role is Role.NOUN or not types):
            labels = [*labels, *self.labels_of(sense.ideas)]
        if name := self._named_types.get(key):
            types.setdefault(name, None)
        if not (types or labels) and (key in _SMALL or key in vocabulary.FORBIDDING):
            return Piece(start, end, small=key)
        found = Piece(start, end, self._named(words), tuple(dict.fromkeys(labels)), types, sense)
        return None if found.unknown and not sense else found

    def _named(self, words: str) -> tuple[int, ...]:
        """The nodes with this name and, in English, other forms of it, as "changed out" is."""
        nodes, forms = self._network.nodes, list(_clipped(words))
        first, _gap, rest = words.lower().partition(" ")
        if first.isascii() and first.isalpha() and " " not in rest:
            stem = self._stem(first)
            bent = (base + ending for base in (stem, stem + stem[-1]) for ending in _ENDINGS)
            forms += (f"{form} {rest}" for form in bent if self._stem(form) == stem)
        found = nodes.called(words)
        others = [n for form in forms for n in nodes.called(form)]
        found += [n for n in others if not found or self._alike(n, found[0])]
        return tuple(dict.fromkeys(found))

    def _alike(self, *pair: int) -> bool:
        """ "Crack" may stand for "cracked", both being faults, but not "pumping" for "pump"."""
        one, other = map(self._network.nodes.label_of, pair)
        return one == other or bool(self._ideas.get(one, set()) & self._ideas.get(other, set()))

    def _longest(self, text: str) -> list[Piece]:
        """The pieces that cover the most, in the longest stretches."""
        ending: dict[int, list[Piece]] = {}
        for start, end in _phrases(text):
            if text[start].isalnum() and (piece := self._meaning(text, start, end)):
                ending.setdefault(end, []).append(piece)
        best: list[tuple[float, list[Piece]]] = [(0, [])]
        for end in range(1, len(text) + 1):
            options = [best[-1]]
            for piece in ending.get(end, ()):
                score, before = best[piece.start]
                size = len(normal(text[piece.start : end]))
                options.append((score + size + size**2 / 100, [*before, piece]))
            best.append(max(options, key=lambda option: option[0]))
        return best[-1][1]

    @staticmethod
    def _with_unknown(text: str, pieces: list[Piece]) -> list[Piece]:
        """One character of a word that is otherwise unknown means nothing by itself."""
        covered = {at for piece in pieces for at in range(piece.start, piece.end)}
        loose = {at for at, letter in enumerate(text) if letter.isalnum() and at not in covered}
        single = {piece.start for piece in pieces if piece.end - piece.start == 1}
        for start, end in plain_words(text):
            if not loose.isdisjoint(range(start, end)):
                loose |= single.intersection(range(start, end))
        marked = "".join(
            "x" if at in loose else "-" if at in covered else " " for at in range(len(text))
        )
        unknown = [Piece(*match.span()) for match in regex.finditer(r"x(?:[x ]*x)?", marked)]
        kept = [piece for piece in pieces if piece.start not in loose]
        return sorted(kept + unknown, key=lambda piece: piece.start)

    def _guess(self, text: str, pieces: list[Piece], unknown: Piece) -> list[Piece]:
        """An unknown word, alone or with the names beside it, may be a slip or half a name."""
        at, network = pieces.index(unknown), self._network
        first = at - (at > 0 and bool(pieces[at - 1].nodes))
        last = at + (at + 1 < len(pieces) and bool(pieces[at + 1].nodes))
        alone = not any(piece.nodes and not piece.asks for piece in pieces)
        for low, high in dict.fromkeys([(first, last), (first, at), (at, last), (at, at)]):
            start, end = pieces[low].start, pieces[high].end
            words = text[start:end]
            # Beside another name, a short word is likelier to be just unknown.
            bold = alone or low < high
            found = network.nodes.misspelt(words, network.weight) if bold or len(words) > 5 else []
            found = [node for node in found if _same_numbers(words, network.nodes.keys[node])]
            if not found and bold and len(normal(words)) > 1:
                found = network.nodes.completing(words, network.weight, 1)
            taken = {node for piece in pieces[low : high + 1] for node in piece.nodes}
            if found and found[0] not in taken:
                guess = Piece(start, end, (found[0],), guessed=True)
                return [*pieces[:low], guess, *pieces[high + 1 :]]
        return pieces


def _same_numbers(words: str, key: str) -> bool:
    """ "P-102" is another pump than "P-101", not a slip."""
    return bool(regex.findall(r"\d+", normal(words)) == regex.findall(r"\d+", key))


def leaves(labels: Sequence[str]) -> str:
    names = list(dict.fromkeys(Label(label).leaf for label in labels))
    return ", ".join(names[:4]) + ("…" if len(names) > 4 else "")
