"""Where annotators' versions of a passage differ, and how a ruling carries to identical
disputes."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, Range, Span, SpanKey, State, covered
from tlpdesk.corpus.linking import Link, change_links, links_of
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold
from tlpdesk.text.words import impose

_QUOTED = 40


class Kind(StrEnum):
    LABEL = "label"
    BOUNDARY = "boundary"
    MISSING = "missing"
    NEGATION = "negation"
    RELATION = "relation"
    CATEGORY = "category"
    WORDS = "words"


class Difference(Struct, frozen=True):
    """A stretch of the text, and each version's spans or words there that not all share."""

    kind: Kind
    start: int
    end: int
    options: tuple[tuple[Span, ...], ...]

    @property
    def can_recur(self) -> bool:
        """Whether the string alone poses the choice. Negation lies in the words around it."""
        return self.start < self.end and self.kind is not Kind.NEGATION

    def signature(self, text: str) -> object:
        """Equal for the same choices about the same string, whoever made which."""
        choices = frozenset(
            frozenset(
                (s.start - self.start, s.end - self.start, s.label, s.negated) for s in option
            )
            for option in self.options
        )
        return self.kind, fold(text[self.start : self.end]), choices


def claim(span: Span) -> tuple[object, ...]:
    return span.key, span.negated


def links(annotation: Annotation) -> list[Link]:
    """Its relations, in a form that is equal where two people agree."""
    found = links_of(annotation.spans, annotation.relations)
    return [replace(link, confidence=None) for link in found]


def unshared_links(versions: Sequence[Annotation]) -> list[list[Link]]:
    """Each version's relations that not all have."""
    each = list(map(links, versions))
    shared = set.intersection(*map(set, each)) if each else set()
    return [[link for link in own if link not in shared] for own in each]


def disputed_links(versions: Sequence[Annotation]) -> list[list[Link]]:
    """Each version's relations that another lacks although it has both of their spans. Any other
    that they do not share is part of the dispute about its span."""
    held = [({span.key: span.negated for span in v.spans}, set(links(v))) for v in versions]
    return [
        [
            link
            for link in links(version)
            if any(
                link not in theirs and all(spans.get(end) == own[end] for end in link.ends)
                for spans, theirs in held
            )
        ]
        for version, (own, _links) in zip(versions, held, strict=True)
    ]


def labelled(text: str, span: Span) -> str:
    """A span in words, as one side of a dispute."""
    label = _("NOT {label}").format(label=span.label) if span.negated else span.label
    return f"“{text[span.start : span.end][:_QUOTED]}” {label}"


def agreed(versions: Sequence[Annotation]) -> Annotation:
    """What every version has, as a draft to rule from."""
    if not versions:
        return EMPTY
    shared, first = frozenset.intersection(*(version.claims() for version in versions)), versions[0]
    cuts = {version.words for version in versions if version.words}
    common = Annotation(
        State.DRAFT,
        first.spans,
        change_links(first, removed=unshared_links(versions)[0]).relations,
        cuts.pop() if len(cuts) == 1 else None,
        tuple(category for category in first.categories if category in shared),
    )
    return common.map_spans(lambda _at, s: replace(s, note="") if claim(s) in shared else None)


def _within(own: Sequence[Sequence[Span]]) -> Iterable[tuple[Range, tuple[tuple[Span, ...], ...]]]:
    for start, end in covered((span.start, span.end) for spans in own for span in spans):
        yield (
            (start, end),
            tuple(tuple(s for s in spans if start <= s.start < end) for spans in own),
        )


def _kind(options: Sequence[Sequence[Span]]) -> Kind:
    if not all(options):
        return Kind.MISSING
    if len({frozenset(span.key for span in option) for option in options}) == 1:
        return Kind.NEGATION
    shapes = {frozenset((span.start, span.end) for span in option) for option in options}
    return Kind.LABEL if len(shapes) == 1 else Kind.BOUNDARY


