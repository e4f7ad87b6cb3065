"""Reads a PDF's text layer as paragraphs: wrapped lines rejoined, and running heads dropped."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median_low

import regex

from tlpdesk.corpus.record import Record
from tlpdesk.formats.documents.flow import LONGEST_ROW, Block, as_records
from tlpdesk.formats.documents.pdflines import Line, Page, read_pages
from tlpdesk.formats.inputs import InputFile
from tlpdesk.i18n import _
from tlpdesk.text.characters import HAN, needs_space
from tlpdesk.text.sentences import is_finished, starts_item

# The share of a page's height, at its top and at its foot, where running heads stand.
_EDGE = 0.13
_NUMBER = regex.compile(r"\d+|\b[ivx]{1,5}\b|\b[IVX]{1,5}\b|[Ⅰ-Ⅻ]")
_PAGE_NUMBER = regex.compile(r"(?i)\W*(?:page|第)?#页?(?:(?:/|of|\W?共)#页?)?\W*")
_NUMBERED_HEADING = regex.compile(
    r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2}){0,4}\.? "
    r"(?:\p{Han}[\p{Han}、与 ]{1,19}|\p{Lu}\p{Ll}[\p{L} -]{2,50})"
    r"|(?:第.{1,5}[章节]|附录 ?[A-Z]) ?[\p{Han}、 ]{0,30}"
)
_CONTENTS_LINE = regex.compile(r"[.…·] ?(?:[.…·] ?){5}\W*(?:\d+|[IVXivxⅠ-Ⅻ]+)\W?$", regex.REVERSE)
_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")
_HAN_MARK = regex.compile(r"[，。、；]\p{Han}")
_NEW_SENTENCE = regex.compile(r"\.\S{0,6} \p{Lu}\p{Ll}* .*?\b(?:the|an?|of|was|is|be|shall)\b")
_UNBROKEN = regex.compile(r"\p{Han}\p{P}?|[^\s\p{Han}]+")
_MARKER = regex.compile(r"[(（]?(?:[A-Za-z]|[A-Z]?[\d.]+)[.)）、]?|\W{1,2}|第.{1,6}[章节条]")
_ITEM_NUMBER = regex.compile(r"(\d+)\.? ")
_NEAR = 10
# The most lines that a wrapped cell is taken to put between two rows.
_BETWEEN_ROWS = 3
_LISTED = 12

# A line, with its page and the right edge of its column.
_Placed = tuple[Line, Page, float]


def read_pdf(file: InputFile) -> Iterator[Record]:
    pages = read_pages(file)
    _drop_running_heads(file, pages)
    if not any(page.lines for page in pages):
        raise file.scanned()
    for garbled, message in (
        (False, _("Pages with no text, which may be scans that need OCR: {pages}.")),
        (True, _("Pages left out as their fonts cannot be read as text, so need OCR: {pages}.")),
    ):
        if numbers := [page.number for page in pages if not page.lines and page.garbled == garbled]:
            file.notice(message.format(pages=_ranges(numbers)))
    lines = [placed for page in pages for placed in _with_margins(_with_rows(page))]
    body = [placed for placed in lines if not _CONTENTS_LINE.search(placed[0].text)]
    if contents := len(lines) - len(body):
        file.notice(_("Lines of the table of contents left out: {n:,}.").format(n=contents))
    if body:
        yield from as_records(file, list(_blocks(body)))


def _ranges(numbers: Sequence[int]) -> str:
    runs = [
        [n for _at, n in run] for _gap, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])
    ]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _at_edges(page: Page) -> list[Line]:
    """The lines near the top or the foot that a gap sets apart from the rest."""
    found: list[Line] = []
    for downwards in (True, False):
        ordered = sorted(page.lines, key=lambda line: line.top, reverse=not downwards)[:7]
        reach = 0
        for at, line in enumerate(ordered[:6], 1):
            if (
                line.top if downwards else page.height - line.top - line.size
            ) > _EDGE * page.height:
                break
            if at == len(ordered) or abs(ordered[at].top - line.top) > 2 * line.size:
                reach = at
        found += ordered[:reach]
    return found


def _drop_running_heads(file: InputFile, pages: list[Page]) -> None:
    """One stands at the same height on several pages, and only its page number changes."""
    alike: dict[str, list[tuple[Page, Line]]] = defaultdict(list)
    for page in pages:
        for line in _at_edges(page):
            alike[_NUMBER.sub("#", line.text).replace(" ", "")].append((page, line))
    enough = 2 if len(pages) < 5 else 3
    dropped: Counter[str] = Counter()
    for form, found in alike.items():
        is_number = _PAGE_NUMBER.fullmatch(form)
        heights = Counter(round(line.top / 6) for _page, line in found)
        readings = Counter(own for pair in found for own in _readings(*pair))
        for page, line in found:
            height = round(line.top / 6)
            recurs = sum(heights[height + step] for step in (-1, 0, 1)) >= enough and any(
                readings[own] >= enough for own in _readings(page, line)
            )
            if (is_number or recurs) and line in page.lines:
                page.lines.remove(line)
                dropped["" if is_number else found[0][1].text] += 1
    if dropped:
        heads = "".join(f" “{text}”" for text in list(dropped)[:_LISTED] if text)
        message = _("Running heads and page numbers left out: {n:,}.").format(n=dropped.total())
        file.notice(message + heads)


def _readings(page: Page, line: Line) -> set[tuple[object, ...]]:
    """The line's numbers as they are, and with each in turn taken for the page's number."""
    numbers = _NUMBER.findall(line.text)
    return {tuple(numbers)} | {
        (*numbers[:at], int(own) - page.number if own.isdecimal() else None, *numbers[at + 1 :])
        for at, own in enumerate(numbers)
        if len(own) < 6
    }


def _with_rows(page: Page) -> Page:
    """A line keeps its cells, with bars between them, where a neighbour has a gap in line with
    its own. A clause that is set off from its number is no row."""
    gapped = [
        () if len(line.gaps) == 1 and _MARKER.fullmatch(line.cells[0]) else line.gaps
        for line in page.lines
    ]

    def is_row(at: int) -> bool:
        near = gapped[max(0, at - _BETWEEN_ROWS - 1) : at] + gapped[at + 1 : at + _BETWEEN_ROWS + 2]
        return any(
            max(left, a) < min(right, b)
            for left, right in gapped[at][:_NEAR]
            for other in near
            for a, b in other[:_NEAR]
        )

    lines = [
        line._replace(text=" | ".join(line.cells)) if is_row(at) else line._replace(cells=())
        for at, line in enumerate(page.lines)
    ]
    return page._replace(lines=lines)


def _with_margins(page: Page) -> Iterator[_Placed]:
    """A column of prose has most of its lines ending near one edge. Elsewhere the edge
    mirrors the page's left margin, so that a list's longest line is not taken for a full one."""
    mirrored = page.width - min((line.left for line in page.lines), default=0)
    for at, line in enumerate(page.lines):
        near = page.lines[max(0, at - _NEAR) : at + _NEAR + 1]
        own = [other for other in near if abs(other.left - line.left) < 4 * line.size]
        edge = max((other.right for other in own), default=line.right)
        width = edge - line.left
        full = sum(edge - other.right < max(0.08 * width, 4 * line.size) for other in own)
        is_column = (
            width > 12 * line.size
            and full >= max(2, 0.35 * len(own))
            and _is_prose([other.text[:300] for other in own])
        )
        yield line, page, edge if is_column else max(edge, mirrored)


def _is_prose(lines: list[str]) -> bool:
    """Unlike a list of work orders, it has whole sentences, which run on from line to line."""
    if sum(bool(HAN.search(line)) for line in lines) > len(lines) / 2:
        return any(_HAN_MARK.search(line) for line in lines) and any("。" in line for line in lines)
    running_on = sum(line[0].islower() for line in lines)
    return running_on > 0.3 * len(lines) and bool(_NEW_SENTENCE.search(" ".join(lines)))


def _runs_on(before: _Placed, after: _Placed) -> bool:
    (line, page, edge), (following, next_page, _edge) = before, after
    drop, size = following.top - line.top, line.size
    if line.hyphenated:
        return True
    if following.cells or (line.cells and following.left < line.gaps[-1][1] - size):
        return False
    if not 0.8 * size < following.size < 1.25 * size or next_page.number > page.number + 1:
        return False
    if page is next_page and abs(drop) < 0.5 * size:
        return following.left > line.left
    is_below = page is next_page and drop > 0
    if is_below and drop > 2.7 * size:
        return False
    first = _UNBROKEN.findall(following.text[:60])[0]
    needed = (following.right - following.left) * (len(first) + 1) / len(following.text)
    is_full, is_flush = edge - line.right < needed + 2 * size, following.left < line.left + size
    if starts_item(following.text):
        in_brackets = line.text.rfind("(") > line.text.rfind(")")
        is_number = first[0].isdigit() and is_flush and not is_finished(line.text)
        return is_full and (in_brackets or is_number)
    if is_finished(line.text):
        # Where a sentence ends with its line, nothing is lost by ending the paragraph there. But
        # a stop before lower case is an abbreviation's, and a semicolon ends no sentence.
        return is_full and is_flush and (line.text[-1] in ":;：；" or not first[0].isupper())
    return is_full


def _blocks(lines: list[_Placed]) -> Iterator[Block]:
    usual = median_low(line.size for line, *_rest in lines for _ten in range(0, len(line.text), 10))
    words = Counter(word for line, *_rest in lines for word in _WORD.findall(line.text.lower()))
    paragraphs = [[lines[0]]]
    for placed in lines[1:]:
        if _runs_on(paragraphs[-1][-1], placed):
            paragraphs[-1].append(placed)
        else:
            paragraphs.append([placed])
    blocks = [_block(paragraph, usual, words) for paragraph in paragraphs]
    numbers = [None, *(_item_number(block) for block in blocks), None]
    for block, before, own, after in zip(blocks, numbers, numbers[1:], numbers[2:], strict=False):
        # Short lines that count on with nothing between them are a list.
        is_item = own is not None and (own - 1 == before or own + 1 == after)
        is_numbered = not (is_item or block.is_row) and _NUMBERED_HEADING.fullmatch(block.text)
        yield block._replace(is_heading=True) if is_numbered else block


def _item_number(block: Block) -> int | None:
    found = not block.is_heading and _ITEM_NUMBER.match(block.text[:4])
    return int(found[1]) if found else None


def _block(paragraph: list[_Placed], usual: float, words: Counter[str]) -> Block:
    first, page, _edge = paragraph[0]
    pieces, length, turns = [first.text], len(first.text), [(0, page.number)]
    for (before, *_rest), (line, page, _edge) in pairwise(paragraph):
        if before.hyphenated:
            joint = "" if _is_one_word(before.text, line.text, words) else "-"
        else:
            joint = " " * needs_space(before.text, line.text)
        if page.number != turns[-1][1]:
            turns.append((length + len(joint), page.number))
        pieces += joint, line.text
        length += len(joint) + len(line.text)
    text = "".join(pieces) + "-" * paragraph[-1][0].hyphenated
    stands_out = first.size > 1.15 * usual and len(paragraph) < 3 and _WORD.search(text)
    is_row = bool(first.cells) and len(text) <= LONGEST_ROW
    is_heading = bool(stands_out) and not (is_row or is_finished(text))
    return Block(text, is_heading, is_row, tuple(turns))


def _is_one_word(before: str, after: str, words: Counter[str]) -> bool:
    """Whether a hyphen at the end of a line only broke a word, going by the rest of the text."""
    head, tail = before.split()[-1], _WORD.match(after)
    if not (tail and tail[0].islower() and head[-1].islower()):
        return False
    head = _WORD.findall(head.lower())[-1] if _WORD.search(head) else head
    if words[head + tail[0]] or words[f"{head}-{tail[0]}"]:
        return words[head + tail[0]] >= words[f"{head}-{tail[0]}"]
    # Each half is counted once where it stands here.
    return not (words[head] > 1 and words[tail[0]] > 1)
