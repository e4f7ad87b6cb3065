"""Writes tables for spreadsheets, in which users' text must stay text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO

from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import replacing
from tlpdesk.i18n import _

Cell = str | int | float | None
Rows = Iterable[Sequence[Cell]]

# Excel's limits. A cell's is in UTF-16 units.
MAX_ROWS, MAX_COLUMNS, MAX_CELL, MAX_TITLE = 1_048_576, 16_384, 32_767, 31
_FORMULA = re.compile(r"\s*[=+\-@]")
_NOT_IN_TITLE = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
_WIDTHS = range(9, 61)


def csv_bytes(rows: Rows) -> bytes:
    """With a byte order mark, which Excel needs to read Chinese. Text that would run as a
    formula gets an apostrophe before it."""
    out = io.StringIO()
    csv.writer(out).writerows(
        ["'" + c if isinstance(c, str) and _FORMULA.match(c) else c for c in row] for row in rows
    )
    return out.getvalue().encode("utf-8-sig")


def unguarded(cell: str) -> str:
    """A cell as it was before `csv_bytes` wrote it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_table(path: Path, title: str, rows: Rows) -> None:
    """As XLSX if the path is named so, and else as CSV."""
    with replacing(path) as out:
        if path.suffix.lower() == ".xlsx":
            write_xlsx(out, {title: rows})
        else:
            out.write(csv_bytes(rows))


def write_xlsx(out: BinaryIO, sheets: Mapping[str, Rows]) -> int:
    """Each table's first row is its header. A table that is too long for one sheet goes on to the
    next. Gives the number of cells that were too long, and were cut."""
    import xlsxwriter

    # The library writes nothing before it is closed, and needs a stream that can seek.
    made = io.BytesIO()
    book = xlsxwriter.Workbook(made, {"in_memory": True, "use_zip64": True})
    bold, plain = book.add_format({"bold": True}), book.add_format()
    cut = 0
    for title, table in sheets.items():
        rows = iter(table)
        header = next(rows, ())
        body = list(islice(rows, MAX_ROWS - 1))
        while True:
            sheet = book.add_worksheet(_title(title, book.sheetnames))
            for number, row in enumerate([header, *body]):
                if len(row) > MAX_COLUMNS:
                    raise UserError(_("The table has more columns than Excel allows. Export CSV."))
                for column, cell in enumerate(row):
                    cut += _write_cell(sheet, number, column, cell, plain if number else bold)
            _arrange(sheet, header, body)
            if not (body := list(islice(rows, MAX_ROWS - 1))):
                break
    book.close()
    out.write(made.getbuffer())
    return cut


def _title(wanted: str, taken: Iterable[str]) -> str:
    name, used = _NOT_IN_TITLE.sub(" ", wanted).strip() or "-", set(map(str.lower, taken))
    endings = (f" {n}" if n > 1 else "" for n in count(1))
    titles = (_clipped(name, MAX_TITLE - len(ending)) + ending for ending in endings)
    return next(title for title in titles if title.lower() not in used)


def _clipped(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")


def _write_cell(sheet: Any, row: int, column: int, cell: Cell, style: Any) -> bool:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell, style)
    elif isinstance(cell, (int, float)) and abs(cell) < 10**15:  # Excel keeps 15 digits.
        sheet.write_number(row, column, cell, style)
    elif cell is not None and (text := str(cell)):
        kept = _clipped(text, MAX_CELL) if 2 * len(text) > MAX_CELL else text
        if kept.startswith("<r>") and kept.endswith("</r>"):
            # The library takes such a string for ready-made XML, and would not escape it.
            sheet.write_rich_string(row, column, kept[0], style, kept[1:])
        else:
            sheet.write_string(row, column, kept, style)
        return kept != text
    return False


def _arrange(sheet: Any, header: Sequence[Cell], body: list[Sequence[Cell]]) -> None:
    sheet.freeze_panes(1, 0)
    if header:
        sheet.autofilter(0, 0, len(body), len(header) - 1)
    for column in range(len(header)):
        shown = (str(row[column] or "") for row in (header, *body[:200]) if column < len(row))
        # A Han character takes three bytes, and two columns. The filter's button takes three.
        width = 3 + max((len(text) + len(text.encode())) // 2 for text in shown)
        sheet.set_column(column, column, min(max(width, _WIDTHS[0]), _WIDTHS[-1]))
