"""Annotations as they are stored: JSON, with label ids for names and offsets into the document."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, Span
from tlpdesk.corpus.scheme import Kind, Label, is_under
from tlpdesk.store.rows import Row

_encoder = msgspec.json.Encoder()
_decoder = msgspec.json.Decoder(Annotation)

EMPTY_BODY = "{}"


def to_json(value: object) -> str:
    return _encoder.encode(value).decode()


def stored_ends(
    heads: Iterable[str], tails: Iterable[str], ids: Mapping[tuple[Kind, str], str]
) -> str:
    ends = ([(Kind.SPAN, name) for name in names] for names in (heads, tails))
    return to_json([[ids[label] for label in own if label in ids] for own in ends])


def parse(body: str | None) -> Annotation:
    """The annotation as stored, with its ids and document offsets."""
    return _decoder.decode(body) if body else EMPTY


class Codec:
    """One version of the scheme. A merged label reads as its successor, and what carries a
    deleted label reads as absent, so that neither change rewrites a revision."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = {row["id"]: row for row in sorted(rows, key=lambda row: row["position"])}
        live = [row for row in self.rows.values() if not row["removed"]]
        self.ids: dict[tuple[Kind, str], str] = {
            (Kind(r["kind"]), r["name"]): r["id"] for r in live
        }
        self._span_ids = {name: id_ for (kind, name), id_ in self.ids.items() if kind is Kind.SPAN}
        self.names: dict[str, str] = {}
        for id_, row in self.rows.items():
            for _hop in self.rows:
                if not row["successor"]:
                    break
                row = self.rows[row["successor"]]
            if not row["removed"]:
                self.names[id_] = row["name"]
        self._retired = {id_ for id_, row in self.rows.items() if row["removed"]}
        self.labels = tuple(map(self._label, live))

    def _label(self, row: Row) -> Label:
        heads, tails = (
            tuple(dict.fromkeys(self.names[id_] for id_ in ids if id_ in self.names))
            for ids in msgspec.json.decode(row["ends"])
        )
        kind = Kind(row["kind"])
        return Label(row["name"], row["colour"], row["key"], row["guideline"], kind, heads, tails)

    def encode(self, annotation: Annotation, start: int) -> str:
        """Every label that the annotation uses must be in the scheme."""
        ids = self._span_ids
        stored = replace(
            annotation,
            spans=tuple([replace(s, label=ids[s.label]) for s in annotation.spans]),
            relations=tuple(
                [replace(r, label=self.ids[Kind.RELATION, r.label]) for r in annotation.relations]
            ),
            categories=tuple([self.ids[Kind.CATEGORY, name] for name in annotation.categories]),
            rejected=tuple(
                [replace(s, label=ids[s.label]) for s in annotation.rejected if s.label in ids]
            ),
        )
        return to_json(stored.shifted(start))

    def decode(self, body: str | None, start: int) -> Annotation:
        return self.name(parse(body).shifted(-start)) if body else EMPTY

    def name(self, stored: Annotation) -> Annotation:
        names = self.names

        def named(_index: int, span: Span) -> Span | None:
            return replace(span, label=names[span.label]) if span.label in names else None

        relations = [replace(r, label=names[r.label]) for r in stored.relations if r.label in names]
        if stored.confidences:
            sure = {names[id_]: own for id_, own in stored.sureness().items() if id_ in names}
            stored = replace(stored, confidences=tuple(sure.values()))
        stored = replace(
            stored,
            relations=tuple(dict.fromkeys(relations) if self._retired else relations),
            categories=tuple(dict.fromkeys(names[c] for c in stored.categories if c in names)),
            rejected=tuple([span for s in stored.rejected if (span := named(0, s))]),
        )
        if self._retired and not self._retired.isdisjoint([s.label for s in stored.spans]):
            return stored.map_spans(named, fuse=True)
        return replace(
            stored, spans=tuple([replace(s, label=names[s.label]) for s in stored.spans])
        )

    def forward(self, stored: Annotation) -> Annotation:
        """A stored annotation with the ids that its labels have now."""
        return parse(self.encode(self.name(stored), 0)) if self._retired else stored

    def ids_under(self, name: str) -> list[str]:
        """The ids that read as this span label, or as one below it in the hierarchy."""
        return [
            id_
            for id_, found in self.names.items()
            if self.rows[id_]["kind"] == Kind.SPAN and is_under(found, name)
        ]
