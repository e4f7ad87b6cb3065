"""Writes spans, relations and categories as a table, for a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import BinaryIO

import msgspec

from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.record import Part, Record
from tlpdesk.corpus.scheme import Kind
from tlpdesk.formats.sheets import Cell, csv_bytes, write_xlsx
from tlpdesk.formats.tools.losses import Loss
from tlpdesk.formats.writer import Export

# So that a long passage is not repeated whole for each of its spans.
_CONTEXT = 150

# Scripts read these names, so they are not translated.
_SPAN = ("text", "label", "start", "end")
_ENDS = tuple(f"{end} {column}" for end in ("head", "tail") for column in _SPAN)
_WHERE = ("document", "layer", "state")
_MORE = ("negated", "confidence", "note", "passage", "heading", "page")
_COLUMNS = {
    Kind.SPAN: (*_WHERE, *_SPAN, *_MORE),
    Kind.RELATION: (*_WHERE, *_ENDS[:2], "label", *_ENDS[4:6], *_ENDS[2:4], *_ENDS[6:], *_MORE),
    Kind.CATEGORY: (*_WHERE, "label", *_MORE[2:]),
}

_Row = tuple[Kind, dict[str, Cell], Record]


def _described(record: Record, part: Part, span: Span) -> tuple[Cell, ...]:
    start, end = part.start + span.start, part.start + span.end
    return record.text[start:end], span.label, start, end


def _around(record: Record, part: Part, span: Span | None) -> str:
    start = max(part.start, part.start + span.start - _CONTEXT) if span else part.start
    end = min(part.end, part.start + (span.end if span else _CONTEXT) + _CONTEXT)
    return "…" * (start > part.start) + record.text[start:end] + "…" * (end < part.end)


def _rows(records: Iterable[Record], export: Export) -> list[_Row]:
    rows: list[_Row] = []
    for _id, layers in groupby(records, key=lambda record: record.id):
        marked: dict[int, bool] = defaultdict(bool)
        for record in layers:
            for part in record.parts:
                found = [(kind, cells, record) for kind, cells in _passage_rows(record, part)]
                marked[part.start] |= bool(found)
                rows += found
        export.count(sum(marked.values()))
        export.lost[Loss.ROWLESS] += len(marked) - sum(marked.values())
    return rows


def _passage_rows(record: Record, part: Part) -> Iterator[tuple[Kind, dict[str, Cell]]]:
    own = part.annotation
    where: dict[str, Cell] = {
        "document": str(record.id),
        "layer": record.annotator or record.model,
        "state": own.state.value,
        "note": own.note,
        "heading": part.heading,
        "page": part.page or None,
    }
    for span in own.spans:
        cells = dict(zip(_SPAN, _described(record, part, span), strict=True))
        cells |= {"negated": span.negated, "confidence": span.confidence}
        cells["note"] = "\n".join(filter(None, (span.note, own.note)))
        yield Kind.SPAN, where | cells | {"passage": _around(record, part, span)}
    for link in own.relations:
        head, tail = own.spans[link.head], own.spans[link.tail]
        ends = (*_described(record, part, head), *_described(record, part, tail))
        cells = dict(zip(_ENDS, ends, strict=True))
        cells |= {"label": link.label, "negated": link.negated, "confidence": link.confidence}
        yield Kind.RELATION, where | cells | {"passage": _around(record, part, head)}
    for category in own.categories:
        yield Kind.CATEGORY, where | {"label": category, "passage": _around(record, part, None)}


def _table(rows: list[_Row], columns: Sequence[str]) -> Iterator[list[Cell]]:
    """The documents' metadata follows, for sorting and pivoting by."""
    keys = list(dict.fromkeys(key for _kind, _cells, record in rows for key in record.meta))
    yield [*columns, *(f"meta {key}" if key in columns else key for key in keys)]
    for kind, cells, record in rows:
        own = [kind.value if column == "kind" else cells.get(column) for column in columns]
        yield own + [_cell(record.meta.get(key)) for key in keys]


def _cell(value: object) -> Cell:
    if value is None or isinstance(value, (str, int, float)):
        return value
    return msgspec.json.encode(value).decode()


def write_csv(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    columns = ("kind", *_WHERE, *_SPAN, *_ENDS, *_MORE)
    out.write(csv_bytes(_table(_rows(records, export), columns)))


def write_workbook(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    rows = _rows(records, export)
    titles = {Kind.SPAN: "Spans", Kind.RELATION: "Relations", Kind.CATEGORY: "Categories"}
    sheets = {
        title: _table(own, _COLUMNS[kind])
        for kind, title in titles.items()
        if (own := [row for row in rows if row[0] is kind]) or kind is not Kind.CATEGORY
    }
    export.lost[Loss.CUT] = write_xlsx(out, sheets)
