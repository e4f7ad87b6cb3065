"""Takes the lines of a PDF's text layer, each with its place on its page."""

import math
import re
import threading
import unicodedata
from ctypes import c_double
from functools import partial
from statistics import median_high
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tlpdesk.errors import file_errors
from tlpdesk.formats.documents.flow import tidy
from tlpdesk.formats.inputs import InputFile

# PDFium may be used by one thread at a time.
_TURN = threading.Lock()
# PDFium puts \x02 or \ufffe for a hyphen that ends a line, and no line break after it.
_LINE = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_HAN_SPACE = re.compile(
    r"(?<=[\u2e80-\u9fff\uff00-\uffef]) (?=\S)|(?<=\S) (?=[\u2e80-\u9fff\uff00-\uffef])"
)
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
    """In points, from the page's top left corner as it is shown. `size` is that of the type."""

    text: str
    left: float
    right: float
    top: float
    size: float
    hyphenated: bool = False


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
    layer = page.get_textpage()
    width, height = page.get_size()
    x0, y0, _x1, y1 = page.get_bbox()
    turn = page.get_rotation()

    def shown(x: float, y: float) -> tuple[float, float]:
        across, down = (y - y0, x - x0) if turn in (90, 270) else (x - x0, y1 - y)
        return (width - across, height - down) if turn in (180, 270) else (across, down)

    def edges(index: int) -> list[float]:
        left, low, right, high = layer.get_charbox(index, loose=True)
        return sorted((shown(left, low)[0], shown(right, high)[0]))

    def size_and_baseline(index: int) -> tuple[float, float]:
        matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
        raw.FPDFText_GetMatrix(layer.raw, index, matrix)
        raw.FPDFText_GetCharOrigin(layer.raw, index, x, y)
        size = raw.FPDFText_GetFontSize(layer.raw, index) * math.hypot(matrix.c, matrix.d)
        return abs(size), shown(x.value, y.value)[1]

    # Taken one by one, since only then does each character keep the index of its box.
    codes = (raw.FPDFText_GetUnicode(layer.raw, at) for at in range(layer.count_chars()))
    text = "".join([chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes])

    def unless_generated(offset: int, space: re.Match[str]) -> str:
        """PDFium puts a space in any gap, such as those of a justified Chinese line."""
        at = offset + space.start()
        if raw.FPDFText_IsGenerated(layer.raw, at) != 1:
            return " "
        return " " * (edges(at + 1)[0] - edges(at - 1)[1] > 0.45 * size_and_baseline(at - 1)[0])

    lines = []
    for found in _LINE.finditer(text):
        seen = [at for at in range(*found.span()) if not text[at].isspace()]
        size, baseline = median_high(map(size_and_baseline, seen[:: len(seen) // 5 + 1]))
        own = _HAN_SPACE.sub(partial(unless_generated, found.start()), found[0])
        own = own.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        words = own.rstrip("\x02\ufffe")
        if clean := tidy(words.translate(_PLAIN)):
            left, right = edges(seen[0])[0], edges(seen[-1])[1]
            if math.isfinite(left + right + baseline + size):
                lines.append(Line(clean, left, right, baseline - size, size, words != own))
    page.close()
    whole = "".join(line.text for line in lines)
    if 2 * len(_UNREADABLE.findall(whole)) > len(whole):
        return Page(number, width, height, [], garbled=True)
    return Page(number, width, height, lines)
