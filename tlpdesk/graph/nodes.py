"""Merges mentions into nodes, and finds nodes by name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from tlpdesk.corpus.lexicon import Term
from tlpdesk.graph.edits import TAG, NodeEdit
from tlpdesk.graph.normal import normal
from tlpdesk.graph.values import Spelling

Ids = NDArray[np.integer]
Mask = NDArray[np.bool_]

_MISSPELT = 20
# The most names to compare with a text that is like none.
_COMPARED = 5000
_TEXT = np.dtypes.StringDType()


def _slips(wanted: str) -> int:
    """How many typing mistakes to forgive. A Chinese character says as much as several letters."""
    size = len(wanted) if wanted.isascii() else len(wanted) + 1
    return 0 if size < 4 else 1 if size < 8 else 2


def _signatures(texts: Sequence[str]) -> NDArray[np.uint64]:
    """A bit for each character that a text has, by which most names are ruled out at a glance."""
    joined = "".join([text + " " for text in texts]).encode("utf-32-le", "replace")
    codes = np.frombuffer(joined, np.uint32)
    bits = np.uint64(1) << np.where(codes < 128, codes % 37, 37 + codes % 27).astype(np.uint64)
    sizes = np.array([len(text) + 1 for text in texts], np.int64)
    return np.bitwise_or.reduceat(bits, np.cumsum(sizes) - sizes)


def _root(key: str, links: Mapping[str, str]) -> str:
    trail = []
    while key not in trail:
        trail.append(key)
        key = links.get(key, key)
    return min(trail[trail.index(key) :])


class Nodes:
    """A form is a text with its label, exactly as met. Each has a key, normally its normal form,
    and a node is the key that others lead to. Forms and keys are numbered as they come, so that an
    edit only changes the array that maps forms to nodes."""

    def __init__(self) -> None:
        self._forms: dict[tuple[str, str], int] = {}
        self._spelt: list[tuple[str, str]] = []
        self._form_keys: list[int] = []
        self._form_labels: list[int] = []
        self._capitals: list[bool] = []
        self._ids: dict[str, int] = {}
        self._labels: dict[str, int] = {"": 0}
        self._searched = np.array([], _TEXT)
        self._letters = np.array([], np.uint64)
        self._tagged: dict[str, list[int]] = defaultdict(list)
        self._aliases: dict[str, str] = {}
        self._term_names: dict[str, str] = {}
        self.keys: list[str] = []

    def form(self, text: str, label: str) -> int:
        found = self._forms.get((text, label))
        if found is None:
            spelt = text, label
            self._forms[spelt] = found = len(self._spelt)
            self._spelt.append(spelt)
            self._capitals.append(len(text) > 3 and text.isupper() and text.isascii())
            self._form_keys.append(self._id(normal(text)))
            self._form_labels.append(self._labels.setdefault(label, len(self._labels)))
        return found

    def _id(self, key: str) -> int:
        found = self._ids.get(key)
        if found is None:
            self._ids[key] = found = len(self.keys)
            self.keys.append(key)
            plain, tagged, _tag = key.partition(TAG)
            if tagged:
                self._tagged[plain].append(found)
        return found

    def know(self, terms: Iterable[Term]) -> None:
        """An alias that two terms claim merges with neither."""
        claims: dict[str, set[str]] = defaultdict(set)
        self._term_names = {}
        for term in (term for term in terms if term.aliases):
            self._term_names[key := normal(term.text)] = term.text
            for alias in term.aliases:
                claims[normal(alias)].add(key)
        self._aliases = {alias: min(keys) for alias, keys in claims.items() if len(keys) == 1}

    def settle(self, edits: Sequence[NodeEdit], mentioned: Ids) -> None:
        """Work out the nodes, given the form of every mention."""
        links = self._aliases | {e.subject: e.value for e in edits if e.kind == "join"}
        renamed = {e.subject: e.value for e in edits if e.kind == "name"}
        links |= {normal(name) + TAG + key: key for key, name in renamed.items()}
        roots = {self._id(key): self._id(_root(key, links)) for key in links}
        self._first = np.array(self._form_keys, np.int32)
        for edit in (edit for edit in edits if edit.kind == "apart"):
            if (form := self._forms.get((edit.subject, edit.label))) is not None:
                self._first[form] = self._id(edit.value)
        size = len(self.keys)
        self._roots = np.arange(size, dtype=np.int32)
        self._roots[list(roots)] = list(roots.values())
        self.of_form = self._roots[self._first]
        self._uses = np.bincount(mentioned, minlength=len(self._spelt))
        self.mentions = np.bincount(self.of_form, self._uses, size).astype(np.int64)
        self._names = self._term_names | renamed
        self.label_names = list(self._labels)
        labels = np.array(self._form_labels, np.int64)
        pairs, pair_of = np.unique(self.of_form * np.int64(len(self._labels)) + labels, False, True)
        votes = np.bincount(pair_of, self._uses * (labels > 0), len(pairs))
        owners, choices = np.divmod(pairs, len(self._labels))
        self.label = self._commonest(owners, choices, votes)
        # Work orders are often typed in capitals, which names a node only if little else does.
        liked = self._uses * np.where(self._capitals, 0.05, 1)
        self._best = self._commonest(self.of_form, np.arange(len(labels)), liked)
        if fresh := [key.partition(TAG)[0] for key in self.keys[len(self._searched) :]]:
            self._searched = np.append(self._searched, np.array(fresh, _TEXT))
            self._letters = np.append(self._letters, _signatures(fresh))

    def _commonest(self, owners: Ids, choices: Ids, votes: NDArray[np.number]) -> Ids:
        """For each node, its choice with the most votes, or else its first."""
        order = np.lexsort((-votes, owners))
        firsts = order[np.diff(owners[order], prepend=-1) != 0]
        best = np.zeros(len(self.keys), np.int32)
        best[owners[firsts]] = choices[firsts]
        return best

    def name(self, node: int) -> str:
        return " ".join(
            (self._names.get(self.keys[node]) or self._spelt[self._best[node]][0]).split()
        )

    def label_of(self, node: int) -> str:
        return str(self.label_names[self.label[node]])

    def spelt(self, form: int) -> tuple[str, str]:
        return self._spelt[form]

    def spellings(self, node: int) -> list[Spelling]:
        forms = np.flatnonzero((self.of_form == node) & (self._uses > 0)).tolist()
        found = (
            Spelling(*self._spelt[form], int(self._uses[form]), self.keys[self._first[form]])
            for form in forms
        )
        return sorted(found, key=lambda spelling: -spelling.count)

    def by_key(self, key: str) -> int | None:
        """The node that has this key, or has taken it in."""
        found = self._ids.get(key)
        node = None if found is None else int(self._roots[found])
        return node if node is not None and self.mentions[node] else None

    def called(self, text: str) -> list[int]:
        """The nodes with this name, of which there are several only after a split."""
        key = normal(text)
        keys = (key, *(self.keys[id_] for id_ in self._tagged.get(key, ())))
        return list(dict.fromkeys(node for k in keys if (node := self.by_key(k)) is not None))

    def holding(self, text: str) -> Mask:
        """Which nodes have a name that holds every word of the text."""
        found = np.zeros(len(self.keys), bool)
        found[self._roots[self._holding(text)]] = True
        return found

    def _holding(self, text: str) -> Ids:
        words = list(map(normal, text.split()))
        letters = _signatures(["".join(words)])[0]
        found = np.flatnonzero(self._letters & letters == letters)
        for word in words:
            found = found[np.strings.find(self._searched[found], word) >= 0]
        return found

    def misspelt(self, text: str, weights: Ids) -> list[int]:
        """The nodes whose names are a slip or two away, the nearest and weightiest first."""
        wanted = normal(text)
        if not (slips := _slips(wanted)):
            return []
        letters = _signatures([wanted])[0]
        lacking, extra = letters & ~self._letters, self._letters & ~letters
        keys = np.flatnonzero(np.maximum(*map(np.bitwise_count, (lacking, extra))) <= slips)
        names = self._searched[keys].tolist()
        distances = process.cdist([wanted], names, scorer=OSA.distance, score_cutoff=slips)[0]
        near = distances <= slips
        return self._ranked(keys[near], distances[near], weights, _MISSPELT)

    def resembling(self, text: str, weights: Ids) -> list[int]:
        """For a Chinese word that is shortened, or typed as another that sounds the same."""
        wanted = normal(text)
        if wanted.isascii():
            return []
        lacking = np.bitwise_count(_signatures([wanted])[0] & ~self._letters)
        keys = np.flatnonzero(lacking <= len(wanted) // 2)
        if len(keys) > _COMPARED:
            keys = keys[np.argpartition(-weights[self._roots[keys]], _COMPARED)[:_COMPARED]]
        names = self._searched[keys].tolist()
        scores = process.cdist([wanted], names, scorer=fuzz.ratio, score_cutoff=50)[0]
        return self._ranked(keys[scores > 0], 100 - scores[scores > 0], weights, _MISSPELT)

    def completing(self, text: str, weights: Ids, limit: int) -> list[int]:
        """The very name, then those that start with the text, then those that hold it."""
        keys = self._holding(text)
        later = ~np.strings.startswith(self._searched[keys], normal(text))
        found = [*self.called(text), *self._ranked(keys, later.astype(np.int64), weights, limit)]
        return list(dict.fromkeys(found))[:limit]

    def _ranked(self, keys: Ids, tiers: Ids, weights: Ids, limit: int) -> list[int]:
        nodes = self._roots[keys]
        alive = self.mentions[nodes] > 0
        nodes, ranks = nodes[alive], (tiers.astype(np.int64) << 40)[alive] - weights[nodes[alive]]
        # Several keys may lead to one node, so more are taken than are wanted.
        best = np.arange(len(nodes))
        if len(nodes) > 4 * limit:
            best = np.sort(np.argpartition(ranks, 4 * limit)[: 4 * limit])
        ordered = nodes[best[np.argsort(ranks[best], kind="stable")]]
        return list(dict.fromkeys(ordered.tolist()))[:limit]
