"""Reads and writes the product's own JSONL, which loses nothing."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, Range, Relation, Span, State
from tlpdesk.corpus.record import Part, Record, combine, distribute
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import decode_json
from tlpdesk.i18n import _

_UNPARSED = msgspec.Raw()


class _Passage(Struct, omit_defaults=True):
    start: int
    end: int
    state: State | UnsetType | None = UNSET
    heading: str = ""
    page: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 0
    categories: tuple[str, ...] = ()
    note: str = ""
    question: str = ""
    picked: bool = False
    confidences: tuple[float, ...] = ()


class _Line(Struct, omit_defaults=True, kw_only=True):
    id: str | int | None = None
    text: str
    meta: dict[str, Any] | None = None
    annotator: str | int | None = None
    model: str | None = None
    passages: list[_Passage] | None = None
    words: tuple[Range, ...] | None = None
    spans: tuple[Span, ...] | None = None
    relations: tuple[Relation, ...] | None = None
    categories: tuple[str, ...] = ()
    note: str = ""
    question: str = ""
    picked: bool = False
    confidences: tuple[float, ...] = ()
    rejected: tuple[Span, ...] = ()
    unlinked: tuple[tuple[Range, Range], ...] = ()


class _Text(Struct, forbid_unknown_fields=True, gc=False):
    """The commonest line, for a caller with no use for its labelling, which stays unparsed."""

    id: int | Annotated[str, msgspec.Meta(min_length=1)]
    text: str
    meta: dict[str, Any] | None = None
    words: msgspec.Raw = _UNPARSED
    spans: msgspec.Raw = _UNPARSED
    relations: msgspec.Raw = _UNPARSED


_LINE_KEYS = frozenset(_Line.__struct_fields__)
_LABELLING = frozenset(("spans", "relations", "words", "rejected"))
_ITEM_KEYS = {
    "spans": {*Span.__struct_fields__, "text"},
    "relations": {*Relation.__struct_fields__},
    "passages": {*_Passage.__struct_fields__},
}
_encoder = msgspec.json.Encoder()
_keys_decoder = msgspec.json.Decoder(dict[str, msgspec.Raw])
_text_decoder = msgspec.json.Decoder(_Text)
# Many programs break lines at these three, which JSON itself leaves unescaped.
_SEPARATORS = {c.encode(): b"\\u%04x" % ord(c) for c in "\x85\u2028\u2029"}
_SEPARATOR = re.compile(b"|".join(_SEPARATORS))


def _only_text(source: str, number: int) -> Record | None:
    try:
        line = _text_decoder.decode(source)
    except (msgspec.DecodeError, RecursionError):
        return None
    return Record(line.id, line.text, (Part(0, len(line.text)),), line.meta or {}, line=number)


def _decode_text(source: str) -> dict[str, Any]:
    values = _keys_decoder.decode(source).items()
    return {key: msgspec.json.decode(value) for key, value in values if key not in _LABELLING}


def _sources(file: InputFile) -> Generator[tuple[int, str], None, None]:
    """Each line or, in a file that is one JSON list, each item with the line where it starts."""
    with file.open() as stream:
        first = stream.readline()
        if not first.lstrip().startswith("["):
            yield from enumerate(chain([first] if first else [], stream), 1)
            return
        whole = first + stream.read()
    items = decode_json(file, whole, into=list[msgspec.Raw])
    line, at = 1, 0
    for source in (bytes(item).decode() for item in items):
        start = whole.index(source, at)
        line += whole.count("\n", at, start)
        yield line, source
        line, at = line + source.count("\n"), start + len(source)


def read_jsonl(file: InputFile) -> Iterator[Record]:
    as_meta: set[str] = set()
    unread: set[str] = set()
    decode = _decode_text if file.options.text_only else msgspec.json.Decoder(dict[str, Any]).decode
    with closing(_sources(file)) as sources:
        for number, source in sources:
            if file.options.text_only and (record := _only_text(source, number)):
                yield record
                continue
            if source.isspace():
                continue
            try:
                raw = decode(source)
                line = msgspec.convert(raw, _Line, strict=False)
                parts = _parts(line)
                _check_quotes(raw, line)
            except (msgspec.DecodeError, RecursionError) as error:
                message = _("Each line must be one JSON object with a “text”. {reason}.")
                raise file.error(message.format(reason=error), number) from error
            except UserError as error:
                raise file.error(error, number) from error
            meta = line.meta or {}
            if not _LINE_KEYS.issuperset(raw):
                extra = {key: value for key, value in raw.items() if key not in _LINE_KEYS}
                as_meta.update(extra.keys() - meta.keys())
                unread.update(extra.keys() & meta.keys())
                meta = extra | meta
            for key, known in _ITEM_KEYS.items():
                if items := raw.get(key):
                    unread.update(set().union(*items) - known)
            annotator = "" if line.annotator is None else str(line.annotator).strip()
            name = line.id
            if name is None or name == "":
                # Counted per layer, so that two annotators' lines for one text are one document.
                name = file.row_id(
                    line.text, *sorted(map(str, meta.values())), layer=(annotator, line.model)
                )
            yield Record(
                name, line.text, parts, meta, annotator or None, line.model or None, number
            )
    if as_meta:
        file.notice(_("Kept as metadata: {keys}.").format(keys=", ".join(sorted(as_meta))))
    if unread:
        file.notice(_("These keys were not read: {keys}.").format(keys=", ".join(sorted(unread))))


def _check_quotes(raw: dict[str, Any], line: _Line) -> None:
    """A span that quotes its text shows whether its offsets count code points."""
    for given, span in zip(raw.get("spans") or (), line.spans or (), strict=True):
        if "text" in given and given["text"] != line.text[span.start : span.end]:
            raise UserError(
                _(
                    "The span from {start} to {end} covers “{found}”, not “{given}”. Offsets "
                    "count code points, and the end is exclusive."
                ).format(
                    start=span.start,
                    end=span.end,
                    found=line.text[span.start : span.end],
                    given=given["text"],
                )
            )


def _parts(line: _Line) -> tuple[Part, ...]:
    whole = Annotation(
        State.TODO if line.spans is None else State.DONE,
        line.spans or (),
        line.relations or (),
        line.words,
        line.categories,
        line.note,
        line.rejected,
        line.question,
        line.picked,
        line.confidences,
        line.unlinked,
    )
    if whole != EMPTY:
        whole.check(len(line.text))
    if not line.passages:
        return (Part(0, len(line.text), whole),)
    passages = sorted(line.passages, key=lambda passage: passage.start)
    reached = 0
    for passage in passages:
        empty = passage.start >= passage.end and bool(line.text or len(passages) > 1)
        if empty or passage.start < reached or passage.end > len(line.text):
            raise UserError(
                _(
                    "The passage from {start} to {end} is empty, overlaps another or lies outside "
                    "the text."
                ).format(start=passage.start, end=passage.end)
            )
        reached = passage.end
    shares = distribute(whole, [(passage.start, passage.end) for passage in passages])
    return tuple(map(_part, passages, shares))


def _part(passage: _Passage, share: Annotation) -> Part:
    state = share.state if passage.state is UNSET else passage.state or State.TODO
    if state in (State.TODO, State.DISPUTED):
        state = State.DRAFT if share.spans else State.TODO
    annotation = replace(
        share,
        state=state,
        note=passage.note or share.note,
        question=passage.question or share.question,
        picked=passage.picked or share.picked,
        categories=passage.categories or share.categories,
        confidences=passage.confidences if passage.categories else share.confidences,
    )
    if passage.categories:
        annotation.check(passage.end - passage.start)
    return Part(passage.start, passage.end, annotation, passage.heading, passage.page)


def jsonl_line(record: Record, *, relations: bool = False) -> bytes:
    """With `relations`, an annotated document says so even where it has none."""
    whole = combine(record.parts)
    annotated = whole.state is not State.TODO
    line = _Line(
        id=record.id,
        text=record.text,
        meta=record.meta or None,
        annotator=record.annotator,
        model=record.model,
        words=whole.words,
        spans=whole.spans if annotated else None,
        relations=whole.relations if whole.relations or (relations and annotated) else None,
        rejected=whole.rejected,
        unlinked=whole.unlinked,
    )
    first = record.parts[0]
    is_whole = (
        first.start == 0 and first.end == len(record.text) and not (first.heading or first.page)
    )
    if is_whole and whole.state in (State.TODO, State.DONE):
        line.categories, line.note, line.question = whole.categories, whole.note, whole.question
        line.picked, line.confidences = whole.picked, whole.confidences
    else:
        line.passages = [
            _Passage(
                part.start,
                part.end,
                part.annotation.state,
                part.heading,
                part.page,
                part.annotation.categories,
                part.annotation.note,
                part.annotation.question,
                part.annotation.picked,
                part.annotation.confidences,
            )
            for part in record.parts
        ]
    return _SEPARATOR.sub(_escaped, _encoder.encode(line)) + b"\n"


def _escaped(separator: re.Match[bytes]) -> bytes:
    return _SEPARATORS[separator[0]]
