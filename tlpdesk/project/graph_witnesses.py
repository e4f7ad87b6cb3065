"""The places at which extracted facts were confirmed: noting them, and finding them again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from tlpdesk.corpus.annotation import EMPTY, Annotation, Relation, Span, State
from tlpdesk.corpus.editions import kept_passages, renumbered
from tlpdesk.corpus.record import Part, Record
from tlpdesk.corpus.scheme import Kind
from tlpdesk.graph.edits import Verdict, Witness, digest
from tlpdesk.graph.values import Evidence
from tlpdesk.store.codec import Codec, parse
from tlpdesk.store.database import Connection
from tlpdesk.store.documents import Stored, find_documents

# A witness, and its fact with offsets in the witness's passage.
_Claim = tuple[Witness, Annotation]


def witnesses(db: Connection, codec: Codec, seen: Sequence[Evidence]) -> Iterator[Witness]:
    """Evidence from a text that has been replaced since it was shown is passed over."""

    def end(span: Span) -> tuple[int, int, str]:
        return span.start, span.end, codec.ids.get((Kind.SPAN, span.label), span.label)

    found = find_documents(db, sorted({one.document for one in seen}))
    for one in seen:
        text = found[one.document].text if one.document in found else ""
        if one.head and one.tail and text.startswith(one.text, one.start):
            ends = end(one.head), end(one.tail)
            yield Witness(one.document, digest(text), one.start, one.text, *ends)


def witnessed(
    db: Connection, verdicts: Sequence[Verdict]
) -> Iterator[tuple[int, int, str, Annotation, bool]]:
    """The places of confirmed facts, except where a person has since finished the passage, or a
    revision has changed its words."""
    claims: dict[str, list[_Claim]] = defaultdict(list)
    for verdict in verdicts:
        link = Relation(0, 1, verdict.relation, negated=verdict.negated)
        for witness in verdict.witnesses:
            spans = Span(*witness.head), Span(*witness.tail)
            claims[witness.document].append((witness, Annotation(State.DONE, spans, (link,))))
    for id_, document in find_documents(db, sorted(claims)).items():
        for fact in _in_this_edition(document, claims[id_]):
            for place in document.places:
                within = all(place.start <= s.start and s.end <= place.end for s in fact.spans)
                if within and parse(place.settled).state is not State.DONE:
                    yield place.pk, place.start, document.text[place.start : place.end], fact, True


def _in_this_edition(document: Stored, claims: Sequence[_Claim]) -> Iterator[Annotation]:
    """The facts that the document still states, with offsets in its text."""
    edition = digest(document.text)
    older: dict[tuple[int, str], list[Annotation]] = defaultdict(list)
    for witness, fact in claims:
        if witness.edition == edition:
            yield fact.shifted(witness.start)
        else:
            older[witness.start, witness.text].append(fact)
    if not older:
        return
    passages = sorted(older)
    texts = [text for _start, text in passages]
    ranges = list(pairwise(accumulate(map(len, texts), initial=0)))
    parts = tuple(Part(place.start, place.end, EMPTY) for place in document.places)
    now = Record(document.id, document.text, parts)
    for old, new in kept_passages("".join(texts), ranges, now):
        for fact in older[passages[old]]:
            if moved := renumbered(fact, texts[old], now.text_of(parts[new])):
                yield moved.shifted(parts[new].start)
