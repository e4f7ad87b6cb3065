"""Writes brat: a .txt and an .ann for each document, with annotation.conf and visual.conf."""

import json
import re
from collections.abc import Iterable, Iterator

import msgspec

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.scheme import Kind
from tlpdesk.formats.brat import CONFIG, NAMES_MARK, Names
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.outgoing import (
    FileNames,
    count_confidences,
    documents,
    finished,
    layer_name,
    trimmed,
)
from tlpdesk.formats.writer import Export, Files

# A line of an .ann file cannot quote these, so a span that holds one is written in pieces.
_PIECE = re.compile(r"[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


class _Types:
    """The labels as brat's syntax allows them, each with a name of its own."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.kinds: dict[Kind, dict[str, None]] = {kind: {} for kind in Kind}
        self._taken: set[str] = set()

    def name(self, kind: Kind, label: str) -> str:
        if label not in self.names:
            name = re.sub(r"^-|[^\w-]", "_", label)
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self.names[label] = name
        self.kinds[kind][self.names[label]] = None
        return self.names[label]


def _lines(text: str, whole: Annotation, types: _Types, lost: Losses) -> Iterator[str]:
    negated: list[str] = []
    notes: list[tuple[str, str]] = []
    for number, span in enumerate(whole.spans, 1):
        pieces = list(_PIECE.finditer(text, span.start, span.end))
        places = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        quote = " ".join(piece[0] for piece in pieces)
        yield f"T{number}\t{types.name(Kind.SPAN, span.label)} {places}\t{quote}\n"
        negated += [f"T{number}"] * span.negated
        notes += ((f"T{number}", line) for line in _PIECE.findall(span.note))
    for number, link in enumerate(whole.relations, 1):
        name = types.name(Kind.RELATION, link.label)
        yield f"R{number}\t{name} Arg1:T{link.head + 1} Arg2:T{link.tail + 1}\n"
        negated += [f"R{number}"] * link.negated
    yield from (f"A{number}\tNegation {target}\n" for number, target in enumerate(negated, 1))
    for number, (target, note) in enumerate(notes, 1):
        yield f"#{number}\tAnnotatorNotes {target}\t{note}\n"
    lost[Loss.MARKS] += len(whole.categories) + bool(whole.note or whole.question)
    lost[Loss.NOTHING] += whole.state is State.DONE and not whole.spans
    count_confidences(whole, lost)


def brat_files(records: Iterable[Record], export: Export) -> Files:
    """With every layer, a folder for each."""
    lost, types = export.lost, _Types()
    ids, people = FileNames(lost), FileNames(lost)
    colours = {
        types.name(label.kind, label.name): label.colour
        for label in export.options.scheme
        if label.kind is not Kind.CATEGORY
    }
    for layers in documents(records, export):
        lost[Loss.META] += bool(layers[0].meta)
        for record in layers:
            folder = f"{people[layer_name(record)]}/" if export.options.every_layer else ""
            path = folder + ids[str(record.id)]
            whole = trimmed(record.text, finished(record, lost), lost)
            yield f"{path}.txt", record.text.encode()
            yield f"{path}.ann", "".join(_lines(record.text, whole, types, lost)).encode()
    changed = {name: label for label, name in types.names.items() if name != label}
    lost[Loss.RELABELLED] = len(changed)
    names = Names(changed, ids.changed, people.changed, export.options.every_layer)
    yield CONFIG, _joined(_config(types, names))
    yield "visual.conf", _joined(_visual(types, colours))


def _joined(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _config(types: _Types, names: Names) -> Iterator[str]:
    # As ASCII, so that no character of a name can end the comment.
    yield NAMES_MARK + json.dumps(msgspec.to_builtins(names))
    yield from ("", "[entities]", *types.kinds[Kind.SPAN], "", "[relations]")
    yield "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    yield from (f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in types.kinds[Kind.RELATION])
    yield from ("", "[events]", "", "[attributes]", "Negation\tArg:<ANY>")


def _visual(types: _Types, colours: dict[str, str]) -> Iterator[str]:
    yield "[labels]"
    for label, name in types.names.items():
        yield f"{name} | {' '.join(label.replace('|', ' ').split()) or name}"
    yield from ("", "[drawing]")
    for name in types.kinds[Kind.SPAN]:
        if colours.get(name):
            yield f"{name}\tbgColor:{colours[name]}, fgColor:white"
