"""Reads Prodigy's JSONL, in which only an accepted answer counts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.record import Record
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.marks import Layer, Marks, layered, record_ranges
from tlpdesk.formats.tools.objects import Object, first_objects, metadata, objects, placed
from tlpdesk.formats.tools.offsets import Offsets
from tlpdesk.i18n import _

_ANSWERS = ("accept", "reject", "ignore")
# Where nobody gave a name, Prodigy calls the session after the moment that it began.
_UNNAMED = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")
# In this view each answer is about one span, and says nothing of the rest of the text.
_ONE_SPAN = "ner"


class _Span(Struct):
    start: int
    end: int
    label: str | None = None
    text: str | None = None
    answer: str = "accept"


class _Relation(Struct):
    head_span: _Span
    child_span: _Span
    label: str | None = None


class _Task(Struct):
    text: str | None = None
    answer: str | None = None
    spans: list[_Span] | None = None
    relations: list[_Relation] | None = None
    accept: list[str | int] | None = None
    label: str | None = None
    user_input: Any = None
    view: str | None = msgspec.field(default=None, name="_view_id")
    annotator: str | None = msgspec.field(default=None, name="_annotator_id")
    session: str | None = msgspec.field(default=None, name="_session_id")
    task: int | str | None = msgspec.field(default=None, name="_task_hash")


_USED = {*_Task.__struct_encode_fields__, "tokens", "options", "config", "versions", "sessions"}


@dataclass
class _Document:
    """Each annotator's latest answer to each question about a text."""

    meta: Object
    line: int
    number: int
    answers: dict[str | None, dict[object, _Task]] = field(default_factory=dict)


def _is_pattern(task: Object) -> bool:
    return "pattern" in task and "label" in task and "text" not in task


def is_prodigy(file: InputFile) -> bool:
    return any(
        "_input_hash" in task or task.get("answer") in _ANSWERS or _is_pattern(task)
        for task in first_objects(file)
    )


def read_prodigy(file: InputFile) -> Iterator[Record]:
    lost = Losses()
    found: dict[str, _Document] = {}
    for number, (line, given) in enumerate(objects(file), 1):
        if _is_pattern(given):
            raise file.error(
                _(
                    "These are Prodigy's match patterns, which hold no text to annotate. Import "
                    "the file that “prodigy db-out” writes."
                )
            )
        with placed(file, line, number):
            task = msgspec.convert(given, _Task, strict=False)
        if not (task.text and task.text.strip()):
            lost[Loss.BLANK] += 1
            continue
        meta = metadata(given, _USED | {key for key in given if key.startswith("_")})
        document = found.setdefault(task.text, _Document(meta, line, number))
        name = (task.annotator or task.session or "").strip()
        own = document.answers.setdefault(None if _UNNAMED.fullmatch(name) else name or None, {})
        about = task.task or number if task.view in (_ONE_SPAN, "choice") else task.label
        lost[Loss.EARLIER] += (task.view, about) in own
        own[task.view, about] = task
    records: list[Record] = []
    for text, document in found.items():
        with placed(file, document.line, document.number):
            layers = {
                Layer(name): _annotation(list(own.values()), Offsets(text), lost)
                for name, own in document.answers.items()
            }
        ranges = record_ranges(text)
        records += layered(file.row_id(text), text, ranges, layers, document.meta, document.line)
    lost.report(file)
    return iter(records)


def _annotation(tasks: Sequence[_Task], offsets: Offsets, lost: Losses) -> Annotation:
    accepted = [task for task in tasks if task.answer == "accept"]
    lost[Loss.REJECTED] += sum(task.answer in _ANSWERS[1:] for task in tasks)
    lost[Loss.UNCONFIRMED] += sum(len(t.spans or ()) for t in tasks if t.answer not in _ANSWERS)
    if not accepted:
        skipped = any(task.answer == "ignore" for task in tasks)
        return Annotation(State.SKIPPED if skipped else State.TODO)
    is_partial = all(task.view == _ONE_SPAN for task in accepted)
    marks = Marks(lost, State.DRAFT if is_partial else State.DONE)
    labels: dict[Range, str] = {}

    def add(span: _Span, *, is_end: bool = False) -> tuple[int, int, str]:
        place = offsets.quoted(span.start, span.end, span.text)
        label = span.label or (labels.get(place, "token") if is_end else "")
        key = (*place, label)
        if key not in marks.places:
            lost[Loss.BARE_ENDS] += is_end and not span.label
            marks.add(Span(*key), key)
            labels[place] = label or "token"
        return key

    for task in accepted:
        for span in task.spans or ():
            if span.answer == "accept":
                add(span)
            else:
                lost[Loss.REJECTED] += 1
        for link in task.relations or ():
            head, tail = (add(end, is_end=True) for end in (link.head_span, link.child_span))
            marks.link(head, tail, link.label or "")
        marks.categories += map(str, task.accept or ())
        if task.label and task.view != _ONE_SPAN:
            marks.categories.append(task.label)
        marks.notes.append(str(task.user_input or ""))
    return marks.annotation()
