"""Gathers a tool's spans and links, which go by ids, into each layer's record of a document."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range, Relation, Span, State, covered
from tlpdesk.corpus.record import Part, Record, distribute
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.text.sentences import split_sentences

# A longer record is running text, and too much to work on at once.
_LONGEST_RECORD = 1000
NEGATIONS = ("negation", "negated")


class Layer(NamedTuple):
    annotator: str | None = None
    model: str | None = None


@dataclass
class Marks:
    """One layer's work on one document, in code points. A link is (head, tail, label, negated)."""

    lost: Losses
    state: State = State.DONE
    spans: list[Span] = field(default_factory=list)
    places: dict[Hashable, int] = field(default_factory=dict)
    links: list[tuple[Hashable, Hashable, str, bool]] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, span: Span, key: Hashable = None) -> None:
        """Of several spans with one key, links take the first."""
        if span.start == span.end:
            self.lost[Loss.EMPTY] += 1
        elif not (label := span.label.strip()):
            self.lost[Loss.NAMELESS] += 1
        else:
            if key is not None:
                self.places.setdefault(key, len(self.spans))
            self.spans.append(span if label == span.label else replace(span, label=label))

    def link(self, head: Hashable, tail: Hashable, label: str, negated: bool = False) -> None:
        self.links.append((head, tail, label.strip(), negated))

    def annotation(self) -> Annotation:
        relations = []
        for head, tail, label, negated in self.links:
            ends = self.places.get(head, -1), self.places.get(tail, -1)
            if -1 in ends or ends[0] == ends[1]:
                self.lost[Loss.LOOSE] += 1
            else:
                self.lost[Loss.UNTYPED] += not label
                relations.append(Relation(*ends, label or "related", negated=negated))
        return Annotation(
            self.state,
            tuple(self.spans),
            tuple(dict.fromkeys(relations)),
            categories=tuple(dict.fromkeys(filter(None, map(str.strip, self.categories)))),
            note="\n".join(filter(None, map(str.strip, self.notes))),
        )


def sentences(text: str) -> list[Range]:
    return [(part.start, part.end) for part in split_sentences(text)]


def record_ranges(text: str) -> list[Range]:
    """The passages of a task, which is normally one."""
    return [(0, len(text))] if len(text) <= _LONGEST_RECORD else sentences(text)


def layered(
    name: str | int,
    text: str,
    ranges: Sequence[Range],
    layers: Mapping[Layer, Annotation],
    meta: dict[str, Any] | None = None,
    line: int = 0,
) -> Iterator[Record]:
    """The ranges are joined and widened until each span and relation lies within one."""
    ranges = covered([*ranges, *_stretches(layers.values())])
    for layer, whole in (layers or {Layer(): Annotation()}).items():
        shares = [whole] if ranges == [(0, len(text))] else distribute(whole, ranges)
        parts = [Part(*place, share) for place, share in zip(ranges, shares, strict=True)]
        if whole.note:  # A note on the document is said once.
            parts[1:] = [replace(p, annotation=replace(p.annotation, note="")) for p in parts[1:]]
        yield Record(name, text, tuple(parts), meta or {}, *layer, line)


def _stretches(layers: Iterable[Annotation]) -> Iterator[Range]:
    for layer in layers:
        yield from ((span.start, span.end) for span in layer.spans)
        for relation in layer.relations:
            head, tail = layer.spans[relation.head], layer.spans[relation.tail]
            yield min(head.start, tail.start), max(head.end, tail.end)
