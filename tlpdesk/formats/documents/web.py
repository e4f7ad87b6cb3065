"""Reads HTML: the text that a browser would show, or the cells of its tables."""

from collections import Counter
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from tlpdesk.corpus.record import Record
from tlpdesk.formats.documents.flow import (
    Block,
    as_records,
    is_repeatable,
    report,
    row_blocks,
    tidy,
)
from tlpdesk.formats.documents.numerals import numeral, whole
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import too_deep
from tlpdesk.i18n import _
from tlpdesk.text.characters import join_lines, raised

_UNSEEN = frozenset(
    ("head", "script", "style", "template", "noscript", "select", "rt", "rp", "annotation", "xml")
)
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | {
    "address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend",
    "li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_WIDEST_CELL = 100
_LEFT_OUT = {
    "pictures": _("Pictures left out: {n:,}."),
    "menus": _("Navigation menus left out: {n:,}."),
}

# A row's cells by their column.
_Cells = dict[int, list[Block]]


def read_html(file: InputFile) -> Iterator[Record]:
    walk = _Walk()
    blocks = walk.blocks(_parse(file))
    report(file, walk.lost, _LEFT_OUT)
    yield from as_records(file, blocks)


def html_tables(file: InputFile) -> list[list[list[str]]]:
    """The rows of each table. Many maintenance systems export these under the name ".xls"."""
    tables = []
    for table in _parse(file).iter("table"):
        if table.find(".//table") is None:
            tables.append(
                [
                    [
                        "\n".join(block.text for block in cells.get(at, ()))
                        for at in range(max(cells, default=-1) + 1)
                    ]
                    for cells in _Walk().rows(table)
                ]
            )
    return tables


def _parse(file: InputFile) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    with file.open() as stream:
        root = etree.fromstring(b"<html>" + stream.read().encode(), parser)
    # The parser mends any markup, and gives up only at its own limits.
    for error in parser.error_log:
        if error.level_name == "FATAL":
            if "depth" in error.message:
                raise too_deep(file)
            raise file.error(_("Part of the page is too large to read. Save it as text."))
    return root


class _Walk:
    def __init__(self) -> None:
        self.lost: Counter[str] = Counter()
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._number = ""

    def blocks(self, holder: Element) -> list[Block]:
        outer, self._blocks = self._blocks, []
        self._inside(holder, False)
        self._end_line()
        found, self._blocks = self._blocks, outer
        return found

    def rows(self, table: Element) -> Iterator[_Cells]:
        hanging: dict[int, tuple[int, list[Block]]] = {}
        for row in table.iter("tr"):
            if next(row.iterancestors("table")) is not table or _is_hidden(row):
                continue
            cells = {at: own for at, (_left, own) in hanging.items()}
            hanging = {at: (left - 1, own) for at, (left, own) in hanging.items() if left > 1}
            column = 0
            for cell in row:
                while column in cells:
                    column += 1
                if _is_hidden(cell):
                    continue
                own = cells[column] = self.blocks(cell)
                width = min(whole(cell.get("colspan"), 1) or 1, _WIDEST_CELL)
                if (height := whole(cell.get("rowspan"), 1)) > 1:
                    hanging |= dict.fromkeys(range(column, column + width), (height - 1, []))
                    hanging[column] = height - 1, own if is_repeatable(own) else []
                column += width
            yield dict(sorted(cells.items()))

    def _end_line(self) -> None:
        if text := tidy(join_lines("".join(self._pieces).split("\n"))):
            self._blocks.append(Block(f"{self._number} {text}".strip()))
            self._number = ""
        self._pieces = []

    def _add(self, text: str | None, verbatim: bool) -> None:
        for at, line in enumerate((text or "").split("\n") if verbatim else [text or ""]):
            if at:
                self._end_line()
            self._pieces.append(line)

    def _inside(self, holder: Element, verbatim: bool) -> None:
        self._add(holder.text, verbatim)
        number = whole(holder.get("start"), 1)
        for element in holder:
            if holder.tag == "ol" and element.tag == "li":
                self._end_line()
                number = whole(element.get("value"), number)
                self._number = numeral(number, _LIST_STYLES.get(holder.get("type", ""), "")) + "."
                number += 1
            self._element(element, verbatim or element.tag == "pre")
            self._add(element.tail, verbatim)

    def _element(self, element: Element, verbatim: bool) -> None:
        tag = element.tag
        if _is_hidden(element):
            return
        if tag in ("nav", "img", "svg"):
            self.lost["menus" if tag == "nav" else "pictures"] += 1
        elif tag == "sup" and not len(element):
            self._pieces.append(raised(element.text or ""))
        elif tag not in _BLOCKS:
            self._inside(element, verbatim)
        else:
            self._end_line()
            if tag in _HEADINGS:
                if text := " ".join(block.text for block in self.blocks(element)):
                    self._blocks.append(Block(text, is_heading=True))
            elif tag == "table" and element.find(".//tr") is not None:
                self._table(element)
            else:
                self._inside(element, verbatim)
                self._end_line()
            self._number = "" if tag == "li" else self._number

    def _table(self, table: Element) -> None:
        self._add(table.text, False)
        for element in table:
            if element.tag != "tr" and element.find(".//tr") is None:
                self._element(element, False)
            self._add(element.tail, False)
        self._end_line()
        rows = [block for cells in self.rows(table) for block in row_blocks(list(cells.values()))]
        self._blocks += rows


def _is_hidden(element: Element) -> bool:
    return (
        element.tag in _UNSEEN
        or element.get("hidden") is not None
        or "display:none" in element.get("style", "").replace(" ", "").lower()
    )
