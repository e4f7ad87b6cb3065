"""Spans whose very form is unusual in their corpus, which a chain of tags cannot judge."""

from collections.abc import Iterator, Sequence

from tlpdesk.corpus.annotation import Example
from tlpdesk.corpus.tags import flatten
from tlpdesk.suggest.audit_chain import touched_units
from tlpdesk.suggest.audit_fix import Fix
from tlpdesk.taggers.units import Units

_AT_ONCE = 2000


def ragged(examples: Sequence[Example]) -> Iterator[tuple[int, Fix]]:
    """Spans with an edge inside a word or a number, or on white space, by example."""
    for begin in range(0, len(examples), _AT_ONCE):
        group = examples[begin : begin + _AT_ONCE]
        spans = [[span.key for span in example.annotation.spans] for example in group]
        units = Units([example.text for example in group])
        starts, ends, origins = units.starts.tolist(), units.ends.tolist(), units.origins.tolist()
        listed = ((at, key) for at, own in enumerate(spans) for key in own)
        edges = (column.tolist() for column in touched_units(units, spans))
        for (at, key), first, last in zip(listed, *edges, strict=True):
            if first > last:
                yield begin + at, Fix((key,), None)
            elif (whole := (starts[first] - origins[at], ends[last] - origins[at], key[2])) != key:
                yield begin + at, Fix((key,), None if whole in spans[at] else whole)


def overlapping(examples: Sequence[Example]) -> Iterator[tuple[int, Fix]]:
    """Spans that overlap one at least as long, by example."""
    for at, example in enumerate(examples):
        spans = example.annotation.spans
        for key in sorted({span.key for span in spans} - {span.key for span in flatten(spans)}):
            yield at, Fix((key,), None)
