"""Takes the lines of a PDF's text layer, each with its place on its page."""

import math
import re
import threading
import unicodedata
from ctypes import c_double
from functools import partial
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tlpdesk.errors import file_errors
from tlpdesk.formats.documents.flow import tidy
from tlpdesk.formats.inputs import InputFile
from tlpdesk.text.characters import raised

# PDFium may be used by one thread at a time.
_TURN = threading.Lock()
# PDFium puts \x02 or \ufffe for a hyphen that ends a line, and no line break after it.
_LINE = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_HAN_SPACE = re.compile(
    r"(?<=[\u2e80-\u9fff\uff00-\uffef]) (?=\S)|(?<=\S) (?=[\u2e80-\u9fff\uff00-\uffef])"
)
_EXPONENT = re.compile(r"[-+−]?\d+")
_PIECE = re.compile(r"\S+")
# In sizes of the type: the least gap between two cells, and the width of a narrow letter.
_CELL_GAP, _NARROW = 1.5, 0.4
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# Fonts give one shape to a character and to its radical, and many PDFs then name the radical.
# Unicode relates the Kangxi radicals to their characters, but not those of its supplement.
_RADICALS = (
    "⺟母⺠民⻁虎⻄西⻅见⻆角⻉贝⻋车⻑長⻒镸⻓长⻔门⻘青⻙韦⻚页⻛风⻜飞⻝食⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤"
    "⻨麦⻩黄⻬齐⻮齿⻰龙⻳龟"
)
_PLAIN = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
} | {ord(radical): own for radical, own in zip(_RADICALS[::2], _RADICALS[1::2], strict=True)}
# The Kangxi radical's own character is the traditional one.
_PLAIN[0x2F3E] = "户"


class Line(NamedTuple):
    """In points, from the page's top left corner as it is shown. `size` is that of the type.
    `cells` are its pieces if wide `gaps` part them, each from its left to its right."""

    text: str
    left: float
    right: float
    top: float
    size: float
    hyphenated: bool = False
    cells: tuple[str, ...] = ()
    gaps: tuple[tuple[float, float], ...] = ()


class Page(NamedTuple):
    """`garbled` is true where it has text, in fonts that do not say which characters they draw."""

    number: int
    width: float
    height: float
    lines: list[Line]
    garbled: bool = False


def read_pages(file: InputFile) -> list[Page]:
    file.check_size()
    with _TURN, file_errors(file.path), file.path.open("rb") as stream:
        try:
            document = pdfium.PdfDocument(stream)
            try:
                return [_page(document[at], at + 1) for at in range(len(document))]
            finally:
                document.close()
        except pdfium.PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise (file.locked() if is_locked else file.damaged()) from error


def _page(page: pdfium.PdfPage, number: int) -> Page:
    layer = _Layer(page)
    lines: list[Line] = []
    for line in filter(None, map(layer.line, _LINE.finditer(layer.text))):
        if lines and _is_exponent(lines[-1], line):
            last, power = lines.pop(), raised(line.text)
            cells = (*last.cells[:-1], *(cell + power for cell in last.cells[-1:]))
            line = last._replace(text=last.text + power, right=line.right, cells=cells)
        lines.append(line)
    page.close()
    whole = "".join(line.text for line in lines)
    if 2 * len(_UNREADABLE.findall(whole)) > len(whole):
        return Page(number, layer.width, layer.height, [], garbled=True)
    return Page(number, layer.width, layer.height, lines)


def _is_raised(size: float, baseline: float, line_size: float, line_baseline: float) -> bool:
    return size < 0.9 * line_size and 0.15 < (line_baseline - baseline) / line_size < 0.8


def _is_exponent(line: Line, after: Line) -> bool:
    """PDFium gives one that ends a line as a line of its own."""
    return (
        bool(_EXPONENT.fullmatch(after.text))
        and abs(after.left - line.right) < 0.5 * line.size
        and _is_raised(after.size, after.top + after.size, line.size, line.top + line.size)
    )


