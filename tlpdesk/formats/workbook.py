"""Opens one sheet of a spreadsheet as rows of text."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from tlpdesk.errors import file_errors
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import open_zip
from tlpdesk.formats.signatures import signature
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".et")

# A row's number, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    name: str
    height: int
    cells: Callable[[], Iterator[list[str]]]

    def rows(self) -> Iterator[Row]:
        """Those that are not blank."""
        return (row for row in enumerate(self.cells(), 1) if "".join(row[1]).strip())


def is_table(file: InputFile) -> bool:
    return file.path.suffix.lower() in (".csv", ".tsv", *WORKBOOK_SUFFIXES)


def is_workbook(file: InputFile) -> bool:
    """Delimited text that is only named like a spreadsheet is not."""
    kind = signature(file)
    return kind in ("zip", "office") or (
        kind == "markup" and file.path.suffix.lower() in (*WORKBOOK_SUFFIXES, ".html", ".htm")
    )


def open_sheet(file: InputFile, is_header: Callable[[list[str]], bool]) -> tuple[Sheet, list[str]]:
    """The sheet that the user named, or else the longest of those with a header that is expected,
    and the names of all that hold anything."""
    sheets, hidden = _html_sheets(file) if signature(file) == "markup" else _sheets(file)
    filled = [sheet for sheet in sheets if any(sheet.rows())]
    names = [sheet.name for sheet in filled]
    if not filled:
        raise file.error(_("The file is empty."))
    if asked := file.options.sheet:
        for sheet in filled:
            if fold(sheet.name).strip() == fold(asked).strip():
                return sheet, names
        message = _("There is no sheet called “{name}” that holds anything. Choose from: {names}.")
        raise file.error(message.format(name=asked, names=", ".join(names)))

    def rank(sheet: Sheet) -> tuple[bool, bool, int]:
        is_expected = any(is_header(cells) for _row, cells in islice(sheet.rows(), 20))
        return sheet.name not in hidden, is_expected, sheet.height

    chosen = max(filled, key=rank)
    if others := [name for name in names if name != chosen.name]:
        message = _("The sheet “{name}” is read. Choose a sheet (--sheet) to read: {names}.")
        file.notice(message.format(name=chosen.name, names=", ".join(others)))
    return chosen, names


@contextmanager
def open_lines(file: InputFile) -> Iterator[Iterable[str]]:
    """For a list that needs no header: a file's lines, or a sheet's with tabs between cells."""
    if is_workbook(file):
        rows = open_sheet(file, lambda _cells: False)[0].cells()
        yield ("\t".join(" ".join(cell.split()) for cell in cells) + "\n" for cells in rows)
    else:
        with file.open() as stream:
            yield stream


@contextmanager
def _refusals(file: InputFile) -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError as error:
        raise file.locked() from error
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise file.damaged() from error
        message = _(
            "A sheet spans more than 100 million cells. Delete stray cells far from the table, "
            "or save the table as CSV."
        )
        raise file.error(message) from error
    except BaseException as error:
        # A panic in the library is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise file.damaged() from error


def _sheets(file: InputFile) -> tuple[list[Sheet], set[str]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    file.check_size()
    merges = True
    if signature(file) == "zip":
        with open_zip(file) as archive:
            merges = "content.xml" not in archive.namelist()  # The library reads none from ODS.
    sheets = []
    with file_errors(file.path), file.path.open("rb") as stream, _refusals(file):
        book = CalamineWorkbook.from_filelike(stream)
        listed = [own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
        for own in listed:
            sheet = book.get_sheet_by_name(own.name, load_merged_cells=merges)
            if sheet.start is not None:
                sheets.append(Sheet(own.name, sheet.height, partial(_cells, sheet, merges)))
    return sheets, {own.name for own in listed if own.visible != SheetVisibleEnum.Visible}


def _cells(sheet: "CalamineSheet", merges: bool) -> Iterator[list[str]]:
    """A cell that is merged downwards belongs to each of its rows."""
    first_column = (sheet.start or (0, 0))[1]
    tall: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges if merges else []:
        if bottom > top and 0 <= left - first_column < sheet.width:
            tall[top].append((left - first_column, bottom))
    hanging: list[tuple[int, int, str]] = []
    rows: Iterator[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows):
        cells = [value if type(value) is str else _shown(value) for value in values]
        if "\r" in "".join(cells):
            cells = [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
        if hanging:
            hanging = [own for own in hanging if own[1] >= number]
            for column, _bottom, text in hanging if any(cells) else ():
                cells[column] = cells[column] or text
        if number in tall:
            hanging += [(column, bottom, cells[column]) for column, bottom in tall[number]]
        yield cells


def _shown(value: object) -> str:
    """Numbers have a spreadsheet's 15 digits, and dates are written year first."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(getattr(value, "value", value))  # An error such as #N/A has its text there.


def _html_sheets(file: InputFile) -> tuple[list[Sheet], set[str]]:
    from tlpdesk.formats.documents.web import html_tables

    if not (tables := html_tables(file)):
        raise file.error(_("No table was found. Open the file in Excel, and save it as XLSX."))
    sheets = []
    for number, rows in enumerate(tables, 1):
        width = max(map(len, rows), default=0)
        padded = [cells + [""] * (width - len(cells)) for cells in rows]
        sheets.append(Sheet(str(number), len(rows), padded.__iter__))
    return sheets, set()
