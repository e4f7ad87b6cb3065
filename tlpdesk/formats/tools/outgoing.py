"""What the writers share: each document's finished work, and harmless names for its files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.record import Part, Record, combine
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.corpus.tags import TagScheme
from tlpdesk.errors import UserError
from tlpdesk.formats.conll import tagged_tokens
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.writer import Export, Unit, WriteOptions
from tlpdesk.i18n import _
from tlpdesk.location import file_name
from tlpdesk.text.characters import characters, trim

_DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
# File systems allow 255 bytes, and Windows 260 characters for the whole path.
_LONGEST_NAME = 100


def documents(
    records: Iterable[Record], export: Export, *, models: bool = False
) -> Iterator[list[Record]]:
    """Each document's layers, counted as written. Among every layer, only a format that knows
    `models` gets their predictions."""
    for _id, group in groupby(records, key=lambda record: record.id):
        layers = list(group)
        first = layers[0]
        if not first.text.strip():
            export.lost[Loss.BLANK] += 1
            continue
        if export.options.every_layer and not models:
            export.lost[Loss.MODELS] += sum(bool(record.model) for record in layers)
            bare = tuple(replace(part, annotation=Annotation()) for part in first.parts)
            people = [record for record in layers if not record.model]
            layers = people or [replace(first, parts=bare, model=None)]
        export.count(len(first.parts))
        yield layers


def layer_name(record: Record) -> str:
    return record.annotator or record.model or GOLD


def finished(record: Record, lost: Losses) -> Annotation:
    """The work on the finished passages, in document offsets. It is done if any passage is."""
    done = [part for part in record.parts if part.annotation.state is State.DONE]
    for part in record.parts:
        lost[Loss.DRAFTS] += part.annotation.state in (State.DRAFT, State.SKIPPED)
        lost[Loss.WORDS] += bool(part.annotation.words)
        if part.annotation.state is not State.DONE:
            lost[Loss.MARKS] += bool(part.annotation.note) + bool(part.annotation.question)
    if not done:
        return Annotation()
    lost[Loss.PARTLY] += len(record.parts) - len(done)
    return combine(done)


def count_marks(annotation: Annotation, lost: Losses) -> None:
    """For a format that has only places and labels."""
    spans, relations = annotation.spans, annotation.relations
    lost[Loss.MARKS] += len(annotation.categories) + bool(annotation.note or annotation.question)
    lost[Loss.MARKS] += sum(span.negated or bool(span.note) for span in spans)
    lost[Loss.MARKS] += sum(relation.negated for relation in relations)
    count_confidences(annotation, lost)


def count_confidences(annotation: Annotation, lost: Losses) -> None:
    lost[Loss.CONFIDENCES] += sum(span.confidence is not None for span in annotation.spans)
    lost[Loss.CONFIDENCES] += sum(link.confidence is not None for link in annotation.relations)


def trimmed(text: str, annotation: Annotation, lost: Losses) -> Annotation:
    """For a format in which a span cannot start or end with white space."""

    def tight(_index: int, span: Span) -> Span | None:
        start, end = trim(text, span.start, span.end)
        if start == end:
            lost[Loss.EMPTY] += 1
            return None
        lost[Loss.TRIMMED] += (start, end) != (span.start, span.end)
        return replace(span, start=start, end=end)

    kept = annotation.map_spans(tight)
    lost[Loss.LOOSE] += len(annotation.relations) - len(kept.relations)
    return kept


def units(text: str, annotation: Annotation, options: WriteOptions) -> list[Range]:
    """The words or the characters. Characters that corrected words leave out must not vanish."""
    each = characters(text)
    if options.by is Unit.CHARACTER:
        return each
    words = list(annotation.words or options.cut(text))
    covered = {at for start, end in words for at in range(start, end)}
    rest = [(at, at + 1) for start, end in each for at in range(start, end) if at not in covered]
    return sorted(words + rest)


def tagged_passages(
    records: Iterable[Record], scheme: TagScheme, export: Export
) -> Iterator[tuple[Record, Part, list[tuple[Range, str]]]]:
    """The finished passages, each with its tagged tokens."""
    lost = export.lost
    for record in records:
        done = [part for part in record.parts if part.annotation.state is State.DONE]
        lost[Loss.UNFINISHED] += len(record.parts) - len(done)
        lost[Loss.META] += bool(done and record.meta.keys() - {"split"})
        export.count(len(done))
        for part in done:
            text = record.text_of(part)
            lost[Loss.RELATIONS] += len(part.annotation.relations)
            annotation = trimmed(text, replace(part.annotation, relations=()), lost)
            count_marks(annotation, lost)
            pieces = units(text, annotation, export.options)
            if tagged := tagged_tokens(text, pieces, annotation.spans, scheme):
                lost[Loss.NESTED] += len(annotation.spans) - sum(t[0] in "BS" for _at, t in tagged)
                yield record, part, tagged
    if not export.written.passages:
        raise UserError(
            _("No passage is finished yet, and tags can hold nothing else. Export JSONL instead.")
        )


class FileNames:
    """Gives each id a name of its own that is one harmless part of a path on every system.
    `changed` leads back from the names that differ."""

    def __init__(self, lost: Losses) -> None:
        self._lost = lost
        self._names: dict[str, str] = {}
        self._taken: Counter[str] = Counter()
        self.changed: dict[str, str] = {}

    def __getitem__(self, wanted: str) -> str:
        if wanted not in self._names:
            short = wanted.encode()[:_LONGEST_NAME].decode(errors="ignore")
            name = base = _DEVICE.sub(r"\1-", file_name(short))
            while _folded(name) in self._taken:
                self._taken[_folded(base)] += 1
                name = f"{base}-{self._taken[_folded(base)]}"
            self._taken[_folded(name)] = 1
            self._names[wanted] = name
            if name != wanted:
                self._lost[Loss.RENAMED] += 1
                self.changed[name] = wanted
        return self._names[wanted]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
