"""Characters as a reader sees them: clusters, Han script, and folded case and width."""

from collections.abc import Iterable

import regex

from tlpdesk.corpus.annotation import Range

HAN = regex.compile(r"\p{Han}")

_CLUSTER = regex.compile(r"\X")
_JOINING = regex.compile(r"[^\p{GCB=Other}\p{GCB=LF}\p{GCB=Control}]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xA0: 0x20}
_UNSPACED = regex.compile(r"[\p{Han}\u3000-\u30ff\uff00-\uffef]")
_EXPONENT = regex.compile(r"\s*[-−+]?[0-9]+\s*")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def fold(text: str) -> str:
    """Lower case and half width, of the same length, so that offsets carry over."""
    if text.isascii():
        return text.lower()
    # The dotted capital I is the one letter whose lower case is longer than itself.
    return text.translate(_NARROW).replace("İ", "i").lower()


def is_simple(text: str) -> bool:
    """Whether each code point is a whole character."""
    return not _JOINING.search(text)


def characters(text: str) -> list[Range]:
    """The visible characters. A compound emoji, or a letter with its accents, is one."""
    if is_simple(text):
        return [(at, at + 1) for at, character in enumerate(text) if not character.isspace()]
    return [match.span() for match in _CLUSTER.finditer(text) if not match[0].isspace()]


def trim(text: str, start: int, end: int) -> Range:
    """The range without the white space at its ends. It is empty if nothing else is there."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def needs_space(before: str, after: str) -> bool:
    """Whether two pieces of running text have a space between them, as none has beside Chinese."""
    return not (_UNSPACED.match(before[-1:]) or _UNSPACED.match(after))


def join_lines(lines: Iterable[str]) -> str:
    pieces: list[str] = []
    for line in lines:
        if pieces and needs_space(pieces[-1].rstrip(), line.lstrip()):
            pieces.append(" ")
        elif pieces:
            pieces[-1], line = pieces[-1].rstrip(), line.lstrip()
        pieces.append(line)
    return "".join(pieces)


def raised(superscript: str) -> str:
    """An exponent as plain text, so that 10⁵ does not read as 105."""
    return superscript.translate(_RAISED) if _EXPONENT.fullmatch(superscript) else superscript
