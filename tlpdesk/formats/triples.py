"""Triples as files: read from CSV, and written as CSV, GraphML, Turtle and Neo4j's import CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from msgspec import Struct

from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.sheets import csv_bytes, unguarded
from tlpdesk.formats.table import column_key, open_table
from tlpdesk.i18n import _

MAX_BYTES = 300 * 1024**2
_MAX_COUNT = 10**9


class Triple(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    head: str
    relation: str
    tail: str
    head_label: str = ""
    tail_label: str = ""
    negated: bool = False
    confirmed: bool = True
    count: int = 1
    confidence: float | None = None
    sentence: str = ""
    document: str = ""


# A triple with the ids of its ends, which hold no white space. Two nodes may have one name.
Edge = tuple[str, str, Triple]

_FIELDS = Triple.__struct_fields__
_OTHER_NAMES = {
    "head": ("subject", "source", "from", "entity1", "头实体", "主语", "主体", "实体1", "起点"),
    "relation": ("predicate", "relationship", "type", "关系", "谓语", "关系类型"),
    "tail": ("object", "target", "to", "entity2", "尾实体", "宾语", "客体", "实体2", "终点"),
    "head_label": ("head label", "head type", "头实体类型"),
    "tail_label": ("tail label", "tail type", "尾实体类型"),
    "negated": ("否定",),
    "sentence": ("evidence", "text", "句子", "原文"),
}
_FLAGS = dict.fromkeys(("yes", "true", "1", "y", "是"), True) | dict.fromkeys(
    ("no", "false", "0", "n", "否"), False
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TURTLE_ESCAPES = {code: f"\\u{code:04X}" for code in range(32)} | {34: '\\"', 92: "\\\\"}


def _within(kind: type[float], low: float, high: float) -> Callable[[str], float]:
    def convert(cell: str) -> float:
        if not low <= (number := kind(cell.replace(",", ".") if kind is float else cell)) <= high:
            raise ValueError(cell)
        return number

    return convert


def read_triples(file: InputFile) -> list[Triple]:
    with file_errors(file.path):
        if file.path.stat().st_size > MAX_BYTES:
            raise file.error(_("The file is larger than 300 MB. Split it into smaller files."))
    names = {field: (field, *_OTHER_NAMES.get(field, ())) for field in _FIELDS}
    table = open_table(file, names["head"] + names["relation"] + names["tail"])
    columns = {field: at for field in _FIELDS if (at := table.find(names[field])) is not None}
    if not columns.keys() >= set(_FIELDS[:3]):
        words = _("Name three columns “head”, “relation” and “tail”. The columns are: {names}.")
        raise file.error(words.format(names=", ".join(table.columns)))
    flag = lambda cell: _FLAGS[column_key(cell)], _("yes or no")
    converters: dict[str, tuple[Callable[[str], object], str]] = {
        "negated": flag,
        "confirmed": flag,
        "count": (_within(int, 1, _MAX_COUNT), _("a whole number above 0")),
        "confidence": (_within(float, 0, 1), _("a number from 0 to 1")),
    }
    triples = []
    for line, cells in table.rows():
        values: dict[str, Any] = {}
        for field, at in columns.items():
            if not (cell := cells[at].strip()):
                if field in _FIELDS[:3]:
                    words = _("The cell under “{name}” is empty. Fill it, or delete the row.")
                    raise file.error(words.format(name=table.columns[at]), line)
            elif field in converters:
                try:
                    values[field] = converters[field][0](cell)
                except (KeyError, ValueError):
                    words = _("“{name}” is “{cell}”, but must be {wanted}.")
                    wrong = words.format(name=field, cell=cell[:40], wanted=converters[field][1])
                    raise file.error(wrong, line) from None
            else:
                values[field] = unguarded(cell)
        triples.append(Triple(**values))
    if not triples:
        raise file.error(_("There are no triples under the header."))
    return triples


def _cell(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _write_csv(edges: Iterable[Edge], out: BinaryIO) -> None:
    rows = ([_cell(getattr(triple, field)) for field in _FIELDS] for _h, _t, triple in edges)
    out.write(csv_bytes([_FIELDS, *rows]))


def _ends(edge: Edge) -> Iterator[tuple[str, str, str]]:
    head, tail, triple = edge
    yield head, triple.head, triple.head_label
    yield tail, triple.tail, triple.tail_label


def as_networkx(edges: Iterable[Edge], clean: Callable[[str], str] = str) -> Any:
    """A MultiDiGraph. Nodes have `name` and `label`, and edges the triples' other fields."""
    import networkx as nx

    graph = nx.MultiDiGraph()
    for number, edge in enumerate(edges):
        for id_, name, label in _ends(edge):
            graph.add_node(clean(id_), name=clean(name), label=clean(label))
        values = ((field, getattr(edge[2], field)) for field in ("relation", *_FIELDS[5:]))
        known = {f: clean(v) if isinstance(v, str) else v for f, v in values if v is not None}
        graph.add_edge(clean(edge[0]), clean(edge[1]), number, **known)
    return graph


