"""A document as one layer sees it: what readers give and writers take."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, Range, Relation, Span, State
from tlpdesk.errors import UserError
from tlpdesk.i18n import _

T = TypeVar("T")


class Part(Struct, frozen=True, gc=False):
    """A passage's place in its document. The annotation's offsets count from `start`."""

    start: int
    end: int
    annotation: Annotation = EMPTY
    heading: str = ""
    # Where in its file it starts, counted from 1, if the file has pages or rows.
    page: int = 0
    row: int = 0


class Record(Struct, frozen=True, gc=False):
    """With neither `annotator` nor `model` the annotations are gold. `line` is for messages, and
    `source` names its file within a folder."""

    id: str | int
    text: str
    parts: tuple[Part, ...]
    meta: dict[str, Any] = {}
    annotator: str | None = None
    model: str | None = None
    line: int = 0
    source: str = ""

    def text_of(self, part: Part) -> str:
        return self.text[part.start : part.end]


def combine(parts: Sequence[Part]) -> Annotation:
    """One annotation, in document offsets, for all the parts. It is done only if each part is."""
    if len(parts) == 1:
        return parts[0].annotation.shifted(parts[0].start)
    pieces = [part.annotation.shifted(part.start) for part in parts]
    spans: list[Span] = []
    relations: list[Relation] = []
    for piece in pieces:
        base = len(spans)
        relations += (replace(r, head=r.head + base, tail=r.tail + base) for r in piece.relations)
        spans += piece.spans
    states = {piece.state for piece in pieces} or {State.TODO}
    return Annotation(
        states.pop() if len(states) == 1 else State.DRAFT,
        tuple(spans),
        tuple(relations),
        tuple(word for piece in pieces for word in piece.words or ()) or None,
        tuple(dict.fromkeys(category for piece in pieces for category in piece.categories)),
        "\n".join(dict.fromkeys(piece.note for piece in pieces if piece.note)),
        tuple(span for piece in pieces for span in piece.rejected),
        "\n".join(dict.fromkeys(piece.question for piece in pieces if piece.question)),
        any(piece.picked for piece in pieces),
        unlinked=tuple(pair for piece in pieces for pair in piece.unlinked),
    )


def distribute(whole: Annotation, ranges: Sequence[Range]) -> list[Annotation]:
    """Share an annotation in document offsets among passages, in their own offsets.

    Each gets the state, note and categories. A span or relation that no one passage holds is
    refused. A word that a boundary cuts becomes two, and such a rejection is forgotten.
    """
    starts = [start for start, _end in ranges]

    def home(start: int, end: int) -> int | None:
        index = bisect_right(starts, start) - 1
        return index if index >= 0 and end <= ranges[index][1] else None

    def grouped(items: Iterable[tuple[int | None, T]]) -> list[tuple[T, ...]]:
        groups: list[list[T]] = [[] for _range in ranges]
        for index, item in items:
            if index is not None:
                groups[index].append(item)
        return [tuple(group) for group in groups]

    homes = [home(span.start, span.end) for span in whole.spans]
    if None in homes:
        span = whole.spans[homes.index(None)]
        raise UserError(
            _("A passage boundary would cut the {label} span from {start} to {end}.").format(
                label=span.label, start=span.start, end=span.end
            )
        )
    for relation in whole.relations:
        if homes[relation.head] != homes[relation.tail]:
            raise UserError(
                _("A passage boundary would cut a {label} relation.").format(label=relation.label)
            )
    members = grouped((index, number) for number, index in enumerate(homes))
    place = {number: at for group in members for at, number in enumerate(group)}
    relations = grouped(
        (homes[r.head], replace(r, head=place[r.head], tail=place[r.tail])) for r in whole.relations
    )
    rejected = grouped((home(span.start, span.end), span) for span in whole.rejected)
    unlinked = grouped((home(one[0], other[1]), (one, other)) for one, other in whole.unlinked)
    words = grouped(
        (index, (max(start, ranges[index][0]), min(end, ranges[index][1])))
        for start, end in whole.words or ()
        for index in range(max(0, bisect_right(starts, start) - 1), bisect_right(starts, end - 1))
        if max(start, ranges[index][0]) < min(end, ranges[index][1])
    )
    return [
        replace(
            whole,
            spans=tuple(whole.spans[number] for number in members[index]),
            relations=relations[index],
            words=words[index] or None,
            rejected=rejected[index],
            unlinked=unlinked[index],
        ).shifted(-start)
        for index, start in enumerate(starts)
    ]


def refit(parts: Sequence[Part], ranges: Sequence[Range]) -> list[Annotation]:
    """The parts' annotations on the same text cut at other places. A range is done only if each
    part that it touches is."""
    if list(ranges) == [(part.start, part.end) for part in parts]:
        return [part.annotation for part in parts]
    starts, ends = [part.start for part in parts], [part.end for part in parts]
    fitted = []
    for (start, end), share in zip(ranges, distribute(combine(parts), ranges), strict=True):
        touched = parts[bisect_right(ends, start) : bisect_left(starts, end)]
        own = combine(touched)
        # Words are corrected for a whole passage or not at all.
        words = share.words if all(part.annotation.words for part in touched) else None
        names = "spans", "relations", "rejected", "unlinked"
        located = {name: getattr(share, name) for name in names}
        fitted.append(replace(own, words=words, **located))
    return fitted
