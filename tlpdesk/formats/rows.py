"""Reads a table as documents: some columns are the text, and the others are metadata."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import regex

from tlpdesk.corpus.annotation import EMPTY
from tlpdesk.corpus.record import Part, Record
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.table import Table, open_table
from tlpdesk.formats.workbook import Row
from tlpdesk.i18n import _, ngettext

_TEXT_NAMES = ("text", "文本")
_LONGEST_TOTAL = 16
_DECIMAL = regex.compile(r"-?\d+\.\d+")
_TOTAL = regex.compile(
    r"(?i)\W*(?:(?:grand|sub)?[ -]?totals?|sum|[总總]?[合总總小共累] *[计計])\W*"
)
_NAME_OR_DATE = regex.compile(r"\p{L}{4}|\p{Han}{2}|\d[-/]\d")
_WORD = regex.compile(r"\p{Han}|\b\p{L}{2,}\b")


@dataclass(frozen=True)
class Columns:
    """`sure` is false where `text` is only the likeliest of several."""

    table: Table
    text: list[int]
    sure: bool
    id: int | None


def choose_columns(file: InputFile) -> Columns:
    asked = file.options.text_columns
    table = open_table(file, asked[:1] or _TEXT_NAMES, certain=bool(asked))
    text, sure = list(dict.fromkeys(map(table.index, asked))), True
    if not text:
        if (found := table.find(_TEXT_NAMES)) is None:
            found, sure = _wordiest(table)
            if len(table.columns) > 1:
                file.notice(_("The text is the column “{name}”.").format(name=table.columns[found]))
        text = [found]
    return Columns(table, text, sure, _id_column(table, text))


def _wordiest(table: Table) -> tuple[int, bool]:
    """The column with the most words in its distinct cells, and whether it has twice as many as
    any other."""
    sample = [cells for _line, cells in islice(table.rows(), 200)]
    if not sample:
        raise table.file.error(_("The table has a header, but no rows."))
    words = [
        sum(len(_WORD.findall(cell[:500])) for cell in {cells[index] for cells in sample})
        for index in range(len(table.columns))
    ]
    best = words.index(max(words))
    return best, all(2 * count < words[best] for at, count in enumerate(words) if at != best)


def _joined(cells: list[str], text: list[int]) -> str:
    if len(text) == 1:
        return cells[text[0]]
    return "\n".join(filter(None, (cells[at].strip() for at in text)))


def _id_column(table: Table, text: list[int]) -> int | None:
    if (asked := table.file.options.id_column) is not None:
        return table.index(asked) if asked else None
    found = table.find(["id"])
    if found is None or found in text:
        return None
    ids = [cells[found].strip() for _line, cells in table.rows() if _joined(cells, text).strip()]
    ids = list(filter(None, ids))
    if len(set(ids)) == len(ids):
        return found
    table.file.notice(_("The id column has repeats, so it is kept as metadata."))
    return None


def _is_total(text: str, others: Iterable[str]) -> bool:
    """Counted as a record, it would double every sum."""
    return bool(_TOTAL.fullmatch(text) and (rest := " ".join(others).strip())) and (
        not _NAME_OR_DATE.search(rest)
    )


def _as_resaved(cell: str) -> str:
    """A spreadsheet drops the zeros that end a number, and the row is still the same row."""
    cell = cell.strip()
    return cell.rstrip("0").rstrip(".") if cell[-1:] == "0" and _DECIMAL.fullmatch(cell) else cell


def read_rows(file: InputFile) -> Iterator[Record]:
    chosen = choose_columns(file)
    if not chosen.sure:
        message = _("Say which column holds the text (--text-column). The columns are: {names}.")
        raise file.error(message.format(names=", ".join(chosen.table.columns)))
    yield from table_records(chosen)


def table_records(chosen: Columns) -> Iterator[Record]:
    file, names = chosen.table.file, chosen.table.columns
    others = [(at, name) for at, name in enumerate(names) if at not in (*chosen.text, chosen.id)]
    # A column with no name is metadata only where it has something in it.
    unnamed = [name for at, name in others if name == f"#{at + 1}"]
    ids: set[str] = set()
    sheet = chosen.table.sheet
    heading = sheet.name if sheet and len(chosen.table.sheet_names) > 1 else ""
    blank = totals = breaks = 0
    above: Row = 0, []
    for line, cells in chosen.table.rows():
        # Rows are numbered as a spreadsheet shows them, whatever line breaks their cells hold.
        if line > above[0] + 1 and not sheet:
            breaks += "".join(above[1]).count("\n")
        above = line, cells
        text = _joined(cells, chosen.text)
        if not text.strip():
            blank += 1
            continue
        meta = {name: cells[at] for at, name in others} if others else {}
        if len(text) < _LONGEST_TOTAL and _is_total(text, meta.values()):
            totals += 1
            continue
        for name in unnamed:
            if not meta[name].strip():
                del meta[name]
        key = "" if chosen.id is None else cells[chosen.id].strip()
        if not key:
            # Sorted, so that moving a column does not make the row a new one.
            rest = sorted(filter(None, map(_as_resaved, meta.values()))) if meta else ()
            key = file.row_id(text.strip(), *rest)
        elif key in ids:
            raise file.error(
                _("The id “{id}” is repeated. Choose another id column, or none.").format(id=key),
                line,
            )
        else:
            ids.add(key)
        yield Record(
            key, text, (Part(0, len(text), EMPTY, heading, 0, line - breaks),), meta, line=line
        )
    if totals:
        file.notice(_("Rows of totals left out: {n:,}.").format(n=totals))
    if blank:
        file.notice(
            ngettext(
                "{n:,} row has no text and was left out.",
                "{n:,} rows have no text and were left out.",
                blank,
            ).format(n=blank)
        )
