"""Splits running text and Markdown into sentences. Clause numbers and codes stay whole."""

import unicodedata
from collections.abc import Iterator

import regex

from tlpdesk.corpus.annotation import Range
from tlpdesk.corpus.record import Part
from tlpdesk.text.characters import trim

_LINE = regex.compile(r"[^\r\n\f\u2028\u2029]+")
_HEADING = regex.compile(r"\s{0,3}#{1,6}\s+(.*?)(?:\s+#+)?\s*$")
_FRONT_MATTER = regex.compile(r"---\n[\w-]+:.*\n(?:[\w-]+:.*\n|[ \t-].*\n){0,40}?---")
_MARKER = regex.compile(r"(?:\s*(?:>|[-*+]\s))+")
_DECORATION = regex.compile(
    r"\s*(?:[-=*_|:\s]+|(?:```|~~~).*|<!--.*-->\s*|!\[[^]]*\]\([^)]*\)\s*)$"
)
_NEW_ITEM = regex.compile(
    r"\s*(?:[#>|•·●■◆▪]|——|[-*+]\s|[(（]?(?:\d+(?:\.\d+)*|[a-z]|[一二三四五六七八九十]+)[)）、]"
    r"|\d+(?:\.\d+)*\.\s|\d+(?:\.\d+)+\s+[^a-z]|\d+\s+\p{Han}|第.{1,8}[章节条])"
)
_CLOSERS = r"""["'”’)）\]】」』*_]*"""
_FINISHED = regex.compile(rf"[.。!！?？:：;；]{_CLOSERS}\s*$", regex.REVERSE)
_STOP = regex.compile(
    rf"""
    《[^《》]{{0,80}}》(*SKIP)(*FAIL) | （[^（）]{{0,80}}）(*SKIP)(*FAIL)
    | (?: [。！？]+ | (?<=\p{{Han}})(?:[!?]+|[.．](?=\s|\p{{Han}})) ) {_CLOSERS}
    | (?P<latin>[.!?]+){_CLOSERS}(?=\s+["'“‘(\[*]?[\p{{Lu}}\p{{Han}}\d])
    """,
    regex.VERBOSE,
)
# What a full stop may follow without ending the sentence: a clause number that opens it, initials,
# a shortened word with no vowel ("brg."), and the common abbreviations that have one.
_OPENING_NUMBER = regex.compile(
    r"\s*(?i:(?:clause|figure|note|section|step|table)\s)?(?:[A-Z]\.)?[\dIVX]+(?:\.\d+)*|\s*[a-z]"
)
_ABBREVIATION = regex.compile(
    r"""(?<![\w/-])(?:
        (?<![\d°]\s?)\p{Lu} | (?:\p{L}\.)+\p{L}
      | (?<!\d\s?)(?i:[b-df-hj-np-tv-xz])[b-df-hj-np-tv-xz]{1,4}
      | (?i:acc|al|approx|assy|cyl|dept|dia|elec|eq|esp|excl|figs?|hyd|inc|incl|mech|nom|para|prof
           |qty|refs?|repl|resp|rev|sect|viz|vol)
    )$""",
    regex.VERBOSE | regex.REVERSE,
)
_BEFORE_NUMBER = regex.compile(
    r"(?i)\b(?:art|ca|cap|max|min|nos?|p|pos|sec|spec|tab|temp|jan|feb|mar|apr|jun|jul|aug|sept?"
    r"|oct|nov|dec)$",
    regex.REVERSE,
)
# A line this many columns wide may have been wrapped by an editor.
_WRAP_COLUMNS = range(50, 133)


def is_finished(line: str) -> bool:
    """Whether it ends with a stop, a colon or a semicolon."""
    return bool(_FINISHED.search(line))


def starts_item(line: str) -> bool:
    """Whether it opens with a bullet or a clause number."""
    return bool(_NEW_ITEM.match(line))


def split_sentences(text: str, *, markdown: bool = False) -> list[Part]:
    """The passages of a text, each with the Markdown heading that it stands under.

    A line break ends a passage unless the paragraph was plainly wrapped to a width.
    """
    parts = []
    heading = ""
    body = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    for start, end in _paragraphs(text):
        if markdown:
            if end <= body or _DECORATION.match(text, start, end):
                continue
            if title := _HEADING.match(text, start, end):
                heading = title[1]
                start, end = title.span(1)
            elif marker := _MARKER.match(text, start, end):
                start = marker.end()
        for piece in _sentences(text, start, end):
            first, last = trim(text, *piece)
            if first < last:
                parts.append(Part(first, last, heading=heading))
    return parts


def _paragraphs(text: str) -> Iterator[Range]:
    block: list[Range] = []
    for match in _LINE.finditer(text):
        if match[0].isspace():
            continue
        if block and text[block[-1][1] : match.start()] not in ("\n", "\r\n"):
            yield from _unwrap(text, block)
            block = []
        block.append(match.span())
    yield from _unwrap(text, block)


def _unwrap(text: str, lines: list[Range]) -> Iterator[Range]:
    """Join the lines of prose that were broken at a margin. A list of work orders has no margin
    and few full stops, and stays line by line."""
    if len(lines) < 2 or not _FINISHED.search(text, *lines[-1]):
        yield from lines
        return
    # Wrapped prose opens with a capital and mostly runs on in lower case. A list does not.
    firsts = [text[start:end].lstrip(" \t-*>0123456789.)")[:1] for start, end in lines]
    cased = [first for first in firsts[1:] if first.islower() or first.isupper()]
    if firsts[0].islower() or 2 * sum(map(str.isupper, cased)) > len(cased):
        yield from lines
        return
    widths = [_columns(text[start:end]) for start, end in lines]
    margin = max(widths)
    begin = lines[0][0]
    for (start, end), following, width in zip(lines, lines[1:], widths, strict=False):
        wrapped = (
            margin in _WRAP_COLUMNS
            and width >= (0.75 if cased else 0.9) * margin
            and not _FINISHED.search(text, start, end)
            and not text[start:end].lstrip().startswith(("#", "|"))
            and not _NEW_ITEM.match(text, *following)
            and not _DECORATION.match(text, *following)
        )
        if not wrapped:
            yield begin, end
            begin = following[0]
    yield begin, lines[-1][1]


def _columns(line: str) -> int:
    if line.isascii() or len(line) > _WRAP_COLUMNS.stop:
        return len(line)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def _sentences(text: str, start: int, end: int) -> Iterator[Range]:
    for stop in _STOP.finditer(text, start, end):
        if stop["latin"] == "." and _continues(text, start, stop.start(), stop.end()):
            continue
        yield start, stop.end()
        start = stop.end()
    yield start, end


def _continues(text: str, start: int, stop: int, after: int) -> bool:
    near = max(start, stop - 24)
    number_follows = text[after : after + 8].lstrip()[:1].isdigit()
    return bool(
        _OPENING_NUMBER.fullmatch(text, start, stop)
        or _ABBREVIATION.search(text, near, stop)
        or (number_follows and _BEFORE_NUMBER.search(text, near, stop))
    )
