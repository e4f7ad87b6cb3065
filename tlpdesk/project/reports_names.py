"""Merges the names in a failure report, which are the graph's nodes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from tlpdesk.graph.edits import NodeEdit
from tlpdesk.graph.normal import normal
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.graph_editing import Editing
from tlpdesk.reports.ledger import Ledger

# What a model's span often takes in by mistake.
_STRAY = re.compile(r"[\s~/&*-]+$|\s+(?:for|will|has|is|are|on|in|at|to|of|and)$", re.IGNORECASE)
_WORD = re.compile(r"[a-z]{3,}")
_COMPARED = 3000


def _commonest(names: "pd.Series[str]") -> dict[str, int]:
    counts = names.value_counts().head(_COMPARED)
    return {str(name): count for name, count in counts.items() if name and count}


def _alike(names: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[normal(key(name))].append(name)
    return [own for own in groups.values() if len(own) > 1]


def proposals(ledger: Ledger) -> tuple[list[list[str]], list[list[str]]]:
    """Groups of names that are surely one, and of those that may be. Each has its best first.

    The sure ones are items with a stray word at the end. The others are items with a word cut
    short: "boom cyl" is "boom cylinder", but "swing pin" is no "swing pinion".
    """
    found = ledger.findings
    items = _commonest(found["item"][found["rank"] == "items"])
    # A dash after a short code or a number is its sign, as in "B-".
    plain = {name: _STRAY.sub("", name) if _WORD.search(name.lower()) else name for name in items}
    trimmed = _alike(sorted(items, key=lambda name: plain[name] != name), plain.__getitem__)
    words = Counter(word for name in items for word in _WORD.findall(name.lower()))
    longer: dict[str, str] = {}
    for word, _count in words.most_common():
        for size in range(3, len(word) - 2):
            longer.setdefault(word[:size], word)
    full = {
        name: _WORD.sub(lambda word: longer.get(word[0], word[0]), name.lower())
        for name in items
        if plain[name] == name and " " in name
    }
    shortened = _alike(full, full.__getitem__)
    return trimmed, [sorted(own, key=len, reverse=True) for own in shortened]


class Merging(Editing):
    def merge_names(self, groups: Sequence[Sequence[tuple[str, str]]]) -> Change:
        """Each group has names with their keys, and takes its first name."""
        # A first name leaves any earlier merge, unless another of these groups takes it in.
        edits = [NodeEdit("join", group[0][1], group[0][1]) for group in groups]
        for (name, key), *others in groups:
            edits += [NodeEdit("join", own, key) for _other, own in others]
            edits.append(NodeEdit("name", key, name))
        merged = "; ".join(" = ".join(name for name, _key in group) for group in groups[:3])
        return self._edit(_("Merge {names}").format(names=merged + "…" * (len(groups) > 3)), edits)
