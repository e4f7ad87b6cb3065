"""Reads queries and relevance judgements, and writes runs, as TREC lays them out."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import BinaryIO
from urllib.parse import quote

from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.jsonl import read_jsonl
from tlpdesk.formats.rows import read_rows
from tlpdesk.formats.workbook import is_workbook, open_lines
from tlpdesk.i18n import _

# Document ids with their scores, best first.
Ranked = list[tuple[str, float]]

_SPACE = re.compile(r"\s")
_TOPIC = re.compile(r"<top(?:ic)?\b", re.IGNORECASE)
_FIELD = re.compile(
    r"<(num|title|query|desc)[^>]*>\s*(?:(?:Number|Topic|Description)\s*:)?([^<]*)", re.IGNORECASE
)
_ATTRIBUTE = re.compile(r"""[^>]*\b(?:number|num|id)\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
_ID_NAMES = ("id", "_id", "qid", "query_id", "query-id", "num")
# Without a tab, only a plain number is taken for an id: "P-101 seal leak" is all query.
_NUMBERED = re.compile(r'([^\t]+?)\s*\t\s*(.+)|("?[Qq]?\d+"?)(?:[.:)]?\s+|[:、：;]|,(?!\d))(.+)')
_HEADER = re.compile(r'"?([\w-]+)"?[\t,;]')
_GRADE = re.compile(r"[-+]?\d+(\.\d*)?")


def trec_id(id_: str) -> str:
    """White space parts the columns, so in an id it is written as in a URL."""
    return _SPACE.sub(lambda space: quote(space[0]), id_)


def query_key(id_: str) -> str:
    """Topics write the number 51 as 051, and judgements as 51."""
    return re.sub(r"^0+(?=\d+$)", "", trec_id(id_))


def read_queries(file: InputFile) -> dict[str, str]:
    """By id, from TREC topics, JSONL, CSV, or lines with or without an id before the text. A query
    with no id has its number."""
    queries: dict[str, str] = {}
    for number, (id_, text, line) in enumerate(_queries(file), 1):
        id_ = id_ or str(number)
        if id_ in queries:
            raise file.error(_("The query id “{id}” is repeated.").format(id=id_), line)
        if not text.strip():
            raise file.error(_("The query “{id}” has no text.").format(id=id_), line)
        queries[id_] = text.strip()
    if not queries:
        raise file.error(_("There are no queries in this file."))
    return queries


def _queries(file: InputFile) -> Iterator[tuple[str, str, int]]:
    with open_lines(file) as lines:
        whole = "".join(lines)
    is_json = whole.lstrip().startswith("{")
    has_cells = file.path.suffix.lower() == ".csv" or is_workbook(file)
    # A table whose first row is numbered has no header.
    if is_json or (has_cells and not _NUMBERED.match(whole.lstrip())):
        for record in (read_jsonl if is_json else read_rows)(file):
            named = (str(v).strip() for name, v in record.meta.items() if name.lower() in _ID_NAMES)
            id_ = next(named, "") if is_row_hash(str(record.id)) else str(record.id)
            yield id_, record.text, record.line
    elif _TOPIC.search(whole):
        for topic in _TOPIC.split(whole)[1:]:
            fields = {name.lower(): " ".join(text.split()) for name, text in _FIELD.findall(topic)}
            attribute = _ATTRIBUTE.match(topic)
            text = fields.get("title") or fields.get("query") or fields.get("desc", "")
            yield (
                query_key(attribute[1] if attribute else fields.get("num", "")),
                html.unescape(text),
                0,
            )
    else:
        yield from _query_lines(file, whole)


def _query_lines(file: InputFile, whole: str) -> Iterator[tuple[str, str, int]]:
    lines = [(n, text) for n, line in enumerate(whole.split("\n"), 1) if (text := line.strip())]
    if lines and (header := _HEADER.match(lines[0][1])) and header[1].lower() in _ID_NAMES:
        del lines[0]
    parts = {line: _NUMBERED.fullmatch(text) for line, text in lines}
    # Numbering the rest by place would give them other queries' judgements.
    has_ids = 2 * sum(map(bool, parts.values())) > len(parts) or any("\t" in t for _n, t in lines)
    for line, text in lines:
        if not has_ids:
            yield "", text, line
        elif match := parts[line]:
            id_, query = (cell.strip().strip('"') for cell in filter(None, match.groups()))
            yield id_, query, line
        else:
            message = _("The other lines are an id and a query. Put a tab between them here too.")
            raise file.error(message, line)


def read_judgements(file: InputFile) -> dict[str, set[str]]:
    """Each query's relevant documents: those with a grade above zero. The second of the four
    columns, which TREC does not use, may be left out."""
    relevant: dict[str, set[str]] = defaultdict(set)
    with open_lines(file) as stream:
        lines = ((n, text) for n, line in enumerate(stream, 1) if (text := line.strip()))
        for at, (number, text) in enumerate(lines):
            cells = _cells(text)
            if len(cells) in (3, 4) and _GRADE.fullmatch(cells[-1]):
                if float(cells[-1]) > 0:
                    relevant[query_key(cells[0])].add(trec_id(cells[-2]))
            elif cells and text[0] != "#" and (at or any(map(str.isdigit, text))):
                message = _(
                    "A judgement is a query's id, 0, a document's id and a grade: 1 0 d7 1."
                )
                raise file.error(message, number)
    if not relevant:
        raise file.error(_("No document is judged relevant in this file."))
    return dict(relevant)


def _cells(line: str) -> list[str]:
    """Spreadsheets part them with tabs, commas or semicolons, and may quote them."""
    ways = (line.split(sign) for sign in ("\t", None, ",", ";"))
    cells = next((cells for cells in ways if len(cells) >= 3), [line])
    return [text for cell in cells if (text := cell.strip(' ",;'))]


def write_run(run: Mapping[str, Ranked], out: BinaryIO) -> None:
    for query, ranked in run.items():
        lines = (
            f"{trec_id(query)} Q0 {trec_id(id_)} {rank} {score:.6f} tlpdesk\n"
            for rank, (id_, score) in enumerate(ranked, 1)
        )
        out.write("".join(lines).encode())
