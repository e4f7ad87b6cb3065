"""Reads a Word file in reading order, with the clause numbers that Word itself would show."""

from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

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
from tlpdesk.formats.documents.numerals import whole
from tlpdesk.formats.documents.wordstyles import Styles, attribute, value
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import open_zip, too_deep
from tlpdesk.i18n import _
from tlpdesk.text.characters import raised
from tlpdesk.text.sentences import is_finished

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, the second rendering of a shape, the reading above a character, and moved text.
_UNSEEN = frozenset(("pPr", "rPr", "sdtPr", "Fallback", "rt", "moveFrom"))
# The signs of the Symbol font that technical text uses, by their code in it.
_SYMBOLS = dict(
    zip(
        b"abgdeqlmprstfjwDFWS<=>\xa3\xb0\xb1\xb3\xb4\xb8\xb9\xbb\xd7\xae~-+",
        "αβγδεθλμπρστφϕωΔΦΩΣ<=>≤°±≥×÷≠≈⋅→~−+",
        strict=True,
    )
)
_LEFT_OUT = {
    "pictures": _("Pictures, drawings and embedded objects left out: {n:,}."),
    "contents": _("Lines of the table of contents left out: {n:,}."),
    "deleted": _("Tracked changes are read as accepted. Deletions left out: {n:,}."),
    "comments": _("Comments left out: {n:,}."),
    "symbols": _("Signs from a symbol font that are shown as “□”: {n:,}."),
    "foreign": _("Embedded documents left out, which saving the file in Word would add: {n:,}."),
}


def read_word(file: InputFile) -> Iterator[Record]:
    with open_zip(file) as archive:
        names = "document", "styles", "numbering", "footnotes", "endnotes"
        document, styles, numbering, *notes = (_part(file, archive, name) for name in names)
    if document is None:
        raise file.damaged()
    walk = _Walk(Styles(styles, numbering))
    blocks = [block for part in (document, *notes) if part is not None for block in walk(part)]
    if not blocks and walk.lost["pictures"]:
        raise file.scanned()
    report(file, walk.lost, _LEFT_OUT)
    yield from as_records(file, blocks)


def _part(file: InputFile, archive: ZipFile, name: str) -> Element | None:
    # Word's web edition calls the main part "document2.xml".
    wanted = f"word/{name}.xml", f"word/{name}2.xml"
    if not (found := next((own for own in archive.namelist() if own in wanted), None)):
        return None
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(archive.read(found), parser)
    except etree.XMLSyntaxError as error:
        raise (too_deep(file) if "depth" in str(error) else file.damaged()) from error


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _is_on(properties: Element | None, name: str) -> bool:
    found = None if properties is None else properties.find("{*}" + name)
    return found is not None and attribute(found) not in ("0", "false", "off")


class _Walk:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self.lost: Counter[str] = Counter()

    def __call__(self, holder: Element) -> list[Block]:
        blocks: list[Block] = []
        for element in holder:
            name = _name(element)
            if name == "p":
                blocks += self._paragraph(element)
            elif name == "tbl":
                blocks += self._table(element)
            elif name == "altChunk":
                self.lost["foreign"] += 1
            elif name not in _UNSEEN:
                blocks += self(element)
        return blocks

    def _paragraph(self, paragraph: Element) -> list[Block]:
        properties = paragraph.find("{*}pPr")
        style, look = self._styles.look(properties)
        pieces: list[str] = []
        boxed: list[Block] = []
        self._gather(paragraph, pieces, boxed)
        lines = list(filter(None, map(tidy, "".join(pieces).split("\n"))))
        if self._styles.is_contents(style):
            self.lost["contents"] += len(lines)
            return boxed
        is_deleted = properties is not None and properties.find("{*}rPr/{*}del") is not None
        if not is_deleted and (number := tidy(self._styles.number(style, look))):
            lines[:1] = [" ".join([number, *lines[:1]])]
        # Standards give a heading's style to numbered clauses that are whole sentences.
        if lines and self._styles.is_heading(style, look) and not is_finished(lines[-1]):
            return [Block(" ".join(lines), is_heading=True), *boxed]
        return [*map(Block, lines), *boxed]

    def _gather(self, holder: Element, pieces: list[str], boxed: list[Block]) -> None:
        for element in holder:
            name = _name(element)
            if name == "t":
                pieces.append(element.text or "")
            elif name == "r":
                self._run(element, pieces, boxed)
            elif name in _SIGNS:
                pieces.append(_SIGNS[name])
            elif name == "sym":
                pieces.append(self._symbol(element))
            elif name == "txbxContent":
                boxed += self(element)
            elif name == "del":
                self.lost["deleted"] += 1
            elif name == "commentReference":
                self.lost["comments"] += 1
            elif name in ("drawing", "pict", "object"):
                before = len(boxed)
                self._gather(element, pieces, boxed)
                self.lost["pictures"] += len(boxed) == before
            elif name not in _UNSEEN:
                # An equation keeps its order, with a sign where its layout has meaning.
                pieces.append({"den": "/", "sup": "^"}.get(name, "") if len(element) else "")
                self._gather(element, pieces, boxed)

    def _run(self, run: Element, pieces: list[str], boxed: list[Block]) -> None:
        properties = run.find("{*}rPr")
        if not _is_on(properties, "vanish"):
            own: list[str] = []
            self._gather(run, own, boxed)
            text = "".join(own)
            pieces.append(raised(text) if value(properties, "vertAlign") == "superscript" else text)

    def _symbol(self, element: Element) -> str:
        try:
            code = int(attribute(element, "char") or "", 16) % 256
        except ValueError:
            code = 0
        if attribute(element, "font") == "Symbol" and code in _SYMBOLS:
            return _SYMBOLS[code]
        self.lost["symbols"] += 1
        return "□"

    def _table(self, table: Element) -> list[Block]:
        blocks: list[Block] = []
        above: dict[int, list[Block]] = {}
        for row in _children(table, "tr"):
            cells: dict[int, list[Block]] = {}
            column = whole(value(row, "trPr", "gridBefore"), 0)
            for cell in _children(row, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                runs_on = merge is not None and attribute(merge) != "restart"
                cells[column] = self(cell) or (above.get(column, []) if runs_on else [])
                column += whole(value(cell, "tcPr", "gridSpan"), 1) or 1
            blocks += row_blocks(list(cells.values()))
            above = {at: own for at, own in cells.items() if is_repeatable(own)}
        return blocks


def _children(holder: Element, name: str) -> Iterator[Element]:
    """Those in content controls too."""
    for element in holder:
        if _name(element) == name:
            yield element
        elif _name(element) in ("sdt", "sdtContent", "customXml"):
            yield from _children(element, name)
