"""Merges the names in a failure report, which are the graph's nodes."""

from collections import defaultdict
from collections.abc import Sequence

from Stemmer import Stemmer

from tlpdesk.graph.edits import NodeEdit
from tlpdesk.graph.normal import normal
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.graph_editing import Editing
from tlpdesk.reports.ledger import Ledger

# What a stemmer does not bring together.
_IRREGULAR = {"broken": "break", "broke": "break", "blown": "blow", "worn": "wear", "torn": "tear"}
_IRREGULAR |= {"leakage": "leak", "leaky": "leak", "failure": "fail", "faulty": "fault"}


def word_forms(ledger: Ledger) -> list[list[str]]:
    """Problems or actions that are forms of one word, the commonest first: "leak", "leaking".
    Items are left alone, since a "bearing" is no "bear", nor a "housing" a "house"."""
    stem, groups = Stemmer("english").stemWord, defaultdict(list)
    pairs = ledger.findings[ledger.findings["rank"] != "items"]
    for rank, name in pairs.groupby(["rank", "detail"], observed=True).size().nlargest(5000).index:
        words = name.lower().split()
        groups[rank, normal(" ".join(stem(_IRREGULAR.get(w, w)) for w in words))].append(name)
    return [names for names in groups.values() if len(names) > 1]


class Merging(Editing):
    def merge_names(self, groups: Sequence[Sequence[tuple[str, str]]]) -> Change:
        """Each group has names with their keys, and takes its first name."""
        edits = []
        for (name, key), *others in groups:
            edits += [NodeEdit("join", own, key) for own in (key, *(k for _name, k in others))]
            edits.append(NodeEdit("name", key, name))
        merged = "; ".join(" = ".join(name for name, _key in group) for group in groups[:3])
        return self._edit(_("Merge {names}").format(names=merged + "…" * (len(groups) > 3)), edits)
