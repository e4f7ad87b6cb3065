"""What an annotator's actions do to an annotation."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Span, SpanKey, State, negated_by_ends


def worked_on(annotation: Annotation) -> Annotation:
    """A correction leaves a finished passage finished."""
    return annotation if annotation.state is State.DONE else replace(annotation, state=State.DRAFT)


def add_spans(annotation: Annotation, spans: Iterable[Span]) -> Annotation:
    known = {span.key for span in annotation.spans}
    new = tuple(span for span in spans if span.key not in known)
    return worked_on(replace(annotation, spans=annotation.spans + new))


def change_span(annotation: Annotation, index: int, span: Span | None) -> Annotation:
    """Relabel or resize one span, which keeps its relations, or delete it with None."""
    twin = span is not None and any(
        other.key == span.key for at, other in enumerate(annotation.spans) if at != index
    )
    return worked_on(annotation.map_spans(lambda at, old: span if at == index else old, fuse=twin))


def accept(annotation: Annotation, suggestions: Iterable[Span]) -> Annotation:
    return add_spans(
        annotation, (Span(*span.key, negated=span.negated, suggested=True) for span in suggestions)
    )


def negate(annotation: Annotation, key: SpanKey, negated: bool) -> Annotation:
    """The span's relations follow it, unless their other end is negated."""
    spans = tuple(replace(s, negated=negated) if s.key == key else s for s in annotation.spans)
    relations = tuple(
        replace(r, negated=negated_by_ends(spans[r.head], spans[r.tail]))
        if key in (spans[r.head].key, spans[r.tail].key)
        else r
        for r in annotation.relations
    )
    return worked_on(replace(annotation, spans=spans, relations=relations))


def reject(annotation: Annotation, suggestion: Span) -> Annotation:
    return replace(annotation, rejected=(*annotation.rejected, Span(*suggestion.key)))


def finish(
    annotation: Annotation, suggestions: Iterable[Span], shown: Iterable[Span] = ()
) -> Annotation:
    """What was `shown` and is not there in the end, since the annotator marked something else in
    its place, counts as rejected."""
    done = accept(annotation, suggestions)
    settled = {span.key for span in (*done.spans, *done.rejected)}
    passed_over = (Span(*span.key) for span in shown if span.key not in settled)
    return replace(done, state=State.DONE, rejected=(*done.rejected, *passed_over))


def open_suggestions(annotation: Annotation, proposed: Sequence[Span]) -> list[Span]:
    """The proposals still worth showing: none on a finished passage, none that was rejected, and
    none where the annotator has marked something of their own."""
    if annotation.state is State.DONE or not proposed:
        return []
    rejected = {span.key for span in annotation.rejected}
    taken = {(span.start, span.end) for span in annotation.spans}
    own = sorted((span.start, span.end) for span in annotation.spans if not span.suggested)
    starts = [start for start, _ in own]
    reach = [0, *accumulate((end for _, end in own), max)]
    return [
        span
        for span in proposed
        if span.key not in rejected
        and (span.start, span.end) not in taken
        and reach[bisect_left(starts, span.end)] <= span.start
    ]
