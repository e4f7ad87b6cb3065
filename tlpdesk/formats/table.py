"""Finds the table in a CSV file or a spreadsheet: its header and its rows. Cells stay as typed."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from tlpdesk.formats.inputs import MAX_FILE_BYTES, InputFile
from tlpdesk.formats.workbook import Row, Sheet, is_workbook, open_sheet
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold
from tlpdesk.text.sentences import is_finished

_DELIMITERS = ",;\t|"
# Stands in for the delimiter of a table with one column, whose commas are part of the text.
_NO_DELIMITER = "\x1f"
_SAMPLE_LINES = 300
_SAMPLE_SIZE = 100_000
_TITLE_ROWS = 20
_LONGEST_NAME = 40
_NUMBER = regex.compile(r"\s*[-+]?\d[\d.,:/ -]*")
_WORD = regex.compile(r"\p{Han}{1,3}|[\w--\p{Han}]+", regex.V1)
_HEADING = regex.compile(
    r"(?i)text|descr|comment|remark|notes?\b|summary|detail|title|work.?order|sentence|terms?\b"
    r"|文本|描述|内容|说明|备注|名称|现象|记录|术语|句子"
)


def column_key(name: str) -> str:
    """Column names match whatever their case, width and spacing."""
    return " ".join(fold(name).split())


@dataclass(frozen=True)
class Table:
    file: InputFile
    columns: list[str]
    header_line: int
    delimiter: str
    spaced: bool
    sheet: Sheet | None = None
    sheet_names: Sequence[str] = ()

    def find(self, names: Iterable[str]) -> int | None:
        """The index of the first of these columns that the table has."""
        keys = [column_key(column) for column in self.columns]
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def index(self, name: str) -> int:
        found = self.columns.index(name) if name in self.columns else self.find([name])
        if found is None:
            raise self.file.error(
                _("There is no column called “{name}”. The columns are: {columns}.").format(
                    name=name, columns=", ".join(self.columns)
                )
            )
        return found

    def rows(self) -> Iterator[Row]:
        """Each row below the header that is not blank, with the line where it starts. A report
        that was laid out in pages has its header again on each."""
        rows, last = self._rows(), self.columns[-1]
        if len(self.columns) == 1:
            return rows
        return (
            row for row in rows if row[1][-1].strip() != last or _distinct(row[1]) != self.columns
        )

    def _rows(self) -> Iterator[Row]:
        if self.sheet:
            yield from (row for row in self.sheet.rows() if row[0] > self.header_line)
            return
        width = len(self.columns)
        with self.file.open() as stream:
            reader = csv.reader(
                islice(stream, self.header_line, None),
                delimiter=self.delimiter,
                skipinitialspace=self.spaced,
                strict=True,
            )
            line = self.header_line + 1
            try:
                for cells in reader:
                    if len(cells) != width:
                        cells = self._fit(cells, line)
                    if "".join(cells).strip():
                        yield line, cells
                    line = self.header_line + reader.line_num + 1
            except csv.Error as error:
                raise self.file.error(
                    _(
                        "A cell starts with a quotation mark that does not close at its end. Put "
                        "the whole cell in quotes and double those inside it, or save the file "
                        "from a spreadsheet."
                    ),
                    line,
                ) from error

    def _fit(self, cells: list[str], line: int) -> list[str]:
        width = len(self.columns)
        if "".join(cells[width:]).strip():
            raise self.file.error(
                _(
                    "The row has {cells} cells, but the header has {columns}. Put quotes around "
                    "a cell that contains “{delimiter}”."
                ).format(cells=len(cells), columns=width, delimiter=self.delimiter),
                line,
            )
        return cells[:width] + [""] * (width - len(cells))


def open_table(file: InputFile, expected: Collection[str], *, certain: bool = False) -> Table:
    """`expected` names columns that may be there, which tells a header from a title above it.
    Unless they are `certain` to be, such a name below the first full row is just a cell."""
    keys = set(map(column_key, expected))

    def is_expected(cells: list[str]) -> bool:
        return not keys.isdisjoint(map(column_key, cells))

    sheet, sheet_names = open_sheet(file, is_expected) if is_workbook(file) else (None, [])
    if sheet:
        samples = {_NO_DELIMITER: list(islice(sheet.rows(), _SAMPLE_LINES))}
    else:
        csv.field_size_limit(MAX_FILE_BYTES - 1)
        with file.open() as stream:
            lines = list(islice(stream, _SAMPLE_LINES))
        samples = {delimiter: _sample(lines, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(samples, key=lambda candidate: _regularity(samples[candidate]))
    if not samples[delimiter]:
        raise file.error(_("The file is empty."))
    named = [
        (len(cells) > 1, -line, candidate == delimiter, candidate, cells)
        for candidate, rows in samples.items()
        for line, cells in rows[:_TITLE_ROWS]
        if is_expected(cells)
    ]
    line, header = _first_full_row(samples[delimiter])
    *rank, candidate, cells = max(named, default=(False, 0, False, "", []))
    if cells and (certain or len(cells) == 1 or len(cells) != len(header) or -rank[1] <= line):
        line, delimiter, header = -rank[1], candidate, cells
    elif _is_data(header):
        file.notice(_("The table has no header, so its first row is read as data."))
        line, header = 0, [""] * len(header)
    if len(header) == 1:
        delimiter = _NO_DELIMITER
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    if spaced:
        header = [name.strip().strip('"') for name in header]
    return Table(file, _distinct(header), line, delimiter, spaced, sheet, sheet_names)


def looks_like_table(file: InputFile) -> bool:
    """Whether plain text has tabs between columns and names them, as Excel's "Unicode Text"."""
    with file.open() as stream:
        lines = stream.read(_SAMPLE_SIZE).splitlines(keepends=True)[:_SAMPLE_LINES]
    rows = _sample(lines, "\t") if any("\t" in line for line in lines) else []
    if len(rows) < 2 or _regularity(rows)[0] < 0.8:
        return False
    header = _first_full_row(rows)[1]
    are_names = all(len(cell) <= _LONGEST_NAME and not is_finished(cell) for cell in header)
    return are_names and _is_header(header, len(header))