class _Layer:
    """A page's characters, each of which has its index in `text`."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._layer = layer = page.get_textpage()
        self.width, self.height = page.get_size()
        self._box, self._turn = page.get_bbox(), page.get_rotation()
        self._x, self._y = c_double(), c_double()
        # Taken one by one, since only then does each character keep the index of its box.
        codes = (raw.FPDFText_GetUnicode(layer.raw, at) for at in range(layer.count_chars()))
        self.text = "".join([chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes])

    def line(self, found: re.Match[str]) -> Line | None:
        start, end = found.span()
        seen = [at for at in range(start, end) if not self.text[at].isspace()]
        size, baseline = median_high(map(self._size_and_baseline, seen[:: len(seen) // 5 + 1]))
        left, right = self._edges(seen[0])[0], self._edges(seen[-1])[1]
        if not math.isfinite(left + right + baseline + size):
            return None
        own = _EXPONENT.sub(partial(self._with_exponent, start, size, baseline), found[0])
        gaps = self._gaps(start, end, size)
        cuts = pairwise([start, *gaps, end])
        cells = tuple(self._clean(own[a - start : b - start], a) for a, b in cuts)
        if not (text := " ".join(filter(None, cells))):
            return None
        is_hyphenated = own[-1] in "\x02\ufffe"
        line = Line(text, left, right, baseline - size, size, is_hyphenated)
        return line._replace(cells=cells, gaps=tuple(gaps.values())) if gaps else line

    def _clean(self, own: str, start: int) -> str:
        own = _HAN_SPACE.sub(partial(self._unless_generated, start), own)
        own = own.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return tidy(own.rstrip("\x02\ufffe").translate(_PLAIN))

    def _with_exponent(
        self, start: int, size: float, baseline: float, number: re.Match[str]
    ) -> str:
        """As plain digits, 10⁵ would read as 105."""
        first, at = start + number.start(), start + number.end()
        while at > first and _is_raised(*self._size_and_baseline(at - 1), size, baseline):
            at -= 1
        return number[0][: at - first] + raised(number[0][at - first :])

    def _gaps(self, start: int, end: int, size: float) -> dict[int, tuple[float, float]]:
        """By the index at which the text goes on."""
        pieces = [
            (own, self._origin(own.start())[0]) for own in _PIECE.finditer(self.text, start, end)
        ]
        gaps = {}
        for (piece, left), (following, right) in pairwise(pieces):
            # A character's box is slow to get, and most words plainly leave no room.
            if right - left > (_NARROW * len(piece[0]) + _CELL_GAP) * size:
                reach = self._edges(piece.end() - 1)[1]
                if right - reach > _CELL_GAP * size:
                    gaps[following.start()] = reach, right
        return gaps

    def _unless_generated(self, offset: int, space: re.Match[str]) -> str:
        """PDFium puts a space in any gap, such as those of a justified Chinese line."""
        at = offset + space.start()
        if raw.FPDFText_IsGenerated(self._layer.raw, at) != 1:
            return " "
        gap = self._edges(at + 1)[0] - self._edges(at - 1)[1]
        return " " * (gap > 0.45 * self._size_and_baseline(at - 1)[0])

    def _shown(self, x: float, y: float) -> tuple[float, float]:
        x0, y0, _x1, y1 = self._box
        across, down = (y - y0, x - x0) if self._turn in (90, 270) else (x - x0, y1 - y)
        if self._turn in (180, 270):
            return self.width - across, self.height - down
        return across, down

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._layer.raw, index, self._x, self._y)
        return self._shown(self._x.value, self._y.value)

    def _edges(self, index: int) -> list[float]:
        left, low, right, high = self._layer.get_charbox(index, loose=True)
        return sorted((self._shown(left, low)[0], self._shown(right, high)[0]))

    def _size_and_baseline(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetMatrix(self._layer.raw, index, matrix := raw.FS_MATRIX())
        size = raw.FPDFText_GetFontSize(self._layer.raw, index) * math.hypot(matrix.c, matrix.d)
        return abs(size), self._origin(index)[1]
