"""Reads and writes doccano: JSONL or JSON, old and new, and its zip of one file for each user."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.errors import OffsetsError, UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools import bundles
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.marks import Layer, Marks, layered, record_ranges
from tlpdesk.formats.tools.objects import (
    JSON_SUFFIXES,
    Object,
    first_objects,
    given_id,
    json_line,
    metadata,
    objects,
    person,
    placed,
)
from tlpdesk.formats.tools.offsets import Offsets
from tlpdesk.formats.tools.outgoing import FileNames, count_marks, documents, finished, layer_name
from tlpdesk.formats.writer import Export, Files
from tlpdesk.i18n import _

_SPAN_KEYS = ("entities", "label", "labels", "annotations")
_USED = {*_SPAN_KEYS, "id", "relations", "cats", "Comments", "offsets"}
_USED |= {"annotation_approver", "comment_count"}
_OURS = {"spans", "passages", "words", "annotator", "model"}
_LABEL_LIST = "label_config.json"
_UNITS = "utf-16"


class _Entity(Struct):
    """Old versions give a label's number and its user, and no offsets for a category."""

    label: str | int
    start_offset: int | None = None
    end_offset: int | None = None
    id: int | str | None = None
    user: int | str | None = None


class _Link(Struct):
    from_id: int | str
    to_id: int | str
    type: str | int | None = None


_Item = _Entity | tuple[int, int, str | int] | str


@dataclass
class _Document:
    name: str | int
    text: str
    meta: Object
    line: int
    layers: dict[Layer, Annotation] = field(default_factory=dict)


def _is_label_list(task: Object) -> bool:
    return "text" in task and bool(task.keys() & {"background_color", "backgroundColor"})


def _is_span(item: object) -> bool:
    if isinstance(item, dict):
        return "start_offset" in item or ("label" in item and bool(item.keys() & {"user", "word"}))
    return isinstance(item, list) and len(item) == 3 and isinstance(item[0], int)


def _is_export(file: InputFile) -> bool:
    tasks = [
        task for task in first_objects(file) if isinstance(task.get("text", task.get("data")), str)
    ]
    if not tasks or any(task.keys() & _OURS for task in tasks):
        return False
    lists = [task[key] for task in tasks for key in _SPAN_KEYS if isinstance(task.get(key), list)]
    return (
        any(_is_span(items[0]) for items in lists if items)
        or (len(lists) >= len(tasks) and ("Comments" in tasks[0] or not any(lists)))
        or _is_label_list(tasks[0])
    )


def _first(file: InputFile) -> tuple[object, ...] | None:
    """What each user's file of one export has in common."""
    task = first_objects(file)[0] if _is_export(file) else {}
    return (task["id"], task.get("text"), task.get("data")) if "id" in task else None


def is_doccano(file: InputFile) -> bool:
    if not bundles.is_zip(file):
        return _is_export(file)
    names = bundles.ending(bundles.names_in(file), JSON_SUFFIXES)
    return bool(names) and bundles.member_is(file, names[0], _is_export)


@bundles.also_zipped
def read_doccano(file: InputFile) -> Iterator[Record]:
    lost = Losses()
    sources, lost[Loss.FILES] = bundles.members(file, JSON_SUFFIXES)
    is_team = file.path.is_dir() or bundles.has_twin(file, _first)
    sources = [source for source in sources if source.path.name != _LABEL_LIST] or sources
    found: dict[Hashable, _Document] = {}
    people = []
    for source in sources:
        # doccano calls the file "all" where everyone shared one set of annotations.
        stem = source.path.stem.strip()
        annotator = stem if is_team and stem.lower() not in ("all", GOLD, "") else None
        people += [annotator] if annotator else []
        _Reading(source, annotator, lost).into(found)
    if people:
        bundles.notice_team(file, people)
    unmarked = (not any(a.state is State.DONE for a in d.layers.values()) for d in found.values())
    lost[Loss.UNMARKED] = sum(unmarked)
    lost.report(file)
    for own in found.values():
        ranges = record_ranges(own.text)
        yield from layered(own.name, own.text, ranges, own.layers, own.meta, own.line)


