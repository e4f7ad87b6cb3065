"""Writes Label Studio's JSON, and the labelling config that shows it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.scheme import Kind, labels_used
from tlpdesk.formats.tools.labelstudio import ID_KEY
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.objects import Object, json_line
from tlpdesk.formats.tools.outgoing import documents, finished
from tlpdesk.formats.writer import Export
from tlpdesk.i18n import _

# XML cannot hold these, and a config takes a value that starts with "$" for a key of the data.
_FORBIDDEN = re.compile("[\x00-\x1f\ufffe\uffff]|^\\$")
_NEGATED = "negated"


def _name(label: str) -> str:
    return _FORBIDDEN.sub("_", label)


def _result(kind: str, control: str, value: Object, **more: object) -> Object:
    return {"type": kind, "from_name": control, "to_name": "text", "value": value, **more}


def _results(text: str, whole: Annotation, lost: Losses) -> Iterator[Object]:
    for number, span in enumerate(whole.spans):
        place = {"start": span.start, "end": span.end, "text": text[span.start : span.end]}
        region = _result(
            "labels", "label", place | {"labels": [_name(span.label)]}, id=f"s{number}"
        )
        if span.note:
            region["meta"] = {"text": [span.note]}
        if span.confidence is not None:
            region["score"] = span.confidence
        yield region
        if span.negated:
            yield _result("choices", "negation", place | {"choices": [_NEGATED]}, id=f"s{number}")
    for link in whole.relations:
        lost[Loss.MARKS] += link.negated
        lost[Loss.CONFIDENCES] += link.confidence is not None
        ends = {"from_id": f"s{link.head}", "to_id": f"s{link.tail}", "direction": "right"}
        yield {"type": "relation", **ends, "labels": [_name(link.label)]}
    if whole.categories:
        yield _result("choices", "category", {"choices": list(map(_name, whole.categories))})
    if whole.note:
        yield _result("textarea", "note", {"text": [whole.note]})
    lost[Loss.MARKS] += bool(whole.question)


def write_label_studio(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    lost = export.lost
    colours = {(label.kind, label.name): label.colour for label in export.options.scheme}
    has_people = False
    out.write(b"[\n")
    for number, layers in enumerate(documents(records, export, models=True)):
        first = layers[0]
        works: dict[str, list[Object]] = {"annotations": [], "predictions": []}
        for record in layers:
            work: Object = {"annotator": record.annotator} if record.annotator else {}
            if all(part.annotation == Annotation(State.SKIPPED) for part in record.parts):
                work |= {"result": [], "was_cancelled": True}
            elif (whole := finished(record, lost)).state is State.DONE:
                work["result"] = list(_results(record.text, whole, lost))
                colours |= {label: "" for label in labels_used(whole) if label not in colours}
            else:
                continue
            if record.model:
                work["model_version"] = record.model
            else:  # Unless told otherwise, it takes whatever is imported for ground truth.
                work["ground_truth"] = export.options.every_layer and not record.annotator
            has_people |= bool(record.annotator)
            works["predictions" if record.model else "annotations"].append(work)
        own = {"text": first.text, ID_KEY: first.id}
        # Flat metadata makes columns there. It is nested only where a name would clash.
        clashes = first.meta.keys() & {*own, "meta"}
        data = own | ({"meta": first.meta} if clashes else first.meta)
        out.write(b"," * bool(number) + json_line({"data": data, **works}))
    out.write(b"]\n")
    lost[Loss.RELABELLED] = sum(_name(label) != label for _kind, label in colours)
    export.config = _config(colours)
    if has_people:
        export.written.notices.append(
            _("Label Studio will show every annotation under the name of whoever imports it.")
        )


def _config(colours: Mapping[tuple[Kind, str], str]) -> bytes:
    view = Element("View")

    def control(kind: Kind, group: str, item: str, **settings: str) -> None:
        names = {_name(name): colour for (own, name), colour in colours.items() if own is kind}
        if names or kind is Kind.SPAN:
            parent = SubElement(view, group, settings)
            for name, colour in names.items():
                look = {"background": colour} if colour and kind is Kind.SPAN else {}
                SubElement(parent, item, {"value": name} | look)

    control(Kind.RELATION, "Relations", "Relation")
    control(Kind.SPAN, "Labels", "Label", name="label", toName="text")
    SubElement(view, "Text", name="text", value="$text")
    negation = SubElement(view, "Choices", name="negation", toName="text", perRegion="true")
    SubElement(negation, "Choice", value=_NEGATED)
    control(Kind.CATEGORY, "Choices", "Choice", name="category", toName="text", choice="multiple")
    SubElement(view, "TextArea", name="note", toName="text", placeholder=_("Note"))
    indent(view)
    return f"{tostring(view, 'unicode')}\n".encode()
