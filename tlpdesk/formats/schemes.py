"""Reads and writes a scheme as a table, and reads doccano's and brat's lists of labels."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tlpdesk.corpus.scheme import LABEL_KEYS, Kind, Label
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import decode_json
from tlpdesk.formats.sheets import unguarded
from tlpdesk.formats.table import column_key, open_table
from tlpdesk.formats.workbook import is_table, open_lines
from tlpdesk.i18n import _

MOST_LABELS = 5000
# Each field's names, as a table's columns or as keys in JSON. The first is the one that is written.
_FIELDS = {
    "name": ("name", "label", "text", "名称", "标签"),
    "kind": ("kind", "type", "task_type", "类型"),
    "colour": ("colour", "color", "background_color", "backgroundcolor", "颜色"),
    "key": ("key", "suffix_key", "suffixkey", "快捷键"),
    "guideline": ("guideline", "description", "说明"),
    "heads": ("from", "heads"),
    "tails": ("to", "tails"),
}
_KINDS = {kind.value: kind for kind in Kind} | {
    **dict.fromkeys(("", "label", "entity", "标签", "实体"), Kind.SPAN),
    "关系": Kind.RELATION,
    "类别": Kind.CATEGORY,
}
_BRAT_KINDS = {"[entities]": "span", "[events]": "span", "[relations]": "relation"}

# A line's number, and its fields.
_Entry = tuple[int, Mapping[str, Any]]


def read_scheme(file: InputFile) -> list[Label]:
    suffix = file.path.suffix.lower()
    readers = {".json": _from_json, ".conf": _from_brat}
    entries = _from_table(file) if is_table(file) else readers.get(suffix, _from_lines)(file)
    lost: Counter[str] = Counter()
    labels = [label for line, own in entries if (label := _label(file, line, own, lost))]
    if not 0 < len(labels) <= MOST_LABELS:
        message = _("A scheme has from 1 to {most:,} labels, and this file has {n:,}.")
        raise file.error(message.format(most=MOST_LABELS, n=len(labels)))
    if lost:
        file.notice(_("Keys and colours that cannot be used here: {n:,}.").format(n=lost.total()))
    return labels


def _label(file: InputFile, line: int, own: Mapping[str, Any], lost: Counter[str]) -> Label | None:
    def cell(name: str) -> str:
        return str(own.get(name) or "").strip()

    def ends(name: str) -> tuple[str, ...]:
        listed = (
            own.get(name) if isinstance(own.get(name), list) else re.split("[|;；]", cell(name))
        )
        return tuple(filter(None, (" ".join(str(end).split()) for end in listed or ())))

    if not (name := " ".join(cell("name").split())):
        return None
    if (kind := _KINDS.get(column_key(cell("kind")))) is None:
        message = _("“{kind}” is not a kind. Write span, relation or category.")
        raise file.error(message.format(kind=cell("kind")), line)
    key = cell("key").upper() if cell("key").upper() in tuple(LABEL_KEYS) else ""
    colour = re.fullmatch(r"#?([0-9a-f]{6})", cell("colour").lower())
    lost.update(
        field for field, kept in (("key", key), ("colour", colour)) if cell(field) and not kept
    )
    shade = f"#{colour[1]}" if colour else ""
    return Label(name, shade, key, cell("guideline"), kind, ends("heads"), ends("tails"))


def _from_table(file: InputFile) -> Iterator[_Entry]:
    table = open_table(file, _FIELDS["name"])
    columns = {name: at for name, names in _FIELDS.items() if (at := table.find(names)) is not None}
    if "name" not in columns:
        if len(table.columns) == 1:
            yield from _from_lines(file)
            return
        message = _("Name the column of labels “name”. The columns are: {names}.")
        raise file.error(message.format(names=", ".join(table.columns)))
    for line, cells in table.rows():
        yield line, {name: unguarded(cells[at]) for name, at in columns.items()}


def _from_lines(file: InputFile) -> Iterator[_Entry]:
    with open_lines(file) as lines:
        yield from ((number, {"name": line}) for number, line in enumerate(lines, 1))


def _from_json(file: InputFile) -> Iterator[_Entry]:
    with file.open() as stream:
        listed = decode_json(file, stream.read())
    if not isinstance(listed, list) or not all(isinstance(own, dict | str) for own in listed):
        raise file.error(_("This is not a list of labels."))
    for own in listed:
        given = {key.lower(): value for key, value in own.items()} if isinstance(own, dict) else {}
        found = {
            field: next((given[name] for name in names if name in given), None)
            for field, names in _FIELDS.items()
        }
        yield 0, found if given else {"name": own}


def _from_brat(file: InputFile) -> Iterator[_Entry]:
    """A relation may be listed once for each pair of ends. Macros as ends stand for any label."""
    kind, found = "", dict[tuple[str, str], dict[str, list[str]]]()
    with file.open() as stream:
        for line in map(str.strip, stream):
            if line.startswith("["):
                kind = _BRAT_KINDS.get(line, "")
            elif kind and re.match(r"\w", line):
                ends = found.setdefault((line.split()[0], kind), {"heads": [], "tails": []})
                for own, role in zip(ends.values(), ("Arg1", "Arg2"), strict=True):
                    listed = re.search(rf"\b{role}:([^\s,]+)", line)
                    own += listed[1].split("|") if listed else []
    for (name, kind), ends in found.items():
        plain = {end: own for end, own in ends.items() if "<" not in "".join(own)}
        yield 0, {"name": name, "kind": kind, **plain}


def scheme_rows(labels: Iterable[Label]) -> Iterator[list[str]]:
    yield [names[0] for names in _FIELDS.values()]
    for own in labels:
        ends = (" | ".join(names) for names in (own.heads, own.tails))
        yield [own.name, own.kind.value, own.colour, own.key, own.guideline, *ends]