class _Reading:
    def __init__(self, file: InputFile, annotator: str | None, lost: Losses) -> None:
        self._file, self._annotator, self._lost = file, annotator, lost
        self._numbered = False

    @cached_property
    def _names(self) -> dict[str, str]:
        path = self._file.path.with_name(_LABEL_LIST)
        listed = objects(InputFile(path)) if path.is_file() else ()
        return {str(label.get("id")): str(label.get("text")) for _line, label in listed}

    def into(self, found: dict[Hashable, _Document]) -> None:
        file = self._file
        for number, (line, task) in enumerate(objects(file), 1):
            if _is_label_list(task):
                raise file.error(
                    _("This is doccano's list of labels. Import the exported dataset instead.")
                )
            key = next((k for k in (*file.options.text_columns, "text") if k in task), "data")
            with placed(file, line, number):
                text = msgspec.convert(task.get(key), str | None) or ""
                if not text.strip():
                    self._lost[Loss.BLANK] += 1
                    continue
                layers = self._layers(task, text)
            name = given_id(file, task.get("id"))
            name = file.row_id(text) if name is None else name
            meta = metadata(task, _USED | {key})
            known = found.setdefault((name, text), _Document(name, text, meta, line))
            self._lost[Loss.EARLIER] += len(known.layers.keys() & layers.keys())
            known.layers |= layers
        if self._numbered:
            file.notice(
                _(
                    "The labels are only numbers here. For their names, export the labels from "
                    "doccano as label_config.json, and put that in the same folder."
                )
            )

    def _label(self, label: str | int) -> str:
        if isinstance(label, str):
            return label
        self._numbered |= str(label) not in self._names
        return self._names.get(str(label), f"label {label}")

    def _layers(self, task: Object, text: str) -> dict[Layer, Annotation]:
        given = (task.get(key) for key in (*_SPAN_KEYS, "cats"))
        listed = [item for items in given if isinstance(items, list) for item in items]
        marks: dict[str | None, Marks] = defaultdict(lambda: Marks(self._lost))
        entities: list[tuple[_Entity, Range]] = []
        for item in msgspec.convert(listed, list[_Item], strict=False):
            if isinstance(item, tuple):
                entities.append((_Entity(item[2]), item[:2]))
            elif isinstance(item, str):
                marks[self._annotator].categories.append(item)
            elif item.start_offset is not None and item.end_offset is not None:
                entities.append((item, (item.start_offset, item.end_offset)))
            elif item.user is not None and item.start_offset == item.end_offset:
                marks[self._whose(item)].categories.append(self._label(item.label))
            else:
                raise UserError(_("A span has no offsets. Give it start_offset and end_offset."))
        places = self._places(text, [place for _entity, place in entities], task.get("offsets"))
        owners = {}
        for (entity, _given), place in zip(entities, places, strict=True):
            owners[entity.id] = owner = self._whose(entity)
            marks[owner].add(Span(*place, self._label(entity.label)), entity.id)
        for link in msgspec.convert(task.get("relations") or [], list[_Link], strict=False):
            owner = owners.get(link.from_id, self._annotator)
            marks[owner].link(link.from_id, link.to_id, self._label(link.type or ""))
        for comment in msgspec.convert(task.get("Comments") or [], list[str | dict[str, Any]]):
            note = comment if isinstance(comment, str) else str(comment.get("comment", ""))
            marks[self._annotator].notes.append(note)
        for own in marks.values():
            # doccano exports every text for every user, whether or not they have seen it.
            own.state = State.DONE if own.spans or own.categories else State.TODO
        return {Layer(name): own.annotation() for name, own in marks.items()}

    def _whose(self, entity: _Entity) -> str | None:
        return person(entity.user) or self._annotator

    def _places(self, text: str, given: list[Range], stated: object) -> list[Range]:
        """The mouse gives UTF-16 units and a script code points, and only our own lines say which
        they have. Where both are possible and differ, the user must choose."""
        offsets = Offsets(text)
        points = [offsets.as_points(*place) for place in given]
        units = [offsets.as_units(*place) for place in given]
        chosen = _UNITS if stated == _UNITS else self._file.options.offsets
        if not chosen and None not in points and None not in units and points != units:
            one, other = next(
                (text[slice(*a)], text[slice(*b)])
                for a, b in zip(points, units, strict=True)
                if a and b and a != b
            )
            raise OffsetsError(
                _(
                    "doccano does not say how it counted here. In code points, as after an import "
                    "by script, a span is “{points}”. In UTF-16, as after marking with the mouse, "
                    "it is “{units}”. Choose the right one (--offsets code-points or utf-16)."
                ).format(points=one[:80], units=other[:80])
            )
        places = units if chosen == _UNITS or (not chosen and None in points) else points
        if None in places:
            raise offsets.outside(*given[places.index(None)])
        return list(filter(None, places))


def _line(record: Record, lost: Losses) -> bytes:
    """In UTF-16, which is what doccano's page draws and adds. doccano keeps `id`, `offsets` and
    `meta` and gives them back, but fails on a file whose lines differ in their keys."""
    whole, offsets = finished(record, lost), Offsets(record.text)
    count_marks(whole, lost)
    lost[Loss.NOTHING] += whole.state is State.DONE and not whole.spans
    entities = [
        {
            "id": number,
            "label": span.label,
            "start_offset": offsets.to_units(span.start),
            "end_offset": offsets.to_units(span.end),
        }
        for number, span in enumerate(whole.spans)
    ]
    relations = [
        {"id": number, "from_id": link.head, "to_id": link.tail, "type": link.label}
        for number, link in enumerate(whole.relations)
    ]
    task = {"id": record.id, "text": record.text, "entities": entities, "relations": relations}
    return json_line(task | {"offsets": _UNITS, "meta": record.meta})


def _advise(export: Export) -> None:
    export.written.notices.append(
        _("In doccano, give the project “Allow overlapping spans” and “Use relation labeling”.")
    )


def write_doccano(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    for layers in documents(records, export):
        out.write(_line(layers[0], export.lost))
    _advise(export)


def doccano_files(records: Iterable[Record], export: Export) -> Files:
    names = FileNames(export.lost)
    lines: dict[str, list[bytes]] = defaultdict(list)
    for layers in documents(records, export):
        for record in layers:
            lines[names[layer_name(record)]].append(_line(record, export.lost))
    yield from ((f"{name}.jsonl", b"".join(own)) for name, own in lines.items())
    _advise(export)