def _sample(lines: list[str], delimiter: str) -> list[Row]:
    """The rows that are not blank, each with the line where it ends."""
    reader = csv.reader(lines, delimiter=delimiter)
    return [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(cells) for _line, cells in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _regularity(rows: list[Row]) -> tuple[float, int]:
    width, count = _usual_width(rows)
    return (count / len(rows) if width > 1 else 0, width)


def _first_full_row(rows: list[Row]) -> Row:
    """A title fills few of the table's columns, and the header fills most."""
    width, count = _usual_width(rows)
    if width == 1 or count < 0.6 * len(rows):
        return rows[0]
    filled = [sum(bool(cell.strip()) for cell in cells) for _line, cells in rows]
    used = max(filled)
    for at, (row, size) in enumerate(zip(rows[:_TITLE_ROWS], filled, strict=False)):
        # A row of group headings has gaps, and the real header stands under it.
        below = rows[at + 1][1] if at + 1 < len(rows) else []
        if size < used and row[1][0].strip() and _is_header(below, used):
            continue
        # A table written with its index has no name over the first column.
        if len(row[1]) >= used and size + (not row[1][0].strip()) > used / 2:
            return row
    return rows[0]


def _is_header(cells: list[str], width: int) -> bool:
    names = [cell for cell in cells if cell.strip() and not _NUMBER.fullmatch(cell)]
    return len(names) == width and any(map(_HEADING.search, names))


def _is_data(cells: list[str]) -> bool:
    """Whether the row that should be the header holds numbers or, alone, reads like a sentence."""
    if any(map(_HEADING.search, cells)):
        return False
    return (
        any(map(_NUMBER.fullmatch, cells)) if len(cells) > 1 else len(_WORD.findall(cells[0])) > 1
    )


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"#{number}"
        names.append(f"{name} #{number}" if name in names else name)
    return names
