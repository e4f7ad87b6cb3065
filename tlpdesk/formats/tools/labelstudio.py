"""Reads Label Studio's JSON and JSON-MIN exports."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Span, State
from tlpdesk.corpus.record import Record
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.marks import NEGATIONS, Layer, Marks, layered, record_ranges
from tlpdesk.formats.tools.objects import (
    Object,
    first_objects,
    given_id,
    metadata,
    objects,
    person,
    placed,
)
from tlpdesk.formats.tools.offsets import Offsets
from tlpdesk.i18n import _

# Label Studio numbers its tasks anew, so a document's own id travels among the data.
ID_KEY = "tlpdesk_id"
_MIN_KEYS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "id")


class _Value(Struct):
    """`text` is a span's quotation, or what was typed in a text area. In HTML, `start` and `end`
    are paths instead of offsets."""

    start: int | str | None = None
    end: int | str | None = None
    text: str | list[str] | None = None
    labels: list[str] | None = None
    choices: list[str] | None = None
    taxonomy: list[list[str]] | None = None

    def __post_init__(self) -> None:
        if str(self.start).isdecimal() and str(self.end).isdecimal():
            self.start, self.end = int(self.start or 0), int(self.end or 0)


class _Remarks(Struct):
    text: list[str] = []


class _Result(Struct):
    """A region, something said of a region with the same id, a choice, or a relation."""

    type: str = "labels"
    id: str | int | None = None
    value: _Value | None = None
    to_name: str | None = None
    meta: _Remarks | None = None
    score: float | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: str | None = None
    labels: list[str] | None = None


class _Work(Struct):
    """`annotator` is ours, since Label Studio refuses a `completed_by` that it does not know."""

    result: list[_Result] | None = None
    completed_by: Any = None
    annotator: str | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    model_version: str | None = None


class _Task(Struct):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[_Work | int] | None = None
    completions: list[_Work | int] | None = None
    predictions: list[_Work | int] | None = None
    drafts: list[Any] | None = None

    def works(self) -> list[_Work]:
        return [w for w in self.annotations or self.completions or () if isinstance(w, _Work)]


def _is_full(task: Object) -> bool:
    return isinstance(task.get("data"), dict) and not isinstance(task.get("text"), str)


def _is_regions(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and {"start", "end", "labels"} <= first.keys()


def is_label_studio(file: InputFile) -> bool:
    return any(
        _is_full(task)
        or ("spans" not in task and any(map(_is_regions, task.values())))
        or {"annotation_id", "lead_time"} <= task.keys()
        for task in first_objects(file)
    )


def _from_min(row: Object) -> _Task:
    """JSON-MIN has a row for each annotation, with the data and the regions side by side."""
    keys = [key for key, value in row.items() if _is_regions(value)]
    regions = [{"value": region} for key in keys for region in row[key]]
    work = {"result": regions, "completed_by": row.get("annotator")}
    task = {
        "id": row.get("id"),
        "data": {key: value for key, value in row.items() if key not in (*keys, *_MIN_KEYS)},
        "annotations": [work] if regions or row.get("annotation_id") else [],
    }
    return msgspec.convert(task, _Task, strict=False)


def _text_key(file: InputFile, tasks: list[_Task]) -> str:
    """The project's config names it, but is not exported. The spans' quotations show it."""
    lengths: Counter[str] = Counter()
    votes: Counter[str] = Counter()
    for task in tasks:
        texts = {key: value for key, value in task.data.items() if isinstance(value, str)}
        lengths.update({key: len(text) for key, text in texts.items() if key != ID_KEY})
        for result in (result for work in task.works() for result in work.result or ()):
            value = result.value
            if value and isinstance(value.start, int) and isinstance(value.end, int):
                place = slice(value.start, value.end)
                votes.update(key for key, text in texts.items() if text[place] == value.text)
                votes[result.to_name or ""] += 1
    asked = file.options.text_columns[:1]
    if not lengths or (asked and asked[0] not in lengths):
        raise file.error(
            _("These tasks have no text under that name. Their texts are: {names}.").format(
                names=", ".join(lengths)
            )
            if lengths
            else _("These Label Studio tasks hold no text.")
        )
    return max(asked or lengths, key=lambda key: (votes[key], key == "text", lengths[key]))


def read_label_studio(file: InputFile) -> Iterator[Record]:
    lost = Losses()
    tasks: list[tuple[int, _Task]] = []
    rows: dict[object, _Task] = {}
    for number, (line, given) in enumerate(objects(file), 1):
        with placed(file, line, number):
            if _is_full(given):
                tasks.append((line, msgspec.convert(given, _Task, strict=False)))
                continue
            task = _from_min(given)
        first = rows.setdefault(object() if task.id is None else task.id, task)
        if first is task:
            tasks.append((line, task))
        else:
            first.annotations = [*first.works(), *task.works()]
    if rows:
        file.notice(_("JSON-MIN holds no relations. If there are any, import the full JSON."))
    key = _text_key(file, [task for _line, task in tasks])
    records: list[Record] = []
    for number, (line, task) in enumerate(tasks, 1):
        text = task.data.get(key)
        if not (isinstance(text, str) and text.strip()):
            lost[Loss.BLANK] += 1
            continue
        with placed(file, line, number):
            layers = _layers(task, Offsets(text), lost)
        name = given_id(file, task.data.get(ID_KEY, task.id))
        name = file.row_id(text) if name is None else name
        meta = metadata(task.data, {key, ID_KEY})
        records += layered(name, text, record_ranges(text), layers, meta, line)
    lost.report(file)
    return iter(records)


def _layers(task: _Task, offsets: Offsets, lost: Losses) -> dict[Layer, Annotation]:
    """One account may annotate a task twice, and the second is then a layer of its own."""
    layers: dict[Layer, Annotation] = {}
    repeats: Counter[Layer] = Counter()

    def put(layer: Layer, annotation: Annotation) -> None:
        repeats[layer] += 1
        names = (f"{layer.model or layer.annotator or 'user'} ({n})" for n in count(repeats[layer]))
        while layer in layers:
            layer = Layer(model=next(names)) if layer.model else Layer(next(names))
        layers[layer] = annotation

    works = task.works()
    # A star is a ruling only if it picks one of several. An import stars them all.
    is_ruled = len(works) > 1 and sum(bool(work.ground_truth) for work in works) == 1
    for work in works:
        annotation = _annotation(work, offsets, lost)
        put(Layer((work.annotator or "").strip() or person(work.completed_by)), annotation)
        if is_ruled and work.ground_truth and not work.was_cancelled:
            layers.setdefault(Layer(), annotation)
    for guess in task.predictions or ():
        if isinstance(guess, _Work):
            model = (guess.model_version or "").strip() or "Label Studio"
            put(Layer(model=model), _annotation(guess, offsets, lost))
        else:  # Only its number was exported.
            lost[Loss.UNCONFIRMED] += 1
    lost[Loss.UNCONFIRMED] += len(task.drafts or ())
    return layers


def _annotation(work: _Work, offsets: Offsets, lost: Losses) -> Annotation:
    marks = Marks(lost, State.SKIPPED if work.was_cancelled else State.DONE)
    remarks: list[tuple[object, _Value]] = []
    for result in work.result or ():
        value = result.value or _Value()
        if result.type == "relation":
            ends = result.from_id, result.to_id
            ways = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(result.direction or "")
            for head, tail in ways or [ends]:
                for label in result.labels or [""]:
                    marks.link(head, tail, label)
        elif value.start is None:
            _add_for_all(value, marks)
        elif not (isinstance(value.start, int) and isinstance(value.end, int)):
            lost[Loss.OTHER] += 1
        elif result.type == "labels" or (value.taxonomy and result.id not in marks.places):
            quote = value.text if isinstance(value.text, str) else None
            place = offsets.quoted(value.start, value.end, quote)
            note = "\n".join(result.meta.text) if result.meta else ""
            for label in value.labels or ["/".join(path) for path in value.taxonomy or [[]]]:
                marks.add(Span(*place, label, result.score, note=note), result.id)
        else:
            remarks.append((result.id, value))
    for region, value in remarks:
        at = marks.places.get(region)
        if at is not None and isinstance(value.text, list):
            note = "\n".join(filter(None, [marks.spans[at].note, *value.text]))
            marks.spans[at] = replace(marks.spans[at], note=note)
        elif at is not None and any(choice.lower() in NEGATIONS for choice in value.choices or ()):
            marks.spans[at] = replace(marks.spans[at], negated=True)
        else:
            lost[Loss.ATTRIBUTES] += 1
    return marks.annotation()


def _add_for_all(value: _Value, marks: Marks) -> None:
    """What was said of the whole text."""
    if value.choices or value.taxonomy:
        marks.categories += value.choices or map("/".join, value.taxonomy or ())
    elif isinstance(value.text, list):
        marks.notes += value.text
    else:
        marks.lost[Loss.OTHER] += 1
