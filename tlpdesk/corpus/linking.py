"""Relations as an annotator handles them: by their ends, whatever the order of the spans."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range, Relation, Span, SpanKey
from tlpdesk.corpus.editing import accept, worked_on
from tlpdesk.corpus.scheme import Label


class Link(Struct, frozen=True, gc=False):
    """A relation that names its ends, which may be spans that are as yet only suggested."""

    head: SpanKey
    tail: SpanKey
    label: str
    negated: bool = False
    confidence: float | None = None

    @property
    def key(self) -> tuple[SpanKey, SpanKey, str]:
        return self.head, self.tail, self.label

    @property
    def ends(self) -> frozenset[SpanKey]:
        return frozenset((self.head, self.tail))

    @property
    def stretches(self) -> tuple[Range, Range]:
        first, second = sorted((self.head[:2], self.tail[:2]))
        return first, second

    @property
    def turned(self) -> "Link":
        return Link(self.tail, self.head, self.label)


def links_of(spans: Sequence[Span], relations: Iterable[Relation]) -> list[Link]:
    return [
        Link(spans[r.head].key, spans[r.tail].key, r.label, r.negated, r.confidence)
        for r in relations
    ]


def change_links(
    annotation: Annotation,
    removed: Iterable[Link] = (),
    added: Iterable[Link] = (),
    suggestions: Iterable[Span] = (),
) -> Annotation:
    """An end that is one of the `suggestions` is accepted along with its link."""
    new = {link.key: link for link in added}
    ends = {end for link in new.values() for end in link.ends}
    annotation = accept(annotation, (span for span in suggestions if span.key in ends))
    gone = {link.key for link in removed} | new.keys()
    pairs = zip(links_of(annotation.spans, annotation.relations), annotation.relations, strict=True)
    places = {span.key: at for at, span in enumerate(annotation.spans)}
    relations = [relation for link, relation in pairs if link.key not in gone]
    relations += (
        Relation(places[link.head], places[link.tail], link.label, negated=link.negated)
        for link in new.values()
        if link.ends <= places.keys()
    )
    return worked_on(replace(annotation, relations=tuple(relations)))


def possible_links(head: SpanKey, tail: SpanKey, types: Iterable[Label]) -> list[Link]:
    """One link for each type that allows these ends, in this direction."""
    return [Link(head, tail, kind.name) for kind in types if kind.fits(head[2], tail[2])]
