"""Spans, relations and the annotation that holds them.

Offsets are half-open, in code points, into the text of the passage that the annotation is on.
"""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.errors import UserError
from tlpdesk.i18n import _

Range = tuple[int, int]
SpanKey = tuple[int, int, str]


def covered(ranges: Iterable[Range]) -> list[Range]:
    """The stretches that overlapping ranges cover together."""
    regions: list[Range] = []
    for start, end in sorted(ranges):
        if regions and start < regions[-1][1]:
            regions[-1] = regions[-1][0], max(end, regions[-1][1])
        else:
            regions.append((start, end))
    return regions


class State(StrEnum):
    """How far the work on a passage has come. Words and notes alone leave it TODO."""

    TODO = "todo"
    DRAFT = "draft"
    SKIPPED = "skipped"
    DONE = "done"
    # Never an annotation's own state: only that of a passage whose finished layers differ.
    DISPUTED = "disputed"


class Span(Struct, frozen=True, omit_defaults=True, gc=False):
    """`suggested` records that a person accepted it from a suggestion."""

    start: int
    end: int
    label: str
    confidence: float | None = None
    negated: bool = False
    suggested: bool = False
    note: str = ""

    @property
    def key(self) -> SpanKey:
        return self.start, self.end, self.label

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def negated_by_ends(head: Span, tail: Span) -> bool:
    """Whether any relation between these spans is negated, whatever its own mark. A span is what
    its own parts say, whatever is denied of it: "no electrical power"."""
    return (head.negated or tail.negated) and not head.overlaps(tail)


class Relation(Struct, frozen=True, omit_defaults=True, gc=False):
    """`head` and `tail` index the spans of the same annotation."""

    head: int
    tail: int
    label: str
    confidence: float | None = None
    negated: bool = False


class Annotation(Struct, frozen=True, omit_defaults=True, gc=False):
    """One layer's work on one passage, or one model's prediction for it.

    `words` is None until someone corrects them. `rejected` holds the suggestions that were turned
    down, so that they do not come back. `question` is an annotator's, for the decision-maker.
    `picked` says that the passage was labelled because it was the most useful, not in its turn.
    A prediction may have `confidences`, one for each of its categories. `unlinked` holds the pairs
    of stretches between which a relation was turned down.
    """

    state: State = State.TODO
    spans: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()
    words: tuple[Range, ...] | None = None
    categories: tuple[str, ...] = ()
    note: str = ""
    rejected: tuple[Span, ...] = ()
    question: str = ""
    picked: bool = False
    confidences: tuple[float, ...] = ()
    unlinked: tuple[tuple[Range, Range], ...] = ()

    def sureness(self) -> dict[str, float]:
        return dict(zip(self.categories, self.confidences, strict=False))

    def shifted(self, by: int) -> Self:
        if not by:
            return self

        def move(spans: Iterable[Span]) -> tuple[Span, ...]:
            return tuple(replace(s, start=s.start + by, end=s.end + by) for s in spans)

        words = self.words and tuple((start + by, end + by) for start, end in self.words)
        unlinked = tuple(((a + by, b + by), (c + by, d + by)) for (a, b), (c, d) in self.unlinked)
        moved = replace(self, spans=move(self.spans), rejected=move(self.rejected))
        return replace(moved, words=words, unlinked=unlinked)

    def map_spans(self, change: Callable[[int, Span], Span | None], *, fuse: bool = False) -> Self:
        """Change each span, given with its index. None deletes it, and its relations with it.

        With `fuse`, spans that come out equal become one, which keeps the relations of all.
        """
        spans: list[Span] = []
        moved: dict[int, int] = {}
        places: dict[SpanKey, int] = {}
        for index, span in enumerate(self.spans):
            if (changed := change(index, span)) is None:
                continue
            moved[index] = places.setdefault(changed.key, len(spans)) if fuse else len(spans)
            if moved[index] == len(spans):
                spans.append(changed)
        relations = [
            replace(r, head=moved[r.head], tail=moved[r.tail])
            for r in self.relations
            if r.head in moved and r.tail in moved
        ]
        if fuse:
            relations = [r for r in dict.fromkeys(relations) if r.head != r.tail]
        return replace(self, spans=tuple(spans), relations=tuple(relations))

    def claims(self) -> frozenset[object]:
        """What two annotations must share to agree. Order, notes and confidences do not count."""
        spans = self.spans
        return frozenset(
            [(s.key, s.negated) for s in spans]
            + [(spans[r.head].key, spans[r.tail].key, r.label, r.negated) for r in self.relations]
            + list(self.categories)
        )

    def check(self, length: int) -> None:
        """Refuse offsets that do not fit a text of `length` code points, and loose ends."""
        if self.state is State.DISPUTED:
            raise UserError(_("An annotation's state is todo, draft, skipped or done."))
        for span in (*self.spans, *self.rejected):
            if not 0 <= span.start < span.end <= length:
                raise UserError(
                    _(
                        "The span from {start} to {end} is empty or lies outside the text, which "
                        "has {length} characters. Offsets count code points, and the end is "
                        "exclusive."
                    ).format(start=span.start, end=span.end, length=length)
                )
        labels = [s.label for s in self.spans] + [r.label for r in self.relations]
        if not all(map(str.strip, (*labels, *self.categories))):
            raise UserError(_("A span or a relation has an empty label. Give it a name."))
        if len(self.confidences) not in (0, len(self.categories)):
            raise UserError(_("Give one confidence for each category, or none."))
        count = len(self.spans)
        for relation in self.relations:
            if not (0 <= relation.head < count and 0 <= relation.tail < count):
                raise UserError(
                    _(
                        "A relation links spans {head} and {tail}, but there are {count}. "
                        "Spans are numbered from 0."
                    ).format(head=relation.head, tail=relation.tail, count=count)
                )
        reached = 0
        for start, end in self.words or ():
            if not reached <= start < end <= length:
                raise UserError(
                    _(
                        "The word from {start} to {end} is empty, overlaps the word before it or "
                        "lies outside the text. List the words in order."
                    ).format(start=start, end=end)
                )
            reached = end


EMPTY = Annotation()


class Example(Struct, frozen=True):
    """A text with its annotation: what models learn from and are scored on."""

    text: str
    annotation: Annotation
