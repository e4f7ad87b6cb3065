"""A project's passages and spans as pandas frames."""

from collections.abc import Iterable

import pandas as pd

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.passage import Passage

_PASSAGE_COLUMNS = [
    "passage",
    "document",
    "start",
    "end",
    "text",
    "heading",
    "page",
    "row",
    "state",
    "spans",
    "note",
]
_SPAN_COLUMNS = ["passage", "document", "start", "end", "text", "label", "negated", "suggested"]


def passage_frame(passages: Iterable[Passage]) -> pd.DataFrame:
    rows, metas = [], []
    for p in passages:
        place = (p.id, p.document, p.start, p.end, p.text, p.heading, p.page, p.row)
        rows.append((*place, p.state.value, len(p.annotation.spans), p.annotation.note))
        metas.append(p.meta)
    meta = pd.DataFrame(metas).rename(columns={name: f"meta.{name}" for name in _PASSAGE_COLUMNS})
    return pd.DataFrame(rows, columns=_PASSAGE_COLUMNS).join(meta)


def span_frame(passages: Iterable[Passage]) -> pd.DataFrame:
    rows = [
        (
            *(p.id, p.document, p.start + span.start, p.start + span.end),
            *(p.text[span.start : span.end], span.label, span.negated, span.suggested),
        )
        for p in passages
        if p.state is State.DONE
        for span in p.annotation.spans
    ]
    return pd.DataFrame(rows, columns=_SPAN_COLUMNS)
