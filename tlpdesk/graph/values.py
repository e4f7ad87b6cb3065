"""What the knowledge graph is asked, and what it answers."""

from typing import Literal

from msgspec import Struct

from tlpdesk.corpus.annotation import Span
from tlpdesk.i18n import _

Status = Literal["any", "confirmed", "unconfirmed", "rejected"]
FactKey = tuple[str, str, str, bool]
# Words of a head's name, a relation type, and words of a tail's name. An empty one fits any.
Pattern = tuple[str, str, str]
ANY: Pattern = ("", "", "")


class Node(Struct, frozen=True):
    """`key` names it on any PC. `facts` counts those that pass the filter."""

    key: str
    name: str
    label: str
    mentions: int
    facts: int


class Spelling(Struct, frozen=True):
    """One way in which a node is written and labelled. `key` is its node before any merging."""

    text: str
    label: str
    count: int
    key: str


class Evidence(Struct, frozen=True):
    """Where a fact is stated. `passage` is None for an imported triple or a term.

    The spans count from the start of `text`, which lies at `start` in its document.
    """

    source: str
    text: str
    confirmed: bool = True
    confidence: float | None = None
    passage: int | None = None
    document: str = ""
    start: int = 0
    head: Span | None = None
    tail: Span | None = None
    heading: str = ""
    lead_in: str = ""


class Fact(Struct, frozen=True):
    """An edge. `count` is how many passages state it, and `confidence` the model's highest.

    `verdicts` names the stored decisions that apply to it. With `within`, the count and the
    evidence are only of the passages about a node from each of its groups.
    """

    head: Node
    relation: str
    tail: Node
    negated: bool
    count: int
    status: Status
    confidence: float | None = None
    verdicts: tuple[str, ...] = ()
    within: tuple[tuple[Node, ...], ...] = ()
    example: Evidence | None = None

    @property
    def key(self) -> FactKey:
        return self.head.key, self.relation, self.tail.key, self.negated

    @property
    def verb(self) -> str:
        return _("NOT {relation}").format(relation=self.relation) if self.negated else self.relation

    def __str__(self) -> str:
        return f"{self.head.name} → {self.verb} → {self.tail.name}"


class Filter(Struct, frozen=True):
    """A fact passes `labels` if either end has one of them, or one below it. `confidence` holds
    back only what is unconfirmed. `meta` pairs a column with the value that it must have."""

    status: Status = "any"
    confidence: float = 0.0
    labels: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    meta: tuple[tuple[str, str], ...] = ()


EVERYTHING = Filter()


class Answer(Struct, frozen=True):
    """`facts` are the first of `total`. `reading` pairs the question's words with what they were
    taken for. Unless it is `answered`, `message` says why not, and any facts are only what else is
    known of the `subjects`. `near` holds other names that may have been meant. `links` are the
    places in `facts` of those that only lead from a subject to the others."""

    facts: tuple[Fact, ...] = ()
    total: int = 0
    subjects: tuple[Node, ...] = ()
    reading: tuple[tuple[str, str], ...] = ()
    answered: bool = True
    message: str = ""
    near: tuple[Node, ...] = ()
    links: tuple[int, ...] = ()


class Summary(Struct, frozen=True):
    """The size of the graph under a filter, and what there is to filter by."""

    nodes: int
    facts: int
    unconfirmed: int
    labels: tuple[str, ...]
    relations: tuple[str, ...]