def differences(versions: Sequence[Annotation]) -> list[Difference]:
    """Each has one option for each version, in their order."""
    if len(versions) < 2:
        return []
    shared = frozenset.intersection(*(version.claims() for version in versions))
    found = []
    for place, options in _within(
        [[s for s in v.spans if claim(s) not in shared] for v in versions]
    ):
        found.append(Difference(_kind(options), *place, options))
    nothing = ((),) * len(versions)
    if any(disputed_links(versions)):
        found.append(Difference(Kind.RELATION, 0, 0, nothing))
    if len({frozenset(version.categories) for version in versions}) > 1:
        found.append(Difference(Kind.CATEGORY, 0, 0, nothing))
    if len(cuts := {version.words for version in versions if version.words}) > 1:
        same = set.intersection(*map(set, cuts))
        own = [[Span(*word, "") for word in v.words or () if word not in same] for v in versions]
        found += (Difference(Kind.WORDS, *place, options) for place, options in _within(own))
    return found


def with_span(ruling: Annotation, span: Span, version: Annotation) -> Annotation:
    """The ruling with one span of a version, and that version's relations that it completes."""
    grown = replace(ruling, spans=(*ruling.spans, replace(span, note="")))
    own = (landed(link, grown, version) for link in links(version) if span.key in link.ends)
    return change_links(grown, added=own)


def landed(link: Link, ruling: Annotation, version: Annotation) -> Link:
    """A version's relation, on the spans that the ruling has in place of its own ends: those with
    the same label and another boundary."""
    ruled, theirs = ({span.key for span in own.spans} for own in (ruling, version))

    def stand_in(end: SpanKey) -> SpanKey:
        rivals = [k for k in ruled - theirs if k[2] == end[2] and k[0] < end[1] and end[0] < k[1]]
        return rivals[0] if end not in ruled and len(rivals) == 1 else end

    head, tail = stand_in(link.head), stand_in(link.tail)
    return link if head == tail else replace(link, head=head, tail=tail)


class Precedent:
    """What a ruling decided about each of its passage's differences."""

    def __init__(self, text: str, versions: Sequence[Annotation], ruling: Annotation) -> None:
        self._decided: dict[object, list[Span]] = {}
        common = {claim(span) for span in agreed(versions).spans}
        own = [span for span in ruling.spans if claim(span) not in common]
        for difference in differences(versions):
            start, end = difference.start, difference.end
            pool = (
                [Span(*word, "") for word in ruling.words or ()]
                if difference.kind is Kind.WORDS
                else own
            )
            there = [span for span in pool if span.start < end and start < span.end]
            # A ruling that reaches outside the disputed string says nothing about other passages.
            contained = all(start <= span.start and span.end <= end for span in there)
            if difference.can_recur and contained and (there or difference.kind is not Kind.WORDS):
                moved = [
                    Span(s.start - start, s.end - start, s.label, negated=s.negated) for s in there
                ]
                self._decided[difference.signature(text)] = moved

    def apply(
        self, text: str, versions: Sequence[Annotation], draft: Annotation
    ) -> Annotation | None:
        """`draft` with the identical differences decided alike, or None if there are none. It is
        DONE if no other difference remains."""
        found = differences(versions)
        same = [d for d in found if d.signature(text) in self._decided]
        if not same:
            return None
        for difference in same:
            start = difference.start
            decided = self._decided[difference.signature(text)]
            wanted = [replace(s, start=s.start + start, end=s.end + start) for s in decided]
            if difference.kind is Kind.WORDS:
                base = draft.words or next(version.words for version in versions if version.words)
                draft = replace(
                    draft, words=tuple(impose(text, base, [(s.start, s.end) for s in wanted]))
                )
                continue
            disputed = {claim(span) for option in difference.options for span in option}
            draft = _without(draft, disputed)
            for span in wanted:
                holder = next((v for v in versions if claim(span) in map(claim, v.spans)), EMPTY)
                draft = with_span(draft, span, holder)
        return replace(draft, state=State.DONE if len(same) == len(found) else State.DRAFT)


def _without(annotation: Annotation, claims: set[tuple[object, ...]]) -> Annotation:
    return annotation.map_spans(lambda _at, span: None if claim(span) in claims else span)