def _write_graphml(edges: Iterable[Edge], out: BinaryIO) -> None:
    import networkx as nx

    graph = as_networkx(edges, lambda text: _NOT_XML.sub(" ", text))
    nx.write_graphml_xml(graph, out, named_key_ids=True)


def _write_turtle(edges: Iterable[Edge], out: BinaryIO) -> None:
    """A negated fact is an OWL negative assertion, and never the triple itself."""

    def literal(text: str) -> str:
        return f'"{text.translate(_TURTLE_ESCAPES)}"'

    def iri(kind: str, name: str) -> str:
        return f"<urn:tlpdesk:{kind}:{quote(name, safe='')}>"

    out.write(
        b"@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
        b"@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        b"@prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        b"@prefix tlp: <urn:tlpdesk:> .\n\n"
    )
    named: set[str] = set()
    for edge in edges:
        triple, lines = edge[2], []
        head, tail, relation = (
            iri("node", edge[0]),
            iri("node", edge[1]),
            iri("relation", triple.relation),
        )
        things = [(relation, triple.relation, "")]
        for id_, name, label in _ends(edge):
            things += [(iri("node", id_), name, label and iri("label", label))]
            things += [(iri("label", label), label, "")] if label else []
        for thing, name, kind in (thing for thing in things if thing[0] not in named):
            named.add(thing)
            lines.append(f"{thing} rdfs:label {literal(name)}{kind and f' ; a {kind}'} .")
        if triple.negated:
            claim = f"owl:NegativePropertyAssertion ; owl:sourceIndividual {head} ; "
            claim += f"owl:assertionProperty {relation} ; owl:targetIndividual {tail}"
        else:
            lines.append(f"{head} {relation} {tail} .")
            claim = (
                f"rdf:Statement ; rdf:subject {head} ; rdf:predicate {relation} ; rdf:object {tail}"
            )
        for field in _FIELDS[6:]:
            if (value := getattr(triple, field)) not in (None, ""):
                written = literal(value) if isinstance(value, str) else _cell(value)
                claim += f" ;\n    tlp:{field} {written}"
        out.write("\n".join([*lines, f"[] a {claim} .\n"]).encode())


def _write_neo4j(edges: Iterable[Edge], nodes: BinaryIO, links: BinaryIO) -> None:
    """For `neo4j-admin database import`, which by default takes no line break in a cell. A
    negated fact has a type of its own, so that a query for the plain one does not find it."""
    kinds = ("negated:boolean", "confirmed:boolean", "count:int", "confidence:float")
    named: dict[str, Sequence[object]] = {}
    rows: list[Sequence[object]] = [(":START_ID", ":END_ID", ":TYPE", *kinds, *_FIELDS[9:])]
    for edge in edges:
        for id_, name, label in _ends(edge):
            named[id_] = id_, name, label.replace(";", ",") or "Node"
        kind = "NOT " * edge[2].negated + edge[2].relation
        rows.append((*edge[:2], kind, *(getattr(edge[2], f) for f in _FIELDS[5:])))
    for out, own in ((nodes, [("id:ID", "name", ":LABEL"), *named.values()]), (links, rows)):
        text = io.StringIO()
        csv.writer(text).writerows([" ".join(_cell(cell).split()) for cell in row] for row in own)
        out.write(text.getvalue().encode())


# Each format's suffix.
FORMATS = {"csv": ".csv", "graphml": ".graphml", "turtle": ".ttl", "neo4j": ".csv"}
_WRITERS = {"csv": _write_csv, "graphml": _write_graphml, "turtle": _write_turtle}


def write_triples(
    edges: Iterable[Edge], path: Path, format: str | None, inputs: Sequence[Path]
) -> list[Path]:
    """Give the files written. Neo4j takes two, whose names are made from `path`."""
    suffix = path.suffix.lower() or ".csv"
    chosen = format or next((name for name, own in FORMATS.items() if own == suffix), suffix)
    targets = [path]
    if chosen == "neo4j":
        targets = [path.with_name(f"{path.stem}-{part}.csv") for part in ("nodes", "relationships")]
    for target in targets:
        refuse_overwriting(target, inputs)
    if chosen not in FORMATS:
        words = _("Triples cannot be written as “{name}”. The formats are: {names}.")
        raise UserError(words.format(name=chosen, names=", ".join(FORMATS)))
    with replacing(targets[0]) as out:
        if chosen == "neo4j":
            with replacing(targets[1]) as links:
                _write_neo4j(edges, out, links)
        else:
            _WRITERS[chosen](edges, out)
    return targets
