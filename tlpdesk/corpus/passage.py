"""A passage of a project as its user sees it, and the ways to ask for passages."""

import re
from collections import Counter
from typing import Any, Literal

from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.i18n import _

is_row_hash = re.compile(r"row-[0-9a-f]{14}(-\d+)?").fullmatch


def whereabouts(source: str, document: str, page: int, row: int, heading: str) -> str:
    """Where a reader finds a passage in the original, as in "orders.csv › WO-17 › row 12"."""
    steps = (
        "" if document.endswith(source) else source,
        "" if is_row_hash(document) else document,
        _("page {n}").format(n=page) if page else "",
        heading,
        _("row {n}").format(n=row) if row else "",
    )
    return "  ›  ".join(filter(None, steps))


class Passage(Struct, frozen=True):
    """`id` holds within one project; `document`, `start` and `end` name it on any PC.

    The annotation's offsets count from the start of `text`. `state` is the annotation's, except
    that it is DISPUTED where annotators disagree and nobody has ruled.
    """

    id: int
    document: str
    start: int
    end: int
    text: str
    heading: str
    meta: dict[str, Any]
    state: State
    annotation: Annotation
    source: str = ""
    page: int = 0
    row: int = 0

    @property
    def title(self) -> str:
        """Its document's id or, where that is only a hash of the row, its file's name."""
        return self.source if is_row_hash(self.document) else self.document

    @property
    def whereabouts(self) -> str:
        return whereabouts(self.source, self.document, self.page, self.row, self.heading)


class Query(Struct, frozen=True):
    """`text` is looked for in passages and document ids. A `label` includes those below it.
    `column` names the metadata to sort by when `sort` is "meta"."""

    text: str = ""
    state: State | None = None
    label: str | None = None
    source: str | None = None
    noted: bool = False
    sort: Literal["order", "state", "text", "document", "meta"] = "order"
    column: str = ""
    descending: bool = False


class Tally(Struct, frozen=True):
    """How many passages are in each state, how many spans have each label, and how many
    passages are waiting for a decision-maker."""

    states: dict[State, int]
    labels: dict[str, int]
    waiting: int = 0

    @property
    def passages(self) -> int:
        return sum(self.states.values())

    def of(self, state: State) -> int:
        return self.states.get(state, 0)

    def after(self, old: Passage, new: Passage) -> "Tally":
        """The tally once one passage has changed, without counting all again."""
        states, labels = Counter(self.states), Counter(self.labels)
        for passage, sign in ((old, -1), (new, 1)):
            states[passage.state] += sign
            for _start, _end, label in {span.key for span in passage.annotation.spans}:
                labels[label] += sign
        return Tally(+states, +labels, self.waiting)
