"""Parses one WebAnno TSV 3 file into its layers, its text, and its rows in code points."""

import re
from dataclasses import dataclass, field
from functools import cache

from tlpdesk.corpus.annotation import Range
from tlpdesk.formats.inputs import MAX_PASSAGE, InputFile
from tlpdesk.formats.tools.offsets import Offsets
from tlpdesk.i18n import _
from tlpdesk.text.characters import trim

ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_LAYER = re.compile(r"#T_(SP|RL|CH)=([^|\s]+)(.*)")
_ROW = re.compile(r"(\d+-\d+(\.\d+)?)\t(\d{1,12})-(\d{1,12})\t")


@dataclass
class TsvLayer:
    """`first` is where its columns start among a row's cells. With none it still has one cell."""

    kind: str
    name: str
    columns: list[str]
    first: int


@dataclass
class Sheet:
    layers: list[TsvLayer] = field(default_factory=list)
    text: str = ""
    sentences: list[Range] = field(default_factory=list)
    rows: list[tuple[str, Range, list[str]]] = field(default_factory=list)


@dataclass
class _Row:
    line: int
    address: str
    is_token: bool
    start: int
    end: int
    cells: list[str]


def unescape(value: str) -> str:
    return _ESCAPED.sub(lambda found: ESCAPES.get(found[1], found[1]), value)


@cache
def _pieces(separator: str) -> re.Pattern[str]:
    return re.compile(rf"(?:\\.|[^\\{separator}])+", re.DOTALL)


def split(value: str, separator: str) -> list[str]:
    """Split where the separator is not escaped."""
    return _pieces(separator).findall(value) if separator in value else [value]


def read_sheet(file: InputFile) -> Sheet:
    sheet, width = Sheet(), 3
    blocks: list[tuple[list[str], list[_Row]]] = []
    with file.open() as stream:
        lines = ((n, line.rstrip("\n")) for n, line in enumerate(stream, 1) if not line.isspace())
        if not next(lines, (0, ""))[1].startswith("#FORMAT=WebAnno TSV 3"):
            raise file.error(_("This is not WebAnno TSV 3. Export it again as “WebAnno TSV v3”."))
        for number, line in lines:
            if line.startswith("#Text="):
                if not blocks or blocks[-1][1]:
                    blocks.append(([], []))
                # A spreadsheet pads lines with tabs. The text's own are escaped.
                blocks[-1][0].append(line.removeprefix("#Text=").rstrip("\t"))
            elif not blocks and (header := _LAYER.match(line)):
                columns = [name.strip() for name in header[3].split("|") if name.strip()]
                sheet.layers.append(TsvLayer(header[1], header[2], columns, width))
                width += max(1, len(columns))
            elif not line.startswith("#"):
                row, cells = _ROW.match(line), line.split("\t")
                if not (row and blocks and len(cells) >= width):
                    message = _(
                        "Expected a token's row with {n} columns, under a #Text= line, but it is "
                        "“{line}”."
                    )
                    raise file.error(message.format(n=width, line=line.strip()[:80]), number)
                cells[3:] = map(str.strip, cells[3:])
                blocks[-1][1].append(
                    _Row(number, row[1], not row[2], int(row[3]), int(row[4]), cells)
                )
    _lay_out(file, sheet, [block for block in blocks if block[1]])
    return sheet


def _lay_out(file: InputFile, sheet: Sheet, blocks: list[tuple[list[str], list[_Row]]]) -> None:
    """Offsets count UTF-16 units over the whole document, but what lay between the sentences is
    not in the file. It becomes line breaks."""
    pieces = []
    points = units = padding = 0
    for lines, rows in blocks:
        offsets, places = _placed(file, "\n".join(lines), rows)
        start, end = trim(offsets.text, 0, len(offsets.text))
        gap = rows[0].start - offsets.to_units(places[0][0]) - units
        padding += abs(gap)
        # Some scripts count each sentence from 0, and an excerpt starts far in.
        if gap < 0 or padding > MAX_PASSAGE + points:
            gap = int(points > 0)
        pieces += [("\n" if points else " ") * gap, offsets.text]
        base = points + gap
        if start < end:
            sheet.sentences.append((base + start, base + end))
        for row, (first, last) in zip(rows, places, strict=True):
            sheet.rows.append((row.address, (base + first, base + last), row.cells))
        points = base + len(offsets.text)
        units = rows[0].start - offsets.to_units(places[0][0]) + offsets.to_units(len(offsets.text))
    sheet.text = "".join(pieces)


def _placed(file: InputFile, written: str, rows: list[_Row]) -> tuple[Offsets, list[Range]]:
    """Each row's place in its sentence, under the first reading in which every token matches.
    Scripts that write this format often escape nothing, and count code points. Editors may
    leave spaces at the ends of lines."""
    wrong = rows[0]
    tidied = "\n".join(line.rstrip(" ") for line in written.split("\n"))
    for text in dict.fromkeys((unescape(written), written, unescape(tidied))):
        offsets = Offsets(text)
        for lead in dict.fromkeys((0, len(text) - len(text.lstrip()))):
            base = rows[0].start - lead
            for reading in (offsets.as_units, offsets.as_points):
                places = []
                for row in rows:
                    place, token = reading(row.start - base, row.end - base), row.cells[2]
                    if not place or (
                        row.is_token and text[slice(*place)] not in (token, unescape(token))
                    ):
                        wrong = row if row.line > wrong.line else wrong
                        break
                    places.append(place)
                else:
                    return offsets, places
    raise file.error(
        _(
            "The token “{token}” is not at its offsets in the #Text= line above. Export the file "
            "again, or correct it."
        ).format(token=wrong.cells[2][:80]),
        wrong.line,
    )
