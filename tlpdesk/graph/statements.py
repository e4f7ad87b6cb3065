"""Every place where a relation is stated, in arrays that hold millions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tlpdesk.corpus.annotation import Annotation, negated_by_ends
from tlpdesk.formats.triples import Triple
from tlpdesk.graph.nodes import Nodes

Rows = NDArray[np.void]

# `source` is a passage's id or, below zero, the complement of an index into the outside triples.
# `head` and `tail` are forms, and `places` their offsets in the passage.
STATEMENT = np.dtype(
    [
        *(("source", "i4"), ("head", "i4"), ("relation", "i4"), ("tail", "i4"), ("count", "i4")),
        *(("confidence", "f4"), ("negated", "?"), ("confirmed", "?"), ("places", "i4", 4)),
    ],
    align=True,
)
_MENTION = np.dtype([("source", "i4"), ("form", "i4")])
# A model's span with none is a slip, and names nothing.
_LETTER = re.compile(r"[^\W_]")


class Statements:
    """Several sets may share one `Nodes`, and one numbering of the relation types."""

    def __init__(self, nodes: Nodes, relations: dict[str, int]) -> None:
        self._nodes, self._relations = nodes, relations
        self._rows: list[Rows] = [np.empty(0, STATEMENT)]
        self._mentions: list[Rows] = [np.empty(0, _MENTION)]

    @property
    def rows(self) -> Rows:
        return _whole(self._rows)

    @property
    def mentions(self) -> Rows:
        return _whole(self._mentions)

    def forget(self, sources: Sequence[int]) -> None:
        self._rows, self._mentions = (
            [own[~np.isin(own["source"], sources)]] for own in (self.rows, self.mentions)
        )

    def add_passages(
        self, passages: Iterable[tuple[int, int, str, Annotation, bool]], names: Mapping[str, str]
    ) -> None:
        """Each is an id, the offset that its spans count from, its text, its annotation, and
        whether people made that. `names` gives each label's name, and lacks the deleted ones."""
        form, types = self._nodes.form, self._relations
        rows: list[tuple[Any, ...]] = []
        mentions: list[tuple[int, int]] = []
        for id_, start, text, annotation, confirmed in passages:
            spans = annotation.spans
            forms = [
                form(words, names[s.label])
                if s.label in names and (confirmed or _LETTER.search(words))
                else -1
                for s in spans
                for words in [text[s.start - start : s.end - start]]
            ]
            mentions += [(id_, found) for found in forms if found >= 0]
            for r in annotation.relations:
                if r.label not in names or forms[r.head] < 0 or forms[r.tail] < 0:
                    continue
                head, tail = spans[r.head], spans[r.tail]
                # A fact is no surer than its weakest part.
                known = [
                    c for c in (r.confidence, head.confidence, tail.confidence) if c is not None
                ]
                rows.append(
                    (
                        id_,
                        forms[r.head],
                        types.setdefault(names[r.label], len(types)),
                        forms[r.tail],
                        1,
                        min(known) if known and not confirmed else nan,
                        r.negated or negated_by_ends(head, tail),
                        confirmed,
                        (
                            head.start - start,
                            head.end - start,
                            tail.start - start,
                            tail.end - start,
                        ),
                    )
                )
        self._rows.append(np.array(rows, STATEMENT))
        self._mentions.append(np.array(mentions, _MENTION))

    def add_triples(self, triples: Sequence[Triple]) -> None:
        form, types = self._nodes.form, self._relations
        rows = np.zeros(len(triples), STATEMENT)
        rows["source"] = ~np.arange(len(triples))
        rows["head"] = [form(triple.head, triple.head_label) for triple in triples]
        rows["relation"] = [types.setdefault(triple.relation, len(types)) for triple in triples]
        rows["tail"] = [form(triple.tail, triple.tail_label) for triple in triples]
        for name in ("count", "confidence", "negated", "confirmed"):
            rows[name] = np.array([getattr(triple, name) for triple in triples], STATEMENT[name])
        self._rows.append(rows)
        for end in ("head", "tail"):
            self._mentions.append(mentions := np.empty(len(rows), _MENTION))
            mentions["source"], mentions["form"] = rows["source"], rows[end]


def _whole(parts: list[Rows]) -> Rows:
    if len(parts) > 1:
        parts[:] = [np.concatenate(parts)]
    return parts[0]
